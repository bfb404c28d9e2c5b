#include <billhook/cli/command.hpp>
#include <billhook/ticket/filter.hpp>
#include <billhook/ticket/record_line.hpp>
#include <billhook/tracker/due.hpp>

namespace {
using namespace billhook;

std::optional<std::int64_t> count;
ticket::Filter filter;

const Command command{
    .name = "ticket-poll",
    .summary = "print the tickets that are ready now, best first",
    .options =
        {
            {'n', "limit", "N", "at most N", &count},
            {0, "role", "ROLE", "only those of this role", &filter.role},
            {'l', "label", "LABEL", "only those with this label", &filter.labels},
        },
    .examples = {"ticket-poll -n 1", "ticket-poll --role dev | budget-check"},
};

int poll(Call& call) {
  call.out.columns = ticket_columns();
  const auto mirror = tracker::Syncer(call.project()).catch_up();
  std::int64_t printed = 0;
  ticket::poll(call.project(), filter, [&](const Ticket& ticket) {
    if (count == 0) return false;
    call.out.for_people ? call.out.put(to_record(ticket)) : call.out.raw(record_line(ticket));
    return ++printed != count;
  });
  if (printed == 0 && !mirror.error.empty()) {
    sys::say(fmt::format("no ticket is ready here, and the last sync failed: {}{}", mirror.error,
                         mirror.misconfigured ? "; once that is fixed, run ticket-sync" : ""));
    return mirror.misconfigured ? exit_trouble : exit_halted;
  }
  if (printed == 0) sys::progress("no ticket is ready; billhook status says why");
  return printed > 0 ? exit_ok : exit_halted;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, poll); }
