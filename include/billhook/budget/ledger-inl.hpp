#pragma once
#include <billhook/budget/ledger.hpp>
#include <billhook/sys/keeper.hpp>
#include <billhook/sys/lines.hpp>
#include <billhook/sys/lock.hpp>

namespace billhook::budget {
namespace detail {

std::vector<Run> select_runs(Project& project, const std::string& where, const auto&... args) {
  std::vector<Run> runs;
  auto rows = project.db.query(
      "SELECT id, ticket, role, agent, engine, model, session, token, mark, log, started, ended, outcome, reserved, "
      "charged, metered FROM runs WHERE " +
          where + " ORDER BY id",
      args...);
  for (Run r; rows.read(r.id, r.ticket, r.role, r.agent, r.engine, r.model, r.session, r.token, r.mark, r.log,
                        r.started, r.ended, r.outcome, r.reserved, r.charged, r.metered);)
    runs.push_back(r);
  return runs;
}

inline std::vector<Charge> charges_in_log(const fs::path& log) {
  std::vector<Charge> charges;
  if (!sys::present(log)) return charges;
  sys::each_line(sys::open_file(log, O_RDONLY).get(), [&](const std::string& line) {
    if (const auto event = parse_json(line); text_of(event, "type") == "usage") charges.push_back(charge_from(event));
  });
  return charges;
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
          {"log", run.log}};
}

Charge charge_from(const Json& event) {
  return {money_from(member(event, "usd")), text_of(event, "model"), tokens_from(member(event, "tokens")),
          member(event, "estimated") == true};
}

std::vector<Run> runs_of(Project& project, const TicketId& ticket) {
  return detail::select_runs(project, "ticket = ?1", ticket);
}

std::vector<Run> open_runs(Project& project) { return detail::select_runs(project, "ended IS NULL"); }

Run load_run(Project& project, const RunId& id) {
  auto runs = detail::select_runs(project, "id = ?1", id);
  if (runs.empty()) fail("there is no run {}; ticket-show lists a ticket's runs", id);
  return std::move(runs.front());
}

Money spent_since(Project& project, Time since) {
  return project.db
      .one<Money>(
          "SELECT (SELECT total FROM charges ORDER BY seq DESC LIMIT 1) - (total - micros) FROM charges WHERE at > ?1 "
          "ORDER BY at, seq LIMIT 1",
          since)
      .value_or(Money{});
}

std::vector<Limit> limits(Project& project, const Ticket* ticket) {
  const auto& caps = project.config.budget;
  const auto open = open_runs(project);
  const auto reserved_by = [&](const auto& counts) {
    Money sum;
    for (const auto& run : open) {
      if (counts(run)) sum += std::max(run.reserved - run.charged, Money{});
    }
    return sum;
  };
  std::vector<Limit> all{{"run", caps.run}};
  if (ticket != nullptr && (ticket->cap || caps.ticket > Money{})) {
    all.insert(all.begin(), {"ticket", ticket->cap.value_or(caps.ticket), ticket->spent,
                             reserved_by([&](const Run& run) { return run.ticket == ticket->id; })});
  } else if (ticket != nullptr) {
    all.push_back({"default ticket", {}});  // The operator's stop, which is not this ticket's fault.
  }
  all.push_back({"day", caps.day, spent_since(project, now() - 24h), reserved_by([](const Run&) { return true; })});
  return all;
}

void settle_dead_runs(Project& project) {
  for (const auto& open : open_runs(project)) {
    if (sys::Lock::held(open.log)) continue;
    sys::end_strays(open.mark);
    const auto charges = detail::charges_in_log(open.log);
    project.transact([&] {
      const auto run = load_run(project, open.id);
      if (run.ended) return;
      for (auto i = static_cast<std::size_t>(run.metered); i < charges.size(); ++i) meter(project, run, charges[i]);
      close_run(project, run.id, "died");
    });
  }
}

RunId open_run(Project& project, const Run& r) {
  auto id = project.db
                .one<RunId>(
                    "INSERT INTO runs (ticket, role, agent, engine, model, token, mark, log, started, reserved) VALUES "
                    "(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) RETURNING id",
                    r.ticket, r.role, r.agent, r.engine, r.model, r.token, r.mark, r.log, now(), r.reserved)
                .value_or(RunId{});
  project.log("run-started", r.ticket, {{"run", id}, {"agent", r.agent}, {"cap", r.reserved}});
  return id;
}

void charge(Project& project, const Run& run, const Charge& amount) {
  if (amount.usd == Money{} && amount.tokens == Tokens{}) return;
  Time last;
  Money total;
  project.db.query("SELECT at, total FROM charges ORDER BY seq DESC LIMIT 1").read(last, total);
  project.db.run(
      "INSERT INTO charges (at, ticket, run, role, agent, model, micros, total, estimated, input, output, cache_read, "
      "cache_write) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)",
      std::max(now(), last), run.ticket, run.id, run.role, run.agent, amount.model.empty() ? run.model : amount.model,
      amount.usd, total + amount.usd, amount.estimated, amount.tokens.input, amount.tokens.output,
      amount.tokens.cache_read, amount.tokens.cache_write);
  project.db.run("UPDATE tickets SET spent = spent + ?2 WHERE id = ?1", run.ticket, amount.usd);
  project.db.run("UPDATE runs SET charged = charged + ?2 WHERE id = ?1", run.id, amount.usd);
}

void meter(Project& project, const Run& run, const Charge& amount) {
  charge(project, run, amount);
  project.db.run("UPDATE runs SET metered = metered + 1 WHERE id = ?1", run.id);
}

void close_run(Project& project, const RunId& id, std::string_view outcome) {
  auto run = load_run(project, id);
  if (run.metered == 0 && run.engine != "command" && run.charged < run.reserved) {
    charge(project, run, {.usd = run.reserved - run.charged, .estimated = true});
    run.charged = run.reserved;
  }
  project.db.run("UPDATE runs SET ended = ?2, outcome = ?3 WHERE id = ?1", id, now(), outcome);
  project.log("run-ended", run.ticket, {{"run", id}, {"outcome", outcome}, {"usd", run.charged}});
}

}  // namespace billhook::budget
