#pragma once
#include <billhook/git/graph.hpp>
#include <billhook/worktree/base.hpp>
#include <billhook/worktree/run.hpp>
#include <billhook/worktree/survey.hpp>

namespace billhook::worktree {

/// The worktrees of the tickets in `ids`, or all that have a checkout.
inline std::vector<Worktree> chosen(Project& project, const std::vector<TicketId>& ids) {
  for (const auto& id : ids) ticket::load(project, id);
  auto found = all(project);
  std::erase_if(found, [&](const Worktree& each) {
    return each.state == Worktree::State::dropped || (!ids.empty() && !contains(ids, each.ticket));
  });
  return found;
}

/// The state of a worktree, as `wt-list` prints it. It disturbs nobody who is working there.
inline Json describe(Project& project, git::Graph& graph, const Worktree& worktree, bool with_disk) {
  const auto ticket = ticket::load(project, worktree.ticket);
  const auto base = effective_base(project, worktree.base);
  Json line{{"id", ticket.id},
            {"title", ticket.title},
            {"status", to_string(ticket.status())},
            {"path", worktree.path},
            {"branch", worktree.branch},
            {"base", base},
            {"live", in_use(project, ticket.id) || ticket.hold == Hold::live},
            {"ahead", nullptr},
            {"behind", nullptr},
            {"dirty", nullptr}};
  line["port"] = parse_integer(environment(project, worktree)["BILLHOOK_PORT"].value_or("")).value_or(0);
  if (with_disk) line["disk"] = sys::disk_usage(worktree.path);
  if (worktree.state == Worktree::State::cutting || !own_git_dir(project, worktree.path)) {
    line["reason"] =
        worktree.state == Worktree::State::cutting ? "its cut has not ended" : "its folder is gone, or is no checkout";
    return line;
  }
  const auto seen = survey(project, worktree);
  line["dirty"] = !seen.is_committed(worktree);
  if (const auto counts = graph.ahead_behind(seen.head, base_tip(project, base).value_or(worktree.base_sha))) {
    line["ahead"] = counts->first;
    line["behind"] = counts->second;
  } else {
    line["reason"] = graph.reason();
  }
  return line;
}

}  // namespace billhook::worktree
