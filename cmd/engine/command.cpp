#include <billhook/agent/command.hpp>
#include <billhook/cli/engine.hpp>

namespace {
using namespace billhook;

const Command command{
    .name = "billhook-engine-command",
    .summary = "run any program as an agent; its exit status is its verdict",
    .examples = {R"(echo '{"prompt":"Hello","command":["cat"]}' | billhook-engine-command)"},
};

}  // namespace

int main(int argc, char** argv) { return run_engine(command, argc, argv, agent::make_dialect<agent::PlainCommand>); }
