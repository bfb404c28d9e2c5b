#pragma once
// What the guard looks for in one line. Each takes time in proportion to the line.
#include <set>
#include <billhook/core/pattern.hpp>
#include <billhook/sys/secrets.hpp>

namespace billhook::guard {

/// What kind of secret the line seems to have; empty for none. It never returns any of the line.
inline std::string_view secret_in(std::string_view line) {
  struct Form {
    std::string_view start;
    std::size_t length;  ///< Of what follows, at least.
    std::string_view kind;
  };
  constexpr auto forms = std::to_array<Form>({{"AKIA", 16, "an AWS key"},
                                              {"ASIA", 16, "an AWS key"},
                                              {"ghp_", 36, "a GitHub token"},
                                              {"gho_", 36, "a GitHub token"},
                                              {"ghu_", 36, "a GitHub token"},
                                              {"ghs_", 36, "a GitHub token"},
                                              {"ghr_", 36, "a GitHub token"},
                                              {"github_pat_", 50, "a GitHub token"},
                                              {"glpat-", 20, "a GitLab token"},
                                              {"xoxb-", 24, "a Slack token"},
                                              {"xoxp-", 24, "a Slack token"},
                                              {"sk-ant-", 32, "an Anthropic key"},
                                              {"sk-proj-", 32, "an OpenAI key"},
                                              {"sk_live_", 20, "a Stripe key"},
                                              {"AIza", 35, "a Google key"},
                                              {"npm_", 36, "an npm token"},
                                              {"lin_api_", 32, "a Linear key"}});
  static const auto can_start = [&] {
    std::array<bool, 256> first{};
    for (const auto& form : forms) first.at(static_cast<unsigned char>(form.start[0])) = true;
    return first;
  }();
  const auto in_token = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  // A placeholder repeats itself or says what it is, and a name is words, with no digit or no capital.
  const auto is_random = [&](std::string_view tail, std::string_view start) {
    const auto any = [&](int (*kind)(int)) {
      return std::ranges::any_of(tail, [&](unsigned char c) { return kind(c) != 0; });
    };
    const bool aws = start == "AKIA" || start == "ASIA";
    return std::ranges::all_of(tail, in_token) &&
           (aws ? !any(std::islower) && !contains(tail, '_')
                : any(std::isupper) || (any(std::isdigit) && !contains(tail, '_'))) &&
           std::set(tail.begin(), tail.end()).size() > 6 && tail.find("EXAMPLE") == std::string_view::npos;
  };
  for (std::size_t at = 0; at + 20 <= line.size(); ++at) {
    if (!can_start[static_cast<unsigned char>(line[at])] ||
        (at > 0 && std::isalnum(static_cast<unsigned char>(line[at - 1])) != 0))
      continue;
    for (const auto& [start, length, kind] : forms) {
      if (line.substr(at).starts_with(start) && at + start.size() + length <= line.size() &&
          is_random(line.substr(at + start.size(), length), start))
        return kind;
    }
  }
  // Code that handles keys has the heading in quotes by itself; a key has its data next, on this line or below.
  for (const std::string_view heading : {"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"}) {
    const auto at = line.find(heading);
    if (at == std::string_view::npos || line.substr(0, at).find("-----BEGIN") == std::string_view::npos) continue;
    if (const auto rest = trim(line.substr(at + heading.size()));
        rest.empty() || (rest.starts_with("\\n") && rest.size() > 30))
      return "a private key";
  }
  return std::ranges::any_of(sys::secret_values(),
                             [&](const auto& value) { return line.find(value) != std::string_view::npos; })
             ? "a secret from the environment"
             : "";
}

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

inline bool defines_test(std::string_view line) {
  return starts_with_any(trim(line),
                         {"def test", "async def test", "func Test", "#[test]",    "#[tokio::test", "@Test", "@test ",
                          "TEST(",    "TEST_F(",        "TEST_P(",   "TEST_CASE(", "it(",           "it.",   "it '",
                          "it \"",    "xit(",           "test(",     "test.",      "[Fact]",        "[Test]"});
}

/// Only the forms that have no condition: skipping on one platform is ordinary.
inline bool skips_test(std::string_view line) {
  line = trim(line);
  return starts_with_any(line, {"@pytest.mark.skip(",
                                "@pytest.mark.xfail",
                                "@unittest.skip(",
                                "@skip(",
                                "it.skip(",
                                "test.skip(",
                                "describe.skip(",
                                "it.only(",
                                "test.only(",
                                "describe.only(",
                                "xit(",
                                "xit ",
                                "xdescribe(",
                                "#[ignore",
                                "@Disabled(",
                                "@Ignore",
                                "t.Skip(",
                                "GTEST_SKIP(",
                                "skip \"",
                                "skip '"}) ||
         line == "@pytest.mark.skip" || line == "@unittest.skip" || line == "@Disabled" || line == "skip" ||
         (line.starts_with("TEST") && line.find("DISABLED_") != std::string_view::npos);
}

inline bool is_test_file(const std::string& path) {
  static const Strings names{"test_*.*", "*_test.*", "*.test.*", "*_spec.*",      "*.spec.*",
                             "*Test.*",  "*Tests.*", "*.bats",   "**/tests/*.sh", "**/test/*.sh"};
  return path_matches(names, path);
}

/// Whether a link at `path` that points to `target` leads out of the tree, or into git's directory.
inline bool leaves_tree(const std::string& path, const std::string& target) {
  const auto end = (std::filesystem::path(path).parent_path() / target).lexically_normal();
  return end.is_absolute() || (!end.empty() && (*end.begin() == ".." || *end.begin() == ".git"));
}

}  // namespace billhook::guard
