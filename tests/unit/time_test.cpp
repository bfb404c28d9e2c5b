#include <catch2/catch.hpp>
#include <ctime>
#include <billhook/core/error.hpp>
#include <billhook/core/time.hpp>

using namespace billhook;

namespace time_test {

/// Central European time, with its summer time, for the length of a test.
struct InBerlin {
  InBerlin() { use("CET-1CEST,M3.5.0,M10.5.0/3"); }
  InBerlin(const InBerlin&) = delete;
  InBerlin& operator=(const InBerlin&) = delete;
  ~InBerlin() { use("UTC0"); }

  static void use(const char* zone) {
    ::setenv("TZ", zone, 1);
    ::tzset();
  }
};

Time noon() { return parse_time("2027-01-01T12:00:00Z"); }
std::string ahead(std::string_view text) { return to_string(parse_time(text, noon())); }

TEST_CASE("durations are read as people type them") {
  CHECK(parse_duration("90") == 90s);
  CHECK(parse_duration("1h30m") == 90min);
  CHECK(parse_duration(" 1.5 Hours ") == 90min);
  CHECK(parse_duration("2 days 5 mins") == 48h + 5min);
  CHECK(parse_duration("250ms") == 250ms);
  for (const char* bad : {"", "h", "-1h", "1h30", "1 month", "infs", "999999w"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(parse_duration(bad), Trouble);
  }
}

TEST_CASE("a duration is shown in its two largest units") {
  CHECK(to_string(Duration(2h + 5min + 9s)) == "2h5m");
  CHECK(to_string(Duration(45s)) == "45s");
  CHECK(to_string(Duration(-1s)) == "0s");
}

TEST_CASE_METHOD(InBerlin, "a time with no zone is local, in winter and in summer") {
  CHECK(ahead("2027-01-05") == "2027-01-04T23:00:00Z");
  CHECK(ahead("2027-01-05 09:00") == "2027-01-05T08:00:00Z");
  CHECK(ahead("2027-07-05 09:00") == "2027-07-05T07:00:00Z");
  CHECK(ahead("5 Jan 2027") == "2027-01-04T23:00:00Z");
  CHECK(local_string(noon()) == "2027-01-01 13:00");
}

TEST_CASE_METHOD(InBerlin, "a time's own zone is kept") {
  CHECK(ahead("2027-01-05T09:00:00Z") == "2027-01-05T09:00:00Z");
  CHECK(ahead("2027-01-05t09:00:00.123456+05:30") == "2027-01-05T03:30:00Z");
  CHECK(ahead("2027-01-05 09:00 -0800") == "2027-01-05T17:00:00Z");
  CHECK(ahead("20270105T090000Z") == "2027-01-05T09:00:00Z");
}

TEST_CASE_METHOD(InBerlin, "a duration or a time of day counts from now, ahead or back") {
  CHECK(ahead("2h") == "2027-01-01T14:00:00Z");
  CHECK(ahead("18:00") == "2027-01-01T17:00:00Z");
  CHECK(ahead("06:00") == "2027-01-02T05:00:00Z");
  CHECK(ahead("Tomorrow") == "2027-01-01T23:00:00Z");
  CHECK(parse_past_time("2h", noon()) == noon() - 2h);
  CHECK(to_string(parse_past_time("18:00", noon())) == "2026-12-31T17:00:00Z");
}

TEST_CASE("a time far ahead stays far ahead") { CHECK(ahead("9999-12-31T00:00:00Z") == "9999-12-31T00:00:00Z"); }

TEST_CASE("a date that could be read two ways, or that does not exist, is refused") {
  for (const char* text : {"01/05/2027", "1.5.2027", "01-05-27"})
    CHECK_THROWS_WITH(ahead(text), Catch::Contains("ambiguous"));
  for (const char* bad : {"", "soon", "2027-02-30", "2027-01-05 25:00", "2027-01-05 09:00 pm", "5", "202715"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(ahead(bad), Trouble);
  }
}

}  // namespace time_test
