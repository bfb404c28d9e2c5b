#pragma once
#include <map>
#include <billhook/git/commits.hpp>
#include <billhook/store/runs_table.hpp>
#include <billhook/sys/secrets.hpp>
#include <billhook/ticket/notes.hpp>
#include <billhook/ticket/tickets.hpp>
#include <billhook/worktree/wording.hpp>
#include <billhook/worktree/worktrees.hpp>

namespace billhook::worktree {
namespace detail {

using Slots = std::map<std::string, std::string, std::less<>>;

/// What is put in a slot stays text. The settings were checked when they were read.
inline std::string filled(std::string_view form, Slots& slots) {
  std::string text;
  for (std::size_t at = 0; (at = form.find("{{")) != std::string::npos;) {
    const auto end = std::min(form.find("}}", at), form.size());
    text.append(form.substr(0, at)).append(slots[std::string(form.substr(at + 2, end - at - 2))]);
    form.remove_prefix(std::min(end + 2, form.size()));
  }
  return text.append(form);
}

inline std::vector<store::Run> writing_runs(const Job& job) {
  auto runs = store::runs::of_ticket(job.project.db, job.id());
  std::erase_if(runs, [&](const store::Run& run) { return run.agent.empty() || !job.project.config.writes(run.role); });
  return runs;
}

/// An agent goes by its CLI, where the engine says which that is.
inline Slots slots_for(const Job& job, const store::Run& run) {
  const bool is_generic = run.engine == "command" || run.engine == "acp";
  return {{"id", job.id().text},
          {"issue", first_line(job.ticket.get<result::Issue>().url)},
          {"agent", first_line(is_generic ? run.agent : run.engine)},
          {"model", first_line(run.model)}};
}

/// The last run's summary, with none of this machine's paths.
inline std::string summary_for(const Job& job) {
  const auto ticket = ticket::load(job.project, job.id());
  auto summary = ticket.get<result::Agent>().summary;
  const auto runs = writing_runs(job);
  if (runs.empty() || runs.back().id != ticket.get<result::Agent>().run) summary.clear();
  for (const auto& note : ticket::notes(job.project, job.id())) {
    if (note.kind == "summary" && note.source == "agent" && !runs.empty() && note.at >= runs.back().started)
      summary = note.text;
  }
  for (const auto& folder : {root(job.project) / job.id().text, job.project.repo.main}) {
    const auto prefix = folder.string() + "/";
    for (std::size_t at = 0; (at = summary.find(prefix, at)) != std::string::npos;) summary.erase(at, prefix.size());
  }
  return printable(clip(sys::masked(summary), 8000), "\n\t\r");
}

}  // namespace detail

void check_message(std::string_view text) {
  if (trim(text).empty()) fail("the commit message is empty; give it a subject");
  if (text.size() > max_message_bytes) fail("the commit message is over {} KiB; shorten it", max_message_bytes >> 10U);
}

void add_trailers(const Job& job, git::Message& message) {
  const bool reverts = job.ticket.key.value_or("").starts_with("revert:");
  for (const auto& paragraph : reverts ? git::parse_message(job.ticket.body).body : Strings{}) {
    if (paragraph.starts_with("This reverts commit ") && message.prose().find(paragraph) == std::string::npos)
      message.body.push_back(paragraph);
  }
  auto runs = detail::writing_runs(job);
  if (runs.empty()) runs.emplace_back();
  for (const auto& form : job.project.config.commit.trailers) {
    for (const auto& run : runs) {
      auto slots = detail::slots_for(job, run);
      detail::Slots none;
      // One whose slots are all empty has nothing to say.
      if (const auto text = detail::filled(form, slots); text == form || text != detail::filled(form, none))
        message.add_trailer(std::string(trim(text)));
    }
  }
}

void sign_off(const Project& project, git::Message& message) {
  if (!project.config.commit.sign_off) return;
  const auto identity = project.git.line({"var", "GIT_COMMITTER_IDENT"});
  message.add_trailer("Signed-off-by: " + identity.substr(0, identity.rfind('>') + 1));
}

git::Message completed(const Job& job, git::Message message) {
  add_trailers(job, message);
  message.add_trailer(trailer_of(job.id()));
  sign_off(job.project, message);
  return git::without_secrets(message);
}

git::Message composed_message(const Job& job, const std::string& subject) {
  const auto runs = detail::writing_runs(job);
  auto slots = detail::slots_for(job, runs.empty() ? store::Run{} : runs.back());
  slots["subject"] = subject;
  // The mark keeps the end of a summary from being read as trailers.
  constexpr std::string_view mark = "\n\1";
  const auto body = git::wrapped(detail::summary_for(job));
  slots["body"] = body.empty() ? "" : fmt::format("{}{}", fmt::join(body, "\n\n"), mark);
  auto message = git::parse_message(detail::filled(job.project.config.commit.form, slots));
  const auto unmark = [&](std::string& text) {
    for (std::size_t at = 0; (at = text.find(mark)) != std::string::npos;) text.erase(at, mark.size());
  };
  unmark(message.subject);
  std::ranges::for_each(message.body, unmark);
  return message;
}

}  // namespace billhook::worktree
