#include <catch2/catch.hpp>
#include <billhook/budget/allowance.hpp>

namespace allowance_test {
using namespace billhook;
using budget::Limit;

constexpr Money usd(std::int64_t dollars) { return Money::dollars(dollars); }

/// What a run may spend beside a run limit of $5, or else the kind of its halt.
std::string verdict(const Limit& limit) {
  try {
    return to_string(budget::allow({{"run", usd(5)}, limit}, {"1"}).left());
  } catch (const Halt& halt) {
    return std::string(to_string(halt.kind));
  }
}

TEST_CASE("a run gets what the tightest limit has left") {
  CHECK(verdict({"day", usd(50), usd(10)}) == "$5.00");
  CHECK(verdict({"day", usd(50), usd(48)}) == "$2.00");
  CHECK(verdict({"ticket", usd(2), usd(2) - Money{1}}) == "$0.000001");
}

TEST_CASE("a run starts on less than its due only when no live run could give some back") {
  CHECK(verdict({"day", usd(10), usd(0), usd(5)}) == "$5.00");
  CHECK(verdict({"day", usd(10), Money{1}, usd(5)}) == "later");
}

TEST_CASE("a ticket's cap is a person's to raise, and a shared limit is waited for") {
  CHECK(verdict({"ticket", usd(2), usd(2)}) == "person");
  CHECK(verdict({"ticket", usd(2), usd(3)}) == "person");
  CHECK(verdict({"month", usd(2), usd(3)}) == "later");
  CHECK(verdict({"run", usd(0)}) == "later");
}

}  // namespace allowance_test
