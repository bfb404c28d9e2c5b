#pragma once
// Billhook's end of the pipe to a tracker plug-in.
#include <csignal>
#include <deque>
#include <sys/wait.h>
#include <billhook/store/project.hpp>
#include <billhook/sys/capped.hpp>
#include <billhook/sys/lines.hpp>
#include <billhook/sys/process.hpp>
#include <billhook/sys/secrets.hpp>
#include <billhook/sys/signal.hpp>
#include <billhook/tracker/endpoint.hpp>
#include <billhook/tracker/protocol.hpp>

namespace billhook::tracker {

/// Whether only a change of settings will fix it.
constexpr bool is_misconfigured(Cause cause) {
  return cause == Cause::url || cause == Cause::token || cause == Cause::project || cause == Cause::label;
}

inline std::string origin_of(const Project& project) { return project.git.config("remote.origin.url"); }

/// It starts with the first request. Whatever goes wrong with the service, or with the plug-in, is a Fault.
class Plugin {
 public:
  using OnIssue = std::function<void(Issue)>;

  /// `meanwhile` is called before each request, and now and then while one takes long.
  Plugin(
      const Project& project, Endpoint endpoint, std::function<void()> meanwhile = [] {})
      : at(std::move(endpoint)), project_(project), meanwhile_(std::move(meanwhile)) {}
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin() { stop(); }

  const Endpoint at;

  template <class Request>
  typename Request::Reply ask(const Request& request, const OnIssue& on_issue = {}) {
    return understood<typename Request::Reply>(send(Request::op, to_wire(request), on_issue));
  }

  Json send(std::string_view op, const Json& request, const OnIssue& on_issue = {}) {
    connect();
    return exchange(op, request, on_issue);
  }

  /// From here on the token is masked, wherever it came from.
  void connect() {
    if (pid_ != 0) return;
    const auto program = sys::which(at.program(), sys::env("PATH") + ":" + sys::bin_dir().string());
    if (!program) fail("there is no {} on PATH; install it, or correct {}.kind", at.program(), at.table);
    const Hello hello{.url = at.url,
                      .project = at.project,
                      .label = at.label,
                      .user = at.user,
                      .token = find_token(),
                      .timeout = static_cast<int>(project_.config.tracker.timeout / 1s)};
    sys::declare_secret_value(hello.token);

    auto requests = sys::make_pipe();
    auto replies = sys::make_pipe();
    errors_ = sys::CappedFile();
    pid_ = sys::start({{*program}, project_.repo.main, {}, requests.read.get(), replies.write.get(), errors_.fd()});
    requests_ = std::move(requests.write);
    replies_ = std::move(replies.read);
    requests.read.close();
    replies.write.close();
    try {
      exchange(Hello::op, to_wire(hello), {});
    } catch (const Fault&) {
      stop();
      throw;
    }
  }

 private:
  std::string find_token() const {
    if (!at.token_command.empty()) {
      const auto ran = sys::capture(
          {.argv = sys::shell(at.token_command), .dir = project_.repo.main, .chatty = true, .trusted = true}, {},
          project_.config.tracker.timeout);
      if (ran.exit.ok() && !first_line(ran.out).empty()) return first_line(without_bom(ran.out));
      throw fault(Cause::token,
                  fmt::format("{}.token_command {}", at.table,
                              ran.late ? "ran past tracker.timeout" : ran.exit.text() + ", with no token"));
    }
    for (const auto& name : at.variables) {
      if (auto token = first_line(sys::env(name.c_str())); !token.empty()) return token;
    }
    if (at.variables.empty()) return {};
    const auto is_lower = [](unsigned char c) { return std::islower(c) != 0; };  // As a token that was pasted in has.
    throw fault(Cause::token, std::ranges::any_of(at.token_env, is_lower)
                                  ? "the variable that token_env names is not set"
                                  : fmt::format("there is no token in {}", fmt::join(at.variables, " or ")));
  }

  Json exchange(std::string_view op, Json request, const OnIssue& on_issue) {
    meanwhile_();
    request["op"] = op;
    try {
      sys::write_all(requests_.get(), dump(request) + "\n");
    } catch (const sys::BrokenPipe&) {  // NOLINT(bugprone-empty-catch): what it said last tells more.
    }
    for (;;) {
      const auto line = next_line();
      const auto reply = parse_json(line);
      if (reply.contains("ok")) return reply.at("ok");
      if (reply.contains("error")) {
        const auto given = understood<Fault>(reply.at("error"));
        throw fault(given.cause, given.message, given.retry_at);
      }
      if (!reply.contains("issue") || !on_issue) broken(fmt::format("answered {} with '{}'", op, clip(line, 80)));
      on_issue(understood<Issue>(reply.at("issue")));
    }
  }

  /// One answer may take the plug-in several requests, and short waits for a rate limit.
  std::string next_line() {
    const auto patience = project_.config.tracker.timeout * 10;
    for (const auto deadline = steady_now() + patience; lines_.empty();) {
      if (steady_now() > deadline) broken(fmt::format("was silent for {}", to_string(patience)));
      const bool ready = !sys::doze(1s, {replies_.get()}).empty();
      errors_.trim();
      sys::stop_if_interrupted();
      meanwhile_();
      if (!ready) continue;
      const auto bytes = sys::read_some(replies_.get());
      cutter_.feed(bytes, [&](std::string line) {
        if (!trim(line).empty()) lines_.push_back(std::move(line));
      });
      if (!bytes.empty() || !lines_.empty()) continue;
      const auto said = split(errors_.text(), '\n');
      broken("ended without an answer" + (said.empty() ? "" : ": " + said.back()));
    }
    auto line = std::move(lines_.front());
    lines_.pop_front();
    return line;
  }

  template <class T>
  T understood(const Json& json) {
    try {
      return from_wire<T>(json);
    } catch (const Trouble& error) {
      broken(fmt::format("broke the protocol: {}", error.what()));
    }
  }

  [[noreturn]] void broken(const std::string& what) {
    stop();
    throw fault(Cause::down, fmt::format("{} {}", at.program(), what));
  }

  Fault fault(Cause cause, const std::string& what, std::optional<Time> retry_at = {}) const {
    auto message = fmt::format("{}: {}", at.name(), clip(first_line(sys::masked(what)), 400));
    const auto key = cause == Cause::token ? "token_env" : names_of(cause).at(static_cast<std::size_t>(cause));
    if (is_misconfigured(cause))
      message +=
          fmt::format(" (wrong {}; see {}.{} in billhook.toml)", cause == Cause::token ? "token" : key, at.table, key);
    if (cause == Cause::limited && !retry_at) retry_at = now() + 1min;
    return {cause, message, retry_at};
  }

  void stop() {
    if (pid_ == 0) return;
    requests_.close();
    replies_.close();
    for (const auto deadline = steady_now() + 1s; ::waitpid(pid_, nullptr, WNOHANG) == 0; sys::doze(50ms)) {
      if (steady_now() > deadline) ::kill(-pid_, SIGKILL);
    }
    pid_ = 0;
    lines_.clear();
    cutter_ = {};
  }

  const Project& project_;
  std::function<void()> meanwhile_;
  pid_t pid_ = 0;
  sys::Fd requests_;
  sys::Fd replies_;
  sys::CappedFile errors_;
  sys::Lines cutter_;
  std::deque<std::string> lines_;
};

/// Who may command an agent: those that are listed, or if none are, those whom the service trusts.
class Approvers {
 public:
  explicit Approvers(Plugin& plugin) : plugin_(plugin) {}

  bool operator()(const Person& person) {
    if (!person.known()) return false;
    if (const auto& listed = plugin_.at.approvers; !listed.empty())
      return std::ranges::any_of(listed, [&](const auto& name) {
        return lower(name) == lower(person.name) || lower(name) == lower(person.id);
      });
    const auto who = std::pair(person.id, person.name);
    if (!known_.contains(who)) known_.emplace(who, plugin_.ask(Trust{person}).trusted);
    return known_.at(who);
  }

 private:
  Plugin& plugin_;
  std::map<std::pair<std::string, std::string>, bool> known_;
};

}  // namespace billhook::tracker
