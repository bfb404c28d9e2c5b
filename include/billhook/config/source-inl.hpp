#pragma once
#include <unistd.h>
#include <billhook/config/source.hpp>
#include <billhook/git/refs.hpp>

namespace billhook::config {
namespace detail {

inline std::string remembered_base(const fs::path& state) {
  return first_line(sys::read_file(state / "base").value_or(""));
}

inline std::optional<std::string> text_or_none(const Json& text) {
  return text.is_string() ? std::optional(text.get<std::string>()) : std::nullopt;
}

inline std::optional<Sha> tip_of(const fs::path& common, const std::string& base) {
  const auto local = git::read_ref(common, git::branch_ref(base));
  return local ? local : git::read_ref(common, "refs/remotes/origin/" + base);
}

/// What `git branch -m` has made of a branch that is gone. It only says where to look for the settings.
inline std::string renamed_to(const fs::path& common, const std::string& gone) {
  if (gone.empty() || git::read_ref(common, git::branch_ref(gone))) return {};
  const auto logs = common / "logs/refs/heads";
  const auto sign = fmt::format("\tBranch: renamed {} to ", git::branch_ref(gone));
  std::error_code none;
  for (const auto& log : fs::recursive_directory_iterator(logs, none)) {
    if (log.is_regular_file(none) && sys::read_file(log).value_or("").find(sign) != std::string::npos)
      return log.path().lexically_relative(logs);
  }
  return {};
}

}  // namespace detail

Source::Source(git::Repo repo, std::string base, const fs::path& state)
    : repo_(std::move(repo)),
      base_(std::move(base)),
      checked_out_(read_settings(repo_.main / settings_file)),
      settings_(checked_out_) {
  const auto ref = git::read_symbolic_ref(repo_.common, "HEAD");
  const bool bare = repo_.main == repo_.common;
  if (!bare && ref.starts_with(git::branch_ref(""))) branch_ = ref.substr(git::branch_ref("").size());
  const auto tip = base_.empty() || branch_ == base_ ? std::nullopt : detail::tip_of(repo_.common, base_);
  if (!tip) return;
  head_ = bare ? Sha{} : git::read_ref(repo_.common, "HEAD").value_or(Sha{});
  const auto file = state / "committed-settings";
  const auto key = fmt::format("{} {}", *tip, head_);
  auto cache = parse_json(sys::read_file(file).value_or("{}"));
  if (text_of(cache, "key") != key) {
    cache = {{"key", key},
             {"base", or_null(committed(*tip, settings_file))},
             {"head", or_null(committed(head_, settings_file))}};
    // What a link leads to can change while the commits do not.
    if (::access(state.c_str(), W_OK) == 0 && !fs::is_symlink(repo_.main / settings_file))
      sys::write_file(file, dump(cache) + "\n");
  }
  if (member(cache, "base").is_null()) return;
  tip_ = *tip;
  edited_ = checked_out_ && checked_out_ != detail::text_or_none(member(cache, "head"));
  if (!edited_) settings_ = detail::text_or_none(member(cache, "base"));
}

std::optional<std::string> Source::committed(const Sha& commit, const fs::path& file, int links) const {
  const auto path = file.lexically_normal();
  if (path.is_absolute() || *path.begin() == "..") return sys::read_file(repo_.main / path);
  if (commit.empty() || links > 8) return std::nullopt;
  const git::Git git(repo_.main);
  const auto entry = git.read({"--literal-pathspecs", "ls-tree", "-z", commit.text, "--", path});
  const auto name = fmt::format("{}:{}", commit, path);
  if (entry.starts_with("120000"))
    return committed(commit, path.parent_path() / git.read({"cat-file", "blob", name}), links + 1);
  return entry.starts_with("100") ? std::optional(git.read({"cat-file", "--filters", name})) : std::nullopt;
}

std::optional<std::string> Source::read(const fs::path& file) const {
  auto here = sys::read_file(repo_.main / file);
  return tip_.empty() || (here && here != committed(head_, file)) ? here : committed(tip_, file);
}

std::string Source::name() const {
  return tip_.empty() || edited_ ? (repo_.main / settings_file).string() : fmt::format("{}:{}", base_, settings_file);
}

std::string Source::description() const {
  const auto place = branch_.empty() ? "on no branch" : "on " + branch_;
  if (!settings_) return fmt::format("{} has no {}", repo_.main, settings_file);
  if (tip_.empty()) return name();
  if (edited_) return fmt::format("{}, whose uncommitted edit goes before the copy on {}", name(), base_);
  return fmt::format("{} as the base {} has it, since {} is {}", settings_file, base_, repo_.main, place);
}

std::string Source::new_base() const {
  if (!checked_out_ || checked_out_ == settings_ || branch_.empty() || checked_out_->find(branch_) == std::string::npos)
    return {};
  Config own;
  try {
    config::apply(own, *checked_out_, settings_file);
  } catch (const Trouble&) {
    return {};  // It does not hold, so its faults are nobody's trouble.
  }
  if (own.base != branch_) return {};
  // Someone else's branch that is checked out to be read must not bring its hooks and limits.
  const Sha change{
      git::Git(repo_.main).line({"rev-list", "-1", fmt::format("{}..{}", tip_, head_), "--", settings_file})};
  const auto made_it = [&](const git::ReflogEntry& entry) {
    return entry.commit == change && entry.message.starts_with("commit");
  };
  return std::ranges::any_of(git::read_reflog(repo_.common / "logs/HEAD"), made_it) ? branch_ : "";
}

void remember_base(const fs::path& state, const std::string& base) {
  if (::access(state.c_str(), W_OK) == 0 && detail::remembered_base(state) != base)
    sys::write_file(state / "base", base + "\n");
}

Settings find_settings(const git::Repo& repo, const fs::path& state, const std::function<std::string()>& first_guess) {
  const auto read = [&](const std::string& base) {
    Source source(repo, base, state);
    auto config = load(source.settings().value_or(""), source.name());
    return Settings{std::move(source), std::move(config)};
  };
  const auto remembered = detail::remembered_base(state);
  const auto guess = remembered.empty() ? first_guess() : remembered;
  if (const auto renamed = detail::renamed_to(repo.common, guess); !renamed.empty()) {
    if (auto there = read(renamed); there.config.base == renamed) {
      remember_base(state, renamed);
      return there;
    }
  }
  auto found = read(guess);
  auto named = found.source.new_base();
  if (named.empty()) named = found.config.base;
  if (named.empty() || named == remembered) return found;
  if (named != guess) found = read(named);
  // A base that does not name itself has to be found by way of the branch that names it.
  const bool is_settled = found.config.base == named && !found.source.is_edited();
  if (detail::tip_of(repo.common, named))
    remember_base(state, is_settled || guess.empty() || !detail::tip_of(repo.common, guess) ? named : guess);
  found.config.base = named;
  return found;
}

}  // namespace billhook::config
