#pragma once
#include <string>
#include <string_view>
#include <billhook/core/reader.hpp>
#include <billhook/sys/file.hpp>

namespace billhook::sys {

/// Cuts a stream into lines in bounded memory: a line over `max_record_bytes` loses its end.
class Lines {
 public:
  /// Calls `on_line` for each line that `bytes` completes. Empty `bytes` end the stream, and with it the last line.
  void feed(std::string_view bytes, const auto& on_line) {
    if (bytes.empty() && !line_.empty()) on_line(std::exchange(line_, {}));
    while (!bytes.empty()) {
      const auto end = bytes.find('\n');
      line_.append(bytes.substr(0, std::min(end, max_record_bytes - line_.size())));
      if (end == std::string_view::npos) return;
      on_line(std::exchange(line_, {}));
      bytes.remove_prefix(end + 1);
    }
  }

 private:
  std::string line_;
};

/// Calls `on_line` for each line from here to the end of `fd`.
void each_line(int fd, const auto& on_line) {
  Lines lines;
  std::string bytes;
  do {
    lines.feed(bytes = read_some(fd), on_line);
  } while (!bytes.empty());
}

}  // namespace billhook::sys
