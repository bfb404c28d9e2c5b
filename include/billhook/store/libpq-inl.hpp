#pragma once
// One connection to PostgreSQL. libpq is loaded on first use, since that takes longer than most whole commands.
#include <dlfcn.h>
#include <libpq-fe.h>
#include <map>
#include <poll.h>
#include <billhook/store/bytes.hpp>
#include <billhook/store/driver.hpp>

namespace billhook::store::pg {

inline void* symbol(const char* name) {
  static void* const library = ::dlopen("libpq.so.5", RTLD_LAZY);
  void* found = library == nullptr ? nullptr : ::dlsym(library, name);
  if (found == nullptr) fail("a store in PostgreSQL needs libpq.so.5; install it (on Debian, libpq5)");
  return found;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define BILLHOOK_PQ(name)                                                                  \
  ([] {                                                                                    \
    static auto* const loaded = reinterpret_cast<decltype(&PQ##name)>(symbol("PQ" #name)); \
    return loaded;                                                                         \
  }())

/// The connection is gone, or was not to be had for now.
struct Lost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The server refused a statement or a login, and would again.
struct Refused : Trouble {
  Refused(const std::string& message, std::string code) : Trouble(message), state(std::move(code)) {}
  std::string state;  ///< SQLSTATE.
};

class Answer final : public Cursor {
 public:
  explicit Answer(PGresult* result) : result_(result, BILLHOOK_PQ(clear)) {}

  bool step() override { return ++row_ < BILLHOOK_PQ(ntuples)(result_.get()); }
  bool is_null(int column) const override { return BILLHOOK_PQ(getisnull)(result_.get(), row_, column) != 0; }
  std::string text(int column) const override { return as_bytes(raw(column)); }

  std::int64_t integer(int column) const override {
    return raw(column) == "t" ? 1 : parse_integer(raw(column)).value_or(0);
  }

  Value value(int column) const override {
    if (is_null(column)) return {};
    return BILLHOOK_PQ(ftype)(result_.get(), column) == bigint ? Value(integer(column)) : Value(text(column));
  }

  Strings names() const override {
    Strings all(static_cast<std::size_t>(columns()));
    for (int column = 0; auto& name : all) name = BILLHOOK_PQ(fname)(result_.get(), column++);
    return all;
  }

  std::int64_t changed() const override { return parse_integer(BILLHOOK_PQ(cmdTuples)(result_.get())).value_or(0); }

  std::string error(int field) const {
    const char* found = BILLHOOK_PQ(resultErrorField)(result_.get(), field);
    return found == nullptr ? "" : found;
  }

  bool failed() const { return BILLHOOK_PQ(resultStatus)(result_.get()) == PGRES_FATAL_ERROR; }

  /// Whether the two say the same.
  bool agrees_with(Answer other) const {
    for (auto own = *this; own.step() && other.step();) {
      for (int column = 0; column < columns(); ++column) {
        if (own.value(column) != other.value(column)) return false;
      }
    }
    return changed() == other.changed();
  }

  static constexpr Oid bigint = 20;
  static constexpr Oid string = 25;

 private:
  int columns() const { return BILLHOOK_PQ(nfields)(result_.get()); }
  std::string_view raw(int column) const { return BILLHOOK_PQ(getvalue)(result_.get(), row_, column); }

  std::shared_ptr<PGresult> result_;
  int row_ = -1;
};

/// Nothing here blocks but by way of `wait`, which gets the socket and what to poll for, and may throw `Lost`.
class Connection {
 public:
  using Wait = std::function<void(int fd, short events)>;

  /// The URL overrides these settings, with which a dead peer is noticed in ten seconds.
  Connection(const std::string& url, Wait wait) : wait_(std::move(wait)) {
    constexpr std::array keys{"keepalives_idle",
                              "keepalives_interval",
                              "tcp_user_timeout",
                              "fallback_application_name",
                              "dbname",
                              "client_encoding",
                              static_cast<const char*>(nullptr)};
    const std::array values{"5", "2", "10000", "billhook", url.c_str(), "UTF8", static_cast<const char*>(nullptr)};
    link_.reset(BILLHOOK_PQ(connectStartParams)(keys.data(), values.data(), 1));
    BILLHOOK_PQ(setErrorVerbosity)(link_.get(), PQERRORS_VERBOSE);  // For the SQLSTATE of a refusal.
    BILLHOOK_PQ(setNoticeProcessor)(link_.get(), [](void*, const char*) {}, nullptr);
    for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK; state = BILLHOOK_PQ(connectPoll)(link_.get())) {
      if (BILLHOOK_PQ(status)(link_.get()) == CONNECTION_BAD) not_connected();
      wait_(fd(), state == PGRES_POLLING_READING ? POLLIN : POLLOUT);
    }
    BILLHOOK_PQ(setnonblocking)(link_.get(), 1);
  }

  int fd() const { return BILLHOOK_PQ(socket)(link_.get()); }

  /// Any number of statements with no parameters. Returns the answer to the last.
  Answer script(const std::string& sql) { return finish(BILLHOOK_PQ(sendQuery)(link_.get(), sql.c_str())); }

  /// A statement that comes up a third time is prepared.
  Answer query(const std::string& sql, const Values& values) {
    Strings texts;
    std::vector<const char*> pointers;
    std::vector<Oid> types;
    texts.reserve(values.size());
    auto key = sql;
    for (const auto& value : values) {
      const auto* number = std::get_if<std::int64_t>(&value);
      const auto* bytes = std::get_if<std::string>(&value);
      if (number != nullptr) texts.push_back(std::to_string(*number));
      if (bytes != nullptr) texts.push_back(as_text(*bytes));
      pointers.push_back(value.index() == 0 ? nullptr : texts.back().c_str());
      types.push_back(std::array<Oid, 3>{0, Answer::bigint, Answer::string}.at(value.index()));
      key += std::to_string(value.index());
    }
    const auto count = static_cast<int>(values.size());
    const auto name = digest(key);
    const int uses = ++uses_[name];
    if (uses < 3)
      return finish(BILLHOOK_PQ(sendQueryParams)(link_.get(), sql.c_str(), count, types.data(), pointers.data(),
                                                 nullptr, nullptr, 0));
    if (uses == 3) finish(BILLHOOK_PQ(sendPrepare)(link_.get(), name.c_str(), sql.c_str(), count, types.data()));
    return finish(
        BILLHOOK_PQ(sendQueryPrepared)(link_.get(), name.c_str(), count, pointers.data(), nullptr, nullptr, 0));
  }

  /// Whether any notification came since the last call.
  bool was_notified() {
    if (BILLHOOK_PQ(consumeInput)(link_.get()) == 0) throw Lost(complaint());
    bool any = false;
    for (PGnotify* notice = nullptr; (notice = BILLHOOK_PQ(notifies)(link_.get())) != nullptr; any = true)
      BILLHOOK_PQ(freemem)(notice);
    return any;
  }

 private:
  std::string complaint() const { return first_line(BILLHOOK_PQ(errorMessage)(link_.get())); }

  /// A bad login (class 28), database (3D) or URL is final. A server that is down, starting or full is not.
  [[noreturn]] void not_connected() const {
    const std::string_view said = BILLHOOK_PQ(errorMessage)(link_.get());
    const auto has = [&](std::string_view words) { return said.find(words) != std::string_view::npos; };
    if (BILLHOOK_PQ(connectionNeedsPassword)(link_.get()) != 0 || has(":  28") || has(":  3D") || has(":  42") ||
        has("URI") || has("invalid ") || has("certificate") || has("does not support SSL"))
      throw Refused(complaint(), "");
    throw Lost(complaint());
  }

  Answer finish(int sent) {
    if (sent == 0) throw Lost(complaint());
    std::optional<Answer> last;
    for (;;) {
      for (int unsent = 0; (unsent = BILLHOOK_PQ(flush)(link_.get())) != 0 || BILLHOOK_PQ(isBusy)(link_.get()) != 0;) {
        if (unsent >= 0) wait_(fd(), unsent > 0 ? POLLIN | POLLOUT : POLLIN);
        if (unsent < 0 || BILLHOOK_PQ(consumeInput)(link_.get()) == 0) throw Lost(complaint());
      }
      auto* result = BILLHOOK_PQ(getResult)(link_.get());
      if (result == nullptr) break;
      last.emplace(result);
    }
    if (!last || BILLHOOK_PQ(status)(link_.get()) == CONNECTION_BAD ||
        (last->failed() && last->error(PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR"))
      throw Lost(complaint());
    if (last->failed()) throw Refused(last->error(PG_DIAG_MESSAGE_PRIMARY), last->error(PG_DIAG_SQLSTATE));
    return *last;
  }

  Wait wait_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> link_{nullptr, BILLHOOK_PQ(finish)};
  std::map<std::string, int> uses_;
};

#undef BILLHOOK_PQ

}  // namespace billhook::store::pg
