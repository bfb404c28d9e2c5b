#pragma once
#include <billhook/budget/ledger.hpp>

namespace billhook::budget {

enum class By : std::uint8_t { ticket, agent, model, role, label, day, hour, nothing };
constexpr std::array<std::string_view, 7> by_names{"ticket", "agent", "model", "role", "label", "day", "hour"};

struct Query {
  By by = By::nothing;
  Time since;
  Time until = Time::max();
  TicketId ticket;  ///< Empty: all.
};

namespace detail {

/// By day, the query must lie within one.
inline std::vector<Json> sums(store::Db& db, const Query& query) {
  constexpr std::array groups{
      "c.ticket", "c.agent", "c.model", "c.role", "l.label", "CAST('' AS TEXT)", "CAST(c.at / 3600000 AS TEXT)", "''"};
  const auto group = static_cast<std::size_t>(query.by);
  auto rows = db.query(
      fmt::format(R"sql(
    WITH RECURSIVE family (id) AS (SELECT id FROM tickets WHERE id = ?3 UNION SELECT k.id FROM tickets k JOIN family f ON k.parent = f.id WHERE funded = 1)
    SELECT {}, sum(micros), sum(micros * estimated), sum(micros * subscription), count(DISTINCT nullif(run, '')), count(DISTINCT CASE t.status WHEN 'done' THEN t.id END),
           sum(input), sum(output), sum(cache_read), sum(cache_write)
    FROM charges c LEFT JOIN tickets t ON t.id = c.ticket {} WHERE at >= ?1 AND at < ?2 AND (?3 = '' OR c.ticket IN (SELECT id FROM family)) {})sql",
                  groups.at(group), query.by == By::label ? "LEFT JOIN labels l ON l.ticket = c.ticket" : "",
                  query.by == By::nothing
                      ? ""
                      : (query.by >= By::day ? "GROUP BY 1 ORDER BY 1" : "GROUP BY 1 ORDER BY 2 DESC, 1 NULLS FIRST")),
      query.since, query.until, query.ticket);
  std::vector<Json> lines;
  std::string name;
  Money usd;
  Money estimated;
  Money subscription;
  Tokens tokens;
  for (std::int64_t runs = 0, landed = 0; rows.read(name, usd, estimated, subscription, runs, landed, tokens.input,
                                                    tokens.output, tokens.cache_read, tokens.cache_write);) {
    auto& line = lines.emplace_back(Json{{"usd", usd},
                                         {"estimated", estimated},
                                         {"subscription", subscription},
                                         {"runs", runs},
                                         {"landed", landed},
                                         {"tokens", tokens}});
    line["usd_per_landed"] = landed > 0 ? Json(Money{usd.micros / landed}) : Json();
    if (query.by == By::day) name = local_string(query.since).substr(0, 10);
    if (query.by == By::hour) name = to_string(Time(std::chrono::hours(std::stoll(name))));
    if (query.by != By::nothing) line[std::string(by_names.at(group))] = or_null(name);
    if (query.by == By::ticket) line["id"] = or_null(name);
  }
  return lines;
}

}  // namespace detail

/// One record for each group, dearest first but days and hours in order. By nothing, exactly one.
inline std::vector<Json> report(store::Db& db, const Query& query) {
  if (query.by != By::day) return detail::sums(db, query);
  std::vector<Json> lines;  // Where a day ends is for this machine to say, not for a server.
  for (auto day = query; const auto first = db.one<Time>("SELECT min(at) FROM charges WHERE at >= ?1 AND at < ?2",
                                                         day.since, query.until);
       day.since = day.until) {
    day.since = *first;
    day.until = std::min(parse_time("tomorrow", *first), query.until);
    std::ranges::copy(detail::sums(db, day), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace billhook::budget
