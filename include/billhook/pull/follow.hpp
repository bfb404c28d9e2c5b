#pragma once
// Following the pull requests that are open: merges, reviews, checks and conflicts.
#include <billhook/pull/closing.hpp>
#include <billhook/pull/feedback.hpp>
#include <billhook/ticket/handoff.hpp>
#include <billhook/tracker/heard_table.hpp>
#include <billhook/tracker/plugin.hpp>
#include <billhook/tracker/round.hpp>

namespace billhook::pull {

constexpr HaltCode checks_failed{"checks-failed", Kind::again, "a check on its pull request failed"};

/// A pull request that has long been quiet is looked at less often, so that many cost few requests.
inline bool is_worth_a_look(const Tracked& pull, Time at) {
  const auto quiet = pull.looked - pull.changed;
  return quiet < 10min || at - pull.looked >= std::min<Duration>(quiet / 10, 15min);
}

class Follower {
 public:
  Follower(tracker::Round& round, tracker::Plugin& forge)
      : round_(round), project_(round.project), forge_(forge), approvers_(forge) {}

  /// One that git or the forge cannot deal with keeps none of the others waiting.
  void run(bool every_one) {
    std::optional<tracker::Fault> first;
    int down = 0;
    const auto note = [&](const TicketId& id, tracker::Cause cause, const std::string& message) {
      if (!first) first = {cause, fmt::format("{}: {}", id, message)};
    };
    for (const auto& id : store::pulls::unsettled(project_.db)) {
      try {
        if (const auto tracked = pull_of(project_, id);
            tracked.state != Tracked::State::merged && (every_one || is_worth_a_look(tracked, now())))
          look(tracked);
        clear_away(id);
      } catch (const Halt& halt) {
        if (halt.is(interrupted)) throw;
        if (halt.kind != Kind::skip) note(id, tracker::Cause::down, halt.message);
      } catch (const tracker::Fault& fault) {
        if (fault.cause == tracker::Cause::limited || (fault.cause == tracker::Cause::down && ++down == 3)) throw;
        note(id, fault.cause, fault.message);
      } catch (const sys::BrokenPipe&) {
        throw;
      } catch (const store::Unreachable&) {
        throw;
      } catch (const Trouble& error) {
        note(id, tracker::Cause::down, error.what());
      }
    }
    if (first) throw tracker::Fault(*first);
  }

 private:
  tracker::Pull get(const Tracked& tracked) {
    try {
      return as_it_counts(project_, forge_, forge_.ask(tracker::PullGet{tracked.id}));
    } catch (const tracker::Fault& fault) {
      if (fault.cause != tracker::Cause::missing) throw;
    }
    forge_.ask(tracker::Verify{});
    return {.id = tracked.id, .url = tracked.url, .state = tracker::PullState::closed};
  }

  /// Halts `stale` if pr-open has been at the ticket since `tracked` was read.
  void change(const Tracked& tracked, const std::function<void(Transaction&, Tracked&, const Ticket&)>& work) {
    round_.change([&](Transaction& tx) {
      auto current = pull_of(project_, tracked.ticket);
      if (current.id != tracked.id || current.state != tracked.state) throw Halt(ticket::stale);
      work(tx, current, ticket::load(project_, tracked.ticket));
    });
  }

  void look(const Tracked& tracked) {
    const auto ticket = ticket::load(project_, tracked.ticket);
    if (ticket.role == "pr" && ticket.hold == Hold::live) return;  // pr-open is looking.
    const auto pull = get(tracked);
    if (pull.state == tracker::PullState::merged) return merged(tracked, pull);
    if ((pull.state == tracker::PullState::open) != (tracked.state == Tracked::State::open)) return toggled(tracked);

    auto seen = dump(to_wire(pull)) + std::to_string(ticket.rev);
    const auto head = commit_named(project_.git, pull.sha);
    const bool lags = head && *head != tracked.pushed && now() < tracked.pushed_at + 5min &&
                      project_.git.is_ancestor(*head, tracked.pushed);
    if (pull.state == tracker::PullState::open && ticket.status() == Status::review && !lags) {
      const auto said = forge_.ask(tracker::PullFeedback{pull.id, pull.sha});
      seen += dump(to_wire(said));
      const auto pushed_at = pull.sha == tracked.pushed.text ? std::optional(tracked.pushed_at) : std::nullopt;
      act(tracked, ticket, pull,
          weigh(pull, said, tracker::heard_for(project_, ticket.id), pushed_at, std::ref(approvers_),
                [&] { return project_.config.pr.merge && has_ci(project_.git, tracked.pushed); }));
    }
    change(tracked, [&](Transaction& tx, Tracked& current, const Ticket& is) {
      current.looked = now();
      if (std::exchange(current.seen, digest(seen)) != digest(seen)) current.changed = now();
      if (pull.state == tracker::PullState::closed && is_closed(is.stored)) current.state = Tracked::State::settled;
      save(tx, current);
    });
  }

  void merged(const Tracked& tracked, const tracker::Pull& pull) {
    const auto landing = round_.dry_run ? result::Land{pull.base} : landing_of(project_, tracked, pull);
    change(tracked, [&](Transaction& tx, Tracked& current, const Ticket& ticket) {
      if (ticket.role == "pr" && ticket.hold == Hold::live) throw Halt(ticket::busy);
      note_merge(tx, current, pull, landing);
      round_.apply(tx, ticket, ticket::event::PullMerged{pull.url});
    });
  }

  /// It was closed, or reopened.
  void toggled(const Tracked& tracked) {
    change(tracked, [&](Transaction& tx, Tracked& current, const Ticket& ticket) {
      const bool reopened = tracked.state == Tracked::State::closed;

      current.changed = now();
      set_state(tx, current, reopened ? Tracked::State::open : Tracked::State::closed);
      round_.apply(
          tx, ticket,
          reopened ? ticket::Event(ticket::event::PullReopened{current.url}) : ticket::event::PullClosed{current.url});
    });
  }

  void act(const Tracked& tracked, const Ticket& ticket, const tracker::Pull& pull, const Feedback& feedback) {
    const bool restacks = worktree::effective_base(project_, tracked.base) != tracked.base;
    std::optional<Halt> halt;
    if (!feedback.failed.empty()) halt = Halt(checks_failed, tracker::cleaned(evidence_of(feedback.failed), 30000));
    const auto failed_checks = halt;
    if (!feedback.objectors.empty()) {
      halt =
          Halt(ticket::rejected, fmt::format("{} asked for changes to its pull request; their words are in the notes",
                                             some_of(feedback.objectors)))
              .as_excused();
    }
    const auto clash = !halt && !restacks && pull.conflict ? conflict_of(tracked, pull) : std::nullopt;
    if (clash && worktree::needs_judgement(project_.config, clash->left)) halt = lay_out(ticket, tracked, *clash);
    const bool is_due = restacks || clash;
    auto obstacle = feedback.obstacle;
    if (worktree::ticket_below(project_, tracked.base)) obstacle = "the ticket that it is stacked on is not merged";
    if (!gate::exists(project_, ticket)) obstacle = "there is no gate";
    if (project_.config.pr.merge && !obstacle.empty() && obstacle != ticket.get<result::Pull>().unmerged)
      change(tracked, [&](Transaction& tx, Tracked& /*current*/, const Ticket& /*is*/) {
        note_unmerged(tx, ticket.id, obstacle);
      });
    const bool merges = project_.config.pr.merge && obstacle.empty() && tracked.merge_after <= now();
    if (feedback.heard.empty() && !halt && !is_due && !merges) return;

    change(tracked, [&](Transaction& tx, Tracked& current, const Ticket& is) {
      if (is.rev != ticket.rev || is.status() != Status::review) throw Halt(ticket::stale);
      for (const auto& what : feedback.heard) tracker::hear(tx, ticket.id, what);
      for (const auto& [author, text, trusted] : feedback.remarks) {
        ticket::add_note(tx, ticket.id,
                         {.kind = trusted ? "review" : "unvetted",
                          .author = tracker::cleaned(author, 200),
                          .text = tracker::cleaned(text, ticket::max_note_bytes / 2),
                          .source = trusted ? "person" : "outsider"});
        round_.tell("noted", ticket.id, "a comment by " + author);
      }
      if (halt) {
        halt->by = "ticket-sync";
        if (auto checks = ticket::is_persons_review(*halt) ? failed_checks : std::nullopt) {
          checks->by = halt->by;
          ticket::keep_evidence(tx, ticket.id, *checks);
        }
        ticket::hand_off(tx, ticket.id, {}, halt);
        return round_.tell("returned", ticket.id, first_line(halt->message));
      }
      if (merges) current.merge_after = now() + 1min * (1U << static_cast<unsigned>(std::min(current.merges++, 10)));
      save(tx, current);
      if (is_due || merges) round_.apply(tx, is, ticket::event::PullDue{});
    });
  }

  struct Conflict {
    Sha tip;
    Sha head;
    Strings left;  ///< Once the changelogs are merged.
  };

  /// Services report drafts, and merges that they have yet to try, as conflicts too.
  std::optional<Conflict> conflict_of(const Tracked& tracked, const tracker::Pull& pull) {
    if (round_.dry_run) return std::nullopt;
    const auto tip = worktree::fetch_branch(project_, "origin", tracked.base);
    const auto head = head_of(project_, tracked, pull);
    if (!tip || !head || git::try_merge(project_.git, *tip, *head).conflicts.empty()) return std::nullopt;
    return Conflict{*tip, *head, worktree::merge(project_, *tip, *head).conflicts};
  }

  Halt lay_out(const Ticket& ticket, const Tracked& tracked, const Conflict& conflict) {
    const auto& [tip, head, files] = conflict;
    // It can be laid out only in the worktree that the agent will get, and once wt-cut has caught that up.
    const auto checkout = worktree::find(project_, ticket.id);
    if (!checkout || worktree::travels(project_) || project_.git.resolve(checkout->ref()) != head) {
      return Halt(worktree::conflict,
                  fmt::format("it conflicts with {} in {}; in its worktree run git merge {}, and resolve them",
                              tracked.base, some_of(files), tip))
          .as_excused();
    }
    Job job{project_, {}, {.rev = ticket.rev}, ticket};
    const auto lock = worktree::lock(project_, ticket.id, 1s);
    round_.change([&](Transaction& tx) {
      job.ask.token = ticket::claim(tx, ticket::load(project_, ticket.id), job.ask, ticket::Holder::worker, false);
    });
    auto halt = worktree::lay_out_conflict(job, {*checkout, checkout->base_sha, head}, tracked.base, tip, files);
    round_.change([&](Transaction& tx) { ticket::release(tx, ticket.id, job.token(), ""); });
    return halt;
  }

  /// Only while it is at the commit that was merged. The forge may well have deleted it.
  void delete_branch(const Tracked& tracked) const {
    const auto ref = git::branch_ref(tracked.branch);
    if (const auto merged = commit_named(project_.git, tracked.pushed.text)) {
      project_.git.attempt_remote(
          {"push", "--quiet", "--no-verify", fmt::format("--force-with-lease={}:{}", ref, *merged),
           project_.config.pr.remote, ":" + ref},
          project_.config.tracker.timeout);
    }
  }

  /// As after a landing. wt-drop itself keeps whatever the base does not have.
  void clear_away(const TicketId& id) {
    const auto tracked = pull_of(project_, id);
    const auto ticket = ticket::load(project_, id);
    if (tracked.state != Tracked::State::merged || round_.dry_run || ticket.hold == Hold::live ||
        worktree::in_use(project_, id))
      return;
    if (ticket.stored == Status::done && !ticket.get<result::Land>().head.empty())
      sys::capture({{sys::bin_dir() / "wt-drop", id.text}, project_.repo.main});
    // A forge closes the pull requests that are against a branch which is deleted, so those move first.
    if (std::ranges::any_of(store::pulls::unsettled(project_.db), [&](const TicketId& other) {
          const auto above = pull_of(project_, other);
          return above.state == Tracked::State::open && above.base == tracked.branch;
        }))
      return;
    if (ticket.stored == Status::done) delete_branch(tracked);
    change(tracked, [&](Transaction& tx, Tracked& current, const Ticket& /*ticket*/) {
      current.state = Tracked::State::settled;
      save(tx, current);
      if (const auto left = worktree::find(project_, id))
        round_.tell("kept", id, fmt::format("{} has work that was not merged", left->branch));
    });
  }

  tracker::Round& round_;
  Project& project_;
  tracker::Plugin& forge_;
  tracker::Approvers approvers_;
};

}  // namespace billhook::pull
