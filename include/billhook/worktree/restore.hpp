#pragma once
#include <billhook/worktree/cut.hpp>

namespace billhook::worktree {

constexpr HaltCode no_salvage{"no-salvage", Kind::skip, "the ticket has no such salvage"};

/// The job's salvage of that number, or its latest.
inline Salvage pick_salvage(const Job& job, std::optional<std::int64_t> number) {
  const auto saved = salvages(job.project, job.id());
  const auto found = std::find_if(saved.rbegin(), saved.rend(),
                                  [&](const Salvage& each) { return each.number == number.value_or(each.number); });
  if (found == saved.rend()) throw Halt(no_salvage, "it has no such salvage; wt-salvage lists what there is");
  return *found;
}

/// Unpacks `saved` into a new checkout at `dir`, which is then the user's own.
inline Json restore_to(const Job& job, const Salvage& saved, const fs::path& dir) {
  const auto path = fs::weakly_canonical(fs::absolute(dir));
  if (sys::present(path) && !(fs::is_directory(path) && fs::is_empty(path))) fail("{} exists; name a new folder", path);
  const auto start = saved.ref.empty() ? git::branch_ref(job.project.base()) : saved.ref + "^1";
  {
    const auto registry = lock_registry(job.project);
    job.project.git.write({"worktree", "add", "--quiet", "--detach", "--no-checkout", "--", path, start});
  }
  link_git_crypt_keys(job.project, path);
  git::Git(path).distrusting().write({"read-tree", "-u", "--reset", "--no-recurse-submodules", "HEAD"});
  unpack(saved, path);
  return {{"number", saved.number}, {"path", path}};
}

/// Makes the job's worktree and branch as they were in `saved`. What they hold now is salvaged first.
inline Json restore(const Job& job, const Salvage& saved) {
  auto& project = job.project;
  Cutter(job, false).cut();
  const auto worktree = require(job);
  const auto git = worktree.git();
  auto at_risk = at_risk_in(project, worktree);
  if (saved.ref.empty()) at_risk.unsaved.clear();  // Only loose files come back, so only loose files can be in the way.
  const auto tip = git.resolve(worktree.ref());
  const bool leaves_commits =
      !saved.ref.empty() && tip && *tip != worktree.base_sha && !git.is_ancestor(*tip, {saved.ref});
  const auto displaced =
      salvage(project, worktree, at_risk, fmt::format("before restoring {}", saved.number), leaves_commits);
  if (!saved.ref.empty() && at_risk.seen) {
    for (const auto& path : at_risk.seen->changed) sys::remove_tree(worktree.path / path);
    git.attempt_write({"rebase", "--quit"});
  }
  unpack(saved, worktree.path);
  if (const auto head = saved.ref.empty() ? std::nullopt : git.resolve("HEAD")) {
    const auto branch_was = git.resolve(saved.ref + "^3");
    git.write({"update-ref", "-m", "billhook: restore", worktree.ref(), branch_was.value_or(*head).text,
               tip.value_or(Sha{}).text});
    if (!branch_was) git.write({"symbolic-ref", "HEAD", worktree.ref()});
  }
  return {
      {"number", saved.number}, {"path", worktree.path}, {"displaced", displaced ? Json(displaced->number) : Json()}};
}

}  // namespace billhook::worktree
