#pragma once
// A command's declaration, from which come its parser, --help, --describe, manual and completions.
#include <memory>
#include <variant>
#include <billhook/cli/output.hpp>
#include <billhook/core/halt.hpp>
#include <billhook/core/money.hpp>
#include <billhook/store/project.hpp>

namespace billhook {

struct Option {
  /// The variable that the option sets. Its type says how the argument is read; a list makes the option repeatable.
  using Target = std::variant<bool*, std::string*, Strings*, std::optional<std::string>*, std::optional<std::int64_t>*,
                              std::optional<Money>*, std::optional<Duration>*>;

  char letter;
  const char* name;
  std::string_view argument;  ///< Its name in the help; empty for a flag.
  std::string_view help;
  Target target;
};
using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

/// What the record loop gets for a stage before calling it.
enum class Needs : std::uint8_t {
  nothing,   ///< The command is no stage.
  ticket,    ///< The ticket as it is stored.
  claim,     ///< Its claim.
  worktree,  ///< Its claim, and the lock on its worktree.
};

/// What a command does at its worst, as MCP's hints have it.
enum class Effect : std::uint8_t { reads, writes, destroys };

struct Command {
  std::string_view name;
  std::string_view summary;
  /// As the usage line shows them; empty for none. A stage takes ids unless it says otherwise.
  std::string_view operands;
  Options options;
  Needs needs = Needs::nothing;
  bool on_closed = false;  ///< It works on done and dropped tickets too.
  bool verdict = false;    ///< It carries out a person's decision, which --rev ties to the ticket as they saw it.
  bool in_run = true;      ///< An agent may call it from inside a run.
  bool anywhere = false;   ///< A script that needs no repository.
  bool wraps = false;      ///< It stands in for the command that it runs, so its own trouble is exit status 125.
  struct {
    std::string key;
    std::string_view meaning;
    Strings shown;  ///< The members that a terminal is shown.
  } adds;
  std::vector<HaltCode> halts;
  Effect effect = Effect::writes;
  Strings examples;
};

/// A command as it was called.
class Call {
 public:
  /// Parses the command line. --help, --version and --describe are answered here, and exit.
  Call(const Command& declared, int argc, char** argv);

  const Command& command;
  Strings operands;
  Strings program;  ///< What follows "--", for a command whose operands show that.
  bool force = false;
  std::optional<std::int64_t> rev;
  bool json = false;  ///< --json was given.
  Output out;

  /// Opened on first use, so that usage errors need no repository.
  Project& project();

  /// The same, or null outside any repository.
  Project* project_if_any();

  /// The ticket that an operand names; "." is that of the run, or of the worktree, that this process is in.
  TicketId id(const std::string& operand);

  /// The tickets that the operands name.
  std::vector<TicketId> ids();

  /// For what only a person may do, where that is done without `project()` or by one option alone.
  void refuse_in_run();

  /// Fails with `problem` and the usage line.
  [[noreturn]] void misuse(std::string_view problem) const;

 private:
  std::unique_ptr<Project> project_;
};

/// The `main` of a command that is no stage. `work` returns the exit status; what it throws is reported in one line.
int run_command(const Command& command, int argc, char** argv, const std::function<int(Call&)>& work);

/// The `main` of a command that is share/scripts/NAME. The script gets the operands, and each option as $opt_NAME.
/// `variables` gives it what it needs of the configuration.
int run_script(const Command& command, int argc, char** argv, const std::function<sys::Env(Project&)>& variables = {});

/// The options that every command or stage has, after its own.
Options all_options(const Command& command);

}  // namespace billhook
