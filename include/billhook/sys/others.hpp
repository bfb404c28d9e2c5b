#pragma once
// Looking for processes that are not our children.
#include <billhook/core/time.hpp>
#include <billhook/sys/file.hpp>

namespace billhook::sys {

struct Running {
  std::string name;
  fs::path dir;  ///< Its current directory; empty if that is not ours to see.
  Time began;    ///< To a hundredth of a second.
};

std::vector<Running> all_running();

/// Whether any process that we may look into has the file open.
bool is_open_anywhere(const fs::path& file);

/// Kills the processes that were started with `entry` ("NAME=value") in their environment, and their descendants.
void end_marked(const std::string& entry);

}  // namespace billhook::sys
