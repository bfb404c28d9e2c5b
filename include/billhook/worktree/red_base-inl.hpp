#pragma once
#include <billhook/sandbox/sandbox.hpp>
#include <billhook/worktree/red_base.hpp>

namespace billhook::worktree {

namespace detail {

/// The settings that a gate's verdict hangs on.
inline std::string conditions_of(const config::Config& config) {
  const auto& box = config.sandbox;
  return config.gate.signature() +
         digest(dump({config.worktree.setup, config.worktree.copy, config.gate.timeout.count(), box.enabled,
                      box.network, box.readable, box.writable, box.variables, box.registries}));
}

/// Of the commits that have failed, those up to `commit` that no later one has made good.
inline std::vector<Sha> red_up_to(Project& project, const std::function<std::optional<Sha>()>& commit) {
  auto found = project.db.column<Sha>("SELECT sha FROM red_bases WHERE commands != ''");
  const auto tip = found.empty() ? std::nullopt : commit();
  std::erase_if(found, [&](const Sha& red) {
    return !tip || !project.git.test({"merge-base", "--is-ancestor", red.text, tip->text});
  });
  return found;
}

}  // namespace detail

std::optional<std::string> red_log(Project& project, const Sha& commit) {
  return project.db.one<std::string>("SELECT log FROM red_bases WHERE sha = ?1 AND commands = ?2 AND at > ?3", commit,
                                     detail::conditions_of(project.config), project.db.now() - 1h);
}

bool was_red(Project& project, const Sha& commit) {
  return project.db.one<bool>("SELECT 1 FROM red_bases WHERE sha = ?1", commit).has_value();
}

std::optional<Sha> suspect_tip(Project& project, const std::string& base) {
  std::optional<Sha> tip;
  const auto red = detail::red_up_to(project, [&] { return tip = base_tip(project, effective_base(project, base)); });
  return red.empty() ? std::nullopt : tip;
}

void mark_red(Transaction& tx, const Sha& commit, const std::string& log) {
  tx.run(R"sql(
    INSERT INTO red_bases VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (sha) DO UPDATE SET commands = ?2, at = ?3, log = ?4)sql",
         commit, detail::conditions_of(tx.project.config), tx.db.now(), log);
}

void mark_green(Project& project, const Sha& commit) {
  const auto earlier = detail::red_up_to(project, [&] { return commit; });
  project.transact([&](Transaction& tx) {
    for (const auto& red : earlier) tx.run("UPDATE red_bases SET commands = '', at = 0 WHERE sha = ?1", red);
    tx.run("DELETE FROM red_bases WHERE sha = ?1", commit);
  });
}

void give_one_more_run(Transaction& tx, const Sha& commit, const TicketId& id) {
  tx.run("INSERT INTO failures VALUES (?1, ?2) ON CONFLICT DO NOTHING", commit, id);
}

void end_one_more_run(Transaction& tx, const TicketId& id) { tx.run("DELETE FROM failures WHERE ticket = ?1", id); }

Halt red_halt(const std::string& base, const std::string& log) {
  return Halt(base_red, fmt::format("{} fails the gate by itself (see {}); fix it and run gate-run --base, or "
                                    "let a ticket fix it with billhook run ID or ticket-set --priority 0 ID{}",
                                    base, log, sandbox::explanations_in(log)))
      .with_log(log);
}

std::optional<Halt> red_halt_of(Project& project, const std::string& base) {
  const auto tip = suspect_tip(project, base);
  const auto log = tip ? red_log(project, *tip) : std::nullopt;
  return log ? std::optional(red_halt(base, *log)) : std::nullopt;
}

void halt_if_base_red(const Job& job, const std::string& base) {
  if (job.ask.force || job.ask.named || may_fix_base(job.ticket)) return;
  if (const auto halt = red_halt_of(job.project, base);
      halt && !job.project.db.one<bool>("SELECT 1 FROM failures WHERE ticket = ?1", job.id()))
    throw Halt(*halt);
}

}  // namespace billhook::worktree
