#include <billhook/cli/command.hpp>
#include <billhook/worktree/list.hpp>

namespace {
using namespace billhook;

bool disk = false;
bool path_only = false;

const Command command{
    .name = "wt-list",
    .summary = "list the tickets' worktrees and their state",
    .operands = "[ID...]",
    .options =
        {
            {0, "disk", "", "measure the space that each takes", &disk},
            {0, "path", "", "print only their paths, as text", &path_only},
        },
    .effect = Effect::reads,
    .examples = {"wt-list --disk", "cd \"$(wt-list --path 2)\""},
};

int list(Call& call) {
  auto& project = call.project();
  git::Graph graph(project.repo.common);
  call.out.columns = {{"ID", "/id"},       {"STATUS", "/status"}, {"AHEAD", "/ahead"}, {"BEHIND", "/behind"},
                      {"DIRTY", "/dirty"}, {"LIVE", "/live"},     {"PATH", "/path"},   {"TITLE", "/title"}};
  if (disk)
    call.out.columns.insert(call.out.columns.begin() + 2,
                            {"DISK", "", [](const Json& line) { return size_text(number_of(line, "disk")); }});
  for (const auto& each : worktree::chosen(project, call.ids())) {
    path_only ? call.out.raw(each.path.string() + "\n") : call.out.put(worktree::describe(project, graph, each, disk));
  }
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, list); }
