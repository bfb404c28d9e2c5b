#pragma once
#include <billhook/budget/ledger.hpp>
#include <billhook/ticket/pause.hpp>

namespace billhook::budget {

/// Whether the role's flow has an agent in it.
inline bool runs_agent(const config::Config& config, const std::string& name) {
  const auto role = config.roles.find(name);
  if (role == config.roles.end() || role->second.flow.empty()) return name != "land";
  return !role->second.agent.empty() || role->second.flow.find("agent-run") != std::string::npos;
}

/// What a run of `ticket`, or of any ticket if that is null, may spend now. Halts if it may not start. Reserves
/// nothing.
inline Json check(Project& project, const Ticket* ticket) {
  settle_dead_runs(project);
  ticket::halt_if_paused(project, ticket != nullptr ? ticket->role : "");
  if (ticket != nullptr && !runs_agent(project.config, ticket->role)) return {{"usd", 0}, {"limit", nullptr}};
  const auto fresh =
      ticket != nullptr ? ticket::load(project, ticket->id) : Ticket{};  // A dead run may just have been charged.
  const auto limit = allow(limits(project, &fresh), fresh.id);
  return {{"usd", limit.left()}, {"limit", limit.name}};
}

}  // namespace billhook::budget
