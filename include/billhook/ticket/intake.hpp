#pragma once
#include <sys/stat.h>
#include <billhook/core/reader.hpp>
#include <billhook/ticket/import.hpp>
#include <billhook/ticket/markdown.hpp>

namespace billhook::ticket {

constexpr std::size_t max_intake_bytes = std::size_t{1} << 30U;

/// More are not slips in a list of tickets, but some other file; and each would cost more memory than its line.
constexpr std::size_t max_bad_lines = 1000;

/// Input that is too large is refused before it is copied, and a file before it is read.
inline std::string read_intake(int fd) {
  const auto require_within = [](std::size_t size) {
    if (size > max_intake_bytes) fail("the input is over 1 GiB; add it in parts");
  };
  if (struct stat file{}; ::fstat(fd, &file) == 0) require_within(static_cast<std::size_t>(file.st_size));
  Strings pieces;
  std::size_t size = 0;
  for (std::string more; !(more = sys::read_some(fd)).empty(); pieces.push_back(std::move(more))) {
    if (more.find('\0') != std::string::npos)
      fail("the input is not UTF-8 text; if it is UTF-16, convert it with iconv");
    require_within(size += more.size());
  }
  std::string text;
  text.reserve(size);
  for (auto& piece : pieces) text += std::exchange(piece, {});
  return text;
}

/// The drafts in all that `fd` gives, whatever its format. One that could not be read has an `error`.
inline std::vector<Draft> read_drafts(int fd, const config::Config& config) {
  const auto text = read_intake(fd);
  auto drafts = drafts_from_markdown(text, config);
  if (!drafts.empty()) return drafts;
  drafts.reserve(static_cast<std::size_t>(
      std::min({std::ranges::count(text, '\n'), std::ranges::count(text, '{'), std::ptrdiff_t{1} << 17U})));
  std::size_t bad = 0;
  auto reader = RecordReader::of(text);
  while (auto item = reader.next()) {
    std::optional<Draft> draft;
    try {
      if (!item->error.empty()) throw Trouble(item->error);
      draft = draft_from(item->record, config);
    } catch (const Trouble& error) {
      if (++bad > max_bad_lines) {
        const auto& first = *std::ranges::find_if(drafts, [](const Draft& each) { return !each.error.empty(); });
        fail("over {} lines are bad, so nothing is added; the first is line {}: {}", max_bad_lines, first.line,
             first.error);
      }
      draft = {.error = error.what()};
    }
    if (!draft) continue;
    draft->line = item->line;
    drafts.push_back(std::move(*draft));
  }
  if (bad > 0 && !contains(text, '{'))
    fail(R"(the input is neither records nor a task list; write each ticket as {{"title":"TITLE"}} or as - [ ] TITLE)");
  return drafts;
}

}  // namespace billhook::ticket
