#pragma once
#include <billhook/ticket/filter.hpp>
#include <billhook/ticket/job.hpp>

namespace billhook::ticket {
namespace detail {

/// The query for the best ticket after (?1, ?2) that `poll` could offer. Only a claim of this machine's own processes
/// can be dead before its time, which SQL cannot tell.
inline std::string candidate_query(Project& project, const Filter& filter, store::Values& values) {
  const auto bound = [&](const auto& value) {
    values.push_back(store::to_value(value));
    return fmt::format("?{}", values.size());
  };
  const auto at = bound(project.db.now());
  auto sql = fmt::format(R"sql(
    SELECT id, priority, position FROM tickets
    WHERE status = 'ready' AND open_blockers = 0 AND (priority, position) > (?1, ?2) AND (defer IS NULL OR defer <= {0})
    AND NOT EXISTS (SELECT 1 FROM claims WHERE ticket = id AND until > {0} AND (machine != {1} OR supervisor || worker || keeper = ''))
    AND NOT EXISTS (SELECT 1 FROM intents WHERE ticket = id))sql",
                         at, bound(project.db.machine()));
  if (!filter.role.empty()) sql += " AND role = " + bound(filter.role);
  for (const auto& label : filter.labels)
    sql += fmt::format(" AND EXISTS (SELECT 1 FROM labels WHERE ticket = id AND label = {})", bound(label));
  return sql + " ORDER BY priority, position LIMIT 1" + project.db.skipping_locked();
}

}  // namespace detail

/// Claims the best ready ticket, and returns its record; none if there is none. Choosing and claiming are one
/// transaction, and those who ask at once pass over each other's choices.
inline std::vector<Json> claim_next(Project& project, const Filter& filter) {
  if (!filter.role.empty()) project.config.role(filter.role);
  std::vector<Json> records;
  const auto choose = [&] {
    const auto stops = pauses(project);
    if (is_paused(stops, filter.role)) return;
    store::Values values(2);
    const auto sql = detail::candidate_query(project, filter, values);
    for (Ticket ticket{.priority = -1};;) {
      values[0] = ticket.priority;
      values[1] = ticket.position;
      if (!project.db.query_with(sql, values).read(ticket.id, ticket.priority, ticket.position)) return;
      ticket = load(project, ticket.id);
      if (ticket.hold != Hold::none || !may_start_here(project, stops, ticket)) continue;
      const auto token = claim(project, ticket, {.force = true}, Holder::nobody, true);
      return refresh(records.emplace_back(Json::object()), load(project, ticket.id), token);
    }
  };
  project.transact(choose, store::Isolation::by_row);
  return records;
}

}  // namespace billhook::ticket
