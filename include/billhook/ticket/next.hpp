#pragma once
#include <billhook/ticket/filter.hpp>
#include <billhook/ticket/job.hpp>

namespace billhook::ticket {

/// Claims the best ready ticket, and returns its record; none if there is none. Choosing and claiming are one
/// transaction.
inline std::vector<Json> claim_next(Project& project, const Filter& filter) {
  std::vector<Json> records;
  project.transact([&] {
    poll(project, filter, [&](const Ticket& ticket) {
      if (project.db.one<bool>("SELECT 1 FROM intents WHERE ticket = ?1", ticket.id)) return true;
      const auto token = claim(project, ticket, {}, Holder::nobody, true);
      refresh(records.emplace_back(Json::object()), load(project, ticket.id), token);
      return false;
    });
  });
  return records;
}

}  // namespace billhook::ticket
