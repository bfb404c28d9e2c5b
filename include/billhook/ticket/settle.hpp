#pragma once
// What a handoff does to a ticket.
#include <billhook/ticket/tickets.hpp>

namespace billhook::ticket {

constexpr std::int64_t max_handoffs = 20;

struct Settlement {
  std::optional<Move> move;  ///< Nothing: the ticket stays as it is.
  bool counts_attempt = false;
};

/// `to` is where the ticket goes when there is no halt: "review", "done" or a role.
inline Settlement settle(const Ticket& ticket, const std::optional<Halt>& halt, const std::string& to,
                         std::int64_t default_attempts) {
  const auto retry = fmt::format("ticket-set --status ready {}", ticket.id);
  if (is_closed(ticket.stored) || (halt && (halt->kind == Kind::skip || halt->kind == Kind::later))) return {};
  if (halt && halt->kind == Kind::person)
    return {Move{Status::waiting, ticket.role, halt->message, halt->next.empty() ? retry : halt->next}};
  if (halt) {
    // When no agent has written yet, work that was refused must still not go back to whoever refused it.
    const auto first_writer = config::delivers(ticket.role) || halt->code == "rejected" ? "dev" : ticket.role;
    const auto writer = ticket.writer.empty() ? first_writer : ticket.writer;
    if (ticket.attempts + 1 < ticket.max_attempts.value_or(default_attempts))
      return {Move{Status::ready, writer}, true};
    return {Move{Status::failed, writer, halt->message, fmt::format("ticket-set --attempts 1 {}", ticket.id)}, true};
  }
  if (to == "done") return {Move{Status::done, ticket.role}};
  if (const auto pull = to == "review" ? ticket.result("pr") : Json(); text_of(pull, "state") == "open")
    return {Move{Status::review, ticket.role, "its pull request is open: " + text_of(pull, "url"), "ticket-sync"}};
  if (to == "review") return {Move{Status::review, ticket.role, "", fmt::format("wt-land {}", ticket.id)}};
  if (ticket.handoffs + 1 >= max_handoffs) {
    return {Move{Status::waiting, to, fmt::format("handed off {} times without landing", max_handoffs), retry}};
  }
  return {Move{Status::ready, to}};
}

}  // namespace billhook::ticket
