#pragma once
// Review at the terminal. Each answer runs the commands that a person could type, and the terminal's mode is never
// changed.
#include <billhook/cli/editor.hpp>
#include <billhook/core/halt.hpp>
#include <billhook/view/own_command.hpp>
#include <billhook/view/page.hpp>
#include <billhook/view/prose.hpp>
#include <billhook/view/review_summary.hpp>

namespace billhook::view {

class Review {
 public:
  /// Steps through the tickets that are named, or else those that await reading, and says how each ended.
  void run(Strings ids) {
    sys::catch_interrupts();
    const bool named = !ids.empty();
    for (const auto& ticket : named ? std::vector<Json>{} : must({"ticket-list", "-s", "review", "-s", "waiting"})) {
      if (awaits_reading(ticket)) ids.push_back(text_of(ticket, "id"));
    }
    std::size_t number = 0;
    for (const auto& id : ids) {
      if (number > 0) tell("");
      place_ = fmt::format("({}/{})", ++number, ids.size());
      auto step = Step::reload;
      while (step == Step::reload) step = consider(id, named);
      if (step == Step::quit) break;
    }
    tell(ids.empty() ? "Nothing is in review."
                     : fmt::format("{} landed, {} sent back, {} left.", landed_, returned_,
                                   ids.size() - landed_ - returned_ - gone_));
  }

 private:
  enum class Step : std::uint8_t { stay, reload, next, quit };

  static void tell(const std::string& line) { sys::write_all(STDOUT_FILENO, printable(line) + "\n"); }

  /// A ^C that the pager, the shell or a command has had is theirs alone. Any other signal ends the review.
  void after_child() {
    if (sys::interrupt_signal() == SIGINT && ::isatty(STDERR_FILENO) != 0) forgiven_ = sys::interrupts();
    if (sys::interrupts() > forgiven_) throw Halt(interrupted);
  }

  /// Runs a command at the terminal, but for its records. One that is `quiet` is heard only if it is in trouble.
  Answer command(const Strings& argv, bool quiet = false) {
    const auto out = sys::memory_file();
    const auto err = sys::memory_file();
    auto spawn = own_command(argv);
    spawn.in = STDIN_FILENO;
    spawn.out = out.get();
    spawn.err = quiet ? err.get() : STDERR_FILENO;
    spawn.own_session = false;
    const auto exit = sys::wait_in_place(sys::start(spawn));
    auto answer = answer_of({exit, sys::read_from_start(out.get()), sys::read_from_start(err.get())});
    if (exit.status() > exit_halted) sys::write_all(STDERR_FILENO, answer.said);
    after_child();
    return answer;
  }

  std::vector<Json> must(const Strings& argv) {
    auto answer = command(argv, true);
    if (answer.exit.ok()) return std::move(answer.records);
    const auto said = first_line(answer.said);
    fail("{}", answer.exit.code == exit_halted ? said.substr(said.find(' ') + 1) : argv[0] + " " + answer.exit.text());
  }

  /// A line, or nothing at the end of input. What was typed ahead is dropped: it was not typed about this.
  std::optional<std::string> prompt(const std::string& question) const {
    ::tcflush(STDIN_FILENO, TCIFLUSH);
    sys::write_all(STDOUT_FILENO, printable(question) + " ");
    std::string line;
    for (char byte = 0; line.size() < max_answer_bytes; line += byte) {
      while (sys::interrupts() == forgiven_ && !sys::has_input(STDIN_FILENO)) sys::doze(24h, {STDIN_FILENO});
      const bool ended = sys::interrupts() > forgiven_ || ::read(STDIN_FILENO, &byte, 1) != 1;
      if (!ended && byte != '\n') continue;
      if (ended || ::isatty(STDIN_FILENO) == 0) tell("");
      if (sys::interrupts() > forgiven_) throw Halt(interrupted);
      return ended && line.empty() ? std::nullopt : std::optional<std::string>(trim(line));
    }
    fail("an answer is over {} KiB; attach so much with ticket-note --attach", max_answer_bytes >> 10U);
  }

  /// The guard runs afresh, and after the commit is known, so an approval of that commit lifts no finding unseen.
  ReviewSummary summary_of(const Json& ticket) {
    ReviewSummary summary{ticket};
    if (!summary.has_change()) return summary;
    const auto guarded = command({"patch-guard", summary.id()}, true).record();
    if (const auto halt = halt_of(guarded); !halt || halt->code == "guard") {
      summary.guard = result::in<result::Guard>(guarded);
    } else {
      tell(halt->message);
    }
    return summary;
  }

  bool show(Page& page) {
    const bool shown = page.show();
    after_child();
    return shown;
  }

  /// Returns whether all of it reached the pager.
  bool show(const ReviewSummary& summary) {
    Page page;
    for (const auto& line : summary_lines(summary)) page.add(line);
    const bool whole = !summary.has_change() || page.add_diff(summary.fork(), summary.commit());
    return show(page) && whole;
  }

  Step show_transcript(const std::string& id) {
    Page page;
    if (page.add_output(own_command({"agent-tail", id}))) show(page);
    return Step::stay;
  }

  Step show_gate_log(const std::string& id) {
    const auto log = member(must({"ticket-show", "--gate-log", id}).at(0), "gate_log");
    Page page;
    page.add({text_of(log, "path", "There is no log of a gate."), Tone::strong});
    for (const auto& line : bare_lines(text_of(log, "text"))) page.add({line});
    show(page);
    return Step::stay;
  }

  Step consider(const std::string& id, bool named) {
    const auto ticket = must({"ticket-show", "--diff", id}).at(0);
    const auto status = text_of(ticket, "status");
    if (named ? !needs_person(parse_status(status)) || status == "draft" : !awaits_reading(ticket)) {
      tell(fmt::format("{} is {}, and not for a person to decide now.", id, status));
      ++gone_;
      return Step::next;
    }
    auto summary = summary_of(ticket);
    const bool landable = show(summary) && summary.guard.has_value();
    failed_ = !summary.wants_approval() && text_of(member(ticket, "last_halt"), "kind") == "again";
    auto step = Step::stay;
    while (step == Step::stay) {
      tell(fmt::format("{} {}  {}", place_, id, clip(text_of(ticket, "title"), 200)));
      const auto* landing = summary.wants_approval() ? "[l]and despite the findings, " : "[l]and, ";
      const auto answer = prompt(fmt::format("{}{}[r]eject, s[h]ell, [s]kip, [q]uit, [?]:", landable ? landing : "",
                                             failed_ ? "send [b]ack, " : ""));
      step = answer ? obey(*answer, summary, landable) : Step::quit;
    }
    return step;
  }

  Step obey(const std::string& answer, ReviewSummary& summary, bool landable) {
    const auto word = lower(answer.substr(0, answer.find(' ')));
    const auto rest = std::string(trim(answer.substr(word.size())));
    const auto is = [&](std::string_view key, std::string_view name) {
      return (word == key || word == name) && (rest.empty() || key == "r" || key == "m");
    };
    if (is("l", "land") && landable) return land(summary);
    if (is("r", "reject")) return reject(summary, rest.empty() ? prompt("Why? (nothing cancels)").value_or("") : rest);
    if (is("b", "back") && failed_) return send_back({"handoff", summary.rev_option(), summary.id()});
    if (is("m", "message") && summary.has_change()) return reword(summary, rest);
    if (is("s", "skip")) return Step::next;
    if (is("q", "quit")) return Step::quit;
    if (is("d", "diff")) return Step::reload;
    if (is("t", "transcript")) return show_transcript(summary.id());
    if (is("g", "gate")) return show_gate_log(summary.id());
    if (is("h", "shell")) {
      tell("Commit what you change; exit comes back here.");
      command({"wt-exec", summary.id()});
      return Step::reload;
    }
    sys::write_all(STDOUT_FILENO, help);
    return Step::stay;
  }

  Step reword(const ReviewSummary& summary, const std::string& subject) {
    const auto old = text_of(member(summary.ticket, "diff"), "message");
    Editor editor("COMMIT_EDITMSG");
    const auto text =
        subject.empty() ? editor.edit(old).value_or("") : subject + old.substr(std::min(old.find('\n'), old.size()));
    after_child();
    if (!text.empty()) editor.used();  // If it is refused, it is shown.
    if (trim(text).empty() || trim(text) == old) return Step::stay;
    if (command({"wt-commit", "--reword=" + text, "--expect=" + summary.commit(), summary.rev_option(), summary.id()})
            .exit.ok())
      return Step::reload;
    tell("It keeps its message. You wrote:");
    sys::write_all(STDOUT_FILENO, indented(text));
    return Step::stay;
  }

  Step reject(const ReviewSummary& summary, const std::string& reason) {
    if (reason.empty()) return Step::stay;
    Strings line{"handoff", "--reject=" + reason, summary.rev_option(), summary.id()};
    if (summary.has_change()) line.push_back("--expect=" + summary.commit());
    return send_back(line, reason);
  }

  /// The record, or null if the handoff was refused.
  Json hand_off(const Strings& line) {
    const auto record = command(line).record();
    const auto halt = halt_of(record);
    return halt && !halt->settled ? Json() : record;
  }

  Step look_again() const { return prompt("Enter shows it again:") ? Step::reload : Step::quit; }

  Step send_back(const Strings& line, const std::string& reason = {}) {
    const auto record = hand_off(line);
    if (record.is_null() && !reason.empty()) tell("It was not sent back. You wrote: " + reason);
    if (record.is_null()) return look_again();
    tell(fmt::format("{} is {}.", text_of(record, "id"),
                     text_of(record, "status") == "ready" ? "sent back"
                     : text_of(record, "status") == "failed"
                         ? "out of attempts, and has failed"
                         : text_of(record, "status") + ": " + text_of(record, "reason", "it does not go back yet")));
    if (text_of(record, "status") == "ready") ++returned_;
    return Step::next;
  }

  /// A handoff also settles a stored halt, such as an earlier landing's, so it approves only where that is wanted.
  Step land(ReviewSummary& summary) {
    const auto id = summary.id();
    const Strings approve{"handoff", "--approve", "--to=review", "--expect=" + summary.commit(), summary.rev_option(),
                          id};
    if (summary.wants_approval()) {
      const auto approved = hand_off(approve);
      if (approved.is_null()) return look_again();
      summary.ticket["rev"] = number_of(approved, "rev");
    }
    if (summary.guard) summary.guard->passed = true;
    Strings line{"wt-land", "--expect=" + summary.commit(), summary.rev_option(), id};
    auto landing = command(line);
    const auto halted = [&](std::string_view code) {
      return text_of(member(landing.record(), "halt"), "code") == code;
    };
    if (halted("no-gate") && lower(prompt("Land it untested? [y/N]").value_or("")).starts_with('y')) {
      line.emplace_back("--no-gate");
      landing = command(line);
    }
    if (halted("stale")) return look_again();
    failed_ = text_of(member(landing.record(), "halt"), "kind") == "again";
    if (!landing.exit.ok()) return Step::stay;
    const auto landed = result::in<result::Land>(landing.record()).value_or(result::Land{});
    tell(fmt::format("{} has landed on {} as {:.12}.", id, landed.base, landed.sha.text));
    ++landed_;
    command({"wt-drop", id});
    return Step::next;
  }

  static constexpr std::size_t max_answer_bytes = std::size_t{64} << 10U;
  static constexpr std::string_view help =
      "  l         gate the commit that was shown on the base, and land it\n"
      "  r REASON  send it back, with the reason in the agent's next prompt\n"
      "  b         after a landing has failed, send it back with that failure\n"
      "  m [TEXT]  edit the commit message, or make TEXT its subject\n"
      "  h         open a shell in its worktree\n"
      "  d, g, t   read the diff again, the gate's log, or the transcript\n"
      "  s, q      leave it for later, or this and all the rest\n";

  std::string place_;
  bool failed_ = false;  ///< This ticket has a stored halt that an agent could fix.
  int forgiven_ = 0;
  std::size_t landed_ = 0;
  std::size_t returned_ = 0;
  std::size_t gone_ = 0;
};

}  // namespace billhook::view
