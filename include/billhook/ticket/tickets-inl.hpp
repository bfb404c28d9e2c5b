#pragma once
#include <billhook/ticket/tickets.hpp>

namespace billhook::ticket {
namespace detail {

constexpr std::string_view select_tickets = R"sql(
  SELECT id, seq, rev, title, body, status, role, priority, position, defer, open_blockers, attempts, max_attempts,
         handoffs, writer, parent, key, agent, model, cap, spent, own_check, base, start, reason, next, results, created, updated, effort, scope, funded,
         (SELECT group_concat(label, '
') FROM labels l WHERE l.ticket = id),
         (SELECT group_concat(blocker, ' ') FROM blockers b WHERE b.ticket = id),
         token, owner, until, kept, supervisor, worker, keeper, machine
  FROM tickets LEFT JOIN claims ON ticket = id WHERE )sql";

/// In a shared store a holder's machine comes first. Nothing is known of another machine's processes, nor of another
/// boot's, since that may be a machine that was started from the same disk image.
inline void read_holder(const Project& project, sys::ProcessId& process) {
  const auto end = process.text.rfind('\n');
  if (end == std::string::npos) return;
  static const auto boot = split(sys::self().text, ' ').at(0);
  process.text = process.text.starts_with(fmt::format("{}\n{} ", project.machine, boot)) ? process.text.substr(end + 1)
                                                                                         : "elsewhere";
}

inline std::vector<Ticket> select_with(Project& project, std::string_view where, const store::Values& values) {
  std::vector<Ticket> found;
  auto rows = project.db.query_with(std::string(select_tickets).append(where), values);
  for (;;) {
    Ticket t;
    Claim c;
    std::string status;
    std::string after;
    std::string labels;
    std::string scope;
    if (!rows.read(t.id, t.seq, t.rev, t.title, t.body, status, t.role, t.priority, t.position, t.defer,
                   t.open_blockers, t.attempts, t.max_attempts, t.handoffs, t.writer, t.parent, t.key, t.agent, t.model,
                   t.cap, t.spent, t.check, t.base, t.start, t.reason, t.next, t.results, t.created, t.updated,
                   t.effort, scope, t.funded, labels, after, c.token, c.owner, c.until, c.kept, c.supervisor, c.worker,
                   c.keeper, c.machine)) {
      return found;
    }
    t.stored = parse_status(status);
    t.labels = split(labels, '\n');
    t.scope = split(scope, '\n');
    for (auto& id : split(after, ' ')) t.after.push_back({std::move(id)});
    std::ranges::sort(t.labels);
    std::ranges::sort(t.after);
    t.loaded = project.db.now();
    if (!c.token.empty()) {
      for (auto* process : {&c.supervisor, &c.worker, &c.keeper}) read_holder(project, *process);
      t.hold = hold_of(c, t.loaded);
      t.claim = std::move(c);
    }
    found.push_back(std::move(t));
  }
}

std::vector<Ticket> select(Project& project, std::string_view where, const auto&... args) {
  return select_with(project, where, {store::to_value(args)...});
}

inline std::optional<Ticket> only(std::vector<Ticket> found) {
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

/// Visits the pages that `page_after(last, size)` gives. The first is small, since one ticket is often all that is
/// wanted.
void each_page(const auto& page_after, const Visit& visit) {
  Ticket last{.priority = -1};
  for (std::size_t size = 2;; size = std::min<std::size_t>(size * 8, 512)) {
    auto page = page_after(last, size);
    if (!std::ranges::all_of(page, visit) || page.size() < size) return;
    last = std::move(page.back());
  }
}

}  // namespace detail

std::optional<Ticket> find(Project& project, const TicketId& id) {
  return detail::only(detail::select(project, "id = ?1", id));
}

std::optional<Ticket> find_by_key(Project& project, const std::string& key) {
  return detail::only(detail::select(project, "key = ?1", key));
}

Ticket load(Project& project, const TicketId& id) {
  auto found = find(project, id);
  if (!found) throw Halt(unknown, fmt::format("there is no ticket {}; ticket-list --all shows them", id));
  return std::move(*found);
}

void each_ready(Project& project, const Visit& visit) {
  const auto at = project.db.now();
  const auto page_after = [&](const Ticket& last, std::size_t size) {
    return detail::select(project,
                          "status = 'ready' AND open_blockers = 0 AND (priority, position) > (?1, ?2) AND (defer IS "
                          "NULL OR defer <= ?3) ORDER BY priority, position LIMIT ?4",
                          last.priority, last.position, at, size);
  };
  detail::each_page(page_after, [&](const Ticket& ticket) { return ticket.hold != Hold::none || visit(ticket); });
}

void each_stored(Project& project, const std::vector<Status>& statuses, const Visit& visit) {
  // The index finds the tickets at once; the pages then fetch them by number.
  std::vector<std::int64_t> seqs;
  for (const auto status : statuses) {
    std::ranges::copy(project.db.column<std::int64_t>("SELECT seq FROM tickets WHERE status = ?1", to_string(status)),
                      std::back_inserter(seqs));
  }
  sort_unique(seqs);
  each_numbered(project, seqs, visit);
}

void each_numbered(Project& project, const std::vector<std::int64_t>& seqs, const Visit& visit) {
  constexpr std::size_t page_size = 32;
  std::string marks = "?1";
  for (std::size_t i = 2; i <= page_size; ++i) marks += fmt::format(", ?{}", i);
  for (std::size_t first = 0; first < seqs.size(); first += page_size) {
    const auto wanted = std::span(seqs).subspan(first, std::min(page_size, seqs.size() - first));
    store::Values values(page_size, std::int64_t{0});
    std::ranges::copy(wanted, values.begin());
    const auto page = detail::select_with(project, fmt::format("seq IN ({})", marks), values);
    for (const auto seq : wanted) {
      if (const auto ticket = std::ranges::find(page, seq, &Ticket::seq); ticket != page.end() && !visit(*ticket))
        return;
    }
  }
}

std::vector<Ticket> funded_by(Project& project, const TicketId& id) {
  return detail::select(project, "parent = ?1 AND funded = 1 ORDER BY seq", id);
}

std::vector<Ticket> funders_of(Project& project, const Ticket& ticket) {
  std::vector<Ticket> funders;
  for (auto at = ticket; at.funded && !at.parent.empty(); funders.push_back(at)) at = load(project, at.parent);
  return funders;
}

std::vector<Ticket> claimed(Project& project) {
  return detail::select(project, "id IN (SELECT ticket FROM claims) ORDER BY seq");
}

std::map<Status, std::int64_t> census(Project& project) {
  std::map<Status, std::int64_t> counts;
  const auto count = [&](const std::string& where, const auto&... args) {
    return project.db.one<std::int64_t>("SELECT count(*) FROM tickets WHERE " + where, args...).value_or(0);
  };
  for (const auto status :
       {Status::review, Status::waiting, Status::failed, Status::held, Status::draft, Status::done, Status::dropped}) {
    counts[status] = count("status = ?1", to_string(status));
  }
  counts[Status::blocked] = count("status = 'ready' AND open_blockers > 0");
  project.db
      .query(
          "SELECT count(*), count(*) FILTER (WHERE defer > ?1) FROM tickets WHERE status = 'ready' AND open_blockers = "
          "0",
          project.db.now())
      .read(counts[Status::ready], counts[Status::deferred]);
  counts[Status::ready] -= counts[Status::deferred];
  counts[Status::active] = 0;
  for (auto& ticket : claimed(project)) {
    ++counts[ticket.status()];
    ticket.hold = Hold::none;
    --counts[ticket.status()];
  }
  return counts;
}

void insert(Project& project, const Ticket& t) {
  project.db.run(R"sql(
    INSERT INTO tickets (seq, id, rev, title, body, status, role, priority, position, defer, open_blockers, parent, key, agent, model,
                         cap, own_check, base, start, reason, next, created, updated, effort, scope, funded)
    VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6, ?7, ?1, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?20, ?21, ?22, ?23))sql",
                 t.seq, t.id, t.title, t.body, to_string(t.stored), t.role, t.priority, t.defer, t.open_blockers,
                 t.parent, t.key, t.agent, t.model, t.cap, t.check, t.base, t.start, t.reason, t.next, project.db.now(),
                 t.effort, terminated(t.scope, '\n'), t.funded);
  for (const auto& label : t.labels) project.db.run("INSERT INTO labels VALUES (?1, ?2)", t.id, label);
  for (const auto& blocker : t.after) project.db.run("INSERT INTO blockers VALUES (?1, ?2)", t.id, blocker);
  project.log("added", t.id, {{"title", t.title}});
}

void update(Project& project, const Ticket& t) {
  project.db.run(R"sql(
    UPDATE tickets SET title = ?2, body = ?3, priority = ?4, position = ?5, defer = ?6, attempts = ?7, max_attempts = ?8, handoffs = ?9,
                       parent = ?10, key = ?11, agent = ?12, model = ?13, cap = ?14, own_check = ?15, base = ?16, start = ?17, updated = ?18, effort = ?19, scope = ?20
    WHERE id = ?1)sql",
                 t.id, t.title, t.body, t.priority, t.position, t.defer, t.attempts, t.max_attempts, t.handoffs,
                 t.parent, t.key, t.agent, t.model, t.cap, t.check, t.base, t.start, project.db.now(), t.effort,
                 terminated(t.scope, '\n'));
}

void move(Project& project, const Ticket& ticket, const Move& to) {
  project.db.run(
      "UPDATE tickets SET status = ?2, role = ?3, reason = ?4, next = ?5, rev = rev + 1, updated = ?6 WHERE id = ?1",
      ticket.id, to_string(to.status), to.role, to.reason, to.next, project.db.now());
  project.log(to_string(to.status), ticket.id,
              {{"title", ticket.title}, {"role", to.role}, {"reason", or_null(to.reason)}, {"next", or_null(to.next)}});
  if ((ticket.stored == Status::done) != (to.status == Status::done)) {
    project.db.run(
        "UPDATE tickets SET open_blockers = open_blockers + ?2 WHERE id IN (SELECT ticket FROM blockers WHERE blocker "
        "= ?1)",
        ticket.id, to.status == Status::done ? -1 : 1);
  }
  if (to.status == Status::ready && ticket.open_blockers > 0) strand_if_blocker_dropped(project, ticket.id);
  if (to.status != Status::dropped) return;
  for (const auto& id : project.db.column<TicketId>("SELECT ticket FROM blockers WHERE blocker = ?1", ticket.id))
    strand_if_blocker_dropped(project, id);
}

void strand_if_blocker_dropped(Project& project, const TicketId& id) {
  const auto dropped = project.db.one<TicketId>(
      "SELECT blocker FROM blockers CROSS JOIN tickets WHERE id = blocker AND ticket = ?1 AND status = 'dropped'", id);
  if (!dropped) return;
  if (const auto ticket = load(project, id); ticket.stored == Status::ready) {
    move(project, ticket,
         {Status::waiting, ticket.role, fmt::format("its blocker {} was dropped", *dropped),
          fmt::format("ticket-set --no-after {} --status ready {}", *dropped, id)});
  }
}

void store_result(Project& project, const TicketId& id, const std::string& key, const Json& value) {
  auto results =
      parse_json(project.db.one<std::string>("SELECT results FROM tickets WHERE id = ?1", id).value_or("{}"));
  if (member(results, key) == value) return;
  results[key] = value;
  if (value.is_null()) results.erase(key);
  project.db.run("UPDATE tickets SET results = ?2, updated = ?3 WHERE id = ?1", id, dump(results), project.db.now());
}

}  // namespace billhook::ticket
