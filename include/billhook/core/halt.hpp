#pragma once
#include <array>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>
#include <billhook/core/time.hpp>

namespace billhook {

/// What `handoff` does with a halted record.
enum class Kind : std::uint8_t {
  skip,    ///< Not ours: leave the ticket alone.
  later,   ///< Not the ticket's fault: release it.
  again,   ///< The work fell short: count an attempt.
  person,  ///< Only a person can go on.
};
constexpr std::array<std::string_view, 4> kind_names{"skip", "later", "again", "person"};
inline std::string to_string(Kind kind) { return std::string(kind_names.at(static_cast<std::size_t>(kind))); }

/// A way in which a stage can halt, as its declaration lists it.
struct HaltCode {
  std::string_view code;
  Kind kind;
  std::string_view meaning;
};

/// Thrown by a stage that cannot take a record further.
struct Halt : std::exception {
  std::string by;
  std::string code;
  Kind kind = Kind::person;
  std::string message;
  std::string log;   ///< A file whose end is the evidence.
  std::string next;  ///< The command with which a person goes on.
  std::optional<Time> retry_at;
  bool settled = false;  ///< `handoff` has dealt with it.
  Json result;           ///< What the stage adds to the record all the same.

  Halt() = default;
  explicit Halt(const HaltCode& why, std::string detail = {})
      : code(why.code), kind(why.kind), message(detail.empty() ? std::string(why.meaning) : std::move(detail)) {
    if (kind == Kind::later) retry_at = now() + 1min;
  }

  const char* what() const noexcept override { return message.c_str(); }
  bool is(const HaltCode& why) const { return code == why.code && kind == why.kind; }

  Halt with_log(std::string path) && { return with(&Halt::log, std::move(path)); }
  Halt with_next(std::string command) && { return with(&Halt::next, std::move(command)); }
  Halt with_result(Json value) && { return with(&Halt::result, std::move(value)); }
  Halt until(Time time) && { return with(&Halt::retry_at, std::optional(time)); }

 private:
  template <class T>
  Halt with(T Halt::* field, T value) {
    this->*field = std::move(value);
    return std::move(*this);
  }
};

constexpr HaltCode interrupted{"interrupted", Kind::later, "stopped by a signal; the work so far is kept"};
constexpr HaltCode trouble{"trouble", Kind::later, "a fault of configuration, disk or git; the exit status is 2"};
constexpr HaltCode timed_out{"timeout", Kind::again, "it ran past its time limit"};

inline void to_json(Json& json, const Halt& halt) {
  json = {{"by", halt.by}, {"code", halt.code}, {"kind", to_string(halt.kind)}, {"message", halt.message}};
  if (!halt.log.empty()) json["log"] = halt.log;
  if (!halt.next.empty()) json["next"] = halt.next;
  if (halt.retry_at) json["retry_at"] = *halt.retry_at;
  if (halt.settled) json["settled"] = true;
}

/// The halt of `record`, which anyone's stage may have written. One of no known kind is a person's to look at.
inline std::optional<Halt> halt_of(const Json& record) {
  const auto& json = member(record, "halt");
  if (json.is_null()) return std::nullopt;
  Halt halt;
  halt.by = text_of(json, "by", "a stage");
  halt.code = text_of(json, "code", "halted");
  halt.message = json.is_string() ? json.get<std::string>() : text_of(json, "message", halt.code);
  halt.log = text_of(json, "log");
  halt.next = text_of(json, "next");
  halt.settled = member(json, "settled") == true;
  if (const auto kind = lower(text_of(json, "kind")); contains(kind_names, kind))
    halt.kind = parse_name<Kind>(kind, kind_names, "a kind");
  if (const auto retry = text_of(json, "retry_at"); !retry.empty()) halt.retry_at = parse_time(retry);
  return halt;
}

}  // namespace billhook
