#pragma once
// gate-run: the gate in a ticket's worktree, and all that follows from its verdict.
#include <billhook/gate/base_checks.hpp>
#include <billhook/gate/old_tests.hpp>
#include <billhook/worktree/commit.hpp>
#include <billhook/worktree/conflict.hpp>
#include <billhook/worktree/follow.hpp>
#include <billhook/worktree/record.hpp>
#include <billhook/worktree/setup.hpp>
#include <billhook/worktree/stack.hpp>

namespace billhook::gate {

struct GateOptions {
  bool again = false;
  bool prove = false;
};

class TicketGate {
 public:
  TicketGate(const Job& job, GateOptions options, Recover recover)
      : job_(job),
        project_(job.project),
        options_(options),
        recover_(recover),
        span_{worktree::require(job)},
        base_(worktree::effective_base(project_, span_.worktree.base)) {
    look();
  }

  result::Gate run() {
    if (!exists(project_, job_.ticket) && !options_.prove) {
      sys::progress(
          fmt::format("{}: there is no gate, so nothing was tested; set gate.run in billhook.toml", job_.id()));
      return {.tree = project_.git.tree_of(span_.head)};
    }
    job_.write([&](Transaction& tx) { ticket::erase_result<result::PutOff>(tx, job_.id()); });
    auto verdict = on_green_base();
    run_second(verdict);
    if (options_.prove || must_prove(job_)) {
      prove(job_, *clean(), span_.fork);
      verdict.proven = true;
    }
    return verdict;
  }

 private:
  std::unique_ptr<CleanCheckout> clean() const {
    return std::make_unique<CleanCheckout>(project_, base_, recover_, [this] { job_.keep_alive(); });
  }

  void look() {
    span_.head = worktree::require_committed(project_, span_.worktree);
    span_.fork = worktree::fork_point(project_, span_.worktree, span_.head);
    steps_ = steps_for(project_, {&job_.ticket}, span_.fork, span_.head);
  }

  void note_new_commit() {
    look();
    job_.write([&](Transaction& tx) {
      worktree::note_commit(tx, job_.id());
      ticket::store_result(tx, job_.id(),
                           result::Commit{span_.head, std::ssize(git::changes(project_.git, span_.fork, span_.head))});
    });
  }

  /// A failure is the ticket's own only if the commit that it started from passes.
  result::Gate on_green_base() {
    for (;;) {
      if (!job_.inside) keep_set_up();
      try {
        return with_protected_paths();
      } catch (Halt& halt) {
        if (halt.is(absent)) blame_for_missing_program(halt);
        if (!is_operators(halt) || job_.inside) throw;
        auto checkout = clean();
        const bool is_news = !worktree::suspect_tip(project_, base_) && !worktree::was_red(project_, span_.fork) &&
                             !worktree::ticket_below(project_, base_);
        const auto red = fails_alone(project_, *checkout, span_.fork);
        job_.write([&](Transaction& tx) { worktree::end_one_more_run(tx, job_.id()); });
        if (!red) throw;
        const auto tip = worktree::base_tip(project_, base_).value_or(span_.fork);
        const bool is_fixed = tip != span_.fork && !checkout->red(tip);
        checkout.reset();
        if (!is_fixed) throw on_red_base(halt, *red, is_news);
        bring_up_to(tip);
      }
    }
  }

  /// A set-up that fails on the base too is a person's to fix.
  void keep_set_up() {
    if (const auto failure = worktree::set_up_again(job_, span_.worktree)) {
      clean()->ready(job_, span_.fork, span_.fork);
      throw Halt(failed, "with this change, " + failure->message).with_log(failure->log);
    }
    if (project_.config.worktree.setup.empty() || edited().empty()) return;
    worktree::commit_rewrites(job_);
    note_new_commit();
  }

  /// Halts `failed` if the gate's program runs without the change.
  void blame_for_missing_program(const Halt& halt) const {
    auto verdict = verdict_in(halt).value_or(result::Gate{.own_check = true});
    try {
      if (verdict.own_check || clean()->red(span_.fork)) return;
    } catch (const Halt& bases) {
      if (bases.is(interrupted)) throw;
      return;
    }
    verdict.passed = false;
    throw Halt(failed, fmt::format("{} cannot be run with this change, though it can without; see {}", verdict.failed,
                                   halt.log))
        .with_log(halt.log)
        .with_result(verdict);
  }

  Halt on_red_base(const Halt& halt, const Halt& red, bool is_news) const {
    const bool goes_on = job_.ask.named || worktree::may_fix_base(job_.ticket);
    const bool has_attempt = job_.ticket.attempts + 1 < job_.ticket.max_attempts.value_or(project_.config.attempts);
    if (is_news && has_attempt) {
      job_.write([&](Transaction& tx) { worktree::give_one_more_run(tx, span_.fork, job_.id()); });
    } else if (!goes_on) {
      job_.write([&](Transaction& tx) { ticket::store_result(tx, job_.id(), result::PutOff{job_.ticket.attempts}); });
      return Halt(red).with_result(halt.result);
    }
    return with_news_of(red, base_, halt);
  }

  void bring_up_to(const Sha& tip) {
    if (const auto obstacles = worktree::follow(project_, span_, tip, base_); !obstacles.empty())
      throw worktree::lay_out_conflict(job_, span_, base_, tip, obstacles);
    span_.worktree.base_sha = tip;
    job_.write([&](Transaction& tx) { worktree::save(tx, span_.worktree); });
    note_new_commit();
  }

  /// Until a person approves, a change to a protected path has no say in its own gate.
  result::Gate with_protected_paths() {
    auto touched = guard::protected_among(project_.config, git::changes(project_.git, span_.fork, span_.head));
    if (touched.empty() || guard::is_approved(project_, span_)) return until_settled();
    std::ranges::sort(touched);
    const auto tree = git::with_paths(project_.git, project_.repo.common, span_.head, span_.fork, touched);
    const auto commit = git::scratch_commit(project_.git, tree, {span_.fork}, "protected paths as the base has them");
    try {
      auto verdict = clean()->gate(job_, commit, span_.fork, steps_, options_.again).verdict;
      verdict.restored = touched;
      return verdict;
    } catch (Halt& halt) {
      if (halt.is(failed))
        halt.message +=
            fmt::format(" (it ran with the protected {} as the base has it, until a person runs handoff --approve {})",
                        some_of(touched), job_.id());
      throw;
    }
  }

  /// What a formatter or a person changes while the gate runs is committed, and gated in its turn.
  result::Gate until_settled() {
    for (int round = 0;; ++round) {
      const auto tree = project_.git.tree_of(span_.head);
      if (auto passed =
              options_.again || steps_.empty() ? std::nullopt : receipt(project_, tree, steps_, Place::worktree))
        return *passed;
      Strings work;
      try {
        auto passed = gate::run(job_, span_.worktree, tree, steps_, Place::worktree);
        if (work = sort_leavings(round == 0); work.empty()) give_receipt(job_, passed, steps_, Place::worktree);
        if (work.empty() || job_.inside) return passed;
      } catch (const Halt& halt) {
        restore_deleted();
        if (!halt.is(failed)) {
          note_litter(not_known_litter(edited()));
          throw;
        }
        if (work = sort_leavings(round == 0); work.empty() || job_.inside || round == 2) throw;
      }
      if (round == 2) throw never_settles(work);
      sys::say(fmt::format("{}: {} changed while the gate ran, and is committed", job_.id(), some_of(work)));
      worktree::commit_rewrites(job_);
      note_new_commit();
    }
  }

  /// A test that fails half way may not have put back what it moved aside.
  void restore_deleted() const {
    if (job_.inside || !worktree::own_git_dir(project_, span_.worktree.path)) return;
    auto gone = edited();
    std::erase_if(gone, [&](const auto& path) { return sys::present(span_.worktree.path / path); });
    if (!gone.empty())
      span_.worktree.git().attempt_write({"checkout-index", "-u", "-z", "--stdin"}, terminated(gone, '\0'));
  }

  Strings edited() const {
    worktree::Made made(project_, span_.worktree);
    return worktree::own_git_dir(project_, span_.worktree.path) ? edited_in(span_.worktree, made) : Strings{};
  }

  Strings not_known_litter(Strings paths) const {
    const auto litter = known_litter(project_, span_.fork).value_or(Strings{});
    std::erase_if(paths, [&](const auto& path) { return contains(litter, path); });
    return paths;
  }

  /// Returns what is work, of all that has changed in the worktree. At `first`, that is any file of the ticket's
  /// change.
  Strings sort_leavings(bool first) {
    auto work = edited();
    if (job_.inside) return work;
    const auto own = first ? git::paths_of(git::changes(project_.git, span_.fork, span_.head)) : Strings{};
    if (std::ranges::any_of(work, [&](const auto& path) { return !contains(own, path); })) {
      const auto known = known_litter(project_, span_.fork);
      const auto litter = known ? *known : clean()->litter_on(span_.fork);
      std::erase_if(work, [&](const auto& path) { return contains(litter, path) && !contains(own, path); });
    }
    note_litter(work);
    return work;
  }

  /// So that no commit takes it. It is salvaged all the same. An agent may go on working while its own gate runs, so
  /// there nothing can be put down to the tests.
  void note_litter(const Strings& work) const {
    if (job_.inside || !worktree::own_git_dir(project_, span_.worktree.path)) return;
    auto litter = worktree::survey(project_, span_.worktree).changed;
    std::erase_if(litter, [&](const auto& path) { return contains(work, path); });
    if (litter.empty()) return;
    worktree::Made made(project_, span_.worktree);
    for (const auto& path : litter) made.add(path, worktree::Made::Origin::gate);
    job_.write([&](Transaction& tx) { made.save(tx, job_.id()); });
    sys::progress(fmt::format("{}: the gate left {}, which will not be committed", job_.id(), some_of(litter)));
  }

  void run_second(const result::Gate& verdict) const {
    const auto second = second_run(project_, span_.fork, span_.head, steps_);
    if (!second || guard::is_approved(project_, span_)) return;
    try {
      run_old_tests(job_, *clean(), *second, options_.again);
      job_.write([&](Transaction& tx) { ticket::erase_result<result::OldTests>(tx, job_.id()); });
    } catch (const Halt& halt) {
      if (!halt.is(old_tests_fail)) throw;
      throw told_or_found(job_, span_, halt).with_result(verdict);
    }
  }

  const Job& job_;
  Project& project_;
  GateOptions options_;
  Recover recover_;
  worktree::Span span_;
  std::string base_;
  Steps steps_;
};

}  // namespace billhook::gate
