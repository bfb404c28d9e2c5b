#include <billhook/agent/choose.hpp>
#include <billhook/agent/transcript.hpp>
#include <billhook/cli/stage.hpp>
#include <billhook/worktree/exec.hpp>

namespace {
using namespace billhook;

bool print_only = false;

const Command command{
    .name = "agent-attach",
    .summary = "take over a ticket's conversation at your own terminal",
    .options = {{0, "dry-run", "", "only give the command, which is empty if there is no conversation", &print_only}},
    .needs = Needs::worktree,
    .in_run = false,
    .adds = {"attach", "the command that resumes the conversation", {"command"}},
    .halts = {worktree::exec_failed, worktree::missing},
    .examples = {"agent-attach --dry-run 2"},
};

/// Sets variables in this process for as long as it lives.
class Variables {
 public:
  explicit Variables(const sys::Env& changes) : before_(apply(changes)) {}
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  ~Variables() { apply(before_); }

 private:
  static sys::Env apply(const sys::Env& changes) {
    sys::Env before;
    for (const auto& [name, value] : changes) {
      const char* old = std::getenv(name.c_str());
      before[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
      value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
    }
    return before;
  }

  sys::Env before_;
};

void prepare(Stage& stage) {
  stage.call.force = true;
  stage.borrows_claim = true;
  stage.dry_run = print_only;
}

Json attach(const Job& job) {
  const auto run = agent::last_run(job.project, job.id());
  const auto choice = agent::resolve(job.project.config, run.agent);
  const auto printed =
      parse_json(sys::capture({.argv = {choice.engine, "--attach"}},
                              dump(agent::Request{.session = run.session, .command = choice.agent.command}), 30s)
                     .out);
  const auto argv = run.session.empty() || !printed.is_array() ? Strings{} : printed.get<Strings>();
  if (print_only) return {{"command", argv}};
  if (argv.empty())
    fail("the agent {} left no conversation to take over; wt-exec {} opens a shell there", run.agent, job.id());
  sys::say(
      fmt::format("what you spend here is not metered; afterwards, budget-charge {0} --usd N records it and wt-commit "
                  "{0} keeps the work",
                  job.id()));
  const Variables own(choice.environment());  // They may say where the CLI keeps its conversations.
  worktree::exec(job, argv);
  return {{"command", argv}};
}

}  // namespace

int main(int argc, char** argv) { return run_stage(command, argc, argv, attach, prepare); }
