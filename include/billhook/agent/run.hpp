#pragma once
#include <billhook/agent/runner.hpp>
#include <billhook/ticket/question.hpp>
#include <billhook/worktree/read_only.hpp>
#include <billhook/worktree/red_base.hpp>
#include <billhook/worktree/run.hpp>
#include <billhook/worktree/take_over.hpp>
#include <billhook/worktree/travel.hpp>

namespace billhook::agent {
namespace detail {

inline std::unique_ptr<meter::Process> start_meter(const Project& project, const Choice& choice,
                                                   const sandbox::View* view, const fs::path& run_dir) {
  const auto& sandbox = project.config.sandbox;
  if (view != nullptr && !sandbox.hosts && !sandbox.agent_network.value_or(sandbox.network)) return nullptr;
  if (view == nullptr && sandbox.hosts)
    fail("sandbox.hosts cannot be kept without the sandbox; turn that on, or take the list out");
  return meter::Process::start(choice.subject(project, view),
                               {run_dir / "meter", (view != nullptr ? sandbox::run_folder : run_dir) / "meter"},
                               project.config.budget.meter, sandbox.hosts);
}

/// All that could stop the work from counting is checked before money is spent.
inline result::Agent run_once(const Job& job, const Choice& choice) {
  const auto worktree = worktree::require(job);
  const bool confined = job.project.config.sandbox.enabled;
  check_engine(choice, worktree.path, confined ? sys::Env{{sandbox::sandbox_variable, "1"}} : sys::Env{});
  worktree.git().require_identity();

  if (job.project.config.role(job.ticket.role).read_only) worktree::begin_read_only(job, worktree);
  ticket::notes(job.project, job.id());  // That brings its attachments here, before the sandbox looks for them.
  auto access = choice.access();
  access.run_dir = job.project.state / "runs" / sys::random_hex(12);
  fs::create_directories(access.run_dir);
  access.is_isolated = job.project.config.sandbox.hosts.has_value();
  std::unique_ptr<sandbox::View> view;
  std::unique_ptr<meter::Process> meter;
  const auto leave = [&] {
    meter.reset();
    view.reset();
    fs::remove_all(access.run_dir);
    worktree::take_over(job.project, job.id(), worktree::Work::ended);
  };
  const auto in_keeper = [&, stage = ::getpid()](const sys::Keeper& keeper) {
    try {
      return Runner(job, worktree, choice, keeper, view.get(), meter.get(), access.run_dir).run();
    } catch (const Halt&) {
      if (::getppid() != stage) leave();  // Nobody else is left to.
      throw;
    }
  };
  try {
    view = worktree::view_of(job, worktree, access);
    meter = start_meter(job.project, choice, view.get(), access.run_dir);
    const auto kept = worktree::keep(job.project, worktree, in_keeper,
                                     {job.project.config.fleet.checkpoint, [&] { worktree::checkpoint(job, false); }});
    leave();
    auto result = result::decode<result::Agent>(kept).value_or(result::Agent{});
    result.salvaged = worktree::end_read_only(job);
    ticket::halt_if_waiting(job, result);
    return result;
  } catch (const Halt& halt) {
    leave();
    if (halt.kind != Kind::skip) worktree::end_read_only(job);
    throw;
  } catch (const sys::ForkDied& error) {
    for (const auto& run : budget::Ledger(job.project.db).runs_of(job.id())) {
      if (!run.ended && run.token == job.token())
        sys::Lock::attempt(run.log, 5s);  // The keeper's forks hold it until they have gone too.
    }
    budget::Books(job.project).settle_dead_runs();
    leave();
    throw Halt(failed, fmt::format("its keeper died: {}", error.what()));
  } catch (const Trouble&) {
    leave();
    throw;
  }
}

/// Returns at the halt's `retry_at`, or as soon as a pause is lifted.
inline void wait_out(const Job& job, const Halt& halt) {
  const auto pauses = ticket::pauses(job.project).size();
  sys::say(fmt::format("{}: waiting: {}", job.id(), halt.message));
  for (; now() < halt.retry_at && ticket::pauses(job.project).size() >= std::max<std::size_t>(pauses, 1);
       sys::doze(1s)) {
    sys::stop_if_interrupted();
    job.keep_alive();
    job.project.db.rest();
  }
}

}  // namespace detail

/// Runs the job's agent in its worktree. When the provider or the login stops one, the next in its list goes on; when
/// all are paused, this halts, or with `wait` sits the pause out.
inline result::Agent run(const Job& job, const Wish& wish, bool wait) {
  if (const auto put_off = job.ticket.find<result::PutOff>()) {
    job.write([&](Transaction& tx) { ticket::erase_result<result::PutOff>(tx, job.id()); });
    const auto last = job.ticket.find<result::Agent>();
    if (last && put_off->attempts == job.ticket.attempts && !job.ask.named &&
        job.project.config.writes(job.ticket.role) &&
        !worktree::red_halt_of(job.project, worktree::require(job).base)) {
      sys::progress(fmt::format("{}: its work needs no agent unless it fails, so it goes to the gate first", job.id()));
      return *last;
    }
  }
  std::optional<Halt> turned_away;
  bool began_anew = false;
  // An agent that has refused is not asked again before a wait, even if its pause is over or `force` ignores that.
  for (std::vector<ticket::Pause> refusals;;) {
    if (!job.ask.force) ticket::halt_if_paused(job.project, job.ticket.role);
    std::optional<Choice> choice;
    try {
      choice = choose(job, wish, refusals);
    } catch (const Halt& none) {
      if (!wait || !none.is(ticket::paused)) throw none.kind == Kind::later ? turned_away.value_or(none) : none;
      detail::wait_out(job, none);
      refusals.clear();
      continue;
    }
    if (!refusals.empty())
      sys::say(fmt::format("{}: {} goes on: {}", job.id(), choice->name, turned_away.value_or(Halt()).message));
    try {
      return detail::run_once(job, *choice);
    } catch (Halt& halt) {
      // A conversation that the provider refuses is left behind once. If the new one is refused too, that is a failure.
      if (std::exchange(halt.excused, false) && !std::exchange(began_anew, true)) continue;
      if (!halt.is(rate_limited) && !halt.is(auth)) throw;
      turned_away = halt;
      refusals.push_back({"agent:" + choice->name, halt.retry_at, halt.code});
    }
  }
}

}  // namespace billhook::agent
