#include <catch2/catch.hpp>
#include <billhook/budget/price.hpp>

namespace price_test {
using namespace billhook;
using budget::Prices;

Prices prices(std::map<std::string, config::Price> own = {}) {
  return {parse_json(R"({"models": {
    "claude-a": {"provider": "anthropic", "input": 3, "output": 15, "cache_read": 0.3,
                 "long_context": {"above": 100, "input": 6, "output": 20}},
    "claude-b": {"provider": "anthropic", "input": 1, "output": 25},
    "gpt-c": {"provider": "openai", "input": 9, "output": 9, "next": {"from": "2030-01-01", "input": 8, "output": 8}}
  }})"),
          std::move(own)};
}

std::string quote(const Prices& table, const std::string& model, std::int64_t prompt = 0,
                  const char* at = "2029-12-31T23:59Z") {
  const auto [rates, estimated] = table.quote(model, prompt, parse_time(at));
  return fmt::format("{}{} {} {}", estimated ? "~" : "", rates.input, rates.output, rates.cache_read);
}

TEST_CASE("each kind of token has its rate, and the sum is rounded up once") {
  const budget::Rates rates{{1'000'000}, {10'000'000}, {100'000}, {2'000'000}, {4'000'000}};
  CHECK(budget::cost({}, rates).micros == 0);
  CHECK(budget::cost({.cache_read = 1}, rates).micros == 1);
  CHECK(budget::cost({1, 2, 30, 4}, rates).micros == 32);
  CHECK(budget::cost({.cache_write = 4}, rates, 1).micros == 10);
  CHECK(budget::cost({.cache_write = 4}, rates, 99).micros == 16);
  CHECK(budget::cost({.output = 1'000'000'000'001}, rates).micros == 10'000'000'000'010);
}

TEST_CASE("a model is found under a provider's prefix, a date or a variant") {
  for (const char* name :
       {"claude-a", "anthropic/claude-a", "claude-a-20250101", "claude-a-2025-01-01", "Claude-A[1m]", "claude-a@001"})
    CHECK(quote(prices(), name) == "$3.00 $15.00 $0.30");
}

TEST_CASE("Bedrock's, Vertex's and OpenRouter's names get the model's price") {
  const Prices table(
      parse_json(
          R"({"models": {"claude-haiku-4-5": {"input": 1, "output": 5}, "gpt-5.5": {"input": 1, "output": 5}}})"),
      {});
  for (const char* name :
       {"us.anthropic.claude-haiku-4-5-20251001-v1:0", "anthropic.claude-haiku-4-5-v1", "claude-haiku-4-5@20251001",
        "arn:aws:bedrock:eu-west-1:1:inference-profile/global.anthropic.claude-haiku-4-5-20251001-v1:0",
        "openrouter/anthropic/claude-haiku-4.5", "openai/gpt-5.5:nitro", "gpt-5.5-2026-04-23"})
    CHECK(quote(table, name) == "$1.00 $5.00 $1.00");
}

TEST_CASE("rates follow the prompt's length and the date") {
  CHECK(quote(prices(), "claude-a", 100) == "$3.00 $15.00 $0.30");
  CHECK(quote(prices(), "claude-a", 101) == "$6.00 $20.00 $6.00");
  CHECK(quote(prices(), "gpt-c") == "$9.00 $9.00 $9.00");
  CHECK(quote(prices(), "gpt-c", 0, "2030-01-01T00:00Z") == "$8.00 $8.00 $8.00");
}

TEST_CASE("an unknown model gets its vendor's dearest of each rate, or anyone's") {
  CHECK(quote(prices(), "claude-z") == "~$3.00 $25.00 $1.00");
  CHECK(quote(prices(), "other") == "~$9.00 $25.00 $9.00");
  CHECK(quote(prices(), "") == "~$9.00 $25.00 $9.00");
}

TEST_CASE("the user's price goes first, with cached tokens at the rate of input") {
  CHECK(quote(prices({{"claude-a", {Money::dollars(7), Money::dollars(8)}}}), "claude-a-20250101", 101) ==
        "$7.00 $8.00 $7.00");
}

}  // namespace price_test
