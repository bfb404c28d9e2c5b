#pragma once
// What the end of a pull request does to its ticket.
#include <billhook/git/commits.hpp>
#include <billhook/guard/approval.hpp>
#include <billhook/pull/push.hpp>
#include <billhook/store/settings.hpp>
#include <billhook/ticket/fields.hpp>
#include <billhook/ticket/transition.hpp>
#include <billhook/tracker/plugin.hpp>
#include <billhook/worktree/fetch.hpp>

namespace billhook::pull {

inline result::Pull::State shown_state(auto state) { return from_wire<result::Pull::State>(to_wire(state)); }

inline void set_state(Transaction& tx, Tracked& pull, Tracked::State state) {
  pull.state = state;
  save(tx, pull);
  auto shown = ticket::load(tx.project, pull.ticket).get<result::Pull>();
  shown.id = pull.id;
  shown.url = pull.url;
  shown.state = shown_state(state);
  ticket::store_result(tx, pull.ticket, shown);
}

inline void note_unmerged(Transaction& tx, const TicketId& id, const std::string& why) {
  auto shown = ticket::load(tx.project, id).get<result::Pull>();
  shown.unmerged = why;
  ticket::store_result(tx, id, shown);
}

/// Only a commit's name may reach git from a service.
inline std::optional<Sha> commit_named(const git::Git& git, const std::string& sha) {
  return sha.size() >= 40 && sha.find_first_not_of("0123456789abcdef") == std::string::npos ? git.resolve(sha)
                                                                                            : std::nullopt;
}

/// The pull request's head, which is fetched if need be. Nothing if its branch is gone, and took that along.
inline std::optional<Sha> head_of(const Project& project, const Tracked& tracked, const tracker::Pull& pull) {
  if (auto head = commit_named(project.git, pull.sha)) return head;
  worktree::fetch_branch(project, project.config.pr.remote, tracked.branch);
  return commit_named(project.git, pull.sha);
}

/// One that was merged into the branch below after that was itself merged never reached the base, and so is closed.
inline tracker::Pull as_it_counts(Project& project, tracker::Plugin& forge, tracker::Pull pull) {
  const auto below = worktree::ticket_below(project, pull.base);
  if (pull.state != tracker::PullState::merged || !below) return pull;
  const auto tracked = pull_of(project, below->id);
  auto landed = below->stored == Status::done ? tracked.pushed.text : "";
  if (tracked.state == Tracked::State::open) {
    const auto under = forge.ask(tracker::PullGet{tracked.id});
    landed = under.state == tracker::PullState::merged ? under.sha : "";
  }
  if (landed.empty()) return pull;
  worktree::fetch_branch(project, "origin", tracked.branch);
  const auto head = commit_named(project.git, landed);
  const auto merge = commit_named(project.git, pull.merge_sha);
  if (head && !(merge && project.git.is_ancestor(*merge, *head))) pull.state = tracker::PullState::closed;
  return pull;
}

/// Fetches the base that a merged pull request has moved, and returns what `wt-land` would have stored. Its `head` is
/// empty if the ticket's branch has commits that were not merged, which keeps that branch from being dropped.
inline result::Land landing_of(Project& project, const Tracked& tracked, const tracker::Pull& pull) {
  const auto& git = project.git;
  const auto base = pull.base.empty() ? tracked.base : ticket::detail::checked_branch(pull.base);
  worktree::fetch_branch(project, "origin", base);
  result::Land landing{.base = base, .sha = {pull.merge_sha}, .pushed = true};

  const auto merged = head_of(project, tracked, pull);
  if (!merged) return landing;
  const auto sent = worktree::sent_from_elsewhere(project, tracked.ticket);
  const auto head = sent ? sent->second.sha : git.resolve(git::branch_ref(tracked.branch));
  if (head && git.is_ancestor(*head, *merged)) landing.head = *head;

  const auto after = commit_named(git, pull.merge_sha);
  if (!after) return landing;
  const auto content = [&](const Sha& from, const Sha& to) {
    return git.read({"patch-id", "--stable"}, git.read({"diff-tree", "-r", "-p", "-U0", from.text, to.text}))
        .substr(0, 40);
  };
  // One commit is the whole change after a merge or a squash. After a rebase it is as many as the branch had.
  const auto own = ticket::load(project, tracked.ticket).find<result::OwnChange>();
  const auto count = own ? git::commits_of(git, *merged, {own->from}).size() : 1;
  for (const auto steps : {std::size_t{1}, std::max<std::size_t>(count, 1)}) {
    const auto before = git.resolve(fmt::format("{}~{}", *after, steps));
    if (!before || content({git.line({"merge-base", before->text, merged->text})}, *merged) != content(*before, *after))
      continue;
    landing.old = landing.from = *before;
    landing.to = *after;
  }
  return landing;
}

/// The caller moves the ticket.
inline void note_merge(Transaction& tx, Tracked& tracked, const tracker::Pull& pull, const result::Land& landing) {
  // Should the ticket be reopened, it starts afresh, and what was merged may be pushed over.
  store::remember(tx, worktree::abandoned_key(tracked.ticket), pull.sha);
  tracked = {.ticket = tracked.ticket,
             .id = pull.id,
             .url = pull.url,
             .branch = tracked.branch,
             .base = tracked.base,
             .pushed = {pull.sha}};
  set_state(tx, tracked, Tracked::State::merged);
  ticket::store_result(tx, tracked.ticket, landing);
  tx.log("merged", tracked.ticket, {{"url", pull.url}, {"base", landing.base}, {"sha", or_null(landing.sha.text)}});
}

}  // namespace billhook::pull
