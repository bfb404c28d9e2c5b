#include <billhook/agent/acp.hpp>
#include <billhook/cli/engine.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-engine-acp",
    .summary = "run any agent that speaks the Agent Client Protocol",
    .examples = {R"(echo '{"id":3,"result":{"stopReason":"end_turn"}}' | billhook-engine-acp --replay)"},
};

}  // namespace

int main(int argc, char** argv) { return run_engine(command, argc, argv, agent::make_dialect<agent::Acp>); }
