#pragma once
#include <billhook/ticket/setting.hpp>

namespace billhook::ticket {

Halt bad_setting_of(const Ticket& ticket, std::string_view flag, const std::string& value) {
  const auto fix = fmt::format("ticket-set --{} none --status ready {}", flag, ticket.id);
  return Halt(bad_setting, fmt::format("its --{} '{}' does not exist; name another, or take it back with {}", flag,
                                       clip(value, 60), fix))
      .with_next(fix);
}

}  // namespace billhook::ticket
