#include <billhook/agent/gemini.hpp>
#include <billhook/cli/engine.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-engine-gemini",
    .summary = "run Gemini CLI as an agent, and meter it",
    .examples = {R"(echo '{"type":"result","status":"success"}' | billhook-engine-gemini --replay)"},
};

}  // namespace

int main(int argc, char** argv) { return run_engine(command, argc, argv, agent::make_dialect<agent::Gemini>); }
