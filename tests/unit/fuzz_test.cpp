#include "../fuzz/targets.hpp"
#include <catch2/catch.hpp>

TEST_CASE("each fuzz target's properties hold for its seeds, among which is every input that once broke one") {
  using namespace billhook;
  const auto seeds = fs::path(__FILE__).parent_path() / "../fuzz/seeds";
  for (const auto& [name, target] : fuzz::targets) {
    REQUIRE(!fs::is_empty(seeds / name));
    for (const auto& seed : fs::directory_iterator(seeds / name)) {
      INFO(seed.path());
      CHECK_NOTHROW(target(sys::read_file(seed.path()).value()));
    }
  }
}
