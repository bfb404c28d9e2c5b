#pragma once
#include <billhook/ticket/handoff.hpp>

namespace billhook::ticket {

void require_destination(const Project& project, const std::string& to) {
  if (to != "review" && to != "done") project.config.role(to);
}

namespace detail {

inline bool undoes_pull(Project& project, const Ticket& ticket) {
  return ticket.key.value_or("").starts_with("revert:") && !ticket.parent.empty() &&
         load(project, ticket.parent).get<result::Pull>().state == result::Pull::State::merged;
}

inline std::string usual_destination(Project& project, const Ticket& ticket) {
  const auto role = project.config.roles.find(ticket.role);
  if (role != project.config.roles.end() && !role->second.next.empty()) return role->second.next;
  // Work for an issue goes to a pull request, and so does more work on one.
  const auto pull = ticket.find<result::Pull>();
  const bool unpushed = pull ? pull->attempt != ticket.attempts || pull->sha != ticket.get<result::Commit>().sha
                             : ticket.find<result::Issue>() || undoes_pull(project, ticket);
  if (ticket.role == "dev" && unpushed) return "pr";
  const auto children = ticket.role == "plan" ? funded_by(project, ticket.id) : std::vector<Ticket>{};
  // A plan is its children. No landing runs a check of its own, so that is left to a person.
  return !children.empty() && ticket.open_blockers == 0 && ticket.check.empty() ? "done" : "review";
}

/// A reviewer that does not approve cannot pass the work on.
inline std::string destination(Project& project, const Ticket& ticket, const Course& given) {
  if (!given.to.empty()) return given.to;
  const auto wished = ticket.get<result::Wish>();
  if (project.config.reviews(ticket.role) && !given.approved && !wished.approved) return "review";
  return wished.to.empty() ? usual_destination(project, ticket) : wished.to;
}

/// Whether a worker that was not admitted, or was told to skip, still has a claim to give back.
inline bool holds_idly(const Ticket& ticket, const Token& token) {
  return ticket.claim && ticket.claim->token == token && sys::life(ticket.claim->worker) != sys::Life::alive;
}

inline Halt rejection(std::string reason, std::string by) {
  Halt halt(rejected, std::move(reason));
  halt.by = std::move(by);
  return halt;
}

/// An agent that did nothing because it was denied its tools is asking for them.
inline void ask_permission(Transaction& tx, const Ticket& ticket, Halt& halt) {
  const auto tools = ticket.get<result::Agent>().denied;
  if (halt.code != "no-change" || tools.empty()) return;
  const Question asked{
      fmt::format("Nothing differs from the base, and the agent was denied {}. May it use that?", some_of(tools)),
      {"allow", "deny"},
      "",
      tools};
  ask_question(tx, ticket.id, asked, {.kind = "question", .author = ticket.role, .source = "agent"});
  halt = question_halt(asked, ticket.id);
}

/// Stores what the handover says for the next prompt.
inline void note_down(Transaction& tx, const Job& job, const Handover& given) {
  if (given.commit_message)
    store_result(tx, job.id(), result::Wording{valid_utf8(sys::masked(*given.commit_message)), !job.inside});
  if (!given.summary.empty()) add_note(tx, job.id(), job.note("summary", given.summary));
  for (const auto& criterion : given.criteria) add_note(tx, job.id(), job.note("criterion", criterion));
  for (const auto& artifact : given.artifacts) add_note(tx, job.id(), job.note("artifact", artifact));
  if (!given.asked.text.empty()) ask_question(tx, job.id(), given.asked, job.note("question", ""));
}

}  // namespace detail

Json wish(const Job& job, const Handover& given, const std::function<void()>& approve) {
  const auto usual = detail::usual_destination(job.project, job.ticket);
  const auto& to = given.course.to;
  if (!to.empty() && to != usual && to != "review")
    fail("inside a run a ticket goes only to {}; leave --to out", usual == "review" ? usual : usual + " or review");
  if (given.rejection && !job.project.config.reviews(job.ticket.role))
    fail("an agent cannot reject its own work; say what is wrong in your summary");
  if (given.course.approved) approve();
  job.write([&](Transaction& tx) {
    auto wished = load(job.project, job.id()).get<result::Wish>();
    if (!to.empty()) wished.to = to;
    if (given.course.approved || given.rejection) {
      wished.approved = given.course.approved;
      wished.rejection = given.rejection ? std::optional(sys::masked(*given.rejection)) : std::nullopt;
    }
    wished.asks |= !given.asked.text.empty();
    store_result(tx, job.id(), wished);
    detail::note_down(tx, job, given);
  });
  if (given.rejection || !given.asked.text.empty()) return {{"wish", given.rejection ? "rejected" : "waiting"}};
  return {{"wish", to.empty() ? usual : to}};
}

void keep_evidence(Transaction& tx, const TicketId& id, const Halt& halt) {
  if (halt.kind == Kind::again || (!halt.log.empty() && !halt.is(question)))
    add_note(tx, id, {.kind = "evidence", .author = halt.by, .text = evidence_of(halt)});
}

bool leaves_alone(const std::optional<Halt>& halt, const Ask& ask) {
  return halt &&
         (halt->kind == Kind::skip || halt->settled || (halt->kind == Kind::later && ask.token.empty() && !ask.named));
}

Json hand_off(Transaction& tx, const TicketId& id, Ask ask, std::optional<Halt> halt, const Course& course,
              const std::function<void()>& first) {
  const auto ticket = load(tx.project, id);
  if (halt && leaves_alone(halt, ask)) {
    if (detail::holds_idly(ticket, ask.token)) release(tx, id, ask.token, halt->code);
    return {{"to", nullptr}};
  }
  ask.closed_ok = true;
  if (admit(ticket, ask, tx.db.now()) == Admission::holds && !detail::holds_idly(ticket, ask.token)) throw Halt(busy);
  first();
  if (const auto rejection = ticket.get<result::Wish>().rejection; !halt && rejection)
    halt = detail::rejection(*rejection, "the " + ticket.role + " agent");
  if (halt) detail::ask_permission(tx, ticket, *halt);

  const auto went = apply(tx, id, event::HandedOff{halt, detail::destination(tx.project, ticket, course)});
  if (halt && went.moves && !is_persons_review(*halt)) keep_evidence(tx, id, *halt);
  if (!halt && went.moves && tx.project.config.writes(ticket.role))
    store_result(tx, id, result::Fixed{std::ssize(notes(tx.project, id))});
  return {{"to", went.destination()}};
}

Json hand_off(const Job& job, const Handover& given) {
  const auto earlier = halt_of(job.record);
  auto halt = earlier;
  const bool reviews = given.rejection && (!earlier || job.ask.named);
  if (!halt || job.ask.named) {
    if (given.rejection && is_closed(job.ticket.stored))
      throw Halt(
          not_ready,
          fmt::format(
              "the ticket is {0}; ticket-set --status ready {1} reopens it{2}", job.ticket.stored, job.id(),
              job.ticket.stored == Status::done ? fmt::format(", and billhook revert {} undoes it", job.id()) : ""));
    if (given.rejection) halt = detail::rejection(*given.rejection, owner_name()).as_excused();
    if (!given.asked.text.empty()) halt = question_halt(given.asked, job.id());
  }
  Json went;
  job.project.transact([&](Transaction& tx) {
    went = hand_off(tx, job.id(), job.ask, halt, given.course, [&] {
      if (reviews && earlier) keep_evidence(tx, job.id(), *earlier);
      if (reviews) add_note(tx, job.id(), job.note("review", *given.rejection));
      detail::note_down(tx, job, given);
    });
  });
  return went;
}

}  // namespace billhook::ticket
