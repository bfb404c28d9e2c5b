#include <billhook/budget/report.hpp>
#include <billhook/cli/command.hpp>

namespace {
using namespace billhook;

std::string by;
std::string since;
std::string until;

const Command command{
    .name = "budget-report",
    .summary = "sum what was spent",
    .operands = "[ID]",
    .options =
        {
            {0, "by", "WHAT", "a line for each ticket, agent, model, role, label or day", &by},
            {0, "since", "TIME", "from then on, like 24h or 2027-01-05", &since},
            {0, "until", "TIME", "up to then", &until},
        },
    .examples = {"budget-report", "budget-report --by ticket --since 24h"},
};

int report(Call& call) {
  if (call.operands.size() > 1) call.misuse("give at most one ticket");
  auto& project = call.project();
  budget::Query query;
  if (!by.empty()) query.by = parse_name<budget::By>(by, budget::by_names, "a way to group");
  if (!since.empty()) query.since = parse_past_time(since);
  if (!until.empty()) query.until = parse_past_time(until);
  if (!call.operands.empty()) query.ticket = ticket::load(project, call.ids().front()).id;
  budget::settle_dead_runs(project);
  const auto dollars = [](const char* key) { return [key](const Json& line) { return dollars_text(line.at(key)); }; };
  call.out.columns = {{"SPENT", "", dollars("usd")},
                      {"ESTIMATED", "", dollars("estimated")},
                      {"RUNS", "/runs"},
                      {"LANDED", "/landed"},
                      {"PER LANDED", "", dollars("usd_per_landed")}};
  if (!by.empty()) call.out.columns.insert(call.out.columns.begin(), {"BY", "/" + lower(trim(by))});
  for (const auto& line : budget::report(project, query)) call.out.put(line);
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, report); }
