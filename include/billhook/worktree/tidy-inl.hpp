#pragma once
#include <set>
#include <billhook/worktree/merge.hpp>
#include <billhook/worktree/tidy.hpp>

namespace billhook::worktree {
namespace detail {

using Group = std::vector<git::Commit>;

/// The commits that become one, in their new order. A history with a merge in it keeps its shape.
inline std::vector<Group> groups_of(const std::vector<git::Commit>& commits, const TicketId& id, bool attempts) {
  const bool is_linear = std::ranges::none_of(commits, &git::Commit::is_merge);
  std::vector<Group> groups;
  for (std::size_t i = 0; i < commits.size(); ++i) {
    const auto& commit = commits[i];
    const auto fixes = commit.message.fixes();
    const bool follows =
        !groups.empty() &&
        (is_linear || (!commit.is_merge() && commit.parents.at(0) == commits[i - 1].sha && !commits[i - 1].is_merge()));
    auto target = groups.rend();
    if (fixes && is_linear) {
      target = std::find_if(groups.rbegin(), groups.rend(), [&](const Group& group) {
        return group.front().message.subject.starts_with(*fixes) || group.front().sha.text.starts_with(*fixes);
      });
    }
    const bool is_retry = attempts && follows && is_made_by_billhook(commit, id) &&
                          commit.message.subject == groups.back().front().message.subject;
    if (target == groups.rend() && follows && (fixes || is_retry)) target = groups.rbegin();
    (target == groups.rend() ? groups.emplace_back() : *target).push_back(commit);
  }
  return groups;
}

/// The tree of each group in turn; none if one cannot be moved to its place.
inline std::vector<Sha> trees_of(const Project& project, const std::vector<Group>& groups, const Group& commits) {
  std::vector<Sha> trees;
  std::size_t done = 0;
  std::optional<Sha> moved;  // Once the order is another, what it has come to.
  for (const auto& group : groups) {
    Sha tree;
    for (const auto& commit : group) {
      if (!moved && commit.sha != commits[done].sha) moved = commits[done - 1].sha;
      ++done;
      tree = commit.tree;
      if (!moved) continue;
      const auto ours = git::scratch_commit(project.git, project.git.tree_of(*moved), commit.parents, "so far");
      const auto merged = merge(project, ours, commit.sha);
      if (!merged.conflicts.empty()) return {};
      moved = git::scratch_commit(project.git, tree = merged.tree, {}, "so far");
    }
    trees.push_back(tree);
  }
  return trees.back() == commits.back().tree ? trees : std::vector<Sha>{};
}

/// The commits after `since`, less those that were merged in from another branch.
inline std::set<Sha> made_since(const git::Git& git, const Span& span, const Sha& since) {
  const auto& branch = span.worktree.branch;
  Strings args{"rev-list",   "--ignore-missing",      span.head.text, "--not", span.fork.text, "--exclude=" + branch,
               "--branches", "--exclude=*/" + branch, "--remotes"};
  if (!since.empty()) args.push_back(since.text);
  std::set<Sha> made;
  for (const auto& line : split(git.read(args), '\n')) made.insert({line});
  return made;
}

inline const git::Commit& main_commit(const Group& commits) {
  const auto first = std::ranges::find_if_not(commits, &git::Commit::is_merge);
  return first == commits.end() ? commits.at(0) : *first;
}

inline std::optional<result::Wording> wording_of(const Job& job) {
  return ticket::load(job.project, job.id()).find<result::Wording>();
}

}  // namespace detail

git::Message whole_message(const Job& job, const std::vector<git::Commit>& commits) {
  const auto old = git::combined(commits);
  const auto given = detail::wording_of(job);
  if (!given) return completed(job, old);
  auto message = git::parse_message(given->text);
  if (given->whole && !message.trailers.empty()) return completed(job, message);
  for (const auto& commit : given->whole ? detail::Group{} : commits) {
    const bool is_replaced = commits.size() == 1 || is_made_by_billhook(commit, job.id());
    if (!commit.is_merge())
      message.absorb({is_replaced ? message.subject : commit.message.subject, commit.message.body});
  }
  for (const auto& trailer : old.trailers) message.add_trailer(trailer);
  return completed(job, message);
}

std::string Scribe::accepted(const std::vector<git::Message>& messages, bool is_new) const {
  const auto own = find(job_.project, job_.id()).value_or(Worktree{});
  const bool may_have_hooks = Hooks(job_, own).judge_messages(true);
  const auto checkout = may_have_hooks ? checkout_() : own;
  for (auto message = messages.begin();; ++message) {
    auto whole = git::without_secrets(*message);
    sign_off(job_.project, whole);
    try {
      return may_have_hooks ? git::parse_message(Hooks(job_, checkout).judged(whole.text(), is_new)).text()
                            : whole.text();
    } catch (const Halt& halt) {
      if (!halt.is(message_refused) || message + 1 == messages.end()) throw;
    }
  }
}

Sha Scribe::sign(const git::Git& git, const Sha& tree, const std::vector<Sha>& parents,
                 const std::string& message) const {
  try {
    return git::commit_tree(git, tree, parents, message);
  } catch (const Trouble& error) {
    job_.project.git.require_identity();
    if (!git.config_flag("commit.gpgSign")) throw;
    throw not_signed(error.what());
  }
}

Sha Scribe::commit(const git::Git& git, const Sha& tree, const std::vector<Sha>& parents,
                   const std::vector<git::Message>& messages) const {
  return sign(git, tree, parents, accepted(messages, detail::wording_of(job_).has_value()));
}

Sha Scribe::merge(const Span& span, const Sha& tree, const Sha& other, const std::string& name) const {
  const auto& git = job_.project.git;
  std::vector<git::Message> messages{{fmt::format("Merge {} into {}", name, span.worktree.branch)}};
  if (const auto commits = git::commits_of(git, span.head, {span.fork}); !commits.empty())
    messages.push_back({detail::main_commit(commits).message.subject, {messages.front().subject + "."}});
  return commit(git, tree, {span.head, other}, messages);
}

Sha Scribe::squash(const Span& span, const Sha& kept) const {
  const auto& git = job_.project.git;
  const auto commits = git::commits_of(git, span.head, {span.fork, kept});
  if (commits.empty()) return span.head;
  std::vector<Sha> parents{span.fork};
  if (!kept.empty()) parents = git.is_ancestor(span.fork, kept) ? std::vector{kept} : std::vector{kept, span.fork};
  std::vector messages{whole_message(job_, commits)};
  // What the hooks refuse may be an old body or trailer.
  if (const auto given = detail::wording_of(job_)) messages.push_back(completed(job_, git::parse_message(given->text)));
  return commit(git::as_author_of(git, detail::main_commit(commits)), commits.back().tree, parents, messages);
}

Sha Scribe::tidy(const Span& span, const Plan& plan) const {
  auto& project = job_.project;
  const auto commits = git::commits_of(project.git, span.head, {span.fork, plan.kept});
  if (commits.empty()) return span.head;
  const auto groups = detail::groups_of(commits, job_.id(), plan.attempts);
  const auto trees = detail::trees_of(project, groups, commits);
  if (trees.empty()) return squash(span, plan.kept);
  const auto unjudged = plan.since ? detail::made_since(project.git, span, *plan.since) : std::set<Sha>{};
  const bool is_linear = std::ranges::none_of(commits, &git::Commit::is_merge);
  const bool signs = !unjudged.empty() && project.git.config_flag("commit.gpgSign");
  std::map<Sha, Sha> became;
  auto last = commits.front().parents.at(0);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto& first = groups[i].front();
    auto parents = is_linear ? std::vector{last} : first.parents;
    for (auto& parent : parents) parent = !is_linear && became.contains(parent) ? became.at(parent) : parent;
    auto message = git::combined(groups[i]);
    const bool is_agents = std::ranges::any_of(groups[i], [&](const auto& one) { return unjudged.contains(one.sha); });
    const bool is_new =
        project.config.sandbox.enabled && unjudged.contains(first.sha) && !is_made_by_billhook(first, job_.id());
    if (is_agents && !first.is_merge()) add_trailers(job_, message);
    if (is_agents || !plan.since) sign_off(project, message);
    const auto text = is_agents || message != first.message ? accepted({message}, is_new) : message.text();
    const bool is_same =
        text == first.message.text() && parents == first.parents && trees[i] == first.tree && !(signs && is_agents);
    last = is_same ? first.sha : sign(git::as_author_of(project.git, first), trees[i], parents, text);
    for (const auto& commit : groups[i]) became[commit.sha] = last;
  }
  return last;
}

}  // namespace billhook::worktree
