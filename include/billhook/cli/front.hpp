#pragma once
// The commands that `billhook NAME` can run.
#include <billhook/cli/command.hpp>

namespace billhook {

/// The names of the executables that came with this one, engines aside.
inline Strings own_commands() {
  Strings names;
  for (const auto& entry : fs::directory_iterator(sys::bin_dir())) {
    const std::string name = entry.path().filename();
    const bool of_family = std::ranges::any_of(
        std::array{"ticket-", "wt-", "agent-", "budget-", "gate-", "patch-", "job-", "slot-", "handoff", "billhook-"},
        [&](const char* start) { return name.starts_with(start); });
    // The folder may be shared with other programs: ours have a completion beside them, or are all there is.
    const auto completions = sys::bin_dir().parent_path() / "share/fish/vendor_completions.d";
    if (of_family && !name.starts_with("billhook-engine-") &&
        (!sys::present(completions) || sys::present(completions / (name + ".fish"))))
      names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

inline std::string short_name(const std::string& name) {
  return name.starts_with("billhook-") ? name.substr(name.find('-') + 1) : name;
}

inline std::string command_index() {
  std::vector<Strings> rows;
  for (const auto& name : own_commands()) {
    const auto summary =
        text_of(parse_json(sys::capture({.argv = {sys::bin_dir() / name, "--describe"}}).out), "summary");
    if (!summary.empty()) rows.push_back({"  " + short_name(name), summary});
  }
  std::ranges::stable_partition(rows, [](const Strings& row) { return !contains(row[0], '-'); });
  return fmt::format(
      "usage: billhook [-C DIR] COMMAND [ARGUMENT...]\n\n{}\nStart with billhook init; billhook(7) has the ideas.\n",
      table_text(rows));
}

/// The executable for `billhook NAME`: billhook-NAME on PATH, or one of Billhook's own.
inline fs::path find_command(const std::string& name) {
  if (const auto found = is_safe_name(name) ? sys::which("billhook-" + name) : std::nullopt) return *found;
  auto names = own_commands();
  if (contains(names, name)) return sys::bin_dir() / name;
  std::ranges::transform(names, names.begin(), short_name);
  fail("there is no command '{}'; the nearest is '{}', and billhook alone lists them", clip(name, 40),
       nearest(name, names));
}

}  // namespace billhook
