// The books against a model of them, under seeded orders of reserve, charge, death and release.
#include <catch2/catch.hpp>
#include <list>
#include <random>
#include <billhook/budget/books.hpp>
#include <billhook/sys/lock.hpp>

namespace ledger_test {
using namespace billhook;

class World {
 public:
  explicit World(unsigned seed) : random_(seed) {
    ::setenv("XDG_STATE_HOME", dir_.c_str(), 1);
    config_.budget.run = {run_cap};
    config_.budget.machine.day = Money{day_cap};
    config_.agents["a"].periods.month = Money{agent_cap};
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() {
    ::unsetenv("XDG_STATE_HOME");
    fs::remove_all(dir_);
  }

  void step() {
    const auto what = below(10);
    if (what < 3 || runs_.empty()) return reserve();
    if (what == 3) return settle();
    const auto run = std::next(runs_.begin(), below(std::ssize(runs_)));
    if (!run->log) return;
    if (what < 8) return charge(*run);
    what == 8 ? die(*run) : release(run);
  }

  void check() {
    const auto limits = books_.period_limits();
    REQUIRE(limits.size() == 2);
    for (const auto& limit : limits) {
      const std::string agent = limit.name == "month" ? "a" : "";
      REQUIRE(limit.used.micros == spent_[agent]);
      REQUIRE(limit.reserved.micros == promised(agent));
    }
  }

  void finish() {
    for (auto& run : runs_) run.log.reset();
    settle();
    check();
    REQUIRE(books_.ledger().open_runs().empty());
    REQUIRE(books_.machine_or_fail().one<std::int64_t>("SELECT sum(charged) FROM runs") == all_);
    REQUIRE(books_.machine_or_fail().one<std::int64_t>("SELECT sum(micros) FROM charges") == all_);
  }

 private:
  static constexpr std::int64_t run_cap = 1'000'003;
  static constexpr std::int64_t agent_cap = 3'500'000;
  static constexpr std::int64_t day_cap = 8'000'001;

  struct Modelled {
    budget::Run run;
    std::optional<sys::Lock> log;  ///< Nothing once its keeper has died.
    std::int64_t charged = 0;
    bool metered = false;
    std::int64_t dearest = 0;
    std::optional<std::int64_t> only_logged;

    std::int64_t outstanding() const { return std::max<std::int64_t>(run.reserved.micros - charged, 0); }
  };

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_()) % bound; }

  std::int64_t promised(const std::string& agent) const {
    std::int64_t sum = 0;
    for (const auto& each : runs_) {
      if (!each.run.subscription && (agent.empty() || each.run.agent == agent)) sum += each.outstanding();
    }
    return sum;
  }

  void book(Modelled& each, std::int64_t micros) {
    each.charged += micros;
    all_ += micros;
    if (each.run.subscription) return;
    spent_[""] += micros;
    spent_[each.run.agent] += micros;
  }

  void reserve() {
    budget::Run run{.agent = below(2) == 0 ? "a" : "b",
                    .engine = below(4) == 0 ? "command" : "toy",
                    .mark = sys::random_hex(12),
                    .subscription = below(6) == 0};
    run.log = dir_ / run.mark;
    auto log = sys::Lock::wait(run.log);
    auto room = run.subscription ? run_cap : std::min(run_cap, day_cap - spent_[""] - promised(""));
    if (!run.subscription && run.agent == "a") room = std::min(room, agent_cap - spent_["a"] - promised("a"));
    try {
      books_.open(run);
    } catch (const Halt&) {
      REQUIRE((room <= 0 || (room < run_cap && promised("") > 0)));
      return;
    }
    REQUIRE(room > 0);
    REQUIRE(run.reserved.micros == room);
    runs_.push_back({std::move(run), std::move(log)});
  }

  std::int64_t log_usage(Modelled& each) {
    const Money usd{below(run_cap * 2 / 3)};
    if (each.log) sys::write_all(each.log->fd(), dump({{"type", "usage"}, {"usd", usd}}) + "\n");
    each.metered = true;
    each.dearest = std::max(each.dearest, usd.micros);
    return usd.micros;
  }

  void charge(Modelled& each) {
    const bool by_hand = below(4) == 0;
    const auto micros = by_hand ? below(1000) : log_usage(each);
    books_.charge(each.run, {.usd = {micros}}, !by_hand);
    book(each, micros);
  }

  void die(Modelled& each) {
    if (below(2) == 0) each.only_logged = log_usage(each);
    if (each.log && below(2) == 0) sys::write_all(each.log->fd(), R"({"type":"usage","us)");
    each.log.reset();
  }

  void end(Modelled& each) {
    if (!each.log) book(each, each.only_logged.value_or(0) + each.dearest);
    if (!each.metered && each.run.engine != "command") book(each, each.outstanding());
  }

  void release(std::list<Modelled>::iterator each) {
    const bool troubled = below(4) == 0;  // As when the disk fills between the log and the ledger.
    if (troubled) die(*each);
    end(*each);
    REQUIRE(books_.close(each->run, troubled ? "trouble" : "ok").charged.micros == each->charged);
    runs_.erase(each);
  }

  void settle() {
    books_.settle_dead_runs();
    for (auto& each : runs_) {
      if (!each.log) end(each);
    }
    runs_.remove_if([](const auto& each) { return !each.log; });
  }

  std::mt19937 random_;
  fs::path dir_ = fs::temp_directory_path() / ("billhook-unit-" + sys::random_hex(8));
  config::Config config_;
  budget::Books books_{config_};
  std::list<Modelled> runs_;
  std::map<std::string, std::int64_t> spent_;  ///< By agent, and under "" by all. Subscriptions aside.
  std::int64_t all_ = 0;
};

TEST_CASE("in any order of reserve, charge, death and release the sums are exact and no limit is promised twice") {
  const auto seed = GENERATE(range(1U, 26U));
  CAPTURE(seed);
  World world(seed);
  for (int step = 0; step < 100; ++step) {
    CAPTURE(step);
    world.step();
    world.check();
  }
  world.finish();
}

}  // namespace ledger_test
