#pragma once
#include <billhook/ticket/fields.hpp>
#include <billhook/ticket/job.hpp>
#include <billhook/ticket/links.hpp>
#include <billhook/ticket/transition.hpp>

namespace billhook::ticket {

/// What `ticket-set` can do beside setting fields.
struct Edit {
  Fields fields;
  Strings no_labels;
  Strings no_after;
  std::string before;
  std::optional<std::int64_t> attempts;  ///< Grant this many more.
  Strings links;                         ///< Each as "DIR:ID".
  Strings no_links;
  std::string expected_text;  ///< The `text_hash` of what the editor saw.

  /// Whether it changes only how the ticket reads and ranks.
  bool is_grooming() const;
};

/// Changes with the title or the body.
inline std::string text_hash(const Ticket& ticket) { return digest(ticket.title + "\n" + ticket.body); }

/// An edit needs no claim, but the record that it prints is up to date. So one that was not must not get that far.
void require_current(const Job& job);

/// Setting a status or a role revokes the claim. Returns the ticket as it was.
Ticket edit(Transaction& tx, const TicketId& id, const Edit& change);

/// Makes the whole edit or none of it, and tells the ticket's agent.
void edit(const Job& job, Edit change);

}  // namespace billhook::ticket
