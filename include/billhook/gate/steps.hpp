#pragma once
// Which commands a gate runs, and the receipts that a pass leaves.
#include <billhook/core/pattern.hpp>
#include <billhook/ticket/tickets.hpp>

namespace billhook::gate {

constexpr HaltCode failed{"gate-failed", Kind::again, "a gate command exited with an error"};
constexpr HaltCode absent{"no-gate", Kind::person, "there is no gate, or its program cannot be run"};

using Steps = std::vector<config::Step>;
constexpr std::string_view own_check = "check";  ///< The name of a ticket's own step.

/// Where a gate ran. A ticket's worktree may hold ignored files that help the tests along; the landing checkout does
/// not.
enum class Place : std::uint8_t { worktree, landing };

inline bool exists(const Project& project, const Ticket& ticket) {
  return !ticket.check.empty() || !project.config.gate.steps().empty();
}

/// Every command that the ticket's gate may run.
inline Strings commands_for(const Project& project, const Ticket& ticket) {
  return split(project.config.gate.signature() + ticket.check, '\n');
}

/// The operator's steps that the change from `from` to `to` calls for, then the tickets' own checks. A record has no
/// say.
inline Steps steps_for(const Project& project, const std::vector<const Ticket*>& tickets, const Sha& from,
                       const Sha& to) {
  auto steps = project.config.gate.steps();
  std::optional<std::vector<git::Change>> changed;
  std::erase_if(steps, [&](const config::Step& step) {
    if (step.paths.empty()) return false;
    if (!changed) changed = git::changes(project.git, from, to);
    return std::ranges::none_of(*changed, [&](const auto& change) { return path_matches(step.paths, change.path); });
  });
  for (const auto* ticket : tickets) {
    if (!ticket->check.empty() && std::ranges::find(steps, ticket->check, &config::Step::run) == steps.end())
      steps.push_back({std::string(own_check), ticket->check});
  }
  return steps;
}

/// Each machine has its own landing checkout.
inline std::string name_of(const Project& project, Place place) {
  return place == Place::landing ? "landing" + project.db.machine().text : "worktree";
}

inline std::string key_of(const Steps& steps) {
  std::string key;
  for (const auto& step : steps) key += dump(step.run);
  return key.size() > 1000 ? clip(key, 1000) + digest(key) : key;  // PostgreSQL cannot index a long key.
}

/// The log of a pass of these steps on this tree.
inline std::optional<std::string> receipt(Project& project, const Sha& tree, const Steps& steps, Place place) {
  return project.db.one<std::string>("SELECT log FROM receipts WHERE tree = ?1 AND commands = ?2 AND place = ?3", tree,
                                     key_of(steps), name_of(project, place));
}

}  // namespace billhook::gate
