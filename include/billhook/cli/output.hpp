#pragma once
#include <functional>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>

namespace billhook {

/// One column of a table: the record's member at a JSON pointer, or whatever `cell` makes of the record.
struct Column {
  std::string heading;
  std::string pointer;
  std::function<std::string(const Json&)> cell;
};

/// A value as a table shows it: a list with commas, and null as "-".
std::string cell_text(const Json& value);

/// Dollars to the cent, or to the hundredth of one when there are few.
std::string dollars_text(const Json& value);

/// "12 MB".
std::string size_text(std::int64_t bytes);

/// Rows in aligned columns, safe for a terminal.
std::string table_text(const std::vector<Strings>& rows);

/// The width of the terminal on `fd`, or 80.
std::size_t terminal_width(int fd);

/// Stdout: JSON lines, or for people a table or text. Nothing is written until `flush`, or until much has gathered.
class Output {
 public:
  bool for_people = false;
  std::vector<Column> columns;                    ///< For people: a table,
  std::function<std::string(const Json&)> prose;  ///< or else lines about each record.

  void put(const Json& record);

  /// Exactly these bytes, whoever reads.
  void raw(std::string_view text);

  void flush();

  /// How many records were put.
  std::int64_t count() const { return count_; }

 private:
  std::string pending_;
  std::vector<Strings> rows_;
  std::int64_t count_ = 0;
};

/// Copies a file to stdout in bounded memory; a terminal is spared its control characters.
void print_file(const std::filesystem::path& path);

/// The table of `ticket-list`.
std::vector<Column> ticket_columns();

}  // namespace billhook
