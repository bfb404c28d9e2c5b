#pragma once
#include <sys/stat.h>
#include <billhook/sandbox/sandbox.hpp>
#include <billhook/worktree/checkout.hpp>
#include <billhook/worktree/salvage.hpp>

namespace billhook::worktree {
namespace detail {

/// Such a repository keeps no spares: their files would stay as they are when it is locked or unlocked.
inline bool has_git_crypt(const Project& project) { return sys::present(project.repo.common / "git-crypt"); }

/// Whether the checkout's index and files are all there is to it.
inline bool is_plain(const fs::path& path, const fs::path& git_dir) {
  const auto is_special = [](const fs::path& file) {
    return file.filename() == "modules" || file.filename().native().starts_with("sharedindex.");
  };
  return sys::present(git_dir / "index") && sys::present(git_dir / filled_mark) &&
         !sys::present(git_dir / "info/sparse-checkout") && !sys::present(path / ".gitmodules") &&
         std::ranges::none_of(sys::entries_of(git_dir), is_special);
}

inline void clean(const Project& project, const fs::path& path) {
  Strings args{"clean", "-ffdxq"};
  for (const auto& cache : project.config.worktree.caches) args.push_back("--exclude=" + cache);
  // Python takes byte code for current if its source has the same size and second, which another commit's may have.
  args.insert(args.end(), {"--exclude=!__pycache__", "--exclude=!*.pyc"});
  const git::Git git(path);
  if (git.attempt_write(args).exit.ok()) return;
  sys::capture({.argv = {"find", path, "-type", "d", "-exec", "chmod", "u+rwx", "{}",
                         "+"}});  // Some tools leave read-only folders.
  git.write(args);
}

/// Removes every file that was touched after `mark`, caches aside. git takes some of those for unchanged: it sees few
/// mode bits, no sockets, and content only through the user's filters.
inline void remove_touched(const Project& project, const fs::path& path, const fs::path& mark) {
  const auto changed_at = [](const fs::path& file) {
    struct stat status{};
    ::lstat(file.c_str(), &status);
    return std::pair{status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  };
  const auto since = changed_at(mark);
  for (fs::recursive_directory_iterator at(path), end; at != end; ++at) {
    const auto is_kept = [&] {
      const auto name = at->path().lexically_relative(path);
      return name == ".git" || path_matches(project.config.worktree.caches, name);
    };
    if (!at->is_symlink() && at->is_directory()) {
      if (is_kept()) at.disable_recursion_pending();
    } else if (changed_at(at->path()) > since && !is_kept()) {
      sys::remove_tree(at->path());
    }
  }
}

/// Turns the empty checkout at `path` into a full one, with the files of `spare`.
inline void fill_from(const Project& project, const fs::path& spare, const fs::path& path) {
  const auto git_dir = git::git_dir(path).value_or("");
  fs::copy_file(path / ".git", spare / "files/.git", fs::copy_options::overwrite_existing);
  fs::rename(path, spare / "empty");
  fs::rename(spare / "files", path);
  git::copy_index(spare / "index", git_dir / "index");
  const git::Git git(path);
  if (!git.attempt_write({"read-tree", "-u", "--reset", "HEAD"})
           .exit.ok()) {  // Its objects may have been pruned since.
    fs::remove(git_dir / "index");
    git.write({"read-tree", "-u", "--reset", "HEAD"});
  }
  clean(project, path);
  sys::remove_tree(spare);
}

/// Takes a spare out of everyone else's sight. The caller holds the registry's lock.
inline std::optional<fs::path> take_spare(const Project& project, const fs::path& spares, const std::string& revision) {
  const auto found = sys::entries_of(spares);
  if (found.empty() || has_git_crypt(project) || project.git.config_flag("core.sparseCheckout")) return std::nullopt;
  auto taken = doomed_dir(project) / sys::random_hex(6);
  sys::move_tree(found.front(), taken);
  // Attributes decide what a file looks like on disk, and git rewrites only files whose content differs.
  const git::PrivateIndex index(project.git, project.repo.common, taken / "index");
  if (sys::present(taken / "files") &&
      index.git().test({"diff-index", "--cached", "--quiet", revision, "--", ":(glob)**/.gitattributes"}))
    return taken;
  sys::remove_tree(taken);
  return std::nullopt;
}

/// The link that names the repository whose checkouts are in `folder`. Empty for a folder that goes with the main
/// checkout, even when that is copied.
inline fs::path owner_link(const Project& project, const fs::path& folder) {
  const bool own =
      project.config.worktree.dir.empty() || folder.native().starts_with((project.repo.main / "").native());
  return own ? fs::path() : folder / ".owner";
}

inline void take_folder(const Project& project, const fs::path& folder) {
  if (!sys::present(folder)) sys::write_file(folder / ".gitignore", "*\n");  // It may be inside a checkout.
  if (const auto link = owner_link(project, folder); !link.empty() && !fs::exists(link)) {
    std::error_code taken;
    if (fs::is_symlink(link)) fs::remove(link);  // Its repository has moved or gone.
    fs::create_symlink(project.repo.common, link, taken);
  }
  require_own_folder(project, folder);
}

}  // namespace detail

sys::Lock lock_registry(const Project& project) { return sys::Lock::wait(project.lock_file("registry")); }

void require_own_folder(const Project& project, const fs::path& folder) {
  const auto link = detail::owner_link(project, folder);
  if (fs::exists(link) && !fs::equivalent(link, project.repo.common))
    fail("{} has the worktrees of {}; give each repository its own worktree.dir, or remove {} if that has left", folder,
         fs::canonical(link), link);
}

fs::path spares_dir(const Project& project) { return root(project) / ".spares"; }

fs::path doomed_dir(const Project& project) { return root(project) / ".doomed"; }

bool has_spare(const fs::path& spares) { return !sys::entries_of(spares).empty(); }

void link_git_crypt_keys(const Project& project, const fs::path& checkout) {
  const auto git_dir = detail::has_git_crypt(project) ? git::git_dir(checkout) : std::nullopt;
  if (git_dir && !sys::present(*git_dir / "git-crypt"))
    fs::create_directory_symlink("../../git-crypt", *git_dir / "git-crypt");
}

bool add_checkout(const Project& project, const fs::path& path, const Strings& how, const std::string& revision,
                  const fs::path& spares) {
  std::optional<fs::path> spare;
  {
    const auto registry = lock_registry(project);
    detail::take_folder(project, path.parent_path());
    spare = detail::take_spare(project, spares, how.empty() ? git::branch_ref(revision) : revision);
    // git adds to a reflog that exists whatever the setting, and by it salvage finds commits that no branch has.
    Strings args{"-c", "core.logAllRefUpdates=true", "worktree", "add", "--quiet", "--no-checkout"};
    args.insert(args.end(), how.begin(), how.end());
    args.insert(args.end(), {"--", path, revision});
    project.git.write(args);
  }
  link_git_crypt_keys(project, path);
  const git::Git git(path);
  if (spare) {
    detail::fill_from(project, *spare, path);
  } else {
    git.write({"read-tree", "-u", "--reset", "--no-recurse-submodules", "HEAD"});
  }
  if (const auto git_dir = git::git_dir(path)) sys::open_file(*git_dir / filled_mark, O_WRONLY | O_CREAT);

  return spare.has_value();
}

void remove_checkout(const Project& project, const fs::path& path, const fs::path& spares, std::int64_t limit) {
  require_own_folder(project, path.parent_path());
  sys::remove_tree(sandbox::private_folder(project, path));
  const auto git_dir = own_git_dir(project, path);
  const auto has_room = [&] { return !spares.empty() && std::ssize(sys::entries_of(spares)) < limit; };
  // A shell that stands in it would find itself in the next ticket's worktree.
  const bool recyclable = git_dir && has_room() && !detail::has_git_crypt(project) && !sys::is_stood_in(path) &&
                          path.parent_path() == root(project) && detail::is_plain(path, *git_dir);
  const auto doomed = path.parent_path() / doomed_dir(project).filename() / sys::random_hex(6);
  fs::create_directories(doomed);
  if (recyclable) {
    detail::clean(project, path);
    git::copy_index(*git_dir / "index", doomed / "index");
    fs::rename(path, doomed / "files");  // First, since a checkout with files missing looks like work.
    detail::remove_touched(project, doomed / "files", *git_dir / filled_mark);
  }
  {
    const auto registry = lock_registry(project);
    if (sys::present(path)) fs::rename(path, doomed / "files");
    if (registration_of(project, path)) project.git.write({"worktree", "remove", "--force", "--force", "--", path});
    if (recyclable && has_room()) {
      fs::remove(doomed / "files/.git");
      return sys::move_tree(doomed, spares / doomed.filename());
    }
  }
  sys::remove_tree(doomed);
}

}  // namespace billhook::worktree
