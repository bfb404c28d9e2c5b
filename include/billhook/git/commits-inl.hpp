#pragma once
#include <billhook/git/commits.hpp>
#include <billhook/sys/secret_forms.hpp>

namespace billhook::git {

std::vector<Commit> commits_of(const Git& git, const Sha& head, const std::vector<Sha>& others) {
  if (contains(others, head)) return {};
  Strings args{"rev-list",
               "--reverse",
               "--topo-order",
               "--ignore-missing",
               "--no-commit-header",
               "--encoding=UTF-8",
               "--format=%H %T %P%x00 %an%x00 %ae%x00%aI%x00 %B%x00",
               head.text,
               "--not"};
  for (const auto& other : others) {
    if (!other.empty()) args.push_back(other.text);
  }
  args.emplace_back("--");
  const auto fields = split(git.read(args), '\0');  // The spaces keep an empty one in its place.
  std::vector<Commit> commits;
  for (std::size_t i = 0; i + 4 < fields.size(); i += 5) {
    const auto ids = split(trim(fields[i]), ' ');
    auto& commit = commits.emplace_back(Commit{{ids.at(0)},
                                               {ids.at(1)},
                                               {},
                                               fields[i + 1].substr(1),
                                               fields[i + 2].substr(1),
                                               fields[i + 3],
                                               parse_message(fields[i + 4].substr(1))});
    std::transform(ids.begin() + 2, ids.end(), std::back_inserter(commit.parents),
                   [](const auto& id) { return Sha{id}; });
  }
  return commits;
}

Git as_author_of(const Git& git, const Commit& commit) {
  return git.with("GIT_AUTHOR_NAME", commit.author)
      .with("GIT_AUTHOR_EMAIL", commit.email)
      .with("GIT_AUTHOR_DATE", commit.date);
}

std::string secret_in_message(const Commit& commit) {
  for (const auto& line : split(commit.message.text(), '\n')) {
    if (const auto secret = sys::secret_in(line); !secret.empty()) return std::string(secret);
  }
  return {};
}

Message without_secrets(const Message& message) {
  const auto text = sys::without_secrets(message.text());
  return text == message.text() ? message : parse_message(text);
}

Message combined(const std::vector<Commit>& commits) {
  const auto first = std::ranges::find_if_not(commits, &Commit::is_merge);
  const auto& main = first == commits.end() ? commits.at(0) : *first;
  auto message = main.message;
  message.subject = message.fixes().value_or(message.subject);
  for (const auto& commit : commits) {
    if (&commit != &main)
      message.absorb(commit.is_merge() ? Message{message.subject, {}, commit.message.trailers} : commit.message);
    if (commit.email != main.email && !commit.is_merge())
      message.add_trailer(fmt::format("Co-authored-by: {} <{}>", commit.author, commit.email));
  }
  return message;
}

}  // namespace billhook::git
