#pragma once
#include <billhook/worktree/checkout.hpp>

namespace billhook::worktree {

/// The refspec for a remote's branch. It is a pattern, since a plain name that the remote lacks fails the whole fetch.
inline std::string tracking(const std::string& remote, const std::string& branch) {
  return fmt::format("+refs/heads/{1}*:refs/remotes/{0}/{1}*", remote, branch);
}

enum class Gone : std::uint8_t { prune, keep };  ///< What becomes of our copy of a ref that the remote no longer has.

/// Fetches these and nothing else.
inline sys::Output fetch_refs(const Project& project, const std::string& remote, const Strings& refspecs,
                              Gone gone = Gone::prune, Duration timeout = 5min) {
  Strings args{"fetch",
               "--quiet",
               gone == Gone::prune ? "--prune" : "--no-prune",
               "--no-tags",
               "--no-write-fetch-head",
               "--no-recurse-submodules",
               remote};
  args.insert(args.end(), refspecs.begin(), refspecs.end());
  const auto registry = lock_registry(project);
  return project.git.attempt_remote(args, timeout);
}

}  // namespace billhook::worktree
