#pragma once
#include <poll.h>
#include <billhook/store/driver.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::store {

/// The waiting for one request to a server, over as many connections as it takes.
class Outage {
 public:
  /// It gives up after `patience` with no connection, or `silence` with no answer.
  Outage(Duration patience, Duration silence, const std::function<void(bool)>& on_stall)
      : patience_(patience), silence_(silence), on_stall_(on_stall) {}

  /// Says whether `fd` became ready in time. It leaves signals for the caller's next `doze`.
  bool wait(int fd, short events) {
    for (pollfd polled{fd, events, 0}; ::poll(&polled, 1, static_cast<int>(blink.count())) <= 0; stall()) {
      if (is_over(silence_)) return false;
    }
    return true;
  }

  /// Pauses before another try, and says whether there is to be one.
  bool goes_on() {
    if (is_over(patience_)) return false;
    if (pause_ > 0ms) stall();  // A connection that went stale is replaced at once.
    ::poll(nullptr, 0, static_cast<int>(pause_.count()));
    pause_ = std::clamp<Duration>(pause_ * 2, 50ms, 1s);
    return true;
  }

  /// The server has answered, or is given up.
  void end() {
    if (std::exchange(stalled_, false)) on_stall_(false);
  }

 private:
  static constexpr Duration blink = 250ms;

  bool is_over(Duration limit) const {
    return std::chrono::steady_clock::now() - began_ >= (sys::interrupts() > 0 ? std::min<Duration>(limit, 3s) : limit);
  }

  void stall() {
    if (on_stall_ && !std::exchange(stalled_, true)) on_stall_(true);
  }

  Duration patience_;
  Duration silence_;
  const std::function<void(bool)>& on_stall_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Duration pause_{};
  bool stalled_ = false;
};

}  // namespace billhook::store
