#pragma once
// Which agent a ticket gets.
#include <billhook/ticket/job.hpp>
#include <billhook/ticket/pause.hpp>

namespace billhook::agent {

struct Choice {
  std::string name;
  config::Agent agent;
  fs::path engine;  ///< The engine's executable.
};

/// What flags ask for, over the record, the ticket and the role.
struct Wish {
  std::string agent;
  std::string model;
  Strings program;  ///< For the command engine.
};

inline std::optional<fs::path> find_engine(const std::string& name) {
  return is_safe_name(name) ? sys::which("billhook-engine-" + name) : std::nullopt;
}

/// An [agent.NAME], or else an engine with its defaults.
inline Choice resolve(const config::Config& config, const std::string& name) {
  const auto configured = config.agents.find(name);
  Choice choice{name, configured == config.agents.end() ? config::Agent{} : configured->second};
  if (choice.agent.engine.empty())
    choice.agent.engine = choice.agent.command.empty() || find_engine(name) ? lower(name) : "command";
  const auto engine = find_engine(choice.agent.engine);
  if (!engine && configured == config.agents.end())
    fail("there is no agent '{0}'; add [agent.{0}] to billhook.toml, or name one that is there", clip(name, 40));
  if (!engine)
    fail("agent {} needs billhook-engine-{}, which is not on PATH; correct its engine in billhook.toml", name,
         choice.agent.engine);
  choice.engine = *engine;
  return choice;
}

/// The agents of a role, in the order of falling back.
inline Strings agents_of(const config::Config& config, const std::string& role) {
  if (const auto& named = config.role(role).agent; !named.empty()) return named;
  if (config.agents.contains("main")) return {"main"};
  if (config.agents.size() == 1) return {config.agents.begin()->first};
  for (const char* cli : {"claude", "codex", "opencode", "gemini"}) {
    if (sys::which(cli) && find_engine(cli)) return {cli};
  }
  fail(
      "no agent is on PATH; install claude, name one under [agent.main] in billhook.toml, or run agent-run -- COMMAND");
}

/// The first of the job's agents that is not paused. Halts when all are.
inline Choice choose(const Job& job, const Wish& wish) {
  const auto& config = job.project.config;
  if (!wish.program.empty()) {
    auto choice = resolve({}, "command");
    choice.agent.command = wish.program;
    return choice;
  }
  const auto& use = member(job.record, "use");
  const auto named = wish.agent.empty() ? text_of(use, "agent", job.ticket.agent) : wish.agent;
  const auto pauses = ticket::pauses(job.project);
  std::optional<ticket::Pause> soonest;
  for (const auto& name : named.empty() ? agents_of(config, job.ticket.role) : Strings{named}) {
    if (const auto pause = std::ranges::find(pauses, "agent:" + name, &ticket::Pause::scope);
        pause != pauses.end() && !job.ask.force) {
      if (!soonest || pause->until < soonest->until) soonest = *pause;
      continue;
    }
    auto choice = resolve(config, name);
    if (const auto model = wish.model.empty() ? text_of(use, "model", job.ticket.model) : wish.model; !model.empty())
      choice.agent.model = model;
    return choice;
  }
  throw soonest.value_or(ticket::Pause{}).halt();
}

}  // namespace billhook::agent
