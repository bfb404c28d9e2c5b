#pragma once
// What Billhook writes on a tracker.
#include <billhook/store/runs_table.hpp>
#include <billhook/sys/secret_forms.hpp>
#include <billhook/sys/secrets.hpp>
#include <billhook/ticket/notes.hpp>
#include <billhook/ticket/question.hpp>
#include <billhook/ticket/tickets.hpp>
#include <billhook/tracker/defuse.hpp>
#include <billhook/worktree/worktrees.hpp>

namespace billhook::tracker {

constexpr std::size_t max_outgoing_bytes = 30000;

/// All text goes out through this: with no secret, nothing that can act, and the project's paths made relative.
inline std::string outgoing(const Project& project, std::string text, std::size_t bytes = max_outgoing_bytes) {
  for (const auto& folder : {project.state, worktree::root(project), project.repo.main}) {
    const auto prefix = folder.string() + "/";
    std::string rest;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = text.find(prefix, done)) != std::string::npos; done = at + prefix.size())
      rest.append(text, done, at - done);
    text = rest.append(text, done);
  }
  std::erase_if(text,
                [](char c) { return c == '\r' || c == '\0'; });  // Before masking, since it could join a secret up.
  return clip(defuse(clip(sys::without_secrets(text), bytes)), bytes - 3);
}

/// What the ticket's agents last said of their work.
inline std::string summary_of(Project& project, const Ticket& ticket) {
  std::optional<Time> last_run;
  for (const auto& run : store::runs::of_ticket(project.db, ticket.id)) {
    if (run.role == ticket.writer) last_run = std::max(last_run, std::optional(run.started));
  }
  Strings parts;
  for (const auto& note : ticket::notes(project, ticket.id)) {
    if (note.kind == "summary" && note.at >= last_run) parts.emplace_back(trim(note.text));
  }
  if (const std::string words(trim(ticket.get<result::Agent>().summary)); !words.empty() && !contains(parts, words))
    parts.push_back(words);
  return clip(fmt::to_string(fmt::join(parts, "\n\n")), 6000);
}

inline std::string cost_of(Project& project, const Ticket& ticket) {
  const auto runs = std::ssize(store::runs::of_ticket(project.db, ticket.id));
  return fmt::format("Cost: {} in {}.", ticket.spent, counted(runs, "run"));
}

/// The comment that tells an issue where its ticket stands.
inline std::string news_of(Project& project, const Ticket& ticket) {
  const auto pull = ticket.get<result::Pull>();
  const bool merged = pull.state == result::Pull::State::merged;
  const auto landed = ticket.find<result::Land>();
  std::string text;
  if (const auto stored = ticket.find<result::Question>(); stored && ticket.stored == Status::waiting) {
    const auto& asked = *stored;
    text = fmt::format("Billhook has a question.\n\n{}\n\n", asked.text);
    for (std::size_t i = 0; i < asked.choices.size(); ++i) text += fmt::format("{}. {}\n", i + 1, asked.choices[i]);
    text +=
        asked.secret.empty()
            ? "\nAn approver's next comment answers it."
            : fmt::format("\nDo not post the secret. Set {} where Billhook runs, and then comment here.", asked.secret);
  } else if (ticket.stored == Status::review) {
    text =
        pull.state == result::Pull::State::open ? "This is ready for review: " + pull.url : "This is ready for review.";
  } else if (ticket.stored == Status::done) {
    text = merged ? "This is done, and merged: " + pull.url : "This is done.";
    if (landed && !merged) text += fmt::format(" It landed on {} as {}.", landed->base, landed->sha);
  } else {
    const auto* what = ticket.stored == Status::failed    ? "is out of attempts"
                       : ticket.stored == Status::dropped ? "has given this up"
                                                          : "has stopped";
    text = fmt::format("Billhook {}{}{}", what, ticket.why.reason.empty() ? "." : ": ", clip(ticket.why.reason, 4000));
  }
  const bool sums_up =
      ticket.stored != Status::draft && (ticket.stored != Status::done || !ticket.find<result::Pull>());
  if (const auto summary = sums_up ? summary_of(project, ticket) : ""; !summary.empty()) text += "\n\n" + summary;
  return text + "\n\n" + cost_of(project, ticket);
}

}  // namespace billhook::tracker
