#pragma once
// Ways in which a new worktree will differ from what its owner expects.
#include <billhook/git/status.hpp>
#include <billhook/worktree/worktrees.hpp>

namespace billhook::worktree {

inline void warn_of_surprises(const Project& project, const Worktree& worktree) {
  const auto warn = [&](const std::string& text) { sys::say(fmt::format("{}: {}", worktree.ticket, text)); };
  if (project.repo.main != project.repo.common) {
    auto edited = split(
        project.git.observing().attempt({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"}).out,
        '\0');
    for (auto& line : edited) line.erase(0, 3);
    std::erase(edited, "billhook.toml");  // That is read from the main checkout.
    if (!edited.empty())
      warn(fmt::format("the main checkout has uncommitted edits that the worktree lacks: {}", some_of(edited)));
  }
  if (const fs::path hooks = project.git.config("core.hooksPath");
      !project.config.sandbox.enabled && hooks.is_relative() && !hooks.empty() &&
      sys::present(project.repo.main / hooks) && !sys::present(worktree.path / hooks)) {
    warn(fmt::format("core.hooksPath ({}) is not in the worktree, so no git hook runs there; add it to worktree.copy",
                     hooks));
  }
  if (worktree.git().test({"grep", "--quiet", "-e", "^[^#]*filter=lfs", "--", ":(glob)**/.gitattributes"}) &&
      !project.git.test({"config", "--get-regexp", R"(^filter\.lfs\.(clean|process)$)"})) {
    warn(
        "the repository uses Git LFS, which is not set up, so large files would be committed whole; run git lfs "
        "install");
  }
}

}  // namespace billhook::worktree
