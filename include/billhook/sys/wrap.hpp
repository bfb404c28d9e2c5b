#pragma once
// For commands that run another and stand in for it, as timeout(1) does.
#include <csignal>
#include <unistd.h>
#include <billhook/sys/process.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::sys {

constexpr int exit_limit_reached = 124;
constexpr int exit_wrapper_failed = 125;

/// The status for a program that cannot be run, after saying why; nothing if it can.
inline std::optional<int> unrunnable(const std::string& program) {
  if (which(program)) return std::nullopt;
  const bool there = contains(program, '/') && present(program);
  say(fmt::format("cannot run {}: {}", program, there ? "it is not executable" : "it is not found"));
  return there ? 126 : 127;
}

/// Waits for a child that shares this process's terminal, passing signals on, and calling `meanwhile` every few
/// seconds.
inline Exit wait_in_place(pid_t pid, const std::function<void()>& meanwhile = [] {}) {
  for (int passed = 0;; doze(5s)) {
    if (const auto exit = reap(pid)) return *exit;
    const bool from_terminal =
        interrupt_signal() == SIGINT && ::isatty(STDERR_FILENO) != 0;  // Then it has had that too.
    if (std::exchange(passed, interrupts()) != interrupts() && !from_terminal) ::kill(pid, interrupt_signal());
    meanwhile();
  }
}

/// Runs `argv` on this process's own streams, and returns its status.
inline int run_in_place(const Strings& argv) {
  return wait_in_place(start({.argv = argv,
                              .in = STDIN_FILENO,
                              .out = STDOUT_FILENO,
                              .err = STDERR_FILENO,
                              .own_session = false,
                              .trusted = true}))
      .status();
}

}  // namespace billhook::sys
