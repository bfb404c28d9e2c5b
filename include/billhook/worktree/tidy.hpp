#pragma once
// Making a ticket's commits fit to be delivered. No branch moves here, and no tree changes.
#include <billhook/git/commits.hpp>
#include <billhook/worktree/base.hpp>
#include <billhook/worktree/hooks.hpp>
#include <billhook/worktree/wording.hpp>

namespace billhook::worktree {

constexpr HaltCode sign_failed{"sign-failed", Kind::person, "the commit could not be signed"};

inline Halt not_signed(std::string_view cause) {
  return Halt(sign_failed, fmt::format("{} ({}); make the key usable with nobody there", sign_failed.meaning, cause));
}

inline bool is_made_by_billhook(const git::Commit& commit, const TicketId& id) {
  return contains(commit.message.trailers, trailer_of(id));
}

/// The one message for all of `commits`, with the ticket's trailers. One that an agent gave leads it. One that a person
/// gave replaces all but the trailers, and those too if it has any.
git::Message whole_message(const Job& job, const std::vector<git::Commit>& commits);

/// Makes commits for a ticket, in the user's name. Each is signed as they sign, and its message is masked and
/// passes their hooks.
class Scribe {
 public:
  /// `checkout` gives one in which hooks can run, and is called only if there are any.
  Scribe(const Job& job, std::function<Worktree()> checkout) : job_(job), checkout_(std::move(checkout)) {}

  /// A commit with the first of `messages` that the hooks accept. Halts `message-refused` if there is none.
  Sha commit(const git::Git& git, const Sha& tree, const std::vector<Sha>& parents,
             const std::vector<git::Message>& messages) const;

  /// The same for a merge that Billhook makes of `other` into the span's branch.
  Sha merge(const Span& span, const Sha& tree, const Sha& other, const std::string& name) const;

  /// All that the span has and `kept` lacks, as one commit.
  Sha squash(const Span& span, const Sha& kept = {}) const;

  struct Plan {
    Sha kept;               ///< It and all before it stay as they are, since others have them.
    bool attempts = false;  ///< Each commit of Billhook's joins the one before it, if they have one subject.
    std::optional<Sha>
        since;  ///< The commits after it are an agent's: they get the trailers, and have yet to be judged and signed.
  };

  /// The span's head once each `fixup!` is folded in, and each commit has what the settings and the hooks add. With
  /// nothing to do that is the same commit.
  Sha tidy(const Span& span, const Plan& plan) const;

 private:
  std::string accepted(const std::vector<git::Message>& messages, bool is_new) const;
  Sha sign(const git::Git& git, const Sha& tree, const std::vector<Sha>& parents, const std::string& message) const;

  const Job& job_;
  std::function<Worktree()> checkout_;
};

}  // namespace billhook::worktree
