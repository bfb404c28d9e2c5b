#pragma once
#include <string_view>

namespace billhook {

constexpr std::size_t reordering_bytes = 3;

/// The code of the character that starts this UTF-8, if it makes a terminal draw what follows in another order than a
/// compiler reads it: an embedding, an override or an isolate. Else 0.
constexpr unsigned reordering_code(std::string_view text) {
  if (text.size() < reordering_bytes || text[0] != '\xE2') return 0;
  const auto low_bits = [&](std::size_t i) { return static_cast<unsigned char>(text[i]) & 0x3FU; };
  const auto code = 0x2000U | low_bits(1) << 6U | low_bits(2);
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ? code : 0;
}

}  // namespace billhook
