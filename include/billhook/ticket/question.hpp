#pragma once
// What a ticket waits for once its agent has ended: a person's answer, or its children.
#include <billhook/sys/secrets.hpp>
#include <billhook/ticket/job.hpp>
#include <billhook/ticket/transition.hpp>

namespace billhook::ticket {

constexpr HaltCode children_pending{"children-pending", Kind::later, "the ticket has children that are not done"};

using result::Question;

/// With its numbered choices.
std::string spelled(const Question& asked);
Halt question_halt(const Question& asked, const TicketId& id);

/// Notes it on the ticket, and then on the parent that pays for that.
void note_upward(Transaction& tx, const Ticket& ticket, Note note);

void ask_question(Transaction& tx, const TicketId& id, Question asked, Note by);

/// From now on this process masks the values of the variables that were asked for on the ticket.
void mask_asked_secrets(const Ticket& ticket);

/// Halts, with `run` as the result, if the agent asked a question or has children to wait for.
void halt_if_waiting(const Job& job, const result::Agent& run);

/// Counted from 1. Fails if its question has no such choice.
std::string choice_of(const Ticket& ticket, std::int64_t number);

/// Stores the answer and makes the ticket ready. An `author` on a tracker has only text, so their number picks that
/// choice, unless the choices have numbers in them.
Json answer(const Job& job, std::string text, const std::string& author = {});

}  // namespace billhook::ticket
