#pragma once
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <billhook/agent/engine.hpp>
#include <billhook/sys/lines.hpp>
#include <billhook/sys/signal.hpp>

namespace billhook::agent {
namespace detail {

constexpr std::size_t max_event_text = 16384;
constexpr Duration exit_grace = 5s;

/// One run of a CLI.
class Conversation {
 public:
  explicit Conversation(Dialect& dialect) : dialect_(dialect) {
    auto in = sys::make_pipe();
    auto out = sys::make_pipe();
    auto err = sys::make_pipe();
    auto spawn = dialect.launch();
    spawn.in = in.read.get();
    spawn.out = out.write.get();
    spawn.err = err.write.get();
    pid_ = sys::start(spawn);
    in_ = std::move(in.write);
    out_ = std::move(out.read);
    err_ = std::move(err.read);
    ::fcntl(in_.get(), F_SETFL, O_NONBLOCK);
    dialect.begin();
  }

  /// It is the CLI's exit that ends this, not the end of its output, which a child may hold open.
  sys::Exit finish() {
    std::optional<sys::Exit> exit;
    while (!(exit = sys::reap(pid_))) {
      feed();
      listen(in_ && !dialect_.input.empty() ? 10ms : std::min<Duration>(1h, kill_at_ - now()));
      const bool interrupted = sys::interrupts() > 0 && !std::exchange(interrupted_, true);
      if (interrupted) dialect_.interrupt(pid_);
      if (interrupted || dialect_.result) kill_at_ = std::min(kill_at_, now() + exit_grace);
      if (now() >= kill_at_) ::kill(-pid_, SIGKILL);
    }
    for (const auto deadline = now() + 1s; now() < deadline && listen(0s);) continue;
    out_lines_.feed({}, [&](const std::string& line) { dialect_.hear(line); });
    return *exit;
  }

 private:
  void feed() {
    if (!in_) return;
    const auto written = dialect_.input.empty() ? 0 : ::write(in_.get(), dialect_.input.data(), dialect_.input.size());
    if (written > 0) dialect_.input.erase(0, static_cast<std::size_t>(written));
    if ((written < 0 && errno == EPIPE) || (dialect_.input.empty() && dialect_.input_ends)) in_.close();
  }

  /// Says whether there was anything to hear.
  bool listen(Duration timeout) {
    const auto ready = sys::doze(timeout, {out_.get(), err_.get()});
    const auto take = [&](sys::Fd& fd, sys::Lines& lines, const auto& on_line) {
      if (!contains(ready, fd.get())) return;
      const auto bytes = sys::read_some(fd.get());
      if (bytes.empty()) fd.close();
      lines.feed(bytes, on_line);
    };
    take(out_, out_lines_, [&](const std::string& line) { dialect_.hear(line); });
    take(err_, err_lines_, [&](const std::string& line) {
      if (!trim(line).empty()) dialect_.last_error = clip(trim(line), 300);
      emit_text("output", line);
    });
    return !ready.empty();
  }

  Dialect& dialect_;
  pid_t pid_ = 0;
  sys::Fd in_;
  sys::Fd out_;
  sys::Fd err_;
  sys::Lines out_lines_;
  sys::Lines err_lines_;
  bool interrupted_ = false;
  Time kill_at_ = now() + 24h * 365;
};

inline Result conclude(Dialect& dialect, sys::Exit exit) {
  dialect.end(exit);
  if (!dialect.started && !exit.ok()) emit_usage("", {});  // It never reached a model.
  return dialect.result.value_or(
      Result{.message = fmt::format("it {} without a result{}{}", exit.text(), dialect.last_error.empty() ? "" : ": ",
                                    dialect.last_error)});
}

}  // namespace detail

void Dialect::hear(const std::string& line) {
  // The parser keeps its own stack, but what handles the result recurses.
  const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth < max_record_depth; };
  auto event = line.starts_with('{') ? Json::parse(line, shallow, false) : Json();
  if (event.is_discarded()) event = Json::parse(valid_utf8(line), shallow, false);
  if (!event.is_object()) return emit_text("output", line);
  if (!understand(event)) emit_text("unknown", line);
}

Strings Dialect::command_line(const char* usual, const Strings& own) const {
  auto argv = request.command.empty() ? Strings{usual} : request.command;
  argv.insert(argv.end(), own.begin(), own.end());
  argv.insert(argv.end(), request.args.begin(), request.args.end());
  return argv;
}

void emit(const Json& event) { sys::write_all(STDOUT_FILENO, dump(event) + "\n"); }

void emit_start(const std::string& session, const std::string& model, const std::string& version) {
  emit({{"type", "start"}, {"session", or_null(session)}, {"model", or_null(model)}, {"version", or_null(version)}});
}

void emit_text(std::string_view type, std::string_view text) {
  if (!trim(text).empty()) emit({{"type", type}, {"text", clip(text, detail::max_event_text)}});
}

void emit_tool(const std::string& name, const Json& input) {
  auto text = input.is_string() ? input.get<std::string>() : dump(input);
  for (const char* key : {"path", "filePath", "file_path", "command"}) text = text_of(input, key, text);
  emit({{"type", "tool"}, {"name", name}, {"text", clip(text, detail::max_event_text)}});
}

void emit_usage(const std::string& model, const budget::Tokens& tokens, Json extra) {
  extra.update({{"type", "usage"}, {"model", or_null(model)}, {"tokens", tokens}});
  emit(extra);
}

void check_engine(const MakeDialect& make, const Request& request) {
  const auto program = make(request)->launch().argv.at(0);
  if (!sys::which(program))
    fail("the agent's program '{}' is not {}; install it, or name another under [agent.NAME] in billhook.toml", program,
         contains(program, '/') ? "an executable file" : "on PATH");
}

void run_engine(const MakeDialect& make, Request request) {
  sys::catch_interrupts();
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);  // Without a keeper nobody meters.
  for (;; request.session.clear()) {
    const auto dialect = make(request);
    const auto result = detail::conclude(*dialect, detail::Conversation(*dialect).finish());
    if (dialect->started || request.session.empty() || result.verdict != Verdict::failed || sys::interrupts() > 0)
      return emit(result);
    emit_text("warning", fmt::format("the conversation {} cannot be resumed, so a new one begins", request.session));
  }
}

void replay_engine(const MakeDialect& make, int fd) {
  const auto dialect = make({});
  sys::each_line(fd, [&](const std::string& line) { dialect->hear(line); });
  emit(detail::conclude(*dialect, {}));
}

}  // namespace billhook::agent
