#pragma once
#include <billhook/cli/command.hpp>
#include <billhook/core/reader.hpp>

namespace billhook {

/// The records that a stage is given: one for each operand, or else those on stdin.
class Input {
 public:
  struct Item {
    TicketId id;
    Json record;
    bool named = false;  ///< By an operand: the record has the id alone.
  };

  /// Returns when `fd` has input, or false to end the input there.
  using Wait = std::function<bool(int fd)>;

  /// Prints the usage and fails if there are no operands and stdin is a terminal.
  explicit Input(Call& call, Wait wait = wait_or_interrupt);

  /// The records on `fd`.
  Input(int fd, Wait wait);

  /// A bad line is named on stderr and passed over.
  std::optional<Item> next();

  bool had_bad_line() const { return bad_; }

  static bool wait_or_interrupt(int fd);

 private:
  std::vector<TicketId> named_;
  std::size_t taken_ = 0;
  std::string bytes_;
  bool cut_off_ = false;
  bool bad_ = false;
  RecordReader reader_;
};

}  // namespace billhook
