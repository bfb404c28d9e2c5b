#pragma once
#include <billhook/gate/steps.hpp>
#include <billhook/ticket/job.hpp>
#include <billhook/ticket/notes.hpp>

namespace billhook::agent {

constexpr std::size_t max_history_bytes = 32768;

/// `text` between fences that nothing in it can close.
inline std::string fenced(std::string_view text) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  return fmt::format("{0}\n{1}\n{0}\n", std::string(longest + 1, '`'), trim(text));
}

namespace detail {

/// The newest notes that fit, oldest first.
inline std::string notes_section(const std::vector<ticket::Note>& notes) {
  std::string text;
  for (auto note = notes.rbegin(); note != notes.rend() && text.size() < max_history_bytes; ++note) {
    if (note->kind == "evidence") continue;
    const auto attached = note->attachment.empty() ? "" : fmt::format("Attached: {}\n", note->attachment);
    text.insert(0, fmt::format("\nFrom {}, {}:\n{}{}", note->author, to_string(note->at),
                               note->text.empty() ? "" : fenced(clip(note->text, max_history_bytes)), attached));
  }
  return text.empty() ? "" : "\n## Notes\n" + text;
}

/// Why the last attempt fell short, whether or not it has been handed off yet.
inline std::string evidence_section(const Ticket& ticket, const std::vector<ticket::Note>& notes) {
  const auto stored = halt_of(parse_json(ticket.results));
  const auto noted =
      std::find_if(notes.rbegin(), notes.rend(), [](const auto& note) { return note.kind == "evidence"; });
  const bool fresh = stored && stored->kind == Kind::again;
  if (!fresh && noted == notes.rend()) return {};
  return "\n## The last attempt fell short\n\nIts work is still in the worktree. Go on from there, and mend this:\n\n" +
         fenced(fresh ? ticket::evidence_of(*stored) : noted->text);
}

}  // namespace detail

/// What the job's agent is told.
inline std::string prompt_for(const Job& job) {
  const auto file = sys::share_dir() / "prompts/dev.md";
  const auto brief = sys::read_file(file);
  if (!brief) fail("{} is missing; install Billhook again", file);
  auto text = fmt::format("{}\n# Ticket {}: {}\n", *brief, job.id(), job.title());
  if (const auto body = job.body(); !trim(body).empty())
    text += fmt::format("\n{}{}", body, body.ends_with('\n') ? "" : "\n");
  if (const auto commands = gate::commands_for(job.project, job.ticket); !commands.empty()) {
    text += "\n## The gate\n\nYour work counts only when this passes:\n\n" + fenced(terminated(commands, '\n'));
  }
  const auto notes = ticket::notes(job.project, job.id());
  return text + detail::notes_section(notes) + detail::evidence_section(job.ticket, notes);
}

}  // namespace billhook::agent
