#pragma once
#include <billhook/ticket/job.hpp>
#include <billhook/ticket/notes.hpp>
#include <billhook/ticket/settle.hpp>

namespace billhook::ticket {

constexpr HaltCode rejected{"rejected", Kind::again, "a reviewer sent the work back"};

/// Fails unless `to` is "review", "done" or a role.
inline void require_destination(const Project& project, const std::string& to) {
  if (to != "review" && to != "done") project.config.role(to);
}

namespace detail {

inline std::string usual_destination(const Project& project, const Ticket& ticket) {
  const auto role = project.config.roles.find(ticket.role);
  return role == project.config.roles.end() || role->second.next.empty() ? "review" : role->second.next;
}

/// Whether a worker that was not admitted, or was told to skip, still has a claim to give back.
inline bool holds_idly(const Ticket& ticket, const Token& token) {
  return ticket.claim && ticket.claim->token == token && sys::life(ticket.claim->worker) != sys::Life::alive;
}

}  // namespace detail

/// Inside a run, a handoff is a wish that the pipeline's own handoff carries out after the gate.
inline Json wish(const Job& job, const std::string& to) {
  const auto usual = detail::usual_destination(job.project, job.ticket);
  if (!to.empty() && to != usual && to != "review")
    fail("inside a run a ticket goes only to {}; leave --to out", usual == "review" ? usual : usual + " or review");
  const Json wished{{"to", to.empty() ? usual : to}};
  job.write([&] { store_result(job.project, job.id(), "wish", wished); });
  return {{"wish", wished.at("to")}};
}

/// Settles the ticket by `halt`, or sends it `to` (empty: the usual place), and ends the claim, in one transaction.
inline Json hand_off(Project& project, const TicketId& id, Ask ask, const std::optional<Halt>& halt, std::string to) {
  Json result;
  project.transact([&] {
    auto ticket = load(project, id);
    if (halt &&
        (halt->kind == Kind::skip || halt->settled || (halt->kind == Kind::later && ask.token.empty() && !ask.named))) {
      if (detail::holds_idly(ticket, ask.token)) release(project, id, ask.token, halt->code);
      result = {{"to", nullptr}};
      return;
    }
    ask.closed_ok = true;
    if (admit(ticket, ask, now()) == Admission::holds && !detail::holds_idly(ticket, ask.token)) throw Halt(busy);
    if (to.empty()) to = text_of(ticket.result("wish"), "to", detail::usual_destination(project, ticket));
    const auto settled = settle(ticket, halt, to, project.config.attempts);
    if (ticket.claim) release(project, id, ticket.claim->token, "");
    for (const char* key : {"halt", "wish"}) store_result(project, id, key, nullptr);
    const auto status = settled.move ? settled.move->status : ticket.stored;
    result = {{"to", settled.move && status == Status::ready ? settled.move->role : to_string(status)}};
    project.log("handoff", id, {{"to", result.at("to")}, {"code", halt ? Json(halt->code) : Json()}});
    if (!settled.move) return;
    if (halt && (settled.counts_attempt || !halt->log.empty()))
      add_note(project, id, {.kind = "evidence", .author = halt->by, .text = evidence_of(*halt)});
    ticket.attempts += settled.counts_attempt ? 1 : 0;
    ++ticket.handoffs;
    update(project, ticket);
    move(project, ticket, *settled.move);
  });
  return result;
}

}  // namespace billhook::ticket
