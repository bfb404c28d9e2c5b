#pragma once
// Reading commits, and making their like.
#include <billhook/git/git.hpp>
#include <billhook/git/message.hpp>

namespace billhook::git {

struct Commit {
  Sha sha;
  Sha tree;
  std::vector<Sha> parents;
  std::string author;
  std::string email;
  std::string date;
  Message message;

  bool is_merge() const { return parents.size() > 1; }
};

/// Those that `head` has and none of `others`, parents first. One of `others` may be empty, or unknown here.
std::vector<Commit> commits_of(const Git& git, const Sha& head, const std::vector<Sha>& others);

/// git, committing in the name of the commit's author, at its date.
Git as_author_of(const Git& git, const Commit& commit);

/// The kind of secret that its message has; empty if there is none.
std::string secret_in_message(const Commit& commit);

Message without_secrets(const Message& message);

/// The first message, with all that the others add. Of a merge only the trailers count.
Message combined(const std::vector<Commit>& commits);

}  // namespace billhook::git
