#include <billhook/cli/command.hpp>
#include <billhook/job/doctor.hpp>

namespace {
using namespace billhook;

bool adopt = false;

const Command command{
    .name = "billhook-doctor",
    .summary = "check git, identity, agent, gate, disk and store, also as cron would see them",
    .options = {{0, "adopt", "", "give branches and worktrees that the store does not know a held ticket", &adopt}},
    .examples = {"billhook doctor"},
};

int doctor(Call& call) {
  if (adopt) call.refuse_in_run();
  const auto findings = job::examine([&]() -> Project& { return call.project(); }, adopt);
  call.out.columns = {{"CHECK", "/check"}, {"RESULT", "/level"}, {"DETAIL", "/message"}};
  for (const auto& finding : findings) call.out.put(finding);
  return std::ranges::find(findings, job::Finding::Level::fault, &job::Finding::level) == findings.end() ? exit_ok
                                                                                                         : exit_halted;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, doctor); }
