#pragma once
// The tickets table. What writes must be called in a transaction.
#include <billhook/core/halt.hpp>
#include <billhook/store/project.hpp>
#include <billhook/ticket/ticket.hpp>

namespace billhook::ticket {

constexpr HaltCode unknown{"unknown-ticket", Kind::skip, "there is no such ticket"};

std::optional<Ticket> find(Project& project, const TicketId& id);
std::optional<Ticket> find_by_key(Project& project, const std::string& key);

/// Halts `unknown-ticket` when there is none.
Ticket load(Project& project, const TicketId& id);

/// Return false to stop. It may print: no query is open while it runs.
using Visit = std::function<bool(const Ticket&)>;

/// The tickets that are ready now, best first, whether or not their role is paused.
void each_ready(Project& project, const Visit& visit);

/// The tickets that are stored with one of `statuses`, oldest first.
void each_stored(Project& project, const std::vector<Status>& statuses, const Visit& visit);

/// The tickets with these values of `seq`, in this order.
void each_numbered(Project& project, const std::vector<std::int64_t>& seqs, const Visit& visit);

/// The children that spend from the ticket's cap, oldest first.
std::vector<Ticket> funded_by(Project& project, const TicketId& id);

/// The tickets whose caps it spends from, its parent first.
std::vector<Ticket> funders_of(Project& project, const Ticket& ticket);

/// The tickets that have a claim, standing or not.
std::vector<Ticket> claimed(Project& project);

/// How many tickets have each status.
std::map<Status, std::int64_t> census(Project& project);

/// Stores a new ticket with its labels and blockers. The caller has counted `open_blockers`.
void insert(Project& project, const Ticket& ticket);

/// Stores what `ticket-set` and `handoff` can change, but for status, role, labels and blockers.
void update(Project& project, const Ticket& ticket);

/// Where a ticket goes, and, if to a person, why and how they go on.
struct Move {
  Status status;
  std::string role;
  std::string reason;
  std::string next;
};

/// Changes status and role, raises `rev`, and tells the tickets that wait for this one. The claim stays.
void move(Project& project, const Ticket& ticket, const Move& to);

/// Sets a ready ticket `waiting` if one of its blockers was dropped.
void strand_if_blocker_dropped(Project& project, const TicketId& id);

/// Stores a stage's result under `key`; null removes it.
void store_result(Project& project, const TicketId& id, const std::string& key, const Json& value);

}  // namespace billhook::ticket
