#pragma once
#include <csignal>
#include <fcntl.h>
#include <map>
#include <unistd.h>
#include <billhook/sys/file.hpp>
#include <billhook/sys/proc.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::sys {
namespace detail {

/// Empty when the process has gone or is not ours to read.
inline std::string proc_file(pid_t pid, std::string_view name) {
  try {
    return read_file(fmt::format("/proc/{}/{}", pid, name)).value_or("");
  } catch (const Trouble&) {
    return {};
  }
}

struct ProcStat {
  pid_t parent = 0;
  std::string started;
  bool is_between_programs = false;  ///< It is exiting, or in the middle of exec.
};

/// Nothing for a process that has ended, reaped or not.
inline std::optional<ProcStat> proc_stat(pid_t pid) {
  const auto text = proc_file(pid, "stat");
  const auto fields = split(std::string_view(text).substr(text.rfind(')') + 1), ' ');  // From the third, in proc(5).
  if (fields.size() < 24 || fields[0] == "Z" || fields[0] == "X") return std::nullopt;
  constexpr unsigned long kernel_thread = 0x00200000;
  const bool has_code = fields[23] != "0";
  return ProcStat{std::stoi(fields[1]), fields[19], !has_code && (std::stoul(fields[6]) & kernel_thread) == 0};
}

/// A process between programs shows no environment, but still has its files and locks. So this waits for it.
inline std::string environment_of(pid_t pid, Instant deadline) {
  if (auto text = proc_file(pid, "environ"); !text.empty()) return text;
  while (proc_stat(pid).value_or(ProcStat{}).is_between_programs && steady_now() < deadline) doze(1ms);
  return proc_file(pid, "environ");
}

inline std::vector<pid_t> all_pids() {
  std::vector<pid_t> pids;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    if (const auto pid = parse_integer(entry.path().filename().native())) pids.push_back(static_cast<pid_t>(*pid));
  }
  return pids;
}

inline std::string boot_id() { return first_line(read_file("/proc/sys/kernel/random/boot_id").value_or("boot")); }

inline std::string pid_namespace() { return fs::read_symlink("/proc/self/ns/pid"); }

}  // namespace detail

ProcessId self() {
  return {fmt::format("{} {} {} {}", detail::boot_id(), detail::pid_namespace(), ::getpid(),
                      detail::proc_stat(::getpid()).value_or(detail::ProcStat{}).started)};
}

Life life(const ProcessId& process) {
  const auto parts = split(process.text, ' ');
  if (parts.size() != 4) return Life::unknown;
  if (parts[0] != detail::boot_id()) return Life::dead;
  if (parts[1] != detail::pid_namespace()) return Life::unknown;
  const auto stat = detail::proc_stat(std::stoi(parts[2]));
  return stat && stat->started == parts[3] ? Life::alive : Life::dead;
}

std::string name_of(const ProcessId& process) {
  return life(process) == Life::alive ? first_line(detail::proc_file(std::stoi(split(process.text, ' ')[2]), "comm"))
                                      : "";
}

void signal(const ProcessId& process, int signal) {
  if (life(process) == Life::alive) ::kill(std::stoi(split(process.text, ' ')[2]), signal);
}

bool is_stood_in(const fs::path& dir) {
  return std::ranges::any_of(detail::all_pids(), [&](pid_t pid) {
    std::error_code hidden;
    return (fs::read_symlink(fmt::format("/proc/{}/cwd", pid), hidden).string() + "/").starts_with(dir.string() + "/");
  });
}

std::vector<pid_t> descendants(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  for (const auto pid : detail::all_pids()) {
    if (const auto stat = detail::proc_stat(pid)) children.emplace(stat->parent, pid);
  }
  std::vector<pid_t> found{root};
  for (std::size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

std::vector<pid_t> started_with(const std::string& entry) {
  auto pids = detail::all_pids();
  const auto deadline = steady_now() + 5s;  // It may be anybody's, and stuck on a disk.
  std::erase_if(pids, [&](pid_t pid) {
    return pid == ::getpid() || !contains(split(detail::environment_of(pid, deadline), '\0'), entry);
  });
  return pids;
}

}  // namespace billhook::sys
