#pragma once
// Changing a clone's name, or the start of its paths, wherever the store has them. Each may be done twice.
#include <billhook/store/project.hpp>

namespace billhook::store {

/// For a store that only this clone uses. `from` and `to` are folders.
inline void rename_paths(Transaction& tx, const fs::path& from, const fs::path& to) {
  const auto old_start = (from / "").string();
  const auto new_start = (to / "").string();
  for (const auto& [table, column] :
       {std::pair{"runs", "log"}, {"notes", "attachment"}, {"receipts", "log"}, {"red_bases", "log"}})
    tx.run(fmt::format("UPDATE {0} SET {1} = ?2 || substr({1}, length(?1) + 1) WHERE substr({1}, 1, length(?1)) = ?1",
                       table, column),
           old_start, new_start);
  // In JSON and in a sentence, a path starts after a quotation mark or a space.
  const auto escaped = [](const std::string& text) { return dump(text).substr(1, dump(text).size() - 2); };
  for (const auto& [table, column] : {std::pair{"tickets", "results"}, {"tickets", "reason"}}) {
    for (const char* before : {"\"", " "})
      tx.run(fmt::format("UPDATE {0} SET {1} = replace({1}, ?1, ?2) WHERE instr({1}, ?1) > 0", table, column),
             before + escaped(old_start), before + escaped(new_start));
  }
}

/// For a store that machines share.
inline void rename_machine(Transaction& tx, const MachineId& from, const MachineId& to) {
  for (const char* table : {"claims", "intents", "runs", "worktrees", "made", "files"})
    tx.run(fmt::format("UPDATE {} SET machine = ?2 WHERE machine = ?1", table), from, to);
  tx.run("DELETE FROM machines WHERE name = ?1", from);
  tx.run("UPDATE tickets SET results = replace(results, ?1, ?2) WHERE strpos(results, ?1) > 0", dump(from), dump(to));
}

}  // namespace billhook::store
