#include <catch2/catch.hpp>
#include <billhook/config/route.hpp>

namespace route_test {
using namespace billhook;

std::string routed(const char* toml, const config::Route& own = {}, const Strings& labels = {}) {
  config::Config settings;
  config::apply(settings, toml, "test");
  const auto route = config::route(settings, own, labels, "dev");
  return fmt::format("{}/{}/{}", fmt::join(route.agent, ","), route.model, route.effort);
}

constexpr const char* routes = R"(
  role.dev = {agent = ["a", "b"], model = "role", effort = "low"}
  label.hard = {effort = "high"}
  label.big = {model = "big", effort = "max"}
  label.other = {agent = "c"}
)";

TEST_CASE("what the ticket leaves open comes from its labels in order, then from its role") {
  CHECK(routed(routes) == "a,b/role/low");
  CHECK(routed(routes, {}, {"unknown", "hard", "big"}) == "a,b/big/high");
  CHECK(routed(routes, {.model = "own"}, {"big"}) == "a,b/own/max");
}

TEST_CASE("a model does not carry over to another agent") {
  CHECK(routed(routes, {}, {"other"}) == "c//");
  CHECK(routed(routes, {.agent = {"b"}}) == "b//");
  CHECK(routed(routes, {.agent = {"a"}}) == "a/role/low");
}

TEST_CASE("with no agent named it is main, or the only one") {
  CHECK(routed("") == "//");
  CHECK(routed("[agent.x]") == "x//");
  CHECK(routed("[agent.x]\n[agent.y]") == "//");
  CHECK(routed("[agent.x]\n[agent.main]") == "main//");
}

}  // namespace route_test
