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

inline std::vector<Footprint> footprints(Project& project) {
  std::vector<Footprint> found;
  for (const auto& worktree : all(project)) {
    if (worktree.state != Worktree::State::cut || is_closed(ticket::load(project, worktree.ticket).stored) ||
        !own_git_dir(project, worktree.path))
      continue;
    const auto seen = survey(project, worktree);
    if (seen.head.empty()) continue;
    const auto tree = seen.changed.empty() && seen.unmerged.empty() ? seen.head : snapshot(worktree, seen);
    const auto fork = fork_point(project, worktree, seen.head);
    found.push_back({worktree.ticket, {seen.head, tree}, fork, git::changes(project.git, fork, tree)});
  }
  return found;
}

struct Shared {
  std::set<std::string> files;
  std::set<std::string> clashes;  ///< One has a file where the other has a folder, which libgit2 does not always see.
};

inline std::map<std::pair<std::size_t, std::size_t>, Shared> shared_files(const std::vector<Footprint>& prints) {
  std::map<std::string, std::vector<std::pair<std::size_t, char>>> touching;
  for (std::size_t i = 0; i < prints.size(); ++i) {
    for (const auto& change : prints[i].changes) touching[change.path].emplace_back(i, change.kind);
  }
  std::map<std::pair<std::size_t, std::size_t>, Shared> pairs;
  for (std::size_t i = 0; i < prints.size(); ++i) {
    for (const auto& change : prints[i].changes) {
      for (auto path = fs::path(change.path); !path.empty(); path = path.parent_path()) {
        const auto others = touching.find(path);
        if (others == touching.end()) continue;
        for (const auto& [other, kind] : others->second) {
          const bool clash = path != change.path && kind != 'D' && change.kind != 'D';
          if (other == i || (path != change.path && !clash)) continue;
          auto& shared = pairs[std::minmax(i, other)];
          shared.files.insert(path);
          if (clash) shared.clashes.insert(path);
        }
      }
    }
  }
  return pairs;
}

}  // namespace detail

/// One record for each pair of open tickets whose worktrees, uncommitted edits included, change a file in common. With
/// `ids`, only the pairs that have one of them.
inline std::vector<Json> overlaps(Project& project, const std::vector<TicketId>& ids) {
  for (const auto& id : ids) ticket::load(project, id);
  const auto prints = detail::footprints(project);
  git::Graph graph(project.repo.common);
  std::vector<Json> lines;
  for (auto& [pair, shared] : detail::shared_files(prints)) {
    const auto& first = prints[pair.first];
    const auto& second = prints[pair.second];
    if (!ids.empty() && !contains(ids, first.ticket) && !contains(ids, second.ticket)) continue;
    auto& line = lines.emplace_back(
        Json{{"id", first.ticket}, {"other", second.ticket}, {"files", shared.files}, {"conflicts", nullptr}});
    const auto conflicts = graph.conflicts(first.side, second.side);
    if (!conflicts) {
      line["reason"] = graph.reason();
      continue;
    }
    // With different fork points, the trial also has the conflicts of one with what the base gained between them.
    std::ranges::copy_if(*conflicts, std::inserter(shared.clashes, shared.clashes.end()), [&](const std::string& path) {
      return first.fork == second.fork || shared.files.contains(path);
    });
    line["conflicts"] = shared.clashes;
  }
  return lines;
}

}  // namespace billhook::worktree
