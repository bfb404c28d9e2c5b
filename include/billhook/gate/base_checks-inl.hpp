#pragma once
#include <billhook/gate/base_checks.hpp>

namespace billhook::gate {

bool is_operators(const Halt& halt) {
  const auto verdict = verdict_in(halt);
  return (halt.is(failed) || halt.is(timed_out)) && verdict && !verdict->own_check;
}

std::optional<Halt> fails_alone(Project& project, CleanCheckout& clean, const Sha& ground) {
  const auto log = clean.red(ground, !worktree::red_log(project, ground));
  return log ? std::optional(worktree::red_halt(clean.base(), *log)) : std::nullopt;
}

void try_suspect_base(const Job& job, const std::string& base, Recover recover) {
  auto& project = job.project;
  const auto is_due = [&] {
    const auto tip = project.config.gate.steps().empty() ? std::nullopt : worktree::suspect_tip(project, base);
    return tip && !worktree::red_log(project, *tip) ? tip : std::nullopt;
  };
  if (job.ask.force || worktree::may_fix_base(job.ticket) || !is_due()) return;
  CleanCheckout clean(project, base, recover, [&] { job.keep_alive(); });
  try {
    if (const auto tip = is_due()) clean.red(*tip, worktree::was_red(project, *tip));
  } catch (const Halt& halt) {
    if (halt.is(interrupted)) throw;  // Anything else is for the ticket's own stages to meet.
  }
}

bool must_prove(const Job& job) {
  return std::ranges::any_of(job.project.config.gate.prove,
                             [&](const auto& label) { return contains(job.ticket.labels, label); });
}

void prove(const Job& job, CleanCheckout& clean, const Sha& fork) {
  if (job.ticket.check.empty())
    throw Halt(
        unproven,
        fmt::format("it has no check to prove the fix with; give it one with ticket-set --check COMMAND {}", job.id()));
  const result::Proof proof{fork, job.ticket.check};
  if (ticket::load(job.project, job.id()).find<result::Proof>() == proof) return;
  try {
    clean.gate(job, fork, fork, {{std::string(own_check), job.ticket.check}});
  } catch (const Halt& halt) {
    if (!halt.is(failed) && !halt.is(absent)) throw;
    return job.write([&](Transaction& tx) { ticket::store_result(tx, job.id(), proof); });
  }
  throw Halt(unproven, fmt::format("its check passes without the change, so it proves nothing; give it one that fails "
                                   "with ticket-set --check COMMAND {}",
                                   job.id()));
}

}  // namespace billhook::gate
