#pragma once
// Which service a project uses: what the configuration says, and for the rest what its remote suggests.
#include <billhook/config/config.hpp>
#include <billhook/core/error.hpp>
#include <billhook/core/text.hpp>

namespace billhook::tracker {

/// A remote's URL as a browser would have it.
struct Address {
  std::string site;  ///< Scheme and host; empty for a path on this machine.
  std::string host;
  std::string path;  ///< Without ".git", and with no "/" at either end.
};

inline Address address_of(std::string_view remote) {
  remote = trim(remote);
  const auto mark = remote.find("://");
  const bool scp = mark == std::string_view::npos;
  const auto scheme = scp ? "ssh" : lower(remote.substr(0, mark));
  if (scheme == "file" || (scp && remote.find(':') >= remote.find('/'))) return {};
  if (!scp) remote.remove_prefix(mark + 3);

  const auto end = std::min(remote.find(scp ? ':' : '/'), remote.size());
  const auto authority = lower(remote.substr(0, end).substr(remote.substr(0, end).rfind('@') + 1));
  Address found{.host = authority.substr(0, authority.ends_with(']') ? std::string::npos : authority.rfind(':'))};
  if (found.host == "ssh.github.com" || found.host == "altssh.gitlab.com")
    found.host.erase(0, found.host.find('.') + 1);
  found.site = scheme.starts_with("http") ? scheme + "://" + authority : "https://" + found.host;
  found.path = fmt::to_string(fmt::join(split(remote.substr(std::min(end + 1, remote.size())), '/'), "/"));
  if (found.path.ends_with(".git")) found.path.resize(found.path.size() - 4);
  return found;
}

/// Empty when the host's name does not tell.
inline std::string kind_at(const std::string& host) {
  if (host.ends_with(".ghe.com")) return "github";
  if (host.ends_with(".atlassian.net")) return "jira";
  if (host == "linear.app" || host == "api.linear.app") return "linear";
  if (host == "codeberg.org") return "forgejo";
  for (const char* kind : {"github", "gitlab", "gitea", "forgejo"}) {
    if (host.find(kind) != std::string::npos) return kind;
  }
  return {};
}

inline bool is_forge(std::string_view kind) { return contains(Strings{"github", "gitlab", "gitea", "forgejo"}, kind); }
inline bool lacks_pulls(std::string_view kind) { return kind == "jira" || kind == "linear"; }

/// The project that `remote` names on a service. Only GitLab's have more than two parts.
inline std::string project_at(const Address& remote, const std::string& kind, const std::string& url) {
  const auto root = address_of(url);
  if (!root.path.empty() && remote.path.starts_with(root.path + "/")) return remote.path.substr(root.path.size() + 1);
  const auto parts = split(remote.path, '/');
  return kind == "gitlab" || parts.size() < 2 ? remote.path : parts.end()[-2] + "/" + parts.back();
}

struct Endpoint : config::Service {
  std::string table;  ///< Of billhook.toml, for messages.
  std::string label;
  Strings variables;  ///< Where the token may be, in order.

  std::string program() const { return "billhook-tracker-" + (kind == "forgejo" ? "gitea" : kind); }
  std::string name() const { return project.empty() ? kind : kind + " " + project; }
};

namespace detail {

/// Those of the service's own CLI. A token for github.com goes to no host that was merely inferred.
inline Strings usual_variables(const Endpoint& at, bool url_given) {
  if (at.kind == "gitlab") return {"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"};
  if (at.kind == "gitea") return {"GITEA_TOKEN", "FORGEJO_TOKEN"};
  if (at.kind == "forgejo") return {"FORGEJO_TOKEN", "GITEA_TOKEN"};
  if (at.kind == "jira") return {"JIRA_API_TOKEN"};
  if (at.kind == "linear") return {"LINEAR_API_KEY"};
  if (at.kind != "github") return {};
  const auto host = address_of(at.url).host;
  if (host == "github.com" || host == "api.github.com" || host.ends_with(".ghe.com"))
    return {"GH_TOKEN", "GITHUB_TOKEN"};
  if (!url_given) return {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"};
  return {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"};
}

inline Endpoint infer(const config::Service& given, const std::string& table, std::string_view origin) {
  Endpoint at{given, table};
  const auto remote = address_of(origin);
  const auto require = [&](const std::string& value, const char* key) {
    if (value.empty())
      fail("{0}.{1} cannot be told from the remote 'origin'{2}; set {1} under [{0}] in billhook.toml", table, key,
           origin.empty() ? ", since there is none" : "");
  };
  if (at.kind.empty()) at.kind = kind_at(at.url.empty() ? remote.host : address_of(at.url).host);
  require(at.kind, "kind");
  if (is_forge(at.kind)) {
    if (at.project.empty()) at.project = project_at(remote, at.kind, at.url);
    if (at.url.empty() && !remote.site.empty()) {
      const auto own = project_at(remote, at.kind, "");
      at.url = remote.site + ("/" + remote.path).substr(0, remote.path.size() - own.size());
    }
  }
  if (at.kind == "linear" && at.url.empty()) at.url = "https://linear.app";
  if (is_forge(at.kind) || lacks_pulls(at.kind)) {
    require(at.url, "url");
    require(at.project, "project");
  }
  at.variables = at.token_env.empty() ? usual_variables(at, !given.url.empty()) : Strings{at.token_env};
  return at;
}

}  // namespace detail

/// Where the issues are. `origin` is the remote's URL.
inline Endpoint issues_at(const config::Config& settings, std::string_view origin) {
  auto at = detail::infer(settings.tracker, "tracker", origin);
  at.label = settings.tracker.label;
  return at;
}

/// Where the pull requests are: with the issues, unless [pr] names another service or the tracker has none.
inline Endpoint pulls_at(const config::Config& settings, std::string_view origin) {
  const auto& own = settings.pr;
  if (!settings.tracker.enabled || !own.kind.empty() || !own.url.empty()) return detail::infer(own, "pr", origin);
  auto at = detail::infer(settings.tracker, "tracker", origin);
  if (lacks_pulls(at.kind)) return detail::infer(own, "pr", origin);
  if (!own.project.empty()) at.project = own.project;
  if (!own.approvers.empty()) at.approvers = own.approvers;
  if (!own.token_env.empty() || !own.token_command.empty()) {
    at.token_env = own.token_env;
    at.token_command = own.token_command;
    at.variables = {own.token_env};
    at.table = "pr";
  }
  return at;
}

}  // namespace billhook::tracker
