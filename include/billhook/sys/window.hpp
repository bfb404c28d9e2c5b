#pragma once
// Reading a part of a file of lines, at a cost that does not depend on the file's size.
#include <unistd.h>
#include <billhook/sys/file.hpp>

namespace billhook::sys {

/// Where the last `count` whole lines before offset `end` begin.
inline std::int64_t start_of_last_lines(int fd, std::int64_t end, std::int64_t count) {
  constexpr std::int64_t block_bytes = 65536;
  std::string block;
  for (auto at = end; at > 0;) {
    const auto size = std::min(at, block_bytes);
    at -= size;
    block.assign(static_cast<std::size_t>(size), '\0');
    if (::pread(fd, block.data(), block.size(), at) < 0) fail_errno("cannot read the log");
    for (auto i = size; i-- > 0;) {
      if (block[static_cast<std::size_t>(i)] == '\n' && count-- == 0) return at + i + 1;
    }
  }
  return 0;
}

}  // namespace billhook::sys
