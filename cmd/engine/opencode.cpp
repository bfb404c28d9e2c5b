#include <billhook/agent/opencode.hpp>
#include <billhook/cli/engine.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-engine-opencode",
    .summary = "run opencode as an agent, and meter it",
    .examples = {R"(echo '{"type":"step_finish","part":{"reason":"stop"}}' | billhook-engine-opencode --replay)"},
};

}  // namespace

int main(int argc, char** argv) { return run_engine(command, argc, argv, agent::make_dialect<agent::Opencode>); }
