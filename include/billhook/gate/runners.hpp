#pragma once
// Finding the failing tests, and their messages, in what test runners print.
#include <billhook/gate/report.hpp>

namespace billhook::gate {

constexpr std::size_t max_failures = 50;
constexpr std::size_t max_detail = 600;

inline void add_detail(Failure& failure, std::string_view text) {
  if (failure.detail.size() < max_detail) failure.detail += clip(text, max_detail);
}

/// Less its colours, and what a carriage return has overwritten.
inline std::string plain_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  line = line.substr(line.rfind('\r') + 1, 4000);
  std::string plain;
  for (std::size_t at = 0; (at = line.find('\x1b')) != std::string_view::npos;) {
    plain += line.substr(0, at);
    line.remove_prefix(std::min(line.find_first_not_of("0123456789;:?", at + 2), line.size() - 1) + 1);
  }
  return plain.append(line);
}

class OutputReader {
 public:
  explicit OutputReader(Diagnosis& found) : found_(found) {}

  void feed(std::string_view printed) {
    whole_ = plain_line(printed);
    line_ = trim(whole_);
    if (!begins_failure() && !continues_failure() && found_.first_errors.size() < 10 && is_cause(line_))
      found_.first_errors.push_back(clip(line_, 200));
    after_rule_ = line_.starts_with("==========");
    if (line_.starts_with("=== RUN")) logged_ = {};
    if (is_indented() && has(".go:")) add_detail(logged_, line_ + "\n");
  }

 private:
  enum class Runner : std::uint8_t {
    none,
    tap,
    pytest,
    unittest,
    go,
    cargo,
    cargo_panic,
    indented,
    vitest,
    ctest,
    maven
  };

  bool has(std::string_view part) const { return line_.find(part) != std::string::npos; }
  bool is_indented() const { return whole_.starts_with(' ') || whole_.starts_with('\t'); }
  bool starts(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](auto word) { return line_.starts_with(word); });
  }

  /// What follows `before`, up to `after` or the end.
  std::string between(std::string_view before, std::string_view after = "\n") const {
    const auto start = line_.find(before) + before.size();
    return std::string(trim(line_.substr(start, line_.find(after, start) - start)));
  }

  /// Many runners name a test twice, and the second time has the message.
  bool begin(Runner runner, const std::string& name) {
    auto& all = found_.failures;
    const auto test = clip(name, 200);
    at_ = static_cast<std::size_t>(std::ranges::find(all, test, &Failure::test) - all.begin());
    if (at_ == all.size() && all.size() < max_failures) all.push_back({test});
    runner_ = at_ < all.size() && all[at_].detail.empty() ? runner : Runner::none;
    return true;
  }

  bool begins_failure() {
    if (starts({"not ok"})) {
      const auto name = line_.substr(std::min(line_.find_first_not_of(" -0123456789", 6), line_.size()));
      const auto remark = lower(name);
      runner_ = Runner::none;
      return remark.find("# todo") != std::string::npos || remark.find("# skip") != std::string::npos ||
             begin(Runner::tap, name.empty() ? line_ : name);
    }
    if (starts({"_"}) && line_.ends_with('_') && has("_ ") && (in_pytest_ && !starts({"_ _ "})))
      return begin(Runner::pytest, line_.substr(line_.find(' ') + 1, line_.rfind(' ') - line_.find(' ') - 1));
    if (starts({"="})) in_pytest_ = has("= FAILURES =") || has("= ERRORS =") || (in_pytest_ && !line_.ends_with('='));
    if (starts({"FAILED ", "ERROR "}) && (has(".py::") || between(" ", " ").ends_with(".py")))
      return rename_for_pytest();
    if (after_rule_ && starts({"FAIL: ", "ERROR: "})) return begin(Runner::unittest, between(": "));
    if (starts({"--- FAIL: "})) {
      begin(Runner::go, between("FAIL: ", " ("));
      if (runner_ == Runner::go)
        found_.failures[at_].detail = std::exchange(logged_.detail, {});  // With -v it came first.
      return true;
    }
    if (starts({"test "}) && line_.ends_with(" ... FAILED")) return begin(Runner::none, between("test ", " ... "));
    if (starts({"---- "}) && line_.ends_with(" stdout ----"))
      return begin(Runner::cargo, between("---- ", " stdout --"));
    if (starts({"● "}) && line_ != "● Console") return begin(Runner::indented, between("● "));
    if (starts({"✖ "}) && line_.ends_with("ms)"))
      return begin(Runner::indented, line_.substr(4, std::max<std::size_t>(line_.rfind(" ("), 4) - 4));
    if (starts({"FAIL  "}) && (has(" > ") || line_.ends_with(" ]"))) return begin(Runner::vitest, between("FAIL  "));
    if (has(" Test ") && has("#") && (has("***") || has("Subprocess aborted")) && !has("***Skipped") &&
        !has("(Disabled)"))
      return begin(Runner::ctest, between(": ", " ."));
    if ((line_.ends_with("<<< FAILURE!") || line_.ends_with("<<< ERROR!")) && !has("Tests run:"))
      return begin(Runner::maven,
                   between(starts({"[ERROR] "}) ? "] " : "", has(" -- Time") ? " -- Time" : " Time elapsed"));
    return false;
  }

  /// Its summary has the full name of a test whose section has the short one.
  bool rename_for_pytest() {
    const auto name = between(" ", " - ");
    auto dotted = name;
    for (std::size_t at = 0; (at = dotted.find("::")) != std::string::npos;) dotted.replace(at, 2, ".");
    for (auto& failure : found_.failures) {
      const auto title =
          failure.test.starts_with("ERROR ") ? failure.test.substr(failure.test.rfind(' ') + 1) : failure.test;
      if (dotted.ends_with("." + title) || name == title) {
        failure.test = clip(name, 200);
        break;
      }
    }
    begin(Runner::pytest, name);
    if (std::exchange(runner_, Runner::none) != Runner::none && has(" - "))
      found_.failures[at_].detail = between(" - ");
    return true;
  }

  bool continues_failure() {
    if (runner_ == Runner::cargo && (has("panicked at") || starts({"Error: ", "note: test did not"})))
      runner_ = Runner::cargo_panic;
    if (ends_message()) runner_ = Runner::none;
    if (runner_ == Runner::none) return false;
    auto& failure = found_.failures[at_];
    if (runner_ == Runner::ctest && !line_.empty() && !is_cause(failure.detail))
      failure.detail.clear();  // Failing that, its last line.
    const std::size_t mark = (runner_ == Runner::tap && starts({"#"})) || runner_ == Runner::pytest ? 1 : 0;
    if (!line_.empty() && is_message()) add_detail(failure, fmt::format("{}\n", trim(line_.substr(mark))));
    return true;
  }

  bool ends_message() const {
    switch (runner_) {
      case Runner::tap:
        return starts({"ok ", "stack:", "code:", "# Subtest"}) || !(starts({"#"}) || is_indented());
      case Runner::pytest:
        return starts({"=", "-"}) && !is_indented();
      case Runner::unittest:
        return starts({"Ran ", "====="});
      case Runner::go:
        return starts({"--- "}) || !(is_indented() || starts({"panic: "}));
      case Runner::cargo_panic:
        return line_.empty() || starts({"note: run with", "stack backtrace"});
      case Runner::indented:
        return !line_.empty() && (!is_indented() || starts({"at ", "✔ ", "▶ "}) || has(" | "));
      case Runner::vitest:
        return starts({"❯ ", "⎯"});
      case Runner::ctest:
        return starts({"Start "}) || has(" Test ") || has("% tests passed");
      case Runner::maven:
        return starts({"at ", "["});
      default:
        return false;
    }
  }

  bool is_message() const {
    switch (runner_) {
      case Runner::tap:
        return !starts({"---", "...", "duration_ms:", "type:", "location:", "failureType:", "error: |-"});
      case Runner::pytest:
        return whole_.starts_with("E ");
      case Runner::unittest:
        return !is_indented() && !starts({"-----", "Traceback "});
      case Runner::cargo:
        return false;
      default:
        return true;
    }
  }

  static bool is_cause(const std::string& text) {
    const auto lowered = lower(text);
    const auto is_there = [&](const char* sign) { return lowered.find(sign) != std::string::npos; };
    return std::ranges::any_of(std::array{"error:", "error[", "panicked", "assertion", ": failure"}, is_there) ||
           text.find("FAIL") != std::string::npos;
  }

  Diagnosis& found_;
  std::string whole_;
  std::string line_;              ///< The same, trimmed.
  Runner runner_ = Runner::none;  ///< Whose message is being read,
  std::size_t at_ = 0;            ///< and for which failure.
  Failure logged_;                ///< What the running Go test has said.
  bool after_rule_ = false;
  bool in_pytest_ = false;
};

}  // namespace billhook::gate
