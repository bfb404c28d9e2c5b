#pragma once
#include <functional>
#include <optional>
#include <billhook/core/json.hpp>

namespace billhook {

constexpr std::size_t max_record_bytes = std::size_t{16} << 20U;
constexpr int max_record_depth = 128;

/// Finds records in a stream: JSON lines, pretty-printed objects, or the elements of top-level arrays.
///
/// It never waits for input beyond the record that it returns. A `{` in the first column always starts a record, which
/// is how it finds its feet after a line that was cut short.
class RecordReader {
 public:
  /// Gives the next bytes, valid until the next call, and none at the end.
  using Source = std::function<std::string_view()>;

  struct Item {
    std::int64_t line = 0;
    Json record;
    std::string error;  ///< Not empty when there is no record.
  };

  explicit RecordReader(Source source, std::size_t max_bytes = max_record_bytes)
      : source_(std::move(source)), max_bytes_(max_bytes) {}

  /// Reads `text`, which must outlive the reader.
  static RecordReader of(std::string_view text) {
    return RecordReader([text]() mutable { return std::exchange(text, {}); });
  }

  std::optional<Item> next();

 private:
  static constexpr int end = -1;

  int peek();
  char take();
  Item object();
  Item bad(std::int64_t line, std::string error);

  Source source_;
  std::size_t max_bytes_;
  std::string_view pending_;
  std::int64_t line_ = 1;
  bool line_start_ = true;
  bool in_array_ = false;
  bool ended_ = false;
};

}  // namespace billhook
