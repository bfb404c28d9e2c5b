#pragma once
#include <array>
#include <charconv>
#include <numeric>
#include <range/v3/algorithm/min.hpp>
#include <utf8proc.h>
#include <billhook/core/bidi.hpp>
#include <billhook/core/text.hpp>

namespace billhook {

namespace detail {

/// The size of the valid character that `text` starts with, which goes in `code`; negative if there is none.
inline std::ptrdiff_t decode(std::string_view text, utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
}

/// The size of the broken sequence that `text` starts with: all of a character that was cut short, or else one byte.
inline std::size_t broken_size(std::string_view text) {
  for (auto size = std::min<std::size_t>(text.size(), 3); size > 1; --size) {
    if (utf8proc_int32_t code = 0; decode(std::string(text.substr(0, size)) + "\x80\x80", code) > 0) return size;
  }
  return 1;
}

/// Calls `visit(bytes, code)` for each character. A broken sequence is given as U+FFFD.
void each_character(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = decode(text, code);
    size > 0 ? visit(text.substr(0, size), code) : visit("\uFFFD", 0xFFFD);
    text.remove_prefix(size > 0 ? size : broken_size(text));
  }
}

}  // namespace detail

std::string fold_case(std::string_view text) {
  std::string out;
  detail::each_character(text, [&](std::string_view, utf8proc_int32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(utf8proc_tolower(utf8proc_toupper(code)), bytes.data());
    out.append(reinterpret_cast<const char*>(bytes.data()), size);
  });
  return out;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  detail::each_character(text, [&](std::string_view, utf8proc_int32_t code) { width += utf8proc_charwidth(code); });
  return width;
}

std::string fit(std::string_view text, std::size_t columns) {
  std::string out;
  std::size_t width = 0;
  detail::each_character(text, [&](std::string_view bytes, utf8proc_int32_t code) {
    width += utf8proc_charwidth(code);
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

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

Strings bare_lines(std::string_view text) {
  Strings lines;
  for (const auto line : lines_of(text)) lines.emplace_back(line.substr(0, line.find('\n')));
  return lines;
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

std::string valid_utf8(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  detail::each_character(text, [&](std::string_view bytes, utf8proc_int32_t) { out += bytes; });
  return out;
}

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
