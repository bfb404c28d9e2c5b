#include <billhook/cli/command.hpp>

namespace {
using namespace billhook;

bool dry_run = false;

const Command command{
    .name = "billhook-revert",
    .summary = "undo a landed ticket, through the same guard and gate",
    .operands = "ID",
    .options = {{0, "dry-run", "", "only show what would change", &dry_run}},
    .in_run = false,
    .effect = Effect::destroys,
    .examples = {"wt-land 2 && billhook revert 2"},
};

}  // namespace

int main(int argc, char** argv) { return run_script(command, argc, argv); }
