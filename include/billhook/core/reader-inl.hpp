#pragma once
#include <billhook/core/reader.hpp>
#include <billhook/core/text.hpp>

namespace billhook {

int RecordReader::peek() {
  if (pending_.empty() && !ended_) {
    pending_ = source_();
    ended_ = pending_.empty();
  }
  return pending_.empty() ? end : static_cast<unsigned char>(pending_.front());
}

char RecordReader::take() {
  const char c = pending_.front();
  pending_.remove_prefix(1);
  line_start_ = c == '\n';
  if (line_start_) ++line_;
  return c;
}

RecordReader::Item RecordReader::bad(std::int64_t line, std::string error) {
  while (peek() != end && !line_start_) {
    if (take() == ']') in_array_ = false;
  }
  return {line, {}, std::move(error)};
}

RecordReader::Item RecordReader::object() {
  const auto line = line_;
  std::string text;
  std::string excess;  // A record over a limit is read to its end, so that no part of it is taken for a record.
  std::int64_t depth = 0;
  bool quoted = false;
  bool escaped = false;
  do {
    if (peek() == end || (quoted && line_start_) || (depth > 0 && line_start_ && peek() == '{')) {
      return bad(line, std::string(excess.empty() ? "the JSON is cut short; close its quotes and braces" : excess));
    }
    if (text.size() == max_bytes_ && excess.empty())
      excess = fmt::format("the record is over {} MiB; pass large data as a path", max_bytes_ >> 20U);
    const char c = take();
    if (excess.empty()) text += c;
    if (quoted) {
      quoted = escaped || c != '"';
      escaped = !escaped && c == '\\';
    } else if (c == '"') {
      quoted = true;
    } else if (c == '{' || c == '[') {
      if (++depth > max_record_depth) excess = "the record is nested over 128 levels deep; flatten it";
    } else if (c == '}' || c == ']') {
      --depth;
    }
  } while (depth > 0);
  if (!excess.empty()) return {line, {}, std::string(excess)};
  auto record = parse_json(text);
  if (record.is_discarded()) return {line, {}, "not valid JSON in UTF-8; check it with jq"};
  return {line, std::move(record), {}};
}

std::optional<RecordReader::Item> RecordReader::next() {
  constexpr std::string_view ignored = " \t\r\n\xEF\xBB\xBF";  // Blanks, and the bytes of a BOM.
  while (peek() != end) {
    if (peek() == '{') return object();
    const char c = take();
    if (c == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
    } else if (c != ',' && !contains(ignored, c)) {
      return bad(line_, R"(not a JSON object; give a record such as {"id":"7"})");
    }
  }
  if (std::exchange(in_array_, false)) return Item{line_, {}, "the array is cut short; records may be missing"};
  return std::nullopt;
}

}  // namespace billhook
