#include <billhook/cli/command.hpp>
#include <billhook/store/archive.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-export",
    .summary = "print the whole store as JSON lines, as it is at one moment",
    .in_run = false,
    .effect = Effect::reads,
    .examples = {"billhook export >../backup.jsonl", "billhook export | jq -c 'select(.table == \"charges\").row'"},
};

int print(Call& call) {
  store::export_all(call.project(), [&](const Json& line) { call.out.put(line); });
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, print); }
