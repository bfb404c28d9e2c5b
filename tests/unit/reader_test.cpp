#include <catch2/catch.hpp>
#include <billhook/core/reader.hpp>
#include <billhook/core/text.hpp>

using namespace billhook;

namespace reader_test {

/// Each record's id, or "!LINE" for a bad one, when `text` arrives `piece` bytes at a time.
std::string read(std::string_view text, std::size_t piece) {
  RecordReader reader([&] {
    const auto next = text.substr(0, piece);
    text.remove_prefix(next.size());
    return next;
  });
  Strings found;
  while (const auto item = reader.next())
    found.push_back(item->error.empty() ? dump(member(item->record, "id")) : "!" + std::to_string(item->line));
  return std::string(trim(terminated(found, ' ')));
}

void check(std::string_view text, const std::string& expected) {
  CAPTURE(text);
  for (const std::size_t piece : {1, 3, 4096}) CHECK(read(text, piece) == expected);
}

TEST_CASE("records are found in every layout, however the bytes arrive") {
  check("", "");
  check("\xEF\xBB\xBF{\"id\":1}\r\n\r\n{\"id\":2}", "1 2");
  check("[\n  {\n    \"id\": 1,\n    \"x\": [\n      {}\n    ]\n  },\n  {\"id\": 2}\n]\n[]", "1 2");
  check(R"({"id":1,"x":"}{\"\\"}{"id":2})", "1 2");
}

TEST_CASE("a bad record costs only itself") {
  check("{\"id\":1}\nnoise {\"id\":9}\n{\"id\":3}", "1 !2 3");
  check("{\"id\":1\n{\"id\":2}", "!1 2");
  check("{\"id\":\"1\n{\"id\":2}", "!1 2");
  check("{\n  \"id\": oops\n}\n{\"id\":2}\n{\"id\":", "!1 2 !5");
}

TEST_CASE("an array that never closes is reported after its records") { check(R"([{"id":1},{"id":2})", "1 2 !1"); }

TEST_CASE("no part of a record that is too deep is taken for a record") {
  std::string text = "{\n";
  for (int level = 0; level < max_record_depth; ++level) text += " \"x\": [\n";
  text += " {\"id\": 9}\n";
  for (int level = 0; level < max_record_depth; ++level) text += " ]\n";
  check(text + "}\n{\"id\":2}\n", "!1 2");
}

TEST_CASE("the reader asks for nothing beyond the record that it returns") {
  int asked = 0;
  RecordReader reader([&] { return ++asked, std::string_view(R"({"id":1})"); });
  CHECK(reader.next().has_value());
  CHECK(asked == 1);
}

TEST_CASE("a record is written on one line, its known keys first, with no raw control character") {
  CHECK(dump(parse_json(R"({"a":0.1,"title":"é\n\u009b\u007f","id":"1"})")) ==
        R"({"id":"1","title":"é\n\u009b\u007f","a":0.1})");
}

}  // namespace reader_test
