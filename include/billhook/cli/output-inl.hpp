#pragma once
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <billhook/cli/output.hpp>
#include <billhook/sys/lines.hpp>

namespace billhook {

std::string cell_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value == true ? "yes" : "no";
  if (value.empty()) return "-";
  if (!value.is_array()) return dump(value);
  Strings items;
  std::ranges::transform(value, std::back_inserter(items), cell_text);
  return fmt::to_string(fmt::join(items, ","));
}

std::string dollars_text(const Json& value) {
  if (!value.is_number()) return "-";
  const auto dollars = value.get<double>();
  return fmt::format("${:.{}f}", dollars, dollars > 0 && dollars < 0.1 ? 4 : 2);
}

std::string size_text(std::int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
  return size >= 1e6 ? fmt::format("{:.0f} MB", size / 1e6) : fmt::format("{:.0f} kB", size / 1e3);
}

std::string table_text(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto cell = printable(row[i]);
      text += i + 1 < row.size() ? cell + std::string(widths[i] + 2 - width_of(cell), ' ') : cell;
    }
    text += '\n';
  }
  return text;
}

std::size_t terminal_width(int fd) {
  winsize size{};
  return ::ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void Output::put(const Json& record) {
  ++count_;
  if (for_people && !columns.empty()) {
    if (rows_.empty()) std::ranges::transform(columns, std::back_inserter(rows_.emplace_back()), &Column::heading);
    std::ranges::transform(columns, std::back_inserter(rows_.emplace_back()), [&](const Column& column) {
      if (column.cell) return column.cell(record);
      const Json::json_pointer pointer(column.pointer);
      return cell_text(record.contains(pointer) ? record.at(pointer) : Json());
    });
  } else {
    raw((for_people && prose ? printable(prose(record), "\n\t") : dump(record)) + '\n');
  }
}

void Output::raw(std::string_view text) {
  pending_ += text;
  if (pending_.size() > 32768) sys::write_all(STDOUT_FILENO, std::exchange(pending_, {}));
}

void Output::flush() {
  sys::write_all(STDOUT_FILENO, table_text(std::exchange(rows_, {})) + std::exchange(pending_, {}));
}

void print_file(const fs::path& path) {
  const auto file = sys::open_file(path, O_RDONLY);
  if (::isatty(STDOUT_FILENO) != 0)
    return sys::each_line(file.get(),
                          [](const std::string& line) { sys::write_all(STDOUT_FILENO, printable(line, "\t") + "\n"); });
  for (std::string bytes; !(bytes = sys::read_some(file.get())).empty();) sys::write_all(STDOUT_FILENO, bytes);
}

std::vector<Column> ticket_columns() {
  const auto title = [](const Json& record) {
    const auto& labels = member(record, "labels");
    return clip(text_of(record, "title"), 200) + (labels.empty() ? "" : " [" + cell_text(labels) + "]");
  };
  return {{"ID", "/id"},       {"STATUS", "/status"},
          {"ROLE", "/role"},   {"PRI", "/priority"},
          {"AFTER", "/after"}, {"SPENT", "", [](const Json& record) { return dollars_text(member(record, "spent")); }},
          {"TITLE", "", title}};
}

}  // namespace billhook
