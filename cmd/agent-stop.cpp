#include <billhook/agent/transcript.hpp>
#include <billhook/budget/books.hpp>
#include <billhook/cli/stage.hpp>
#include <billhook/sys/lock.hpp>
#include <billhook/ticket/edit.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "agent-stop",
    .summary = "stop a ticket's run, keep its work, and set the ticket held",
    .needs = Needs::ticket,
    .in_run = false,
    .adds = {"stop", "the runs that were stopped", {"runs"}},
    .halts = {ticket::not_ready},
    .effect = Effect::destroys,
    .examples = {"agent-stop 1", "agent-stop 1 | ticket-set --status ready"},
};

Json stop(const Job& job) {
  if (is_closed(job.ticket.stored))
    throw Halt(ticket::not_ready, fmt::format("the ticket is {}, so there is nothing to stop", job.ticket.stored));
  ticket::require_current(job);
  if (job.ticket.stored != Status::ready && job.ticket.hold == Hold::none)
    return {{"runs", Json::array()}};  // It is a person's move already.
  ticket::edit(job.project, job.id(), {.fields = {.status = "held"}});
  budget::Books books(job.project);
  std::vector<RunId> stopped;
  for (const auto& run : books.ledger().open_runs()) {
    if (run.ticket != job.id()) continue;
    for (const auto deadline = now() + 30s; agent::is_live(job.project, run);
         sys::doze(run.machine == job.project.db.machine() ? 20ms : 200ms)) {
      if (now() > deadline) fail("run {} has not ended yet; see agent-list", run.id);
      sys::stop_if_interrupted();
    }
    stopped.push_back(run.id);
  }
  books.settle_dead_runs();
  return {{"runs", stopped}};
}

}  // namespace

int main(int argc, char** argv) {
  return run_stage(command, argc, argv, stop, [](Stage& stage) { stage.reloads = true; });
}
