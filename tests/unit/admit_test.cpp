#include <catch2/catch.hpp>
#include <billhook/ticket/admit.hpp>

using namespace billhook;

namespace admit_test {

std::string outcome(const Ticket& ticket, const ticket::Ask& ask) {
  try {
    return ticket::admit(ticket, ask, Time{}) == ticket::Admission::holds ? "holds" : "takes";
  } catch (const Halt& halt) {
    CHECK(halt.kind == Kind::skip);
    return halt.code;
  }
}

Ticket claimed(Hold hold) { return {.claim = Claim{.token = {"t"}, .owner = "ana"}, .hold = hold}; }

TEST_CASE("a token holds its own claim, even a lapsed one, and no other") {
  CHECK(outcome(claimed(Hold::leased), {.token = {"t"}, .rev = 0}) == "holds");
  CHECK(outcome(claimed(Hold::none), {.token = {"t"}}) == "holds");
  CHECK(outcome(claimed(Hold::none), {.token = {"old"}, .force = true}) == "claim-lost");
  CHECK(outcome({}, {.token = {"t"}}) == "claim-lost");
}

TEST_CASE("only its owner, by id, takes over a claim that stands") {
  CHECK(outcome(claimed(Hold::leased), {.owner = "ana", .named = true}) == "takes");
  CHECK(outcome(claimed(Hold::live), {.owner = "ana", .named = true, .force = true}) == "busy");
  CHECK(outcome(claimed(Hold::leased), {.owner = "ana"}) == "claimed");
  CHECK(outcome(claimed(Hold::leased), {.owner = "bo", .named = true, .force = true}) == "claimed");
  CHECK(outcome(claimed(Hold::none), {.owner = "bo"}) == "takes");
}

TEST_CASE("a record of another rev is stale") {
  CHECK(outcome({.rev = 2}, {.rev = 1, .force = true}) == "stale");
  CHECK(outcome({.rev = 2}, {.rev = 2}) == "takes");
  CHECK(outcome({.rev = 2}, {}) == "takes");
}

TEST_CASE("force admits to a draft, blocked or deferred ticket, and never to a closed one") {
  for (const auto& ticket : {Ticket{.stored = Status::draft}, Ticket{.open_blockers = 1}, Ticket{.defer = Time(1s)}}) {
    CHECK(outcome(ticket, {.named = true}) == "not-ready");
    CHECK(outcome(ticket, {.force = true}) == "takes");
  }
  for (const auto status : {Status::done, Status::dropped}) {
    CHECK(outcome({.stored = status}, {.force = true}) == "not-ready");
    CHECK(outcome({.stored = status}, {.closed_ok = true}) == "takes");
  }
}

}  // namespace admit_test
