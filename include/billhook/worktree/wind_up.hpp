#pragma once
// Making a checkout ready to be removed.
#include <billhook/worktree/salvage.hpp>

namespace billhook::worktree {

/// Runs the teardown command. Its failure is only reported.
void tear_down(const Job& job, const Worktree& worktree);

/// Readies a checkout for removal: runs teardown, and salvages what is at `stake`, with `always` the branch too. Work
/// is saved before teardown runs, and what that leaves for the trash joins the same salvage. `stake` is kept current.
std::optional<Salvage> wind_up(const Job& job, const Worktree& worktree, Stake& stake, std::string_view reason,
                               bool always = false);

}  // namespace billhook::worktree
