#include <billhook/cli/command.hpp>
#include <billhook/ticket/pause.hpp>

namespace {
using namespace billhook;

std::string agent;

const Command command{
    .name = "billhook-resume",
    .summary = "lift the pause of one role or agent, or every pause",
    .operands = "[ROLE]",
    .options = {{0, "agent", "NAME", "this agent's pause", &agent}},
    .in_run = false,
    .examples = {"billhook resume", "billhook resume land"},
};

int resume(Call& call) {
  auto& project = call.project();
  call.out.prose = [](const Json& pause) { return "resumed " + text_of(pause, "scope"); };
  for (const auto& pause : ticket::resume(project, ticket::pause_scope(project.config, call.operands, agent)))
    call.out.put(pause);
  for (const auto& pause : ticket::pauses(project)) sys::progress("still, " + pause.text());
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, resume); }
