#pragma once
// Reading store and [fleet].
#include <billhook/config/config.hpp>
#include <billhook/config/table.hpp>
#include <billhook/core/id.hpp>

namespace billhook::config::detail {

/// No message here repeats the value, which may hold a password.
inline void check_store(std::string& url) {
  url = trim(url);
  const auto scheme = url.find("://");
  if (lower(url) == "sqlite") url.clear();
  if (url.empty()) return;
  if (scheme == std::string::npos || !contains(Strings{"postgres", "postgresql"}, lower(url.substr(0, scheme))))
    fail(R"(give a URL like "postgres://db.example.com/billhook", or "sqlite")");
  url.replace(0, scheme, lower(url.substr(0, scheme)));
  const auto rest = url.substr(scheme + 3);
  const auto login = rest.substr(0, contains(rest, '@') ? rest.find('@') : 0);
  if ((contains(login, ':') && !(contains(login, '?') && contains(login, '='))) ||
      lower(rest).find("password=") != std::string::npos)
    fail("leave the password out of the URL; put it in ~/.pgpass or PGPASSWORD");
}

inline void read_fleet(Table& table, Fleet& fleet) {
  table.field("repository", fleet.repository, [&] {
    auto& name = fleet.repository = lower(trim(fleet.repository));
    std::ranges::replace(name, '-', '_');
    if (name.size() > 40 || !is_safe_name(name) || contains(name, '.')) fail("give up to 40 of a-z, 0-9, - and _");
  });
  table.field("machine", fleet.machine, [&] {
    if (!is_safe_name(fleet.machine)) fail("give a name of A-Za-z0-9._-, like a host's");
  });
  table.field("labels", fleet.labels);
  table.field("checkpoint", fleet.checkpoint, [&] {
    if (fleet.checkpoint < 1s) fail("give a second or more");
  });
  table.field("patience", fleet.patience);
}

}  // namespace billhook::config::detail
