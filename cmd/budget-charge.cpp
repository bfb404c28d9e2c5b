#include <billhook/budget/charge.hpp>
#include <billhook/cli/command.hpp>

namespace {
using namespace billhook;

std::optional<Money> usd;
std::string model;

const Command command{
    .name = "budget-charge",
    .summary = "record money spent, on a ticket or on none",
    .operands = "[ID]",
    .options =
        {
            {0, "usd", "USD", "the amount; it adds to earlier charges", &usd},
            {0, "model", "MODEL", "the model that it was spent on", &model},
        },
    .examples = {"budget-charge 1 --usd 0.25", "agent-run 2 -- sh -c 'budget-charge . --usd 0.10'"},
};

int charge(Call& call) {
  if (!usd || call.operands.size() > 1) call.misuse("give --usd, and at most one ticket");
  call.out.prose = [](const Json& line) { return fmt::format("charged {}", dollars_text(line.at("usd"))); };
  call.out.put(budget::charge_by_hand(call.project(), call.operands.empty() ? TicketId{} : call.ids().front(),
                                      {usd.value_or(Money{}), model}));
  return exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, charge); }
