#pragma once
// Landing some tickets on one base: rebase, guard and gate them, declare the intents, move the base once, mark them
// done.
#include <set>
#include <billhook/gate/base_checks.hpp>
#include <billhook/gate/old_tests.hpp>
#include <billhook/land/move.hpp>
#include <billhook/land/precedence.hpp>
#include <billhook/land/push.hpp>
#include <billhook/land/queue.hpp>
#include <billhook/land/replay.hpp>
#include <billhook/land/turn.hpp>
#include <billhook/worktree/conflict.hpp>
#include <billhook/worktree/fetch.hpp>
#include <billhook/worktree/stack.hpp>

namespace billhook::land {

constexpr HaltCode base_moved{"base-moved", Kind::later, "the base kept moving while the gate ran"};

/// A ticket on its way to the base. It ends with a result or a halt.
struct Candidate {
  const Job* job;
  worktree::Span span;
  std::optional<result::Land> result;
  std::optional<Halt> halt;
  std::vector<worktree::Span> rewritten;  ///< Its change with what a gate rewrote; the last one is what lands.

  std::vector<const Candidate*> below;  ///< Those of the same batch that it is stacked on,
  std::size_t depth = 0;                ///< and how many of them lie below it in a row.

  std::string base;  ///< Once it is admitted.

  bool is_open() const { return !result && !halt; }
};

/// The commit to land on: the base, or the remote's newer one if a ticket was cut from that.
inline Sha landing_ground(const Project& project, const std::string& base, const Sha& local,
                          const std::vector<Sha>& forks) {
  if (!local.empty() &&
      std::ranges::all_of(forks, [&](const Sha& fork) { return project.git.is_ancestor(fork, local); }))
    return local;
  if (const auto tip = worktree::base_tip(project, base)) return *tip;
  fail("the base branch '{}' does not exist; create it again", base);
}

class Landing {
 public:
  Landing(Project& project, const std::string& base, config::Land::Method method, std::vector<Candidate*> candidates)
      : project_(project),
        method_(method),
        open_(std::move(candidates)),
        clean_(project, base, recover_base, [&] { keep_alive(); }) {}

  /// Leaves no candidate open, unless it throws.
  void run() {
    std::vector<Token> tokens(open_.size());
    std::ranges::transform(open_, tokens.begin(), [](const Candidate* one) { return one->job->token(); });
    const Turn turn(project_, base(), tokens, [&] { keep_alive(); });
    std::ranges::stable_sort(open_, {}, [](const Candidate* one) {
      return std::tuple(one->depth, !worktree::may_fix_base(one->job->ticket), turn_of(one->job->ticket));
    });
    const auto others = resolving_elsewhere();
    for (auto* candidate : open_)
      settle(*candidate, [&] { give_way(*candidate->job, candidate->span, base(), others); });
    for (auto* candidate : open_) {
      if (candidate->is_open() && gate::must_prove(*candidate->job))
        settle(*candidate, [&] { gate::prove(*candidate->job, clean_, candidate->span.fork); });
    }
    for (int tries = 0; tries < 5; ++tries) {
      std::erase_if(open_, [](const Candidate* candidate) { return !candidate->is_open(); });
      if (open_.empty() || attempt()) return;
    }
    throw Halt(base_moved, fmt::format("{} kept moving while the gate ran; try again", base()));
  }

 private:
  const std::string& base() const { return clean_.base(); }

  /// Runs `work`, and makes a halt the candidate's own unless it is an interrupt.
  static void settle(Candidate& candidate, const std::function<void()>& work) {
    try {
      work();
    } catch (const Halt& halt) {
      if (halt.is(interrupted)) throw;
      candidate.halt = halt;
    }
  }

  /// The tickets that are resolving a conflict, less those that may still land here.
  std::vector<Ticket> resolving_elsewhere() const {
    auto found = ticket::resolving(project_);
    std::erase_if(found, [&](const Ticket& ticket) {
      return std::ranges::any_of(open_,
                                 [&](const Candidate* one) { return one->is_open() && one->job->id() == ticket.id; });
    });
    return found;
  }

  void keep_alive() {
    for (auto* candidate : open_) {
      if (candidate->is_open()) settle(*candidate, [&] { candidate->job->keep_alive(); });
    }
  }

  /// False if it is all to be done again, since the base moved, a ticket was taken away or the gate rewrote one.
  bool attempt() {
    worktree::halt_if_base_busy(project_, base());
    const auto local = project_.git.resolve(git::branch_ref(base())).value_or(Sha{});
    const auto remote = project_.config.land.push ? worktree::fetch_branch(project_, "origin", base()) : std::nullopt;
    std::vector<Sha> forks;
    forks.reserve(open_.size());
    for (const auto* candidate : open_) forks.push_back(candidate->span.fork);
    ground_ = remote && (local.empty() || !project_.git.is_ancestor(*remote, local))
                  ? *remote
                  : landing_ground(project_, base(), local, forks);
    conflicts_.clear();
    contents_.clear();
    is_ground_tried_ = false;
    const auto accepted = select<Sha>(open_.size(), ground_,
                                      {std::bind_front(&Landing::apply, this), std::bind_front(&Landing::passes, this),
                                       std::bind_front(&Landing::blame, this)});
    sys::stop_if_interrupted();
    if (!accepted.empty() && !deliver(accepted, local, remote.value_or(Sha{}))) return false;
    for (const auto& [change, files] : conflicts_)
      hand_back(*open_[change], accepted.empty() ? ground_ : accepted.back().after, files);
    return std::ranges::none_of(open_, &Candidate::is_open);
  }

  /// Of several that conflict in one place, one resolves at a time: each of the others would only have to do it again.
  void hand_back(Candidate& candidate, const Sha& tip, const Strings& files) {
    settle(candidate, [&] {
      give_way(*candidate.job, candidate.span, base(), resolving_elsewhere());
      candidate.halt = worktree::lay_out_conflict(*candidate.job, candidate.span, base(), tip, files);
    });
  }

  /// Whether `onto` has all that the candidate is stacked on.
  bool can_go_on(Candidate& candidate, const Sha& onto, bool blamed) {
    const auto lacking = std::ranges::find_if(
        candidate.below, [&](const Candidate* below) { return !below->result && !contents_[onto].contains(below); });
    if (lacking == candidate.below.end()) return true;
    if (blamed)
      candidate.halt = Halt(worktree::below_pending,
                            fmt::format("it is stacked on ticket {}, which did not land", (*lacking)->job->id()));
    return false;
  }

  std::optional<Sha> apply(std::size_t change, const Sha& onto, bool blamed) {
    auto& candidate = *open_[change];
    if (!candidate.is_open() || !can_go_on(candidate, onto, blamed)) return std::nullopt;
    try {
      auto tip = Replay(*candidate.job, clean_,
                        candidate.rewritten.empty() ? candidate.span : candidate.rewritten.back(), onto)
                     .by(method_);
      if (tip == onto && !ticket::load(project_, candidate.job->id()).find<result::OwnChange>())
        throw worktree::unchanged(candidate.job->ticket);  // It has only copied what the base had.
      worktree::halt_if_markers(project_.git, onto, tip);
      guard::check(*candidate.job, candidate.span, onto, tip, guard::History::final);
      applied_[change] = {change, onto, tip};
      auto contents = contents_[onto];
      contents.insert(&candidate);
      contents_[tip] = std::move(contents);
      return tip;
    } catch (const Halt& halt) {
      if (!halt.is(worktree::conflict) || !halt.result.is_array()) {
        candidate.halt = halt;
      } else if (blamed) {
        conflicts_[change] = halt.result.get<Strings>();
      }
    } catch (const Trouble& error) {
      candidate.halt = Halt(trouble, error.what());
    }
    return std::nullopt;
  }

  bool passes(const Sha& commit, const std::vector<std::size_t>& changes) {
    keep_alive();
    std::vector<const Ticket*> tickets;
    tickets.reserve(changes.size());
    for (const auto change : changes) tickets.push_back(&open_[change]->job->ticket);
    if (std::ranges::none_of(tickets, [&](const Ticket* ticket) { return gate::exists(project_, *ticket); }))
      return true;
    try {
      const auto pass = clean_.gate(*open_[changes.back()]->job, commit, ground_,
                                    gate::steps_for(project_, tickets, ground_, commit));
      passes_[commit] = pass.verdict;
      if (!pass.rewritten.empty()) {
        rewrites_[commit] = pass.tree;
        throw gate::never_settles(pass.rewritten);
      }
      run_old_tests(changes, tickets);
      return true;
    } catch (const Halt& halt) {
      if (halt.is(interrupted)) throw;
      failures_[commit] = halt;
      return false;
    }
  }

  /// One run for each stretch of changes between those that a person has approved.
  void run_old_tests(const std::vector<std::size_t>& changes, const std::vector<const Ticket*>& tickets) {
    const auto is_approved = [&](std::size_t change) { return guard::is_approved(project_, open_[change]->span); };
    for (auto first = changes.begin();
         (first = std::find_if_not(first, changes.end(), is_approved)) != changes.end();) {
      const auto end = std::find_if(first, changes.end(), is_approved);
      const auto& before = applied_.at(*first).before;
      const auto& after = applied_.at(end[-1]).after;
      const std::vector theirs(tickets.begin() + (first - changes.begin()), tickets.begin() + (end - changes.begin()));
      if (const auto second =
              gate::second_run(project_, before, after, gate::steps_for(project_, theirs, before, after)))
        gate::run_old_tests(*open_[end[-1]]->job, clean_, *second);
      first = end;
    }
  }

  /// A ticket that fails right on the base is to blame only if the base passes. Those that may fix the base came
  /// first, so on a red one the rest all wait.
  void blame(std::size_t change, const Sha& ground, const Sha& failed) {
    auto& candidate = *open_[change];
    const auto& job = *candidate.job;
    const auto& halt = failures_.at(failed);
    settle(candidate, [&] {
      if (ground != failed && rewrites_.contains(failed) && candidate.rewritten.size() < 2)
        return candidate.rewritten.push_back(amended(job, candidate.span, ground, failed, rewrites_.at(failed)));
      if (halt.is(gate::old_tests_fail)) throw gate::told_or_found(job, candidate.span, halt);
      if (const auto verdict = gate::verdict_in(halt))
        job.write([&](Transaction& tx) { gate::record_verdict(tx, job.id(), *verdict, candidate.span.head); });
      const bool is_suspect =
          ground == ground_ && gate::may_be_bases_fault(job, halt) && !std::exchange(is_ground_tried_, true);
      const auto red = is_suspect ? gate::fails_alone(project_, clean_, ground) : std::nullopt;
      throw red && job.ask.named && open_.size() == 1 ? gate::with_news_of(*red, base(), halt) : red.value_or(halt);
    });
    if (!candidate.halt.value_or(Halt()).is(worktree::base_red)) return;
    for (auto* other : open_) {
      if (other->is_open()) other->halt = candidate.halt;
    }
  }

  /// The intents are stored in one transaction, which checks every token.
  bool declare_all(const std::vector<Accepted<Sha>>& accepted, const std::vector<Intent>& intents) {
    try {
      project_.transact([&](Transaction& tx) {
        for (std::size_t i = 0; i < intents.size(); ++i) {
          const auto& intent = intents[i];
          if (!ticket::renew(tx, intent.ticket, open_[accepted[i].change]->job->token()))
            throw Halt(ticket::claim_lost);
          store::intents::insert(tx, intent);
          if (intent.gated) gate::record_verdict(tx, intent.ticket, passes_.at(intent.new_tip), intent.head);
        }
      });
      return true;
    } catch (const Halt&) {
      keep_alive();  // Finds the one that was lost.
      return false;
    }
  }

  bool deliver(const std::vector<Accepted<Sha>>& accepted, const Sha& local, const Sha& remote) {
    const auto checkout = git::checkout_of(project_.git, base()).value_or("");
    std::vector<Intent> intents;
    for (const auto& [change, before, after] : accepted) {
      const auto& job = *open_[change]->job;
      const bool gated = !gate::steps_for(project_, {&job.ticket}, before, after).empty();
      intents.push_back({job.id(), base(), checkout, local, accepted.back().after, open_[change]->span.head, gated,
                         now(), before, after, project_.config.land.push});
    }
    if (!declare_all(accepted, intents)) return false;
    const auto conclude_all = [&](bool died) {
      for (std::size_t i = 0; i < intents.size(); ++i) {
        if (conclude(project_, intents[i], died)) open_[accepted[i].change]->result = result_of(intents[i]);
      }
      return open_[accepted.front().change]->result.has_value();
    };
    try {
      move(intents.front(), remote);
    } catch (const Halt&) {
      conclude_all(false);
      throw;
    } catch (const Trouble&) {
      if (!conclude_all(true)) throw;
      return true;
    }
    return conclude_all(false);
  }

  /// Once the remote has it, it has landed, whether or not the local branch can follow.
  void move(const Intent& intent, const Sha& remote) {
    if (!intent.pushed) return static_cast<void>(move_base(project_, intent));
    if (!push_base(project_, intent, remote)) return;
    std::string why = "it has commits of its own";
    try {
      if ((intent.old_tip.empty() || project_.git.is_ancestor(intent.old_tip, intent.new_tip)) &&
          move_base(project_, intent))
        return;
    } catch (const Halt& halt) {
      why = halt.message;
    }
    sys::say(fmt::format("origin/{0} has moved, and your own {0} has not ({1}); git pull brings it up to date", base(),
                         why));
  }

  Project& project_;
  config::Land::Method method_;
  std::vector<Candidate*> open_;
  gate::CleanCheckout clean_;
  Sha ground_;
  bool is_ground_tried_ = false;
  std::map<Sha, result::Gate> passes_;
  std::map<Sha, Halt> failures_;
  std::map<Sha, Sha> rewrites_;  ///< The tree that the gate made of a commit.
  std::map<std::size_t, Accepted<Sha>> applied_;
  std::map<Sha, std::set<const Candidate*>> contents_;  ///< The changes that a trial commit has.
  std::map<std::size_t, Strings> conflicts_;
};

}  // namespace billhook::land
