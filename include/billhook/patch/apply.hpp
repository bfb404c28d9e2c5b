#pragma once
// Putting a ticket's change into a person's own checkout.
//
// The change is merged with their files in memory, and only a finished tree is written out, through an index of our
// own. So it is all or nothing, their index is never touched, and no apply setting has a say.
#include <billhook/git/status.hpp>
#include <billhook/worktree/base.hpp>

namespace billhook::patch {

constexpr HaltCode does_not_apply{"does-not-apply", Kind::skip, "the change conflicts with the files in your checkout"};

struct ApplyOptions {
  bool check = false;
  bool reverse = false;
  bool markers = false;  ///< Write conflicts into the files, instead of halting before any is touched.
};

inline Json apply(const Job& job, ApplyOptions options) {
  const auto& checkout = job.project.repo.here;
  const auto git_dir = git::git_dir(checkout);
  if (!git_dir) fail("{} has no working files; run this in the checkout that should get the change", checkout);
  const auto span = worktree::span_of(job.project, job.id());
  const git::PrivateIndex index(git::Git(checkout), *git_dir);
  const auto& git = index.git();
  const auto [from, to] = options.reverse ? std::pair(span.head, span.fork) : std::pair(span.fork, span.head);
  Strings paths;
  std::ranges::transform(git::changes(git, from, to), std::back_inserter(paths), &git::Change::path);
  if (paths.empty()) throw Halt(worktree::no_change, "its branch does not differ from the base");

  git.write({"read-tree", "--no-sparse-checkout", from.text});
  git::stage(git, paths);
  const auto theirs = index.write_tree();
  const auto merge =
      git.attempt_write({"-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z", "--name-only",
                         "--no-messages", git::scratch_commit(git, theirs, {from}, "yours").text,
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
  if (!options.check)
    git.write({"read-tree", "-m", "-u", "--no-sparse-checkout", "--no-recurse-submodules", theirs.text, merged.text});
  Json result{{"path", checkout}, {"files", planned.size()}, {"conflicts", conflicts}, {"applied", !options.check}};
  if (!conflicts.empty())
    throw Halt(does_not_apply, fmt::format("applied, with conflict markers to resolve in {}", some_of(conflicts)))
        .with_result(result);
  return result;
}

}  // namespace billhook::patch
