#pragma once
#include <array>
#include <string_view>

namespace billhook {

/// Every event that the log records and a `[hook]` can name. A change of status is named for the new status.
constexpr auto event_names = std::to_array<std::string_view>(
    {"added",       "changed",   "note",    "claimed",    "released",  "stage",  "halted",     "handoff",
     "ready",       "review",    "waiting", "failed",     "held",      "draft",  "done",       "dropped",
     "run-started", "run-ended", "charged", "budget-low", "landed",    "flaky",  "base-red",   "approved",
     "salvaged",    "quiet",     "paused",  "resumed",    "pr-opened", "merged", "sync-failed"});

}  // namespace billhook
