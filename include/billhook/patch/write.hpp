#pragma once
// Writing a tree over a person's files, so that a crash loses none of their edits.
//
// git replaces a file by removing it and writing another. For as long as that goes on, a ref holds the files as they
// were, edits included, as the parent of what they are to become.
#include <billhook/git/stale_locks.hpp>
#include <billhook/git/status.hpp>
#include <billhook/git/sync.hpp>
#include <billhook/store/project.hpp>
#include <billhook/sys/lock.hpp>

namespace billhook::patch {

/// Each checkout has its own.
constexpr const char* writing_ref = "refs/worktree/billhook-apply";

/// One at a time writes or fixes.
inline fs::path writing_lock(const Project& project) { return project.lock_file("apply"); }

/// If a write to the checkout was cut short, leaves each file whole: either as it was, or as it was to become. The
/// caller holds `writing_lock`. Returns whether there was one.
inline bool repair_writing(const Project& project, const fs::path& checkout) {
  git::clear_stale_locks(project.repo.common);
  const git::Git git(checkout);
  const auto git_dir = git::git_dir(checkout);
  const auto after = git_dir ? git.resolve(writing_ref) : std::nullopt;
  if (!git_dir || !after) return false;
  const Sha before{after->text + "^"};
  const auto began = parse_integer(git.line({"rev-list", "-1", "--no-commit-header", "--format=%ct", after->text}));
  git::remove_torn(git, before, *after, Time(std::chrono::seconds(began.value_or(0))) - 1s);
  Strings missing;
  for (const auto& [kind, path] : git::changes(git, before, *after)) {
    if (kind != 'A' && kind != 'D' && git::collisions(checkout, {{'A', path}}).empty()) missing.push_back(path);
  }
  const git::PrivateIndex index(git, *git_dir);
  index.git().write({"read-tree", "--no-sparse-checkout", before.text});
  std::erase_if(missing, [&](const std::string& path) { return sys::present(checkout / path); });
  // It is written aside and moved in, or a second crash would tear it again.
  const auto aside = *git_dir / "billhook-mend/";
  index.git().write({"checkout-index", "--force", "--prefix=" + aside.string(), "-z", "--stdin"},
                    terminated(missing, '\0'));
  sys::sync_files(aside, missing);
  for (const auto& path : missing) sys::move_tree(aside / path, checkout / path);
  sys::sync_files(checkout, git::paths_of(git::changes(git, before, *after)));
  sys::remove_tree(aside);
  git.write({"update-ref", "-d", writing_ref});
  return true;
}

/// Changes the files of `git`'s checkout from the commit `before`, which its index has, to `tree`. The caller holds
/// `writing_lock`.
inline void write_tree(const Project& project, const git::Git& git, const Sha& before, const Sha& tree) {
  git.write({"update-ref", writing_ref, git::scratch_commit(git, tree, {before}, "patch-apply").text});
  try {
    git.write({"read-tree", "-m", "-u", "--no-sparse-checkout", "--no-recurse-submodules", before.text, tree.text});
    sys::sync_files(git.dir(), git::paths_of(git::changes(git, before, tree)));
  } catch (const Trouble& error) {
    try {
      repair_writing(project, git.dir());
    } catch (const Trouble&) {
      fail("{}; your files are kept in {}^, and patch-apply puts back any that is missing when you run it again",
           error.what(), writing_ref);
    }
    throw;
  }
  git.write({"update-ref", "-d", writing_ref});
}

}  // namespace billhook::patch
