#include <billhook/agent/choose.hpp>
#include <billhook/cli/command.hpp>

namespace {
using namespace billhook;

Strings agents;
Strings models;
std::optional<Money> usd;
std::string judge;
std::string pick;

const Command command{
    .name = "billhook-best-of",
    .summary = "have several agents or models do one ticket under one cap, and compare them",
    .operands = "[N ID|TITLE]",
    .options =
        {
            {0, "agent", "NAME", "an agent to enter", &agents},
            {0, "model", "MODEL", "a model to enter", &models},
            {0, "usd", "USD", "the cap on all the entries together", &usd},
            {0, "judge", "ROLE", "let this reviewing role pick", &judge},
            {0, "pick", "ID", "make this entry's work the ticket's", &pick},
        },
    .in_run = false,
    .effect = Effect::destroys,
    .examples = {"billhook best-of --usd 4 2 1", "billhook best-of --pick 3"},
};

/// A wrong name is refused before anything is spent.
sys::Env check_names(Project& project) {
  for (const auto& name : agents) agent::resolve(project.config, name);
  if (!judge.empty() && !project.config.reviews(judge))
    fail("'{}' is no reviewing role; give one, such as qa", clip(judge, 40));
  return {};
}

}  // namespace

int main(int argc, char** argv) { return run_script(command, argc, argv, check_names); }
