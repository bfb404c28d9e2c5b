#pragma once
#include <deque>
#include <billhook/ticket/stacking.hpp>
#include <billhook/ticket/tickets.hpp>

namespace billhook::ticket {
namespace detail {

constexpr std::string_view select_tickets = R"sql(
  SELECT id, seq, rev, title, body, status, role, priority, position, defer, open_blockers, attempts, max_attempts,
         handoffs, writer, parent, key, agent, model, cap, spent, own_check, base, start, reason, next, results, created, updated, effort, scope, funded,
         cause, contest,
         CASE WHEN status = 'ready' AND open_blockers > 0 AND NOT EXISTS (
           SELECT 1 FROM blockers e CROSS JOIN tickets b
           WHERE e.ticket = tickets.id AND b.id = e.blocker AND b.status NOT IN ('review', 'done')) THEN 1 ELSE 0 END,
         (SELECT group_concat(label, '
') FROM labels l WHERE l.ticket = id),
         (SELECT group_concat(blocker, ' ') FROM blockers b WHERE b.ticket = id),
         token, owner, until, kept, supervisor, worker, keeper, machine
  FROM tickets LEFT JOIN claims ON ticket = id WHERE )sql";

/// In a shared store a holder's machine comes first, and nothing is known of another machine's processes. Another boot
/// of this one may be a live copy of its disk image. That would renew its claim, so it has ended if it has been
/// `silent` for a minute, and since before this boot.
inline void read_holder(const Project& project, sys::ProcessId& process, Duration silent) {
  const auto end = process.text.rfind('\n');
  if (end == std::string::npos) return;
  static const auto boot = split(sys::self().text, ' ').at(0);
  const auto uptime = [] {
    return std::chrono::seconds(
        parse_integer(split(sys::read_file("/proc/uptime").value_or("0"), '.').at(0)).value_or(0));
  };
  const bool is_known = process.text.starts_with(project.machine.text + "\n") &&
                        (process.text.substr(end + 1).starts_with(boot + " ") || (silent > 1min && silent > uptime()));
  process.text = is_known ? process.text.substr(end + 1) : "elsewhere";
}

inline std::vector<Ticket> select_with(Project& project, std::string_view where, const store::Values& values,
                                       std::size_t expected = 1) {
  std::vector<Ticket> found;
  found.reserve(expected + 1);
  auto rows = project.db.query_with(std::string(select_tickets).append(where), values);
  const Ticket blank{.loaded = project.db.now()};
  for (;;) {
    auto& t = found.emplace_back(blank);
    Claim c;
    std::string status;
    std::string after;
    std::string labels;
    std::string scope;
    if (!rows.read(t.id, t.seq, t.rev, t.title, t.body, status, t.role, t.priority, t.position, t.defer,
                   t.open_blockers, t.attempts, t.max_attempts, t.handoffs, t.writer, t.parent, t.key, t.agent, t.model,
                   t.cap, t.spent, t.check, t.base, t.start, t.why.reason, t.why.next, t.results, t.created, t.updated,
                   t.effort, scope, t.funded, t.why.cause, t.contest, t.may_stack, labels, after, c.token, c.owner,
                   c.until, c.kept, c.supervisor, c.worker, c.keeper, c.machine)) {
      found.pop_back();
      break;
    }
    t.stored = parse_status(status);
    t.labels = split(labels, '\n');
    t.scope = split(scope, '\n');
    for (auto& id : split(after, ' ')) t.after.push_back({std::move(id)});
    std::ranges::sort(t.labels);
    std::ranges::sort(t.after);
    if (!c.token.empty()) {
      for (auto* process : {&c.supervisor, &c.worker, &c.keeper})
        read_holder(project, *process, t.loaded - (c.until - project.config.lease));
      t.hold = hold_of(c, t.loaded);
      t.claim = std::move(c);
    }
  }
  for (auto& t : found) t.may_stack = t.may_stack && !blockers_to_stack_on(project, t).empty();
  return found;
}

/// Only a ticket that waits for one in review can be stacked.
constexpr std::string_view is_behind_review = R"sql(
  id IN (SELECT e.ticket FROM tickets b CROSS JOIN blockers e WHERE b.status = 'review' AND e.blocker = b.id))sql";

/// Where a ticket stands in the queue.
using Rank = std::pair<std::int64_t, std::int64_t>;

inline Rank rank_of(const Ticket& ticket) { return {ticket.priority, ticket.position}; }

inline std::map<Rank, TicketId> behind_review(Project& project) {
  std::map<Rank, TicketId> found;
  if (!project.config.queue.stack) return found;
  // The || keeps SQLite from going through all the ready tickets by their index.
  auto rows = project.db.query(
      fmt::format("SELECT priority, position, id FROM tickets WHERE status || '' = 'ready' AND {}", is_behind_review));
  Rank rank;
  for (TicketId id; rows.read(rank.first, rank.second, id);) found.emplace(rank, id);
  return found;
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
  for (std::size_t size = 2;; size = std::min<std::size_t>(size * 8, 128)) {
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
    return detail::select_with(
        project,
        "status = 'ready' AND open_blockers = 0 AND (priority, position) > (?1, ?2) AND (defer IS "
        "NULL OR defer <= ?3) ORDER BY priority, position LIMIT ?4",
        {last.priority, last.position, store::to_value(at), store::to_value(size)}, size);
  };
  auto stacked = detail::behind_review(project);
  bool wanted = true;
  const auto visit_stacked = [&](std::optional<detail::Rank> before) {
    while (wanted && !stacked.empty() && (!before || stacked.begin()->first < *before)) {
      const auto ticket = load(project, stacked.extract(stacked.begin()).mapped());
      wanted = !ticket.may_stack || ticket.status() != Status::ready || visit(ticket);
    }
  };
  detail::each_page(page_after, [&](const Ticket& ticket) {
    visit_stacked(detail::rank_of(ticket));
    return wanted = wanted && (ticket.hold != Hold::none || visit(ticket));
  });
  visit_stacked(std::nullopt);
}

void each_stored(Project& project, const std::vector<Status>& statuses, Order order, const Visit& visit) {
  // The index finds the tickets at once; the pages then fetch them by number.
  constexpr std::array orders{"", " ORDER BY priority, position", " ORDER BY updated DESC, seq DESC"};
  auto seqs = project.db.column<std::int64_t>(fmt::format("SELECT seq FROM tickets WHERE status IN ('{}'){}",
                                                          fmt::join(statuses, "', '"),
                                                          orders.at(static_cast<std::size_t>(order))));
  if (order == Order::added) std::ranges::sort(seqs);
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

std::vector<Ticket> children_of(Project& project, const TicketId& id) {
  return detail::select(project, "parent = ?1 ORDER BY priority, position", id);
}

std::vector<Ticket> resolving(Project& project) {
  auto found = detail::select(project, "status = 'ready' AND results LIKE ?1",
                              fmt::format("%\"{}\":%", result::Resolving::spec.key));
  std::erase_if(found, [](const Ticket& ticket) { return !ticket.find<result::Resolving>(); });
  return found;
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
  for (const auto status : needing_a_person) counts[status] = count_stored(project, status);
  for (const auto status : {Status::done, Status::dropped}) counts[status] = count_stored(project, status);
  project.db.query("SELECT count(*) FROM tickets WHERE status = 'ready' AND open_blockers > 0")
      .read(counts[Status::blocked]);
  project.db
      .query(
          "SELECT count(*), count(*) FILTER (WHERE defer > ?1) FROM tickets WHERE status = 'ready' AND open_blockers = "
          "0",
          project.db.now())
      .read(counts[Status::ready], counts[Status::deferred]);
  counts[Status::ready] -= counts[Status::deferred];
  for (const auto& [rank, id] : detail::behind_review(project)) {
    auto ticket = load(project, id);
    ticket.hold = Hold::none;
    if (!ticket.may_stack) continue;
    --counts[Status::blocked];
    ++counts[ticket.status()];
  }
  counts[Status::active] = 0;
  for (auto& ticket : claimed(project)) {
    ++counts[ticket.status()];
    ticket.hold = Hold::none;
    --counts[ticket.status()];
  }
  return counts;
}

std::int64_t count_stored(Project& project, Status status) {
  return project.db.one<std::int64_t>("SELECT count(*) FROM tickets WHERE status = ?1", to_string(status)).value_or(0);
}

std::optional<Status> stored_status(Project& project, const TicketId& id) {
  const auto word = project.db.one<std::string>("SELECT status FROM tickets WHERE id = ?1", id);
  return word ? std::optional(parse_status(*word)) : std::nullopt;
}

std::optional<Ticket> lock_next_ready(Transaction& tx, const Ticket& last, const std::string& role,
                                      const Strings& labels) {
  store::Values values{last.priority, last.position, store::to_value(tx.db.now()), tx.db.machine().text};
  const auto bound = [&](const std::string& value) {
    values.emplace_back(value);
    return fmt::format("?{}", values.size());
  };
  std::string sql = R"sql(
    SELECT id FROM tickets
    WHERE status = 'ready' AND (priority, position) > (?1, ?2) AND (defer IS NULL OR defer <= ?3)
      AND NOT EXISTS (SELECT 1 FROM claims WHERE ticket = id AND until > ?3
                                             AND (machine != ?4 OR supervisor || worker || keeper = ''))
      AND NOT EXISTS (SELECT 1 FROM intents WHERE ticket = id))sql";
  if (!role.empty()) sql += " AND role = " + bound(role);
  for (const auto& label : labels)
    sql += fmt::format(" AND EXISTS (SELECT 1 FROM labels WHERE ticket = id AND label = {})", bound(label));
  const auto best = [&](std::string_view which) -> std::optional<Ticket> {
    TicketId id;
    const auto query =
        fmt::format("{} AND {} ORDER BY priority, position LIMIT 1{}", sql, which, tx.db.skipping_locked());
    if (!tx.db.query_with(query, values).read(id)) return std::nullopt;
    return load(tx.project, id);
  };
  const auto free = best("open_blockers = 0");
  const auto stacked = tx.project.config.queue.stack ? best(detail::is_behind_review) : std::nullopt;
  return stacked && (!free || detail::rank_of(*stacked) < detail::rank_of(*free)) ? stacked : free;
}

std::vector<TicketId> dependants(Project& project, const TicketId& id) {
  return project.db.column<TicketId>("SELECT ticket FROM blockers WHERE blocker = ?1", id);
}

std::optional<TicketId> dropped_blocker(Project& project, const TicketId& id) {
  return project.db.one<TicketId>(
      "SELECT blocker FROM blockers CROSS JOIN tickets WHERE id = blocker AND ticket = ?1 AND status = 'dropped'", id);
}

std::vector<TicketId> way(Project& project, Edge edge, const TicketId& from, const TicketId& to) {
  const auto* sql = edge == Edge::blocker ? "SELECT blocker FROM blockers WHERE ticket = ?1"
                                          : "SELECT parent FROM tickets WHERE id = ?1 AND parent != ''";
  std::map<TicketId, TicketId> came_from{{from, {}}};
  for (std::deque<TicketId> queue{from}; !queue.empty() && !came_from.contains(to); queue.pop_front()) {
    for (const auto& next : project.db.column<TicketId>(sql, queue.front())) {
      if (came_from.emplace(next, queue.front()).second) queue.push_back(next);
    }
  }
  std::vector<TicketId> steps;
  for (auto at = to; came_from.contains(at); at = came_from.at(at)) steps.push_back(at);
  std::ranges::reverse(steps);
  return steps;
}

std::int64_t last_seq(Project& project) {
  return project.db.one<std::int64_t>("SELECT max(seq) FROM tickets").value_or(0);
}

void insert(Transaction& tx, const Ticket& t) {
  tx.run(R"sql(
    INSERT INTO tickets (seq, id, rev, title, body, status, role, priority, position, defer, open_blockers, parent, key,
                         agent, model, cap, own_check, base, start, reason, next, created, updated, effort, scope, funded,
                         cause, contest)
    VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6, ?7, ?1, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?20, ?21,
            ?22, ?23, ?24, ?25))sql",
         t.seq, t.id, t.title, t.body, to_string(t.stored), t.role, t.priority, t.defer, t.open_blockers, t.parent,
         t.key, t.agent, t.model, t.cap, t.check, t.base, t.start, t.why.reason, t.why.next, tx.db.now(), t.effort,
         terminated(t.scope, '\n'), t.funded, t.why.cause, t.contest);
  for (const auto& label : t.labels) tx.run("INSERT INTO labels VALUES (?1, ?2)", t.id, label);
  for (const auto& blocker : t.after) tx.run("INSERT INTO blockers VALUES (?1, ?2)", t.id, blocker);
  tx.log("added", t.id, {{"title", t.title}});
}

void update(Transaction& tx, const Ticket& was, const Ticket& t) {
  tx.run(R"sql(
    UPDATE tickets SET title = ?2, body = ?3, priority = ?4, position = ?5, defer = ?6, parent = ?7, key = ?8, agent = ?9,
                       model = ?10, cap = ?11, own_check = ?12, base = ?13, start = ?14, updated = ?15, effort = ?16,
                       scope = ?17, funded = CASE WHEN parent = ?7 THEN funded ELSE 0 END
    WHERE id = ?1)sql",
         t.id, t.title, t.body, t.priority, t.position, t.defer, t.parent, t.key, t.agent, t.model, t.cap, t.check,
         t.base, t.start, tx.db.now(), t.effort, terminated(t.scope, '\n'));
  if (t.labels != was.labels) {
    tx.run("DELETE FROM labels WHERE ticket = ?1", t.id);
    for (const auto& label : t.labels) tx.run("INSERT INTO labels VALUES (?1, ?2)", t.id, label);
  }
  if (t.after == was.after) return;
  tx.run("DELETE FROM blockers WHERE ticket = ?1", t.id);
  for (const auto& blocker : t.after) tx.run("INSERT INTO blockers VALUES (?1, ?2)", t.id, blocker);
  tx.run(R"sql(
    UPDATE tickets SET open_blockers =
      (SELECT count(*) FROM blockers CROSS JOIN tickets b WHERE b.id = blocker AND ticket = ?1 AND b.status != 'done')
    WHERE id = ?1)sql",
         t.id);
}

void store_state(Transaction& tx, const Ticket& was, const Ticket& t) {
  tx.run(R"sql(
    UPDATE tickets SET status = ?2, role = ?3, cause = ?4, reason = ?5, next = ?6, rev = ?7, attempts = ?8,
                       max_attempts = ?9, handoffs = ?10, updated = ?11
    WHERE id = ?1)sql",
         t.id, to_string(t.stored), t.role, t.why.cause, t.why.reason, t.why.next, t.rev, t.attempts, t.max_attempts,
         t.handoffs, tx.db.now());
  if ((was.stored == Status::done) == (t.stored == Status::done)) return;
  tx.run(R"sql(
    UPDATE tickets SET open_blockers = open_blockers + ?2
    WHERE id IN (SELECT ticket FROM blockers WHERE blocker = ?1))sql",
         t.id, t.stored == Status::done ? -1 : 1);
}

void add_blocker(Transaction& tx, const TicketId& id, const Ticket& blocker) {
  tx.run("INSERT INTO blockers VALUES (?1, ?2)", id, blocker.id);
  if (blocker.stored != Status::done) tx.run("UPDATE tickets SET open_blockers = open_blockers + 1 WHERE id = ?1", id);
}

void clear_parent(Transaction& tx, const TicketId& id) { tx.run("UPDATE tickets SET parent = '' WHERE id = ?1", id); }

void make_room_before(Transaction& tx, std::int64_t position) {
  tx.run("UPDATE tickets SET position = position - 1 WHERE position < ?1", position);
}

void set_writer(Transaction& tx, const TicketId& id) { tx.run("UPDATE tickets SET writer = role WHERE id = ?1", id); }

void add_spent(store::Transaction& tx, const TicketId& id, Money amount) {
  tx.run(R"sql(
    WITH RECURSIVE payers (id) AS (
      SELECT id FROM tickets WHERE id = ?1 UNION SELECT parent FROM tickets JOIN payers USING (id) WHERE funded = 1)
    UPDATE tickets SET spent = spent + ?2 WHERE id IN (SELECT id FROM payers))sql",
         id, amount);
}

namespace detail {

inline void change_results(Transaction& tx, const TicketId& id, const std::function<void(Json&)>& change) {
  const auto was = parse_json(tx.db.one<std::string>("SELECT results FROM tickets WHERE id = ?1", id).value_or("{}"));
  auto results = was;
  change(results);
  if (results != was)
    tx.run("UPDATE tickets SET results = ?2, updated = ?3 WHERE id = ?1", id, dump(results), tx.db.now());
}

}  // namespace detail

void store_json(Transaction& tx, const TicketId& id, std::string_view key, const Json& value) {
  detail::change_results(tx, id, [&](Json& results) {
    results[key] = value;
    if (value.is_null()) results.erase(key);
  });
}

void lapse(Transaction& tx, const TicketId& id, result::Lifetime lifetime, std::string_view kept) {
  detail::change_results(tx, id, [&](Json& results) {
    for (const auto& spec : result::specs()) {
      if (spec.lifetime <= lifetime && spec.key != kept) results.erase(spec.key);
    }
  });
}

void note_tip(Transaction& tx, const TicketId& id, const Sha& tip) {
  if (!tip.empty()) detail::change_results(tx, id, [&](Json& results) { result::follow_tip(results, tip); });
}

}  // namespace billhook::ticket
