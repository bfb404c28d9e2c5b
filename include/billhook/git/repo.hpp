#pragma once
#include <billhook/sys/file.hpp>

namespace billhook::git {

/// Where a repository is.
struct Repo {
  fs::path common;  ///< git's common directory.
  fs::path main;    ///< The main checkout; `common` in a bare repository.
  fs::path here;    ///< The top of the checkout in which the search began.
};

struct NoRepository : Trouble {
  using Trouble::Trouble;
};

/// The repository around `dir`, found without running git. Like git, it refuses one that another user owns.
Repo discover(const fs::path& dir);

/// The git directory of the checkout whose top is `top`; nothing when it has none of its own.
std::optional<fs::path> git_dir(const fs::path& top);

/// The common directory behind a git directory.
fs::path common_dir(const fs::path& dir);

/// The .git file of the checkout that a folder under worktrees/ stands for.
fs::path registered_at(const fs::path& registration);

/// Unsets the variables that tie git to one repository, which a hook that calls us has set.
void clear_environment();

}  // namespace billhook::git
