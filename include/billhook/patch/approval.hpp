#pragma once
// A person's leave for one change to pass the guard.
#include <unistd.h>
#include <billhook/sys/lines.hpp>
#include <billhook/worktree/base.hpp>

namespace billhook::guard {

constexpr HaltCode refused{"guard", Kind::person, "the change has findings that only a person can approve"};

/// The same after a clean rebase, and different after any new commit.
inline std::string change_id(const git::Git& git, const worktree::Span& span) {
  const auto diff = sys::memory_file();
  auto make = git.spawn({"diff-tree", "-r", "-p", "-U0", "--text", "--no-renames", "--ignore-submodules=none",
                         span.fork.text, span.head.text});
  make.out = diff.get();
  if (const auto made = sys::capture(make); !made.exit.ok()) fail("git diff-tree failed: {}", git::complaint(made));
  ::lseek(diff.get(), 0, SEEK_SET);
  const auto content = sys::memory_file();
  sys::each_line(diff.get(), [&](const std::string& line) {
    if (!line.starts_with("index "))
      sys::write_all(content.get(), line.starts_with("@@") ? "@@\n" : line + "\n");  // What a rebase changes.
  });
  ::lseek(content.get(), 0, SEEK_SET);
  auto hash = git.spawn({"hash-object", "--stdin"});
  hash.in = content.get();
  return fmt::format("{}-{}", first_line(sys::capture(hash).out),
                     git.line({"rev-list", "--count", fmt::format("{}..{}", span.fork, span.head)}));
}

inline bool is_approved(Project& project, const worktree::Span& span) {
  const auto approved = text_of(ticket::load(project, span.worktree.ticket).result("approval"), "change");
  return !approved.empty() && approved == change_id(project.git, span);
}

/// A record that names a commit approves that commit or nothing: it is what the person saw.
inline void approve(const Job& job) {
  auto& project = job.project;
  if (job.inside) fail("an agent cannot approve its own work; a person does that");
  const auto span = worktree::span_of(project, job.id());
  if (const auto seen = text_of(member(job.record, "commit"), "sha", span.head.text);
      !job.ask.named && seen != span.head.text) {
    throw Halt(ticket::stale, "its branch has moved since the record was made; look at it again");
  }
  const Json approval{
      {"change", change_id(project.git, span)}, {"sha", span.head}, {"by", owner_name()}, {"at", now()}};
  project.transact([&] {
    ticket::admit(ticket::load(project, job.id()), job.ask, now());
    ticket::store_result(project, job.id(), "approval", approval);
    project.log("approved", job.id(), {{"sha", span.head}, {"by", owner_name()}});
  });
}

}  // namespace billhook::guard
