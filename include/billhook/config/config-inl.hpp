#pragma once
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>
#include <billhook/config/config.hpp>
#include <billhook/config/fleet.hpp>
#include <billhook/config/services.hpp>
#include <billhook/config/table.hpp>
#include <billhook/config/tools.hpp>
#include <billhook/core/event.hpp>
#include <billhook/sys/process.hpp>

namespace billhook::config {
namespace detail {

inline void require_inside(Strings& paths) {
  for (auto& path : paths) {
    const auto normal = (fs::path(path) / "").lexically_normal().parent_path();
    if (normal.empty() || normal.is_absolute() || contains(Strings{".", "..", ".git"}, normal.begin()->string())) {
      fail("'{}' is not inside the checkout; give a path from its top", path);
    }
    path = normal;
  }
}

inline void read_worktree(Table& table, Worktree& worktree) {
  table.field("dir", worktree.dir);
  table.field("prefix", worktree.prefix, [&] {
    const auto name = worktree.prefix + "1";
    if (name == "1" || name.starts_with('/') || name.find("//") != std::string::npos ||
        !std::ranges::all_of(split(name, '/'), is_safe_name)) {
      fail("give the start of a branch name, like \"billhook/\"");
    }
  });
  table.field("copy", worktree.copy, [&] { require_inside(worktree.copy); });
  table.field("caches", worktree.caches, [&] { require_inside(worktree.caches); });
  table.field("setup", worktree.setup);
  table.field("setup_from", worktree.setup_from);
  table.field("teardown", worktree.teardown);
  table.field("timeout", worktree.timeout);
  table.field("spares", worktree.spares);
  table.field("first_port", worktree.first_port);
  table.field("ports", worktree.ports);
  table.field("fetch", worktree.fetch);
}

inline void read_periods(Table& table, Periods& periods) {
  table.field("hour", periods.hour);
  table.field("day", periods.day);
  table.field("month", periods.month);
}

inline void read_route(Table& table, Route& route) {
  table.field("agent", route.agent);
  table.field("model", route.model);
  table.field("effort", route.effort);
}

inline void read_agent(Table& table, Agent& agent) {
  table.field("engine", agent.engine, [&] {
    agent.engine = lower(agent.engine);
    if (!is_safe_name(agent.engine)) fail("give an engine's name, like \"claude\"");
  });
  table.field("model", agent.model);
  table.field("effort", agent.effort);
  table.field("command", agent.command);
  table.field("args", agent.args);
  table.field("env", agent.env);
  table.field("timeout", agent.timeout);
  table.field("idle", agent.idle);
  table.field("turns", agent.turns);
  table.field("escalate", agent.escalate);
  std::string billing;
  table.field("billing", billing, [&] {
    agent.subscription = parse_name<bool>(billing, Strings{"api", "subscription"}, "a way of billing");
  });
  table.section("budget", [&](Table& budget) {
    budget.field("run", agent.run);
    read_periods(budget, agent.periods);
  });
}

inline void read_price(Table& table, Price& price) {
  table.field("input", price.input);
  table.field("output", price.output);
  table.require({"input", "output"});  // A rate that was left out would make tokens free.
  table.field("cache_read", price.cache_read);
  table.field("cache_write", price.cache_write);
}

inline void read_role(Table& table, Role& role) {
  read_route(table, role);
  table.field("next", role.next, [&] {
    if (contains(Strings{"review", "done", "land", "pr", "dev"}, lower(role.next))) role.next = lower(role.next);
  });
  table.field("flow", role.flow);
  table.field("prompt", role.prompt);
  table.field("read_only", role.read_only);
  table.field("tools", role.tools, [&] {
    auto tools = role.tools.value_or(Strings{});
    for (auto& tool : tools) tool = agent_tools.at(parse_name<std::size_t>(tool, agent_tools, "a tool"));
    role.tools = tools;
  });
}

inline void read_gate(Table& table, Gate& gate) {
  table.field("run", gate.run, [&] { std::erase_if(gate.run, [](const auto& step) { return trim(step).empty(); }); });
  table.field("report", gate.report);
  table.field("timeout", gate.timeout);
  table.field("rerun", gate.rerun);
  table.field("slots", gate.slots);
  table.field("judge", gate.judge);
  table.field("prove", gate.prove);
  std::vector<Step> steps;
  const auto read_step = [&](Table& inner) {
    auto& step = steps.emplace_back();
    inner.field("name", step.name);
    inner.field("run", step.run, [&] {
      if (trim(step.run).empty()) fail("give a command");
    });
    inner.field("paths", step.paths);
    inner.field("report", step.report);
    inner.require({"run"});
  };
  if (table.list("step", read_step)) gate.named = steps;
}

inline void check_slots(std::string_view text) {
  for (std::size_t at = 0; (at = text.find("{{", at)) != std::string::npos; at += 2) {
    const auto name = text.substr(at + 2, text.find("}}", at) - at - 2);
    if (!contains(commit_slots, name))
      fail("'{}' is no slot; use one of {}", clip(name, 40), fmt::join(commit_slots, ", "));
  }
}

inline void read_commit(Table& table, Commit& commit) {
  table.field("template", commit.form, [&] {
    check_slots(commit.form);
    if (trim(commit.form).empty()) fail("give a text with slots, such as {}", "{{subject}}");
  });
  table.field("trailers", commit.trailers, [&] {
    for (const auto& trailer : commit.trailers) {
      check_slots(trailer);
      if (contains(trailer, '\n') || !is_safe_name(trailer.substr(0, trailer.find(": "))) || !contains(trailer, ':'))
        fail("'{}' is no trailer; write it like \"Key: value\"", clip(trailer, 40));
    }
  });
  table.field("sign_off", commit.sign_off);
}

inline void read_merge(Table& table, Merge& merge) {
  table.field("changelogs", merge.changelogs);
  std::vector<Merge::Generated> rules;
  const auto read_rule = [&](Table& inner) {
    auto& rule = rules.emplace_back();
    inner.field("paths", rule.paths);
    inner.field("run", rule.run, [&] {
      if (trim(rule.run).empty()) fail("give a command");
    });
    inner.require({"paths", "run"});
  };
  if (table.list("generated", read_rule)) merge.generated = rules;
}

inline void read_guard(Table& table, Guard& guard) {
  table.field("protect", guard.protect);
  table.field("allow", guard.allow);
  table.field("off", guard.off, [&] {
    for (auto& check : guard.off) check = guard_checks.at(parse_name<std::size_t>(check, guard_checks, "a check"));
  });
  table.field("max_files", guard.max_files);
  table.field("max_lines", guard.max_lines);
  table.field("max_file_bytes", guard.max_file_bytes);
  table.field("run", guard.run);
}

/// `sandbox = false`, or a table. A repository's table does not undo a container's own `sandbox = false`.
inline void read_sandbox(Table& top, Sandbox& sandbox) {
  if (!top.has_section("sandbox")) return top.field("sandbox", sandbox.enabled);
  top.section("sandbox", [&](Table& table) {
    table.field("enabled", sandbox.enabled);
    table.field("network", sandbox.network);
    table.field("agent_network", sandbox.agent_network);
    table.field("hosts", sandbox.hosts, [&] {
      for (const auto& host : sandbox.hosts.value_or(Strings{})) {
        if (host.empty() || host.find_first_of("/ @") != std::string::npos ||
            host.find('*', host.starts_with("*.") ? 1 : 0) != std::string::npos)
          fail("'{}' is no host; write it like example.org, *.example.org or example.org:8443", host);
      }
    });
    table.field("readable", sandbox.readable);
    table.field("writable", sandbox.writable);
    table.field("variables", sandbox.variables);
    table.field("registries", sandbox.registries, [&] {
      for (auto& name : sandbox.registries)
        name = registry_names.at(parse_name<std::size_t>(name, registry_names, "a package manager"));
    });
  });
}

inline void read_hooks(Table& table, Config& config) {
  table.field("timeout", config.hook_timeout);
  table.field("any", config.hooks["any"]);
  for (const auto event : event_names) table.field(std::string(event), config.hooks[std::string(event)]);
  std::erase_if(config.hooks, [](const auto& hook) { return hook.second.empty(); });
}

inline void read_top(Table& top, Config& config) {
  top.field("store", config.store, [&] { check_store(config.store); });
  top.section("fleet", [&](Table& table) { read_fleet(table, config.fleet); });
  top.field("base", config.base);
  top.field("attempts", config.attempts, [&] {
    if (config.attempts < 1) fail("give 1 or more; billhook pause stops all work");
  });
  top.field("lease", config.lease, [&] {
    if (config.lease < 1s) fail("give a second or more");
  });
  top.section("worktree", [&](Table& table) { read_worktree(table, config.worktree); });
  top.section("gate", [&](Table& table) { read_gate(table, config.gate); });
  top.section("guard", [&](Table& table) { read_guard(table, config.guard); });
  top.section("land", [&](Table& table) {
    std::string method;
    table.field("method", method,
                [&] { config.land.method = parse_name<Land::Method>(method, Land::method_names, "a way to land"); });
    table.field("push", config.land.push);
  });
  top.section("commit", [&](Table& table) { read_commit(table, config.commit); });
  top.section("merge", [&](Table& table) { read_merge(table, config.merge); });
  top.section("tracker", [&](Table& table) { read_tracker(table, config.tracker); });
  top.section("pr", [&](Table& table) { read_pull_requests(table, config.pr); });
  top.section("secrets", [&](Table& table) {
    table.field("withhold", config.secrets.withhold);
    table.field("mask", config.secrets.mask);
  });
  read_sandbox(top, config.sandbox);
  top.section("release", [&](Table& table) {
    table.field("prefix", config.release.prefix, [&] {
      if (!is_safe_name(config.release.prefix + "1")) fail("give the start of a tag's name, like \"v\"");
    });
    table.field("deploy", config.release.deploy);
  });
  top.section("budget", [&](Table& table) {
    table.field("run", config.budget.run);
    table.field("ticket", config.budget.ticket);
    table.field("meter", config.budget.meter);
    read_periods(table, config.budget.repository);
    table.section("machine", [&](Table& machine) { read_periods(machine, config.budget.machine); });
  });
  top.section("queue", [&](Table& table) {
    table.field("max_review", config.queue.max_review);
    table.field("quiet", config.queue.quiet);
    table.field("max_children", config.queue.max_children);
    table.field("max_depth", config.queue.max_depth);
    table.field("stack", config.queue.stack);
    table.field("stack_depth", config.queue.stack_depth);
  });
  top.section("keep", [&](Table& table) {
    table.field("logs", config.keep.logs);
    table.field("salvage", config.keep.salvage);
  });
  top.section("hook", [&](Table& table) { read_hooks(table, config); });
  top.sections("price", [&](const std::string& name, Table& table) { read_price(table, config.prices[name]); });
  top.sections("agent", [&](const std::string& name, Table& table) { read_agent(table, config.agents[name]); });
  top.sections("label", [&](const std::string& name, Table& table) { read_route(table, config.labels[name]); });
  top.sections("role", [&](const std::string& name, Table& table) { read_role(table, config.roles[name]); });
}

}  // namespace detail

fs::path user_file() {
  if (const auto dir = sys::env("XDG_CONFIG_HOME"); !dir.empty()) return fs::path(dir) / "billhook/config.toml";
  return sys::env("HOME").empty() ? "" : fs::path(sys::env("HOME")) / ".config/billhook/config.toml";
}

const Role& Config::role(const std::string& name) const {
  const auto found = roles.find(name);
  if (found == roles.end()) {
    fail("there is no role '{}'; use one of {}, or add [role.NAME] to billhook.toml", clip(name, 40),
         fmt::join(roles | ranges::views::keys | ranges::to<Strings>, ", "));
  }
  return found->second;
}

void apply(Config& config, std::string_view text, const std::string& file) {
  try {
    Table::read(toml::parse(text), file, [&](Table& top) { detail::read_top(top, config); });
  } catch (const toml::parse_error& error) {
    fail("{}:{}: not valid TOML: {}", file, error.source().begin.line, error.description());
  }
}

std::optional<std::string> read_settings(const fs::path& file) {
  auto text = sys::read_file(file);
  if (!text && sys::present(file)) fail("{} is a link to nothing; fix or remove it", file);
  return text;
}

Config load(std::string_view text, const std::string& file) {
  Config config;
  if (const auto own = read_settings(user_file())) config::apply(config, *own, user_file());
  if (!text.empty()) config::apply(config, text, file);
  for (const auto& [name, role] : config.roles) {
    if (!is_safe_name(name) || name == "review" || name == "done")
      fail("'{}' cannot name a role; rename [role.{}]", name, name);
    if (!role.next.empty() && role.next != "review" && role.next != "done" && !config.roles.contains(role.next)) {
      fail("role.{}.next is '{}', which is no role; use review, done, land, pr or a [role.NAME] of yours", name,
           role.next);
    }
  }
  if (!config.store.empty()) config.secrets.withhold.emplace_back("PGPASSWORD");
  for (const auto& name : {config.tracker.token_env, config.pr.token_env}) {
    if (!name.empty()) config.secrets.withhold.push_back(name);
  }
  return config;
}

std::vector<Step> Gate::steps() const {
  std::vector<Step> all;
  all.reserve(run.size() + named.size());
  for (const auto& command : run) all.push_back({.run = command, .report = report});
  all.insert(all.end(), named.begin(), named.end());
  return all;
}

std::string Gate::signature() const {
  std::string text;
  for (const auto& step : steps()) text += step.run + "\n";
  return text;
}

RoleKind Config::kind_of(const std::string& role) const {
  if (role == "land" || role == "pr") return RoleKind::delivers;
  if (!roles.contains(role) || !roles.at(role).read_only) return RoleKind::writes;
  return role == "plan" || role == "triage" ? RoleKind::prepares : RoleKind::reviews;
}

}  // namespace billhook::config
