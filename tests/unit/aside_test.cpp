#include <catch2/catch.hpp>
#include <billhook/job/aside.hpp>

using namespace billhook;

namespace aside_test {

Halt later(std::string_view code) { return Halt({code, Kind::later, "why"}).until(Time(10s)); }

TEST_CASE("a skipped ticket is set aside until its rev changes") {
  job::SetAside aside;
  aside.ended({"1"}, 4, Halt({"claimed", Kind::skip, "why"}), 0);
  CHECK(aside.holds({"1"}, 4, now()));
  CHECK_FALSE(aside.holds({"1"}, 5, now()));
  CHECK_FALSE(aside.holds({"2"}, 4, now()));
  CHECK(aside.progress() == 0);
}

TEST_CASE("a postponed ticket is set aside until its time, whatever the others do") {
  job::SetAside aside;
  aside.ended({"1"}, 1, later("rate-limited"), 0);
  aside.ended({"2"}, 1, {}, 0);
  CHECK(aside.holds({"1"}, 1, Time(9s)));
  CHECK_FALSE(aside.holds({"1"}, 1, Time(10s)));
}

TEST_CASE("a ticket that waits for money is tried again when another turn gets somewhere") {
  job::SetAside aside;
  aside.ended({"1"}, 1, later("over-budget"), 0);
  aside.ended({"2"}, 1, later("over-budget"), 0);
  CHECK(aside.holds({"1"}, 1, Time{}));

  aside.ended({"3"}, 1, {}, 0);
  CHECK_FALSE(aside.holds({"1"}, 1, Time{}));

  // Its turn began before that one ended, so it has not seen the money that came free.
  aside.ended({"4"}, 1, later("over-budget"), 0);
  CHECK_FALSE(aside.holds({"4"}, 1, Time{}));
}

}  // namespace aside_test
