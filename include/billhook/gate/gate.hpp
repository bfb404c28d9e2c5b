#pragma once
// Running the tests, and the receipts that they leave.
#include <billhook/worktree/survey.hpp>

namespace billhook::gate {

constexpr HaltCode failed{"gate-failed", Kind::again, "a gate command exited with an error"};
constexpr HaltCode absent{"no-gate", Kind::person, "there is no gate, or its program cannot be run"};

/// Where a gate ran. A ticket's worktree may hold ignored files that help the tests along; the landing checkout does
/// not.
enum class Place : std::uint8_t { worktree, landing };

/// The operator's commands, then the ticket's own check. A record has no say in them.
inline Strings commands_for(const Project& project, const Ticket& ticket) {
  auto commands = project.config.gate.run;
  if (!ticket.check.empty()) commands.push_back(ticket.check);
  return commands;
}

inline const char* name_of(Place place) { return place == Place::landing ? "landing" : "worktree"; }

/// The log of a pass of these commands on this tree.
inline std::optional<std::string> receipt(Project& project, const Sha& tree, const Strings& commands, Place place) {
  return project.db.one<std::string>("SELECT log FROM receipts WHERE tree = ?1 AND commands = ?2 AND place = ?3", tree,
                                     terminated(commands, '\n'), name_of(place));
}

/// Runs the commands in a checkout of `tree`, and leaves a receipt. Halts unless all pass.
inline Json run(const Job& job, const worktree::Worktree& checkout, const Sha& tree, Place place) {
  auto& project = job.project;
  const auto commands = commands_for(project, job.ticket);
  const auto log = project.new_log(job.id(), "gate.log");
  const auto deadline = now() + project.config.gate.timeout;
  job.write([&] {
    project.db.run("DELETE FROM receipts WHERE tree = ?1 AND commands = ?2 AND place = ?3", tree,
                   terminated(commands, '\n'), name_of(place));
  });
  Json result{{"passed", false}, {"tree", tree}, {"log", log}};
  for (const auto& command : commands) {
    const auto exit = worktree::run(job, checkout, command, log, deadline - now());
    const auto what = clip(first_line(command), 80) + (place == Place::landing ? " (on the base plus the change)" : "");
    if (!exit)
      throw Halt(timed_out, fmt::format("{} ran past gate.timeout ({}); see {}", what,
                                        to_string(project.config.gate.timeout), log))
          .with_log(log)
          .with_result(result);
    if (exit->code == 126 || exit->code == 127) {
      result["passed"] = nullptr;
      const auto said = split(sys::read_tail(log, 1000), '\n');
      const auto last_words = said.empty() ? fmt::format("{} {}", what, exit->text()) : clip(said.back(), 160);
      throw Halt(absent, fmt::format("the gate did not run ({}); install its program, or correct gate.run", last_words))
          .with_log(log)
          .with_result(result);
    }
    if (!exit->ok())
      throw Halt(failed, fmt::format("{} {}; see {}", what, exit->text(), log)).with_log(log).with_result(result);
  }
  job.write([&] {
    project.db.run("INSERT INTO receipts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING", tree,
                   terminated(commands, '\n'), name_of(place), now(), log);
  });
  result["passed"] = true;
  return result;
}

/// Gates the commit in the job's worktree, unless it has a receipt and is not to run `again`.
inline Json check(const Job& job, bool again) {
  auto& project = job.project;
  const auto checkout = worktree::require(job);
  const auto tree = project.git.tree_of(worktree::require_committed(project, checkout));
  const auto commands = commands_for(project, job.ticket);
  if (commands.empty()) {
    sys::progress(fmt::format("{}: there is no gate, so nothing was tested; set gate.run in billhook.toml", job.id()));
    return {{"passed", nullptr}, {"tree", tree}, {"log", nullptr}};
  }
  if (const auto log = again ? std::nullopt : receipt(project, tree, commands, Place::worktree))
    return {{"passed", true}, {"tree", tree}, {"log", *log}, {"cached", true}};
  // What the tests leave behind is nobody's work: the next commit must not take it, nor a drop stop for it.
  const auto note_litter = [&] {
    if (!worktree::own_git_dir(project, checkout.path)) return;
    worktree::Made made(project, checkout);
    const auto litter = worktree::survey(project, checkout).changed;
    for (const auto& path : litter) made.add(path, worktree::Made::Origin::gate);
    if (!litter.empty()) job.write([&] { made.save(project, job.id()); });
  };
  try {
    auto result = run(job, checkout, tree, Place::worktree);
    note_litter();
    return result;
  } catch (const Halt&) {
    note_litter();
    throw;
  }
}

}  // namespace billhook::gate
