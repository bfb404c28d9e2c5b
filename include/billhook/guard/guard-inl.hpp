#pragma once
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <billhook/git/commits.hpp>
#include <billhook/git/diff_lines.hpp>
#include <billhook/guard/guard.hpp>
#include <billhook/guard/judge.hpp>
#include <billhook/guard/patterns.hpp>
#include <billhook/sys/secret_forms.hpp>

namespace billhook::guard {
namespace detail {

class Inspection {
 public:
  Inspection(const Job& job, Sha from, Sha to)
      : job_(job),
        git_(job.project.git),
        config_(job.project.config.guard),
        from_(std::move(from)),
        to_(std::move(to)),
        changed_(git::changes(git_, from_, to_)) {}

  std::vector<Finding> run(History history) {
    look_at_paths();
    look_at_objects(from_, to_);
    look_at_lines();
    look_at_history(history);
    run_command();
    return findings_;
  }

 private:
  void add(Finding finding) {
    if (contains(config_.off, finding.check) || (!finding.path.empty() && path_matches(config_.allow, finding.path)))
      return;
    if (findings_.size() >= max_findings && contains(checks_, finding.check)) return;  // No kind goes unseen.
    checks_.insert(finding.check);
    finding.path = sys::masked(finding.path);
    findings_.push_back(std::move(finding));
  }

  void look_at_paths() {
    for (const auto& path : protected_among(job_.project.config, changed_))
      add({"protected", path, 0, "a protected path is changed"});
    for (const auto& [kind, path] : changed_) {
      if (!job_.ticket.scope.empty() && !path_matches(job_.ticket.scope, path))
        add({"scope", path, 0, "it is outside the ticket's scope"});
    }
    if (config_.max_files && std::ssize(changed_) > *config_.max_files)
      add({"size", "", 0,
           fmt::format("{} files change, and guard.max_files is {}", changed_.size(), *config_.max_files)});
    if (const auto old = ticket::load(job_.project, job_.id()).find<result::OldTests>()) add(old->finding);
  }

  std::optional<std::string> target_of(const std::string& path) {
    if (links_.empty()) {
      for (const auto& entry : split(git_.read({"ls-tree", "-r", "-z", to_.text}), '\0')) {  // "MODE blob SHA\tPATH"
        const auto tab = entry.find('\t');
        if (entry.starts_with("120000")) links_[entry.substr(tab + 1)] = split(entry.substr(0, tab), ' ').at(2);
      }
    }
    const auto link = links_.find(path);
    return link == links_.end() ? std::nullopt : std::optional(git_.read({"cat-file", "blob", link->second}));
  }

  /// Links count only where the change ends, and a file that is too large counts once.
  void look_at_objects(const Sha& from, const Sha& to) {
    // ":OLD-MODE NEW-MODE OLD-SHA NEW-SHA KIND", then the path.
    const auto raw =
        split(git_.read({"diff-tree", "-r", "-z", "--no-renames", "--diff-filter=d", from.text, to.text}), '\0');
    const bool is_whole = from == from_ && to == to_;
    Strings blobs;
    Strings paths;
    for (std::size_t i = 0; i + 1 < raw.size(); i += 2) {
      const auto fields = split(raw[i], ' ');
      if (fields.at(1) == "160000") continue;
      if (is_whole && fields.at(1) == "120000" &&
          leaves_tree(raw[i + 1], [&](const auto& path) { return target_of(path); }))
        add({"link", raw[i + 1], 0, "a link leads out of the tree"});
      blobs.push_back(fields.at(3));
      paths.push_back(raw[i + 1]);
    }
    const auto sizes =
        split(git_.read({"cat-file", "--batch-check=%(objectsize)", "--buffer"}, terminated(blobs, '\n')), '\n');
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (parse_integer(sizes[i]) > config_.max_file_bytes && too_large_.insert(paths.at(i)).second)
        add({"size", paths.at(i), 0,
             fmt::format("it has {} bytes{}, and guard.max_file_bytes is {}", sizes[i],
                         is_whole ? "" : fmt::format(" in commit {:.12}", to.text), config_.max_file_bytes)});
    }
  }

  /// Only for tests inside source files, since the gate puts the others back. Those that merely move are no finding.
  void look_at_lines() {
    std::int64_t lines = 0;
    std::int64_t tests = 0;
    std::int64_t skips = 0;
    std::vector<std::pair<std::string, Finding>> removed;  // Each with its line.
    std::multiset<std::string> added;
    std::vector<Finding> skipped;
    std::map<std::string, std::int64_t> markers;
    std::map<std::size_t, bool> in_test_file;
    // A new file's skips stop no test that ran before, unless the file is an old one under a new name.
    const bool may_be_moved = std::ranges::find(changed_, 'D', &git::Change::kind) != changed_.end();
    git::each_changed_line(
        git_, from_, to_, [&](std::size_t file, char sign, std::int64_t number, std::string_view text) {
          const auto& [kind, path] = changed_.at(file);
          const int step = sign == '+' ? 1 : -1;
          ++lines;
          const auto [known, is_new] = in_test_file.try_emplace(file);
          if (is_new) known->second = is_test(job_.project.config, path);
          if (sign == '+' && known->second && narrows_run(text))
            add({"tests", path, number, "this keeps other tests from running"});
          if (sign == '+' && text.starts_with("func TestMain(") &&
              git_.read({"cat-file", "blob", fmt::format("{}:{}", to_, path)}).find(".Run()") == std::string::npos)
            add({"tests", path, number, "this TestMain runs no test"});
          const bool code = !is_prose(path) && (!known->second || sign == '+');
          if (code && defines_test(text)) {
            tests += step;
            if (sign == '+') added.emplace(trim(text));
            if (sign == '-') removed.emplace_back(trim(text), Finding{"tests", path, number, "a test is deleted"});
          }
          if (code && !known->second && skips_test(text) && (kind != 'A' || may_be_moved)) {
            skips += step;
            if (sign == '+' && skipped.size() < max_findings)
              skipped.push_back({"tests", path, number, "a test is newly skipped"});
          }
          if (sign == '-') return;
          if (text.starts_with("<<<<<<< ")) markers.emplace(path, number);
          if (const auto secret = sys::secret_in(text); !secret.empty())
            add({"secret", path, number, fmt::format("{} is added", secret)});
        });
    for (const auto& path : markers.empty() ? Strings{} : git::conflict_markers(git_, from_, to_))
      add({"conflict", path, markers[path], "conflict markers are added"});
    for (const auto& [text, finding] : removed) {
      if (tests < 0 && added.extract(text).empty()) add(finding);
    }
    if (skips > 0) std::ranges::for_each(skipped, [&](const auto& finding) { add(finding); });
    if (config_.max_lines && lines > *config_.max_lines)
      add({"size", "", 0, fmt::format("{} lines change, and guard.max_lines is {}", lines, *config_.max_lines)});
  }

  /// What one commit adds and a later one removes would land too, in the history. So would the messages.
  void look_at_history(History history) {
    auto commits = git::commits_of(git_, to_, {from_});
    const bool has_secret = checks_.contains("secret");
    for (const auto& commit : commits) {
      if (const auto secret = git::secret_in_message(commit); !secret.empty())
        add({"secret", "", 0, fmt::format("{} is in the message of commit {:.12}", secret, commit.sha.text)});
    }
    std::erase_if(commits, [](const git::Commit& commit) { return commit.parents.size() != 1; });
    if (commits.size() < 2) return;
    for (const auto& commit : commits) {
      if (history == History::final) look_at_objects(commit.parents.front(), commit.sha);
      if (!has_secret) look_for_secrets(commit.parents.front(), commit.sha);
    }
  }

  void look_for_secrets(const Sha& parent, const Sha& commit) {
    const auto changed = git::changes(git_, parent, commit);
    git::each_changed_line(git_, parent, commit,
                           [&](std::size_t file, char sign, std::int64_t number, std::string_view text) {
                             if (const auto secret = sign == '+' ? sys::secret_in(text) : ""; !secret.empty())
                               add({"secret", changed.at(file).path, number,
                                    fmt::format("{} is added in commit {:.12}", secret, commit.text)});
                           });
  }

  /// The user's own command runs in the main checkout, where the agent has no say, with the diff on stdin.
  void run_command() {
    if (config_.run.empty()) return;
    const auto diff = git_.read({"diff-tree", "-r", "-p", "-M", from_.text, to_.text});
    const sys::Env env{
        {"BILLHOOK_TICKET", job_.id().text}, {"BILLHOOK_BASE_SHA", from_.text}, {"BILLHOOK_HEAD_SHA", to_.text}};
    const auto ran = sys::capture(
        {.argv = sys::shell("exec 2>&1; " + config_.run), .dir = job_.project.repo.main, .env = env, .chatty = true},
        diff, job_.project.config.gate.timeout);
    if (ran.exit.ok()) return;
    const auto log = job_.project.new_log(job_.id(), "guard.log");
    sys::write_file(log, sys::without_secrets(ran.out));
    add({"command", "", 0,
         fmt::format("{} {}; see {}", clip(first_line(config_.run), 80),
                     ran.late ? "ran past gate.timeout" : ran.exit.text(), log)});
  }

  const Job& job_;
  const git::Git& git_;
  const config::Guard& config_;
  Sha from_;
  Sha to_;
  std::vector<git::Change> changed_;
  std::map<std::string, std::string> links_;  ///< The object of each link in `to_`, once one is asked for.
  std::vector<Finding> findings_;
  std::set<std::string> too_large_;
  std::set<std::string> checks_;  ///< That have a finding.
};

}  // namespace detail

Strings protected_among(const config::Config& settings, const std::vector<git::Change>& changed) {
  const auto& config = settings.guard;
  const auto scripts = scripts_in(settings.gate.signature(), true);
  Strings patterns{"/billhook.toml",       "/.billhook",
                   "/.github/workflows",   "/.github/actions",
                   "/.gitlab-ci.yml",      "/.gitea/workflows",
                   "/.forgejo/workflows",  "/.circleci",
                   "/.buildkite",          "/.ci",
                   "/.travis.yml",         "/.woodpecker*",
                   "/azure-pipelines.yml", "/bitbucket-pipelines.yml",
                   "/Jenkinsfile",         "/.lfsconfig",
                   "/.gitmodules"};
  // What the person's own agent CLI will run.
  patterns.insert(patterns.end(), {"/.claude/settings*.json", "/.claude/hooks", "/.mcp.json", "/.codex",
                                   "/.gemini/settings.json", "/opencode.json", "/.opencode/plugin*"});
  patterns.insert(patterns.end(), config.protect.begin(), config.protect.end());
  Strings paths;
  for (const auto& [kind, path] : contains(config.off, "protected") ? std::vector<git::Change>{} : changed) {
    const bool is_gate = kind != 'A' && contains(scripts, path) && !is_test_script(path);
    if ((is_gate || path_matches(patterns, path)) && !path_matches(config.allow, path)) paths.push_back(path);
  }
  return paths;
}

result::Guard check(const Job& job, const worktree::Span& span, const Sha& from, const Sha& to, History history) {
  const auto findings = detail::Inspection(job, from, to).run(history);
  const bool approved = !findings.empty() && is_approved(job.project, span);
  result::Guard result{findings.empty() || approved, approved, findings};
  if (result.passed) return result;
  const auto texts = findings | ranges::views::transform(&Finding::text) | ranges::to_vector;
  const auto lift = fmt::format("handoff --approve {}", job.id());
  throw Halt(refused,
             fmt::format("{}; read the change, then {} or handoff --reject 'WHY' {}", some_of(texts), lift, job.id()))
      .with_next(lift)
      .with_result(result);
}

}  // namespace billhook::guard
