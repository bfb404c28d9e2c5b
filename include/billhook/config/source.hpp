#pragma once
// Which copy of the repository's own settings holds: billhook.toml, and the prompts and notes that go with it.
//
// They are the files in the main checkout. But while that is on another branch than the base, and the base has a
// billhook.toml, they are the base's, except for one that has an uncommitted edit.
#include <billhook/config/config.hpp>
#include <billhook/git/git.hpp>
#include <billhook/git/repo.hpp>

namespace billhook::config {

constexpr const char* settings_file = "billhook.toml";

class Source {
 public:
  /// `base` is empty if it is not known. `state` is the folder for a cache.
  Source(git::Repo repo, std::string base, const fs::path& state);

  /// A file, by its path from the top of the checkout; nothing if the copy that holds lacks it.
  std::optional<std::string> read(const fs::path& file) const;

  /// The text of billhook.toml, and its name for messages.
  const std::optional<std::string>& settings() const { return settings_; }
  std::string name() const;

  /// Whether billhook.toml has an uncommitted edit that goes before the base's copy.
  bool is_edited() const { return edited_; }

  /// Which copy holds, and why.
  std::string description() const;

  /// The branch that is checked out, if a commit that was made on it in this checkout names it as the base; else empty.
  std::string new_base() const;

 private:
  std::optional<std::string> committed(const Sha& commit, const fs::path& file, int links = 0) const;

  git::Repo repo_;
  std::string base_;
  std::string branch_;  ///< The one that is checked out.
  Sha head_;
  Sha tip_;  ///< Of the base, if its files hold.
  std::optional<std::string> checked_out_;
  std::optional<std::string> settings_;
  bool edited_ = false;
};

struct Settings {
  Source source;
  Config config;
};

/// The defaults, under the user's file, under the repository's. The base's own copy cannot say where it is to be found,
/// so the base's name is kept in `state`; `first_guess` gives it until then.
Settings find_settings(const git::Repo& repo, const fs::path& state, const std::function<std::string()>& first_guess);

/// Keeps the name of the base for `find_settings`, if the folder `state` exists.
void remember_base(const fs::path& state, const std::string& base);

}  // namespace billhook::config
