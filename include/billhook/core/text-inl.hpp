#pragma once
#include <charconv>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <numeric>
#include <range/v3/algorithm/min.hpp>
#include <billhook/core/bidi.hpp>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>

namespace billhook {

namespace detail {

/// Calls `visit(bytes, character)` for each character, with the C library set to UTF-8 whatever the user's locale.
void each_character(std::string_view text, const auto& visit) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(utf8);
  while (!text.empty()) {
    wchar_t character = L'?';
    const auto size = static_cast<std::size_t>(std::max(std::mbtowc(&character, text.data(), text.size()), 1));
    visit(text.substr(0, size), character);
    text.remove_prefix(size);
  }
  uselocale(previous);
}

}  // namespace detail

std::string fold_case(std::string_view text) {
  std::string out;
  detail::each_character(text, [&](std::string_view, wchar_t character) {
    std::array<char, MB_LEN_MAX> bytes{};
    out.append(bytes.data(),
               static_cast<std::size_t>(std::max(
                   std::wctomb(bytes.data(),
                               static_cast<wchar_t>(std::towlower(std::towupper(static_cast<std::wint_t>(character))))),
                   0)));
  });
  return out;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  detail::each_character(text, [&](std::string_view, wchar_t character) {
    width += static_cast<std::size_t>(std::abs(wcwidth(character)));
  });
  return width;
}

std::string fit(std::string_view text, std::size_t columns) {
  std::string out;
  std::size_t width = 0;
  detail::each_character(text, [&](std::string_view bytes, wchar_t character) {
    width += static_cast<std::size_t>(std::abs(wcwidth(character)));
    if (width <= columns) out += bytes;
  });
  return out;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const auto first = text.find_first_not_of(blank);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string lower(std::string_view text) {
  std::string out(text);
  for (auto& c : out) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return out;
}

std::string_view without_bom(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text; }

Strings split(std::string_view text, char separator) {
  Strings pieces;
  while (!text.empty()) {
    const auto end = std::min(text.find(separator), text.size());
    if (end > 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string terminated(const Strings& pieces, char terminator) {
  std::string out;
  for (const auto& piece : pieces) out.append(piece).push_back(terminator);
  return out;
}

std::string first_line(std::string_view text) {
  text = trim(text);
  return std::string(trim(text.substr(0, text.find('\n'))));
}

std::string clip(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::string valid_utf8(std::string_view text) { return parse_json(dump(text)).get<std::string>(); }

std::string printable(std::string_view text, std::string_view keep) {
  const auto valid = valid_utf8(text);
  std::string out;
  for (std::size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    if (byte == 0xC2 && static_cast<unsigned char>(valid[i + 1]) < 0xA0) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(valid[++i]));
    } else if (const auto code = reordering_code(std::string_view(valid).substr(i)); code != 0) {
      out += fmt::format("\\u{:04x}", code);
      i += reordering_bytes - 1;
    } else if ((byte >= 0x20 && byte != 0x7F) || contains(keep, valid[i])) {
      out += valid[i];
    } else {
      out += byte == '\n' || byte == '\t' ? " " : fmt::format("\\x{:02x}", byte);
    }
  }
  return out;
}

std::string shell_quote(std::string_view text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || contains(std::string_view("_-./:@+,"), c); };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string out = "'";
  for (const char c : text) out += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return out + "'";
}

std::string some_of(const Strings& items) {
  constexpr int shown = 5;
  if (items.size() <= shown) return fmt::to_string(fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.begin(), items.begin() + shown, ", "), items.size() - shown);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return {std::string(least, '`')};
}

std::string with_mask(std::string text, std::string_view secret) {
  std::string out;
  std::size_t done = 0;
  for (std::size_t at = 0; !secret.empty() && (at = text.find(secret, done)) != std::string::npos;
       done = at + secret.size())
    out.append(text, done, at - done).append("[masked]");
  if (done > 0) text = out.append(text, done);
  return text;
}

std::string nearest(std::string_view word, const Strings& known) {
  const auto edits = [from = lower(clip(word, 100))](const std::string& to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : from) {
      auto diagonal = row[0]++;
      for (std::size_t j = 1; j < row.size(); ++j) {
        diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == to[j - 1] ? 0 : 1)}));
      }
    }
    return row.back();
  };
  return known.empty() ? "" : ranges::min(known, {}, edits);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace billhook
