#pragma once
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <billhook/core/text.hpp>
#include <billhook/core/time.hpp>

namespace billhook {
namespace detail {

struct TimeUnit {
  std::string_view name;
  Duration length;
};
constexpr std::array<TimeUnit, 5> time_units{
    {{"weeks", 168h}, {"days", 24h}, {"hours", 1h}, {"minutes", 1min}, {"seconds", 1s}}};

/// Unlike system_clock::to_time_t, it does not go through nanoseconds, which end in 2262.
inline std::time_t seconds_of(Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

inline std::string format_time(Time time, const char* format, std::tm* (*convert)(const std::time_t*, std::tm*)) {
  const auto seconds = seconds_of(time);
  std::tm parts{};
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, convert(&seconds, &parts))};
}

inline std::optional<Duration> unit_named(std::string_view name) {
  if (name == "ms") return 1ms;
  if (name == "mins" || name == "secs") name.remove_suffix(1);
  const auto* unit = std::ranges::find_if(time_units, [&](const auto& u) { return u.name.starts_with(name); });
  return name.empty() || unit == time_units.end() ? std::nullopt : std::optional(unit->length);
}

inline std::optional<Duration> read_duration(std::string_view rest) {
  constexpr Duration century = 24h * 36525;
  double total = 0;
  do {
    double amount = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), amount, std::chars_format::fixed);
    rest = trim({end, rest.end()});
    const auto name = rest.substr(0, rest.find_first_of("0123456789 "));
    const auto unit = unit_named(name);
    if (error != std::errc{} || !std::isfinite(amount) || amount < 0 || !unit) return std::nullopt;
    total += amount * static_cast<double>(unit->count());
    rest = trim(rest.substr(name.size()));
  } while (!rest.empty());
  return total > century.count() ? std::nullopt : std::optional(Duration(std::llround(total)));
}

/// `parts` in the zone that `zone` names, or the local one. Nothing for a day that the month does not have.
inline std::optional<Time> in_zone(std::tm parts, const std::string& zone) {
  const auto date = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
  if (!date.ok() || parts.tm_year < 70) return std::nullopt;
  parts.tm_isdst = -1;
  if (zone.empty()) return Time(std::chrono::seconds(std::mktime(&parts)));
  std::tm offset{};
  const char* end = strptime(zone == "z" || zone == "utc" ? "Z" : zone.c_str(), "%z", &offset);
  if (end == nullptr || *end != '\0') return std::nullopt;
  return Time(std::chrono::seconds(timegm(&parts) - offset.tm_gmtoff));
}

inline std::optional<Time> read_date(const std::string& text) {
  const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits > 4 && digits < 8) return std::nullopt;  // 2027111 is in January or in November.
  for (const std::string date : {"%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%b %d, %Y", "%b %d %Y", "%Y%m%d"}) {
    for (const char* time : {"t%H:%M:%S", " %H:%M:%S", "t%H:%M", " %H:%M", "t%H%M%S", ""}) {
      std::tm parts{};
      const char* end = strptime(text.c_str(), (date + time).c_str(), &parts);
      if (end == nullptr) continue;
      std::string_view zone = end;
      if (zone.starts_with('.')) zone.remove_prefix(std::min(zone.find_first_not_of(".0123456789"), zone.size()));
      if (const auto found = in_zone(parts, std::string(trim(zone)))) return found;
    }
  }
  return std::nullopt;
}

/// A zone can take a date out of the years that are read back.
inline bool can_be_written(Time time) {
  return time >= Time{} && time < std::chrono::sys_days(std::chrono::year(10000) / 1 / 1);
}

/// `direction` is 1 to look ahead of `from`, -1 to look back.
inline Time read_time(std::string_view typed, Time from, int direction) {
  const auto text = lower(trim(typed));
  const auto on_day = [&](int days, const std::tm& clock) {
    const auto seconds = seconds_of(from);
    std::tm parts{};
    localtime_r(&seconds, &parts);
    parts = {.tm_min = clock.tm_min,
             .tm_hour = clock.tm_hour,
             .tm_mday = parts.tm_mday + days,
             .tm_mon = parts.tm_mon,
             .tm_year = parts.tm_year,
             .tm_isdst = -1};
    return Time(std::chrono::seconds(std::mktime(&parts)));
  };
  if (text == "now") return from;
  if (text == "yesterday") return on_day(-1, {});
  if (text == "today") return on_day(0, {});
  if (text == "tomorrow") return on_day(1, {});
  if (const auto duration = read_duration(text)) return from + direction * *duration;
  if (std::tm clock{}; strptime(text.c_str(), "%H:%M", &clock) == text.c_str() + text.size()) {
    return direction * (on_day(0, clock) - from) > 0s ? on_day(0, clock) : on_day(direction, clock);
  }
  if (const auto date = read_date(text); date && can_be_written(*date)) return *date;
  if (const auto mark = text.find_first_of("/.-"); mark <= 2 && text.find(text[mark], mark + 1) != std::string::npos) {
    fail("'{}' is ambiguous, as day and month could be either way round; write the year first, like 2027-01-05",
         clip(typed, 40));
  }
  fail("'{}' is not a time; write it like 2h, 06:00, 2027-01-05 or '2027-01-05 09:00'", clip(typed, 40));
}

}  // namespace detail

std::string to_string(Time time) { return detail::format_time(time, "%FT%TZ", gmtime_r); }

std::string local_string(Time time) { return detail::format_time(time, "%F %R", localtime_r); }

std::string to_string(Duration duration) {
  if (duration < 1s) return duration <= 0s ? "0s" : fmt::format("{}ms", duration.count());
  const auto* unit = std::find_if(detail::time_units.begin() + 1, detail::time_units.end(),
                                  [&](const auto& u) { return duration >= u.length; });
  auto text = fmt::format("{}{}", duration / unit->length, unit->name[0]);
  duration %= unit->length;
  if (++unit != detail::time_units.end() && duration >= unit->length)
    text += fmt::format("{}{}", duration / unit->length, unit->name[0]);
  return text;
}

Duration parse_duration(std::string_view text) {
  const auto duration = detail::read_duration(lower(trim(text)) + (parse_integer(trim(text)) ? "s" : ""));
  if (!duration) fail("'{}' is not a duration; write it like 90s, 30m, 1h30m or 2d", clip(text, 40));
  return *duration;
}

Time parse_time(std::string_view text, Time from) { return detail::read_time(text, from, 1); }

Time parse_past_time(std::string_view text, Time from) { return detail::read_time(text, from, -1); }

}  // namespace billhook
