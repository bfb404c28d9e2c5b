#pragma once
#include <billhook/ticket/transition.hpp>

namespace billhook::ticket {

namespace detail {

/// The work goes back to an agent, so what vouched for it ends, and its pull request is due another look.
inline void reopen_work(Transaction& tx, const Ticket& ticket) {
  erase_result<result::Review, result::PutOff>(tx, ticket.id);
  if (auto pull = ticket.find<result::Pull>()) {
    pull->attempt.reset();
    store_result(tx, ticket.id, *pull);
  }
}

/// Those that follow need no agent unless that fails, and then return to review.
inline void tell_stacked(Transaction& tx, const Ticket& blocker) {
  const auto commit = blocker.find<result::Commit>();
  for (const auto& id : commit ? dependants(tx.project, blocker.id) : std::vector<TicketId>{}) {
    const bool was_finished = stored_status(tx.project, id) == Status::review;
    if (const auto next = apply(tx, id, event::BlockerReworked{blocker.id, commit->sha}); next.moves && was_finished) {
      store_result(tx, id, result::PutOff{next.attempts});
      store_result(tx, id, result::Wish{.to = "review"});
    }
  }
}

}  // namespace detail

Transition apply(Transaction& tx, const TicketId& id, const Event& event) {
  const auto was = load(tx.project, id);
  const auto decision = decide(was, event, tx.project.config);
  if (const auto* refusal = std::get_if<Halt>(&decision)) throw Halt(*refusal);
  auto to = std::get<Transition>(decision);

  if (to.claim == ClaimFate::revoked) halt_if_landing(tx.project, id);
  if (was.claim && to.claim != ClaimFate::kept)
    release(tx, id, was.claim->token, to.claim == ClaimFate::revoked ? "revoked" : "");

  const auto* handed = std::get_if<event::HandedOff>(&event);
  std::string_view kept;
  if (to.status == Status::waiting && to.why.cause.text == question.code) kept = result::Question::spec.key;
  // Work that is put off goes on without its agent, which could not wish again.
  if (handed != nullptr && to.status == Status::ready && !to.moves && was.find<result::PutOff>())
    kept = result::Wish::spec.key;
  if (to.lapses) lapse(tx, id, *to.lapses, kept);
  if (was.stored == Status::done && to.status != Status::done) erase_result<result::OwnChange>(tx, id);
  if (to.moves && handed != nullptr && handed->halt && handed->halt->kind == Kind::again) detail::reopen_work(tx, was);
  if (to.moves && to.status != Status::ready) erase_result<result::Resolving>(tx, id);
  if (to.moves && was.stored == Status::review && std::holds_alternative<event::BlockerDropped>(event))
    store_result(tx, id, result::PutOff{to.attempts});

  const auto state = [](auto& t) { return std::tie(t.stored, t.role, t.why, t.attempts, t.max_attempts, t.handoffs); };
  auto ticket = was;
  state(ticket) = std::tie(to.status, to.role, to.why, to.attempts, to.max_attempts, to.handoffs);
  ticket.rev += to.moves ? 1 : 0;
  if (to.moves || state(ticket) != state(was)) store_state(tx, was, ticket);

  if (handed != nullptr)
    tx.log("handoff", id, {{"to", to.destination()}, {"code", handed->halt ? Json(handed->halt->code) : Json()}});
  if (!to.moves) return to;
  tx.log(to_string(to.status), id,
         {{"title", was.title},
          {"role", to.role},
          {"cause", or_null(to.why.cause.text)},
          {"reason", or_null(to.why.reason)},
          {"next", or_null(to.why.next)}});

  if (to.status == Status::ready && was.open_blockers > 0) strand_if_blocker_dropped(tx, id);
  if (to.status == Status::review && tx.project.config.queue.stack) detail::tell_stacked(tx, was);
  if (to.status == Status::dropped) {
    for (const auto& dependant : dependants(tx.project, id)) apply(tx, dependant, event::BlockerDropped{id});
  }
  return to;
}

void strand_if_blocker_dropped(Transaction& tx, const TicketId& id) {
  if (const auto blocker = dropped_blocker(tx.project, id)) apply(tx, id, event::BlockerDropped{*blocker});
}

}  // namespace billhook::ticket
