#pragma once
// A terminal that one program has to itself, and gives back as it found it.
#include <csignal>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>
#include <billhook/sys/file.hpp>
#include <billhook/sys/process.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::sys {

/// Whether stdout is a terminal that knows escape sequences.
inline bool has_screen() { return ::isatty(STDOUT_FILENO) != 0 && env("TERM") != "dumb"; }

inline bool wants_colour() { return has_screen() && env("NO_COLOR").empty(); }

/// The alternate screen of the terminal on stdout. The caller catches interrupts, so that the destructor runs.
class Screen {
 public:
  struct Size {
    std::size_t columns = 80;
    std::size_t rows = 24;
  };

  Screen() {
    sigemptyset(&taken_);
    for (const int signal : {SIGWINCH, SIGTSTP, SIGCONT, SIGQUIT}) sigaddset(&taken_, signal);
    signals_ = Fd(::signalfd(-1, &taken_, SFD_CLOEXEC));
    if (!signals_ || ::tcgetattr(STDOUT_FILENO, &found_) != 0) fail_errno("cannot use the terminal");
    ::sigprocmask(SIG_BLOCK, &taken_, nullptr);
    enter();
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() {
    leave();
    ::sigprocmask(SIG_UNBLOCK, &taken_, nullptr);
  }

  static Size size() {
    winsize size{};
    const bool known = ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0;
    return known ? Size{size.ws_col, size.ws_row} : Size{};
  }

  /// Writes the rows that differ from what is shown. Each must be safe for a terminal.
  void show(Strings rows) {
    std::string text = shown_.empty() ? "\033[2J" : "";
    rows.resize(size().rows);
    shown_.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] != shown_[i]) text += fmt::format("\033[{}H\033[K{}", i + 1, rows[i]);
    }
    shown_ = std::move(rows);
    write_all(STDOUT_FILENO, text);
  }

  /// Sleeps until `timeout`, input on `fd`, a signal or a key, and returns the keys. Call `show` after it.
  /// Halts if there has been an interrupt.
  std::string wait(Duration timeout, int fd) {
    stop_if_interrupted();
    const auto ready = doze(timeout, {fd, keys_, signals_.get()});
    signalfd_siginfo caught{};
    if (contains(ready, signals_.get()) && ::read(signals_.get(), &caught, sizeof caught) > 0)
      obey(static_cast<int>(caught.ssi_signo));
    if (!contains(ready, keys_) || !has_input(keys_)) return {};
    auto keys = read_some(keys_);
    if (keys.empty()) fail("the terminal has hung up");
    return keys;
  }

 private:
  /// Lines do not wrap, so a character that the terminal takes for wider than we do cannot shift the rest.
  void enter() {
    auto mode = found_;
    mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    ::tcsetattr(STDOUT_FILENO, TCSANOW, &mode);
    write_all(STDOUT_FILENO, "\033[?1049h\033[?25l\033[?7l");
  }

  /// A terminal that has hung up needs no restoring, so errors are ignored.
  void leave() const {
    constexpr std::string_view undo = "\033[?7h\033[?25h\033[?1049l";
    [[maybe_unused]] const auto written = TEMP_FAILURE_RETRY(::write(STDOUT_FILENO, undo.data(), undo.size()));
    ::tcsetattr(STDOUT_FILENO, TCSAFLUSH, &found_);
  }

  /// ^Z and ^\ do what they always do, but to a restored terminal.
  void obey(int signal) {
    if (signal == SIGTSTP || signal == SIGQUIT) {
      leave();
      sigset_t only;
      sigemptyset(&only);
      sigaddset(&only, signal);
      std::raise(signal);
      ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
      ::sigprocmask(SIG_BLOCK, &only, nullptr);
    }
    if (signal != SIGWINCH) enter();
    shown_.clear();
  }

  sigset_t taken_{};
  Fd signals_;
  termios found_{};
  int keys_ = ::isatty(STDIN_FILENO) != 0 ? STDIN_FILENO : -1;
  Strings shown_;
};

}  // namespace billhook::sys
