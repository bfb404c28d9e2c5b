#include <billhook/cli/command.hpp>
#include <billhook/worktree/overlap.hpp>

namespace {
using namespace billhook;

bool conflicts_only = false;

const Command command{
    .name = "wt-overlap",
    .summary = "list the pairs of open tickets that change the same files, and which would conflict",
    .operands = "[ID...]",
    .options = {{0, "conflicts", "", "leave out the pairs that would merge cleanly", &conflicts_only}},
    .effect = Effect::reads,
    .examples = {"wt-overlap", "wt-overlap --conflicts 2"},
};

int list(Call& call) {
  call.out.columns = {
      {"ID", "/id"},
      {"OTHER", "/other"},
      {"CONFLICTS", "", [](const Json& pair) { return text_of(pair, "reason", cell_text(pair.at("conflicts"))); }},
      {"SHARED", "/files"}};
  for (const auto& pair : worktree::overlaps(call.project(), call.ids())) {
    if (!conflicts_only || pair.at("conflicts") != Json::array()) call.out.put(pair);
  }
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, list); }
