#pragma once
#include <billhook/budget/ledger.hpp>
#include <billhook/sys/keeper.hpp>
#include <billhook/sys/lines.hpp>
#include <billhook/sys/lock.hpp>

namespace billhook::budget {
namespace detail {

std::vector<Run> select_runs(store::Db& db, const std::string& where, const auto&... args) {
  constexpr auto select =
      "SELECT id, ticket, role, agent, engine, model, session, token, mark, log, started, ended, outcome, reserved, "
      "charged, metered, subscription, machine, until, guess FROM runs WHERE ";
  std::vector<Run> runs;
  auto rows = db.query(select + where + " ORDER BY id", args...);
  for (Run r;
       rows.read(r.id, r.ticket, r.role, r.agent, r.engine, r.model, r.session, r.token, r.mark, r.log, r.started,
                 r.ended, r.outcome, r.reserved, r.charged, r.metered, r.subscription, r.machine, r.until, r.guess);)
    runs.push_back(r);
  return runs;
}

/// Books what the log of a run that was cut off has and the ledger lacks. If the agent was still at work, a request may
/// have been billed that never reached the log, and that is guessed as the dearest so far.
inline void book_rest_of_log(const Ledger& ledger, const Run& run) {
  if (!sys::present(run.log)) return;
  std::int64_t seen = 0;
  Money dearest;
  bool at_work = false;
  sys::each_line(sys::open_file(run.log, O_RDONLY).get(), [&](const std::string& line) {
    const auto event = parse_json(line);
    const auto type = text_of(event, "type");
    at_work = type == "usage" || type == "prompt" || (at_work && type != "result");
    if (type != "usage") return;
    const auto amount = charge_from(event);
    dearest = std::max(dearest, amount.usd);
    if (++seen > run.metered) ledger.meter(run, amount);
  });
  if (at_work) ledger.charge(run, {.usd = dearest, .estimated = true});
}

}  // namespace detail

void to_json(Json& json, const Run& run) {
  json = {{"run", run.id},
          {"role", run.role},
          {"agent", run.agent},
          {"engine", run.engine},
          {"model", or_null(run.model)},
          {"session", or_null(run.session)},
          {"started", run.started},
          {"ended", or_null(run.ended)},
          {"outcome", or_null(run.outcome)},
          {"cap", run.reserved},
          {"usd", run.charged},
          {"log", run.log},
          {"billing", run.subscription ? "subscription" : "api"}};
  if (!run.machine.empty()) json["machine"] = run.machine;
}

Charge charge_from(const Json& event) {
  return {money_from(member(event, "usd")), text_of(event, "model"), tokens_from(member(event, "tokens")),
          member(event, "estimated") == true};
}

Run Ledger::run(const RunId& id) const {
  auto runs = detail::select_runs(db_, "id = ?1", Run{id}.number());
  if (runs.empty()) fail("there is no run {}; ticket-show lists a ticket's runs", id);
  return std::move(runs.front());
}

std::vector<Run> Ledger::runs_of(const TicketId& ticket) const {
  return detail::select_runs(db_, "ticket = ?1", ticket);
}

std::vector<Run> Ledger::open_runs() const { return detail::select_runs(db_, "ended IS NULL"); }

Money Ledger::spent_since(Time since, const std::string& agent) const {
  const auto total_at =
      fmt::format("coalesce((SELECT {} FROM charges WHERE {} AND at <= {{}} ORDER BY at DESC, seq DESC LIMIT 1), 0)",
                  agent.empty() ? "total" : "agent_total", agent.empty() ? "?1 = ''" : "agent = ?1");
  return db_
      .one<Money>(fmt::format("SELECT {} - {}", fmt::format(fmt::runtime(total_at), "?2"),
                              fmt::format(fmt::runtime(total_at), "?3")),
                  agent, Time::max(), since)
      .value_or(Money{});
}

RunId Ledger::open(const Run& r) const {
  constexpr auto insert =
      R"sql(
    INSERT INTO runs (id, ticket, role, agent, engine, model, token, mark, log, started, reserved, subscription, machine, until)
    VALUES ((SELECT coalesce(max(id), 0) + 1 FROM runs), ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) RETURNING id)sql";
  return db_
      .one<RunId>(insert, r.ticket, r.role, r.agent, r.engine, r.model, r.token, r.mark, r.log, db_.now(), r.reserved,
                  r.subscription, db_.machine(), r.until)
      .value_or(RunId{});
}

void Ledger::charge(const Run& run, const Charge& amount) const {
  if (amount.usd == Money{} && amount.tokens == Tokens{}) return;
  Time last;
  Money total;
  db_.query("SELECT at, total FROM charges ORDER BY seq DESC LIMIT 1").read(last, total);
  const auto agent_total =
      db_.one<Money>("SELECT agent_total FROM charges WHERE agent = ?1 ORDER BY at DESC, seq DESC LIMIT 1", run.agent)
          .value_or(Money{});
  const auto counted = run.subscription ? Money{} : amount.usd;
  db_.run(R"sql(
    INSERT INTO charges (at, ticket, run, role, agent, model, micros, total, agent_total, subscription, estimated, input, output,
                         cache_read, cache_write)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15))sql",
          std::max(db_.now(), last), run.ticket, run.id, run.role, run.agent,
          amount.model.empty() ? run.model : amount.model, amount.usd, total + counted, agent_total + counted,
          run.subscription, amount.estimated, amount.tokens.input, amount.tokens.output, amount.tokens.cache_read,
          amount.tokens.cache_write);
  add_to_payers(run, amount.usd);
}

void Ledger::add_to_payers(const Run& run, Money amount) const {
  db_.run(R"sql(
    WITH RECURSIVE payers (id) AS (
      SELECT id FROM tickets WHERE id = ?1 UNION SELECT parent FROM tickets JOIN payers USING (id) WHERE funded = 1)
    UPDATE tickets SET spent = spent + ?2 WHERE id IN (SELECT id FROM payers))sql",
          run.ticket, amount);
  db_.run("UPDATE runs SET charged = charged + ?2 WHERE id = ?1", run.number(), amount);
}

void Ledger::renew(const Run& run, Duration lease) const {
  if (db_.is_shared() && run.until < db_.now() + lease * 9 / 10)
    db_.run("UPDATE runs SET until = ?2 WHERE id = ?1", run.number(), db_.now() + lease);
}

/// A command's cost is in the store as soon as it is reported, so its log can hide none.
Run Ledger::give_up(const Run& lost) const {
  std::int64_t guess = 0;
  if (lost.engine != "command" && lost.outstanding() > Money{}) {
    charge(lost, {.usd = lost.outstanding(), .estimated = true});
    guess = db_.one<std::int64_t>("SELECT max(seq) FROM charges").value_or(0);
  }
  db_.run("UPDATE runs SET ended = ?2, outcome = 'lost', guess = ?3 WHERE id = ?1", lost.number(), db_.now(), guess);
  return run(lost.id);
}

void Ledger::take_back_guess(const Run& lost) const {
  if (!lost.guess) return;
  const auto amount = db_.one<Money>("SELECT micros FROM charges WHERE seq = ?1", *lost.guess).value_or(Money{});
  db_.run("DELETE FROM charges WHERE seq = ?1", *lost.guess);
  if (amount > Money{} && !lost.subscription) {
    db_.run(
        "UPDATE charges SET total = total - ?2, agent_total = agent_total - CASE agent WHEN ?3 THEN ?2 ELSE 0 END "
        "WHERE seq > ?1",
        *lost.guess, amount, lost.agent);
  }
  add_to_payers(lost, Money{} - amount);
  db_.run("UPDATE runs SET guess = NULL WHERE id = ?1", lost.number());
}

void Ledger::meter(const Run& run, const Charge& amount) const {
  charge(run, amount);
  db_.run("UPDATE runs SET metered = metered + 1 WHERE id = ?1", run.number());
}

Run Ledger::close(const RunId& id, std::string_view outcome) const {
  take_back_guess(run(id));
  if (outcome == "died" || outcome == trouble.code) detail::book_rest_of_log(*this, run(id));
  if (const auto open = run(id); open.is_unmetered()) charge(open, {.usd = open.outstanding(), .estimated = true});
  db_.run("UPDATE runs SET ended = ?2, outcome = ?3 WHERE id = ?1", Run{id}.number(), db_.now(), outcome);
  return run(id);
}

void Ledger::settle_dead(const std::function<void(const std::function<void()>&)>& transact,
                         const std::function<void(const Run&, Money)>& closed) const {
  auto unsettled = open_runs();
  if (db_.is_shared())
    std::ranges::copy(detail::select_runs(db_, "guess IS NOT NULL AND machine = ?1", db_.machine()),
                      std::back_inserter(unsettled));
  const auto is_settled = [](const Run& some) { return some.ended && !some.guess; };
  for (const auto& open : unsettled) {
    if (open.machine != db_.machine() || (db_.is_shared() && !sys::present(open.log))) {
      if (open.until > db_.now()) continue;
      transact([&] {
        const auto lost = run(open.id);
        if (lost.ended || lost.until > db_.now()) return;
        const auto ended = give_up(lost);
        closed(ended, ended.charged - lost.charged);
      });
      continue;
    }
    if (sys::Lock::held(open.log)) continue;
    if (is_settled(run(open.id))) continue;  // It ended properly just now.
    sys::end_strays(open.mark);
    transact([&] {
      const auto dead = run(open.id);
      if (is_settled(dead)) return;
      const auto ended = close(dead.id, "died");
      closed(ended, ended.charged - dead.charged);
    });
  }
}

}  // namespace billhook::budget
