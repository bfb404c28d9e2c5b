#pragma once
// The git directory that a checkout has inside the sandbox.
//
// - It borrows the repository's objects, and has a copy of the checkout's HEAD, index and unfinished merge, of the refs
//   that it is given, and of the settings that decide what files look like.
// - Whoever is inside can write all of it. So no git outside takes it as its directory: its refs are read as plain
//   files, its objects are hashed again as they are copied, and its index is checked.
// - A file beside it says what the checkout had when the two last agreed. While that exists, there may be work to take.
#include <billhook/git/git.hpp>
#include <billhook/sandbox/mounts.hpp>

namespace billhook::sandbox {

/// What was made in a private git beside its HEAD and its branch, or was left behind by those.
struct Leftovers {
  std::set<Sha> commits;
  std::set<Sha> stashes;
};

class PrivateGit {
 public:
  /// It lives in `folder`. `part` is the path of a submodule in the checkout at `top`, or empty for that itself.
  PrivateGit(const fs::path& folder, const fs::path& top, std::string part);

  /// Those in `folder` that may have work to take.
  static std::vector<PrivateGit> open_in(const fs::path& folder, const fs::path& top);

  const fs::path& dir() const { return dir_; }
  const fs::path& checkout() const { return checkout_; }
  bool is_submodule() const { return !part_.empty(); }

  /// Makes it agree with the checkout. Of the refs, it gets the tags, `branch`, and `others`. `branch` is the one that
  /// its commits will be taken to. `submodules` are those that the checkout has.
  void open(const std::string& branch, const Strings& others, const Strings& submodules) const;

  /// Gives it the settings that are no part of git, from which hooks read their rules.
  void add_hook_settings() const;

  /// For the checkout as it appears at `at`.
  void mount(Mounts& mounts, const fs::path& at) const;

  /// Whether its HEAD or its branch has changed since they agreed.
  bool has_moved() const;

  /// Gives the checkout what has changed here since they agreed. It can be done again, and while work goes on inside.
  /// `common` is the repository's directory, which takes the commits even if the checkout is gone.
  Leftovers take(const fs::path& common) const;

  /// The reverse, if the checkout has changed since `take`.
  void follow() const;

  /// A file that was written inside; empty unless it is a regular one, reached by no link.
  std::string read(const fs::path& name) const;
  void write(const fs::path& name, std::string_view content) const;

  /// Call when all is taken. Its settings, other branches and stash stay for the next run.
  void close() const;

 private:
  struct State;

  fs::path beside(std::string_view suffix) const { return dir_.string().append(suffix); }
  fs::path inside() const;
  bool has(const fs::path& name) const;
  std::map<std::string, Sha> refs() const;
  State agreed() const;
  void copy_in(State state) const;
  void take_objects(const fs::path& common) const;
  void take_operation(const fs::path& git_dir, const std::string& branch) const;
  void take_index(const fs::path& git_dir, const State& was, bool as_it_is) const;

  std::string part_;
  fs::path checkout_;
  fs::path dir_;
};

}  // namespace billhook::sandbox
