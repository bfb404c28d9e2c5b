#pragma once
#include <billhook/sys/secrets.hpp>
#include <billhook/ticket/edit.hpp>

namespace billhook::ticket {

bool Edit::is_grooming() const {
  const Fields allowed{
      .title = fields.title, .body = fields.body, .priority = fields.priority, .labels = fields.labels};
  return fields == allowed && no_after.empty() && before.empty() && !attempts && links.empty() && no_links.empty();
}

namespace detail {

inline Ticket must_find(Project& project, const TicketId& id, std::string_view flag) {
  auto found = find(project, id);
  if (!found) fail("{} names no ticket: {}; ticket-list --all shows them", flag, id);
  return std::move(*found);
}

inline void check_blockers(Project& project, const Ticket& was, const Ticket& ticket) {
  for (const auto& blocker : ticket.after) {
    if (contains(was.after, blocker)) continue;
    must_find(project, blocker, "--after");
    if (const auto loop = way(project, Edge::blocker, blocker, ticket.id); !loop.empty()) {
      fail("that would make a loop of blockers: {} -> {}; take one back with --no-after", ticket.id,
           fmt::join(loop, " -> "));
    }
  }
}

inline void check_relations(Project& project, const Ticket& was, const Ticket& ticket) {
  if (ticket.parent != was.parent && !ticket.parent.empty()) {
    must_find(project, ticket.parent, "--parent");
    if (const auto loop = way(project, Edge::parent, ticket.parent, ticket.id); !loop.empty()) {
      fail("that would make a loop of parents: {} -> {}; take one back with --parent none", ticket.id,
           fmt::join(loop, " -> "));
    }
  }
  if (const auto other = ticket.key ? find_by_key(project, *ticket.key) : std::nullopt;
      other && other->id != ticket.id) {
    fail("ticket {} has that key; choose another", other->id);
  }
  if ((ticket.base != was.base || ticket.start != was.start) && was.find<result::Cut>()) {
    sys::say(fmt::format("{0} is cut already; the change takes effect when it starts over: wt-cut --restart {0}",
                         ticket.id));
  }
}

inline void place_before(Transaction& tx, Ticket& ticket, const TicketId& id) {
  const auto other = must_find(tx.project, id, "--before");
  if (other.id == ticket.id) return;
  make_room_before(tx, other.position);
  ticket.priority = other.priority;
  ticket.position = other.position - 1;
}

}  // namespace detail

void require_current(const Job& job) {
  if (!job.token().empty() && !job.ticket.is_held_by(job.token())) throw Halt(claim_lost);
  if (job.token().empty() && job.ask.rev && job.ask.rev != job.ticket.rev)
    throw Halt(stale, "the ticket has moved on since the record was made; list it again");
}

Ticket edit(Transaction& tx, const TicketId& id, const Edit& change) {
  auto& project = tx.project;
  auto was = load(project, id);
  if (!change.expected_text.empty() && change.expected_text != text_hash(was))
    throw Halt(stale, "someone has changed its title or body meanwhile; read it again");
  auto ticket = was;
  set_fields(change.fields, ticket, project.config);
  std::erase_if(ticket.labels, [&](const auto& label) { return contains(change.no_labels, label); });
  for (const auto& blocker : detail::parse_ids(change.no_after)) std::erase(ticket.after, blocker);
  if (!change.before.empty()) detail::place_before(tx, ticket, parse_id(change.before));
  detail::check_relations(project, was, ticket);
  detail::check_blockers(project, was, ticket);
  update(tx, was, ticket);

  const bool status_given = change.fields.status || change.fields.draft;
  const event::Set set{status_given ? std::optional(ticket.stored) : std::nullopt, ticket.role, change.attempts};
  if (!apply(tx, id, set).moves) tx.log("changed", id, {{"by", owner_name()}});
  strand_if_blocker_dropped(tx, id);
  set_links(tx, id, change.links, change.no_links);  // Last, since other stores cannot be rolled back.
  return was;
}

void edit(const Job& job, Edit change) {
  if (job.inside && !change.is_grooming())
    fail("inside a run only title, body, priority and labels can be changed; leave the rest to a person");
  for (auto* text : {&change.fields.title, &change.fields.body}) {
    if (job.inside && *text) *text = sys::masked(**text);
  }
  require_current(job);
  Ticket was;
  job.project.transact([&](Transaction& tx) {
    require_verdict_current(load(job.project, job.id()), job.ask);
    was = edit(tx, job.id(), change);
    if (job.inside && (change.fields.title || change.fields.body))
      add_note(tx, job.id(), job.note("note", "I rewrote the ticket's title or body."));
  });
  nudge_keeper(was);
  const auto is = load(job.project, job.id());
  if (was.hold == Hold::live && !is.claim)
    sys::progress(fmt::format("{}: what was running is stopped; its work is kept", is.id));
  if (was.stored == Status::done && is.stored == Status::dropped && was.find<result::Land>())
    sys::say(fmt::format(
        "{0}: it has landed, and the base keeps its change; to undo that, set it done and run billhook revert {0}",
        is.id));
}

}  // namespace billhook::ticket
