#pragma once
#include <billhook/git/status.hpp>
#include <billhook/guard/judge.hpp>
#include <billhook/guard/judge_parts.hpp>
#include <billhook/guard/patterns.hpp>

namespace billhook::guard {

namespace detail {

inline bool is_test_by_name(const std::string& path) {
  static const Strings names = split(
      "test_*.* *_test.* *.test.* test-*.* *-test.* *_unittest.* /test*.py !testing.py *_spec.rb *_spec.lua "
      "*[._]spec.[jt]s *.spec.[jt]sx *.spec.[cm][jt]s *Test.* *Tests.* *.bats *.snap *.test-d.ts test.* tests.* "
      "test [Tt]ests /spec **/spec/*.[jt]s /t /e2e testdata /fixtures __tests__ __fixtures__ __snapshots__ /src/*Test",
      ' ');
  return path_matches(names, path);
}

/// Even a new one of these can switch tests off.
inline bool configures_tests(const std::string& path) {
  static const Strings names = split(
      "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc "
      "sitecustomize.py /pytest.py /unittest.py ruff.toml .ruff.toml mypy.ini .flake8 jest.config.* "
      "jest.setup.* vitest.* .mocharc* ava.config.* karma.conf.* playwright.config.* .taprc .nycrc* .c8rc* "
      ".npmrc .eslintrc* .eslintignore eslint.config.* .golangci.* biome.json* **/.cargo/config* nextest.toml "
      "CTestCustom.cmake maven.config junit-platform.properties .rspec Rakefile phpunit.xml* /justfile "
      "/Taskfile.yml /GNUmakefile /makefile __mocks__ ",
      ' ');
  return path_matches(names, path);
}

/// Whether a new test file has what can end the run, or keep other tests from it.
inline bool may_narrow_run(std::string_view text) {
  return mentions(text, {"func TestMain(", "func init(", "os.Exit(", "process.exit", "process::exit", "sys.exit(",
                         "_exit(", "SystemExit", "pytest.exit(", "pytest.skip(", "SkipTest", "def load_tests(",
                         "pytest_plugins", "System.exit("});
}

class Rewinder {
 public:
  Rewinder(const Project& project, std::string commands, Sha ground, Sha commit)
      : settings_(project.config),
        git_(project.git),
        common_(project.repo.common),
        commands_(std::move(commands)),
        ground_(std::move(ground)),
        commit_(std::move(commit)),
        changed_(git::changes(git_, ground_, commit_)) {}

  std::optional<Rewound> run() {
    Strings whole;
    Strings put_back;
    std::map<std::string, std::string> parts;
    for (const auto& change : changed_) {
      const auto& [kind, path] = change;
      if (is_exempt(path)) continue;
      if (is_test(settings_, path) || configures_tests(path) || (kind != 'A' && is_gates_script(path))) {
        // A new test may need what goes back, so it goes too; but not a module that Rust's source names.
        if (kind != 'A' || !path.ends_with(".rs") || !mentions(path, {"src/"})) whole.push_back(path);
        if (kind != 'A' || configures_tests(path) || may_narrow_run(text_at(commit_, path).substr(0, 1U << 20U)))
          put_back.push_back(path);
      } else if (auto text = with_old_part(change)) {
        parts[path] = std::move(*text);
        put_back.push_back(path);
      }
    }
    // Any other script of the gate's may be the program under test, so beside old tests its old form would hide a
    // fault.
    for (const auto& [kind, path] : put_back.empty() ? changed_ : std::vector<git::Change>{}) {
      if (kind != 'A' && !is_exempt(path) && may_be_script(path) &&
          contains(scripts_in(deciding_commands(first_commands()), true), path))
        put_back.push_back(whole.emplace_back(path));
    }
    if (put_back.empty()) return std::nullopt;
    const git::PrivateIndex index(git_, common_);
    index.git().write({"read-tree", git::with_paths(git_, common_, commit_, ground_, whole).text});
    for (const auto& [path, text] : parts)
      index.git().write(
          {"update-index", "--add", "--cacheinfo", "100644", git_.write({"hash-object", "-w", "--stdin"}, text), path});
    return Rewound{git::scratch_commit(git_, index.write_tree(), {ground_}, "the judge as the base has it"), put_back};
  }

 private:
  std::string text_at(const Sha& commit, const std::string& path) const {
    return git_.attempt({"cat-file", "blob", fmt::format("{}:{}", commit, path)}).out;
  }

  bool is_exempt(const std::string& path) const {
    Strings patterns{"*"};
    patterns.insert(patterns.end(), settings_.gate.judge.begin(), settings_.gate.judge.end());
    return !path_matches(patterns, path) || path_matches(settings_.guard.allow, path);
  }

  /// The gate's commands, with those of the package scripts and the makefile that they run.
  const std::string& first_commands() {
    if (first_commands_) return *first_commands_;
    auto text = commands_;
    if (mentions(text, {"make"})) text += "\n" + text_at(ground_, "Makefile");
    if (mentions(text, {"npm", "yarn", "bun", "node"})) {
      for (const auto& [name, script] :
           scripts_run_by(text, member(parse_json(text_at(ground_, "package.json")), "scripts")))
        text += "\n" + script;
    }
    return first_commands_.emplace(text);
  }

  static bool may_be_script(const std::string& path) {
    return contains(Strings{"", ".sh", ".bash"}, fs::path(path).extension().string());
  }

  bool runs_tests(const std::string& path) const {
    return is_test_script(path) ||
           (may_be_script(path) &&
            mentions(text_at(ground_, path), {"pytest", "unittest", "jest", "vitest", "mocha", " --test", "go test",
                                              "cargo test", "ctest", "bats ", " tests/"}));
  }

  /// Whether it runs tests, and the gate runs it, at most by way of another script.
  bool is_gates_script(const std::string& path) {
    if (!is_test_script(path) && !may_be_script(path)) return false;
    if (!scripts_) {
      scripts_ = scripts_in(first_commands());
      for (const auto& script : Strings(*scripts_))
        std::ranges::move(scripts_in(may_be_script(script) ? text_at(ground_, script) : ""),
                          std::back_inserter(*scripts_));
    }
    return contains(*scripts_, path) && runs_tests(path);
  }

  /// A build file has to go on naming the sources and libraries that the change adds, and not those that it removes.
  bool only_builds(const Hunk& hunk) const {
    Strings sources{"c", "h", "o", "cc", "cpp", "hpp"};
    for (const auto& [kind, path] : changed_) {
      if (kind != 'M' && !is_test(settings_, path) &&
          path_matches(Strings{"*.[chsS]", "*.cc", "*.[ch]pp", "*.f90"}, path))
        std::ranges::move(words_in(path, "_"), std::back_inserter(sources));
    }
    const auto rest = [&](const std::string& text) {
      auto lines = bare_lines(text);
      std::erase_if(lines, [](const std::string& line) {
        const auto name = line.substr(0, line.find('='));
        return name != line && !name.starts_with('\t') && mentions(name, {"LIBS", "LDFLAGS", "INCLUDES"});
      });
      auto words = words_in(terminated(lines, ' '), "_|;#-");
      std::erase_if(words, [&](const auto& word) { return contains(sources, word); });
      return words;
    };
    return rest(hunk.was) == rest(hunk.is);
  }

  /// Where a file that the change adds was before, if it was moved.
  std::string old_path_of(const std::string& path) {
    if (!moves_)
      moves_ = split(
          git_.read({"diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", ground_.text, commit_.text}),
          '\0');
    for (std::size_t i = 0; i + 2 < moves_->size(); i += 3) {
      if (moves_->at(i + 2) == path) return moves_->at(i + 1);
    }
    return path;
  }

  /// Nothing if the file has no such part, or that is as it was.
  std::optional<std::string> with_old_part(const git::Change& change) {
    const auto& path = change.path;
    const auto is_one_of = [&](const Strings& names) { return path_matches(names, path); };
    const bool is_makefile = is_one_of({"Makefile", "*.mk"});
    const bool has_sections = is_one_of({"pyproject.toml", "setup.cfg"});
    const bool builds = is_one_of({"CMakeLists.txt", "*.cmake", "meson.build", "Cargo.toml", "pom.xml", "build.gradle*",
                                   "vite.config.*", "tsconfig*.json"});
    const bool is_rust = path.ends_with(".rs");
    if (!is_makefile && !has_sections && !builds && !is_rust && !is_one_of({"package.json"})) return std::nullopt;
    if ((change.kind == 'A' && !has_sections && !is_rust) || (change.kind == 'D' && is_rust) ||
        (is_makefile && !mentions(first_commands(), {"make"})))
      return std::nullopt;

    const auto was = text_at(ground_, is_rust && change.kind == 'A' ? old_path_of(path) : path);
    const auto is = text_at(commit_, path);
    const auto by_hunks = [&](const std::function<bool(const Hunk&)>& goes_back) {
      const auto diff = git_.read(
          {"--literal-pathspecs", "diff-tree", "-r", "-p", "-U0", "--text", ground_.text, commit_.text, "--", path});
      return with_old_hunks(was, is, diff, goes_back);
    };
    std::string mixed;
    if (has_sections) {
      mixed = with_old_blocks(sections_of(was), sections_of(is), Added::go);
    } else if (change.kind != 'M' && !is_rust) {
      mixed = was;
    } else if (is_rust) {
      mixed = with_old_blocks(test_modules_of(was), test_modules_of(is), Added::stay);
    } else if (is_makefile) {
      mixed = by_hunks([&](const Hunk& hunk) { return !only_builds(hunk); });
    } else if (builds) {
      mixed = by_hunks([&](const Hunk& hunk) {
        return !only_builds(hunk) &&
               mentions(lower(hunk.headings + hunk.was + hunk.is),
                        {"test", "surefire", "skip", "exclude", "include:", "include\"", "strict", "<include",
                         "groups>", "harness", "will_fail", "disabled", "ndebug", "ignorefail", "default-members"});
      });
    } else {
      mixed = with_old_scripts(was, is, commands_);
    }
    return mixed == is ? std::nullopt : std::optional(mixed);
  }

  const config::Config& settings_;
  const git::Git& git_;
  fs::path common_;
  std::string commands_;
  Sha ground_;
  Sha commit_;
  std::vector<git::Change> changed_;
  std::optional<std::string> first_commands_;
  std::optional<Strings> scripts_;
  std::optional<Strings> moves_;
};

}  // namespace detail

bool is_test(const config::Config& settings, const std::string& path) {
  Strings patterns{detail::is_test_by_name(path) && !path.ends_with(".md") ? "*" : "!*"};
  patterns.insert(patterns.end(), settings.gate.judge.begin(), settings.gate.judge.end());
  return path_matches(patterns, path);
}

Strings scripts_in(std::string commands, bool only_shell) {
  std::ranges::replace_if(commands, [](char c) { return contains(std::string_view(";&|()"), c); }, '\n');
  std::ranges::replace(commands, '\t', ' ');
  std::erase_if(commands, [](char c) { return contains(std::string_view("\"'@\r"), c); });
  Strings runners{"sh", "bash", "dash", "zsh", ".", "source"};
  if (!only_shell) runners.insert(runners.end(), {"python", "python3", "node", "tsx", "ruby", "perl", "php"});
  Strings scripts;
  for (const auto& command : split(commands, '\n')) {
    auto words = split(command, ' ');
    std::erase_if(words, [](const auto& word) {
      return contains(word, '=') || word.starts_with('-') || parse_integer(word) ||
             contains(Strings{"env", "exec", "time", "timeout", "nice", "pipefail", "errexit", "nounset"}, word);
    });
    const auto runner = std::ranges::find_if(
        words, [&](const auto& word) { return contains(runners, fs::path(word).filename().string()); });
    if (runner != words.end() && runner + 1 != words.end() && (runner == words.begin() || *runner != "."))
      scripts.push_back(fs::path(runner[1]).lexically_normal());
    if (!words.empty() && contains(words[0], '/')) scripts.push_back(fs::path(words[0]).lexically_normal());
  }
  return scripts;
}

std::string deciding_commands(std::string_view commands) {
  std::string kept;
  for (std::size_t at = 0; at < commands.size(); ++at) {
    const auto rest = commands.substr(at);
    if (rest.starts_with("$(")) {
      at += std::min(rest.find(')'), rest.size());
    } else if (rest.starts_with("||")) {
      kept += ';';
      ++at;
    } else if (rest.starts_with(">&")) {
      ++at;
    } else if (rest.starts_with('|')) {
      kept.erase(kept.find_last_of(";&\n") + 1);
    } else {
      kept += rest.front();
    }
  }
  return kept;
}

bool is_test_script(const std::string& path) {
  return std::ranges::any_of(words_in(lower(path)), [](const std::string& word) {
    if (contains(split("attest contest fastest greatest latest protest shortest", ' '), word)) return false;
    return word.ends_with("test") || word.ends_with("tests") ||
           contains(Strings{"check", "checks", "lint", "ci", "verify", "gate"}, word);
  });
}

std::optional<Rewound> with_old_judge(const Project& project, const std::string& commands, const Sha& ground,
                                      const Sha& commit) {
  return detail::Rewinder(project, commands, ground, commit).run();
}

}  // namespace billhook::guard
