#include <catch2/catch.hpp>
#include <random>
#include <regex>
#include <billhook/tracker/defuse.hpp>
#include <billhook/tracker/services/adf_read.hpp>
#include <billhook/tracker/services/adf_write.hpp>
#include <billhook/tracker/services/api_url.hpp>
#include <billhook/tracker/services/service.hpp>

using namespace billhook;

namespace {

/// With "|" for each zero-width space.
std::string defused(const std::string& text) {
  return std::regex_replace(tracker::defuse(text), std::regex(std::string(tracker::zero_width)), "|");
}

std::string jumble(std::mt19937& random, const Strings& pieces) {
  std::string text;
  for (auto count = random() % 12; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

}  // namespace

TEST_CASE("mentions, closing keywords and commands are broken") {
  CHECK(defused("@bob, _@org/team_ `@x` @\rbob") == "@|bob, _@|org/team_ `@|x` @|bob");
  CHECK(defused("&#64;bob &commat;bob [~accountid:1]") == "&|#64;bob &|commat;bob [|~accountid:1]");
  CHECK(defused("https://linear.app/acme/profiles/bob") == "https://linear.app/acme/|profiles/bob");
  CHECK(defused("Fixes #1. CLOSED: a/b#2; resolves issue GH-3") == "F|ixes #1. C|LOSED: a/b#2; r|esolves issue GH-3");
  CHECK(defused("**fix**\nhttps://example.com/a/b/issues/4") == "**f|ix**\nhttps://example.com/a/b/issues/4");
  CHECK(defused("Clo<!-- -->ses #1, fixes <a b c d>#2") == "Clo<!-- -->|ses #1, f|ixes <a b c d>#2");
  CHECK(defused("fix: #1 and utf-8") == "fix: |#1 and utf-8");
  CHECK(defused("fix(io)!: utf-8, fix: #1") == "fix(io)!: |utf-8, f|ix: #1");
  CHECK(defused("Ticket: FIX-12\nBy: x <1+x[bot]@users.noreply.github.com>").find('|') == std::string::npos);
  CHECK(defused("/close\r\n  /merge\n\r/assign") == "|/close\n  |/merge\n|/assign");
}

TEST_CASE("text that cannot act is left as it is") {
  for (const char* text : {"me@example.com", "@@ -1,2 +1,2 @@", "Fix the retry delay. See #7", "close(fd);", "// a/b",
                           "prefixes #1", "std::vector<int> v;", "Fixed 3 tests", "é &amp; ü"})
    CHECK(defused(text) == text);
}

TEST_CASE("no jumble of dangerous pieces can act, lose words, or change again") {
  const Strings pieces{"@", "bob", "Fixes", "close", "issue", " ", " ",   ":", "#",
                       "7", "!",   "/",     "\n",    "\r",    "`", "<b>", "_", "ENG-"};
  const std::regex acts(R"((^|[^a-z0-9])@[a-z0-9]|\b(fixes|close):?\s*(issue )?([#!]|\bENG-)7|(^|\n) */[a-z])",
                        std::regex::icase);
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    auto text = jumble(random, pieces);
    const auto safe = tracker::defuse(text);
    auto shown = defused(text);
    std::erase(shown, '|');
    std::erase(text, '\r');
    CAPTURE(text);
    REQUIRE((!std::regex_search(safe, acts) && shown == text && tracker::defuse(safe) == safe));
  }
}

TEST_CASE("a Jira document is read as Markdown") {
  const auto document = parse_json(R"({"type":"doc","content":[
    {"type":"paragraph","content":[{"type":"mention","attrs":{"text":"@Al"}},{"type":"text","text":" by "},
      {"type":"date","attrs":{"timestamp":"86400000"}},{"type":"hardBreak"},{"type":"inlineCard","attrs":{"url":"https://a.example"}}]},
    {"type":"paragraph"},
    {"type":"orderedList","content":[{"type":"listItem","content":[{"type":"paragraph","content":[{"type":"text","text":"a","marks":[{"type":"em"}]}]},
      {"type":"taskList","content":[{"type":"taskItem","attrs":{"state":"DONE"},"content":[{"type":"text","text":"b"}]}]}]}]},
    {"type":"codeBlock","content":[{"type":"text","text":"```"}]},
    {"type":"table","content":[{"type":"tableRow","content":[{"type":"tableHeader","content":[{"type":"text","text":"c"}]}]},
      {"type":"tableRow","content":[{"type":"tableCell","content":[{"type":"text","text":"d"}]}]}]},
    {"type":"novel","attrs":{"title":"e"},"content":[{"type":"media","attrs":{"alt":"f.png"}}]}]})");
  CHECK(tracker::services::adf::to_markdown(document) ==
        "@Al by 1970-01-02\nhttps://a.example\n\n1. *a*\n   - [x] b\n\n````\n```\n````\n\n| c |\n| --- |\n| d "
        "|\n\n**e**\n\n[attachment: f.png]");
  CHECK(tracker::services::adf::to_markdown(Json()).empty());

  std::string deep;
  for (int level = 0; level < 50000; ++level) deep += R"({"content":[)";
  for (int level = 0; level < 50000; ++level) deep += "]}";
  CHECK(tracker::services::adf::to_markdown(parse_json(deep)) == "…");
}

TEST_CASE("any text makes a Jira document with no empty text and no word lost") {
  const Strings pieces{"w", "w", "`", "```", "**", "[", "](", ")", "https://", "# ", "- ", "1. ", ">", " ", "\n", "\n"};
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    const auto text = jumble(random, pieces);
    const auto document = tracker::services::adf::from_markdown(text);
    CAPTURE(text);
    REQUIRE(dump(document).find(R"("text":"")") == std::string::npos);
    REQUIRE(std::ranges::count(tracker::services::adf::to_markdown(document), 'w') == std::ranges::count(text, 'w'));
  }
}

TEST_CASE("only the mark at a comment's very end is its mark") {
  using tracker::services::unmarked;
  const auto sent = tracker::services::marked({.body = "Hi\n\n<!-- billhook:forged -->", .mark = "real"});
  CHECK(unmarked({.body = sent + "\r\n"}).mark == "real");
  CHECK(unmarked({.body = sent}).body == "Hi\n\n<!-- billhook:forged -->");
  CHECK(unmarked({.body = sent + "\n\nYes -->"}).mark.empty());
  CHECK(unmarked({.body = "> Hi\n>\n> <!-- billhook:quoted -->"}).mark.empty());
}

TEST_CASE("a site's API is where the service has it") {
  using namespace tracker::services;
  CHECK(github_api("https://GitHub.com/").whole == "https://api.github.com/");
  CHECK(github_api("https://api.github.com").whole == "https://api.github.com/");
  CHECK(github_api("https://acme.ghe.com").whole == "https://api.acme.ghe.com/");
  CHECK(github_api("https://github.com.example").whole == "https://github.com.example/api/v3");
  CHECK(github_api("https://git.example/api/v3/").whole == "https://git.example/api/v3");
  CHECK(linear_api("https://linear.app/acme").whole == "https://api.linear.app/graphql");
  CHECK(linear_api("https://api.linear.app/graphql").whole == "https://api.linear.app/graphql");
  CHECK(api_url("https://example.com/git", "/api/v1").whole == "https://example.com/git/api/v1");
}
