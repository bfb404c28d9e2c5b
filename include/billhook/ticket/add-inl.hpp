#pragma once
#include <billhook/store/settings.hpp>
#include <billhook/ticket/add.hpp>
#include <billhook/ticket/transition.hpp>

namespace billhook::ticket {

namespace detail {

/// The highest number that names a branch or salvage of ours, which a restored or deleted store may not know.
inline std::int64_t highest_in_refs(Project& project) {
  const auto& prefix = project.config.worktree.prefix;
  std::int64_t highest = 0;
  for (const auto& stem :
       {"refs/heads/" + prefix, "refs/remotes/origin/" + prefix, std::string("refs/billhook/salvage/")}) {
    for (const auto& ref :
         split(project.git.read({"for-each-ref", "--format=%(refname)", stem + "*", stem + "*/*"}), '\n')) {
      const auto number = parse_integer(ref.substr(stem.size(), ref.find('/', stem.size()) - stem.size())).value_or(0);
      if (number < 1'000'000'000) highest = std::max(highest, number);
    }
  }
  return highest;
}

/// Adds drafts that may name each other in any order. Each goes in only after its blockers.
class Batch {
 public:
  Batch(Transaction& tx, std::vector<Draft>& drafts)
      : tx_(tx), project_(tx.project), drafts_(drafts), needed_by_(drafts.size()), waits_(drafts.size()) {}

  void add(std::int64_t floor) {
    name_all(floor);
    std::vector<std::size_t> free;
    for (const auto i : fresh_) {
      if (const auto parent = drafts_[i].parent_draft) drafts_[*parent].ticket.after.push_back(drafts_[i].ticket.id);
    }
    for (const auto i : fresh_) link(i);
    refuse_parent_loops();
    std::ranges::copy_if(fresh_, std::back_inserter(free), [&](auto i) { return waits_[i] == 0; });
    for (std::size_t n = 0; n < free.size(); ++n) {
      const auto i = free[n];
      if (drafts_[i].error.empty()) store(drafts_[i]);
      for (const auto later : needed_by_[i]) {
        if (!drafts_[i].error.empty())
          drafts_[later].error = fmt::format("it needs the ticket of line {}, which was not added", drafts_[i].line);
        if (--waits_[later] == 0) free.push_back(later);
      }
    }
    for (const auto i : fresh_) {
      if (waits_[i] > 0) drafts_[i].error = loop_from(i);
    }
    for (const auto i : fresh_) {
      const auto& ticket = drafts_[i].ticket;
      if (const auto parent = by_id_.find(ticket.parent.text);
          parent != by_id_.end() && !drafts_[parent->second].error.empty())
        clear_parent(tx_, ticket.id);
    }
    if (highest_ > last_id()) store::remember(tx_, "last_id", std::to_string(highest_));
  }

 private:
  std::int64_t last_id() { return parse_integer(store::recall(tx_.db, "last_id").value_or("")).value_or(0); }

  /// Gives each draft its id, and notes in `fresh_` those that are not known already.
  void name_all(std::int64_t last) {
    last = std::max(last, last_id());
    for (const auto& draft : drafts_) last = std::max(last, number_in(draft.ticket.id));
    auto seq = last_seq(project_);
    std::unordered_map<std::string, TicketId> by_key;
    for (std::size_t i = 0; i < drafts_.size(); ++i) {
      auto& ticket = drafts_[i].ticket;
      if (!drafts_[i].error.empty()) continue;
      // A nested task that is paid for stays the child of its payer, where depth and number are counted.
      if (const auto parent = drafts_[i].parent_draft; parent && !ticket.funded)
        ticket.parent = drafts_[*parent].ticket.id;
      if (ticket.key) {
        const auto twin = by_key.find(*ticket.key);
        const auto same =
            twin != by_key.end() ? twin->second : find_by_key(project_, *ticket.key).value_or(Ticket{}).id;
        if (!same.empty()) {
          ticket.id = same;
          continue;
        }
      }
      if (ticket.id.empty()) {
        ticket.id = {std::to_string(++last)};
        while (number_in(ticket.id) == 0 && stored_status(project_, ticket.id))  // Ids this long are not counted.
          ticket.id = {std::to_string(++last)};
        if (ticket.parent == ticket.id || contains(ticket.after, ticket.id)) {
          drafts_[i].error = lacks(std::exchange(ticket.id, {}));
          --last;
          continue;
        }
      }
      if (by_id_.contains(ticket.id.text) || stored_status(project_, ticket.id)) {
        if (ticket.key && drafts_[i].imported)
          drafts_[i].error = fmt::format("another ticket has the id {}; give these their own with --prefix", ticket.id);
        continue;
      }
      if (ticket.key) by_key.emplace(*ticket.key, ticket.id);
      ticket.seq = ++seq;
      by_id_.emplace(ticket.id.text, i);
      fresh_.push_back(i);
    }
  }

  void link(std::size_t i) {
    auto& draft = drafts_[i];
    const auto missing = [&](const TicketId& id) {
      if (const auto other = by_id_.find(id.text); other != by_id_.end()) {
        needed_by_[other->second].push_back(i);
        ++waits_[i];
        return false;
      }
      if (stored_status(project_, id)) return false;
      if (!draft.imported) draft.error = lacks(id);
      return true;
    };
    auto& ticket = draft.ticket;
    if (!ticket.parent.empty() && !by_id_.contains(ticket.parent.text) && missing(ticket.parent)) {
      if (draft.imported)
        sys::progress(fmt::format("{}: its parent {} was not in the export", ticket.id, ticket.parent));
      ticket.parent = {};
    }
    std::erase_if(ticket.after, [&](const TicketId& id) {
      if (!missing(id)) return false;
      if (draft.imported && ticket.stored == Status::ready) {
        ticket.stored = Status::held;
        ticket.why = {cause::blocker_missing, fmt::format("its blocker {} was not in the export", id)};
        sys::say(fmt::format("{} is held: {}", ticket.id, ticket.why.reason));
      }
      return true;
    });
  }

  void refuse_parent_loops() {
    std::vector<bool> seen(drafts_.size());
    for (const auto first : fresh_) {
      std::vector<TicketId> steps;
      auto at = by_id_.find(drafts_[first].ticket.id.text);
      for (; at != by_id_.end() && !seen[at->second]; at = by_id_.find(drafts_[at->second].ticket.parent.text)) {
        seen[at->second] = true;
        steps.push_back({at->first});
      }
      if (at == by_id_.end()) continue;
      const auto start = std::ranges::find(steps, TicketId{at->first});
      if (start == steps.end()) continue;
      const auto error = loop_text("parents", {start, steps.end()});
      for (auto step = start; step != steps.end(); ++step) drafts_[by_id_.at(step->text)].error = error;
    }
  }

  /// A long loop is shown by its ends.
  static std::string loop_text(std::string_view of, std::vector<TicketId> steps) {
    if (constexpr std::ptrdiff_t end = 5; std::ssize(steps) > 2 * end + 1) {
      steps[end].text = fmt::format("({} more)", std::ssize(steps) - 2 * end);
      steps.erase(steps.begin() + end + 1, steps.end() - end);
    }
    return fmt::format("a loop of {}: {} -> {}; take one out", of, fmt::join(steps, " -> "), steps.front());
  }

  void store(Draft& draft) {
    auto& ticket = draft.ticket;
    ticket.open_blockers = std::ranges::count_if(
        ticket.after, [&](const auto& id) { return stored_status(project_, id) != Status::done; });
    insert(tx_, ticket);
    for (const auto& note : draft.notes) add_note(tx_, ticket.id, note);
    if (draft.parent_draft) block_known_parent(drafts_[*draft.parent_draft], ticket);
    if (ticket.open_blockers > 0) strand_if_blocker_dropped(tx_, ticket.id);
    highest_ = std::max(highest_, number_in(ticket.id));
  }

  /// For a task that was put under one which is stored already.
  void block_known_parent(const Draft& parent, const Ticket& task) {
    const auto& id = parent.ticket.id;
    if (!by_id_.contains(id.text) && stored_status(project_, id)) add_blocker(tx_, id, task);
  }

  /// Follows what draft `i` waits for until that comes round. Each loop is spelled out once.
  std::string loop_from(std::size_t i) {
    std::vector<TicketId> steps;
    for (; !traced_.contains(i); i = waited_for(i)) {
      traced_.insert(i);
      steps.push_back(drafts_[i].ticket.id);
    }
    const auto start = std::ranges::find(steps, drafts_[i].ticket.id);
    if (start == steps.end())
      return fmt::format("{} is in or behind a loop of blockers", steps.empty() ? drafts_[i].ticket.id : steps.front());
    return loop_text("blockers", {start, steps.end()});
  }

  std::size_t waited_for(std::size_t i) const {
    const auto& after = drafts_[i].ticket.after;
    return by_id_.at(std::ranges::find_if(after, [&](const TicketId& id) {
                       return by_id_.contains(id.text) && waits_[by_id_.at(id.text)] > 0;
                     })->text);
  }

  static std::string lacks(const TicketId& id) {
    return fmt::format("there is no ticket {} to be its blocker or parent; add that one too", id);
  }

  static std::int64_t number_in(const TicketId& id) {
    return id.text.size() < 16 ? parse_integer(id.text).value_or(0) : 0;
  }

  Transaction& tx_;
  Project& project_;
  std::vector<Draft>& drafts_;
  std::unordered_map<std::string, std::size_t> by_id_;
  std::vector<std::size_t> fresh_;
  std::vector<std::vector<std::size_t>> needed_by_;
  std::vector<int> waits_;
  std::set<std::size_t> traced_;
  std::int64_t highest_ = 0;  ///< Of the numbers that were stored.
};

}  // namespace detail

void add(Project& project, std::vector<Draft>& drafts) {
  const auto run = enclosing_run(project);
  project.base_if_known();  // Fixed now, while the person's own branch says what they mean.
  const auto floor = detail::highest_in_refs(project);
  project.transact([&](Transaction& tx) {
    if (!run) return detail::Batch(tx, drafts).add(floor);
    const Filing filing(project, *run);
    for (auto& draft : drafts) filing.vet(draft.ticket, draft.notes);
    detail::Batch(tx, drafts).add(floor);
    filing.adopt(tx);
  });
}

}  // namespace billhook::ticket
