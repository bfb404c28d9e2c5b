#pragma once
// Running a command on the other side of a Unix socket, with the caller's own stdin, stdout and stderr.
#include <billhook/sys/process.hpp>

namespace billhook::sys {

/// Listens at `path` in a fork, which dies with this process. `vet` turns each command line into what is run, or fails.
void start_relay(const fs::path& path, const std::function<Spawn(const Strings&)>& vet);

/// Returns the command's exit status.
int call_relay(const fs::path& path, const Strings& argv);

}  // namespace billhook::sys
