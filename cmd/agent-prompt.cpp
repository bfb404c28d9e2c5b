#include <billhook/agent/prompt.hpp>
#include <billhook/cli/input.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "agent-prompt",
    .summary = "print the prompt that a ticket's agent would get",
    .operands = "[ID...]",
    .effect = Effect::reads,
    .examples = {"agent-prompt 1", "ticket-poll -n 1 | jq '.body += \"Be brief.\"' | agent-prompt"},
};

int print(Call& call) {
  Input input(call);
  while (auto item = input.next()) {
    const auto prompt =
        agent::prompt_for({call.project(), std::move(item->record), {}, ticket::load(call.project(), item->id)});
    call.out.raw(call.out.for_people ? printable(prompt, "\n\t") : prompt);
    call.out.flush();
  }
  return input.had_bad_line() ? exit_trouble : exit_ok;
}

}  // namespace

int main(int argc, char** argv) { return run_command(command, argc, argv, print); }
