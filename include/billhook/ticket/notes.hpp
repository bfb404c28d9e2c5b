#pragma once
#include <billhook/core/halt.hpp>
#include <billhook/store/project.hpp>

namespace billhook::ticket {

constexpr std::size_t max_note_bytes = std::size_t{1} << 20U;

struct Note {
  /// Or "say": for a live agent too. Or "evidence": why an attempt fell short. Or "review": what a person wants
  /// changed. Or "question", "answer", or a handoff's "summary", "criterion" or "artifact".
  std::string kind = "note";
  std::string author;
  std::string text;
  fs::path attachment;
  Time at = now();
  std::string source = "person";  ///< Or "agent", or "outsider" for what was imported. A prompt says which.
};
void to_json(Json& json, const Note& note);

/// What the next attempt is told of a halt: its message, and the end of its log unless that is a run's own.
std::string evidence_of(const Halt& halt);

void add_note(Transaction& tx, const TicketId& id, const Note& note);

/// Oldest first.
std::vector<Note> notes(Project& project, const TicketId& id);

/// The number of its latest note; 0 if it has none.
std::int64_t last_note(Project& project, const TicketId& id);

/// What was said to the ticket's agent after the note numbered `seq`, by number.
std::map<std::int64_t, std::string> said_since(Project& project, const TicketId& id, std::int64_t seq);

/// Copies `file` into the store's folder, where it outlives the original, and returns the copy.
fs::path keep_attachment(Project& project, const TicketId& id, const fs::path& file);

}  // namespace billhook::ticket
