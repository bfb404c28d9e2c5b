#pragma once
#include <billhook/ticket/lifecycle.hpp>

namespace billhook::ticket {
namespace detail {

/// One `on` for each event.
class Lifecycle {
 public:
  Lifecycle(const Ticket& ticket, const config::Config& config) : ticket_(ticket), config_(config) {}

  Decision on(const event::HandedOff& handed) const {
    const auto& halt = handed.halt;
    auto next = unchanged();
    if (!is_closed(ticket_.stored) && (!halt || halt->kind == Kind::person || halt->kind == Kind::again)) {
      next = !halt ? passed_on(handed.to) : halt->kind == Kind::person ? waiting_for(*halt) : retried(*halt);
      ++next.handoffs;
    }
    next.claim = ClaimFate::ended;
    next.lapses = result::Lifetime::attempt;
    return next;
  }

  Decision on(const event::Set& set) const {
    auto status = set.status.value_or(ticket_.stored);
    if (set.status && (awaits_person(status) || is_derived(status)))
      return Halt(trouble, fmt::format("a ticket cannot be set {}; use ready, held, draft, done or dropped", status));
    if (set.attempts > 0 && status == Status::failed) status = Status::ready;
    auto next = status == ticket_.stored ? unchanged() : moved(status);
    next.role = set.role.value_or(ticket_.role);
    next.moves |= next.role != ticket_.role;
    if (set.attempts) next.max_attempts = ticket_.attempts + *set.attempts;
    if (set.status) next.handoffs = 0;
    return set.status || next.moves ? overruling(next) : next;
  }

  Decision on(const event::Answered& /*answered*/) const {
    if (ticket_.status() == Status::waiting) return moved(Status::ready);
    return Halt(not_ready,
                fmt::format("the ticket is {}, and waits for no answer; ticket-note adds a comment", ticket_.status()));
  }

  /// With no change, there is nothing to review, to approve or to deliver.
  Decision on(const event::Restarted& /*restarted*/) const {
    const auto& cause = ticket_.why.cause.text;
    const auto kind = config_.kind_of(ticket_.role);
    const bool is_judged = kind == config::RoleKind::reviews || kind == config::RoleKind::delivers;
    const bool was_finished =
        ticket_.stored == Status::review ||
        (ticket_.stored == Status::waiting && (cause == guard_refused.code || cause == approval_lapsed.code));
    auto next = was_finished ? moved(Status::ready) : unchanged();
    if (is_judged && !is_closed(ticket_.stored)) {
      next.role = writing_role(ticket_, config_);
      next.moves = true;
    }
    next.lapses = result::Lifetime::branch;
    return next;
  }

  Decision on(const event::Landed& /*landed*/) const { return moved(Status::done); }

  Decision on(const event::BlockerDropped& dropped) const {
    if (ticket_.stored != Status::ready && (ticket_.stored != Status::review || !started_from(dropped.blocker)))
      return unchanged();
    auto next = moved(Status::waiting,
                      {cause::blocker_dropped, fmt::format("its blocker {} was dropped", dropped.blocker),
                       fmt::format("ticket-set --no-after {} --status ready {}", dropped.blocker, ticket_.id)});
    if (ticket_.hold != Hold::none) next.lapses.reset();  // Its worker has yet to hand it off.
    return next;
  }

  /// What was finished on top of the blocker's earlier work goes back to the queue, to follow it.
  Decision on(const event::BlockerReworked& reworked) const {
    if (has(Status::waiting, cause::blocker_dropped) && started_from(reworked.blocker)) return moved(Status::ready);
    const bool follows = ticket_.status() == Status::review && !ticket_.find<result::Pull>() &&
                         !ticket_.writer.empty() &&
                         started_from(reworked.blocker).value_or(reworked.sha) != reworked.sha;
    return follows ? ready_for(ticket_.writer) : unchanged();
  }

  Decision on(const event::BlockersLoop& loop) const {
    if (ticket_.stored != Status::ready) return unchanged();
    return overruling(moved(
        Status::waiting, {cause::blocker_loop,
                          fmt::format("its blockers make a loop: {} -> {}", ticket_.id, fmt::join(loop.way, " -> "))}));
  }

  Decision on(const event::PullMerged& merged) const {
    if (ticket_.stored == Status::done) return unchanged();
    const auto next = moved(Status::done, {cause::pr_merged, "its pull request was merged: " + merged.url});
    return ticket_.is_held_by(merged.finder) ? next : overruling(next);
  }

  Decision on(const event::PullClosed& closed) const {
    if (is_closed(ticket_.stored) || ticket_.stored == Status::draft) return unchanged();
    return overruling(waiting_for(pull_closed_halt(ticket_.id, closed.url)));
  }

  Decision on(const event::PullReopened& reopened) const {
    return has(Status::waiting, Cause{std::string(pull_closed.code)}) ? overruling(in_pull_request(reopened.url))
                                                                      : unchanged();
  }

  Decision on(const event::PullDue& /*due*/) const {
    return ticket_.stored == Status::review ? overruling(ready_for("pr")) : unchanged();
  }

  Decision on(const event::IssueClosed& closed) const {
    if (is_closed(ticket_.stored)) return unchanged();
    return overruling(moved(closed.completed ? Status::done : Status::dropped, {cause::issue_closed, closed.reason}));
  }

  /// A new label is a new start, whatever had become of the ticket.
  Decision on(const event::IssueApproved& approved) const {
    if (approved.lost == Status::held) return overruling(moved(Status::held));
    if (approved.lost == Status::review && approved.same_text) return overruling(moved(Status::review));
    const bool is_outdated = config_.delivers(ticket_.role) && (!approved.same_text || approved.was_closed);
    auto next = ready_for(is_outdated ? Ticket{}.role : ticket_.role);
    if (ticket_.attempts >= allowed_attempts()) next.max_attempts = ticket_.attempts + config_.attempts;
    next.handoffs = 0;
    return overruling(next);
  }

  Decision on(const event::IssueTaken& taken) const {
    return overruling(
        moved(Status::waiting,
              {cause::issue_taken, fmt::format("its label {} says that another store has worked on it", taken.label)}));
  }

  Decision on(const event::ApprovalWithdrawn& withdrawn) const {
    if (!has(Status::draft, withdrawn.why.cause)) return overruling(moved(Status::draft, withdrawn.why));
    auto next = unchanged();
    next.why = withdrawn.why;
    return next;
  }

  Decision on(const event::ParentStopped& stopped) const {
    if (ticket_.stored != Status::ready) return unchanged();
    return overruling(
        moved(Status::held,
              {cause::parent_stopped,
               fmt::format("it is part of ticket {}, whose issue is closed or lacks approval", stopped.parent)}));
  }

  Decision on(const event::ParentResumed& /*resumed*/) const {
    return has(Status::held, cause::parent_stopped) ? overruling(moved(Status::ready)) : unchanged();
  }

 private:
  bool has(Status status, const Cause& cause) const { return ticket_.stored == status && ticket_.why.cause == cause; }
  /// The commit of `blocker` that the ticket is stacked on.
  std::optional<Sha> started_from(const TicketId& blocker) const {
    for (const auto& [id, sha] : ticket_.get<result::Stack>().on) {
      if (id == blocker) return sha;
    }
    return std::nullopt;
  }

  std::int64_t allowed_attempts() const { return ticket_.max_attempts.value_or(config_.attempts); }
  std::string set_ready() const { return fmt::format("ticket-set --status ready {}", ticket_.id); }

  Transition unchanged() const {
    return {ticket_.stored, ticket_.role, ticket_.why, ticket_.attempts, ticket_.max_attempts, ticket_.handoffs};
  }

  Transition moved(Status status, Why why = {}) const {
    auto next = unchanged();
    next.status = status;
    next.why = std::move(why);
    next.moves = true;
    next.lapses = result::Lifetime::attempt;
    return next;
  }

  /// The same, whoever is working on the ticket.
  static Transition overruling(Transition next) {
    next.claim = ClaimFate::revoked;
    next.lapses = result::Lifetime::attempt;
    return next;
  }

  Transition ready_for(std::string role) const {
    auto next = moved(Status::ready);
    next.role = std::move(role);
    return next;
  }

  Transition waiting_for(const Halt& halt) const {
    return moved(Status::waiting, {{halt.code}, halt.message, halt.next.empty() ? set_ready() : halt.next});
  }

  Transition in_pull_request(const std::string& url) const {
    return moved(Status::review, {cause::pr_open, "its pull request is open: " + url, "ticket-sync"});
  }

  Transition passed_on(const std::string& to) const {
    if (to == "done") return moved(Status::done);
    if (to == "review") {
      const auto pull = ticket_.get<result::Pull>();
      return pull.state == result::Pull::State::open
                 ? in_pull_request(pull.url)
                 : moved(Status::review, {.next = fmt::format("wt-land {}", ticket_.id)});
    }
    return handed_to(to);
  }

  Transition handed_to(std::string role) const {
    auto next =
        ticket_.handoffs + 1 < max_handoffs
            ? moved(Status::ready)
            : moved(Status::waiting, {cause::too_many_handoffs,
                                      fmt::format("handed off {} times without landing", max_handoffs), set_ready()});
    next.role = std::move(role);
    return next;
  }

  Transition retried(const Halt& halt) const {
    if (halt.excused) return handed_to(role_to_retry(halt));
    auto next = ticket_.attempts + 1 < allowed_attempts()
                    ? moved(Status::ready)
                    : moved(Status::failed, {cause::out_of_attempts, halt.message,
                                             fmt::format("ticket-set --attempts 1 {}", ticket_.id)});
    next.role = role_to_retry(halt);
    ++next.attempts;
    return next;
  }

  /// A reviewer's own failure is for the reviewer to make good, and a delivery goes on from where it died. Work that
  /// was refused never goes back to whoever refused it, even if no agent has written yet.
  std::string role_to_retry(const Halt& halt) const {
    const auto& role = ticket_.role;
    if ((halt.by == "agent-run" && config_.reviews(role)) || (halt.is(stage_died) && config_.delivers(role)))
      return role;
    if (!ticket_.writer.empty()) return ticket_.writer;
    return config_.delivers(role) || halt.code == rejected.code ? Ticket{}.role : role;
  }

  const Ticket& ticket_;
  const config::Config& config_;
};

}  // namespace detail

Decision decide(const Ticket& ticket, const Event& event, const config::Config& config) {
  return std::visit([&](const auto& happened) { return detail::Lifecycle(ticket, config).on(happened); }, event);
}

std::string writing_role(const Ticket& ticket, const config::Config& config) {
  if (config.writes(ticket.role)) return ticket.role;
  return ticket.writer.empty() ? Ticket{}.role : ticket.writer;
}

Halt pull_closed_halt(const TicketId& id, const std::string& url) {
  return Halt(pull_closed, fmt::format("{}: {}", pull_closed.meaning, url))
      .with_next(fmt::format("handoff --to pr {}", id));
}

}  // namespace billhook::ticket
