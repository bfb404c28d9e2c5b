#pragma once
// What all engines share: running a CLI without deadlock, hearing its lines, and stopping it. A `Dialect` is the rest.
#include <csignal>
#include <memory>
#include <billhook/agent/protocol.hpp>
#include <billhook/budget/tokens.hpp>
#include <billhook/sys/process.hpp>

namespace billhook::agent {

/// One CLI's way of being run, and the meaning of what it prints.
class Dialect {
 public:
  explicit Dialect(Request asked) : request(std::move(asked)) {}
  Dialect(const Dialect&) = delete;
  Dialect& operator=(const Dialect&) = delete;
  virtual ~Dialect() = default;

  /// The program, its arguments and its environment.
  virtual sys::Spawn launch() = 0;

  /// Called once it runs.
  virtual void begin() {
    input = request.prompt;
    input_ends = true;
  }

  /// A line of its stdout.
  virtual void hear(const std::string& line);

  /// A line of its stdout that is a JSON object. False for one that means nothing to the dialect.
  virtual bool understand(const Json& /*event*/) { return false; }

  /// Called when it has exited: the last chance to tell usage and to set `result`.
  virtual void end(sys::Exit /*exit*/) {}

  /// Asks it to stop, in the way that loses least.
  virtual void interrupt(pid_t pid) { ::kill(pid, SIGINT); }

  const Request request;
  std::string input;             ///< Still to be written to its stdin,
  bool input_ends = false;       ///< which is then closed.
  std::string last_error;        ///< The last line of its stderr.
  bool started = false;          ///< It got as far as a conversation.
  std::optional<Result> result;  ///< Once this is set, it has a few seconds to exit.

 protected:
  /// The request's command or else `usual`, then `own` arguments, then the request's.
  Strings command_line(const char* usual, const Strings& own) const;
};

// Events.
void emit(const Json& event);
void emit_start(const std::string& session, const std::string& model, const std::string& version = {});
void emit_text(std::string_view type, std::string_view text);
void emit_tool(const std::string& name, const Json& input);

/// `extra` may say that the tokens are of "several" requests, or how many cache writes were "hour_writes".
void emit_usage(const std::string& model, const budget::Tokens& tokens, Json extra = Json::object());

using MakeDialect = std::function<std::unique_ptr<Dialect>(Request)>;

template <class D>
std::unique_ptr<Dialect> make_dialect(Request request) {
  return std::make_unique<D>(std::move(request));
}

/// Fails, with the way out, if the CLI could not be run.
void check_engine(const MakeDialect& make, const Request& request);

/// Runs the CLI to its end, printing events. A conversation that cannot be resumed is begun afresh.
void run_engine(const MakeDialect& make, Request request);

/// Prints the events for what the CLI once printed, which is on `fd`.
void replay_engine(const MakeDialect& make, int fd);

}  // namespace billhook::agent
