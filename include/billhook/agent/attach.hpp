#pragma once
#include <billhook/agent/choose.hpp>
#include <billhook/agent/metering.hpp>
#include <billhook/agent/runs.hpp>
#include <billhook/worktree/exec.hpp>

namespace billhook::agent {
namespace detail {

inline void say_unmetered(const TicketId& id) {
  sys::say(fmt::format("{0}: what this login spends here is not metered; budget-charge {0} --usd N records it", id));
}

/// Null unless the CLI's own interface is likely to send its requests there.
inline std::unique_ptr<meter::Process> meter_for_person(const Project& project, const Choice& choice,
                                                        const sandbox::View* view) {
  if (choice.cli().empty()) return nullptr;
  auto subject = choice.subject(project, view);
  subject.env["CODEX_API_KEY"].reset();  // Only codex exec reads it.
  const auto folder = fs::temp_directory_path() / ("billhook-" + sys::random_hex(12));
  auto meter = meter::Process::start(subject, {folder, folder}, project.config.budget.meter);
  return meter && meter->covers_engine ? std::move(meter) : nullptr;
}

/// The person's conversation is a run of the ticket. At its cap the meter refuses requests, and the person quits.
inline void converse_metered(const Job& job, const worktree::Worktree& worktree, const Choice& choice,
                             const sandbox::View* view, const meter::Process& meter, Strings argv) {
  budget::Books books(job.project);
  books.settle_dead_runs();
  // No engine reports this run, so with no request it costs nothing, as a command's does.
  Account account(books, {.ticket = job.id(),
                          .agent = choice.name,
                          .engine = "command",
                          .mark = sys::random_hex(12),
                          .log = job.project.new_log(job.id(), "run.jsonl")});
  Metering metering(account, &meter);
  auto env = choice.environment();
  for (const auto& [name, value] : meter.env) env[name] = value;
  env[sys::mark_variable] = account.run().mark;
  argv.insert(argv.begin(), {sys::bin_dir() / "budget-run", "--engine", choice.cli(), "--shim", "--"});

  const auto meanwhile = [&, keep_claim = ticket::while_waiting(job)] {
    account.with_store([&] { account.refresh(true); });
    metering.hear();
    keep_claim();
  };
  const auto close = [&](std::string_view outcome) {
    metering.finish([] {});
    job.project.holds_hooks = false;
    account.close(account.over_cap() ? "over-budget" : outcome);
    if (metering.was_passed_by()) return say_unmetered(job.id());
    sys::say(fmt::format("{}: you spent {}{}", job.id(), account.run().charged,
                         account.ran_out ? ", and reached the cap: " + *account.ran_out : ""));
  };
  sys::say(fmt::format("{}: you have {} to spend{}", job.id(), account.run().reserved,
                       choice.cli() == "claude" ? "; if it asks whether to use the API key, say yes" : ""));
  job.project.holds_hooks = true;
  worktree::exec_in(view, job, worktree, argv, env, [&](pid_t pid) {
    sys::Exit exit;
    try {
      exit = sys::wait_in_place(pid, meanwhile, [&] { return metering.fd(); });
    } catch (const Halt&) {
      sys::end_strays(account.run().mark);
      close("stopped");
      throw;
    }
    close("ended");
    return exit;
  });
}

}  // namespace detail

/// Resumes the last run's conversation at the person's terminal.
inline Json attach(const Job& job, bool print_only) {
  const auto run = last_run(job.project, job.id());
  const auto choice = resolve(job.project.config, run.agent);
  const auto printed =
      parse_json(sys::capture({.argv = {choice.engine, "--attach"}, .chatty = true},
                              dump(engine::Request{.session = run.session, .command = choice.agent.command}), 30s)
                     .out);
  const auto argv = run.session.empty() || !printed.is_array() ? Strings{} : printed.get<Strings>();
  if (print_only) return {{"command", argv}};
  if (argv.empty())
    fail("the agent {} left no conversation to take over; wt-exec {} opens a shell there", run.agent, job.id());
  if (job.project.config.sandbox.hosts)
    fail("sandbox.hosts cannot be kept in a conversation at the terminal; use agent-say, or take the list out");
  const auto worktree = worktree::require(job);
  const auto view = worktree::view_of(job, worktree, choice.access());  // The conversation is in the sandbox.
  if (const auto meter = detail::meter_for_person(job.project, choice, view.get())) {
    detail::converse_metered(job, worktree, choice, view.get(), *meter, argv);
  } else {
    detail::say_unmetered(job.id());
    worktree::exec_in(view.get(), job, worktree, argv, choice.environment());
  }
  return {{"command", argv}};
}

}  // namespace billhook::agent
