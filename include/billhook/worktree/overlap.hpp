#pragma once
// Which tickets' changes touch the same files, and which of those would conflict.
#include <billhook/worktree/list.hpp>

namespace billhook::worktree {
namespace detail {

struct Footprint {
  TicketId ticket;
  git::Graph::Side side;
  Sha fork;
  std::vector<git::Change> changes;
};

/// Usually the fork point is still the recorded one, which the graph can confirm without running git.
inline Sha quick_fork_point(Project& project, git::Graph& graph, const Worktree& worktree, const Sha& head,
                            const Sha& tip) {
  const auto from_recorded = graph.ahead_behind(head, worktree.base_sha);
  const auto from_tip = graph.ahead_behind(head, tip);
  const bool unmoved =
      from_recorded && from_tip && from_recorded->second == 0 && from_recorded->first == from_tip->first;
  return unmoved ? worktree.base_sha : fork_point(project, worktree, head);
}

inline std::vector<Footprint> footprints(Project& project, git::Graph& graph) {
  std::vector<Footprint> found;
  std::map<std::string, Sha> tips;
  for (const auto& worktree : all(project)) {
    if (worktree.state != Worktree::State::cut || is_closed(ticket::load(project, worktree.ticket).stored) ||
        !own_git_dir(project, worktree.path))
      continue;
    const auto seen = survey(project, worktree);
    if (seen.head.empty()) continue;
    const auto tree = seen.changed.empty() && seen.unmerged.empty() ? seen.head : snapshot(worktree, seen);
    auto& tip = tips[worktree.base];
    if (tip.empty()) tip = base_tip(project, effective_base(project, worktree.base)).value_or(worktree.base_sha);
    const auto fork = quick_fork_point(project, graph, worktree, seen.head, tip);
    const auto changes = graph.changes(fork, tree);
    found.push_back(
        {worktree.ticket, {seen.head, tree}, fork, changes ? *changes : git::changes(project.git, fork, tree)});
  }
  return found;
}

/// The folders from which the ticket may have moved everything elsewhere.
inline std::set<std::string> vacated_folders(const git::Git& git, const Footprint& print) {
  const auto has = [&](char kind) { return std::ranges::count(print.changes, kind, &git::Change::kind) > 0; };
  std::set<std::string> folders;
  if (!has('A') || !has('D')) return folders;
  for (const auto& [kind, path] : print.changes) {
    for (auto dir = fs::path(path).parent_path(); kind == 'D' && !dir.empty(); dir = dir.parent_path())
      folders.insert(dir);
  }
  for (const auto& kept : split(git.read({"ls-tree", "-r", "-d", "-z", "--name-only", print.side.tree.text}), '\0'))
    folders.erase(kept);
  return folders;
}

struct Shared {
  std::set<std::string> files;
  bool plain = true;  ///< Both only edit the files in place, with no merge attribute. There libgit2 agrees with git.
};
using Pairs = std::map<std::pair<std::size_t, std::size_t>, Shared>;

inline void mark_merge_attributes(const git::Git& git, Pairs& pairs) {
  std::set<std::string> files;
  for (const auto& [pair, shared] : pairs) files.insert(shared.files.begin(), shared.files.end());
  const auto fields = split(
      git.read({"check-attr", "-z", "--stdin", "merge"}, terminated(Strings(files.begin(), files.end()), '\0')), '\0');
  for (std::size_t i = 0; i + 2 < fields.size(); i += 3) {
    if (fields[i + 2] == "unspecified") continue;
    for (auto& [pair, shared] : pairs) shared.plain &= !shared.files.contains(fields[i]);
  }
}

/// The pairs that change one path; or where one has a file, or has moved a folder away, and the other adds below it.
inline Pairs shared_files(const git::Git& git, const std::vector<Footprint>& prints) {
  constexpr char vacated = 'V';
  std::map<std::string, std::vector<std::pair<std::size_t, char>>> touching;
  for (std::size_t i = 0; i < prints.size(); ++i) {
    for (const auto& change : prints[i].changes) touching[change.path].emplace_back(i, change.kind);
    for (const auto& folder : vacated_folders(git, prints[i])) touching[folder].emplace_back(i, vacated);
  }
  Pairs pairs;
  for (std::size_t i = 0; i < prints.size(); ++i) {
    for (const auto& change : prints[i].changes) {
      for (auto path = fs::path(change.path); !path.empty(); path = path.parent_path()) {
        const auto others = touching.find(path);
        if (others == touching.end()) continue;
        for (const auto& [other, kind] : others->second) {
          const bool meets = path == change.path ? kind != vacated
                             : kind == vacated   ? change.kind == 'A'
                                                 : kind != 'D' && change.kind != 'D';
          if (other == i || !meets) continue;
          auto& shared = pairs[std::minmax(i, other)];
          shared.files.insert(path);
          shared.plain &= path == change.path && kind == 'M' && change.kind == 'M';
        }
      }
    }
  }
  if (!pairs.empty()) mark_merge_attributes(git, pairs);
  return pairs;
}

/// The paths that conflict when git itself merges the two commits.
inline Strings conflicts_by_git(const git::Git& git, const Sha& ours, const Sha& theirs) {
  auto paths = git::try_merge(git, ours, theirs).conflicts;
  for (auto& path : paths) {  // git moves a file that is in another's way to PATH~COMMIT.
    if (path.ends_with("~" + ours.text) || path.ends_with("~" + theirs.text)) path.erase(path.rfind('~'));
  }
  return paths;
}

}  // namespace detail

/// One record for each pair of open tickets whose worktrees, uncommitted edits included, change a path in common. With
/// `ids`, only the pairs that have one of them. libgit2 merges plain edits. It knows no renamed folders and no merge
/// drivers, and pairs renamed files by a measure of its own, so git merges the rest.
inline std::vector<Json> overlaps(Project& project, const std::vector<TicketId>& ids) {
  for (const auto& id : ids) ticket::load(project, id);
  const auto& git = project.git;
  git::Graph graph(project.repo.common);
  const auto prints = detail::footprints(project, graph);
  std::map<TicketId, Sha> commits;
  const auto commit_of = [&](const detail::Footprint& print) {
    const auto& [head, tree] = print.side;
    const auto [known, first] = commits.try_emplace(print.ticket, head);
    if (first && tree != head) known->second = git::scratch_commit(git, tree, {head}, "trial");
    return known->second;
  };
  std::vector<Json> lines;
  for (const auto& [pair, shared] : detail::shared_files(git, prints)) {
    const auto& first = prints[pair.first];
    const auto& second = prints[pair.second];
    if (!ids.empty() && !contains(ids, first.ticket) && !contains(ids, second.ticket)) continue;
    auto& line = lines.emplace_back(
        Json{{"id", first.ticket}, {"other", second.ticket}, {"files", shared.files}, {"conflicts", nullptr}});
    auto found = graph.conflicts(first.side, second.side);
    if (!found) {
      line["reason"] = graph.reason();
      continue;
    }
    if (!shared.plain || found->of_modes)
      found->paths = detail::conflicts_by_git(git, commit_of(first), commit_of(second));
    std::set conflicts(found->paths.begin(), found->paths.end());
    // With different fork points, the trial also has the conflicts of one with what the base gained between them.
    if (first.fork != second.fork && !std::ranges::includes(shared.files, conflicts)) {
      for (const auto& change : git::changes(git, first.fork, second.fork)) {
        if (!shared.files.contains(change.path)) conflicts.erase(change.path);
      }
    }
    line["conflicts"] = conflicts;
  }
  return lines;
}

}  // namespace billhook::worktree
