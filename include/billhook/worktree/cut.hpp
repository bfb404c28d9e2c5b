#pragma once
#include <billhook/store/runs_table.hpp>
#include <billhook/store/settings.hpp>
#include <billhook/ticket/setting.hpp>
#include <billhook/ticket/transition.hpp>
#include <billhook/worktree/checkout.hpp>
#include <billhook/worktree/fetch.hpp>
#include <billhook/worktree/follow.hpp>
#include <billhook/worktree/hooks.hpp>
#include <billhook/worktree/plan.hpp>
#include <billhook/worktree/red_base.hpp>
#include <billhook/worktree/setup.hpp>
#include <billhook/worktree/teardown.hpp>
#include <billhook/worktree/travel.hpp>
#include <billhook/worktree/warnings.hpp>

namespace billhook::worktree {

/// Gives a ticket its worktree, by the plan that the facts call for. It destroys nothing without salvaging it.
class Cutter {
 public:
  Cutter(const Job& job, bool restart)
      : job_(job),
        project_(job.project),
        restart_(restart),
        known_(find(project_, job.id())),
        worktree_(known_.value_or(Worktree{job.id()})) {
    if (!known_) worktree_.branch = project_.config.worktree.prefix + job.id().text;
    if (!known_ || known_->state == Worktree::State::dropped) worktree_.path = root(project_) / job.id().text;
    if (!known_ || restart) worktree_.base = job.ticket.base.empty() ? project_.base() : job.ticket.base;
    // A stacked ticket keeps the name of its base until it has followed that.
    if (!known_ || restart || !ticket_below(project_, worktree_.base))
      worktree_.base = effective_base(project_, worktree_.base);
  }

  /// `try_base` may find out whether that base is red.
  result::Cut cut(const std::function<void(const std::string&)>& try_base = [](const auto&) {}) {
    require_own_folder(project_, worktree_.path.parent_path());
    fetch();
    if (const auto below = ticket_below(project_, effective_base(project_, worktree_.base)))
      arrive_below(project_, below->id);
    stacked_ = ground_of_blockers(project_, job_.ticket);
    if (stacked_ && (!known_ || restart_)) worktree_.base = stacked_->base;
    auto plan = choose_plan(facts());
    refuse(plan);
    try_base(effective_base(project_, worktree_.base));
    halt_if_base_red(job_, worktree_.base);
    if (plan == Plan::reuse) {
      link_git_crypt_keys(project_, worktree_.path);
      Made made(project_, worktree_);
      copy_in(project_, worktree_, made);
      job_.write([&](Transaction& tx) { made.save(tx, job_.id()); });
    } else if (!make(plan) && plan == Plan::spare) {
      plan = Plan::fresh;
    }
    if (plan == Plan::from_branch && pushed_ && pushed_->machine != project_.machine) plan = Plan::from_remote;
    catch_up();
    const auto stack = follow_base(job_, worktree_, stacked_);
    worktree_.state = Worktree::State::cut;
    job_.write([&](Transaction& tx) {
      save(tx, worktree_);
      record_base(tx, worktree_.base);
      record_stack(tx, stack);
    });
    if (const auto failure = set_up_again(job_, worktree_))
      sys::progress(
          fmt::format("{}: {}", job_.id(), failure->message));  // The gate meets it, unless the agent fixes it.
    if (restart_) send(project_, job_.id(), job_.ask);
    return {worktree_.path, worktree_.branch, worktree_.base, worktree_.base_sha, to_string(plan)};
  }

 private:
  std::string remote_ref() const { return "refs/remotes/origin/" + worktree_.branch; }

  void record_stack(Transaction& tx, const result::Stack& stack) const {
    stack.on.empty() ? ticket::erase_result<result::Stack>(tx, job_.id()) : ticket::store_result(tx, job_.id(), stack);
  }

  /// A remote that cannot be reached is no reason not to work, unless the work has to go there.
  void fetch() const {
    if ((!project_.config.worktree.fetch && !project_.db.is_shared()) ||
        project_.git.config("remote.origin.url").empty())
      return;
    Strings refspecs;
    for (const auto& branch : {effective_base(project_, worktree_.base), worktree_.branch, job_.ticket.start}) {
      if (!branch.empty()) refspecs.push_back(tracking("origin", branch));
    }
    const auto gone = project_.db.is_shared() ? Gone::prune : Gone::keep;
    if (const auto fetched = fetch_refs(project_, "origin", refspecs, gone, 1min); !fetched.exit.ok()) {
      if (project_.db.is_shared() && !job_.ask.force)
        throw Halt(push_failed, fmt::format("origin, by way of which its work travels, cannot be reached: {}",
                                            git::complaint(fetched)));
      sys::say(fmt::format("{}: going on without fetching origin: {}", job_.id(), git::complaint(fetched)));
    }
  }

  Facts facts() {
    using Folder = Facts::Folder;
    using Remote = Facts::Remote;
    tip_ = project_.git.resolve(worktree_.ref());
    remote_ = restart_ ? std::nullopt : project_.git.resolve(remote_ref());
    if (remote_ && remote_->text == store::recall(project_.db, abandoned_key(job_.id()))) remote_.reset();
    // The branch on origin may lag behind one that was rewritten, and was then sent.
    if (remote_ && tip_ && pushed_ && project_.git.is_ancestor(*remote_, pushed_->carrier)) remote_.reset();
    Facts found{.branch = tip_.has_value(), .spare = has_spare(spares_dir(project_)), .restart = restart_};
    if (remote_ && tip_ && project_.git.is_ancestor(*remote_, *tip_)) {
      found.remote = Remote::contained;
    } else if (remote_) {
      found.remote = !tip_ || project_.git.is_ancestor(*tip_, *remote_) ? Remote::ahead : Remote::diverged;
    }
    // What pr-open pushed has since been rebased here. It decides whether that may be pushed over.
    if (found.remote == Remote::diverged && job_.ticket.get<result::Pull>().sha == remote_)
      found.remote = Remote::contained;
    if (found.remote != Remote::ahead) remote_.reset();
    if (!sys::present(worktree_.path) || (fs::is_directory(worktree_.path) && fs::is_empty(worktree_.path)))
      return found;
    if (!known_ || known_->state == Worktree::State::dropped) {
      found.folder = Folder::foreign;
    } else if (known_->state == Worktree::State::cutting) {
      found.folder = Folder::half_cut;
    } else {
      found.folder = own_git_dir(project_, worktree_.path) ? Folder::sound : Folder::broken;
    }
    return found;
  }

  void refuse(Plan plan) const {
    if (plan == Plan::refuse_foreign)
      throw Halt(foreign, fmt::format("{} is in the way, and Billhook did not make it; move it aside", worktree_.path));
    if (plan == Plan::refuse_broken) require(job_);
    if (plan == Plan::refuse_diverged) {
      throw Halt(diverged,
                 fmt::format("{0} and origin/{0} have diverged; merge them, or start over with wt-cut --restart {1}",
                             worktree_.branch, job_.id()));
    }
  }

  Sha base_commit() const {
    if (stacked_ && stacked_->base == worktree_.base) return stacked_->commit;
    halt_if_below_unstarted(project_, worktree_.base, job_.id());
    halt_if_base_busy(project_, worktree_.base);
    if (const auto tip = base_tip(project_, effective_base(project_, worktree_.base))) return *tip;
    if (!project_.git.resolve("HEAD")) fail("the repository has no commit yet; make one with git commit");
    if (worktree_.base == job_.ticket.base) throw ticket::bad_setting_of(job_.ticket, "base", worktree_.base);
    fail(
        "the base branch '{}' does not exist; create it, or name another with base in billhook.toml or ticket-set "
        "--base",
        worktree_.base);
  }

  Sha start_commit(const Sha& base) const {
    const auto& start = job_.ticket.start;
    if (remote_) return *remote_;
    if (start.empty()) return base;
    if (const auto tip = base_tip(project_, start)) return *tip;
    throw ticket::bad_setting_of(job_.ticket, "from", start);
  }

  /// Fails, before anything is changed, if git would refuse the branch.
  void require_free_branch() const {
    if (tip_) {
      if (const auto at = git::checkout_of(project_.git, worktree_.branch); at && *at != worktree_.path)
        fail("{} is checked out in {}; switch away from it there", worktree_.branch, *at);
      return;
    }
    for (auto above = fs::path(worktree_.branch).parent_path(); !above.empty(); above = above.parent_path()) {
      if (project_.git.resolve(git::branch_ref(above.native())))
        fail("the branch '{}' keeps git from making {}; rename it, or set worktree.prefix", above, worktree_.branch);
    }
  }

  /// Salvages and removes what is left of an earlier checkout. For a restart it salvages the branch too.
  void clear_away() {
    const auto registration = registration_of(project_, worktree_.path);
    if (!registration && !sys::present(worktree_.path) && !(restart_ && tip_)) return;
    if (registration && !sys::present(*registration / "index") && own_git_dir(project_, worktree_.path)) {
      worktree_.git().attempt_write({"read-tree", "HEAD"});  // It died while checking out.
    }
    auto at_risk = at_risk_in(project_, worktree_);
    const auto saved =
        prepare_removal(job_, worktree_, at_risk, restart_ ? "wt-cut --restart" : "cut again", restart_ && tip_);
    if (saved)
      sys::say(fmt::format("{0}: what was there is salvaged; wt-restore --number {1} {0} puts it back", job_.id(),
                           saved->number));
    remove_checkout(project_, worktree_.path);
  }

  void start_over() {
    if (tip_) project_.git.write({"update-ref", "-d", worktree_.ref(), tip_->text});
    tip_.reset();
    const auto left = project_.git.resolve(remote_ref());
    job_.write([&](Transaction& tx) {
      if (left) store::remember(tx, abandoned_key(job_.id()), left->text);
      store::runs::clear_sessions(tx, job_.id());  // The conversation starts over too.
      ticket::apply(tx, job_.id(), ticket::event::Restarted{});
    });
  }

  /// Says whether it used a spare.
  bool make(Plan plan) {
    const auto base = base_commit();
    const auto start = start_commit(base);
    if (worktree_.base_sha.empty()) worktree_.base_sha = base;
    require_free_branch();
    clear_away();
    if (restart_) start_over();
    if (const auto head = tip_.value_or(start); !known_ || !tip_) {
      worktree_.base_sha = base;
      worktree_.base_sha = fork_point(project_, worktree_, head);
    }
    worktree_.state = Worktree::State::cutting;
    job_.write([&](Transaction& tx) {
      forget(tx, job_.id());
      save(tx, worktree_);
      if (stacked_ && stacked_->commit == worktree_.base_sha) record_stack(tx, stacked_->stack);
    });
    sys::progress(fmt::format("{}: cutting {} ({})", job_.id(), worktree_.path, to_string(plan)));
    const bool recycled = tip_ ? add_checkout(project_, worktree_.path, {}, worktree_.branch, spares_dir(project_))
                               : add_checkout(project_, worktree_.path, {"--no-track", "-b", worktree_.branch},
                                              start.text, spares_dir(project_));
    run_post_checkout(job_, worktree_);
    if (!pushed_ || !pushed_->unfinished) catch_up();  // Uncommitted files fit the commit that they were sent with.
    Made made(project_, worktree_);
    try {
      set_up(job_, worktree_, made);
    } catch (const Halt&) {
      job_.write([&](Transaction& tx) { made.save(tx, job_.id()); });
      throw;
    }
    if (!made.empty()) job_.write([&](Transaction& tx) { made.save(tx, job_.id()); });
    if (pushed_ && !restart_) unpack_unfinished(project_, worktree_, *pushed_);
    warn_of_surprises(project_, worktree_);
    return recycled;
  }

  /// Takes in the commits that someone pushed to the ticket's branch.
  void catch_up() {
    const auto remote = std::exchange(remote_, {});
    if (!remote || !tip_ || worktree_.git().current_branch() != worktree_.branch) return;
    if (const auto merged = worktree_.git().attempt_write(
            {"merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", remote->text});
        !merged.exit.ok()) {
      throw Halt(
          diverged,
          fmt::format("origin/{} has new commits, and uncommitted work in {} is in their way; commit it and merge",
                      worktree_.branch, worktree_.path));
    }
  }

  const Job& job_;
  Project& project_;
  bool restart_;
  std::optional<Worktree> known_;
  Worktree worktree_;
  std::optional<Pushed> pushed_ = project_.db.is_shared() ? pushed_of(ticket::load(project_, job_.id())) : std::nullopt;
  std::optional<Ground> stacked_;
  std::optional<Sha> tip_;     ///< Of the ticket's branch.
  std::optional<Sha> remote_;  ///< Of the remote's, if that is ahead.
};

}  // namespace billhook::worktree
