#pragma once
// One CLI's way of being run, and the meaning of what it prints.
#include <csignal>
#include <memory>
#include <billhook/engine/protocol.hpp>
#include <billhook/engine/tally.hpp>
#include <billhook/meter/guide.hpp>
#include <billhook/sys/tail.hpp>

namespace billhook::engine {

class Dialect {
 public:
  explicit Dialect(Request asked) : request(std::move(asked)), inbox_(request.inbox) {}
  Dialect(const Dialect&) = delete;
  Dialect& operator=(const Dialect&) = delete;
  virtual ~Dialect() = default;

  /// The program, its arguments and its environment.
  virtual sys::Spawn launch() = 0;

  /// Fails, with what to set, if the agent could not work unattended here.
  virtual void check() {}

  /// The command with which a person takes over the request's session; empty if there is none.
  virtual Strings interactive() const { return {}; }

  /// All of the request's session, in a form that `import` takes; empty if the CLI has none of that id.
  virtual std::string exported() const { return {}; }

  /// Gives the CLI a copy of an exported conversation, and returns the copy's id.
  virtual std::string import(const std::string& /*conversation*/) const { return {}; }

  /// Called once it runs.
  virtual void begin();

  /// A line of its stdout, and one of its stderr.
  virtual void hear(const std::string& line);
  virtual void overhear(const std::string& /*line*/) {}

  /// A line of its stdout that is a JSON object. False for one that means nothing to the dialect.
  virtual bool understand(const Json& /*event*/);

  /// Called after each burst of output, and at least every `patience`.
  virtual void tick() {}

  /// Called when it has exited: the last chance to tell usage and to set `result`.
  virtual void end(sys::Exit /*exit*/) {}

  /// Asks it to stop, in the way that loses least.
  virtual void interrupt(pid_t pid) { ::kill(pid, SIGINT); }

  virtual bool meters() const { return true; }

  /// Tells that the CLI is known to have spent nothing, unless it has told otherwise.
  void tell_nothing_spent();

  /// The known CLI that it runs; empty for any other program.
  virtual std::string cli() const { return request.command.empty() ? "" : cli_named(request.command.front()); }

  const Request request;
  const meter::Guide guide = meter::Guide::find();
  std::string input;        ///< Still to be written to its stdin,
  bool input_ends = false;  ///< which is then closed.
  std::string last_error;   ///< The last line of its stderr.
  Duration patience = 1h;
  bool started = false;   ///< It got as far as a conversation.
  bool answered = false;  ///< A model has answered, so there is usage whether or not it was told.
  bool stopped = false;   ///< It was interrupted.
  bool relays =
      false;  ///< Its output was changed for metering, so the dialect writes the caller's stdout with `relay`.
  std::optional<Result> result;  ///< Once this is set, it has a few seconds to exit.

 protected:
  /// The request's command or else `usual`, then `own` arguments, then the request's.
  Strings command_line(const char* usual, const Strings& own) const;

  /// Adds `flag`=`value` unless the value is empty. In one word, a value cannot be taken for an option.
  static void add_option(Strings& args, std::string_view flag, const std::string& value);

  /// Removes an option from someone's command line, and returns its value.
  static std::optional<std::string> take_option(Strings& args, std::string_view flag);

  void start(const std::string& session, const std::string& model, const std::string& version = {});

  /// Tells one request's tokens. `extra` may give its "usd", or how many cache writes were "hour_writes".
  void tell(const std::string& model, const budget::Tokens& tokens, Json extra = Json::object());

  /// Tells what the process's `totals` have beyond what was told. If that is known to be so many `requests`, their
  /// average is a size for guesses to go by. Returns whether there was any.
  bool reconcile(const Tally::ByModel& totals, std::int64_t requests = 0);

  /// Tells an estimate, on the high side, for requests that the CLI hides: each is `like` this, or else the dearest.
  void guess(std::int64_t requests, std::string_view why, std::optional<budget::Tokens> like = {});

  /// The same for the requests that were under way when it ended. Where its usage could not be read at all this tells
  /// nothing, so that the run counts at its reservation.
  void guess_cut_off(std::int64_t requests, std::optional<budget::Tokens> like = {});

  /// Calls `pass_on(number, text)` for each message that has come for the agent.
  void read_inbox(const std::function<void(std::int64_t, const std::string&)>& pass_on);

  static void relay(std::string_view text);

  bool told_nothing() const { return tally_.empty(); }

 private:
  void note_size(const std::string& model, const budget::Tokens& tokens, Json extra);

  Tally tally_;
  Json dearest_;          ///< The usage event of the dearest request.
  bool puzzled_ = false;  ///< It printed an event that means nothing to the dialect.
  sys::Tail inbox_;
};

void emit(const Json& event);
void emit_text(std::string_view type, std::string_view text);
void emit_tool(const std::string& name, const Json& input);

/// A CLI's count of tokens, within the bounds of `budget::tokens_from`, so that sums of them cannot overflow.
std::int64_t count_of(const Json& object, const char* key);

/// What a CLI says that it spent; nothing if that is no amount, and then its tokens or its reservation count.
std::optional<Money> dollars_of(const Json& object, const char* key);

/// A CLI's time, in seconds since 1970; nothing if it has no year of four digits from then on.
std::optional<Time> time_at(std::int64_t seconds);

/// Adds a piece to the words that a CLI sends in pieces, as far as an event can carry them.
void gather(std::string& words, std::string_view piece);

/// The descriptors of the caller's streams, for a verbatim request.
constexpr int caller_in = 3;
constexpr int caller_out = 4;
constexpr int caller_err = 5;

}  // namespace billhook::engine
