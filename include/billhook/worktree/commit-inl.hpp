#pragma once
#include <billhook/git/sync.hpp>
#include <billhook/worktree/commit.hpp>

namespace billhook::worktree {

void halt_if_markers(const git::Git& git, const Sha& fork, const Sha& head) {
  if (const auto marked = git::conflict_markers(git, fork, head); !marked.empty()) {
    throw Halt(conflict, fmt::format("conflict markers remain in {}; resolve them", some_of(marked)));
  }
}

namespace detail {

inline void halt_if_unfit(const Worktree& worktree, const Survey& seen) {
  if (!seen.operation.empty() && seen.operation != "merge") {
    throw Halt(conflict, fmt::format("a {0} is unfinished in the worktree; finish it, or give it up with git {0} {1}",
                                     seen.operation, seen.operation == "bisect" ? "reset" : "--abort"));
  }
  if (!seen.unmerged.empty() && seen.operation.empty())
    throw Halt(conflict, fmt::format("{} has unresolved conflicts; resolve them and git add", some_of(seen.unmerged)));
  if (!seen.nested.empty()) {
    throw Halt(nested_repo, fmt::format("{} in {} is a repository of its own, and a commit would not hold its files; "
                                        "remove its .git, or commit there",
                                        some_of(seen.nested), worktree.path));
  }
}

/// Moves the branch up to a HEAD that left it, and puts HEAD back on it.
inline void rejoin_branch(const Worktree& worktree, const Survey& seen) {
  if (seen.branch == worktree.branch && !seen.head.empty()) return;
  const auto git = worktree.git();
  const auto tip = git.resolve(worktree.ref());
  if (seen.head.empty() || (tip && !git.is_ancestor(*tip, seen.head))) {
    throw Halt(off_branch,
               fmt::format("HEAD is {}, without the commits of {}; switch back to that branch and bring the work along",
                           seen.branch.empty() ? "detached" : "on " + seen.branch, worktree.branch));
  }
  git.write({"update-ref", "-m", "billhook: follow HEAD", worktree.ref(), seen.head.text, tip.value_or(Sha{}).text});
  git.write({"symbolic-ref", "HEAD", worktree.ref()});
}

/// Takes what copy and set-up made out of the index, and out of the history if the agent committed it.
inline void expel_private(Project& project, const Worktree& worktree, const Sha& fork) {
  const Made made(project, worktree);
  if (made.empty()) return;
  const auto git = worktree.git();
  const auto private_among = [&](const Strings& args) {
    auto paths = split(git.read(args), '\0');
    std::erase_if(paths, [&](const auto& path) { return !made.is_private(path); });
    return paths;
  };
  if (!private_among({"log", "-z", "--format=", "--no-show-signature", "--name-only", "--no-renames", "--diff-filter=A",
                      fork.text + "..HEAD", "--"})
           .empty()) {
    salvage(project, worktree, {}, "its commits held files that set-up made", true);
    git.write({"update-ref", "-m", "billhook: leave out what set-up made", "HEAD", fork.text});
    sys::say(
        fmt::format("{}: its commits held files that set-up made, so they become one without those", worktree.ticket));
  }
  const auto staged = private_among(
      {"diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A", fork.text, "--"});
  if (!staged.empty()) git.write({"update-index", "--force-remove", "-z", "--stdin"}, terminated(staged, '\0'));
}

inline void commit_index(const Job& job, const Worktree& worktree, const Hooks& hooks, const std::string& message) {
  const auto log = job.project.new_log(job.id(), "commit.log");
  const auto made =
      worktree.git().attempt_write({"commit", "--quiet", "--cleanup=whitespace", "--allow-empty", "--file=-"}, message,
                                   job.project.config.worktree.timeout);
  if (made.exit.ok()) return;
  worktree.git().require_identity();
  sys::write_file(log, sys::masked(made.out + made.err));
  if (made.err.find("failed to write commit object") != std::string::npos &&
      worktree.git().config_flag("commit.gpgSign")) {
    throw not_signed(git::complaint(made)).with_log(log);
  }
  if (made.exit.code != 1 && !made.late) fail("git commit failed: {}", git::complaint(made));
  if (!made.late && !hooks.judge_messages(false)) hooks.judged(message, false);  // git does not say which hook it was.
  throw Halt(hook_failed, fmt::format("a commit hook refused: {}; see {}", git::complaint(made), log)).with_log(log);
}

/// How to word a commit for which no message was given.
struct Subject {
  std::string text;
  bool of_last = false;  ///< It goes on with the last commit, and has nothing of its own to say.
};

/// The messages to try, in turn.
inline std::vector<git::Message> messages_for(const Job& job, const Subject& subject,
                                              const std::vector<git::Commit>& commits) {
  const auto given = ticket::load(job.project, job.id()).find<result::Wording>();
  const auto last = std::find_if(commits.rbegin(), commits.rend(),
                                 [](const auto& one) { return !one.is_merge() && !one.message.fixes(); });
  std::vector<git::Message> messages{given ? git::parse_message(given->text)
                                           : composed_message(job, subject.text.empty() ? job.title() : subject.text)};
  if (!given && subject.text.empty() && last != commits.rend()) {
    const git::Message goes_on{last->message.subject, subject.of_last ? Strings{} : messages.front().body};
    if (subject.of_last || is_made_by_billhook(*last, job.id())) messages.clear();
    messages.push_back(goes_on);
  }
  for (auto& message : messages) message = completed(job, message);
  return messages;
}

inline Sha commit_changes(const Job& job, const Worktree& worktree, const Survey& seen, Subject subject) {
  const auto git = worktree.git();
  git::unhide(git, seen.index.hidden);
  git::stage(git, seen.changed);
  git::stage(git, seen.unmerged);
  const auto fork = fork_point(job.project, worktree, seen.head);
  expel_private(job.project, worktree, fork);
  if (!seen.operation.empty()) halt_if_markers(git, fork, {git.write({"write-tree"})});
  const Hooks hooks(job, worktree);
  if (seen.head != fork && ticket::load(job.project, job.id()).find<result::Unjudged>()) hooks.before_commit(fork);
  if (seen.operation.empty() &&
      git.test({"diff-index", "--cached", "--quiet", "--ignore-submodules=none", "HEAD", "--"}))
    return {git.line({"rev-parse", "HEAD"})};
  job.keep_alive();
  hooks.before_commit();
  subject.of_last |= !seen.operation.empty();
  const auto commits = git::commits_of(git, seen.head, {fork});
  const auto messages = messages_for(job, subject, commits);
  for (const auto& message : messages) {
    const bool is_new =
        std::ranges::none_of(commits, [&](const auto& one) { return one.message.subject == message.subject; });
    try {
      commit_index(job, worktree, hooks,
                   hooks.judge_messages(false) ? hooks.judged(message.text(), is_new) : message.text());
      break;
    } catch (const Halt& halt) {
      if (!halt.is(message_refused) || &message == &messages.back()) throw;
    }
  }
  hooks.notify("post-commit");
  return {git.line({"rev-parse", "HEAD"})};
}

/// A message that was given is for the whole change. What a pull request has stays as it is, but for a person's word.
inline Sha settle_messages(const Job& job, const Span& span, bool is_new) {
  const auto& git = job.project.git;
  const auto ticket = ticket::load(job.project, job.id());
  const auto given = ticket.find<result::Wording>();
  const auto unjudged = ticket.find<result::Unjudged>();
  const auto refused = ticket.find<result::MessageRefused>();
  if (!given && !unjudged && !refused) return span.head;
  auto kept = given && given->whole ? Sha{} : ticket.get<result::Pull>().sha;
  if (!kept.empty() && !git.is_ancestor(kept, span.head)) kept = {};
  const auto commits = git::commits_of(git, span.head, {span.fork, kept});
  const Scribe scribe(job, [&] { return span.worktree; });
  auto head = span.head;
  if (given) {
    if (!is_new || commits.size() > 1) head = scribe.squash(span, kept);
  } else if (unjudged) {
    head = scribe.tidy(span, {.kept = kept, .since = unjudged->since});
  }
  if (head != span.head)
    span.worktree.git().write({"update-ref", "-m", "billhook: messages", "HEAD", head.text, span.head.text});
  job.write([&](Transaction& tx) {
    ticket::erase_result<result::Wording, result::Unjudged, result::MessageRefused>(tx, job.id());
  });
  return head;
}

/// The agent is asked once more, which counts no attempt, and then a person is.
inline Halt after_refusal(const Job& job, Halt refusal) {
  const auto ticket = ticket::load(job.project, job.id());
  const auto given = ticket.find<result::Wording>();
  const bool was_asked = ticket.get<result::MessageRefused>().asked_again;
  job.write([&](Transaction& tx) {
    ticket::store_result(tx, job.id(), result::MessageRefused{was_asked || !job.inside});
    ticket::erase_result<result::Wording>(tx, job.id());
  });
  if (!job.inside && (was_asked || !ticket.find<result::Agent>() || (given && given->whole)))
    return ask_for_message(job, refusal);
  refusal.message += " (The change needs only another message: handoff . --commit-message TEXT)";
  return std::move(refusal).as_excused();
}

inline result::Commit commit_all(const Job& job, const Subject& message) {
  auto& project = job.project;
  const auto worktree = require(job);

  auto seen = survey(project, worktree);
  halt_if_unfit(worktree, seen);
  rejoin_branch(worktree, seen);
  const auto first_head = seen.head;
  Sha head;
  try {
    head = commit_changes(job, worktree, seen, message);
  } catch (const Halt& halt) {
    // A formatter run as a hook fixes the files and then refuses, expecting a second try.
    if (!halt.is(hook_failed) || worktree.git().test({"diff-files", "--quiet"})) throw;
    head = commit_changes(job, worktree, survey(project, worktree), message);
  }
  if ((head != seen.head || job.ticket.find<result::Unjudged>()) &&
      !worktree.git().test({"diff-files", "--quiet"})) {  // A hook may have rewritten files and passed.
    if (seen = survey(project, worktree); !seen.changed.empty()) head = commit_changes(job, worktree, seen, message);
  }
  const auto fork = fork_point(project, worktree, head);
  halt_if_markers(project.git, fork, head);
  head = settle_messages(job, {worktree, fork, head}, head != first_head);
  const auto changed = git::changes(project.git, fork, head);
  for (const auto& [kind, path] : changed) {
    if (std::error_code odd; kind == 'A' && !fs::is_symlink(worktree.path / path, odd) &&
                             fs::is_directory(worktree.path / path / ".git", odd)) {
      throw Halt(
          nested_repo,
          fmt::format(
              "{} was committed as a bare pointer to a repository of its own; git rm --cached it, and remove its .git",
              path));
    }
  }
  git::sync_ref(project.repo.common, worktree.ref());
  return {head, std::ssize(changed)};
}

inline result::Commit commit_or_ask(const Job& job, const Subject& subject) {
  try {
    return commit_all(job, subject);
  } catch (const Halt& halt) {
    if (!halt.is(message_refused)) throw;
    throw after_refusal(job, halt);
  }
}

}  // namespace detail

result::Commit commit(const Job& job, const std::string& subject) { return detail::commit_or_ask(job, {subject}); }

result::Commit commit_rewrites(const Job& job) { return detail::commit_or_ask(job, {.of_last = true}); }

Halt unchanged(const Ticket& ticket) {
  const auto denied = ticket.get<result::Agent>().denied;
  const auto why = denied.empty() ? "" : fmt::format(", and the agent was denied {}", some_of(denied));
  return Halt(no_change,
              fmt::format("nothing differs from the base{}; add a note and set it ready, or set it done", why));
}

}  // namespace billhook::worktree
