#pragma once
// Questions about many commits at once, answered in memory by libgit2. Including this makes a command load that
// library.
#include <git2.h>
#include <memory>
#include <billhook/git/git.hpp>

namespace billhook::git {

class Graph {
 public:
  explicit Graph(const fs::path& common) {
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);        // `discover` has judged that, by git's own rules.
    std::array extensions{"worktreeconfig", "partialclone"};  // Neither changes what is read here.
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    git_repository* opened = nullptr;
    check(git_repository_open_bare(&opened, common.c_str()));
    repository_.reset(opened);
  }

  /// Why the last question had no answer.
  const std::string& reason() const { return reason_; }

  /// How many commits each of the two has that the other lacks.
  std::optional<std::pair<std::size_t, std::size_t>> ahead_behind(const Sha& ours, const Sha& theirs) {
    std::pair<std::size_t, std::size_t> counts;
    const auto a = oid(ours);
    const auto b = oid(theirs);
    if (!repository_ || !check(git_graph_ahead_behind(&counts.first, &counts.second, repository_.get(), &a, &b)))
      return std::nullopt;
    return counts;
  }

  /// `git::changes` without running git.
  std::optional<std::vector<Change>> changes(const Sha& from, const Sha& to) {
    if (!repository_) return std::nullopt;
    const std::array trees{tree(oid(from)), tree(oid(to))};
    const git_diff_options options{.version = GIT_DIFF_OPTIONS_VERSION,
                                   .flags = GIT_DIFF_INCLUDE_TYPECHANGE,
                                   .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE};
    git_diff* made = nullptr;
    if (contains(trees, nullptr) ||
        !check(git_diff_tree_to_tree(&made, repository_.get(), trees[0].get(), trees[1].get(), &options)))
      return std::nullopt;
    const Owned<git_diff, git_diff_free> diff(made);
    std::vector<Change> found(git_diff_num_deltas(made));
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto* delta = git_diff_get_delta(made, i);
      found[i] = {git_diff_status_char(delta->status), delta->new_file.path};
    }
    return found;
  }

  /// One side of a trial merge: a commit, and the tree to use in place of its own.
  struct Side {
    Sha head;
    Sha tree;
  };

  struct Conflicts {
    Strings paths;
    bool of_modes = false;  ///< The versions of one of them differ in mode, which git may merge after all.
  };

  std::optional<Conflicts> conflicts(const Side& ours, const Side& theirs) {
    if (!repository_) return std::nullopt;
    git_oid base{};
    const auto a = oid(ours.head);
    const auto b = oid(theirs.head);
    if (!check(git_merge_base(&base, repository_.get(), &a, &b))) return std::nullopt;
    const std::array trees{tree(base), tree(oid(ours.tree)), tree(oid(theirs.tree))};
    git_index* merged = nullptr;
    if (contains(trees, nullptr) ||
        !check(git_merge_trees(&merged, repository_.get(), trees[0].get(), trees[1].get(), trees[2].get(), nullptr)))
      return std::nullopt;
    const Owned<git_index, git_index_free> index(merged);
    Conflicts found;
    for (std::size_t i = 0; i < git_index_entrycount(merged); ++i) {
      const auto* entry = git_index_get_byindex(merged, i);
      if (git_index_entry_is_conflict(entry) == 0) continue;
      if (found.paths.empty() || found.paths.back() != entry->path) {
        found.paths.emplace_back(entry->path);
      } else {
        found.of_modes |= entry->mode != git_index_get_byindex(merged, i - 1)->mode;
      }
    }
    return found;
  }

 private:
  template <class T, void (*release)(T*)>
  struct Release {
    void operator()(T* object) const { release(object); }
  };
  template <class T, void (*release)(T*)>
  using Owned = std::unique_ptr<T, Release<T, release>>;

  bool check(int result) {
    if (result < 0)
      reason_ = fmt::format("libgit2 cannot read this repository: {}",
                            git_error_last() != nullptr ? git_error_last()->message : "no cause given");
    return result >= 0;
  }

  static git_oid oid(const Sha& sha) {
    git_oid id{};
    git_oid_fromstr(&id, sha.text.c_str());
    return id;
  }

  /// The tree that `id` is, or has.
  Owned<git_tree, git_tree_free> tree(const git_oid& id) {
    git_object* found = nullptr;
    git_object* peeled = nullptr;
    if (check(git_object_lookup(&found, repository_.get(), &id, GIT_OBJECT_ANY)))
      check(git_object_peel(&peeled, found, GIT_OBJECT_TREE));
    git_object_free(found);
    return Owned<git_tree, git_tree_free>(reinterpret_cast<git_tree*>(peeled));
  }

  Owned<git_repository, git_repository_free> repository_;
  std::string reason_;
};

}  // namespace billhook::git
