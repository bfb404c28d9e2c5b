#include <bit>
#include <catch2/catch.hpp>
#include <cstdint>
#include <random>
#include <set>
#include <billhook/land/queue.hpp>

namespace queue_test {

using Tree = std::uint64_t;  ///< A bit for each change that it has.

constexpr Tree bit(std::size_t change) { return Tree{1} << change; }

bool has_any(Tree tree, const std::vector<Tree>& groups) {
  return std::ranges::any_of(groups, [&](Tree group) { return (tree & group) == group; });
}

struct World {
  std::vector<Tree> failing;      ///< Changes that fail the gate when all are there.
  std::vector<Tree> conflicting;  ///< Changes that do not merge.
  std::set<Tree> passed{0};
  Tree refused = 0;
  int runs = 0;

  /// Checks that each change that is kept out is at fault on top of something that passed.
  Tree land(std::size_t count) {
    const auto refuse = [&](std::size_t change, Tree ground) {
      REQUIRE(passed.contains(ground));
      REQUIRE((refused & bit(change)) == 0);
      refused |= bit(change);
    };
    const billhook::land::Trials<Tree> trials{
        [&](std::size_t change, Tree onto, bool blamed) -> std::optional<Tree> {
          if (!has_any(onto | bit(change), conflicting)) return onto | bit(change);
          if (blamed) refuse(change, onto);
          return std::nullopt;
        },
        [&](Tree tree, const std::vector<std::size_t>& changes) {
          REQUIRE(static_cast<std::size_t>(std::popcount(tree)) == changes.size());
          ++runs;
          if (!has_any(tree, failing)) passed.insert(tree);
          return passed.contains(tree);
        },
        [&](std::size_t change, Tree ground, Tree failed) {
          REQUIRE(failed == (ground | bit(change)));
          refuse(change, ground);
        }};
    Tree tip = 0;
    for (const auto& [change, before, after] : billhook::land::select<Tree>(count, 0, trials)) {
      REQUIRE(before == tip);
      tip = after;
    }
    return tip;
  }
};

TEST_CASE("what a queue lands has passed, and each change that it keeps out is at fault") {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const std::size_t count = 1 + random() % 32;
    const auto any = [&] { return bit(random() % count); };
    const auto pair = [&] {
      const auto first = any();
      return first | any();
    };
    World world;
    for (auto n = random() % 4; n > 0; --n) world.failing.push_back(any());
    for (auto n = random() % 6; n > 0; --n) world.failing.push_back(pair());
    for (auto n = random() % 4; n > 0; --n) world.conflicting.push_back(pair());
    const auto tip = world.land(count);
    REQUIRE(world.passed.contains(tip));
    REQUIRE((tip ^ world.refused) == bit(count) - 1);
    for (std::size_t change = 0; change < count; ++change) {
      const auto with = tip | bit(change);
      REQUIRE((with == tip || has_any(with, world.failing) || has_any(with, world.conflicting)));
    }
  }
}

TEST_CASE("32 changes take one gate run, and at most seven wherever a bad one is") {
  World good;
  CHECK(good.land(32) == bit(32) - 1);
  CHECK(good.runs == 1);
  for (std::size_t bad = 0; bad < 32; ++bad) {
    World world{.failing = {bit(bad)}};
    CHECK(std::popcount(world.land(32)) == 31);
    CHECK(world.runs <= 7);
  }
}

}  // namespace queue_test
