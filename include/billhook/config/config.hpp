#pragma once
// billhook.toml(5) as types. The initialisers are the defaults.
#include <map>
#include <billhook/core/money.hpp>
#include <billhook/core/time.hpp>
#include <billhook/sys/file.hpp>

namespace billhook::config {

struct Worktree {
  std::string dir;  ///< Empty: ../REPO.wt.
  std::string prefix = "billhook/";
  Strings copy;
  Strings caches;
  std::string setup;
  std::string teardown;
  Duration timeout = 15min;
  std::int64_t spares = 2;
  std::int64_t first_port = 20000;
  std::int64_t ports = 10;
  bool fetch = true;
};

struct Gate {
  Strings run;
  Duration timeout = 30min;
};

/// Caps on what was spent in the last hour, 24 hours and 30 days.
struct Periods {
  std::optional<Money> hour;
  std::optional<Money> day;
  std::optional<Money> month;

  bool any() const { return hour || day || month; }
};

struct Budget {
  Money run = Money::dollars(5);
  Money ticket = Money::dollars(15);
  Periods repository{.day = Money::dollars(50)};
  Periods machine;
};

/// Dollars for a million tokens.
struct Price {
  Money input;
  Money output;
  std::optional<Money> cache_read;
  std::optional<Money> cache_write;
};

struct Agent {
  std::string engine;
  std::string model;
  std::string effort;
  Strings command;
  Strings args;
  std::map<std::string, std::string> env;
  Duration timeout = 2h;
  Duration idle = 30min;
  std::optional<std::int64_t> turns;
  Strings escalate;  ///< The models of the second attempt, the third, and so on.
  bool subscription = false;
  std::optional<Money> run;
  Periods periods;
};

/// Who does the work, as a role or a label says. What is empty is left to the next in line.
struct Route {
  Strings agent;
  std::string model;
  std::string effort;
};

struct Role : Route {
  std::string next;
  std::string flow;
};

struct Queue {
  std::optional<std::int64_t> max_review;
  Duration quiet = 30min;
};

struct Keep {
  Duration logs = 24h * 30;
  Duration salvage = 24h * 90;
};

struct Config {
  std::string base;
  std::int64_t attempts = 3;
  Duration lease = 1h;
  Worktree worktree;
  Gate gate;
  Budget budget;
  Queue queue;
  Keep keep;
  std::map<std::string, Price> prices;
  std::map<std::string, Agent> agents;
  std::map<std::string, Route> labels;
  std::map<std::string, Role> roles{{"dev", {}}, {"land", {}}};
  std::map<std::string, std::string> hooks;  ///< By event, or "any".
  Duration hook_timeout = 30s;

  /// The role's settings; fails for a name that is no role.
  const Role& role(const std::string& name) const;
};

/// Lays the TOML in `text` over `config`. `file` is for messages.
void apply(Config& config, std::string_view text, const std::string& file);

/// The defaults, under the user's file, under the billhook.toml in `checkout` (if that is not empty).
Config load(const fs::path& checkout);

}  // namespace billhook::config
