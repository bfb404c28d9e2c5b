#pragma once
// Making a new checkout ready to run.
#include <billhook/worktree/salvage.hpp>

namespace billhook::worktree {

constexpr HaltCode setup_failed{"setup-failed", Kind::person,
                                "the set-up command failed, or a submodule could not be fetched"};

/// Copies what `copy` and .worktreeinclude name from the main checkout. A copy that someone changed is salvaged first.
void copy_in(Project& project, const Worktree& worktree, Made& made);

/// Adds to `made` what `copy_in` would have made and is there, as changed since: never committed, and always salvaged.
void note_copies(const Project& project, const Worktree& worktree, Made& made);

/// Fills submodules, copies files and runs set-up. All that this leaves is added to `made`, even when it halts.
void furnish(const Job& job, const Worktree& worktree, Made& made);

/// Runs the teardown command. Its failure is only reported.
void tear_down(const Job& job, const Worktree& worktree);

/// Readies a checkout for removal: runs teardown, and salvages what is at `stake`, with `always` the branch too. Work
/// is saved before teardown runs, and what that leaves for the trash joins the same salvage. `stake` is kept current.
std::optional<Salvage> wind_up(const Job& job, const Worktree& worktree, Stake& stake, std::string_view reason,
                               bool always = false);

}  // namespace billhook::worktree
