#pragma once
#include <pwd.h>
#include <unistd.h>
#include <billhook/git/status.hpp>
#include <billhook/sandbox/agent_home.hpp>
#include <billhook/sandbox/caches.hpp>
#include <billhook/sandbox/sandbox.hpp>
#include <billhook/sandbox/toolchains.hpp>
#include <billhook/sandbox/variables.hpp>
#include <billhook/sys/relay.hpp>
#include <billhook/sys/secrets.hpp>
#include <billhook/sys/slot.hpp>

namespace billhook::sandbox {

namespace detail {

constexpr const char* main_folder = "/run/billhook/main";

/// Only an index with the bytes of a submodule's mode can have one, and most have not.
inline Strings submodules_of(const fs::path& checkout) {
  const auto git_dir = git::git_dir(checkout).value_or("");
  const auto index = sys::read_file(git_dir / "index").value_or("");
  const bool may_have =
      index.find(std::string_view("\0\0\xe0\0", 4)) != std::string::npos || index.find("link") != std::string::npos;
  return may_have ? git::index_facts(git::Git(checkout)).submodules : Strings{};
}

}  // namespace detail

fs::path private_folder(const Project& project, const fs::path& checkout) {
  return project.state / "private" / checkout.filename();
}
fs::path agent_folder(const Project& project, const TicketId& id) { return project.state / "conversations" / id.text; }

View::View(const Project& project, Checkout checkout, Access access)
    : project_(project),
      checkout_(std::move(checkout)),
      access_(std::move(access)),
      folder_(private_folder(project, checkout_.path)) {
  const auto& repo = project.repo;
  if (std::error_code none; fs::is_directory(sys::env("HOME"), none) && sys::env("HOME") != "/")
    home_ = fs::canonical(sys::env("HOME"));
  // A daemon outside would take the main checkout's path for the person's own files.
  const bool has_daemon = reaches_container_daemon();
  const bool keeps_own_path =
      repo.main == repo.common || is_within(home_, repo.main) || (has_daemon && is_within(checkout_.path, repo.main));
  inside_ = keeps_own_path ? checkout_.path : repo.main;
  cwd_ = has_daemon ? checkout_.path : inside_;
  if (access_.purpose != Purpose::work) folder_ /= "once-" + sys::random_hex(4);

  cover_system();
  show_home();
  if (!access_.engine.empty()) show_agent();
  for (const auto& path : {sys::bin_dir(), sys::lib_dir(), sys::share_dir(), fs::weakly_canonical(sys::share_dir()),
                           fs::weakly_canonical("/etc/resolv.conf")})
    show(path, How::read, true);
  mounts_.show(sys::slots_folder(), How::write);
  for (const auto& path : project.config.sandbox.readable) show(declared(path), How::read, false);
  for (const auto& path : project.config.sandbox.writable) show(declared(path), How::write, false);
  if (access_.purpose == Purpose::set_up && repo.main != repo.common) {
    mounts_.put(repo.main, detail::main_folder, How::read);
    fs::create_directories(folder_ / "empty");
    for (const auto& hidden : {repo.common, checkout_.root}) {
      if (is_within(hidden, repo.main))
        mounts_.put(folder_ / "empty", detail::main_folder / hidden.lexically_relative(repo.main), How::read);
    }
  }
  choose_variables();
  const auto has_key = [&](const char* name) { return !sys::env(name).empty() && !contains(withheld_, name); };
  if (access_.purpose != Purpose::work && std::ranges::any_of(key_variables, has_key)) {
    fs::create_directories(access_.run_dir = folder_ / "run");
    mounts_.put(access_.run_dir, run_folder, How::read);
  }
  const auto hooks = show_hooks();
  overlays_ = can_overlay(mounts_.scratch_sources());
  for (const auto& environment : environments_) keep_installs(environment);
  show_worktree({});
  if (!hooks.empty())
    git().write("config", git().read("config") + fmt::format("[core]\nhooksPath = {}\n", dump(hooks.string())));

  auto excluded = git().read("info/exclude");
  for (const auto& point : mount_points_) excluded += fmt::format("\n/{}", point.lexically_relative(checkout_.path));
  if (!mount_points_.empty()) git().write("info/exclude", excluded);
}

View::~View() {
  std::error_code ignored;
  for (auto point : mount_points_) {
    while (point != checkout_.path && fs::is_empty(point, ignored) && fs::remove(point, ignored))
      point = point.parent_path();
  }
  if (access_.purpose != Purpose::work) fs::remove_all(folder_, ignored);
}

fs::path View::declared(const std::string& path) const {
  return (fs::weakly_canonical(path.starts_with("~/") ? home_ / path.substr(2) : project_.repo.main / path) / "")
      .parent_path();
}

bool View::reaches_container_daemon() const {
  const auto& config = project_.config.sandbox;
  const auto leads_to_socket = [&](const std::string& named) {
    const auto path = declared(named);
    const auto host = sys::env("DOCKER_HOST");
    return (host.starts_with("unix://") && is_within(fs::weakly_canonical(host.substr(7)), path)) ||
           std::ranges::any_of(std::array{"docker.sock", "podman.sock", "containerd.sock"},
                               [&](const char* name) { return path.filename() == name || sys::present(path / name); });
  };
  return std::ranges::any_of(config.writable, leads_to_socket) ||
         std::ranges::any_of(config.readable, leads_to_socket) ||
         (config.network && sys::env("DOCKER_HOST").starts_with("tcp://"));
}

void View::cover_system() {
  const auto* user = ::getpwuid(::geteuid());
  std::vector<fs::path> covered{user != nullptr ? user->pw_dir : "", "/home", "/root", "/tmp", "/var/tmp", "/run"};
  for (const char* name : {"HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME",
                           "XDG_RUNTIME_DIR", "GNUPGHOME"})
    covered.emplace_back(sys::env(name));
  for (const auto& dir : covered) {
    if (!is_within(dir, inside_)) mounts_.cover(dir);
  }

  const auto& repo = project_.repo;
  std::vector sealed{repo.main, repo.common, checkout_.root, checkout_.path.parent_path()};
  for (const auto& entry : sys::entries_of(repo.common / "worktrees")) {  // A person's can be anywhere.
    const auto file = git::registered_at(entry);
    if (file.filename() == ".git" && !is_within(file, checkout_.root)) sealed.push_back(file.parent_path());
  }
  for (const auto& dir : sealed) {
    if (!is_within(dir, inside_)) mounts_.seal(dir);
  }
  mounts_.put(checkout_.path, inside_, How::write);
}

/// A .git says where git's directory is, and so which settings Billhook's own git will obey. None may be changed, made
/// in an empty submodule, or moved aside with a folder above it; a mount point cannot be renamed.
void View::show_worktree(const fs::path& part) {
  const auto places = is_within(checkout_.path, inside_) ? std::vector{inside_} : std::vector{inside_, checkout_.path};
  const auto pin = [&](const fs::path& below, How how) {
    for (const auto& place : places) mounts_.put(checkout_.path / below, below.empty() ? place : place / below, how);
  };
  const auto top = checkout_.path / part;
  if (part.empty()) pin({}, How::write);
  if (fs::is_directory(top / ".git") || !git::git_dir(top)) {
    if (part.empty())
      fail("{} is no checkout any more; start over with wt-cut --restart {}", checkout_.path, checkout_.ticket);
    return pin(part / ".git", How::read);
  }

  const auto submodules = detail::submodules_of(top);
  const auto& own = gits_.emplace_back(folder_, checkout_.path, part);
  own.open(part.empty() ? checkout_.branch : "",
           part.empty() && !checkout_.base.empty()
               ? Strings{git::branch_ref(checkout_.base), "refs/remotes/origin/" + checkout_.base}
               : Strings{},
           submodules);
  for (const auto& place : places) own.mount(mounts_, place / part);
  for (const auto& submodule : submodules) {
    auto below = part;
    for (const auto& name : fs::path(submodule)) {
      const auto dir = checkout_.path / (below /= name);
      if (!sys::present(dir)) fs::create_directory(dir);
      if (!fs::is_directory(fs::symlink_status(dir))) break;
      const bool reached = below == part / submodule;
      const bool filled = reached && sys::present(dir / ".git");
      pin(below, !reached || filled ? How::write : How::read);
      if (filled) show_worktree(below);
    }
  }
}

/// What is in the main checkout is mounted into the worktree, unless that has its own.
void View::show(const fs::path& path, How how, bool only_if_covered) {
  if (!is_within(path, inside_)) return only_if_covered ? mounts_.keep_visible(path, how) : mounts_.show(path, how);
  if (path != inside_ && !is_within(path, project_.repo.common)) lend(path, path.lexically_relative(inside_), how);
}

void View::lend(const fs::path& source, const fs::path& name, How how) {
  const auto point = checkout_.path / name;
  const bool is_free = !sys::present(point) || (fs::is_directory(point) && fs::is_empty(point));
  if (!sys::present(source) || !is_free || fs::weakly_canonical(point) != point) return;
  if (!sys::present(point)) mount_points_.push_back(point);
  for (const auto& place : {inside_, cwd_}) mounts_.put(source, place / name, how);
}

/// Returns their path inside. Hooks find their helpers by way of ../.., so those of the git directory appear at that
/// depth.
fs::path View::show_hooks() {
  const auto& hooks = access_.hooks;
  if (hooks.empty()) return {};
  const auto found = project_.repo.main / hooks;
  for (const auto& hook : sys::entries_of(found)) {
    if (std::error_code none; !is_within(fs::weakly_canonical(hook, none), inside_))
      show_link_target(mounts_, hook, home_);
  }
  if (is_within(found, project_.repo.common)) {
    lend(found, ".billhook-git/hooks", How::read);
    return cwd_ / ".billhook-git/hooks";
  }
  show(found, How::read, true);
  return hooks;
}

/// What set-up installs in the person's environment lasts as long as the checkout, and for it alone.
void View::keep_installs(const fs::path& environment) {
  const auto kept = private_folder(project_, checkout_.path) / ("installs-" + digest(environment.native()));
  const bool installs = access_.purpose == Purpose::set_up && overlays_;
  if (installs) {
    for (const char* name : {"files", "work"}) fs::create_directories(kept / name);
    if (!can_keep_layer(environment, kept / "files", kept / "work")) sys::remove_tree(kept);
  }
  if (sys::present(kept)) mounts_.add_layer(environment, kept / "files", installs ? kept / "work" : "");
}

void View::show_home() {
  // An agent may edit a dependency where it is cached, so the landing checkout has caches of its own, if it can fill
  // them.
  const auto caches = cache_folder(project_, home_);
  const bool has_own = checkout_.branch.empty() && project_.config.sandbox.network;
  if (!home_.empty()) mount_caches(mounts_, home_, has_own ? caches / "landing" : caches);
  show_toolchains(mounts_, home_);
  environments_ = active_environments();
  if (const auto usual = project_.repo.main / ".venv";
      project_.config.worktree.setup.empty() && is_python_environment(usual))
    environments_.insert(usual);
  for (const auto& environment : environments_) {
    show(environment, How::scratch, true);
    show_base_python(mounts_, environment, home_);
  }
  for (const auto& registry : registries()) {
    for (const auto& file : contains(project_.config.sandbox.registries, registry.name) ? registry.files : Strings{})
      mounts_.keep_visible(home_ / file);
  }
}

void View::show_agent() {
  for (const auto& word : access_.command) {
    std::error_code none;
    const auto found = word.starts_with('/') && fs::is_regular_file(word, none)
                           ? fs::path(word)
                           : sys::which(word.substr(0, NAME_MAX)).value_or("");
    if (!found.is_absolute()) continue;
    auto top = fs::canonical(found);
    for (auto dir = top; dir.has_relative_path(); dir = dir.parent_path()) {
      if (dir.filename() == "node_modules") top = dir;
    }
    for (const auto& path : {top, found}) show(path, How::read, true);
  }
  if (const auto node = sys::which("node")) show_prefix(mounts_, fs::canonical(*node).parent_path(), home_);

  Strings names;  // Of programs and packages. A model that is named after a CLI does not bring that CLI's login.
  std::string_view last;
  for (const auto& word : access_.command) {
    const bool is_model = last == "-m" || (last.starts_with('-') && last.ends_with("model"));
    if (!is_model && word.find_first_of(" =") == std::string::npos) names.push_back(fs::path(word).filename());
    last = word;
  }
  for (const char* cli : {"claude", "codex", "gemini", "opencode"}) {
    if (!home_.empty() && std::ranges::any_of(names, [&](const auto& name) { return name.starts_with(cli); }))
      mount_agent_home(mounts_, cli, home_, access_.env, agent_folder(project_, checkout_.ticket));
  }
  mounts_.put(access_.run_dir, run_folder, How::read);
  for (const char* kind : {"attachments", "logs"})
    mounts_.put(project_.state / kind / checkout_.ticket.text, fs::path("/run/billhook") / kind, How::read);
}

void View::choose_variables() {
  const auto& config = project_.config;
  const bool bedrock = access_.env.contains("CLAUDE_CODE_USE_BEDROCK") || !sys::env("CLAUDE_CODE_USE_BEDROCK").empty();
  auto starts = access_.engine.empty() ? Strings{} : provider_variables(access_.engine, bedrock);
  for (const auto& registry : registries()) {
    if (contains(config.sandbox.registries, registry.name))
      starts.insert(starts.end(), registry.variables.begin(), registry.variables.end());
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    const bool is_named = contains(config.sandbox.variables, name) || contains(config.secrets.mask, name) ||
                          contains(access_.variables, name) ||
                          std::ranges::any_of(starts, [&](const auto& start) { return name.starts_with(start); });
    if (!is_named && looks_secret(name, sys::env(name.c_str()))) withheld_.push_back(name);
  }
}

sys::Spawn View::confine(sys::Spawn spawn) const {
  const auto& config = project_.config.sandbox;
  // bubblewrap's own environment can be read inside, so it is not given what is withheld.
  for (const auto& name : withheld_) spawn.env.try_emplace(name);
  for (const char* name : cache_variables) {
    if (!contains(config.variables, name)) spawn.env.try_emplace(name);
  }
  spawn.env[relayed_variable].reset();
  spawn.env[socket_variable] = access_.run_dir.empty() ? std::nullopt : std::optional(fs::path(run_folder) / "socket");
  spawn.env[sandbox_variable] = "1";
  spawn.env["BILLHOOK_WT"] = cwd_;
  spawn.env["BILLHOOK_MAIN"] = access_.purpose == Purpose::set_up ? detail::main_folder : project_.repo.main;
  if (inside_ != project_.repo.main) redirect_python(spawn.env);
  if (reaches_container_daemon()) spawn.env["COMPOSE_PROJECT_NAME"] = "billhook-" + digest(checkout_.path.native());

  // bubblewrap would die of the signal that asks its child to stop, and take the child with it.
  Strings line{"env",
               "--ignore-signal=INT,TERM",
               "bwrap",
               "--die-with-parent",
               "--unshare-pid",
               "--unshare-ipc",
               "--cap-drop",
               "ALL",
               "--ro-bind",
               "/",
               "/",
               "--dev",
               "/dev",
               "--proc",
               "/proc"};
  if (access_.is_isolated || !(access_.engine.empty() ? config.network : config.agent_network.value_or(config.network)))
    line.emplace_back("--unshare-net");
  std::ranges::copy(mounts_.arguments(overlays_), std::back_inserter(line));
  line.insert(line.end(), {"--chdir", cwd_, "--", "env", "--default-signal=INT,TERM"});
  spawn.argv.insert(spawn.argv.begin(), line.begin(), line.end());
  return spawn;
}

void redirect_python(sys::Env& env) {
  const auto paths = sys::env("PYTHONPATH");
  env["PYTHONPATH"] = (sys::share_dir() / "python").string() + (paths.empty() ? "" : ":" + paths);
  if (!active_environments().empty())
    env["PATH"] = fmt::format("{}:{}", sys::share_dir() / "python/bin", sys::env("PATH"));
}

void open_socket(const fs::path& dir, const fs::path& run_dir, sys::Env env, bool only_spending) {
  env[relayed_variable] = "1";
  sys::start_relay(run_dir / "socket", [&](Strings argv) -> sys::Spawn {
    if (argv.empty() || ((only_spending || !contains(relayed_commands, argv.front())) && argv.front() != "budget-run"))
      fail("that command cannot be used inside the sandbox");
    argv.front() = sys::bin_dir() / argv.front();
    return {.argv = argv, .dir = dir, .env = env, .trusted = true};  // To mask a secret, it must know it.
  });
}

}  // namespace billhook::sandbox
