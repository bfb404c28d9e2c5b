#pragma once
#include <billhook/sys/secrets.hpp>
#include <billhook/ticket/filing.hpp>
#include <billhook/ticket/question.hpp>

namespace billhook::ticket {

bool are_family(Project& project, const TicketId& one, const TicketId& other) {
  const auto funder = [&](const TicketId& id) {
    const auto ticket = find(project, id);
    return ticket && ticket->funded ? ticket->parent : TicketId{};
  };
  return funder(one) == other || funder(other) == one || (!funder(one).empty() && funder(one) == funder(other));
}

Filing::Filing(Project& project, const EnclosingRun& run)
    : project_(project), run_(run), own_(load(project, run.ticket)) {
  if (!own_.is_held_by(run.token)) throw Halt(claim_lost);
}

void Filing::vet(Ticket& ticket, std::vector<Note>& notes) const {
  if (!ticket.check.empty() || ticket.cap || !ticket.contest.empty())
    fail("inside a run a ticket cannot be given a check, a budget or a contest; leave those out");
  if (project_.config.delivers(ticket.role))
    fail("inside a run a ticket cannot be given the {} role; leave that out", ticket.role);
  mask_asked_secrets(own_);
  for (auto* text : {&ticket.title, &ticket.body}) *text = sys::masked(*text);
  const auto origin = fmt::format("filed by the {} agent of ticket {}, in run {}", run_.role, own_.id, run_.run);
  notes = {{.author = run_.role + " on ticket " + own_.id.text, .text = origin, .source = "agent"}};
  ticket.funded = ticket.parent == own_.id && ticket.stored != Status::draft;
  if (!ticket.funded) {
    ticket.stored = Status::draft;
    ticket.why = {cause::filed, origin};
    return;
  }
  // Another role's work may be reviewed less than the filer's own.
  if (project_.config.writes(run_.role) && ticket.role != run_.role && ticket.role != "plan")
    fail("a child of yours can have only the role {} or plan; give it one of those", run_.role);
  const auto& limits = project_.config.queue;
  if (std::ssize(funders_of(project_, own_)) >= limits.max_depth)
    fail("children go {} deep at most (queue.max_depth); do this ticket's work in it", limits.max_depth);
  if (!is_closed(ticket.stored)) ticket.stored = Status::ready;
  ticket.base = own_.base;
  ticket.start.clear();
  ticket.scope = own_.scope.empty() ? ticket.scope : own_.scope;
  ticket.priority = std::max(ticket.priority, own_.priority);
}

void Filing::adopt(Transaction& tx) const {
  const auto children = funded_by(project_, own_.id);
  const auto most = project_.config.queue.max_children;
  if (std::ssize(children) > most)
    fail("a ticket has {} children at most (queue.max_children); make fewer, larger ones", most);
  for (const auto& child : children) {
    if (contains(own_.after, child.id) || is_closed(child.stored)) continue;
    for (const auto& blocker : child.after) {
      if (std::ranges::find(children, blocker, &Ticket::id) == children.end())
        fail("a child can wait only for its siblings, and {} is none; leave it out", blocker);
    }
    add_blocker(tx, own_.id, child);
  }
}

}  // namespace billhook::ticket
