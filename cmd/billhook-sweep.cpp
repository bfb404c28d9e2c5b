#include <billhook/cli/command.hpp>
#include <billhook/job/sweep.hpp>

namespace {
using namespace billhook;

bool dry_run = false;

const Command command{
    .name = "billhook-sweep",
    .summary = "free dead claims, flag quiet tickets, and remove landed worktrees and old logs",
    .options = {{0, "dry-run", "", "only list what would be done", &dry_run}},
    .in_run = false,
    .effect = Effect::destroys,
    .examples = {"billhook sweep --dry-run", "billhook sweep"},
};

int sweep(Call& call) {
  call.out.prose = [](const Json& line) {
    return printable(
        fmt::format("{:8} {}  {}", text_of(line, "action"), cell_text(line.at("id")), text_of(line, "message")));
  };
  job::Sweep sweep(call.project(), dry_run, [&](const Json& line) {
    call.out.put(line);
    call.out.flush();
  });
  sweep.run();
  sys::progress(call.out.count() == 0
                    ? "nothing to do"
                    : fmt::format("{} {}", dry_run ? "would free" : "freed", size_text(sweep.freed())));
  return sweep.troubled() ? exit_trouble : exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, sweep); }
