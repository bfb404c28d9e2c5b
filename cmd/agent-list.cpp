#include <billhook/agent/runs.hpp>
#include <billhook/agent/transcript.hpp>
#include <billhook/cli/command.hpp>

namespace {
using namespace billhook;

std::string since;

const Command command{
    .name = "agent-list",
    .summary = "list the live runs, with their cost and what each did last",
    .options = {{0, "since", "TIME", "also those that have ended since then, like 12h", &since}},
    .effect = Effect::reads,
    .examples = {"agent-list", "agent-list | jq -r .log"},
};

int list(Call& call) {
  auto& project = call.project();
  budget::Books books(project);
  books.settle_dead_runs();
  const auto cost = [](const Json& run) {
    return fmt::format("{} of {}", dollars_text(run.at("usd")), dollars_text(run.at("cap")));
  };
  const auto age = [](const Json& run) {
    const auto ended = run.at("ended").is_null() ? now() : parse_time(text_of(run, "ended"));
    return to_string(std::max<Duration>(ended - parse_time(text_of(run, "started")), 1s));
  };
  call.out.columns = {{"ID", "/id"},           {"RUN", "/run"},    {"AGENT", "/agent"}, {"MODEL", "/model"},
                      {"BILLING", "/billing"}, {"COST", "", cost}, {"FOR", "", age},    {"LAST", "/last"}};
  if (project.db.is_shared()) call.out.columns.insert(call.out.columns.begin() + 2, {"MACHINE", "/machine"});
  auto runs = since.empty() ? books.ledger().open_runs() : agent::runs_since(project, parse_past_time(since));
  for (auto& run : runs) {
    if (!run.ended) run.log = ticket::LocalCopy(project, run.log).path();
    Json line = run;
    line.update({{"id", or_null(run.ticket.text)},
                 {"title", or_null(ticket::find(project, run.ticket).value_or(Ticket{}).title)},
                 {"last", run.ended ? Json() : or_null(agent::last_action(run))}});
    call.out.put(line);
  }
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, list); }
