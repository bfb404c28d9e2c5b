#pragma once
#include <billhook/git/wreck.hpp>
#include <billhook/sys/secrets.hpp>
#include <billhook/worktree/sandbox.hpp>

namespace billhook::worktree {
namespace detail {

constexpr std::array<std::string_view, 3> state_names{"cutting", "cut", "dropped"};

std::vector<Worktree> select(Project& project, const std::string& where, const auto&... args) {
  std::vector<Worktree> found;
  auto rows = project.db.query(
      "SELECT ticket, path, branch, base, base_sha, state, port, stale FROM worktrees WHERE machine = ?1 " + where,
      project.db.machine(), args...);
  Worktree w;
  for (std::string state; rows.read(w.ticket, w.path, w.branch, w.base, w.base_sha, state, w.slot, w.stale);) {
    w.state = parse_name<Worktree::State>(state, state_names, "a worktree's state");
    found.push_back(w);
  }
  return found;
}

inline fs::path lock_file(const Project& project, const TicketId& id) {
  return project.lock_file("worktree-" + id.text);
}
inline fs::path marks_dir(const Project& project, const std::string& name) { return project.state / "keepers" / name; }

/// A keeper's program may have been ended in the middle of a git command. Its mark stays until what that left is gone.
inline void retire(const Project& project, const fs::path& mark, const std::vector<fs::path>& leftovers) {
  if (git::remove_abandoned(project.repo.common, leftovers, sys::modified(mark).value_or(now()))) fs::remove(mark);
}

/// Where even a program that ended well may leave a lock, since a `git gc` that it set off is ended with it.
inline std::vector<fs::path> likely_locks(const Project& project, const Worktree& worktree) {
  auto locks = git::housekeeping_locks(project.repo.common);
  std::ranges::copy(git::locks_in(own_git_dir(project, worktree.path).value_or("")), std::back_inserter(locks));
  locks.push_back(project.repo.common / (worktree.ref() + ".lock"));
  return locks;
}

class CappedLog {
 public:
  explicit CappedLog(int fd) : fd_(fd) {}

  bool add(const std::string& line) {
    constexpr std::size_t end_bytes = 65536;
    (end_ += sys::masked(line)) += '\n';
    if (written_ < max_output_bytes) {
      written_ += std::ssize(end_);
      sys::write_all(fd_, std::exchange(end_, {}));
    } else if (end_.size() > 2 * end_bytes) {
      end_.replace(0, end_.size() - end_bytes, "[some output is left out]\n");
    }
    return true;
  }

  void finish() const { sys::write_all(fd_, end_); }

 private:
  int fd_;
  std::int64_t written_ = 0;
  std::string end_;
};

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

std::vector<Worktree> all(Project& project) {
  return detail::select(project, "ORDER BY (SELECT seq FROM tickets WHERE id = ticket)");
}

std::optional<TicketId> ticket_at(Project& project, const fs::path& top) {
  return project.db.one<TicketId>("SELECT ticket FROM worktrees WHERE ticket = ?1 AND machine = ?3 AND path = ?2",
                                  top.filename(), top, project.db.machine());
}

void save(Project& project, Worktree& w) {
  if (w.state == Worktree::State::cutting) {
    w.slot = 1;  // Landing has range 0.
    for (const auto taken : project.db.column<std::int64_t>(
             "SELECT port FROM worktrees WHERE state != 'dropped' AND ticket != ?1 AND machine = ?2 ORDER BY port",
             w.ticket, project.db.machine())) {
      if (taken == w.slot) ++w.slot;
    }
  }
  project.db.run("DELETE FROM worktrees WHERE ticket = ?1 AND machine = ?2", w.ticket, project.db.machine());
  project.db.run("INSERT INTO worktrees VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0)", w.ticket, project.db.machine(),
                 w.path, w.branch, w.base, w.base_sha, detail::state_names.at(static_cast<std::size_t>(w.state)),
                 w.slot);
}

void forget(Project& project, const TicketId& id) {
  project.db.run("DELETE FROM worktrees WHERE ticket = ?1 AND machine = ?2", id, project.db.machine());
  project.db.run("DELETE FROM made WHERE ticket = ?1 AND machine = ?2", id, project.db.machine());
}

std::optional<fs::path> own_git_dir(const Project& project, const fs::path& path) {
  auto dir = git::git_dir(path);
  if (!dir || *dir == project.repo.common || git::common_dir(*dir) != project.repo.common) return std::nullopt;
  const auto points_back =
      fs::weakly_canonical(*dir / first_line(sys::read_file(*dir / "gitdir").value_or(""))) == path / ".git";
  return points_back ? dir : std::nullopt;
}

Worktree require(const Job& job) {
  auto worktree = find(job.project, job.id());
  if (!worktree || worktree->state != Worktree::State::cut || !sys::present(worktree->path)) {
    const auto cut = fmt::format("wt-cut {}", job.id());
    throw Halt(missing, "it has no worktree; make one with " + cut).with_next(cut);
  }
  if (!own_git_dir(job.project, worktree->path)) {
    throw Halt(
        broken,
        fmt::format(
            "{} has lost its .git file; mend it with git worktree repair, or start over with wt-cut --restart {}",
            worktree->path, job.id()));
  }
  return std::move(*worktree);
}

sys::Lock lock(const Project& project, const TicketId& id, Duration patience) {
  auto held = sys::Lock::attempt(detail::lock_file(project, id), patience);
  if (!held) throw Halt(ticket::busy, "another process is still in its worktree; try again when that has ended");
  end_strays(project, id.text);
  return std::move(*held);
}

bool in_use(const Project& project, const TicketId& id) { return sys::Lock::held(detail::lock_file(project, id)); }

void end_strays(const Project& project, const std::string& name) {
  git::clear_wrecks(project.repo.common);
  std::error_code none;
  for (const auto& mark : fs::directory_iterator(detail::marks_dir(project, name), none)) {
    sys::end_strays(mark.path().filename());
    detail::retire(project, mark, git::leftovers_in(project.repo.common));
  }
  fs::remove(detail::marks_dir(project, name), none);
}

sys::Env environment(const Project& project, const Worktree& worktree) {
  const auto& config = project.config.worktree;
  sys::Env env{{"BILLHOOK_TICKET", worktree.ticket.text},
               {"BILLHOOK_WT", worktree.path},
               {"BILLHOOK_MAIN", project.repo.main},
               {"BILLHOOK_BASE_SHA", worktree.base_sha.text},
               {"BILLHOOK_PORT", std::to_string(config.first_port + worktree.slot * config.ports)}};
  // An outer `make -i` or `make -n` would otherwise turn a gate's own make into a pass.
  for (const char* name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BILLHOOK_JOB", "BILLHOOK_EVENT"}) env[name].reset();
  return env;
}

Json keep(Project& project, const Worktree& worktree, const std::function<Json(const sys::Keeper&)>& work,
          const sys::Chore& chore) {
  const auto mark = detail::marks_dir(project, worktree.path.filename()) / sys::random_hex(12);
  sys::open_file(mark, O_WRONLY | O_CREAT);
  project.db.close();
  auto result = sys::keep(mark.filename(), work, chore);
  detail::retire(project, mark, detail::likely_locks(project, worktree));
  return result;
}

std::optional<sys::Exit> run(const Job& job, const Worktree& worktree, const std::string& command, const fs::path& log,
                             Duration timeout, bool confined) {
  auto argv = sys::shell("exec 2>&1; " + command);
  if (confined) argv = confine(job.project, worktree, {}, argv);
  const auto out = sys::open_file(log, O_WRONLY | O_CREAT | O_APPEND);
  sys::write_all(out.get(), sys::masked(fmt::format("$ {}\n", command)));
  sys::progress(fmt::format("{}: {}", job.id(), command));
  const auto status = keep(job.project, worktree, [&](const sys::Keeper& keeper) -> Json {
    const auto renew = [&] {
      job.keep_alive();
      job.project.db.rest();
      return true;
    };
    detail::CappedLog capped(out.get());
    const auto ending =
        keeper.run({argv, worktree.path, environment(job.project, worktree), -1, -1, out.get()},
                   {.timeout = timeout,
                    .on_line = [&](const std::string& line) { return capped.add(line); },
                    .on_tick = renew,
                    .tick = std::min<Duration>(job.project.db.is_shared() ? 5s : 2s, job.project.config.lease / 4)});
    capped.finish();
    if (ending.cause == sys::Ending::Cause::interrupt) throw Halt(interrupted);
    return ending.cause == sys::Ending::Cause::timeout ? Json() : Json(ending.exit.status());
  });
  return status.is_null() ? std::nullopt : std::optional(sys::Exit{.code = status.get<int>()});
}

}  // namespace billhook::worktree
