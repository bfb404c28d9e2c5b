#pragma once
// Making a new checkout ready to run.
#include <billhook/worktree/survey.hpp>

namespace billhook::worktree {

constexpr HaltCode setup_failed{"setup-failed", Kind::person,
                                "the set-up command failed, or a submodule could not be fetched"};

/// Copies what `copy` and .worktreeinclude name from the main checkout. A copy that someone changed is salvaged first.
void copy_in(Project& project, const Worktree& worktree, Made& made);

/// Fills submodules, copies files and runs set-up. All that this leaves is added to `made`, even when it halts.
void furnish(const Job& job, const Worktree& worktree, Made& made);

/// Runs the teardown command. Its failure is only reported.
void tear_down(const Job& job, const Worktree& worktree);

}  // namespace billhook::worktree
