#pragma once
#include <billhook/worktree/base.hpp>
#include <billhook/worktree/travel.hpp>

namespace billhook::worktree {
namespace detail {

struct Tips {
  std::optional<Sha> local;
  std::optional<Sha> remote;
};

inline Tips tips_of(const Project& project, const std::string& base) {
  const auto local = git::branch_ref(base);
  const auto remote = "refs/remotes/origin/" + base;
  Tips tips;
  for (const auto& line :
       split(project.git.read({"for-each-ref", "--format=%(objectname) %(refname)", local, remote}), '\n')) {
    const auto space = line.find(' ');
    if (line.substr(space + 1) == local) tips.local = {line.substr(0, space)};
    if (line.substr(space + 1) == remote) tips.remote = {line.substr(0, space)};
  }
  return tips;
}

/// Whether one commit between `fork` and `tip` makes exactly the change from `fork` to `head`, as a squash does.
inline bool squashed_into(const git::Git& git, const Span& span, const Sha& tip) {
  const auto patch_ids = [&](const std::string& commits) {
    const auto diffs = sys::memory_file();
    auto diff = git.spawn({"diff-tree", "--stdin", "-r", "-p", "--full-index", "--no-renames"});
    diff.out = diffs.get();
    sys::capture(diff, commits);
    ::lseek(diffs.get(), 0, SEEK_SET);
    auto hash = git.spawn({"patch-id", "--verbatim"});
    hash.in = diffs.get();
    return sys::capture(hash).out;
  };
  const auto own = split(patch_ids(fmt::format("{} {}\n", span.head, span.fork)), ' ');
  const auto changed = git::changes(git, span.fork, span.head);
  if (own.empty() || changed.empty()) return false;
  const auto candidates = git.read({"--literal-pathspecs", "rev-list", "--no-merges",
                                    fmt::format("{}..{}", span.fork, tip), "--", changed.front().path});
  return patch_ids(candidates).find(own.front() + " ") != std::string::npos;
}

/// Whether merging `head` into `tip` would change nothing, and neither would its last commit alone. That one may take
/// back a part of what was squashed, which the whole change does not show.
inline bool absorbed_by(const git::Git& git, const Sha& head, const Sha& tip) {
  const auto tree = git.tree_of(tip);
  const auto adds_nothing_to = [&](const Sha& commit) {
    const auto merged = git.attempt({"merge-tree", "--write-tree", commit.text, head.text});
    return merged.exit.ok() && first_line(merged.out) == tree.text;
  };
  return adds_nothing_to(tip) && adds_nothing_to(git::scratch_commit(git, tree, {Sha{head.text + "^"}}, "trial"));
}

}  // namespace detail

std::optional<Ticket> ticket_below(Project& project, const std::string& base) {
  const auto& prefix = project.config.worktree.prefix;
  return base.starts_with(prefix) ? ticket::find(project, {base.substr(prefix.size())}) : std::nullopt;
}

std::string effective_base(Project& project, std::string base) {
  std::set<TicketId> seen;
  for (std::optional<Ticket> below;
       (below = ticket_below(project, base)) && below->stored == Status::done && seen.insert(below->id).second;) {
    base = text_of(below->result("land"), "base", below->base.empty() ? project.base() : below->base);
  }
  return base;
}

std::optional<Sha> base_tip(const Project& project, const std::string& base) {
  const auto [local, remote] = detail::tips_of(project, base);
  return remote && (!local || project.git.is_ancestor(*local, *remote)) ? remote : local;
}

void halt_if_base_busy(const Project& project, const std::string& base) {
  if (const auto operation = git::operation_on(project.repo.common, base); !operation.empty()) {
    throw Halt(base_dirty, fmt::format("a {} of {} is under way; finish or abort it", operation, base));
  }
}

Sha fork_point(Project& project, const Worktree& worktree, const Sha& head) {
  if (head == worktree.base_sha) return head;
  const auto [local, remote] = detail::tips_of(project, effective_base(project, worktree.base));
  Strings args{"merge-base", head.text, worktree.base_sha.text};
  for (const auto& tip : {local, remote}) {
    if (tip) args.push_back(tip->text);
  }
  const auto found = project.git.attempt(args);
  if (!found.exit.ok())
    throw Halt(broken, fmt::format("{} shares no history with {}; start over with wt-cut --restart {}", worktree.branch,
                                   worktree.base, worktree.ticket));
  return {first_line(found.out)};
}

Span span_of(Project& project, const TicketId& id) {
  if (const auto sent = sent_from_elsewhere(project, id))
    return {sent->first, fork_point(project, sent->first, sent->second.sha), sent->second.sha};
  const auto worktree = find(project, id);
  const auto head = worktree ? project.git.resolve(worktree->ref()) : std::nullopt;
  if (!worktree || !head)
    throw Halt(missing, fmt::format("it has no branch; start work on it with billhook run {0} or wt-cut {0}", id));
  return {*worktree, fork_point(project, *worktree, *head), *head};
}

Fate fate_of(Project& project, const Span& span) {
  const auto& git = project.git;
  const auto ticket = ticket::load(project, span.worktree.ticket);
  if (text_of(ticket.result("land"), "head") == span.head.text) return Fate::landed;
  if (span.head == span.worktree.base_sha) return Fate::empty;
  if (span.head == span.fork) {
    // The base has the branch's tip: either it was merged, or it only caught up with the base and has no work.
    const auto moves =
        split(git.attempt({"log", "--walk-reflogs", "--format=%gs", span.worktree.ref(), "--"}).out, '\n');
    const bool worked =
        (!moves.empty() && moves.front().starts_with("commit")) ||
        (text_of(ticket.result("commit"), "sha") == span.head.text && number_of(ticket.result("commit"), "files") > 0);
    return worked ? Fate::landed : Fate::empty;
  }
  const auto base = effective_base(project, span.worktree.base);
  if (git.tree_of(span.head) == git.tree_of(span.fork) || ticket_below(project, base)) return Fate::unlanded;
  const auto [local, remote] = detail::tips_of(project, base);
  for (const auto& tip : {local, remote == local ? std::nullopt : remote}) {
    if (!tip || *tip == span.fork) continue;
    if (detail::absorbed_by(git, span.head, *tip) || detail::squashed_into(git, span, *tip)) return Fate::landed;
  }
  return Fate::unlanded;
}

}  // namespace billhook::worktree
