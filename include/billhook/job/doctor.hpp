#pragma once
// Checks that a night's run could work, each with its remedy.
#include <unistd.h>
#include <billhook/agent/choose.hpp>
#include <billhook/fleet/adopt.hpp>
#include <billhook/sandbox/sandbox.hpp>
#include <billhook/sandbox/variables.hpp>
#include <billhook/tracker/plugin.hpp>
#include <billhook/worktree/base.hpp>
#include <billhook/worktree/travel.hpp>

namespace billhook::job {

struct Finding {
  enum class Level : std::uint8_t { ok, warning, fault };
  std::string check;
  Level level = Level::ok;
  std::string message;  ///< For a warning or a fault: the cause, then the remedy.
};

inline void to_json(Json& json, const Finding& finding) {
  constexpr std::array levels{"ok", "warning", "fault"};
  json = {{"check", finding.check},
          {"ok", finding.level != Finding::Level::fault},
          {"level", levels.at(static_cast<std::size_t>(finding.level))},
          {"message", finding.message}};
}

namespace detail {

/// Thrown for what will do for now.
struct Caution : Trouble {
  using Trouble::Trouble;
};

inline Finding examine(const std::string& check, const std::function<std::string()>& look) {
  try {
    return {check, Finding::Level::ok, look()};
  } catch (const Caution& caution) {
    return {check, Finding::Level::warning, caution.what()};
  } catch (const std::exception& error) {
    return {check, Finding::Level::fault, error.what()};
  }
}

inline std::string look_at_git() {
  auto version = first_line(sys::capture({.argv = {"git", "--version"}}).out);
  const auto parts = split(version.substr(version.rfind("version ") + 8), '.');
  if (std::pair(parse_integer(parts.at(0)).value_or(0), parse_integer(parts.at(1)).value_or(0)) <
      std::pair<std::int64_t, std::int64_t>(2, 39))
    fail("{} is too old; install 2.39 or later", version);
  return version;
}

inline std::string look_at_base(Project& project) {
  auto base = project.base();
  if (!worktree::base_tip(project, base))
    fail("the base branch '{}' does not exist; create it, or set base in billhook.toml", base);
  return base;
}

inline std::string look_at_agents(Project& project, const sys::Env& env) {
  std::set<std::string> names;
  for (const auto& [role, settings] : project.config.roles) {
    if (budget::runs_agent(project.config, role) &&
        (settings.flow.empty() || !contains(split(settings.flow, ' '), "--"))) {
      std::ranges::copy(agent::agents_of(config::route(project.config, {}, {}, role)),
                        std::inserter(names, names.end()));
    }
  }
  for (const auto& name : names) agent::check_engine(agent::resolve(project.config, name), project.repo.main, env);
  return names.empty() ? "none is needed" : fmt::to_string(fmt::join(names, ", "));
}

/// Only each command's first word can be checked without running it.
inline std::string look_at_gate(Project& project) {
  const auto& config = project.config;
  const auto steps = split(config.gate.signature(), '\n');
  if (steps.empty())
    throw Caution("there is no gate, so nothing can land tested; set gate.run in billhook.toml, or run billhook init");
  Strings commands;
  std::ranges::transform(config.gate.steps(), std::back_inserter(commands), &config::Step::run);
  commands.push_back(config.worktree.setup);
  for (const auto& command : commands) {
    if (!sys::capture({.argv = {"/bin/sh", "-n", "-c", command}}).exit.ok())
      fail("'{}' is not valid shell; correct it in billhook.toml", command);
    const auto words = split(first_line(command), ' ');
    const auto program = std::ranges::find_if(words, [](const auto& word) { return !contains(word, '='); });
    const auto is_plain = [](const auto& word) {
      return word.find_first_of("$(){}'\"`;<>|&!#~\\") == std::string::npos;
    };
    if (program == words.end() || !std::all_of(words.begin(), program + 1, is_plain)) continue;
    if (sys::capture({{"/bin/sh", "-c", "command -v \"$0\"", *program}, project.repo.main}).exit.ok()) continue;
    if (!config.worktree.setup.empty() && contains(*program, '/'))
      throw Caution(fmt::format("{} is not there, unless set-up makes it; check with wt-cut and gate-run", *program));
    fail("'{}' is not found; install it, or correct billhook.toml", *program);
  }
  return fmt::to_string(fmt::join(steps, "; "));
}

inline std::string look_at_disk(Project& project) {
  constexpr std::uintmax_t megabyte = 1'000'000;
  auto least = std::numeric_limits<std::uintmax_t>::max();
  for (auto dir : {project.state, worktree::root(project)}) {
    while (!sys::present(dir)) dir = dir.parent_path();
    if (::access(dir.c_str(), W_OK) != 0) fail("{} is not writable; change its permissions, or set worktree.dir", dir);
    least = std::min(least, fs::space(dir).available);
  }
  if (least < 50 * megabyte) fail("only {} MB are free; make room, or run billhook sweep", least / megabyte);
  if (least < 1000 * megabyte)
    throw Caution(fmt::format("only {} MB are free; make room, or run billhook sweep", least / megabyte));
  return fmt::format("{} GB free", least / megabyte / 1000);
}

inline std::string look_at_store(Project& project) {
  auto verdict = project.db.driver().examine();
  project.transact([](Transaction& /*tx*/) {});
  return verdict;
}

inline std::string look_at_fleet(Project& project) {
  if (!worktree::travels(project))
    throw Caution("there is no origin, so no other machine can go on with this one's work; add that remote");
  const auto listed = project.git.attempt_remote({"ls-remote", "origin", "HEAD"}, 1min);
  if (!listed.exit.ok())
    fail("origin cannot be reached ({}); make git fetch and git push work with nobody there", git::complaint(listed));
  if (!project.config.land.push && !project.config.tracker.enabled)
    throw Caution("what lands here would not reach other machines; set push = true under [land]");
  if (const auto skew = std::chrono::abs(project.db.now() - now()); skew > 1min)
    throw Caution(fmt::format(
        "this clock is {} off the server's, which leases go by; times that you type go by this one, so set it",
        to_string(skew)));
  return "this machine is " + project.machine.text;
}

inline std::string look_for_orphans(Project& project, bool adopts) {
  Strings branches;
  for (const auto& orphan : fleet::orphans(project)) {
    if (adopts) fleet::adopt(project, orphan);
    branches.push_back(orphan.branch);
  }
  if (branches.empty()) return "the store knows every branch and worktree";
  if (!adopts)
    throw Caution(fmt::format("the store does not know {}; billhook doctor --adopt takes that in", some_of(branches)));
  return fmt::format("adopted {}; billhook status shows what is held", some_of(branches));
}

inline std::string look_at_service(Project& project, const tracker::Endpoint& at) {
  try {
    const auto me = tracker::Plugin(project, at).ask(tracker::Verify{}).me;
    return fmt::format("{}{}{}", at.name(), me.known() ? ", as " + me.name : "",
                       at.label.empty() ? "" : ", with the label " + at.label);
  } catch (const tracker::Fault& fault) {
    throw Trouble(fault.message);
  }
}

inline std::string look_at_forge(Project& project) {
  auto found = look_at_service(project, tracker::pulls_at(project.config, tracker::origin_of(project)));
  const auto& remote = project.config.pr.remote;
  if (const auto listed = project.git.attempt_remote({"ls-remote", remote, "HEAD"}, project.config.tracker.timeout);
      !listed.exit.ok())
    fail("git cannot reach {} ({}); give it a key or a credential helper that needs nobody there", remote,
         git::complaint(listed));
  return found;
}

inline bool has_timer(const Project& project) {
  const auto home = sys::env("XDG_CONFIG_HOME");
  return std::ranges::any_of(sys::entries_of((home.empty() ? sys::env("HOME") + "/.config" : home) + "/systemd/user"),
                             [&](const fs::path& unit) {
                               return unit.filename().native().starts_with("billhook-") &&
                                      unit.extension() == ".service" &&
                                      sys::read_file(unit).value_or("").find(
                                          fmt::format("cd '{}' ", project.repo.main.native())) != std::string::npos;
                             });
}

inline std::string look_at_timer() {
  if (first_line(sys::capture({.argv = sys::shell("loginctl show-user \"$(id -u)\" --property=Linger --value")}).out) !=
      "yes")
    throw Caution("the systemd timer stops when you log out; run loginctl enable-linger");
  return "it goes on after you log out";
}

/// cron gives a job HOME and the PATH that `billhook schedule` writes, and no other variable.
inline std::string look_as_cron(Project& project) {
  const auto in_cron = [&](Strings argv) {
    argv.insert(argv.begin(), {"env", "-i", "HOME=" + sys::env("HOME"), "PATH=" + sys::env("PATH")});
    return sys::capture({argv, project.repo.main}).exit.ok();
  };
  Strings lacks;
  if (!in_cron({"git", "var", "GIT_COMMITTER_IDENT"}))
    lacks.emplace_back("a git identity (set user.name and user.email with git config)");
  std::vector<const char*> names(sandbox::key_variables.begin(), sandbox::key_variables.end());
  names.push_back("XDG_CONFIG_HOME");
  for (const char* name : names) {
    if (!sys::env(name).empty() &&
        (name != std::string_view("XDG_CONFIG_HOME") || sys::present(sys::env(name) + "/billhook")))
      lacks.push_back(fmt::format("{} (billhook schedule --env-file FILE supplies it)", name));
  }
  if (const auto& tracker = project.config.tracker;
      tracker.enabled && tracker.token_command.empty() && sys::has_withheld())
    lacks.emplace_back("the tracker's token (set tracker.token_command, or use billhook schedule --env-file FILE)");
  if (project.db.is_shared() && !sys::env("PGPASSWORD").empty())
    lacks.emplace_back("PGPASSWORD (~/.pgpass can hold it)");
  if (!sys::env("SSH_AUTH_SOCK").empty() && project.git.config_flag("commit.gpgSign") &&
      project.git.config("gpg.format") == "ssh")
    lacks.emplace_back("your ssh-agent (sign with a key that needs none)");
  if (!lacks.empty()) throw Caution(fmt::format("cron would lack {}", fmt::join(lacks, ", ")));
  try {
    look_at_agents(project, {{"PATH", "/usr/bin:/bin"}});
  } catch (const Trouble&) {
    if (examine("agent", [&] { return look_at_agents(project, {}); }).level == Finding::Level::fault)
      return "the identity is there without your shell's environment";
    throw Caution("the agent is not on cron's own PATH; billhook schedule writes an entry with the PATH that it needs");
  }
  return "identity and agent are there without your shell's environment";
}

}  // namespace detail

inline std::vector<Finding> examine(const std::function<Project&()>& open, bool adopts) {
  using namespace detail;
  std::vector<Finding> findings{examine("git", look_at_git),
                                examine("config", [&] { return open().source.description(); })};
  if (std::ranges::any_of(findings, [](const Finding& finding) { return finding.level == Finding::Level::fault; }))
    return findings;
  auto& project = open();
  findings.push_back(examine("sandbox", [&] {
    if (!project.config.sandbox.enabled) return "it is off, so agents run as you";
    sandbox::require_sandbox();
    return "bubblewrap runs";
  }));
  findings.push_back(examine("store", [&] { return look_at_store(project); }));
  findings.push_back(examine("base", [&] { return look_at_base(project); }));
  if (findings.at(3).level == Finding::Level::ok && findings.back().level == Finding::Level::ok)
    findings.push_back(examine("orphans", [&] { return look_for_orphans(project, adopts); }));
  if (project.db.is_shared()) findings.push_back(examine("fleet", [&] { return look_at_fleet(project); }));
  findings.push_back(examine("identity", [&] {
    project.git.require_identity();
    const auto identity = project.git.line({"var", "GIT_COMMITTER_IDENT"});
    return identity.substr(0, identity.rfind('>') + 1);
  }));
  findings.push_back(examine("agent", [&] { return look_at_agents(project, {}); }));
  findings.push_back(examine("gate", [&] { return look_at_gate(project); }));
  const auto& settings = project.config;
  if (settings.tracker.enabled)
    findings.push_back(examine("tracker", [&] {
      return look_at_service(project, tracker::issues_at(settings, tracker::origin_of(project)));
    }));
  if (std::ranges::any_of(settings.roles, [](const auto& role) { return role.second.next == "pr"; }) ||
      (settings.tracker.enabled && settings.role("dev").next.empty()))
    findings.push_back(examine("forge", [&] { return look_at_forge(project); }));
  findings.push_back(examine("disk", [&] { return look_at_disk(project); }));
  findings.push_back(examine("cron", [&] { return look_as_cron(project); }));
  if (has_timer(project)) findings.push_back(examine("timer", look_at_timer));
  return findings;
}

}  // namespace billhook::job
