#pragma once
// Drafts from a Markdown task list. A task under another is its child and its blocker; other lines under it are its
// body.
//
// md4c says which lines are code. It is given an outline of the text rather than the text, because:
// - A task's key depends on the tasks above it, so nesting must stay by any deeper indent, which is looser than
//   CommonMark's. Otherwise a list that was added before would be added again.
// - md4c 0.4 takes quadratic time on some long paragraphs.
#include <md4c.h>
#include <billhook/ticket/add.hpp>
#include <billhook/ticket/priority.hpp>

namespace billhook::ticket {

constexpr std::string_view heading_lead = "Under the heading: ";

namespace detail {

/// Calls `visit(number, line)` for each line that is not blank.
void each_numbered_line(std::string_view text, const auto& visit) {
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!trim(line).empty()) visit(number, line);
  }
}

struct Box {
  std::string_view mark;  ///< What is in it.
  std::string_view title;
};

/// That of "- [ ] Title" and of its looser spellings, such as "-[]Title"; "- [x](url)" is a link.
inline std::optional<Box> box_of(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("-*+0123456789.) \t"), line.size()));
  const auto end = line.substr(0, 5).find(']');
  if (!line.starts_with('[') || end == std::string_view::npos || line.substr(end + 1).starts_with('('))
    return std::nullopt;
  const auto mark = trim(line.substr(1, end - 1));
  if (mark.size() > 1 || mark.find_first_not_of("xX-/~>!?*") != std::string_view::npos) return std::nullopt;
  return Box{mark, trim(line.substr(end + 1))};
}

/// A heading's level; a line in bold counts as the lowest. 0 for any other line.
inline std::size_t level_of(std::string_view line) {
  if (line.starts_with("**") && line.size() > 4 && line.find("**", 2) + 3 >= trim(line).size() &&
      line.find("**", 2) != std::string_view::npos)
    return 7;
  const auto hashes = line.find_first_not_of('#');
  return hashes <= 6 && hashes > 0 && line[hashes] == ' ' ? hashes : 0;
}

inline bool is_underline(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  return line.size() > 2 && (line.find_first_not_of('=') == std::string_view::npos ||
                             line.find_first_not_of('-') == std::string_view::npos);
}

/// The numbers of the lines that are tasks, headings or underlines, and not in code or a comment; in order.
inline std::vector<std::int64_t> marked_lines(std::string_view text) {
  struct State {
    std::vector<std::int64_t> lines;
    bool in_code = false;
  } state;
  std::string outline;
  each_numbered_line(text, [&](std::int64_t number, std::string_view line) {
    if (const auto start = trim(line).substr(0, 200); start.starts_with("```") || start.starts_with("~~~")) {
      outline += fmt::format("{}\n\n", start);
      return;
    }
    if (trim(line).starts_with("<!--")) outline += "<!--\n\n";
    if (box_of(line) || level_of(line) > 0 || is_underline(line)) outline += fmt::format("{}\n\n", number);
    if (line.find("-->") != std::string_view::npos) outline += "-->\n\n";
  });
  const auto on_block = [](MD_BLOCKTYPE type, void* /*detail*/, void* data) {
    static_cast<State*>(data)->in_code = type == MD_BLOCK_CODE || type == MD_BLOCK_HTML;
    return 0;
  };
  const auto on_span = [](MD_SPANTYPE, void*, void*) { return 0; };
  const auto on_text = [](MD_TEXTTYPE, const MD_CHAR* words, MD_SIZE size, void* data) {
    auto& found = *static_cast<State*>(data);
    if (const auto number = found.in_code ? std::nullopt : parse_integer({words, size})) found.lines.push_back(*number);
    return 0;
  };
  const MD_PARSER parser{
      .enter_block = on_block, .leave_block = on_block, .enter_span = on_span, .leave_span = on_span, .text = on_text};
  if (md_parse(outline.c_str(), static_cast<MD_SIZE>(outline.size()), &parser, &state) != 0) throw std::bad_alloc();
  return std::move(state.lines);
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

/// That of a heading such as "High priority tasks", "Urgent: this week" or "P1-blockers".
inline std::optional<std::int64_t> priority_in(const std::string& heading) {
  const auto first_word = bare_word(heading.substr(0, heading.find_first_of(" -", heading.find_first_of("Pp"))));
  if (first_word.size() == 2 && first_word.starts_with('p')) return priority_named(first_word);
  auto lead = bare_word(heading.substr(0, std::min(heading.find_first_of(":("), heading.find(" - "))));
  for (const std::string_view noun : {"tasks", "items", "issues"}) {
    if (lead.ends_with(noun)) lead.erase(lead.size() - noun.size());
  }
  return priority_named(heading) ? priority_named(heading) : priority_named(lead);
}

/// The headings that a line stands under.
class Headings {
 public:
  void enter(std::size_t level, std::string_view line) {
    open_.erase(open_.lower_bound(level), open_.end());
    line.remove_prefix(std::min(line.find_first_not_of("#* "), line.size()));
    open_[level] = valid_utf8(clip(line.substr(0, line.find_last_not_of("#*: ") + 1), 200));
  }

  /// Sets the priority that the nearest one names, and puts the others at the top of the body.
  void tell(Ticket& ticket) const {
    Strings path;
    for (const auto& [level, text] : open_) {
      ticket.priority = priority_in(text).value_or(ticket.priority);
      if (!priority_named(text) && !text.empty()) path.push_back(text);
    }
    if (!path.empty()) ticket.body = fmt::format("{}{}", heading_lead, fmt::join(path, " > "));
  }

 private:
  std::map<std::size_t, std::string> open_;
};

/// A box in a quotation or in code, a drawn one, an item that has none, or a row of a table.
inline bool looks_like_task(std::string_view line) {
  const auto rest = line.substr(std::min(line.find_first_not_of(">-*+0123456789.) \t"), line.size()));
  const bool is_item = line.starts_with("- ") || line.starts_with("* ") || line.starts_with("+ ") ||
                       (!rest.empty() && line.substr(0, line.size() - rest.size()).ends_with(". "));
  return !rest.empty() &&
         (is_item || line.starts_with("| ") || box_of(rest) || rest.starts_with("☐") || rest.starts_with("☑"));
}

inline Draft draft_of(const Box& box, const std::string& key, const Headings& headings, const config::Config& config) {
  Draft draft;
  const bool is_known = box.mark.empty() || lower(box.mark) == "x";
  if (!is_known) draft.ticket.why = {cause::imported, fmt::format("its box was [{}]", box.mark)};
  headings.tell(draft.ticket);
  try {
    set_fields({.title = std::string(box.title),
                .status = !is_known          ? "held"
                          : box.mark.empty() ? "ready"
                                             : "done",
                .key = key},
               draft.ticket, config);
  } catch (const Trouble& error) {
    draft.error = error.what();
  }
  return draft;
}

}  // namespace detail

/// The number of the first line that has a box, if any has.
inline std::optional<std::int64_t> first_box(std::string_view text) {
  std::optional<std::int64_t> first;
  detail::each_numbered_line(text, [&](std::int64_t number, std::string_view line) {
    if (!first && detail::box_of(line)) first = number;
  });
  return first;
}

/// Empty when `text` has no task. Each draft is keyed by its title and those above it, so adding the list again adds
/// nothing.
inline std::vector<Draft> drafts_from_list(std::string_view text, const config::Config& config) {
  std::vector<Draft> drafts;
  std::vector<std::pair<std::size_t, std::size_t>> open;  // The indent and index of each task that encloses this line.
  std::map<std::string, int> seen;
  detail::Headings headings;
  Strings skipped;
  std::pair<std::int64_t, std::string_view> prose;  // The last line that an underline would make a heading.
  std::int64_t task_end = -1;
  const auto marked = detail::marked_lines(text);
  detail::each_numbered_line(text, [&](std::int64_t number, std::string_view line) {
    const auto indent = detail::indent_of(line);
    while (!open.empty() && open.back().first >= indent) open.pop_back();
    const bool is_marked = std::ranges::binary_search(marked, number);
    if (const auto box = is_marked ? detail::box_of(line) : std::nullopt; box && !box->title.empty()) {
      const auto name = digest(
          fmt::format("{}/{}", open.empty() ? "" : drafts[open.back().second].ticket.key.value_or(""), box->title));
      drafts.push_back(detail::draft_of(*box, fmt::format("md:{}:{}", name, ++seen[name]), headings, config));
      drafts.back().line = task_end = number;
      if (!open.empty()) drafts.back().parent_draft = open.back().second;
      open.emplace_back(indent, drafts.size() - 1);
    } else if (!open.empty()) {
      detail::add_to_body(drafts[open.back().second], indent - std::min(indent, open.back().first + 2), trim(line));
    } else if (is_marked && detail::level_of(line) > 0) {
      headings.enter(detail::level_of(line), line);
    } else if (is_marked && detail::is_underline(line)) {
      if (prose.first + 1 == number) headings.enter(line.starts_with('=') ? 1 : 2, prose.second);
    } else if (detail::looks_like_task(trim(line))) {
      skipped.push_back(std::to_string(number));
    } else {
      if (number == task_end + 1) detail::add_to_body(drafts.back(), 0, line);  // It goes on with no indent.
      if (number == task_end + 1) task_end = number;
      prose = {number, line};
    }
  });
  if (!drafts.empty() && !skipped.empty())
    sys::say(fmt::format("not added: line {}; a task is written - [ ] TITLE, outside code, comments and quotations",
                         some_of(skipped)));
  return drafts;
}

}  // namespace billhook::ticket
