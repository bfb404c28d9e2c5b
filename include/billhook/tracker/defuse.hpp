#pragma once
// Text that an agent wrote must not act when a tracker shows it.
//
// Whatever could is broken with a zero-width space, so it reads the same. Code is not spared: the services disagree
// about where code ends.
#include <array>
#include <utility>
#include <billhook/core/text.hpp>

namespace billhook::tracker {

constexpr std::string_view zero_width = "\u200B";

namespace defusing {

constexpr auto keywords = std::to_array<std::string_view>(
    {"close",    "closes",    "closed",    "closing",    "fix",       "fixes",      "fixed",       "fixing",
     "resolve",  "resolves",  "resolved",  "resolving",  "implement", "implements", "implemented", "implementing",
     "complete", "completes", "completed", "completing", "reopen",    "reopens",    "reopened"});

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Whether the next two words could name an issue (#7, GH-7, a URL), or are markup that could hide one.
inline bool refers(std::string_view rest) {
  constexpr std::size_t far = 300;
  int words = 0;
  bool in_word = false;
  for (std::size_t i = 0; i < rest.size() && words < 2; ++i) {
    const char c = rest[i];
    if (i == far || contains(std::string_view("#<[&"), c)) return true;
    if (is_digit(c) && i > 0 && contains(std::string_view("!-/"), rest[i - 1])) return true;
    if (is_space(c) && std::exchange(in_word, false)) ++words;
    if (is_letter(c)) in_word = true;
  }
  return false;
}

/// Whether `rest` starts with a character reference that could spell any of this.
inline bool is_entity(std::string_view rest) {
  return std::ranges::any_of(std::array{"&#", "&commat;", "&num;", "&sol;"},
                             [&](const char* name) { return rest.starts_with(name); });
}

/// Where the subject starts, if `text` is a conventional commit's: "TYPE: " or "TYPE(SCOPE): ", with a type of `size`.
inline std::size_t subject_after(std::string_view text, std::size_t size) {
  const auto colon = text.find_first_of(" \n", size) - 1;
  const bool is_type =
      colon < text.size() && text.substr(colon, 2) == ": " && contains(std::string_view("(!:"), text[size]);
  return is_type ? colon + 2 : 0;
}

}  // namespace defusing

/// `raw` with no mention, no keyword that closes an issue, and no line that is a command. Doing it twice changes
/// nothing.
inline std::string defuse(std::string_view raw) {
  using namespace defusing;
  auto clean = valid_utf8(raw);
  std::erase_if(clean, [](char c) { return c == '\r' || c == '\0'; });  // GitLab drops them before it looks.
  const std::string_view text = clean;
  std::string out;
  bool line_start = true;
  bool tag_in_word = false;  // Clo<x>ses loses its tag, and is a keyword.
  std::size_t subject = 0;   // A commit's type stays whole for the project's hooks, so the break comes before this.
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const char before = i > 0 ? text[i - 1] : '\n';
    const auto rest = text.substr(i);
    const char after = rest.size() > 1 ? rest[1] : '\n';
    if (line_start && c == '/' && is_letter(after)) out += zero_width;
    line_start = c == '\n' || (line_start && is_space(c));
    out += c;

    bool breaks =
        is_entity(rest) || rest.starts_with("[~") || rest.starts_with("/profiles/");  // Jira's and Linear's mentions.
    if (c == '@')
      breaks = !is_letter(before) && !is_digit(before) && !is_space(after) && after != '@' &&
               !(text.substr(0, i).ends_with("[bot]") && rest.starts_with("@users.noreply."));
    if (c == '<' && is_letter(before)) tag_in_word = true;
    if (c == '>' && after != '<') breaks = std::exchange(tag_in_word, false) && is_letter(after);
    if (is_letter(c) && !is_letter(before)) {
      const auto word =
          rest.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(rest, is_letter) - rest.begin()));
      const auto tail = rest.substr(word.size());
      const bool is_key = tail.size() > 1 && tail[0] == '-' && is_digit(tail[1]);  // FIX-12
      breaks = contains(keywords, lower(word)) && !is_key && refers(tail);
      if (breaks && i == 0) subject = subject_after(text, word.size());
      breaks &= i > 0 || subject == 0;
    }
    breaks |= i + 1 == subject;
    if (breaks && !rest.substr(1).starts_with(zero_width)) out += zero_width;
  }
  return out;
}

}  // namespace billhook::tracker
