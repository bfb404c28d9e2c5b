#pragma once
// Who may work on a ticket.
#include <billhook/core/halt.hpp>
#include <billhook/ticket/ticket.hpp>

namespace billhook::ticket {

constexpr HaltCode claimed_by_another{"claimed", Kind::skip, "another worker holds the claim"};
constexpr HaltCode claim_lost{"claim-lost", Kind::skip, "the record's claim was released, revoked or taken over"};
constexpr HaltCode stale{"stale", Kind::skip, "the ticket has moved on since the record was made"};
constexpr HaltCode not_ready{"not-ready", Kind::skip, "the ticket is a draft, blocked, deferred or closed"};
constexpr HaltCode busy{"busy", Kind::skip, "a live process is working on the ticket"};

/// What a record, or an id, presents.
struct Ask {
  Token token;
  std::optional<std::int64_t> rev;
  std::string owner;
  bool named = false;      ///< By an operand. Only that takes over a claim.
  bool force = false;      ///< Draft, blocked, deferred and paused will do.
  bool closed_ok = false;  ///< Done and dropped will do.
};

enum class Admission : std::uint8_t { holds, takes };

/// Halts unless the asker holds the claim or may take it.
inline Admission admit(Ticket ticket, const Ask& ask, Time at) {
  const auto& id = ticket.id;
  if (!ask.token.empty() && !ticket.is_held_by(ask.token)) throw Halt(claim_lost);
  if (is_closed(ticket.stored) && !ask.closed_ok) {
    throw Halt(not_ready,
               fmt::format("the ticket is {}; to reopen it: ticket-set --status ready {}", ticket.stored, id));
  }
  if (!ask.token.empty()) return Admission::holds;
  if (ticket.claim && ticket.hold != Hold::none) {
    if (!ask.named || ticket.claim->owner != ask.owner) {
      throw Halt(claimed_by_another,
                 fmt::format("claimed by {} until {}; wait, or revoke that with ticket-set --status ready {}",
                             ticket.claim->owner, to_string(ticket.claim->until), id));
    }
    if (ticket.hold == Hold::live)
      throw Halt(busy, fmt::format("a live process is working on it; wait with ticket-wait {}", id));
    return Admission::takes;
  }
  if (!ask.named && ask.rev && *ask.rev != ticket.rev) {
    throw Halt(stale, fmt::format("the record is of rev {} and the ticket, now {}, of rev {}; list it again", *ask.rev,
                                  ticket.stored, ticket.rev));
  }
  if (const auto status = ticket.status(at);
      !ask.force && (status == Status::draft || status == Status::blocked || status == Status::deferred)) {
    throw Halt(not_ready, fmt::format("the ticket is {}; --force works on it all the same",
                                      status == Status::draft ? "a draft" : to_string(status)));
  }
  return Admission::takes;
}

}  // namespace billhook::ticket
