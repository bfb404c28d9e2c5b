#pragma once
#include <array>
#include <billhook/core/text.hpp>

namespace billhook {

/// The last three are derived, never stored, and so cannot go stale.
enum class Status : std::uint8_t {
  ready,
  review,
  waiting,
  failed,
  held,
  draft,
  done,
  dropped,
  active,
  blocked,
  deferred
};

constexpr std::array<std::string_view, 11> status_names{"ready", "review",  "waiting", "failed",  "held",    "draft",
                                                        "done",  "dropped", "active",  "blocked", "deferred"};

inline std::string to_string(Status status) { return std::string(status_names.at(static_cast<std::size_t>(status))); }
inline Status parse_status(std::string_view word) { return parse_name<Status>(word, status_names, "a status"); }

constexpr bool is_closed(Status status) { return status == Status::done || status == Status::dropped; }
constexpr bool is_derived(Status status) { return status >= Status::active; }

}  // namespace billhook

template <>
struct fmt::formatter<billhook::Status> : billhook::SpelledFormatter {};
