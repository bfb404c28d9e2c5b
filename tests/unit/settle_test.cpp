#include <catch2/catch.hpp>
#include <billhook/ticket/settle.hpp>

using namespace billhook;

namespace settle_test {

/// "STATUS ROLE", or "stays"; then " +1" if an attempt is counted.
std::string settled(const Ticket& ticket, std::optional<Kind> kind, const std::string& to = "review") {
  const auto halt = kind ? std::optional(Halt({"code", *kind, "why"})) : std::nullopt;
  const auto result = ticket::settle(ticket, halt, to, 3);
  return (result.move ? to_string(result.move->status) + " " + result.move->role : "stays") +
         (result.counts_attempt ? " +1" : "");
}

TEST_CASE("a ticket with no halt goes where it is sent") {
  CHECK(settled({}, {}) == "review dev");
  CHECK(settled({}, {}, "land") == "ready land");
  CHECK(settled({}, {}, "done") == "done dev");
}

TEST_CASE("each kind of halt has its outcome, wherever the ticket was sent") {
  CHECK(settled({}, Kind::skip, "land") == "stays");
  CHECK(settled({}, Kind::later, "land") == "stays");
  CHECK(settled({}, Kind::again, "land") == "ready dev +1");
  CHECK(settled({}, Kind::person, "land") == "waiting dev");
}

TEST_CASE("work that fell short goes back to its writer until the attempts are used") {
  CHECK(settled({.role = "land", .attempts = 1, .writer = "docs"}, Kind::again) == "ready docs +1");
  CHECK(settled({.role = "land"}, Kind::again) == "ready dev +1");
  CHECK(settled({.attempts = 2}, Kind::again) == "failed dev +1");
  CHECK(settled({.attempts = 2, .max_attempts = 4}, Kind::again) == "ready dev +1");
}

TEST_CASE("the twentieth handoff to a role waits for a person") {
  CHECK(settled({.handoffs = 18}, {}, "qa") == "ready qa");
  CHECK(settled({.handoffs = 19}, {}, "qa") == "waiting qa");
  CHECK(settled({.handoffs = 19}, {}, "done") == "done dev");
}

TEST_CASE("nothing reopens a closed ticket") {
  CHECK(settled({.stored = Status::done}, Kind::again) == "stays");
  CHECK(settled({.stored = Status::dropped}, {}, "dev") == "stays");
}

}  // namespace settle_test
