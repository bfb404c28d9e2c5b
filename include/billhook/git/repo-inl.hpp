#pragma once
#include <sys/stat.h>
#include <unistd.h>
#include <billhook/git/git.hpp>
#include <billhook/git/repo.hpp>

namespace billhook::git {
namespace detail {

inline bool is_git_dir(const fs::path& dir) {
  return sys::present(dir / "HEAD") && (sys::present(dir / "objects") || sys::present(dir / "commondir"));
}

inline bool is_ours(const fs::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && status.st_uid == ::geteuid();
}

inline Repo repo_at(const fs::path& top, const fs::path& dir) {
  const auto common = common_dir(dir);
  if ((!is_ours(top) || !is_ours(common)) && !Git(top).test({"rev-parse", "--git-dir"})) {
    fail("{0} belongs to another user; to trust it, run: git config --global --add safe.directory {0}", top);
  }
  if (git_dir(common.parent_path()) == common) return {common, common.parent_path(), top};
  if (dir == common) return {common, top, top};
  const auto configured = Git(common).config("core.worktree");  // A submodule's git directory is not in its checkout.
  return {common, configured.empty() ? common : fs::weakly_canonical(common / configured), top};
}

}  // namespace detail

std::optional<fs::path> git_dir(const fs::path& top) {
  auto dir = top / ".git";
  if (std::error_code unreadable; fs::is_regular_file(dir, unreadable)) {
    constexpr std::string_view key = "gitdir: ";
    const auto line = first_line(sys::read_file(dir).value_or(""));
    if (!line.starts_with(key)) return std::nullopt;
    dir = top / line.substr(key.size());
  }
  return detail::is_git_dir(dir) ? std::optional(fs::canonical(dir)) : std::nullopt;
}

fs::path registered_at(const fs::path& registration) {
  std::error_code none;
  return fs::weakly_canonical(registration / first_line(sys::read_file(registration / "gitdir").value_or("")), none);
}

fs::path common_dir(const fs::path& dir) {
  const auto pointer = sys::read_file(dir / "commondir");
  return pointer ? fs::canonical(dir / first_line(*pointer)) : dir;
}

Repo discover(const fs::path& dir) {
  if (!fs::is_directory(dir)) fail("there is no folder {}; check the path", dir);
  for (auto top = fs::canonical(dir);; top = top.parent_path()) {
    if (const auto found = git_dir(top)) return detail::repo_at(top, *found);
    if (detail::is_git_dir(top)) return detail::repo_at(top, top);
    if (fs::is_regular_file(top / ".git"))
      fail("{}/.git points to no repository; fix it with git worktree repair", top);
    if (top == top.parent_path())
      throw NoRepository(
          fmt::format("{} is not in a git repository; go to one, name one with -C DIR, or run git init", dir));
  }
}

void clear_environment() {
  for (const char* name :
       {"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_OBJECT_DIRECTORY", "GIT_DIR",
        "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_INDEX_FILE", "GIT_NO_REPLACE_OBJECTS",
        "GIT_REPLACE_REF_BASE", "GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_SHALLOW_FILE", "GIT_COMMON_DIR",
        "GIT_DIFF_OPTS"}) {
    ::unsetenv(name);
  }
}

}  // namespace billhook::git
