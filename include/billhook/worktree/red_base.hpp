#pragma once
// A base that fails its own gate. It stays red until it moves, the gate's settings change, or an hour has passed; then
// it is suspect, until it has passed.
#include <billhook/worktree/base.hpp>

namespace billhook::worktree {

constexpr HaltCode base_red{"base-red", Kind::later, "the base fails the gate by itself"};

/// Set by job-each for the tickets that it was given by id.
constexpr const char* named_variable = "BILLHOOK_NAMED";

/// The log of the failure, while `commit` is red.
std::optional<std::string> red_log(Project& project, const Sha& commit);

bool was_red(Project& project, const Sha& commit);

/// The tip of `base`, if that or a commit before it has failed and none has passed since.
std::optional<Sha> suspect_tip(Project& project, const std::string& base);

void mark_red(Transaction& tx, const Sha& commit, const std::string& log);
void mark_green(Project& project, const Sha& commit);

/// The ticket that finds a red base may be there to fix it, so it has one more run.
void give_one_more_run(Transaction& tx, const Sha& commit, const TicketId& id);
void end_one_more_run(Transaction& tx, const TicketId& id);

/// Such a ticket neither waits for a red base nor is excused by it.
inline bool may_fix_base(const Ticket& ticket) { return ticket.priority == 0 || !sys::env(named_variable).empty(); }

Halt red_halt(const std::string& base, const std::string& log);

/// The halt of a ticket that would start on `base` now, if there is one.
std::optional<Halt> red_halt_of(Project& project, const std::string& base);

void halt_if_base_red(const Job& job, const std::string& base);

}  // namespace billhook::worktree
