#pragma once
// The questions around a gate that need a checkout other than the ticket's: whose fault a failure is, and whether a
// check proves anything.
#include <billhook/gate/clean_checkout.hpp>
#include <billhook/guard/guard.hpp>
#include <billhook/worktree/red_base.hpp>
#include <billhook/worktree/survey.hpp>

namespace billhook::gate {

constexpr HaltCode unproven{"unproven", Kind::person, "the ticket's check is missing, or passes on the base too"};

/// Whether a step of the operator's failed or timed out.
bool is_operators(const Halt& halt);

/// If `ground` fails by itself, the halt that says so. An old pass is not believed, since the world may have changed.
std::optional<Halt> fails_alone(Project& project, CleanCheckout& clean, const Sha& ground);

/// The ticket's own halt, for one that is not excused by `red`.
inline Halt with_news_of(const Halt& red, const std::string& base, Halt halt) {
  halt.message += fmt::format(
      ". {} fails the gate without this change too (see {}); unless the ticket is to fix that, leave it alone", base,
      red.log);
  return halt;
}

/// Whether a change that is finished could be excused by that.
inline bool may_be_bases_fault(const Job& job, const Halt& halt) {
  return is_operators(halt) && job.ticket.priority != 0;
}

/// Gates the tip of a base that was red and may no longer be, so that no agent is paid to find that out.
void try_suspect_base(const Job& job, const std::string& base, Recover recover);

bool must_prove(const Job& job);

/// Halts unless the ticket's check fails on the commit that the ticket started from.
void prove(const Job& job, CleanCheckout& clean, const Sha& fork);

}  // namespace billhook::gate
