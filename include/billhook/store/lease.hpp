#pragma once
#include <billhook/store/project.hpp>
#include <billhook/sys/proc.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::store {

/// A lock that holds on every machine that shares the store. It is free at once if its holder is found dead on this
/// machine, and otherwise when it has gone unrenewed for its term, by the store's clock.
class Lease {
 public:
  Lease(Project& project, std::string name) : project_(project), name_(std::move(name)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    try {
      if (renewed_) project_.db.run("DELETE FROM leases WHERE name = ?1 AND token = ?2", name_, token_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it lapses.
    }
  }

  /// False if another still has it after `patience`.
  bool take(Duration patience) {
    for (const auto deadline = now() + patience; !attempt(); sys::doze(200ms)) {
      if (now() >= deadline) return false;
      sys::stop_if_interrupted();
    }
    return true;
  }

  /// Fails if it was lost. In a transaction it fences the other writes; outside one it is cheap to call often.
  void keep() {
    const bool fences = project_.db.in_transaction();
    if (!renewed_ || (!fences && now() < *renewed_ + term / 10)) return;
    if (project_.db.run("UPDATE leases SET until = ?3 WHERE name = ?1 AND token = ?2", name_, token_,
                        project_.db.now() + term) == 0)
      fail("this {} stalled, and another has taken over; there is nothing to mend", name_);
    if (!fences) renewed_ = now();  // A transaction may yet be undone.
  }

 private:
  static constexpr Duration term = 5min;

  bool attempt() {
    auto& db = project_.db;
    const auto here = db.machine().text + "\n";
    bool taken = false;
    project_.transact([&] {
      std::string holder;
      Time until;
      taken = !db.query("SELECT holder, until FROM leases WHERE name = ?1", name_).read(holder, until) ||
              until <= db.now() ||
              (holder.starts_with(here) && sys::life({holder.substr(here.size())}) == sys::Life::dead);
      if (!taken) return;
      db.run(
          "INSERT INTO leases VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE SET token = ?2, holder = ?3, until "
          "= ?4",
          name_, token_, here + sys::self().text, db.now() + term);
    });
    if (taken) renewed_ = now();
    return taken;
  }

  Project& project_;
  std::string name_;
  std::string token_ = sys::random_hex(12);
  std::optional<Time> renewed_;
};

}  // namespace billhook::store
