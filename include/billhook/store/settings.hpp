#pragma once
// Single facts that the store keeps by name, and that change. `Project::setting` is for those that never do.
#include <billhook/store/db.hpp>

namespace billhook::store {

inline std::optional<std::string> recall(Db& db, const std::string& name) {
  return db.one<std::string>("SELECT value FROM settings WHERE name = ?1", name);
}

inline void remember(Db& db, const std::string& name, const std::string& value) {
  db.run("INSERT INTO settings VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = ?2", name, value);
}

}  // namespace billhook::store
