#pragma once
#include <billhook/store/project.hpp>
#include <billhook/sys/proc.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::store {

/// A lock that holds on every machine that shares the store. On its holder's machine it lasts as long as that process.
/// For the others it is free when it has gone unrenewed for its term, by the store's clock.
class Lease {
 public:
  Lease(Project& project, std::string name) : project_(project), name_(std::move(name)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    try {
      if (renewed_)
        project_.db.transact(
            [&](Transaction& tx) { tx.run("DELETE FROM leases WHERE name = ?1 AND token = ?2", name_, token_); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it lapses.
    }
  }

  /// False if another still has it after `patience`.
  bool take(Duration patience) {
    for (const auto deadline = steady_now() + patience; !attempt(); sys::doze(200ms)) {
      if (steady_now() >= deadline) return false;
      sys::stop_if_interrupted();
    }
    return true;
  }

  /// Fails if it was lost. It is cheap to call often.
  void keep() {
    if (!renewed_ || steady_now() < *renewed_ + term / 10) return;
    project_.db.transact([&](Transaction& tx) { fence(tx); });
    renewed_ = steady_now();
  }

  /// Renews it, so that `tx` can commit only while it is held.
  void fence(Transaction& tx) {
    if (renewed_ &&
        tx.run("UPDATE leases SET until = ?3 WHERE name = ?1 AND token = ?2", name_, token_, tx.db.now() + term) == 0)
      fail("this {} stalled, and another has taken over; there is nothing to fix", name_);
  }

 private:
  static constexpr Duration term = 5min;

  bool attempt() {
    auto& db = project_.db;
    const auto here = db.machine().text + "\n";
    bool taken = false;
    project_.transact([&](Transaction& tx) {
      std::string holder;
      Time until;
      const bool held = db.query("SELECT holder, until FROM leases WHERE name = ?1", name_).read(holder, until);
      const auto life = holder.starts_with(here) ? sys::life({holder.substr(here.size())}) : sys::Life::unknown;
      taken = !held || life == sys::Life::dead || (life == sys::Life::unknown && until <= db.now());
      if (!taken) return;
      tx.run(
          "INSERT INTO leases VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE SET token = ?2, holder = ?3, until "
          "= ?4",
          name_, token_, here + sys::self().text, db.now() + term);
    });
    if (taken) renewed_ = steady_now();
    return taken;
  }

  Project& project_;
  std::string name_;
  std::string token_ = sys::random_hex(12);
  std::optional<Instant> renewed_;
};

}  // namespace billhook::store
