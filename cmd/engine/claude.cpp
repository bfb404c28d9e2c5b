#include <billhook/agent/claude.hpp>
#include <billhook/cli/engine.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-engine-claude",
    .summary = "run Claude Code as an agent, and meter it",
    .examples = {R"(echo '{"type":"result","subtype":"success","result":"Done."}' | billhook-engine-claude --replay)"},
};

}  // namespace

int main(int argc, char** argv) { return run_engine(command, argc, argv, agent::make_dialect<agent::Claude>); }
