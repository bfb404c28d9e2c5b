#pragma once
// Which of Billhook's commands a role's agent has.
#include <billhook/config/config.hpp>

namespace billhook::config {

constexpr auto agent_tools = std::to_array<std::string_view>(
    {"handoff", "ticket-add", "ticket-list", "ticket-note", "ticket-set", "ticket-show", "gate-run", "wt-commit"});

inline Strings tools_of(const Config& config, const std::string& name) {
  const auto found = config.roles.find(name);
  const auto role = found == config.roles.end() ? Role{} : found->second;
  Strings tools(agent_tools.begin(), agent_tools.end());
  if (role.tools) tools = *role.tools;
  if (!role.tools && name != "triage") std::erase(tools, "ticket-set");
  if (role.read_only) std::erase(tools, "wt-commit");
  return tools;
}

/// A command that is no tool is for its own declaration to allow or refuse.
inline bool may_use(const Config& config, const std::string& role, std::string_view command) {
  return !contains(agent_tools, command) || contains(tools_of(config, role), command);
}

}  // namespace billhook::config
