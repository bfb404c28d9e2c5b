#pragma once
// The runs and charges in one store.
//
// - A run that has not ended holds what it reserved and has not yet charged.
// - Its keeper holds a lock on its log, and writes each usage there before charging it. So a run whose log is not
//   locked is dead, and its log has all that it was seen to spend.
// - Another machine's lock cannot be seen, so its keeper renews a lease. A run whose lease lapses is lost, and is
//   charged the rest of its reservation as a guess, which its own machine replaces with what the log shows.
// - Charges are added in order of time, and each carries running totals: a sum over a period is two lookups.
#include <billhook/budget/tokens.hpp>
#include <billhook/store/db.hpp>

namespace billhook::budget {

struct Run {
  RunId id;
  TicketId ticket;
  std::string role;
  std::string agent;
  std::string engine;
  std::string model;
  std::string session;
  Token token;
  std::string mark;  ///< Its keeper's, and the same in every ledger.
  fs::path log;
  Time started;
  std::optional<Time> ended;
  std::string outcome;
  Money reserved;
  Money charged;
  std::int64_t metered = 0;           ///< How many of its log's usage events are charged.
  bool subscription = false;          ///< It counts toward no period's limit.
  MachineId machine;                  ///< The mark of the one that it runs on.
  Time until;                         ///< Its lease.
  std::optional<std::int64_t> guess;  ///< While it is lost: the charge that is a guess, or 0.

  /// Its id as the store has it; 0 if it has none.
  std::int64_t number() const { return parse_integer(id.text).value_or(0); }

  /// It never told its usage, and should have.
  bool is_unmetered() const { return metered == 0 && engine != "command"; }
  Money outstanding() const { return std::max(reserved - charged, Money{}); }
};
void to_json(Json& json, const Run& run);

struct Charge {
  Money usd;
  std::string model;
  Tokens tokens;
  bool estimated = false;
};

/// The charge in a usage event of a run's log.
Charge charge_from(const Json& event);

/// What writes must be called in a transaction.
class Ledger {
 public:
  explicit Ledger(store::Db& db) : db_(db) {}

  Time now() const { return db_.now(); }

  Run run(const RunId& id) const;
  std::vector<Run> runs_of(const TicketId& ticket) const;
  std::vector<Run> open_runs() const;

  /// Subscriptions aside; by one agent, unless that is empty.
  Money spent_since(Time since, const std::string& agent = {}) const;

  /// Stores `run`, reserving `run.reserved`, and returns its id.
  RunId open(const Run& run) const;

  void add_to_reservation(const RunId& id, Money amount) const {
    db_.run("UPDATE runs SET reserved = reserved + ?2 WHERE id = ?1", Run{id}.number(), amount);
  }

  /// Extends the lease of a run in a shared store, when some of it is used.
  void renew(const Run& run, Duration lease) const;

  /// Books `amount` to `run`, which may be one in name only, with no id.
  void charge(const Run& run, const Charge& amount) const;

  /// Books the next usage event of the run's log.
  void meter(const Run& run, const Charge& amount) const;

  /// Frees the rest of the reservation; an unmetered run is charged it instead. Returns the run as it ended.
  Run close(const RunId& id, std::string_view outcome) const;

  /// Closes the runs whose keeper died, stops what they left running, and charges what their logs show. It makes its
  /// own transactions, and calls `closed` in each with the run and what was newly charged to it.
  void settle_dead(const std::function<void(const std::function<void()>&)>& transact,
                   const std::function<void(const Run&, Money)>& closed) const;

 private:
  void add_to_payers(const Run& run, Money amount) const;
  Run give_up(const Run& run) const;
  void take_back_guess(const Run& run) const;
  store::Db& db_;
};

}  // namespace billhook::budget
