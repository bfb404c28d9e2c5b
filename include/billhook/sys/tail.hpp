#pragma once
#include <fcntl.h>
#include <billhook/sys/lines.hpp>

namespace billhook::sys {

/// Reads the whole lines that a file gains. The file need not exist yet.
class Tail {
 public:
  explicit Tail(fs::path path) : path_(std::move(path)) {}

  void read(const auto& on_line) {
    if (!fd_) fd_ = Fd(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    for (std::string bytes; fd_ && !(bytes = read_some(fd_.get())).empty();) lines_.feed(bytes, on_line);
  }

 private:
  fs::path path_;
  Fd fd_;
  Lines lines_;
};

}  // namespace billhook::sys
