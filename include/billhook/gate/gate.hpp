#pragma once
// Running the tests.
#include <billhook/gate/steps.hpp>
#include <billhook/worktree/worktrees.hpp>

namespace billhook::gate {

/// Runs the steps in a checkout of `tree`, and leaves a receipt. Halts unless all pass; the halt's result names the
/// step.
Json run(const Job& job, const worktree::Worktree& checkout, const Sha& tree, const Steps& steps, Place place);

/// The same in the ticket's own worktree. What the tests leave there is noted, so that the next commit does not take
/// it.
Json run_in_worktree(const Job& job, const worktree::Worktree& checkout, const Sha& tree, const Steps& steps);

}  // namespace billhook::gate
