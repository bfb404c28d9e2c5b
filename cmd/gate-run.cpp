#include <billhook/cli/stage.hpp>
#include <billhook/gate/gate.hpp>

namespace {
using namespace billhook;

bool again = false;

const Command command{
    .name = "gate-run",
    .summary = "run the tests on a ticket's commit",
    .options = {{0, "again", "", "run them although this tree has passed before", &again}},
    .needs = Needs::worktree,
    .adds = {"gate", "whether it passed (null if it did not run), the tree, and the log", {"passed", "log"}},
    .halts = {gate::failed, timed_out, gate::absent, worktree::uncommitted, worktree::missing, worktree::broken},
    .examples = {"gate-run 2", "wt-commit 2 | gate-run --again | handoff"},
};

}  // namespace

int main(int argc, char** argv) {
  return run_stage(command, argc, argv, [](const Job& job) { return gate::check(job, again); });
}
