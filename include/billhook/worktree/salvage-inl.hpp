#pragma once
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>
#include <billhook/git/sync.hpp>
#include <billhook/worktree/salvage.hpp>

namespace billhook::worktree {
namespace detail {

constexpr std::string_view salvage_refs = "refs/billhook/salvage/";

/// The tree of a checkout's index. A path in conflict has the checkout's own version, or else the other side's.
inline Sha staged_tree(const fs::path& registration, bool may_conflict) {
  const git::PrivateIndex index(registered_git(registration), registration, registration / "index");
  Strings entries;
  for (const auto& file : may_conflict ? git::unmerged(index.git()) : std::vector<git::Unmerged>{}) {
    const auto& side = !file.ours.mode.empty() ? file.ours : !file.theirs.mode.empty() ? file.theirs : file.base;
    entries.push_back(fmt::format("{} {}\t{}", side.mode, side.blob, file.path));
  }
  if (!entries.empty()) index.git().write({"update-index", "-z", "--index-info"}, terminated(entries, '\0'));
  return index.write_tree();
}

inline Sha salvage_commit(const Project& project, const Worktree& worktree, const AtRisk& at_risk,
                          std::string_view reason) {
  const auto registration = registration_of(project, worktree.path);
  const auto tip = project.git.resolve(worktree.ref());
  auto head = registration ? registered_git(*registration).resolve("HEAD") : std::nullopt;
  if (!head) head = tip ? tip : project.git.resolve(worktree.base_sha.text);
  if (!head) fail("{} has no commit to hang its salvage on; move the folder aside by hand", worktree.path);
  auto index = project.git.tree_of(*head);
  if (registration && sys::present(*registration / "index") && (!at_risk.seen || at_risk.seen->unmerged.empty()))
    index = staged_tree(*registration, !at_risk.seen);
  auto behind_index = at_risk.strays;
  behind_index.insert(behind_index.begin(), *head);
  std::vector parents{*head, git::scratch_commit(project.git, index, behind_index, "index")};
  if (tip && tip != head) parents.push_back(*tip);
  return git::scratch_commit(project.git, at_risk.seen ? snapshot(worktree, *at_risk.seen) : index, parents,
                             std::string(reason));
}

/// The changed files that a commit does not hold byte for byte, because of a filter or a change of line ends.
inline Strings converted_files(const Worktree& worktree, const Survey& seen) {
  Strings files;
  Strings converted;
  for (const auto* paths : {&seen.changed, &seen.unmerged}) {
    for (const auto& path : *paths) {
      if (!fs::is_regular_file(fs::symlink_status(worktree.path / path))) continue;
      const bool fits_a_line = path.find_first_of("\"\r\n") == std::string::npos;
      (fits_a_line ? files : converted).push_back(path);
    }
  }
  if (files.empty()) return converted;
  const auto hashes = [&](const char* option) {
    return split(worktree.git().read({"hash-object", option, "--stdin-paths"}, terminated(files, '\n')), '\n');
  };
  const auto stored = hashes("--filters");
  const auto raw = hashes("--no-filters");
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (stored.at(i) != raw.at(i)) converted.push_back(files[i]);
  }
  return converted;
}

inline Salvage next_salvage(const Project& project, const TicketId& id, std::string_view reason) {
  const auto earlier = salvages(project, id);
  return {id, earlier.empty() ? 1 : earlier.back().number + 1, now(), std::string(reason)};
}

inline void make_ref(const Project& project, Salvage& saved, const Sha& commit) {
  saved.ref = std::string(salvage_refs) + saved.name();
  project.git.write({"update-ref", saved.ref, commit.text, ""});
  git::sync_ref(project.repo.common, saved.ref);
}

inline void announce(Project& project, const Salvage& saved) {
  project.transact(
      [&](Transaction& tx) { tx.log("salvaged", saved.ticket, {{"number", saved.number}, {"reason", saved.reason}}); });
}

/// A salvage of commits alone. The first of `behind` is its HEAD.
inline void salvage_trees(Project& project, const TicketId& id, const Sha& files, const Sha& index,
                          const std::vector<Sha>& behind, const std::string& reason) {
  auto saved = next_salvage(project, id, reason);
  make_ref(project, saved,
           git::scratch_commit(project.git, files,
                               {behind.front(), git::scratch_commit(project.git, index, behind, "index")}, reason));
  announce(project, saved);
}

}  // namespace detail

void to_json(Json& json, const Salvage& salvage) {
  json = {{"id", salvage.ticket},     {"number", salvage.number},    {"at", salvage.at},
          {"reason", salvage.reason}, {"ref", or_null(salvage.ref)}, {"trash", or_null(salvage.trash.string())}};
}

std::vector<Salvage> salvages(const Project& project, const TicketId& id) {
  std::map<std::pair<TicketId, std::int64_t>, Salvage> found;
  const auto entry = [&](const fs::path& name) -> Salvage& {
    const std::pair key{TicketId{name.parent_path().filename()}, parse_integer(name.filename().native()).value_or(0)};
    return found.try_emplace(key, Salvage{key.first, key.second}).first->second;
  };
  const auto format = "--format=%(refname)%00%(committerdate:unix)%00%(subject)";
  for (const auto& line :
       split(project.git.read({"for-each-ref", format, std::string(detail::salvage_refs) + id.text}), '\n')) {
    const auto fields = split(line, '\0');
    auto& saved = entry(fields.at(0));
    saved.ref = fields[0];
    saved.at = Time(std::chrono::seconds(parse_integer(fields.at(1)).value_or(0)));
    saved.reason = fields.back();
  }
  std::error_code none;
  for (const auto& ticket : fs::directory_iterator(project.state / "trash", none)) {
    if (!id.empty() && ticket.path().filename() != id.text) continue;
    for (const auto& folder : fs::directory_iterator(ticket, none)) {
      auto& saved = entry(folder);
      saved.trash = folder;
      saved.at = sys::modified(folder).value_or(now());
      saved.reason = first_line(sys::read_file(saved.trash / "reason").value_or(saved.reason));
    }
  }
  return found | ranges::views::values | ranges::to_vector;
}

void add_trash(const Project& project, const Worktree& worktree, const AtRisk& at_risk, Salvage& saved,
               Transfer transfer) {
  if (at_risk.loose.empty() && !at_risk.modules) return;
  saved.trash = project.state / "trash" / saved.name();
  sys::write_file(saved.trash / "reason", saved.reason + "\n");
  const auto registration = registration_of(project, worktree.path);
  if (at_risk.modules && registration) sys::copy_tree(*registration / "modules", saved.trash / "modules");
  for (const auto& path : at_risk.loose) {
    const auto from = path == "." ? worktree.path : worktree.path / path;
    const auto to = path == "." ? saved.trash / "files" : saved.trash / "files" / path;
    if (!sys::present(from)) continue;
    (transfer == Transfer::copy ? sys::copy_tree : sys::move_tree)(from, to);
  }
  sys::sync_trees({saved.trash / "files", saved.trash / "modules"});
  sys::sync_folder(saved.trash / "files");
}

std::optional<Salvage> salvage(Project& project, const Worktree& worktree, const AtRisk& at_risk,
                               std::string_view reason, bool always) {
  if (!always && !at_risk.needs_ref() && at_risk.loose.empty() && !at_risk.modules) return std::nullopt;
  auto saved = detail::next_salvage(project, worktree.ticket, reason);
  if (always || at_risk.needs_ref()) {
    detail::make_ref(project, saved, detail::salvage_commit(project, worktree, at_risk, reason));
    if (at_risk.seen)
      add_trash(project, worktree, {.loose = detail::converted_files(worktree, *at_risk.seen)}, saved, Transfer::copy);
  }
  add_trash(project, worktree, at_risk, saved, Transfer::move);
  detail::announce(project, saved);
  return saved;
}

std::vector<Sha> out_of_reach(const Project& project, const TicketId& id, const std::set<Sha>& commits,
                              const std::vector<Sha>& kept) {
  std::string asked;
  for (const auto& commit : commits) asked += commit.empty() || contains(kept, commit) ? "" : commit.text + "\n";
  if (asked.empty()) return {};
  for (const auto& commit : kept) asked += commit.empty() ? "" : fmt::format("^{}\n", commit);
  std::vector<Sha> tips;
  std::set<std::string> reached;
  for (const auto& line : split(project.git.read({"rev-list", "--ignore-missing", "--date-order", "--parents",
                                                  "--stdin", "--not", "--glob=refs/billhook/salvage/" + id.text},
                                                 asked),
                                '\n')) {
    const auto shas = split(line, ' ');
    if (!reached.contains(shas.at(0))) tips.insert(tips.begin(), {shas[0]});
    reached.insert(shas.begin(), shas.end());
  }
  return tips;
}

void salvage_tip(Project& project, const TicketId& id, const Sha& tip) {
  const auto tree = project.git.tree_of(tip);
  detail::salvage_trees(project, id, tree, tree, {tip}, fmt::format("its branch left {:.12} behind", tip.text));
}

void salvage_stash(Project& project, const TicketId& id, const Sha& stash) {
  const auto& git = project.git;
  const auto parent = [&](int number) { return git.resolve(fmt::format("{}^{}", stash, number)); };
  const auto head = parent(1).value_or(stash);
  const git::PrivateIndex files(git, project.repo.common);
  files.git().write({"read-tree", stash.text});
  if (const auto untracked = parent(3))
    files.git().write({"update-index", "-z", "--index-info"},
                      git.read({"ls-tree", "-r", "-z", "--full-tree", untracked->text}));
  detail::salvage_trees(project, id, files.write_tree(), git.tree_of(parent(2).value_or(head)), {head, stash},
                        "stashed in its worktree");
}

void unpack(const Salvage& saved, const fs::path& checkout) {
  const auto git = git::Git(checkout).distrusting();  // Its hooks may be the agent's.
  if (!saved.ref.empty()) {
    git.write({"checkout", "--quiet", "--force", "--detach", saved.ref + "^1"});
    git.write({"read-tree", "-u", "--reset", saved.ref});
    // In a sparse checkout, that leaves out the work that lies outside the cone.
    git.write({"checkout-index", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin"},
              git.read({"diff-tree", "-r", "-z", "--no-renames", "--name-only", "--diff-filter=d", saved.ref + "^1",
                        saved.ref}));
    git.write({"read-tree", "--reset", saved.ref + "^2"});
  }
  if (saved.trash.empty()) return;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(saved.trash / "files", none)) {
    if (entry.path().filename() != ".git") sys::copy_tree(entry, checkout / entry.path().filename());
  }
  unpack_modules(saved, checkout);
}

void unpack_modules(const Salvage& saved, const fs::path& checkout) {
  const auto git_dir = git::git_dir(checkout);
  if (!git_dir || !sys::present(saved.trash / "modules")) return;
  sys::copy_tree(saved.trash / "modules", *git_dir / "modules");
  reconnect_submodules(checkout, *git_dir);
}

void reconnect_submodules(const fs::path& checkout, const fs::path& git_dir) {
  // .gitmodules is the agent's to write, so a name or a path in it may lead anywhere.
  const auto below = [](const fs::path& top, const std::string& name) {
    std::error_code none;
    const auto path = fs::canonical(top / name, none);
    return path.native().starts_with((fs::weakly_canonical(top) / "").native()) ? path : fs::path();
  };
  for (const auto& line :
       split(git::Git(checkout)
                 .attempt({"config", "-z", "-f", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"})
                 .out,
             '\0')) {
    const auto key = line.substr(0, line.find('\n'));
    const auto module = below(git_dir / "modules", key.substr(key.find('.') + 1, key.rfind('.') - key.find('.') - 1));
    const auto folder = below(checkout, line.substr(std::min(key.size() + 1, line.size())));
    if (module.empty() || folder.empty() || !sys::present(module / "HEAD") || !fs::is_regular_file(folder / ".git"))
      continue;
    sys::write_file(folder / ".git", fmt::format("gitdir: {}\n", module));
    git::Git(checkout).write({"config", "-f", module / "config", "core.worktree", folder});
    reconnect_submodules(folder, module);
  }
}

void discard(const Project& project, const Salvage& saved) {
  if (!saved.ref.empty()) project.git.write({"update-ref", "-d", saved.ref});
  if (!saved.trash.empty()) sys::remove_tree(saved.trash);
}

}  // namespace billhook::worktree
