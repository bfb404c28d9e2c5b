#include <billhook/cli/command.hpp>
#include <billhook/cli/prose.hpp>
#include <billhook/job/status.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-status",
    .summary = "say what needs a person, what is running and queued, and what was spent",
    .operands = "[DIR...]",
    .effect = Effect::reads,
    .examples = {"billhook status", "billhook status . | jq -r '.needs[].next'"},
};

int status(Call& call) {
  call.out.prose = [&](const Json& report) {
    return (call.operands.size() > 1 ? fmt::format("\n== {}\n", text_of(report, "repo")) : "") + status_page(report);
  };
  if (call.operands.empty()) call.out.put(job::status(call.project()));
  for (const auto& dir : call.operands) {
    try {
      Project project(dir);
      call.out.put(job::status(project));
    } catch (const Trouble& error) {
      sys::say(error.what());
    }
  }
  return call.out.count() < std::ssize(call.operands) ? exit_trouble : exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, status); }
