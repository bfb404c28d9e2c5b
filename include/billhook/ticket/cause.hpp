#pragma once
// Why a ticket has its status. One that waits because of a halt has that halt's code; these are the others.
#include <billhook/core/id.hpp>

namespace billhook {

using Cause = Name<struct CauseTag>;

namespace cause {

inline const Cause out_of_attempts{"out-of-attempts"};
inline const Cause too_many_handoffs{"too-many-handoffs"};
inline const Cause blocker_dropped{"blocker-dropped"};
inline const Cause blocker_missing{"blocker-missing"};
inline const Cause blocker_loop{"blocker-loop"};
inline const Cause filed{"filed"};
inline const Cause imported{"imported"};
inline const Cause adopted{"adopted"};
inline const Cause pr_open{"pr-open"};
inline const Cause pr_merged{"pr-merged"};
inline const Cause parent_stopped{"parent-stopped"};
inline const Cause issue_closed{"issue-closed"};
inline const Cause issue_unlabelled{"issue-unlabelled"};
inline const Cause issue_unapproved{"issue-unapproved"};
inline const Cause issue_edited{"issue-edited"};
inline const Cause issue_reopened{"issue-reopened"};
inline const Cause issue_outside{"issue-outside"};
inline const Cause issue_taken{"issue-taken"};

}  // namespace cause

/// A cause, and how a person is told of it. Only the code is ever compared.
struct Why {
  Cause cause;
  std::string reason;
  std::string next;  ///< The command that goes on.

  bool operator==(const Why&) const = default;
};

}  // namespace billhook
