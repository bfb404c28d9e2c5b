#pragma once
// What the limits allow a new run.
#include <range/v3/algorithm/min.hpp>
#include <billhook/core/halt.hpp>
#include <billhook/core/id.hpp>
#include <billhook/core/money.hpp>

namespace billhook::budget {

constexpr HaltCode over_shared{"over-budget", Kind::later,
                               "a limit that all tickets share is used up, or a limit is 0"};
constexpr HaltCode over_run{"over-budget", Kind::again, "the run reached its cap"};
constexpr HaltCode over_ticket{"over-budget", Kind::person, "the ticket has used its cap"};

struct Limit {
  std::string name;
  Money cap;
  Money used;                    ///< Charged.
  Money reserved;                ///< Promised to live runs and not yet charged.
  std::string table = "budget";  ///< Where billhook.toml sets it.
  TicketId payer;                ///< Whose cap it is, if that is a parent's.

  /// Negative once overspent.
  Money left() const { return cap - used - reserved; }
  bool shared() const { return name != "run" && name != "ticket"; }
};

inline void to_json(Json& json, const Limit& limit) {
  json = {{"limit", limit.name}, {"table", limit.table},       {"cap", limit.cap},
          {"used", limit.used},  {"reserved", limit.reserved}, {"left", std::max(limit.left(), Money{})}};
}

/// The halt for a run that `limit` stops, or keeps from starting.
inline Halt over(const Limit& limit, const TicketId& id) {
  if (!limit.payer.empty()) {
    if (limit.reserved > Money{})
      return Halt(over_shared,
                  fmt::format("other runs have reserved what is left of the cap of its parent {}", limit.payer));
    const auto raise =
        fmt::format("ticket-set --usd {} {} && ticket-set --status ready {}",
                    (std::max(limit.cap, limit.used).micros * 2) / Money::per_dollar + 1, limit.payer, id);
    return Halt(over_ticket, fmt::format("its parent {} has spent {} of its {} cap; to raise it: {}", limit.payer,
                                         limit.used, limit.cap, raise))
        .with_next(raise);
  }
  if (limit.name == "ticket") {
    const auto raise = fmt::format("ticket-set --usd {} --status ready {}",
                                   (std::max(limit.cap, limit.used).micros * 2) / Money::per_dollar + 1, id);
    return Halt(over_ticket,
                fmt::format("the ticket has spent {} of its {} cap; to raise it: {}", limit.used, limit.cap, raise))
        .with_next(raise);
  }
  if (limit.cap == Money{})
    return Halt(over_shared,
                fmt::format("the {} limit is 0, which means stop; raise it in [{}]", limit.name, limit.table));
  if (!limit.shared())
    return Halt(over_run, fmt::format("the run reached its cap of {}; {}.run sets that", limit.cap, limit.table));
  const auto promised = limit.reserved > Money{} ? fmt::format(" and {} reserved by live runs", limit.reserved) : "";
  return Halt(over_shared, fmt::format("the {} limit of {} has {} spent{}; wait, or raise it in [{}]", limit.name,
                                       limit.cap, limit.used, promised, limit.table));
}

/// The limit that binds a new run, which may spend what that has left. Halts when it may not start. `limits` is never
/// empty: `run` is always one.
inline Limit allow(const std::vector<Limit>& limits, const TicketId& id) {
  auto tightest = ranges::min(limits, {}, &Limit::left);
  // A run starts on less than its due only when no live run could give some back.
  if (tightest.left() <= Money{} || (tightest.shared() && tightest.reserved > Money{})) throw over(tightest, id);
  return tightest;
}

}  // namespace billhook::budget
