#include <billhook/cli/stage.hpp>
#include <billhook/patch/approval.hpp>
#include <billhook/ticket/handoff.hpp>

namespace {
using namespace billhook;

std::string to;
bool approve = false;
std::optional<std::string> rejection;

const Command command{
    .name = "handoff",
    .summary = "settle a record's halt, or pass its ticket on, and end the claim",
    .options =
        {
            {0, "to", "ROLE", "a role, review or done, instead of the role's next", &to},
            {0, "reject", "TEXT", "send the work back, with this reason in the next prompt", &rejection},
            {0, "approve", "", "as a person, lift the guard for the change as it is now", &approve},
        },
    .needs = Needs::ticket,
    .on_closed = true,
    .adds = {"handoff", "where the ticket went: a role or a status", {"to"}},
    .halts = {ticket::rejected},
    .examples = {"gate-run 2 | handoff", "handoff --to land 2"},
};

void prepare(Stage& stage) {
  stage.settles = true;
  if (rejection && (trim(*rejection).empty() || !to.empty() || approve))
    stage.call.misuse("--reject needs a reason, and neither --to nor --approve");
  stage.lifts = approve ? guard::refused.code : "";
  if (!to.empty()) ticket::require_destination(stage.call.project(), to);
}

Json hand_off(const Job& job) {
  if (job.inside && rejection) fail("an agent cannot reject its own work; say what is wrong in your summary");
  if (approve) guard::approve(job);
  if (job.inside) return ticket::wish(job, to);
  const auto halt = halt_of(job.record);
  if (!rejection || (halt && !job.ask.named)) return ticket::hand_off(job.project, job.id(), job.ask, halt, to);
  Halt rejected(ticket::rejected, *rejection);
  rejected.by = owner_name();
  return ticket::hand_off(job.project, job.id(), job.ask, rejected, "");
}

}  // namespace

int main(int argc, char** argv) { return run_stage(command, argc, argv, hand_off, prepare); }
