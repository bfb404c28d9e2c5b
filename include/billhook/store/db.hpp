#pragma once
#include <map>
#include <span>
#include <variant>
#include <billhook/core/id.hpp>
#include <billhook/core/money.hpp>
#include <billhook/core/time.hpp>
#include <billhook/sys/file.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace billhook::store {

/// What a column holds. Times are milliseconds since 1970, money is micro-dollars, and JSON is text.
using Value = std::variant<std::monostate, std::int64_t, std::string>;

inline Value to_value(std::integral auto number) { return static_cast<std::int64_t>(number); }
inline Value to_value(const char* text) { return std::string(text); }
inline Value to_value(const std::string& text) { return text; }
inline Value to_value(std::string_view text) { return std::string(text); }
inline Value to_value(const fs::path& path) { return path.string(); }
inline Value to_value(Money money) { return money.micros; }
inline Value to_value(Time time) { return time.time_since_epoch().count(); }
template <class Tag>
Value to_value(const Name<Tag>& name) {
  return name.text;
}
template <class T>
Value to_value(const std::optional<T>& value) {
  return value ? to_value(*value) : Value{};
}

class Db;

/// The answer to a query. It holds a snapshot until it is read to the end or destroyed, so do not print meanwhile.
class Rows {
 public:
  Rows(Db& db, std::string sql, std::initializer_list<Value> values);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  /// Reads the next row into `targets`, column by column. False at the end.
  template <class... Targets>
  bool read(Targets&... targets) {
    if (!step()) return false;
    [[maybe_unused]] int column = 0;
    (get(column++, targets), ...);
    return true;
  }

 private:
  bool step();
  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  std::string text(int column) const;

  template <std::integral T>
  void get(int column, T& target) const {
    target = static_cast<T>(integer(column));
  }
  void get(int column, std::string& target) const { target = text(column); }
  void get(int column, fs::path& target) const { target = text(column); }
  void get(int column, Money& target) const { target = {integer(column)}; }
  void get(int column, Time& target) const { target = Time(Duration(integer(column))); }
  template <class Tag>
  void get(int column, Name<Tag>& target) const {
    target = {text(column)};
  }
  template <class T>
  void get(int column, std::optional<T>& target) const {
    if (is_null(column)) return target.reset();
    get(column, target.emplace());
  }

  Db& db_;
  std::string sql_;
  sqlite3_stmt* statement_ = nullptr;
};

/// One SQLite file: write-ahead log, fully synchronous. It is opened, and brought to the current format, on first use.
/// Parameters are ?1, ?2 and so on; data never enters the SQL text.
class Db {
 public:
  /// `formats[n]` takes a file from format n to n + 1.
  Db(fs::path file, std::span<const char* const> formats) : file_(std::move(file)), formats_(formats) {}
  Db(const Db&) = delete;
  Db& operator=(const Db&) = delete;
  ~Db() { close(); }

  /// Call before a fork that will use the store: SQLite's locks do not cross one.
  void close();

  template <class... Args>
  Rows query(std::string sql, const Args&... args) {
    return {*this, std::move(sql), {to_value(args)...}};
  }

  /// Returns how many rows changed.
  template <class... Args>
  std::int64_t run(std::string sql, const Args&... args) {
    query(std::move(sql), args...).read();
    return changed();
  }

  /// The first column of the first row; nothing if there is none, or it is null.
  template <class T, class... Args>
  std::optional<T> one(std::string sql, const Args&... args) {
    std::optional<T> value;
    query(std::move(sql), args...).read(value);
    return value;
  }

  template <class T, class... Args>
  std::vector<T> column(std::string sql, const Args&... args) {
    std::vector<T> values;
    auto rows = query(std::move(sql), args...);
    for (T value; rows.read(value);) values.push_back(std::move(value));
    return values;
  }

  /// Runs `work` with the write lock held: all of it takes effect, or, if it throws, none. One within another joins it.
  void transact(const std::function<void()>& work);
  bool in_transaction() const;

 private:
  friend class Rows;
  sqlite3* connection();
  void migrate();
  void script(const std::string& sql);
  std::int64_t changed();
  [[noreturn]] void fail_sqlite() const;

  fs::path file_;
  std::span<const char* const> formats_;
  sqlite3* connection_ = nullptr;
  std::multimap<std::string, sqlite3_stmt*> idle_;  ///< Prepared statements that no `Rows` is using.
};

}  // namespace billhook::store
