#pragma once
#include <billhook/agent/runner.hpp>

namespace billhook::agent {
namespace detail {

/// All that could stop the work from counting is checked before money is spent.
inline Json run_once(const Job& job, const Choice& choice) {
  const auto worktree = worktree::require(job);
  check_engine(choice, worktree.path);
  worktree.git().require_identity();
  try {
    return worktree::keep(job.project, worktree,
                          [&](const sys::Keeper& keeper) { return Runner(job, worktree, choice, keeper).run(); });
  } catch (const sys::ForkDied& error) {
    budget::Books(job.project).settle_dead_runs();
    throw Halt(failed, fmt::format("its keeper died: {}", error.what()));
  }
}

inline void wait_out(const Job& job, const Halt& halt) {
  sys::say(fmt::format("{}: waiting: {}", job.id(), halt.message));
  const auto paused = [&] {
    return std::ranges::any_of(ticket::pauses(job.project),
                               [](const auto& pause) { return pause.scope.starts_with("agent:"); });
  };
  for (; now() < halt.retry_at && paused(); sys::doze(1s)) {
    sys::stop_if_interrupted();
    job.keep_alive();
  }
}

}  // namespace detail

/// Runs the job's agent in its worktree. When the provider or the login stops one, the next in its list goes on; when
/// all are paused, this halts, or with `wait` sits the pause out.
inline Json run(const Job& job, const Wish& wish, bool wait) {
  if (!job.ask.force) ticket::halt_if_paused(job.project, job.ticket.role);
  std::optional<Halt> turned_away;
  for (std::set<std::string> tried;;) {
    std::optional<Choice> choice;
    try {
      choice = choose(job, wish);
    } catch (const Halt& none) {
      if (!wait || !none.is(ticket::paused)) throw none.kind == Kind::later ? turned_away.value_or(none) : none;
      detail::wait_out(job, none);
      tried.clear();
      continue;
    }
    if (!tried.insert(choice->name).second) throw turned_away.value_or(Halt(rate_limited));
    if (turned_away) sys::say(fmt::format("{}: {} goes on: {}", job.id(), choice->name, turned_away->message));
    try {
      return detail::run_once(job, *choice);
    } catch (const Halt& halt) {
      if (!halt.is(rate_limited) && !halt.is(auth)) throw;
      turned_away = halt;
    }
  }
}

}  // namespace billhook::agent
