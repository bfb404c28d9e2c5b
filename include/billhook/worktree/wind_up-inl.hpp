#pragma once
#include <billhook/worktree/run.hpp>
#include <billhook/worktree/wind_up.hpp>

namespace billhook::worktree {

void tear_down(const Job& job, const Worktree& worktree) {
  const auto& config = job.project.config.worktree;
  if (config.teardown.empty()) return;
  const auto log = job.project.new_log(job.id(), "teardown.log");
  if (const auto exit = run(job, worktree, config.teardown, log, config.timeout); !exit || !exit->ok()) {
    sys::say(fmt::format("{}: teardown {}; see {}", job.id(), exit ? exit->text() : "ran past worktree.timeout", log));
  }
}

std::optional<Salvage> wind_up(const Job& job, const Worktree& worktree, Stake& stake, std::string_view reason,
                               bool always) {
  auto& project = job.project;
  job.keep_alive();
  if (!stake.seen || project.config.worktree.teardown.empty()) return salvage(project, worktree, stake, reason, always);
  auto saved = salvage(project, worktree, {.seen = stake.seen, .unsaved = stake.unsaved, .strays = stake.strays},
                       reason, always || !stake.loose.empty());
  if (saved) add_trash(project, worktree, stake, *saved, Transfer::copy);  // Teardown may need them where they are.
  const auto changed = stake.seen->changed;
  tear_down(job, worktree);
  stake = stake_in(project, worktree);
  job.keep_alive();
  if (!saved) return salvage(project, worktree, stake, reason);
  auto left = stake;  // The files that teardown wrote join the trash, so that one salvage has everything.
  if (stake.seen) {
    std::ranges::copy_if(stake.seen->changed, std::back_inserter(left.loose),
                         [&](const std::string& path) { return !contains(changed, path); });
  }
  add_trash(project, worktree, left, *saved, Transfer::copy);
  return saved;
}

}  // namespace billhook::worktree
