#pragma once
// Targets for records, times, money and text.
#include "harness.hpp"
#include <billhook/core/halt.hpp>
#include <billhook/core/id.hpp>
#include <billhook/core/money.hpp>
#include <billhook/core/reader.hpp>
#include <billhook/core/time.hpp>
#include <billhook/tracker/defuse.hpp>

namespace billhook::fuzz {

/// Each record and each error with its line, when `text` arrives `piece` bytes at a time.
inline Json items_in(std::string_view text, std::size_t piece) {
  RecordReader reader([&] {
    const auto next = text.substr(0, piece);
    text.remove_prefix(next.size());
    return next;
  });
  auto items = Json::array();
  while (const auto item = reader.next()) {
    require(item->error.empty() == item->record.is_object(), "an item is a record or an error");
    items.push_back({{"line", item->line}, {"record", item->record}, {"error", item->error}});
  }
  return items;
}

inline void records(std::string_view input) {
  const auto items = items_in(input, input.size());
  require(items == items_in(input, 1), "it does not matter where the input is cut");
  const auto followed = items_in(fmt::format("{}\n{{\"id\":\"last\"}}\n", input), 7);
  require(std::ranges::any_of(followed, [](const Json& item) { return text_of(item.at("record"), "id") == "last"; }),
          "nothing swallows the record on the next line");
  for (const auto& item : items) {
    const auto& record = item.at("record");
    if (record.is_null()) continue;
    const auto line = dump(record);
    require(printable(line) == line, "a record is written as one line that is safe for a terminal");
    require(items_in(line, line.size()).at(0).at("record") == record, "a record that is written is read the same");
    if (const auto id = unless_refused([&] { return id_from(member(record, "id")); }))
      require(id_from(*id) == *id && !contains(id->text, '/'), "an id is one name");
    if (const auto halt = unless_refused([&] { return halt_of(record); }).value_or(std::nullopt))
      require(Json(*halt_of({{"halt", *halt}})) == Json(*halt), "a halt that is written is read the same");
  }
}

inline void times(std::string_view input) {
  const Time from(1'798'000'000s);
  const auto time = unless_refused([&] { return parse_time(input, from); });
  const auto past = unless_refused([&] { return parse_past_time(input, from); });
  require(!past || !time || *past <= *time, "looking back gives no later time than looking ahead");
  if (time) {
    require(parse_time(to_string(*time), from) == std::chrono::floor<std::chrono::seconds>(*time),
            "a time that is written is read the same");
    require(parse_time(fmt::format(" {}\r\n", lower(input)), from) == *time, "case and blanks do not matter");
  }
  if (const auto duration = unless_refused([&] { return parse_duration(input); })) {
    const auto shown = parse_duration(to_string(*duration));
    require(shown <= *duration && shown * 2 >= *duration, "a duration is shown as its two largest units");
  }
}

inline void money(std::string_view input) {
  for (const auto& amount : {unless_refused([&] { return parse_money(input); }),
                             unless_refused([&] { return money_from(parse_json(input)); })}) {
    if (!amount) continue;
    require(*amount >= Money{} && *amount <= Money::dollars(1'000'000'000), "an amount is from 0 to a billion");
    require(parse_money(to_string(*amount)) == *amount, "an amount that is shown is read the same");
    require(money_from(parse_json(dump(*amount))) == *amount, "an amount in JSON is read the same");
  }
}

inline void text(std::string_view input) {
  const auto shown = printable(input);
  require(std::ranges::none_of(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }) &&
              shown.find("\xC2\x9B") == std::string::npos && valid_utf8(shown) == shown,
          "printable text is UTF-8 without controls");
  const auto room = input.size() / 2;
  require(shown.starts_with(fit(shown, room)) && width_of(fit(shown, room)) <= room, "fitted text fits");
  require(valid_utf8(clip(shown, room)) == clip(shown, room), "text is clipped between characters");
  fold_case(input);
}

inline void defusing(std::string_view input) {
  const auto visible = [](std::string text) {
    for (std::size_t at = 0; (at = text.find(tracker::zero_width, at)) != std::string::npos;)
      text.erase(at, tracker::zero_width.size());
    std::erase_if(text, [](char c) { return c == '\r' || c == '\0'; });
    return text;
  };
  const auto safe = tracker::defuse(input);
  require(tracker::defuse(safe) == safe, "defusing twice changes nothing");
  require(visible(safe) == visible(valid_utf8(input)), "defused text reads the same");
  const auto planted = lower(tracker::defuse(fmt::format("{0} @ana Fixes #7\n/close {0}", input)));
  for (const char* live : {" @ana", " fixes #7", "\n/close"})
    require(planted.find(live) == std::string::npos, "no text around it keeps a mention or a command alive");
}

}  // namespace billhook::fuzz
