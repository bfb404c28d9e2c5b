#pragma once
// What a person reads about a change before deciding on it.
#include <billhook/cli/output.hpp>
#include <billhook/ticket/lifecycle.hpp>
#include <billhook/view/prose.hpp>
#include <billhook/view/tone.hpp>

namespace billhook::view {

/// What the commands said of a ticket, at one commit.
struct ReviewSummary {
  Json ticket;  ///< Of ticket-show --diff.
  std::optional<result::Guard> guard;

  std::string id() const { return text_of(ticket, "id"); }
  std::string rev_option() const { return fmt::format("--rev={}", number_of(ticket, "rev")); }
  std::string commit() const { return text_of(member(ticket, "diff"), "sha"); }
  std::string fork() const { return text_of(member(ticket, "diff"), "base_sha"); }
  std::string tree() const { return text_of(member(ticket, "diff"), "tree"); }
  bool has_change() const { return commit() != fork(); }
  bool has_findings() const { return guard && !guard->findings.empty(); }
  bool wants_approval() const { return guard && !guard->passed; }
};

/// Whether the ticket is on the pile: it is in review, or waits for its findings to be approved.
inline bool awaits_reading(const Json& ticket) {
  const auto status = text_of(ticket, "status");
  const auto cause = text_of(ticket, "cause");
  return status == "review" ||
         (status == "waiting" && (cause == ticket::guard_refused.code || cause == ticket::approval_lapsed.code));
}

inline Toned gate_line(const ReviewSummary& summary) {
  const auto gate = result::in<result::Gate>(summary.ticket).value_or(result::Gate{});
  if (!gate.passed) return {"not run", Tone::wary};
  const bool passed = *gate.passed;
  if (passed && gate.steps == Strings{}) return {"no step applies", Tone::wary};
  auto text = passed ? "passed" : "failed: " + gate.failed;
  if (!gate.tests.empty())
    text += " (" + cell_text(gate.tests) + (gate.message.empty() ? "" : ": " + cell_text(gate.message)) + ")";
  if (!gate.flaky.empty()) text += "; flaky: " + cell_text(gate.flaky);
  if (!gate.restored.empty()) return {text + ", but without the change to " + cell_text(gate.restored), Tone::wary};
  if (gate.tree.text != summary.tree() && gate.head.text != summary.commit())
    return {text + ", but on another commit", Tone::wary};
  return {text + (gate.tree.text == summary.tree() ? "" : ", on top of the base"), passed ? Tone::good : Tone::bad};
}

inline Toned guard_line(const ReviewSummary& summary) {
  if (!summary.guard) return {"not run", Tone::wary};
  if (summary.guard->findings.empty()) return {"no findings", Tone::good};
  const auto found = counted(std::ssize(summary.guard->findings), "finding");
  return summary.guard->approved ? Toned{found + ", approved", Tone::wary} : Toned{found, Tone::bad};
}

/// The agent's words come last and are indented, so they cannot pass for the gate's or the guard's.
inline std::vector<Toned> summary_lines(const ReviewSummary& summary) {
  const auto& ticket = summary.ticket;
  std::vector<Toned> lines{{fmt::format("{}  {}", summary.id(), text_of(ticket, "title")), Tone::strong}, {}};
  const auto fact = [&](std::string_view name, const Toned& value) {
    lines.push_back({fmt::format("{:8}{}", name, value.text), value.tone});
  };
  const auto quote = [&](const std::string& heading, std::string text) {
    if (trim(text).empty()) return;
    std::erase(text, '\r');
    lines.insert(lines.end(), {{}, {heading, Tone::strong}});
    for (const auto& line : bare_lines(text)) lines.push_back({line.empty() ? "" : "    " + line});
  };
  if (text_of(ticket, "status") != "review") fact("status", {text_of(ticket, "status"), Tone::wary});
  const auto base = result::in<result::Cut>(ticket).value_or(result::Cut{.base = "the base"}).base;
  fact("commit", {summary.has_change() ? fmt::format("{:.12}, for {}", summary.commit(), base) : "none"});
  fact("gate", gate_line(summary));
  fact("guard", guard_line(summary));
  for (const auto& finding : summary.guard ? summary.guard->findings : std::vector<result::Finding>{})
    fact("", {(finding.path.empty() ? "the change: " : "") + finding.text(), guard_line(summary).tone});
  if (const auto conflicts = conflicts_text(member(member(ticket, "diff"), "conflicts")); !conflicts.empty())
    fact("merge", {conflicts, Tone::wary});
  if (member(ticket, "diff").contains("uncommitted"))
    fact("files", {"some work is not committed; h opens a shell there", Tone::wary});
  fact("cost", {fmt::format("{} of {}, in {}", dollars_text(ticket.at("spent")), dollars_text(ticket.at("cap")),
                            counted(static_cast<std::int64_t>(ticket.at("runs").size()), "run"))});
  if (!summary.has_findings())
    quote("Halted", text_of(member(ticket, "last_halt"), "message", text_of(ticket, "reason")));
  quote("The agent's summary", result::in<result::Agent>(ticket).value_or(result::Agent{}).summary);
  quote("Asked for", text_of(ticket, "body"));
  if (const auto& diff = member(ticket, "diff"); summary.has_change()) {
    quote(number_of(diff, "commits") > 1 ? fmt::format("The messages of its {} commits", number_of(diff, "commits"))
                                         : "Its commit message",
          text_of(diff, "message"));
  }
  for (const auto& note : ticket.at("notes")) {
    // An earlier attempt's failure is history. That of the last is shown if the ticket ended with it.
    if (text_of(note, "kind") == "evidence" &&
        (text_of(ticket, "status") != "failed" || &note != &ticket.at("notes").back()))
      continue;
    quote(fmt::format("Note from {} ({})", text_of(note, "author"), text_of(note, "kind")),
          clip(text_of(note, "text"), 2000));
  }
  lines.emplace_back();
  return lines;
}

}  // namespace billhook::view
