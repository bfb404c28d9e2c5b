#pragma once
#include <unistd.h>
#include <billhook/agent/engine.hpp>
#include <billhook/cli/command.hpp>

namespace billhook {

/// The `main` of an engine.
inline int run_engine(Command command, int argc, char** argv, const agent::MakeDialect& make) {
  bool check = false;
  bool replay = false;
  bool attach = false;
  command.options = {
      {0, "check", "", "only say whether the request could be run", &check},
      {0, "attach", "", "print the command with which a person takes over the request's session", &attach},
      {0, "replay", "", "translate the CLI's own output, from stdin, and run nothing", &replay}};
  return run_command(command, argc, argv, [&](Call& call) {
    if (::isatty(STDIN_FILENO) != 0) call.misuse("agent-run runs this, with a request on stdin");
    if (replay) {
      agent::replay_engine(make, STDIN_FILENO);
      return exit_ok;
    }
    const auto request = agent::request_from(parse_json(sys::read_rest(STDIN_FILENO)));
    if (check) {
      agent::check_engine(make, request);
    } else if (attach) {
      agent::emit(make(request)->interactive());
    } else {
      agent::run_engine(make, request);
    }
    return exit_ok;
  });
}

}  // namespace billhook
