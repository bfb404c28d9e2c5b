#pragma once
// Drafts from a Markdown task list. A task under another is its child and its blocker; other lines under it are its
// body.
#include <billhook/ticket/add.hpp>

namespace billhook::ticket {
namespace detail {

struct TaskLine {
  bool checked = false;
  std::string_view title;
};

/// "- [ ] Title", with any of Markdown's list markers.
inline std::optional<TaskLine> task_in(std::string_view line) {
  line = trim(line);
  const auto digits = line.find_first_not_of("0123456789");
  if (digits == std::string_view::npos || !contains(std::string_view(digits == 0 ? "-*+" : ".)"), line[digits]))
    return std::nullopt;
  line = trim(line.substr(digits + 1));
  if (line.size() < 3 || line[0] != '[' || line[2] != ']' || !contains(std::string_view(" xX"), line[1]) ||
      line.substr(3).starts_with('('))
    return std::nullopt;
  return TaskLine{line[1] != ' ', trim(line.substr(3))};
}

inline std::size_t indent_of(std::string_view line) {
  const auto blanks = line.substr(0, line.find_first_not_of(" \t"));
  return blanks.size() + 3 * static_cast<std::size_t>(std::ranges::count(blanks, '\t'));
}

inline void add_to_body(Draft& draft, std::size_t indent, std::string_view line) {
  if (!draft.error.empty()) return;
  auto& body = draft.ticket.body;
  body += fmt::format("{}{}{}", body.empty() ? "" : "\n", std::string(std::min(indent, max_body_bytes), ' '),
                      valid_utf8(line.substr(0, max_body_bytes + 1)));
  try {
    if (body.size() > max_body_bytes) checked_text(std::exchange(body, {}), max_body_bytes, "body");
  } catch (const Trouble& error) {
    draft.error = error.what();
  }
}

}  // namespace detail

/// Empty when `text` has no task. Each draft is keyed by its title and those above it, so adding the list again adds
/// nothing.
inline std::vector<Draft> drafts_from_markdown(std::string_view text, const config::Config& config) {
  std::vector<Draft> drafts;
  std::vector<std::pair<std::size_t, std::size_t>> open;  // The indent and index of each task that encloses this line.
  std::map<std::string, int> seen;
  bool fenced = false;
  text = without_bom(text);
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (trim(line).empty()) continue;
    if (trim(line).starts_with("```") || trim(line).starts_with("~~~")) fenced = !fenced;
    const auto indent = detail::indent_of(line);
    while (!open.empty() && open.back().first >= indent) open.pop_back();
    const auto task = fenced ? std::nullopt : detail::task_in(line);
    if (!task) {
      if (open.empty()) continue;
      detail::add_to_body(drafts[open.back().second], indent - std::min(indent, open.back().first + 2), trim(line));
    } else if (!task->title.empty()) {
      Draft draft{.line = number};
      const auto name = digest(
          fmt::format("{}/{}", open.empty() ? "" : drafts[open.back().second].ticket.key.value_or(""), task->title));
      try {
        apply({.title = std::string(task->title),
               .status = task->checked ? "done" : "ready",
               .key = fmt::format("md:{}:{}", name, ++seen[name])},
              draft.ticket, config);
      } catch (const Trouble& error) {
        draft.error = error.what();
      }
      if (!open.empty()) draft.parent_draft = open.back().second;
      open.emplace_back(indent, drafts.size());
      drafts.push_back(std::move(draft));
    }
  }
  return drafts;
}

}  // namespace billhook::ticket
