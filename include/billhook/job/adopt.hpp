#pragma once
// Branches and worktrees of Billhook's that the store does not know, as after a restore from an old backup.
#include <billhook/ticket/add.hpp>
#include <billhook/worktree/base.hpp>
#include <billhook/worktree/furnish.hpp>

namespace billhook::job {

struct Orphan {
  TicketId id;
  std::string branch;
  Sha tip;
  bool local = false;  ///< Otherwise only origin has it.
  fs::path checkout;   ///< Its worktree, if that is in Billhook's folder.
  bool has_ticket = false;
};

inline std::vector<Orphan> orphans(Project& project) {
  const auto& prefix = project.config.worktree.prefix;
  std::map<TicketId, Orphan> found;
  for (const bool local : {true, false}) {
    const auto stem = (local ? "refs/heads/" : "refs/remotes/origin/") + prefix;
    for (const auto& line :
         split(project.git.read({"for-each-ref", "--format=%(objectname) %(refname)", stem + "*"}), '\n')) {
      const TicketId id{line.substr(line.find(' ') + 1 + stem.size())};
      if (is_safe_name(id.text))
        found.try_emplace(id, Orphan{id, prefix + id.text, {line.substr(0, line.find(' '))}, local});
    }
  }
  std::error_code none;
  for (const auto& folder : fs::directory_iterator(worktree::root(project), none)) {
    const TicketId id{folder.path().filename()};
    const auto head = is_safe_name(id.text) && worktree::own_git_dir(project, folder) ? git::Git(folder).resolve("HEAD")
                                                                                      : std::nullopt;
    if (head) found.try_emplace(id, Orphan{id, prefix + id.text, *head, true}).first->second.checkout = folder;
  }
  std::vector<Orphan> lost;
  const auto base = worktree::base_tip(project, project.base());
  for (auto& [id, orphan] : found) {
    orphan.has_ticket = ticket::find(project, id).has_value();
    const auto known = worktree::find(project, id);
    const bool stray_checkout =
        !orphan.checkout.empty() && (!known || known->state == worktree::Worktree::State::dropped);
    if (stray_checkout || (!orphan.has_ticket && !(base && project.git.is_ancestor(orphan.tip, *base))))
      lost.push_back(orphan);
  }
  return lost;
}

namespace detail {

/// Which of its files were copied in is forgotten, so those that could have been are kept out of commits.
inline void adopt_checkout(Project& project, const Orphan& orphan, const Ticket& ticket) {
  using worktree::Worktree;
  const auto base = worktree::effective_base(project, ticket.base.empty() ? project.base() : ticket.base);
  Worktree adopted{orphan.id, worktree::root(project) / orphan.id.text, orphan.branch, base,
                   worktree::base_tip(project, base).value_or(orphan.tip)};
  adopted.base_sha = worktree::fork_point(project, adopted, orphan.tip);
  worktree::Made made(project, adopted);
  if (!orphan.checkout.empty()) worktree::note_copies(project, adopted, made);
  project.transact([&] {
    worktree::save(project, adopted);  // For its range of ports.
    adopted.state = orphan.checkout.empty() ? Worktree::State::dropped : Worktree::State::cut;
    worktree::save(project, adopted);
    made.save(project, orphan.id);
  });
}

}  // namespace detail

/// Gives it a ticket, held for a person to look at, and makes its worktree that ticket's. No file is touched.
inline void adopt(Project& project, const Orphan& orphan) {
  if (!orphan.has_ticket) {
    const auto message = project.git.read({"diff-tree", "-s", "--always", "--format=%B", orphan.tip.text});
    const bool is_own = message.find(fmt::format("Billhook-Ticket: {}\n", orphan.id)) != std::string::npos;
    std::vector<ticket::Draft> drafts(1);
    drafts.front().ticket = {
        .id = orphan.id,
        .title = is_own ? clip(valid_utf8(first_line(message)), 200) : "Work found on " + orphan.branch,
        .stored = Status::held,
        .reason = fmt::format("adopted from {}; its text and what it cost are not known", orphan.branch)};
    ticket::add(project, drafts);
    if (!drafts.front().error.empty()) fail("{} cannot be adopted: {}", orphan.branch, drafts.front().error);
  }
  if (orphan.local) detail::adopt_checkout(project, orphan, ticket::load(project, orphan.id));
}

}  // namespace billhook::job
