#pragma once
// Putting one ticket's change on top of a commit, in the way that the project lands things.
#include <billhook/gate/clean_checkout.hpp>
#include <billhook/land/regenerate.hpp>
#include <billhook/worktree/commit.hpp>
#include <billhook/worktree/tidy.hpp>

namespace billhook::land {

/// Hooks run in the ticket's worktree, or if it has none here, in the one that `spare` sets up.
inline worktree::Scribe scribe_for(const Job& job, const worktree::Span& span,
                                   std::function<worktree::Worktree()> spare) {
  return {job, [&job, own = span.worktree, spare = std::move(spare)] {
            return own.state == worktree::Worktree::State::cut && worktree::own_git_dir(job.project, own.path)
                       ? own
                       : spare();
          }};
}

class Replay {
 public:
  using Method = config::Land::Method;

  Replay(const Job& job, gate::CleanCheckout& clean, worktree::Span span, Sha onto)
      : job_(job),
        git_(job.project.git),
        clean_(clean),
        span_(std::move(span)),
        onto_(std::move(onto)),
        scribe_(scribe_for(job, span_, [this] { return clean_.ready(job_, span_.head, span_.fork); })) {}

  /// The commit that has the span's change on top of `onto`; that is `onto` itself if it has the change already. Halts
  /// `conflict`, with the files as its result.
  Sha by(Method method) {
    try {
      const bool is_reworded = ticket::load(job_.project, job_.id()).find<result::Wording>().has_value();
      if (method == Method::merge) return merged(is_reworded);
      return method == Method::squash || is_reworded ? squashed() : rebased();
    } catch (const Halt& halt) {
      throw halt.is(worktree::message_refused) ? worktree::ask_for_message(job_, halt) : halt;
    } catch (const Trouble&) {
      halt_if_unable_to_sign();
      throw;
    }
  }

 private:
  void halt_if_unable_to_sign() const {
    if (!git_.config_flag("commit.gpgSign")) return;
    if (const auto trial = git_.attempt_write({"commit-tree", "-S", "-m", "trial", onto_.text + "^{tree}"});
        !trial.exit.ok()) {
      throw worktree::not_signed(git::complaint(trial));
    }
  }

  Sha moved(const Sha& head) {
    if (span_.fork == onto_) return head;
    const auto git = clean_.at(head);
    if (const auto conflicts = worktree::rebase(job_.project, git, span_.fork, onto_); !conflicts.empty())
      throw Halt(worktree::conflict).with_result(conflicts);
    return {git.line({"rev-parse", "HEAD"})};
  }

  bool needs_judgement(const Halt& conflict) const {
    return worktree::needs_judgement(job_.project.config, conflict.result.get<Strings>());
  }

  /// The tree that has all of the change on top of `onto`.
  Sha whole_tree() {
    try {
      return git_.tree_of(moved(git::scratch_commit(git_, git_.tree_of(span_.head), {span_.fork}, "whole")));
    } catch (const Halt& halt) {
      if (!halt.is(worktree::conflict) || needs_judgement(halt)) throw;
      const auto merged = merge_and_generate(job_, clean_, span_, onto_);
      if (!merged.conflicts.empty()) throw;
      return merged.tree;
    }
  }

  Sha squashed() {
    const auto tree = whole_tree();
    if (tree == git_.tree_of(onto_)) return onto_;
    return scribe_.commit(git::as_author_of(git_, commits_.at(0)), tree, {onto_},
                          {worktree::whole_message(job_, commits_)});
  }

  Sha rebased() {
    // Commits with a merge among them cannot be replayed one by one.
    if (std::ranges::any_of(commits_, &git::Commit::is_merge)) return squashed();
    const bool is_tidy = commits_.size() == 1 && worktree::is_made_by_billhook(commits_.front(), job_.id());
    Sha tip;
    try {
      tip =
          moved(is_tidy && !job_.project.config.commit.sign_off ? span_.head : scribe_.tidy(span_, {.attempts = true}));
    } catch (const Halt& halt) {
      // Several commits may yet fit as a whole, and generated files are made for the whole.
      if (!halt.is(worktree::conflict) || (commits_.size() == 1 && needs_judgement(halt))) throw;
      return squashed();
    }
    if (tip == onto_ || is_tidy) return tip;
    auto last = git::commits_of(git_, tip, {onto_}).back();
    if (worktree::is_made_by_billhook(last, job_.id())) return tip;
    worktree::add_trailers(job_, last.message);
    last.message.add_trailer(worktree::trailer_of(job_.id()));
    return scribe_.commit(git::as_author_of(git_, last), last.tree, last.parents, {last.message});
  }

  /// A branch that began on commits which the base lacks would bring them along, so it is rebased first.
  Sha merged(bool is_reworded) {
    const auto tree = whole_tree();
    if (tree == git_.tree_of(onto_)) return onto_;
    const auto side = is_reworded                           ? squashed()
                      : git_.is_ancestor(span_.fork, onto_) ? scribe_.tidy(span_, {.attempts = true})
                                                            : rebased();
    const auto plain = worktree::whole_message(job_, commits_);
    auto usual = plain;
    usual.subject = fmt::format("Merge branch '{}': {}", span_.worktree.branch, plain.subject);
    return scribe_.commit(git_, tree, {onto_, side}, {usual, plain});
  }

  const Job& job_;
  const git::Git& git_;
  gate::CleanCheckout& clean_;
  worktree::Span span_;
  Sha onto_;
  std::vector<git::Commit> commits_ = git::commits_of(git_, span_.head, {span_.fork});
  worktree::Scribe scribe_;
};

/// The change from `ground` to `landed` as a span again, with `tree` in place of its last commit's. A merge gives way
/// to its side.
inline worktree::Span amended(const Job& job, const worktree::Span& span, const Sha& ground, const Sha& landed,
                              const Sha& tree) {
  const auto& git = job.project.git;
  auto commits = git::commits_of(git, landed, {ground});
  auto last = commits.back();
  if (last.is_merge()) {
    commits.pop_back();
    last = commits.at(0);
    last.message = git::combined(commits);
    last.parents = {ground};
  }
  return {span.worktree, ground,
          git::commit_tree(git::as_author_of(git, last), tree, last.parents, last.message.text())};
}

}  // namespace billhook::land
