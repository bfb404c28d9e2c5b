#pragma once
// What Linux's /proc tells about other processes.
#include <sys/types.h>
#include <billhook/core/id.hpp>

namespace billhook::sys {

/// Boot, pid namespace, pid and start time: unlike a pid, never another process's later on.
using ProcessId = Name<struct ProcessTag>;

enum class Life : std::uint8_t { alive, dead, unknown };

ProcessId self();

/// Unknown for an empty id, and for a process of another pid namespace.
Life life(const ProcessId& process);

/// The name of its program; empty unless it is alive.
std::string name_of(const ProcessId& process);

/// Sends `signal` if that very process is alive.
void signal(const ProcessId& process, int signal);

/// Whether any process has its current directory at or under `dir`.
bool is_stood_in(const std::filesystem::path& dir);

/// The live children of `root`, theirs, and so on.
std::vector<pid_t> descendants(pid_t root);

/// The live processes that were started with `entry` ("NAME=value") in their environment. Those that are exiting have
/// gone when this returns.
std::vector<pid_t> started_with(const std::string& entry);

}  // namespace billhook::sys
