#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <billhook/core/error.hpp>

namespace billhook {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string_view without_bom(std::string_view text);

/// `text` in lower case in any script, for searching.
std::string fold_case(std::string_view text);

/// The columns that printable `text` takes on a terminal.
std::size_t width_of(std::string_view text);

/// As much of printable `text` as fits in `columns`.
std::string fit(std::string_view text, std::size_t columns);

/// The pieces between separators, less the empty ones.
Strings split(std::string_view text, char separator);

/// Each line with its line feed, if it has one.
std::vector<std::string_view> lines_of(std::string_view text);

/// Each line without its line feed. Unlike `split`, it keeps the empty ones.
Strings bare_lines(std::string_view text);

/// Each of `pieces`, with `terminator` after it.
std::string terminated(const Strings& pieces, char terminator);

/// The first line that is not blank, trimmed.
std::string first_line(std::string_view text);

/// At most `bytes` of `text`, cut between characters, with "…" where some is missing.
std::string clip(std::string_view text, std::size_t bytes);

/// `text` with each broken sequence replaced by U+FFFD.
std::string valid_utf8(std::string_view text);

/// `text` as a terminal may be shown it: control characters are spelled out, but for those in `keep`.
std::string printable(std::string_view text, std::string_view keep = {});

/// More backticks than `text` has in a row, and at least `least`.
std::string fence_for(std::string_view text, std::size_t least);

/// `text` with "[masked]" for each `secret` in it.
std::string with_mask(std::string text, std::string_view secret);

/// One word for sh.
std::string shell_quote(std::string_view text);

/// "a, b, c and 4 more".
std::string some_of(const Strings& items);

/// "1 file", "2 files".
std::string counted(std::int64_t count, std::string_view noun);

/// The one of `known` that is fewest edits from `word`; empty when there are none.
std::string nearest(std::string_view word, const Strings& known);

/// Nothing unless all of `text` is a whole number.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// A short name for `text` that is the same in every release. Not proof against forgery.
std::string digest(std::string_view text);

bool contains(const auto& range, const auto& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// The enumerator that `word` names, in any letter case. `names` is in the order of the enumeration.
template <class Enum>
Enum parse_name(std::string_view word, const auto& names, std::string_view what) {
  const auto at = std::find(names.begin(), names.end(), lower(trim(word)));
  if (at == names.end()) fail("'{}' is not {}; use one of {}", clip(word, 40), what, fmt::join(names, ", "));
  return static_cast<Enum>(at - names.begin());
}

}  // namespace billhook
