#pragma once
// A ticket's life. `decide` is the only place where a stored ticket's status, role or count of attempts is chosen, and
// `apply`, in transition.hpp, the only one where they are stored.
//
// To add an event: declare it here, and in `Event`; write its `on` in lifecycle-inl.hpp; and call `apply` with it.
#include <variant>
#include <billhook/config/config.hpp>
#include <billhook/ticket/admit.hpp>

namespace billhook::ticket {

constexpr HaltCode rejected{"rejected", Kind::again, "a reviewer sent the work back"};
constexpr HaltCode question{"question", Kind::person, "the agent asks something that only a person can answer"};
constexpr HaltCode stage_died{"stage-died", Kind::again, "the pipeline ended without giving the record back"};
constexpr HaltCode pull_closed{"pr-closed", Kind::person, "its pull request was closed without a merge"};
constexpr HaltCode guard_refused{"guard", Kind::person, "the change has findings that only a person can approve"};
constexpr HaltCode approval_lapsed{"approval-lapsed", Kind::person,
                                   "the change is no longer the one that was approved"};

constexpr std::int64_t max_handoffs = 20;

namespace event {

/// A pipeline has ended, or a person has given their verdict.
struct HandedOff {
  std::optional<Halt> halt;
  std::string to;  ///< Where it goes if there is no halt: "review", "done" or a role.
};

/// A person has set these. `attempts` is how many more it gets.
struct Set {
  std::optional<Status> status;
  std::optional<std::string> role;
  std::optional<std::int64_t> attempts;
};

struct Answered {};

/// Its branch was given up, and it starts again from the base.
struct Restarted {};

/// The base has its change.
struct Landed {};

struct BlockerDropped {
  TicketId blocker;
};

/// A blocker has come back to review, at this commit.
struct BlockerReworked {
  TicketId blocker;
  Sha sha;
};

/// A tracker has given it blockers that lead back to it.
struct BlockersLoop {
  std::vector<TicketId> way;
};

struct PullMerged {
  std::string url;
  Token finder;  ///< The claim of whoever found that out, if they hold one.
};

struct PullClosed {
  std::string url;
};

struct PullReopened {
  std::string url;
};

/// Its pull request is to be merged, or moved to another base.
struct PullDue {};

struct IssueClosed {
  bool completed = false;
  std::string reason;
};

/// Its issue has a new label from an approver.
struct IssueApproved {
  std::optional<Status> lost;  ///< The status that it had when the approval was withdrawn.
  bool same_text = false;      ///< As when it was last approved,
  bool was_closed = false;     ///< and the issue has been closed since.
};

/// Its issue has a status label that this store did not put there.
struct IssueTaken {
  std::string label;
};

struct ApprovalWithdrawn {
  Why why;
};

/// The issue of a ticket that pays for it wants no more work; or wants it again.
struct ParentStopped {
  TicketId parent;
};
struct ParentResumed {};

}  // namespace event

using Event =
    std::variant<event::HandedOff, event::Set, event::Answered, event::Restarted, event::Landed, event::BlockerDropped,
                 event::BlockerReworked, event::BlockersLoop, event::PullMerged, event::PullClosed, event::PullReopened,
                 event::PullDue, event::IssueClosed, event::IssueApproved, event::IssueTaken, event::ApprovalWithdrawn,
                 event::ParentStopped, event::ParentResumed>;

enum class ClaimFate : std::uint8_t {
  kept,
  ended,    ///< Its holder is done.
  revoked,  ///< It is taken from its holder, which is refused in the middle of a landing.
};

/// All that a ticket becomes.
struct Transition {
  Status status;
  std::string role;
  Why why;
  std::int64_t attempts = 0;
  std::optional<std::int64_t> max_attempts;
  std::int64_t handoffs = 0;
  bool moves = false;  ///< It gets a new `rev`, and the log an event that is named for its status.
  ClaimFate claim = ClaimFate::kept;
  std::optional<result::Lifetime> lapses;  ///< The results that hold no longer than this are removed.

  /// The role that has it next, or else its status.
  std::string destination() const { return moves && status == Status::ready ? role : to_string(status); }
};

/// A halt is a refusal. An event that does not concern the ticket as it stands gives a transition that changes nothing.
using Decision = std::variant<Transition, Halt>;

Decision decide(const Ticket& ticket, const Event& event, const config::Config& config);

/// The role that would write the ticket's code if it started over.
std::string writing_role(const Ticket& ticket, const config::Config& config);

Halt pull_closed_halt(const TicketId& id, const std::string& url);

}  // namespace billhook::ticket
