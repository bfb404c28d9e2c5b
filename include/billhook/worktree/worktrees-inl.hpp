#pragma once
#include <billhook/worktree/run.hpp>
#include <billhook/worktree/survey.hpp>
#include <billhook/worktree/take_over.hpp>

namespace billhook::worktree {
namespace detail {

constexpr std::array<std::string_view, 3> state_names{"cutting", "cut", "dropped"};

std::vector<Worktree> select(Project& project, const std::string& where, const auto&... args) {
  std::vector<Worktree> found;
  auto rows = project.db.query(
      "SELECT ticket, path, branch, base, base_sha, state, port, stale, tip, logs, unlanded, swept FROM worktrees "
      "WHERE machine = ?1 " +
          where,
      project.db.machine(), args...);
  Worktree w;
  for (std::string state; rows.read(w.ticket, w.path, w.branch, w.base, w.base_sha, state, w.slot, w.stale, w.seen.tip,
                                    w.seen.logs, w.seen.unlanded, w.seen.swept);) {
    w.state = parse_name<Worktree::State>(state, state_names, "a worktree's state");
    found.push_back(w);
  }
  return found;
}

constexpr std::string_view is_kept =
    "(swept != '' AND stale = 0 AND ticket NOT IN (SELECT id FROM tickets WHERE status IN ('ready', 'review', "
    "'waiting', 'failed', 'held', 'draft')))";
constexpr std::string_view oldest_first = "ORDER BY (SELECT seq FROM tickets WHERE id = ticket)";

inline fs::path lock_file(const Project& project, const TicketId& id) {
  return project.lock_file("worktree-" + id.text);
}
}  // namespace detail

fs::path root(const Project& project) {
  const auto& dir = project.config.worktree.dir;
  if (dir.empty()) return fs::weakly_canonical(project.repo.main.string() + ".wt");
  return (fs::weakly_canonical(dir.starts_with("~/") ? sys::env("HOME") + dir.substr(1)
                                                     : (project.repo.main / dir).string()) /
          "")
      .parent_path();
}

std::optional<Worktree> find(Project& project, const TicketId& id) {
  auto found = detail::select(project, "AND ticket = ?2", id);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<Worktree> all(Project& project) { return detail::select(project, std::string(detail::oldest_first)); }

std::vector<Worktree> kept_by_sweep(Project& project) {
  return detail::select(project, fmt::format("AND {}", detail::is_kept));
}

std::vector<Worktree> left_to_sweep(Project& project) {
  return detail::select(project, fmt::format("AND NOT {} {}", detail::is_kept, detail::oldest_first));
}

Strings bases_kept_by_sweep(Project& project) {
  return project.db.column<std::string>(
      "SELECT DISTINCT base FROM worktrees WHERE machine = ?1 AND swept != '' ORDER BY base", project.db.machine());
}

std::vector<Worktree> with_unlanded_commits(Project& project) {
  return detail::select(project, fmt::format("AND unlanded = 1 {}", detail::oldest_first));
}

std::optional<TicketId> ticket_at(Project& project, const fs::path& top) {
  return project.db.one<TicketId>("SELECT ticket FROM worktrees WHERE ticket = ?1 AND machine = ?3 AND path = ?2",
                                  top.filename(), top, project.db.machine());
}

void save(Transaction& tx, Worktree& w) {
  if (w.state == Worktree::State::cutting) {
    w.slot = 1;  // Landing has range 0.
    for (const auto taken : tx.db.column<std::int64_t>(
             "SELECT port FROM worktrees WHERE state != 'dropped' AND ticket != ?1 AND machine = ?2 ORDER BY port",
             w.ticket, tx.db.machine())) {
      if (taken == w.slot) ++w.slot;
    }
  }
  tx.run("DELETE FROM worktrees WHERE ticket = ?1 AND machine = ?2", w.ticket, tx.db.machine());
  tx.run("INSERT INTO worktrees VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0, ?9, ?10, '', ?11)", w.ticket,
         tx.db.machine(), w.path, w.branch, w.base, w.base_sha,
         detail::state_names.at(static_cast<std::size_t>(w.state)), w.slot, w.seen.tip, w.seen.logs, w.seen.unlanded);
}

void save_seen(Transaction& tx, const Worktree& w) {
  tx.run("UPDATE worktrees SET tip = ?3, logs = ?4, unlanded = ?5, swept = ?6 WHERE ticket = ?1 AND machine = ?2",
         w.ticket, tx.db.machine(), w.seen.tip, w.seen.logs, w.seen.unlanded, w.seen.swept);
}

void save_place(Transaction& tx, const Worktree& w) {
  tx.run("UPDATE worktrees SET path = ?3, state = ?4 WHERE ticket = ?1 AND machine = ?2", w.ticket, tx.db.machine(),
         w.path, detail::state_names.at(static_cast<std::size_t>(w.state)));
}

void forget(Transaction& tx, const TicketId& id) {
  tx.run("DELETE FROM worktrees WHERE ticket = ?1 AND machine = ?2", id, tx.db.machine());
  Made::forget(tx, id);
}

bool is_current_on(Project& project, const TicketId& id, const MachineId& machine) {
  return project.db.one<bool>("SELECT 1 FROM worktrees WHERE ticket = ?1 AND machine = ?2 AND stale = 0", id, machine)
      .has_value();
}

void make_others_stale(Transaction& tx, const TicketId& id) {
  tx.run("UPDATE worktrees SET stale = 1 WHERE ticket = ?1 AND machine != ?2 AND stale = 0", id, tx.db.machine());
}

Strings other_machines_with_checkouts(Project& project) {
  return project.db.column<std::string>(
      "SELECT DISTINCT machine FROM worktrees WHERE machine != ?1 AND state = 'cut' AND stale = 0",
      project.db.machine());
}

std::optional<fs::path> own_git_dir(const Project& project, const fs::path& path) {
  auto dir = git::git_dir(path);
  if (!dir || *dir == project.repo.common || git::common_dir(*dir) != project.repo.common) return std::nullopt;
  return git::registered_at(*dir) == path / ".git" ? dir : std::nullopt;
}

std::optional<fs::path> registration_of(const Project& project, const fs::path& path) {
  if (auto dir = own_git_dir(project, path)) return dir;
  for (const auto& entry : sys::entries_of(project.repo.common / "worktrees")) {
    if (git::registered_at(entry) == path / ".git") return entry;
  }
  return std::nullopt;
}

Worktree require(const Job& job) {
  auto worktree = find(job.project, job.id());
  if (!worktree || worktree->state != Worktree::State::cut || !sys::present(worktree->path)) {
    const auto cut = fmt::format("wt-cut {}", job.id());
    throw Halt(missing, "it has no worktree; make one with " + cut).with_next(cut);
  }
  if (!own_git_dir(job.project, worktree->path)) {
    throw Halt(broken, fmt::format("{} has lost its .git file, or has been moved; fix it with git worktree repair, or "
                                   "start over with wt-cut --restart {}",
                                   worktree->path, job.id()));
  }
  return std::move(*worktree);
}

sys::Lock lock(Project& project, const TicketId& id, Duration patience) {
  auto held = sys::Lock::attempt(detail::lock_file(project, id), patience);
  if (!held) throw Halt(ticket::busy, "another process is still in its worktree; try again when that has ended");
  end_strays(project, id.text);
  take_over(project, id, Work::ended);

  return std::move(*held);
}

bool in_use(const Project& project, const TicketId& id) { return sys::Lock::held(detail::lock_file(project, id)); }

fs::path base_lock_file(const Project& project, const std::string& base) {
  return project.lock_file("land-" + digest(base));
}

}  // namespace billhook::worktree
