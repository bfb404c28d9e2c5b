#pragma once
#include <ctime>
#include <billhook/sys/others.hpp>
#include <billhook/sys/proc-inl.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::sys {

std::vector<Running> all_running() {
  timespec up{};
  ::clock_gettime(CLOCK_BOOTTIME, &up);
  const auto booted = now() - std::chrono::seconds(up.tv_sec) - Duration(up.tv_nsec / 1'000'000);
  std::vector<Running> found;
  for (const auto pid : detail::all_pids()) {
    std::error_code hidden;
    if (const auto stat = detail::proc_stat(pid)) {
      found.push_back({first_line(detail::proc_file(pid, "comm")),
                       fs::read_symlink(fmt::format("/proc/{}/cwd", pid), hidden),
                       booted + Duration(std::stoll(stat->started) * 1000 / ::sysconf(_SC_CLK_TCK))});
    }
  }
  return found;
}

bool is_open_anywhere(const fs::path& file) {
  for (const auto pid : detail::all_pids()) {
    std::error_code hidden;
    for (fs::directory_iterator fd(fmt::format("/proc/{}/fd", pid), hidden), end; fd != end; fd.increment(hidden)) {
      if (fs::read_symlink(*fd, hidden) == file) return true;
    }
  }
  return false;
}

void end_marked(const std::string& entry) {
  for (std::vector<pid_t> marked; !(marked = started_with(entry)).empty(); doze(10ms)) {
    for (const auto root : marked) {
      for (const auto pid : descendants(root)) ::kill(pid, SIGKILL);
      ::kill(root, SIGKILL);
    }
  }
}

}  // namespace billhook::sys
