#pragma once
// One run of an agent: reserve, keep, meter, judge.
#include <billhook/agent/choose.hpp>
#include <billhook/agent/meter.hpp>
#include <billhook/agent/prompt.hpp>
#include <billhook/budget/check.hpp>
#include <billhook/worktree/base.hpp>

namespace billhook::agent {

constexpr HaltCode failed{"agent-failed", Kind::again, "the agent reported a failure, or ended without a result"};
constexpr HaltCode rate_limited{"rate-limited", Kind::later,
                                "the provider is refusing or failing; the agent is paused"};
constexpr HaltCode auth{"auth", Kind::later, "the agent's login or credit has run out; the agent is paused"};
constexpr HaltCode escaped{"escaped", Kind::person, "the agent committed in the main checkout"};

/// Fails, with the way out, if the engine could not run in `dir`. It costs nothing.
inline void check_engine(const Choice& choice, const fs::path& dir, const sys::Env& changes = {}) {
  auto env = changes;
  env.insert(choice.agent.env.begin(), choice.agent.env.end());
  const auto checked = sys::capture({{choice.engine, "--check"}, dir, env},
                                    dump(Request{.command = choice.agent.command, .args = choice.agent.args}), 30s);
  if (checked.exit.ok()) return;
  auto why = first_line(checked.err);
  if (const auto own = choice.engine.filename().string() + ": "; why.starts_with(own)) why.erase(0, own.size());
  fail("{}", why.empty() ? fmt::format("{} --check {}", choice.engine, checked.exit.text()) : why);
}

/// All of it but the constructor happens in the keeper.
class Runner {
 public:
  Runner(const Job& job, const worktree::Worktree& worktree, Choice choice)
      : job_(job),
        project_(job.project),
        worktree_(worktree),
        choice_(std::move(choice)),
        request_{prompt_for(job),     choice_.agent.model,   choice_.agent.effort,
                 session_to_resume(), choice_.agent.command, choice_.agent.args} {}

  Json run(const sys::Keeper& keeper) {
    const auto log_path = project_.new_log(job_.id(), "run.jsonl");
    const auto log = sys::Lock::wait(log_path);
    Meter meter(project_, reserve(keeper, log_path), log);
    sys::progress(fmt::format("{}: {} starts, with {} to spend", job_.id(), choice_.name, request_.usd));
    std::optional<Halt> halt;
    try {
      halt = judge(meter, watch(keeper, meter));
    } catch (const std::exception& error) {
      halt = Halt(trouble, error.what());
    }
    project_.transact([&] {
      budget::close_run(project_, meter.run().id, halt ? halt->code : "ok");
      ticket::step_back(project_, job_.id(), job_.token(), ticket::Holder::keeper);
    });
    auto value = report(meter);
    if (halt && halt->is(trouble)) throw Trouble(halt->message);
    if (halt) throw std::move(*halt).with_log(log_path).with_result(std::move(value));
    return value;
  }

 private:
  /// The last conversation that this agent had about the ticket, in this role.
  std::string session_to_resume() const {
    std::string session;
    for (const auto& run : budget::runs_of(project_, job_.id())) {
      if (run.agent == choice_.name && run.engine == choice_.agent.engine && run.role == job_.ticket.role &&
          !run.session.empty())
        session = run.session;
    }
    return session;
  }

  budget::Run reserve(const sys::Keeper& keeper, const fs::path& log) {
    budget::Run run{.ticket = job_.id(),
                    .role = job_.ticket.role,
                    .agent = choice_.name,
                    .engine = choice_.agent.engine,
                    .model = choice_.agent.model,
                    .token = job_.token(),
                    .mark = keeper.mark(),
                    .log = log};
    try {
      job_.write([&] {
        const auto ticket = ticket::load(project_, job_.id());
        limit_ = budget::allow(budget::limits(project_, &ticket), ticket.id);
        request_.usd = run.reserved = limit_.left();
        run.id = budget::open_run(project_, run);
        ticket::claim(project_, ticket, job_.ask, ticket::Holder::keeper, false);
        project_.db.run("UPDATE tickets SET writer = role WHERE id = ?1", ticket.id);
        ticket::store_result(project_, ticket.id, "wish", nullptr);
      });
    } catch (const Halt&) {
      fs::remove(log);
      throw;
    }
    return run;
  }

  /// What git writes in a reflog for the agent's commits.
  std::string signature(const Meter& meter) const {
    return fmt::format("commit (billhook run {})", meter.run().mark.substr(0, 8));
  }

  sys::Ending watch(const sys::Keeper& keeper, Meter& meter) {
    const auto request = sys::memory_file(dump(request_) + "\n");
    auto env = worktree::environment(project_, worktree_);
    for (const auto& [name, value] : choice_.agent.env) env[name] = value;
    env["BILLHOOK_RUN"] = meter.run().id.text;
    env["GIT_REFLOG_ACTION"] = signature(meter);
    const auto on_line = [&](const std::string& line) {
      meter.hear(line);
      return !meter.over_cap();
    };
    const auto on_tick = [&] {
      try {
        job_.keep_alive();
      } catch (const Halt& halt) {
        lost_ = halt;  // The agent is stopped gently, so that its last usage is still heard.
      }
      meter.refresh();
      return !lost_ && !meter.over_cap();
    };
    return keeper.run(
        {{choice_.engine}, worktree_.path, env, request.get(), -1, errors_.get()},
        {choice_.agent.timeout, SIGINT, 8s, on_line, on_tick, std::min<Duration>(5s, project_.config.lease / 4)});
  }

  std::optional<Halt> judge(Meter& meter, const sys::Ending& ending) {
    meter.refresh();
    const auto complaint = first_line(sys::read_from_start(errors_.get()));
    const auto result =
        meter.result.value_or(Result{.message = fmt::format("its engine {} without a result{}{}", ending.exit.text(),
                                                            complaint.empty() ? "" : ": ", complaint)});
    if (lost_) return lost_;
    if (sys::read_tail(project_.repo.common / "logs/HEAD", 65536).find(signature(meter)) != std::string::npos) {
      return Halt(escaped, fmt::format("the agent used git in {}, outside its worktree; see git reflog there",
                                       project_.repo.main));
    }
    if (meter.over_cap() || result.verdict == Verdict::over_budget) {
      limit_.used += meter.run().charged;
      return budget::over(limit_, job_.id());
    }
    if (ending.cause == sys::Ending::Cause::interrupt) return Halt(interrupted);
    if (result.verdict == Verdict::ok) return std::nullopt;
    if (ending.cause == sys::Ending::Cause::timeout)
      return Halt(timed_out,
                  fmt::format("{} ran past its timeout of {}", choice_.name, to_string(choice_.agent.timeout)));
    if (result.verdict == Verdict::failed)
      return Halt(failed, fmt::format("{} failed: {}", choice_.name, result.message));
    const bool login = result.verdict == Verdict::auth;
    const auto until = std::max(result.retry_at.value_or(now() + (login ? 1h : 10min)), now() + 1s);
    const ticket::Pause pause{"agent:" + choice_.name, until, clip(result.message, 200)};
    ticket::pause(project_, pause);
    return Halt(login ? auth : rate_limited, pause.text()).until(until);
  }

  Json report(const Meter& meter) const {
    const auto run = budget::load_run(project_, meter.run().id);
    const auto result = meter.result.value_or(Result{});
    const bool unmetered = run.metered == 0 && run.engine != "command";
    if (unmetered)
      sys::say(fmt::format("{}: {} reported no usage, so the run counts at its whole reservation of {}", job_.id(),
                           choice_.name, run.reserved));
    Json value{{"run", run.id},
               {"name", run.agent},
               {"model", or_null(run.model)},
               {"session", or_null(run.session)},
               {"usd", run.charged},
               {"tokens", meter.tokens},
               {"summary", result.summary},
               {"log", run.log}};
    if (meter.estimated || unmetered) value["estimated"] = true;
    if (!result.denied.empty()) {
      value["denied"] = result.denied;
      sys::say(fmt::format("{}: {} was denied {}", job_.id(), choice_.name, some_of(result.denied)));
    }
    return value;
  }

  const Job& job_;
  Project& project_;
  const worktree::Worktree& worktree_;
  Choice choice_;
  Request request_;
  budget::Limit limit_;  ///< The one that set the run's cap.
  std::optional<Halt> lost_;
  sys::Fd errors_ = sys::memory_file();
};

/// Runs the job's agent in its worktree. All that could stop its work from counting is checked before money is spent.
inline Json run(const Job& job, const Wish& wish) {
  auto& project = job.project;
  if (!job.ask.force) ticket::halt_if_paused(project, job.ticket.role);
  auto choice = choose(job, wish);
  const auto worktree = worktree::require(job);
  check_engine(choice, worktree.path);
  worktree.git().require_identity();
  budget::settle_dead_runs(project);
  Runner runner(job, worktree, std::move(choice));
  try {
    return worktree::keep(project, worktree, [&](const sys::Keeper& keeper) { return runner.run(keeper); });
  } catch (const sys::ForkDied& error) {
    budget::settle_dead_runs(project);
    throw Halt(failed, fmt::format("its keeper died: {}", error.what()));
  }
}

}  // namespace billhook::agent
