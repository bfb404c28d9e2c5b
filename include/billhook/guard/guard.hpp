#pragma once
// Checking a change for what an agent must not do on its own authority.
#include <billhook/guard/approval.hpp>

namespace billhook::guard {

/// A change with more findings than this has only the first ones listed.
constexpr std::size_t max_findings = 200;

using result::Finding;

/// The paths among `changed` that are protected.
Strings protected_among(const config::Config& settings, const std::vector<git::Change>& changed);

/// Whether the commits are delivered as they stand, or attempts may yet be folded together.
enum class History : std::uint8_t { draft, final };

/// Guards the commits from `from` to `to`, which are the work of `span`, rebased or not. Halts on a finding unless a
/// person has approved that work.
result::Guard check(const Job& job, const worktree::Span& span, const Sha& from, const Sha& to,
                    History history = History::draft);

}  // namespace billhook::guard
