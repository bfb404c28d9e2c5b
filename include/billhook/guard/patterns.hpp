#pragma once
// What the guard looks for in one line. Each takes time in proportion to the line.
#include <climits>
#include <set>
#include <billhook/core/pattern.hpp>
#include <billhook/core/text.hpp>

namespace billhook::guard {

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

/// What such a file says of tests is an example.
inline bool is_prose(std::string_view path) {
  return std::ranges::any_of(std::to_array<std::string_view>({".md", ".mdx", ".rst", ".txt", ".adoc"}),
                             [&](auto ending) { return path.ends_with(ending); });
}

inline bool defines_test(std::string_view line) {
  line = trim(line);
  for (const std::string_view call : {"it", "xit", "test", "t.test", "st.test"}) {
    if (line.starts_with(call) && starts_with_any(line.substr(call.size()), {"('", "(\"", "(`", " '", " \"", ".each",
                                                                             ".skip(", ".only(", ".concurrent"}))
      return !line.starts_with("test \"$");  // The shell's.
  }
  return line == "it(" || line == "test(" ||
         starts_with_any(line, {"def test", "async def test", "func Test", "#[test]", "#[tokio::test", "@Test",
                                "@test ", "TEST(", "TEST_F(", "TEST_P(", "TEST_CASE(", "[Fact]", "[Test]"});
}

/// Only the forms that have no condition: skipping on one platform is ordinary.
inline bool skips_test(std::string_view line) {
  line = trim(line);
  return starts_with_any(line, {"@pytest.mark.skip(", "@pytest.mark.xfail", "@unittest.skip(", "it.skip(", "test.skip(",
                                "describe.skip(", "#[ignore", "@Disabled(", "@Ignore("}) ||
         line == "@pytest.mark.skip" || line == "@Disabled" || line == "@Ignore" ||
         (line.starts_with("TEST") && line.find("DISABLED_") != std::string_view::npos);
}

inline bool narrows_run(std::string_view line) {
  return starts_with_any(trim(line), {"it.only(", "test.only(", "describe.only(", "fit('", "fit(\"", "fdescribe(",
                                      "# bats test_tags=bats:focus"});
}

/// Whether the link at `path` leads out of the tree, or into git's directory. `target_of` gives the target of any path
/// that is a link, and nothing for another.
bool leaves_tree(const std::string& path, const auto& target_of) {
  Strings reached;
  auto ahead = split(path, '/');
  for (int links = 0; !ahead.empty() && links < 40;) {  // The kernel gives up there too.
    const auto name = ahead.front();
    ahead.erase(ahead.begin());
    if (name == ".git" || (name == ".." && reached.empty())) return true;
    if (name == "..") reached.pop_back();
    if (name == ".." || name == ".") continue;
    reached.push_back(name);
    if (const std::optional<std::string> target = target_of(fmt::format("{}", fmt::join(reached, "/")))) {
      if (target->starts_with('/')) return true;
      const auto names = split(target->substr(0, PATH_MAX), '/');
      ahead.insert(ahead.begin(), names.begin(), names.end());
      reached.pop_back();
      ++links;
    }
  }
  return false;
}

}  // namespace billhook::guard
