#pragma once
// From tokens to dollars.
#include <cmath>
#include <billhook/budget/tokens.hpp>
#include <billhook/config/config.hpp>
#include <billhook/sys/process.hpp>

namespace billhook::budget {

/// Dollars for a million tokens.
struct Rates {
  Money input;
  Money output;
  Money cache_read;
  Money cache_write;
  Money cache_write_1h;
};

/// Rounded up to the micro-dollar. `hour_writes` of the cache writes are at the one-hour rate.
inline Money cost(const Tokens& tokens, const Rates& rates, std::int64_t hour_writes = 0) {
  hour_writes = std::clamp<std::int64_t>(hour_writes, 0, tokens.cache_write);
  const auto times = [](std::int64_t count, Money rate) {
    return static_cast<long double>(count) * rate.micros;
  };  // Exact to 2^64.
  const auto total = times(tokens.input, rates.input) + times(tokens.output, rates.output) +
                     times(tokens.cache_read, rates.cache_read) +
                     times(tokens.cache_write - hour_writes, rates.cache_write) +
                     times(hour_writes, rates.cache_write_1h);
  return {static_cast<std::int64_t>(std::ceil(std::min(total / 1'000'000, 1e15L)))};
}

/// share/prices.json, under the user's [price.MODEL].
class Prices {
 public:
  struct Quote {
    Rates rates;
    bool estimated = false;
  };

  Prices(Json table, std::map<std::string, config::Price> own)
      : models_(std::move(table["models"])), own_(std::move(own)) {}

  static Prices load(const config::Config& config) {
    const auto file = sys::share_dir() / "prices.json";
    auto table = parse_json(sys::read_file(file).value_or(""));
    if (!table.is_object()) fail("{} is missing or damaged; install Billhook again", file);
    return {std::move(table), config.prices};
  }

  bool has_own(const std::string& model) const { return own_.contains(model) || own_.contains(plain_name(model)); }

  bool has_own() const { return !own_.empty(); }

  /// The rates of a request whose prompt has `prompt` tokens. A model with no price gets its vendor's dearest.
  Quote quote(const std::string& model, std::int64_t prompt, Time at) const {
    for (const auto& name : {model, plain_name(model)}) {
      if (const auto own = own_.find(name); own != own_.end()) {
        const auto& price = own->second;
        const auto write = price.cache_write.value_or(price.input);
        return {{price.input, price.output, price.cache_read.value_or(price.input), write, write}};
      }
      if (const auto& entry = member(models_, name); entry.is_object()) return {rates_in(entry, prompt, at)};
    }
    const auto vendor = vendor_of(plain_name(model));
    Rates dearest;
    for (const auto& entry : models_) {
      if (!vendor.empty() && text_of(entry, "provider") != vendor) continue;
      const auto rates = rates_in(entry, prompt, at);
      for (const auto kind :
           {&Rates::input, &Rates::output, &Rates::cache_read, &Rates::cache_write, &Rates::cache_write_1h})
        dearest.*kind = std::max(dearest.*kind, rates.*kind);
    }
    return {dearest, true};
  }

 private:
  /// Without a provider before it, or a date or a variant after it.
  static std::string plain_name(std::string name) {
    name = lower(name.substr(name.rfind('/') + 1));
    name = name.substr(0, name.find_first_of("[@"));
    if (const auto at = name.find("claude-"); at == 0 || (at != std::string::npos && name[at - 1] == '.')) {
      // Bedrock's us.anthropic.claude-haiku-4-5-20251001-v1:0, and OpenRouter's claude-haiku-4.5:beta.
      name = name.substr(at, name.find(':', at) - at);
      if (const auto dash = name.rfind("-v"); dash != std::string::npos && parse_integer(name.substr(dash + 2)))
        name.erase(dash);
      std::ranges::replace(name, '.', '-');
    }
    for (const std::string_view route : {":nitro", ":floor", ":online", ":exacto"}) {
      if (name.ends_with(route)) name.erase(name.size() - route.size());
    }
    for (const std::string_view date : {"-00000000", "-0000-00-00"}) {
      const auto fits = [](char c, char shape) { return shape == '0' ? c >= '0' && c <= '9' : c == shape; };
      if (name.size() > date.size() && std::ranges::equal(name.substr(name.size() - date.size()), date, fits))
        name.erase(name.size() - date.size());
    }
    if (constexpr std::string_view variant = "-customtools"; name.ends_with(variant))
      name.erase(name.size() - variant.size());
    return name;
  }

  static std::string vendor_of(const std::string& name) {
    for (const auto& [start, vendor] : {std::pair{"claude", "anthropic"}, {"gpt", "openai"}, {"gemini", "google"}}) {
      if (name.starts_with(start)) return vendor;
    }
    return {};
  }

  static Rates rates_in(const Json& entry, std::int64_t prompt, Time at) {
    const auto* tier = &entry;
    if (const auto& next = member(entry, "next");
        next.is_object() && at >= parse_time(text_of(next, "from") + "T00:00Z"))
      tier = &next;
    if (const auto& lengthy = member(*tier, "long_context");
        lengthy.is_object() && prompt > number_of(lengthy, "above"))
      tier = &lengthy;
    const auto rate = [&](const char* key, Money fallback) {
      return tier->contains(key) ? money_from(tier->at(key)) : fallback;
    };
    const auto input = rate("input", {});
    return {input, rate("output", {}), rate("cache_read", input), rate("cache_write", input),
            rate("cache_write_1h", input + input)};
  }

  Json models_;
  std::map<std::string, config::Price> own_;
};

}  // namespace billhook::budget
