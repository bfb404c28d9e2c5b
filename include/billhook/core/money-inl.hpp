#pragma once
#include <charconv>
#include <cmath>
#include <billhook/core/money.hpp>
#include <billhook/core/text.hpp>

namespace billhook {

Money to_money(double dollars) {
  if (std::isnan(dollars) || dollars < 0 || dollars > 1e9)
    fail("{} is not an amount of dollars; give one from 0 to a billion", dollars);
  return {std::max<std::int64_t>(std::llround(dollars * Money::per_dollar), dollars > 0 ? 1 : 0)};
}

Money parse_money(std::string_view text) {
  auto digits = trim(text);
  if (digits.starts_with('$')) digits.remove_prefix(1);
  double dollars = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), dollars);
  if (error != std::errc{} || end != digits.end())
    fail("'{}' is not an amount of dollars; write it like 2 or 0.50", clip(text, 40));
  return to_money(dollars);
}

Money money_from(const Json& value) {
  return value.is_number() ? to_money(value.get<double>())
                           : parse_money(value.is_string() ? value.get<std::string>() : dump(value));
}

std::string to_string(Money money) {
  const auto size = std::abs(money.micros);
  auto text =
      fmt::format("{}${}.{:06}", money.micros < 0 ? "-" : "", size / Money::per_dollar, size % Money::per_dollar);
  text.erase(std::max(text.find_last_not_of('0') + 1, text.size() - 4));
  return text;
}

void to_json(Json& json, Money money) { json = static_cast<double>(money.micros) / Money::per_dollar; }

}  // namespace billhook
