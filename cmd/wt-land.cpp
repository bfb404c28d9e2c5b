#include <billhook/cli/stage.hpp>
#include <billhook/land/land.hpp>

namespace {
using namespace billhook;

land::Options options;

const Command command{
    .name = "wt-land",
    .summary = "rebase a ticket's change, gate it, and move the base to it",
    .options =
        {
            {0, "no-gate", "", "land although there is no gate; one that is set always runs", &options.no_gate},
            {0, "dry-run", "", "only say whether it could be tried", &options.dry_run},
        },
    .needs = Needs::worktree,
    .in_run = false,
    .adds = {"land",
             "the base, its old and new sha, the branch's head, and whether a gate ran",
             {"base", "sha", "dry_run"}},
    .halts = {gate::failed, timed_out, gate::absent, worktree::conflict, worktree::base_dirty, land::base_moved,
              worktree::below_pending, worktree::below_dropped, land::link_pending, worktree::uncommitted,
              worktree::no_change, worktree::setup_failed, worktree::sign_failed, worktree::missing},
    .examples = {"wt-land --dry-run 2", "ticket-list --status review | wt-land | wt-drop | handoff"},
};

void prepare(Stage& stage) {
  stage.lands = true;
  stage.dry_run = options.dry_run;
}

}  // namespace

int main(int argc, char** argv) {
  return run_stage(command, argc, argv, [](const Job& job) { return land::land(job, options); }, prepare);
}
