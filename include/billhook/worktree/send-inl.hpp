#pragma once
#include <billhook/git/commits.hpp>
#include <billhook/git/diff_lines.hpp>
#include <billhook/sys/secret_forms.hpp>
#include <billhook/worktree/base.hpp>
#include <billhook/worktree/fetch.hpp>
#include <billhook/worktree/salvage.hpp>
#include <billhook/worktree/take_over.hpp>
#include <billhook/worktree/travel.hpp>

namespace billhook::worktree {
namespace detail {

inline std::string carrier_refs(const TicketId& id) { return fmt::format("refs/billhook/work/{}/", id); }

/// The user's pre-push hook is for what they publish, and may take as long as a gate.
inline sys::Output push(const Project& project, const Strings& what) {
  Strings args{"push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "origin"};
  args.insert(args.end(), what.begin(), what.end());
  return project.git.attempt_remote(args, 5min);
}

inline Halt not_pushed(const TicketId& id, const sys::Output& output) {
  return Halt(push_failed,
              fmt::format("its work could not be pushed to origin ({}), so it stays here; fix that, then handoff {}",
                          git::complaint(output), id))
      .with_next(fmt::format("handoff {}", id));
}

/// Whether the commits hold a file that copy or set-up made. wt-commit takes such out; until then they stay here.
inline bool leaks(Project& project, const Worktree& worktree, const Sha& head) {
  const Made made(project, worktree);
  if (made.empty()) return false;
  const auto added =
      project.git.read({"log", "-z", "--format=", "--no-show-signature", "--name-only", "--no-renames",
                        "--diff-filter=A", fmt::format("{}..{}", fork_point(project, worktree, head), head), "--"});
  return std::ranges::any_of(split(added, '\0'), [&](const auto& path) { return made.is_private(path); });
}

inline Sha without_private(Project& project, const Worktree& worktree, const Sha& tree) {
  const Made made(project, worktree);
  Strings paths;
  for (const auto& [kind, path] :
       made.empty() ? std::vector<git::Change>{} : git::changes(project.git, worktree.base_sha, tree)) {
    if (kind == 'A' && made.is_private(path)) paths.push_back(path);
  }
  if (paths.empty()) return tree;
  const git::PrivateIndex index(worktree.git(), project.repo.common);
  index.git().write({"read-tree", tree.text});
  index.git().write({"update-index", "--force-remove", "-z", "--stdin"}, terminated(paths, '\0'));
  return index.write_tree();
}

/// The first file or message to which `carrier`, or a commit below it that is neither `sent`, approved nor the base's,
/// adds what the guard would call a secret. Empty if there is none.
inline std::string place_of_secret(Project& project, const Worktree& worktree, const Sha& carrier, const Sha& sent) {
  const auto& guard = project.config.guard;
  if (contains(guard.off, "secret")) return {};
  auto bases = base_tips(project, worktree.base);
  bases.push_back(worktree.base_sha);
  auto known = bases;
  known.insert(known.end(), {sent, ticket::load(project, worktree.ticket).get<result::Approval>().sha});
  for (const auto& each : git::commits_of(project.git, carrier, known)) {
    const auto& commit = each.sha;
    if (!git::secret_in_message(each).empty()) return fmt::format("the message of commit {:.12}", commit.text);
    const auto parent = each.parents.empty() ? worktree.base_sha : each.parents.front();
    const auto changed = git::changes(project.git, parent, commit);
    std::string found;
    git::each_changed_line(
        project.git, parent, commit, [&](std::size_t file, char sign, std::int64_t /*number*/, std::string_view text) {
          const auto& path = changed.at(file).path;
          const auto has_it = [&](const Sha& base) {  // A merge brings the base's own lines.
            return project.git.attempt({"cat-file", "blob", fmt::format("{}:{}", base, path)}).out.find(text) !=
                   std::string::npos;
          };
          if (found.empty() && sign == '+' && !sys::secret_in(text).empty() && !path_matches(guard.allow, path) &&
              std::ranges::none_of(bases, has_it))
            found = path;
        });
    if (!found.empty()) return found;
  }
  return {};
}

/// The last carrier that origin got. One that was held back has no `ref`, and has that as its second parent.
inline Sha last_sent(const Project& project, const Pushed& last) {
  return last.ref.empty() ? project.git.resolve(last.carrier.text + "^2").value_or(Sha{}) : last.carrier;
}

/// What there is to send. It has the last carrier if that still says it all.
inline Pushed pack(Project& project, const Worktree& worktree, const Sha& tip, const std::optional<Pushed>& last) {
  const auto& git = project.git;
  Pushed next{project.machine, worktree.branch, worktree.base, worktree.base_sha, tip};
  auto files = git.tree_of(tip);
  if (worktree.state == Worktree::State::cut && own_git_dir(project, worktree.path)) {
    const auto seen = survey(project, worktree);
    if (seen.operation.empty() && !seen.head.empty() && git.is_ancestor(tip, seen.head)) next.sha = seen.head;
    if (seen.operation == "merge") next.merging = worktree.git().resolve("MERGE_HEAD").value_or(Sha{});
    files = without_private(project, worktree, snapshot(worktree, seen));
    if (leaks(project, worktree, next.sha)) next.sha = fork_point(project, worktree, next.sha);
  } else if (last && last->sha == tip) {
    return *last;
  }
  next.unfinished = files != git.tree_of(next.sha) || !next.merging.empty();
  std::vector parents{next.sha};
  if (!next.merging.empty()) parents.push_back(next.merging);
  Sha sent;
  if (const auto before = last && !last->spent ? fetch(project, *last) : std::nullopt) {
    std::tie(next.carrier, next.ref) = std::tie(before->carrier, before->ref);
    if (next.sha == before->sha && next.merging == before->merging && files == git.tree_of(before->carrier) &&
        before == last && !next.ref.empty())
      return next;
    sent = last_sent(project, *before);
  }
  const auto carrier = [&](std::vector<Sha> below) {
    if (!sent.empty()) below.push_back(sent);
    return git::scratch_commit(git, files, below,
                               fmt::format("Ticket {} as {} has it\n", worktree.ticket, host_of(project.machine)));
  };
  next.carrier = carrier(parents);
  next.ref = carrier_refs(worktree.ticket) + digest(project.machine.text);
  if (const auto place = place_of_secret(project, worktree, next.carrier, sent); !place.empty()) {
    if (!last || !last->ref.empty())
      sys::say(
          fmt::format("{}: {} seems to have a secret, so the work stays on this machine until that is gone or approved",
                      worktree.ticket, sys::masked(place)));
    next.carrier = carrier({next.sha});
    next.ref.clear();
  }
  return next;
}

inline void push_carrier(const Project& project, const TicketId& id, const Pushed& pushed) {
  if (pushed.ref.empty()) return;
  sys::Output output;
  for (int tries = 0; tries < 3; sys::doze(++tries * 500ms)) {
    if (sys::present(project.repo.common / "lfs/objects"))
      output = project.git.attempt_remote({"lfs", "push", "origin", pushed.carrier.text}, 30min);
    if (output.exit.ok()) output = push(project, {fmt::format("+{}:{}", pushed.carrier, pushed.ref)});
    if (output.exit.ok()) return;
    if (output.late || tries == 2) break;
    output = {};
  }
  throw not_pushed(id, output);
}

/// The same person may take over a claim that was kept for a push which failed, but only on the machine that has it.
inline void halt_if_kept_elsewhere(Project& project, const Ticket& ticket, const ticket::Ask& ask) {
  if (!ask.token.empty() || !ticket.claim || ticket.hold == Hold::none || ticket.claim->machine == project.machine)
    return;
  if (is_current_on(project, ticket.id, ticket.claim->machine)) {
    throw Halt(work_elsewhere,
               fmt::format("{0} holds it, with work that may not be pushed; hand it off there, or go on without that: "
                           "ticket-set --status ready {1}",
                           ticket.claim->machine, ticket.id));
  }
}

/// With `again`, what this machine has sent already is pushed all the same, in case origin has lost it.
inline std::optional<Pushed> send_files(Project& project, const TicketId& id, const ticket::Ask& ask,
                                        bool again = false) {
  if (!travels(project)) return std::nullopt;
  const auto ticket = ticket::load(project, id);
  ticket::admit(ticket, ask, project.db.now());
  halt_if_kept_elsewhere(project, ticket, ask);
  const auto worktree = find(project, id);
  if (!worktree || worktree->stale) return std::nullopt;
  const auto tip = project.git.resolve(worktree->ref());
  const bool to_be_undone = ticket.find<result::Reading>() || ticket.find<result::Merging>();
  if (!tip || ticket.stored == Status::done || to_be_undone) return std::nullopt;
  auto last = pushed_of(ticket);
  auto next = pack(project, *worktree, *tip, last);
  const bool changed = !last || next.carrier != last->carrier || next.ref != last->ref;
  if (changed ||
      (again && last->machine == project.machine && !last->spent && next.ref.ends_with(digest(project.machine.text))))
    push_carrier(project, id, next);
  // A person who only looks at it here does not make this machine's the current one.
  if (!changed && last->machine != project.machine && ticket.stored != Status::ready) return last;
  if (next.machine != project.machine) return next;
  project.transact([&](Transaction& tx) {
    const auto current = ticket::load(project, id);
    ticket::admit(current, ask, project.db.now());
    if (pushed_of(current) != last) throw Halt(ticket::busy, "its work was pushed from elsewhere just now; try again");
    ticket::store_result(tx, id, next);
    make_others_stale(tx, id);
  });
  return next;
}

}  // namespace detail

void push_branch(const Project& project, const TicketId& id, const Pushed& pushed) {
  const auto& git = project.git;
  const auto ref = git::branch_ref(pushed.branch);

  for (int tries = 0;; ++tries) {
    const auto there = git.resolve("refs/remotes/origin/" + pushed.branch).value_or(Sha{});
    if (there.empty() ? pushed.sha == pushed.base_sha : there == pushed.sha || !git.is_ancestor(there, pushed.carrier))
      return;
    const auto output = detail::push(
        project, {fmt::format("--force-with-lease={}:{}", ref, there), fmt::format("{}:{}", pushed.sha, ref)});
    if (output.exit.ok()) return;
    if (tries == 2) throw detail::not_pushed(id, output);
    fetch_refs(project, "origin", {tracking("origin", pushed.branch)});
  }
}

namespace detail {

/// A run that a person stopped has lost its claim, but nobody has replaced it.
inline void keep_late_work(const Job& job) {
  auto& project = job.project;
  const auto worktree = find(project, job.id());
  if (!worktree || !own_git_dir(project, worktree->path)) return;
  if (const auto ticket = ticket::load(project, job.id());
      ticket.stored == Status::held && !ticket.claim && !worktree->stale) {
    send_files(project, job.id(), {.rev = ticket.rev});
  } else if (const auto saved =
                 salvage(project, *worktree, {survey(project, *worktree), {"late work"}}, "its claim was lost", true)) {
    sys::say(fmt::format("{}: what this machine has of it is kept as salvage {}", job.id(), saved->number));
  }
}

}  // namespace detail

std::optional<Pushed> send(Project& project, const TicketId& id, ticket::Ask ask) {
  ask.closed_ok = ask.force = true;
  return detail::send_files(project, id, ask, true);
}

void checkpoint(const Job& job, bool ended) {
  if (!travels(job.project)) return;
  try {
    take_over(job.project, job.id(), Work::goes_on);
    if (ticket::load(job.project, job.id()).is_held_by(job.token())) {
      detail::send_files(job.project, job.id(), {.token = job.token(), .closed_ok = true});
    } else if (ended) {
      detail::keep_late_work(job);
    }
  } catch (const std::exception& error) {
    sys::say(fmt::format("{}: {}", job.id(), error.what()));
  }
  job.project.db.rest();
}

void recall(const Job& job) {
  auto& project = job.project;
  auto pushed = travels(project) ? pushed_of(ticket::load(project, job.id())) : std::nullopt;
  // Another machine's uncommitted files were neither landed nor salvaged here, and wait for the next cut.
  if (!pushed || pushed->spent || (pushed->unfinished && pushed->machine != project.machine)) return;
  pushed->spent = true;
  job.write([&](Transaction& tx) { ticket::store_result(tx, job.id(), *pushed); });
  if (pushed->unfinished) return;
  auto output = project.git.attempt_remote(
      {"ls-remote", "origin", detail::carrier_refs(job.id()) + "*", git::branch_ref(pushed->branch)}, 1min);
  Strings deletions;
  for (const auto& line : split(output.out, '\n')) {
    if (const auto fields = split(line, '\t'); project.git.is_ancestor({fields.at(0)}, pushed->carrier))
      deletions.insert(deletions.end(),
                       {fmt::format("--force-with-lease={}:{}", fields.at(1), fields[0]), ":" + fields[1]});
  }
  if (!deletions.empty()) output = detail::push(project, deletions);
  if (!output.exit.ok()) sys::say(fmt::format("{}: its branch stays on origin: {}", job.id(), git::complaint(output)));
}

}  // namespace billhook::worktree
