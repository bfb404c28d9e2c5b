#include <billhook/cli/command.hpp>

namespace {
using namespace billhook;

std::string body;
std::string check;
std::optional<Money> usd;
std::optional<std::int64_t> attempts;
std::string agent;
std::string model;
std::string resume;
std::string save;
std::string saved;

const Command command{
    .name = "billhook-do",
    .summary = "try one job until its check is green, under a cap, in a repository or a plain folder",
    .operands = "[TITLE]",
    .options =
        {
            {'m', "body", "TEXT", "what the agent needs to know beyond the title", &body},
            {0, "check", "COMMAND", "the test that must pass, after the gate's", &check},
            {0, "usd", "USD", "the cap, instead of budget.ticket", &usd},
            {0, "attempts", "N", "at most N more tries; the default is 10", &attempts},
            {0, "agent", "NAME", "the agent, instead of the role's", &agent},
            {0, "model", "MODEL", "the model, instead of the agent's", &model},
            {0, "resume", "ID", "go on with a job that was stopped", &resume},
            {0, "save", "NAME", "keep the job under this name", &save},
            {0, "saved", "NAME", "run the job that was kept under this name", &saved},
        },
    .in_run = false,
    .anywhere = true,
    .effect = Effect::destroys,
    .examples = {"billhook do --usd 2 --check 'make test' 'Fix the flaky retry test'"},
};

}  // namespace

int main(int argc, char** argv) { return run_script(command, argc, argv); }
