#pragma once
#include <billhook/worktree/checkout.hpp>
#include <billhook/worktree/travel.hpp>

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

/// Fetches a remote's branch, and returns its tip; nothing if the remote has none such.
inline std::optional<Sha> fetch_branch(const Project& project, const std::string& remote, const std::string& branch) {
  const auto fetched = fetch_refs(project, remote, {tracking(remote, branch)});
  if (!fetched.exit.ok())
    throw Halt(push_failed, fmt::format("{} cannot be reached: {}", remote, git::complaint(fetched)));
  return project.git.resolve(fmt::format("refs/remotes/{}/{}", remote, branch));
}

}  // namespace billhook::worktree
