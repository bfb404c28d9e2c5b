#include <billhook/cli/stage.hpp>
#include <billhook/patch/build.hpp>

namespace {
using namespace billhook;

bool series = false;
bool to_stdout = false;

const Command command{
    .name = "patch-build",
    .summary = "write a ticket's change as a patch, for git apply and git am",
    .options =
        {
            {0, "series", "", "one mail for each commit, instead of one for all", &series},
            {0, "stdout", "", "print the patch instead of the record", &to_stdout},
        },
    .needs = Needs::claim,
    .adds = {"patch",
             "its path, and the files, added and removed lines, and commits in it",
             {"files", "added", "removed", "path"}},
    .halts = {worktree::no_change, worktree::missing},
    .examples = {"patch-build 2", "patch-build --stdout 2 | git apply --check"},
};

void prepare(Stage& stage) {
  stage.prints = !to_stdout;
  stage.borrows_claim = to_stdout;
}

Json build(const Job& job) {
  auto patch = patch::build(job, series);
  if (to_stdout) print_file(text_of(patch, "path"));
  return patch;
}

}  // namespace

int main(int argc, char** argv) { return run_stage(command, argc, argv, build, prepare); }
