#pragma once
// pr-open: guard, gate, push, and open or update the ticket's one pull request.
//
// The claim keeps two from opening one each, and the forge is always asked what it has first, so a rerun after a crash
// at any point goes on from there.
#include <billhook/gate/base_checks.hpp>
#include <billhook/gate/old_tests.hpp>
#include <billhook/guard/guard.hpp>
#include <billhook/land/turn.hpp>
#include <billhook/pull/closing.hpp>
#include <billhook/pull/description.hpp>
#include <billhook/pull/feedback.hpp>
#include <billhook/tracker/heard_table.hpp>
#include <billhook/tracker/plugin.hpp>

namespace billhook::pull {

constexpr HaltCode forge_down{"forge-down", Kind::later, "the forge did not answer, or its rate limit is reached"};
constexpr HaltCode pull_refused{"pr-refused", Kind::person, "the forge will not open or change the pull request"};

struct OpenOptions {
  bool draft = false;
  bool dry_run = false;
};

class Opening {
 public:
  Opening(const Job& job, OpenOptions options)
      : job_(job),
        project_(job.project),
        settings_(project_.config.pr),
        options_(options),
        forge_(project_, tracker::pulls_at(project_.config, tracker::origin_of(project_)),
               [&job, options] {
                 if (!options.dry_run) job.keep_alive();
               }),
        tracked_(pull_of(project_, job.id())),
        branch_(job, tracked_),
        base_(worktree::effective_base(project_, branch_.span.worktree.base)) {
    ticket::mask_asked_secrets(job.ticket);
    tracked_.branch = span().worktree.branch;
  }

  result::Pull run() {
    try {
      return open();
    } catch (const Halt& halt) {
      throw halt.is(worktree::message_refused) ? worktree::ask_for_message(job_, halt) : halt;
    } catch (const tracker::Fault& fault) {
      if (tracker::is_misconfigured(fault.cause)) fail("{}", fault.message);
      if (fault.cause == tracker::Cause::unsupported)
        fail("{} has no pull requests; name the forge under [pr] in billhook.toml", forge_.at.program());
      if (fault.cause != tracker::Cause::down && fault.cause != tracker::Cause::limited)
        throw Halt(pull_refused, fault.message);
      throw Halt(forge_down, fault.message).until(fault.retry_at.value_or(now() + 1min));
    }
  }

 private:
  const worktree::Span& span() const { return branch_.span; }

  result::Pull open() {
    if (job_.ticket.role == "pr" && !job_.ask.named && tracked_.state != Tracked::State::open)
      guard::require_approval_current(job_, span());
    require_below_open();
    auto pull = find();
    if (options_.dry_run) {
      guard::check(job_, span(), span().fork, span().head);
      return {.url = pull ? pull->url : "",
              .branch = span().worktree.branch,
              .base = base_,
              .sha = span().head,
              .dry_run = true};
    }
    if (pull && pull->state == tracker::PullState::merged) return finish(*pull);
    if (pull && pull->state == tracker::PullState::closed) {
      job_.write([&](Transaction& tx) { set_state(tx, tracked_, Tracked::State::closed); });
      throw ticket::pull_closed_halt(job_.id(), tracked_.url);
    }

    if (tracked_.state == Tracked::State::open && !tracked_.remote.empty() && tracked_.remote != settings_.remote) {
      throw Halt(pull_refused, fmt::format("its pull request takes its commits from {}, but pr.remote is {}; set that "
                                           "back, or close the pull request to have another",
                                           tracked_.remote, settings_.remote))
          .with_next(fmt::format("handoff --to pr {}", job_.id()));
    }
    const auto pushed_before = tracked_.pushed;
    const auto gate = deliver();
    if (const auto summary = tracker::summary_of(project_, job_.ticket);
        !summary.empty() && !contains(tracked_.summaries, summary))
      tracked_.summaries.push_back(summary);
    const auto title = tracker::outgoing(project_, job_.title(), 250);
    const auto body = tracker::outgoing(project_, description_of(project_, job_.ticket, tracked_.summaries, gate));
    const bool existed = pull.has_value();
    const auto run = job_.ticket.get<result::Agent>().run;
    if (!pull) {
      tracked_.title = digest(title);
      tracked_.body = digest(body);
      job_.write([&](Transaction& tx) { save(tx, tracked_); });  // First, so that a rerun knows its own text.
      pull = create(title, body);
    } else {
      update(*pull, title, body);
      if (tracked_.id == pull->id && !run.empty() && tracked_.told != run)
        answer(*pull, tracked_.pushed != pushed_before);
    }

    job_.write([&](Transaction& tx) {
      if (tracked_.id != pull->id) tx.log("pr-opened", job_.id(), {{"title", job_.ticket.title}, {"url", pull->url}});
      tracked_.id = pull->id;
      tracked_.url = pull->url;
      tracked_.base = base_;
      tracked_.remote = settings_.remote;
      tracked_.told = run;
      tracked_.mark.clear();
      tracked_.changed = tracked_.looked = now();
      set_state(tx, tracked_, Tracked::State::open);
    });
    return existed && gate && merge(*pull) ? finish(forge_.ask(tracker::PullGet{pull->id})) : result_for(*pull);
  }

  /// A text that is not one that was sent is a person's, and stays. A plug-in that gives no title does not say.
  void update(const tracker::Pull& pull, const std::string& title, const std::string& body) {
    const auto renewed = [&](std::string& sent, std::string shown, const std::string& wanted) {
      std::erase(shown, '\r');
      if (!pull.title.empty() && trim(shown) == wanted) sent = digest(wanted);
      const bool is_edited = !pull.title.empty() && digest(trim(shown)) != sent;
      return is_edited || std::exchange(sent, digest(wanted)) == digest(wanted) ? "" : wanted;
    };
    auto next = tracked_;
    const tracker::PullUpdate change{pull.id, pull.base == base_ ? "" : base_, renewed(next.title, pull.title, title),
                                     renewed(next.body, pull.body, body)};
    if (!(change.base + change.title + change.body).empty()) forge_.ask(change);
    tracked_ = next;
  }

  /// Tells the reviewers what came of another run. The mark is stored first, so that this is said once.
  void answer(const tracker::Pull& pull, bool has_pushed) {
    const bool retry = !tracked_.mark.empty();
    if (!retry) tracked_.mark = sys::random_uuid();
    job_.write([&](Transaction& tx) { save(tx, tracked_); });
    const auto where = fmt::format("{} {:.12}.", has_pushed ? "Updated in" : "The last commit is", span().head.text);
    const auto text =
        tracker::outgoing(project_, std::string(trim(tracker::summary_of(project_, job_.ticket) + "\n\n" + where)));
    try {
      forge_.ask(tracker::PullPost{{pull.id, text, tracked_.mark, retry}});
    } catch (const tracker::Fault& fault) {
      if (fault.cause != tracker::Cause::unsupported && fault.cause != tracker::Cause::refused) throw;
    }
  }

  result::Pull result_for(const tracker::Pull& pull) const {
    return {pull.id, pull.url,    shown_state(pull.state), pull.draft, span().worktree.branch,
            base_,   span().head, job_.ticket.attempts,    false,      unmerged_};
  }

  /// A stacked ticket's pull request is against the branch below, which a fork cannot offer.
  void require_below_open() const {
    const auto below = worktree::ticket_below(project_, base_);
    for (const auto& other : worktree::unlanded_below(project_, job_.ticket, span().worktree)) {
      if (!below || (other.id != below->id &&
                     !project_.git.is_ancestor(other.get<result::Commit>().sha, below->get<result::Commit>().sha)))
        throw Halt(
            worktree::below_pending,
            fmt::format("it is stacked on ticket {} among others, and must wait until that is merged", other.id));
    }
    if (!below) return;
    if (settings_.remote != "origin")
      throw Halt(worktree::below_pending,
                 fmt::format("it is stacked on ticket {}, and from a fork must wait until that is merged", below->id));
    if (pull_of(project_, below->id).state != Tracked::State::open)
      throw Halt(
          worktree::below_pending,
          fmt::format("it is stacked on ticket {0}, which has no pull request; run pr-open {0} first", below->id));
  }

  std::string fork() const {
    if (settings_.remote == "origin") return {};
    const auto url = project_.git.config(fmt::format("remote.{}.url", settings_.remote));
    if (url.empty())
      fail("there is no remote '{}'; add it with git remote add, or correct pr.remote", settings_.remote);
    const auto project = tracker::project_at(tracker::address_of(url), forge_.at.kind, forge_.at.url);
    return project == forge_.at.project ? "" : project;
  }

  /// The open one; or one whose end is news.
  std::optional<tracker::Pull> find() {
    if (tracked_.state == Tracked::State::open)
      return as_it_counts(project_, forge_, forge_.ask(tracker::PullGet{tracked_.id}));
    auto pull = forge_.ask(tracker::PullFind{span().worktree.branch, fork()}).pull;
    if (pull) pull = as_it_counts(project_, forge_, *pull);
    const bool merged_unseen =
        pull && pull->state == tracker::PullState::merged && pull->id != tracked_.id && pull->sha == span().head.text;
    return pull && (pull->state == tracker::PullState::open || merged_unseen) ? pull : std::nullopt;
  }

  /// Pushes a head that has passed. Returns the gate's result, if there is a gate.
  std::optional<result::Gate> deliver() {
    for (int tries = 0; tries < 3; ++tries) {
      const auto tip = base_tip();
      branch_.prepare(base_, tip);
      if (project_.git.tree_of(span().head) == project_.git.tree_of(span().fork))
        throw worktree::unchanged(job_.ticket);
      auto pass = test(span().fork, span().head);
      for (int round = 0; pass && !pass->rewritten.empty(); ++round, pass = test(span().fork, span().head)) {
        if (round == 2) throw gate::never_settles(pass->rewritten);
        branch_.add_rewrites(pass->tree);
      }
      sys::stop_if_interrupted();
      if (branch_.push()) return pass ? std::optional(pass->verdict) : std::nullopt;
    }
    throw Halt(land::push_failed, fmt::format("someone keeps pushing to {}; try again", span().worktree.branch));
  }

  Sha base_tip() const {
    if (const auto tip = worktree::fetch_branch(project_, "origin", base_)) return *tip;
    throw Halt(base_unpushed, fmt::format("origin has no branch {}; push it first", base_))
        .with_next(fmt::format("handoff --to pr {}", job_.id()));
  }

  /// Guards and gates `commit` as a change to `ground`, in a clean checkout.
  std::optional<gate::Pass> test(const Sha& ground, const Sha& commit) const {
    worktree::halt_if_markers(project_.git, ground, commit);
    guard::check(job_, span(), ground, commit, guard::History::final);
    if (!gate::exists(project_, job_.ticket)) return std::nullopt;
    const auto steps = gate::steps_for(project_, {&job_.ticket}, ground, commit);
    gate::CleanCheckout clean(project_, base_, land::recover_base, [&] { job_.keep_alive(); });
    if (gate::must_prove(job_)) gate::prove(job_, clean, span().fork);
    try {
      auto pass = clean.gate(job_, commit, ground, steps);
      if (!pass.rewritten.empty()) return pass;
      auto& names = pass.verdict.steps.emplace();  // A receipt does not name them.
      for (const auto& step : steps) names.push_back(step.name.empty() ? step.run : step.name);
      record(pass.verdict);
      if (const auto second = gate::second_run(project_, ground, commit, steps);
          second && !guard::is_approved(project_, span()))
        gate::run_old_tests(job_, clean, *second);
      return pass;
    } catch (Halt& halt) {
      if (halt.is(gate::old_tests_fail)) throw gate::told_or_found(job_, span(), halt);
      if (const auto verdict = gate::verdict_in(halt)) record(*verdict);
      if (const auto red =
              gate::may_be_bases_fault(job_, halt) ? gate::fails_alone(project_, clean, ground) : std::nullopt)
        halt = job_.ask.named ? gate::with_news_of(*red, base_, halt) : *red;
      halt.result = nullptr;  // It is the gate's, and not this stage's.
      throw;
    }
  }

  void record(const result::Gate& verdict) const {
    job_.write([&](Transaction& tx) { gate::record_verdict(tx, job_.id(), verdict, span().head); });
  }

  /// After a lost answer it looks, and never asks twice.
  tracker::Pull create(const std::string& title, const std::string& body) {
    try {
      return forge_.ask(
          tracker::PullOpen{span().worktree.branch, fork(), base_, title, body, options_.draft || settings_.draft});
    } catch (const tracker::Fault& fault) {
      const auto made =
          fault.cause == tracker::Cause::down || fault.cause == tracker::Cause::refused ? find() : std::nullopt;
      if (!made) throw;
      return *made;
    }
  }

  bool is_mergeable(const tracker::Pull& pull) {
    tracker::Approvers approvers(forge_);
    const auto said = forge_.ask(tracker::PullFeedback{pull.id, pull.sha});
    unmerged_ =
        weigh(pull, said, tracker::heard_for(project_, job_.id()), tracked_.pushed_at, std::ref(approvers), [&] {
          return has_ci(project_.git, span().head);
        }).obstacle;
    return unmerged_.empty();
  }

  /// With `pr.merge`, merges one that is approved and green, if the tree that the base would get passes too.
  bool merge(const tracker::Pull& pull) {
    if (!settings_.merge || pull.sha != span().head.text || worktree::ticket_below(project_, base_) ||
        !is_mergeable(pull))
      return false;
    try {
      land::require_links_passed(project_, job_.id());
    } catch (const Halt& halt) {
      return not_merged(halt.message);
    }
    const auto tip = base_tip();
    const auto trial = git::try_merge(project_.git, tip, span().head);
    if (!trial.conflicts.empty()) return not_merged(fmt::format("{} has moved, and conflicts with it", base_));
    if (trial.tree != project_.git.tree_of(span().head)) {
      try {
        const auto pass = test(tip, git::scratch_commit(project_.git, trial.tree, {tip}, job_.ticket.title));
        if (pass && !pass->rewritten.empty())
          throw Halt(gate::failed,
                     fmt::format("with {} merged in, the gate rewrites {}", base_, some_of(pass->rewritten)));
      } catch (const Halt& halt) {
        if (halt.is(gate::failed)) branch_.merge(tip, base_);  // So that the agent finds the failure in its worktree.
        throw;
      }
      if (!is_mergeable(pull)) return false;
    }
    // Two that have each passed on this base must not both be merged on the strength of that.
    const auto lock = sys::Lock::wait(worktree::base_lock_file(project_, base_), [&] { job_.keep_alive(); });
    const land::Turn turn(project_, base_, {job_.token()}, [&] { job_.keep_alive(); });
    if (base_tip() != tip) return not_merged(fmt::format("{} has moved since it was gated", base_));
    const auto method =
        config::Land::method_names.at(static_cast<std::size_t>(settings_.merge.value_or(config::Land::Method::merge)));
    try {
      if (forge_.ask(tracker::PullMerge{pull.id, pull.sha, from_wire<tracker::Merge>(method)}).queued)
        return not_merged("it is in the merge queue");
    } catch (const tracker::Fault& fault) {
      if (fault.cause != tracker::Cause::refused) throw;
      return not_merged(fault.message);
    }
    return true;
  }

  bool not_merged(const std::string& why) {
    unmerged_ = why;
    sys::say(fmt::format("{}: it is not merged yet: {}", job_.id(), why));
    return false;
  }

  result::Pull finish(const tracker::Pull& pull) {
    if (pull.state != tracker::PullState::merged) return result_for(pull);
    const auto landing = landing_of(project_, tracked_, pull);
    job_.write([&](Transaction& tx) {
      note_merge(tx, tracked_, pull, landing);
      ticket::apply(tx, job_.id(), ticket::event::PullMerged{pull.url, job_.token()});
    });
    return result_for(pull);
  }

  const Job& job_;
  Project& project_;
  const config::PullRequests& settings_;
  OpenOptions options_;
  tracker::Plugin forge_;
  Tracked tracked_;
  Branch branch_;
  std::string base_;
  std::string unmerged_;
};

}  // namespace billhook::pull
