#pragma once
// The tables `tickets`, `labels` and `blockers`.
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

/// The children that spend from the ticket's cap, oldest first.
std::vector<Ticket> funded_by(Project& project, const TicketId& id);

/// All its children, best first.
std::vector<Ticket> children_of(Project& project, const TicketId& id);

/// The tickets in the queue that have a `result::Resolving`.
std::vector<Ticket> resolving(Project& project);

/// The tickets whose caps it spends from, its parent first.
std::vector<Ticket> funders_of(Project& project, const Ticket& ticket);

/// The tickets that have a claim, standing or not.
std::vector<Ticket> claimed(Project& project);

/// How many tickets have each status.
std::map<Status, std::int64_t> census(Project& project);

std::int64_t count_stored(Project& project, Status status);
std::optional<Status> stored_status(Project& project, const TicketId& id);

enum class Order : std::uint8_t { added, queue, updated };
constexpr std::array<std::string_view, 3> order_names{"added", "queue", "updated"};

/// The tickets that are stored with one of `statuses`: the oldest, the best or the latest changed first.
void each_stored(Project& project, const std::vector<Status>& statuses, Order order, const Visit& visit);

/// The best ready ticket after `last` that has `role`, unless that is empty, and `labels`. It locks the ticket's row,
/// and passes over those that others have locked. The ticket may have a claim by this machine's processes, since SQL
/// cannot tell whether those are alive; and it may be blocked, since SQL cannot tell whether it can be stacked.
std::optional<Ticket> lock_next_ready(Transaction& tx, const Ticket& last, const std::string& role,
                                      const Strings& labels);

/// The tickets that wait for this one.
std::vector<TicketId> dependants(Project& project, const TicketId& id);
std::optional<TicketId> dropped_blocker(Project& project, const TicketId& id);

enum class Edge : std::uint8_t { blocker, parent };

/// A shortest way from `from` to `to` along such edges, both ends included; empty if there is none.
std::vector<TicketId> way(Project& project, Edge edge, const TicketId& from, const TicketId& to);

/// The `seq` of the newest ticket; 0 if there is none.
std::int64_t last_seq(Project& project);

/// Stores a new ticket with its labels and blockers. The caller has counted `open_blockers`.
void insert(Transaction& tx, const Ticket& ticket);

/// Stores the fields that a person can edit. A new parent does not pay for it. Status, role and attempts are the
/// lifecycle's.
void update(Transaction& tx, const Ticket& was, const Ticket& ticket);

/// Stores what the lifecycle decides, and keeps the dependants' counts of open blockers. Only `apply` calls it.
void store_state(Transaction& tx, const Ticket& was, const Ticket& ticket);

void add_blocker(Transaction& tx, const TicketId& id, const Ticket& blocker);
void clear_parent(Transaction& tx, const TicketId& id);

/// Frees the position just before `position`.
void make_room_before(Transaction& tx, std::int64_t position);

/// Notes that the ticket's present role is the one that writes its code.
void set_writer(Transaction& tx, const TicketId& id);

/// Adds to what the ticket and those that fund it have spent.
void add_spent(store::Transaction& tx, const TicketId& id, Money amount);

/// Stores what a stage adds under `key`, which need not be a declared result. Null removes it.
void store_json(Transaction& tx, const TicketId& id, std::string_view key, const Json& value);

template <result::Result T>
void store_result(Transaction& tx, const TicketId& id, const T& value) {
  store_json(tx, id, T::spec.key, result::encode(value));
}

template <result::Result... T>
void erase_result(Transaction& tx, const TicketId& id) {
  (store_json(tx, id, T::spec.key, nullptr), ...);
}

/// Removes the results that hold no longer than `lifetime`, but for the one with the key `kept`.
void lapse(Transaction& tx, const TicketId& id, result::Lifetime lifetime, std::string_view kept = {});

/// Notes the commit that the ticket's branch is at. The results that were about another commit lapse.
void note_tip(Transaction& tx, const TicketId& id, const Sha& tip);

}  // namespace billhook::ticket
