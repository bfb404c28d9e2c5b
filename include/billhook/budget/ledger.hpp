#pragma once
// Runs and charges.
//
// - A run that has not ended holds what it reserved and has not yet charged.
// - Its keeper holds a lock on its log, and writes each usage there before charging it. So a run whose log is not
// locked
//   is dead, and its log has all that it was seen to spend.
// - Charges are only added, in order of time, and each carries the running total: a sum over a period is two lookups.
#include <billhook/budget/allowance.hpp>
#include <billhook/budget/tokens.hpp>
#include <billhook/ticket/tickets.hpp>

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
  std::string mark;  ///< Its keeper's.
  fs::path log;
  Time started;
  std::optional<Time> ended;
  std::string outcome;
  Money reserved;
  Money charged;
  std::int64_t metered = 0;  ///< How many of its log's usage events are charged.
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

std::vector<Run> runs_of(Project& project, const TicketId& ticket);
std::vector<Run> open_runs(Project& project);
Run load_run(Project& project, const RunId& id);

Money spent_since(Project& project, Time since);

/// Every limit on a new run; of `ticket`'s, unless that is null.
std::vector<Limit> limits(Project& project, const Ticket* ticket);

/// Ends the runs whose keeper died, stops what they left running, and charges what their logs show. Call it before
/// reading the limits, outside a transaction.
void settle_dead_runs(Project& project);

// These must be called in a transaction.

/// Stores `run`, reserving `run.reserved`, and returns its id.
RunId open_run(Project& project, const Run& run);

/// Books `amount` to `run`, of which only the ticket need be set, and even that may be empty.
void charge(Project& project, const Run& run, const Charge& amount);

/// Books the next usage event of the run's log.
void meter(Project& project, const Run& run, const Charge& amount);

/// Frees the rest of the reservation. A run that never told its usage is charged all of it instead.
void close_run(Project& project, const RunId& id, std::string_view outcome);

}  // namespace billhook::budget
