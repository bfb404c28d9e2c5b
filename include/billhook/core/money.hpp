#pragma once
#include <compare>
#include <cstdint>
#include <billhook/core/json.hpp>

namespace billhook {

/// US dollars, in whole millionths.
struct Money {
  std::int64_t micros = 0;

  static constexpr std::int64_t per_dollar = 1'000'000;
  static constexpr Money dollars(std::int64_t whole) { return {whole * per_dollar}; }

  auto operator<=>(const Money&) const = default;
  Money operator+(Money other) const { return {micros + other.micros}; }
  Money operator-(Money other) const { return {micros - other.micros}; }
  Money& operator+=(Money other) { return *this = *this + other; }
};

/// Rounds to the micro-dollar, but never down to nothing. Refuses what is negative or over a billion.
Money to_money(double dollars);

/// Reads "2", "0.50" or "$2".
Money parse_money(std::string_view text);

/// A JSON number, or a string for `parse_money`.
Money money_from(const Json& value);

/// "$2.00", or with as many decimals as it needs.
std::string to_string(Money money);

void to_json(Json& json, Money money);

}  // namespace billhook

template <>
struct fmt::formatter<billhook::Money> : billhook::SpelledFormatter {};
