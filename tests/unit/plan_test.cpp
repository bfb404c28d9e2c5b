#include <catch2/catch.hpp>
#include <billhook/worktree/plan.hpp>

namespace plan_test {

using billhook::worktree::choose_plan;
using billhook::worktree::Plan;
using Folder = billhook::worktree::Facts::Folder;
using Remote = billhook::worktree::Facts::Remote;

TEST_CASE("a worktree is made from the nearest work that exists") {
  CHECK(choose_plan({}) == Plan::fresh);
  CHECK(choose_plan({.spare = true}) == Plan::spare);
  CHECK(choose_plan({.remote = Remote::ahead, .spare = true}) == Plan::from_remote);
  CHECK(choose_plan({.branch = true, .remote = Remote::contained, .spare = true}) == Plan::from_branch);
  CHECK(choose_plan({.folder = Folder::sound, .branch = true, .spare = true}) == Plan::reuse);
  CHECK(choose_plan({.folder = Folder::half_cut, .branch = true}) == Plan::recut);
}

TEST_CASE("only a restart gets past a broken worktree or a diverged branch") {
  CHECK(choose_plan({.folder = Folder::broken}) == Plan::refuse_broken);
  CHECK(choose_plan({.folder = Folder::broken, .restart = true}) == Plan::recut);
  CHECK(choose_plan({.folder = Folder::sound, .branch = true, .remote = Remote::diverged}) == Plan::refuse_diverged);
  CHECK(choose_plan({.branch = true, .remote = Remote::diverged, .restart = true}) == Plan::recut);
  CHECK(choose_plan({.restart = true}) == Plan::fresh);
}

TEST_CASE("nothing gets past a folder that is not ours") {
  CHECK(choose_plan({.folder = Folder::foreign, .branch = true, .restart = true}) == Plan::refuse_foreign);
}

}  // namespace plan_test
