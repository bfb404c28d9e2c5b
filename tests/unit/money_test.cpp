#include <catch2/catch.hpp>
#include <billhook/core/money.hpp>

using namespace billhook;

TEST_CASE("dollars are read as people write them and kept to the micro-dollar") {
  CHECK(parse_money("$2") == Money::dollars(2));
  CHECK(parse_money("0.1") + parse_money("0.2") == parse_money("0.3"));
  CHECK(parse_money("0.0000001") == Money{1});
  CHECK(to_string(Money{431'200}) == "$0.4312");
  for (const char* bad : {"", "-1", "1,50", "nan", "1e10", "2 dollars"}) CHECK_THROWS_AS(parse_money(bad), Trouble);
}
