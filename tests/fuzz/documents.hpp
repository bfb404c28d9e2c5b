#pragma once
// Targets for imports, diffs and gate reports.
#include "harness.hpp"
#include <billhook/gate/report.hpp>
#include <billhook/gate/runners.hpp>
#include <billhook/git/diff_lines.hpp>
#include <billhook/guard/judge_parts.hpp>
#include <billhook/guard/patterns.hpp>
#include <billhook/sys/secret_forms.hpp>
#include <billhook/ticket/intake.hpp>

namespace billhook::fuzz {

inline std::vector<ticket::Draft> drafts_in(std::string_view text) {
  static const config::Config defaults;
  const auto file = sys::memory_file(text);
  return unless_refused([&] { return ticket::read_drafts(file.get(), defaults); })
      .value_or(std::vector<ticket::Draft>{});
}

inline void imports(std::string_view input) {
  const auto drafts = drafts_in(input);
  Strings titles;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    const auto& ticket = drafts[i].ticket;
    require(drafts[i].parent_draft.value_or(0) < std::max<std::size_t>(i, 1), "a parent comes before its child");
    if (!drafts[i].error.empty()) continue;
    titles.push_back(ticket.title);
    require(!trim(ticket.title).empty() && !contains(ticket.title, '\n'), "a title is one line");
    for (const auto& text : {ticket.title, ticket.body, ticket.agent, ticket.model, ticket.effort, ticket.check,
                             ticket.base, ticket.why.reason, ticket.key.value_or("")})
      require(valid_utf8(text) == text && !contains(text, '\0'), "what is stored is text");
    for (const auto& note : drafts[i].notes)
      require(!contains(note.text + note.author, '\0'), "an imported comment is text");
    require(ticket.id.empty() || is_safe_name(ticket.id.text), "an id is safe");
    require(!ticket.defer || parse_time(to_string(*ticket.defer)) <= *ticket.defer, "a date can be read again");
  }

  std::string saved_on_windows = "\xEF\xBB\xBF";
  for (const char c : without_bom(input)) saved_on_windows += c == '\n' ? "\r\n" : std::string(1, c);
  Strings again;
  for (const auto& draft : drafts_in(saved_on_windows)) {
    if (draft.error.empty()) again.push_back(draft.ticket.title);
  }
  require(again == titles, "a BOM and CRLF change no ticket");
}

inline void diffs(std::string_view input) {
  const auto lines = split(input, '\n');
  git::HunkReader as_diff;
  git::HunkReader as_content;
  for (const char* line : {"diff --git a/x b/x", "--- a/x", "+++ b/x", "@@ -3,0 +4,9 @@"})
    as_content.feed(line, [](auto...) { require(false, "a heading is no change"); });
  const auto sections = guard::sections_of(input);
  const auto modules = guard::test_modules_of(input);
  require(guard::with_old_blocks(sections, sections, guard::Added::go) == input &&
              guard::with_old_blocks(modules, modules, guard::Added::stay) == input,
          "putting back what has not changed changes nothing");
  gate::Diagnosis diagnosis;
  gate::OutputReader reader(diagnosis);
  std::int64_t next = 4;
  for (const auto& line : lines) {
    as_diff.feed(line, [](auto...) {});
    as_content.feed("+" + line, [&](std::size_t file, char sign, std::int64_t number, std::string_view text) {
      require(file == 0 && sign == '+' && number == next++ && text == line, "no content can pass for a heading");
    });
    guard::defines_test(line);
    guard::skips_test(line);
    reader.feed(line);
    require(!sys::secret_in(fmt::format("{0} ghp_{1}{1}{1} {0}", line, "Ab1Cd2Ef3Gh4")).empty(),
            "nothing on its line hides a token");
  }
  require(next - 4 == std::ssize(lines), "every added line is seen");
  for (const auto& line : split(sys::without_secrets(std::string(input)), '\n'))
    require(sys::secret_in(line).empty(), "masked text has no secret");

  std::map<std::string, std::string> links;  // Each line is a link to the next.
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) links[lines[i]] = lines[i + 1];
  guard::leaves_tree(lines.empty() ? "" : lines.front(), [&](const std::string& path) {
    return links.contains(path) ? std::optional(links.at(path)) : std::nullopt;
  });
}

inline gate::Diagnosis diagnosis_of(std::string_view report) {
  const auto file = sys::memory_file(report);
  return gate::diagnose(path_of(file), 0, path_of(file));
}

inline void reports(std::string_view input) {
  const auto found = diagnosis_of(input);
  require(found.failures.size() <= 50 && found.text().size() <= 5005, "a diagnosis is short");

  const auto name = "x" + fit(printable(input), 20) + "x";
  std::string escaped;
  for (const char c : name)
    escaped += c == '<' || c == '&' || c == '"' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  if (name.size() > 200 || name.find("\xEF\xBF") != std::string::npos) return;  // XML has no U+FFFE or U+FFFF.
  require(diagnosis_of(fmt::format(R"(<testcase name="{}"><failure/></testcase>)", escaped)).names() == Strings{name},
          "a test that fails in a JUnit report is named");
  require(contains(name, '#') || diagnosis_of(fmt::format("not ok 1 - {}\n{}", name, input)).names().at(0) == name,
          "a test that fails in TAP is named");
}

}  // namespace billhook::fuzz
