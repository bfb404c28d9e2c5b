#pragma once
#include <billhook/core/halt.hpp>
#include <billhook/ticket/ticket.hpp>

namespace billhook::ticket {

constexpr HaltCode bad_setting{"bad-setting", Kind::person,
                               "the ticket names an agent or a branch that does not exist"};

/// Unlike a fault of the configuration, this holds up one ticket only, and would go unseen if it were merely put off.
inline Halt bad_setting_of(const Ticket& ticket, std::string_view flag, const std::string& value) {
  const auto mend = fmt::format("ticket-set --{} none --status ready {}", flag, ticket.id);
  return Halt(bad_setting, fmt::format("its --{} '{}' does not exist; name another, or take it back with {}", flag,
                                       clip(value, 60), mend))
      .with_next(mend);
}

}  // namespace billhook::ticket
