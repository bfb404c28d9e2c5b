#pragma once
// Moving a ticket's work onto what its base has become.
#include <billhook/worktree/conflict.hpp>
#include <billhook/worktree/stack.hpp>

namespace billhook::worktree {

/// `rebase` in the ticket's own checkout; the branch is salvaged first. Returns the files that conflict or are in the
/// way. Uncommitted edits to other files stay as they are.
Strings follow(Project& project, const Span& span, const Sha& onto, const std::string& name);

/// Brings the base into a worktree that is stacked, was cut from a red base, has children, or failed on top of the
/// base. One with uncommitted work stays put. So does one with a conflict, unless an agent is about to find that laid
/// out.
///
/// `stacked` is the work of its blockers. The caller saves `worktree`, and the stack that this returns.
result::Stack follow_base(const Job& job, Worktree& worktree, const std::optional<Ground>& stacked);

}  // namespace billhook::worktree
