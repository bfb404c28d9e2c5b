#include <billhook/agent/codex.hpp>
#include <billhook/cli/engine.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-engine-codex",
    .summary = "run Codex as an agent, and meter it",
    .examples = {R"(echo '{"type":"turn.completed","usage":{"input_tokens":9}}' | billhook-engine-codex --replay)"},
};

}  // namespace

int main(int argc, char** argv) { return run_engine(command, argc, argv, agent::make_dialect<agent::Codex>); }
