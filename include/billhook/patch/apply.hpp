#pragma once
// Putting a ticket's change into a person's own checkout.
//
// The change is merged with their files in memory, and only a finished tree is written out, through an index of our
// own. So it is all or nothing, their index is never touched, and no apply setting has a say.
#include <set>
#include <billhook/git/status.hpp>
#include <billhook/patch/write.hpp>
#include <billhook/worktree/base.hpp>

namespace billhook::patch {

constexpr HaltCode does_not_apply{"does-not-apply", Kind::skip, "the change conflicts with the files in your checkout"};

struct ApplyOptions {
  bool check = false;
  bool reverse = false;
  bool markers = false;  ///< Write conflicts into the files, instead of halting before any is touched.
};

namespace detail {

/// The checkout's index entries for those `paths` that are absent without being deleted: what a sparse checkout leaves
/// out, and empty submodules.
inline Strings left_out(const git::Git& git, const Strings& paths) {
  const std::set<std::string> wanted(paths.begin(), paths.end());
  Strings entries;
  for (const auto& line : split(git.read({"ls-files", "-z", "-t", "--stage"}), '\0')) {  // "S 100644 SHA 0\tPATH"
    const auto path = line.substr(line.find('\t') + 1);
    if (!wanted.contains(path)) continue;
    const auto file = git.dir() / path;
    if ((line.starts_with("S ") && !sys::present(file)) ||
        (line.starts_with("H 160000") && fs::is_directory(fs::symlink_status(file)) && fs::is_empty(file)))
      entries.push_back(line.substr(2));
  }
  return entries;
}

}  // namespace detail

inline Json apply(const Job& job, ApplyOptions options) {
  const auto& checkout = job.project.repo.here;
  const auto git_dir = git::git_dir(checkout);
  if (!git_dir) fail("{} has no working files; run this in the checkout that should get the change", checkout);
  const auto lock = sys::Lock::wait(writing_lock(job.project));
  if (!options.check) repair_writing(job.project, checkout);
  const auto span = worktree::span_of(job.project, job.id());
  const git::PrivateIndex index(git::Git(checkout), *git_dir);
  const auto& git = index.git();
  const auto [from, to] = options.reverse ? std::pair(span.head, span.fork) : std::pair(span.fork, span.head);
  const auto paths = git::paths_of(git::changes(git, from, to));
  if (paths.empty()) throw Halt(worktree::no_change, "its branch does not differ from the base");

  git.write({"read-tree", "--no-sparse-checkout", from.text});
  git::stage(git, paths);
  if (const auto entries = detail::left_out(git::Git(checkout), paths); !entries.empty())
    git.write({"update-index", "-z", "--index-info"}, terminated(entries, '\0'));
  const auto theirs = git::scratch_commit(git, index.write_tree(), {from}, "yours");
  const auto merge = git.attempt_write({"-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z",
                                        "--name-only", "--no-messages", theirs.text,
                                        git::scratch_commit(git, git.tree_of(to), {from}, "ticket").text});
  if (merge.exit.code > 1) fail("git merge-tree failed: {}", git::complaint(merge));
  auto conflicts = split(merge.out, '\0');
  const Sha merged{conflicts.at(0)};
  conflicts.erase(conflicts.begin());
  const auto planned = git::changes(git, theirs, merged);
  if (const auto in_the_way = git::collisions(checkout, planned); !in_the_way.empty()) {
    throw Halt(does_not_apply,
               fmt::format("{} is in the way, so nothing was changed; move it aside", some_of(in_the_way)));
  }
  if (!conflicts.empty() && (!options.markers || options.check)) {
    throw Halt(does_not_apply,
               fmt::format("it conflicts in {}, so nothing was changed; --3way writes the conflicts into the files",
                           some_of(conflicts)));
  }
  if (!options.check) write_tree(job.project, git, theirs, merged);
  for (const auto& [kind, path] : planned) {
    if (kind == 'M' && fs::is_directory(fs::symlink_status(checkout / path)))
      sys::say(
          fmt::format("{}: the change moves the submodule {}, which stays as it is here; check out its commit yourself",
                      job.id(), path));
  }
  Json result{{"path", checkout}, {"files", planned.size()}, {"conflicts", conflicts}, {"applied", !options.check}};
  if (!conflicts.empty())
    throw Halt(does_not_apply, fmt::format("applied, with conflict markers to resolve in {}", some_of(conflicts)))
        .with_result(result);
  return result;
}

}  // namespace billhook::patch
