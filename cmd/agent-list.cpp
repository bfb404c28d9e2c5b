#include <billhook/agent/transcript.hpp>
#include <billhook/cli/command.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "agent-list",
    .summary = "list the live runs, with their cost and what each did last",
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
    return to_string(std::max<Duration>(now() - parse_time(text_of(run, "started")), 1s));
  };
  call.out.columns = {{"ID", "/id"},           {"RUN", "/run"},    {"AGENT", "/agent"}, {"MODEL", "/model"},
                      {"BILLING", "/billing"}, {"COST", "", cost}, {"FOR", "", age},    {"LAST", "/last"}};
  for (const auto& run : books.ledger().open_runs()) {
    Json line = run;
    line.update({{"id", or_null(run.ticket.text)}, {"last", or_null(agent::last_action(run))}});
    call.out.put(line);
  }
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, list); }
