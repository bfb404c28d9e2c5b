#pragma once
// Reading [tracker] and [pr].
#include <billhook/config/config.hpp>
#include <billhook/config/table.hpp>
#include <billhook/core/id.hpp>

namespace billhook::config::detail {

/// No message here repeats the value, which may be a secret that was put in the wrong place.
inline void read_service(Table& table, Service& service) {
  table.field("kind", service.kind, [&] {
    service.kind = lower(trim(service.kind));
    if (!is_safe_name(service.kind)) fail("give a plug-in's name, like \"github\"");
  });
  table.field("url", service.url, [&] {
    auto& url = service.url = trim(service.url);
    url.erase(url.find_last_not_of('/') + 1);
    if (!lower(url).starts_with("https://") && !lower(url).starts_with("http://"))
      fail("give the site's address, like \"https://git.example.com\"");
    if (contains(url, '@')) fail("leave the user and the token out of it; token_env names the token's variable");
  });
  table.field("project", service.project, [&] { service.project = trim(service.project); });
  table.field("user", service.user);
  table.field("token_env", service.token_env, [&] {
    auto& name = service.token_env;
    if (name.starts_with('$')) name.erase(0, 1);
    const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || !std::ranges::all_of(name, allowed)) fail("give the name of a variable, like \"BOT_TOKEN\"");
  });
  table.field("token_command", service.token_command);
  table.field("approvers", service.approvers, [&] {
    for (auto& name : service.approvers) name = trim(name).substr(trim(name).starts_with('@') ? 1 : 0);
    if (service.approvers.empty() || contains(service.approvers, ""))
      fail("name someone, or leave the key out to trust all who may write to the project");
  });
}

inline void read_tracker(Table& table, Tracker& tracker) {
  tracker.enabled = true;
  read_service(table, tracker);
  table.field("enabled", tracker.enabled);
  table.field("label", tracker.label, [&] {
    tracker.label = trim(tracker.label);
    if (tracker.label.empty()) fail("give the label that hands an issue to Billhook");
  });
  table.field("interval", tracker.interval);
  table.field("full_interval", tracker.full_interval);
  table.field("timeout", tracker.timeout, [&] {
    if (tracker.timeout < 1s) fail("give a second or more");
  });
}

inline void read_pull_requests(Table& table, PullRequests& pr) {
  read_service(table, pr);
  table.field("draft", pr.draft);
  table.field("remote", pr.remote, [&] {
    if (!is_safe_name(pr.remote)) fail("give the name of a remote; git remote lists them");
  });
  table.field("template", pr.body_template);
  std::string merge;
  table.field("merge", merge,
              [&] { pr.merge = parse_name<Land::Method>(merge, Land::method_names, "a way to merge"); });
}

}  // namespace billhook::config::detail
