#pragma once
#include <billhook/patch/guard.hpp>
#include <billhook/patch/signs.hpp>
#include <billhook/sys/lines.hpp>

namespace billhook::guard {
namespace detail {

/// Reads `git diff-tree -p -U0`, and calls `on_line(file, sign, number, text)` for each line that is added or removed.
/// `file` counts the files, in the order of `git::changes`; one whose type changes comes as two diffs with one heading.
void each_changed_line(const git::Git& git, const Sha& from, const Sha& to, const auto& on_line) {
  auto pipe = sys::make_pipe();
  auto diff = git.spawn(
      {"diff-tree", "-r", "-p", "-U0", "--text", "--no-renames", "--ignore-submodules=none", from.text, to.text});
  diff.out = pipe.write.get();
  const auto pid = sys::start(diff);
  pipe.write.close();
  std::size_t file = 0;
  std::string heading;
  std::optional<std::array<std::int64_t, 2>>
      numbers;  // Of the next line of the old file and of the new; nothing outside a hunk.
  sys::each_line(pipe.read.get(), [&](const std::string& line) {
    if (line.starts_with("diff --git ")) {
      file += !heading.empty() && line != heading ? 1 : 0;
      heading = line;
      numbers.reset();
    } else if (line.starts_with("@@ -")) {
      numbers = {std::strtoll(line.c_str() + 4, nullptr, 10), std::strtoll(line.c_str() + line.find('+'), nullptr, 10)};
    } else if (numbers && (line.starts_with('+') || line.starts_with('-'))) {
      on_line(file, line[0], numbers->at(line[0] == '+' ? 1 : 0)++, std::string_view(line).substr(1));
    }
  });
  if (const auto exit = sys::wait(pid); !exit.ok())
    fail("git diff-tree {}, so the change could not be guarded", exit.text());
}

class Inspection {
 public:
  Inspection(const Job& job, Sha from, Sha to)
      : job_(job),
        git_(job.project.git),
        config_(job.project.config.guard),
        from_(std::move(from)),
        to_(std::move(to)),
        changed_(git::changes(git_, from_, to_)) {}

  std::vector<Finding> run() {
    look_at_paths();
    look_at_objects();
    look_at_lines();
    look_at_history();
    run_command();
    return findings_;
  }

 private:
  void add(Finding finding) {
    if (findings_.size() >= max_findings || contains(config_.off, finding.check) ||
        (!finding.path.empty() && path_matches(config_.allow, finding.path)))
      return;
    finding.path = sys::masked(finding.path);
    findings_.push_back(std::move(finding));
  }

  void look_at_paths() {
    for (const auto& path : protected_among(config_, changed_))
      add({"protected", path, 0, "a protected path is changed"});
    for (const auto& [kind, path] : changed_) {
      if (!job_.ticket.scope.empty() && !path_matches(job_.ticket.scope, path))
        add({"scope", path, 0, "it is outside the ticket's scope"});
    }
    if (config_.max_files && std::ssize(changed_) > *config_.max_files)
      add({"size", "", 0,
           fmt::format("{} files change, and guard.max_files is {}", changed_.size(), *config_.max_files)});
    const auto test_files = [&](char kind) {
      return std::ranges::count_if(
          changed_, [&](const auto& change) { return change.kind == kind && is_test_file(change.path); });
    };
    if (test_files('D') <= test_files('A')) return;
    for (const auto& [kind, path] : changed_) {
      if (kind == 'D' && is_test_file(path)) deleted_files_.push_back({"tests", path, 0, "a file of tests is deleted"});
    }
  }

  void look_at_objects() {
    // ":OLD-MODE NEW-MODE OLD-SHA NEW-SHA KIND", then the path.
    const auto raw =
        split(git_.read({"diff-tree", "-r", "-z", "--no-renames", "--diff-filter=d", from_.text, to_.text}), '\0');
    Strings blobs;
    Strings paths;
    for (std::size_t i = 0; i + 1 < raw.size(); i += 2) {
      const auto fields = split(raw[i], ' ');
      if (fields.at(1) == "160000") continue;
      if (fields.at(1) == "120000" && leaves_tree(raw[i + 1], git_.read({"cat-file", "blob", fields.at(3)})))
        add({"link", raw[i + 1], 0, "a link leads out of the tree"});
      blobs.push_back(fields.at(3));
      paths.push_back(raw[i + 1]);
    }
    const auto sizes =
        split(git_.read({"cat-file", "--batch-check=%(objectsize)", "--buffer"}, terminated(blobs, '\n')), '\n');
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (parse_integer(sizes[i]) > config_.max_file_bytes)
        add({"size", paths.at(i), 0,
             fmt::format("it has {} bytes, and guard.max_file_bytes is {}", sizes[i], config_.max_file_bytes)});
    }
  }

  /// Tests and skips that merely move, within a file or to another, are no finding.
  void look_at_lines() {
    std::int64_t lines = 0;
    std::int64_t tests = 0;
    std::int64_t skips = 0;
    std::vector<Finding> removed;
    std::vector<Finding> skipped;
    std::map<std::string, std::int64_t> markers;
    each_changed_line(git_, from_, to_, [&](std::size_t file, char sign, std::int64_t number, std::string_view text) {
      const auto& [kind, path] = changed_.at(file);
      const int step = sign == '+' ? 1 : -1;
      ++lines;
      if (defines_test(text)) {
        tests += step;
        if (sign == '-' && removed.size() < max_findings)
          removed.push_back({"tests", path, number, "a test is deleted"});
      }
      if (skips_test(text) && (kind != 'A' || !deleted_files_.empty()) &&
          (text.find("skip") == std::string_view::npos || !trim(text).starts_with("skip") || path.ends_with(".bats"))) {
        skips += step;
        if (sign == '+' && skipped.size() < max_findings)
          skipped.push_back({"tests", path, number, "a test is newly skipped"});
      }
      if (sign == '-') return;
      if (text.starts_with("<<<<<<< ")) markers.emplace(path, number);
      if (const auto secret = secret_in(text); !secret.empty())
        add({"secret", path, number, fmt::format("{} is added", secret)});
    });
    for (const auto& path : markers.empty() ? Strings{} : git::conflict_markers(git_, from_, to_))
      add({"conflict", path, markers[path], "conflict markers are added"});
    if (tests < 0) std::ranges::for_each(removed, [&](const auto& finding) { add(finding); });
    if (skips > 0) std::ranges::for_each(skipped, [&](const auto& finding) { add(finding); });
    if (removed.empty()) std::ranges::for_each(deleted_files_, [&](const auto& finding) { add(finding); });
    if (config_.max_lines && lines > *config_.max_lines)
      add({"size", "", 0, fmt::format("{} lines change, and guard.max_lines is {}", lines, *config_.max_lines)});
  }

  /// A secret that one commit adds and a later one removes would land too, in the history.
  void look_at_history() {
    const auto commits = split(git_.read({"rev-list", "--no-merges", fmt::format("{}..{}", from_, to_)}), '\n');
    if (commits.size() < 2 || std::ranges::find(findings_, "secret", &Finding::check) != findings_.end()) return;
    for (const auto& commit : commits) {
      const Sha parent{commit + "^"};
      const auto changed = git::changes(git_, parent, {commit});
      each_changed_line(git_, parent, {commit},
                        [&](std::size_t file, char sign, std::int64_t number, std::string_view text) {
                          if (const auto secret = sign == '+' ? secret_in(text) : ""; !secret.empty())
                            add({"secret", changed.at(file).path, number,
                                 fmt::format("{} is added in commit {}", secret, commit.substr(0, 12))});
                        });
    }
  }

  /// The user's own command runs in the main checkout, where the agent has no say, with the diff on stdin.
  void run_command() {
    if (config_.run.empty()) return;
    const auto diff = git_.read({"diff-tree", "-r", "-p", "-M", from_.text, to_.text});
    const sys::Env env{
        {"BILLHOOK_TICKET", job_.id().text}, {"BILLHOOK_BASE_SHA", from_.text}, {"BILLHOOK_HEAD_SHA", to_.text}};
    const auto ran = sys::capture({sys::shell("exec 2>&1; " + config_.run), job_.project.repo.main, env}, diff,
                                  job_.project.config.gate.timeout);
    if (ran.exit.ok()) return;
    const auto log = job_.project.new_log(job_.id(), "guard.log");
    sys::write_file(log, sys::masked(ran.out));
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
  std::vector<Finding> deleted_files_;
  std::vector<Finding> findings_;
};

}  // namespace detail

void to_json(Json& json, const Finding& finding) {
  json = {{"check", finding.check},
          {"file", or_null(finding.path)},
          {"line", finding.line > 0 ? Json(finding.line) : Json()},
          {"message", finding.message}};
}

Strings protected_among(const config::Guard& config, const std::vector<git::Change>& changed) {
  Strings patterns{"/billhook.toml",
                   "/.github/workflows",
                   "/.github/actions",
                   "/.gitlab-ci.yml",
                   "/.gitea/workflows",
                   "/.forgejo/workflows",
                   "/.circleci",
                   "/.buildkite",
                   "/.ci",
                   "/.travis.yml",
                   "/.woodpecker*",
                   "/azure-pipelines.yml",
                   "/bitbucket-pipelines.yml",
                   "/Jenkinsfile"};
  patterns.insert(patterns.end(), config.protect.begin(), config.protect.end());
  Strings paths;
  for (const auto& [kind, path] : contains(config.off, "protected") ? std::vector<git::Change>{} : changed) {
    if (path_matches(patterns, path) && !path_matches(config.allow, path)) paths.push_back(path);
  }
  return paths;
}

Json check(const Job& job, const worktree::Span& span, const Sha& from, const Sha& to) {
  const auto findings = detail::Inspection(job, from, to).run();
  const bool approved = !findings.empty() && is_approved(job.project, span);
  Json result{{"passed", findings.empty() || approved}, {"approved", approved}, {"findings", findings}};
  if (findings.empty() || approved) return result;
  Strings texts;
  std::ranges::transform(findings, std::back_inserter(texts), &Finding::text);
  const auto lift = fmt::format("handoff --approve {}", job.id());
  throw Halt(refused,
             fmt::format("{}; read the change, then {} or handoff --reject 'WHY' {}", some_of(texts), lift, job.id()))
      .with_next(lift)
      .with_result(result);
}

}  // namespace billhook::guard
