#include <billhook/agent/run.hpp>
#include <billhook/cli/stage.hpp>
#include <billhook/worktree/survey.hpp>

namespace {
using namespace billhook;

agent::Wish wish;
bool wait = false;

const Command command{
    .name = "agent-run",
    .summary = "run an agent in a ticket's worktree, under a dollar cap",
    .operands = "[ID...] [-- COMMAND...]",
    .options =
        {
            {0, "agent", "NAME", "this agent, instead of the ticket's or the role's", &wish.route.agent},
            {0, "model", "MODEL", "this model, instead of the ticket's or the agent's", &wish.route.model},
            {0, "effort", "LEVEL", "this effort, likewise", &wish.route.effort},
            {0, "wait", "", "when every agent is paused, wait for the first to come back", &wait},
        },
    .needs = Needs::worktree,
    .in_run = false,
    .adds = {"agent",
             "the run, the agent's name, model and session, its cost in usd and tokens, its summary, and the log",
             {"name", "usd", "summary"}},
    .halts = {agent::failed, timed_out, budget::over_run, budget::over_ticket, budget::over_shared, agent::rate_limited,
              agent::auth, ticket::paused, agent::escaped, ticket::bad_setting, ticket::question,
              ticket::children_pending, worktree::uncommitted, worktree::missing, worktree::broken},
    .examples = {"wt-cut 1 | agent-run", "agent-run 2 -- sed -i s/colour/color/g README.md"},
};

}  // namespace

int main(int argc, char** argv) {
  return run_stage(
      command, argc, argv, [](const Job& job) { return agent::run(job, wish, wait); },
      [](Stage& stage) {
        wish.program = stage.call.program;
        wish.route.agent = split(terminated(wish.route.agent, ','), ',');
      });
}
