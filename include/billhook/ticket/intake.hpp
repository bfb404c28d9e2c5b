#pragma once
#include <billhook/core/reader.hpp>
#include <billhook/ticket/import.hpp>
#include <billhook/ticket/markdown.hpp>

namespace billhook::ticket {

constexpr std::size_t max_intake_bytes = std::size_t{1} << 30U;

/// The drafts in all that `fd` gives, whatever its format. One that could not be read has an `error`.
inline std::vector<Draft> read_drafts(int fd, const config::Config& config) {
  std::string text;
  for (std::string more; !(more = sys::read_some(fd)).empty();) {
    if (contains(more, '\0')) fail("the input is not UTF-8 text; if it is UTF-16, convert it with iconv");
    text += more;
    if (text.size() > max_intake_bytes) fail("the input is over 1 GiB; add it in parts");
  }
  auto drafts = drafts_from_markdown(text, config);
  if (!drafts.empty()) return drafts;
  drafts.reserve(std::min(static_cast<std::size_t>(std::ranges::count(text, '\n')), text.size() / 12));
  auto reader = RecordReader::of(text);
  while (auto item = reader.next()) {
    std::optional<Draft> draft;
    try {
      if (!item->error.empty()) throw Trouble(item->error);
      draft = draft_from(item->record, config);
    } catch (const Trouble& error) {
      draft = {.error = error.what()};
    }
    if (!draft) continue;
    draft->line = item->line;
    drafts.push_back(std::move(*draft));
  }
  return drafts;
}

}  // namespace billhook::ticket
