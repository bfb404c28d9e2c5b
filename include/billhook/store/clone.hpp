#pragma once
// Telling one clone from another.
#include <sys/utsname.h>
#include <billhook/config/config.hpp>
#include <billhook/core/id.hpp>
#include <billhook/git/repo.hpp>
#include <billhook/sys/lock.hpp>

namespace billhook::store {

/// "HOST:PATH".
inline MachineId place_of(const config::Fleet& fleet, const git::Repo& repo) {
  utsname host{};
  ::uname(&host);
  return {valid_utf8(fmt::format("{}:{}", fleet.machine.empty() ? &host.nodename[0] : fleet.machine, repo.main))};
}

/// "HOST:PATH#TAG". The tag is random, and kept in `state`: two hosts may have one name, and a clone that is made anew
/// in the old place has nothing of the old one's.
inline MachineId identity_of(const config::Fleet& fleet, const git::Repo& repo, const fs::path& state) {
  const auto stored = [&] { return first_line(sys::read_file(state / "clone").value_or("")); };
  if (stored().empty()) {
    const auto lock = sys::Lock::wait(state / "locks/clone");
    if (stored().empty()) sys::write_file(state / "clone", sys::random_hex(3) + "\n");
  }
  return {fmt::format("{}#{}", place_of(fleet, repo), stored())};
}

inline std::string without_tag(const MachineId& machine) { return machine.text.substr(0, machine.text.rfind('#')); }

}  // namespace billhook::store
