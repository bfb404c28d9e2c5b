#pragma once
#include <billhook/store/project.hpp>
#include <billhook/sys/proc.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::store {

/// A lock that holds on every machine that shares the store. It is free at once if its holder is found dead, and
/// otherwise when it has gone unrenewed for its term.
class Lease {
 public:
  Lease(Project& project, std::string name) : project_(project), name_(std::move(name)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    try {
      if (until_) project_.db.run("DELETE FROM leases WHERE name = ?1 AND token = ?2", name_, token_);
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
    if (!until_ || (!fences && *until_ > now() + term * 9 / 10)) return;
    const auto until = now() + term;
    if (project_.db.run("UPDATE leases SET until = ?3 WHERE name = ?1 AND token = ?2", name_, token_, until) == 0)
      fail("this {} stalled, and another has taken over; there is nothing to mend", name_);
    if (!fences) until_ = until;  // A transaction may yet be undone.
  }

 private:
  static constexpr Duration term = 5min;

  bool attempt() {
    project_.transact([&] {
      sys::ProcessId holder;
      Time until;
      if (project_.db.query("SELECT holder, until FROM leases WHERE name = ?1", name_).read(holder, until) &&
          until > now() && sys::life(holder) != sys::Life::dead)
        return;
      until_ = now() + term;
      project_.db.run(
          "INSERT INTO leases VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE SET token = ?2, holder = ?3, until "
          "= ?4",
          name_, token_, sys::self(), until_);
    });
    return until_.has_value();
  }

  Project& project_;
  std::string name_;
  std::string token_ = sys::random_hex(12);
  std::optional<Time> until_;
};

}  // namespace billhook::store
