#pragma once
#include <sqlite3.h>
#include <billhook/store/db.hpp>
#include <billhook/sys/lock.hpp>

namespace billhook::store {
namespace detail {

constexpr std::string_view when_damaged = "restore it from a backup, or move it aside to start afresh";

}  // namespace detail

Rows::Rows(Db& db, std::string sql, std::initializer_list<Value> values) : db_(db), sql_(std::move(sql)) {
  auto* connection = db.connection();
  if (const auto idle = db.idle_.extract(sql_)) {
    statement_ = idle.mapped();
  } else if (sqlite3_prepare_v2(connection, sql_.c_str(), -1, &statement_, nullptr) != SQLITE_OK) {
    db.fail_sqlite();
  }
  int index = 0;
  for (const auto& value : values) {
    ++index;
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      sqlite3_bind_int64(statement_, index, *number);
    } else if (const auto* bytes = std::get_if<std::string>(&value)) {
      sqlite3_bind_text64(statement_, index, bytes->data(), bytes->size(), SQLITE_TRANSIENT,
                          SQLITE_UTF8);  // NOLINT(performance-no-int-to-ptr)
    } else {
      sqlite3_bind_null(statement_, index);
    }
  }
}

Rows::~Rows() {
  sqlite3_reset(statement_);
  db_.idle_.emplace(std::move(sql_), statement_);
}

bool Rows::step() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) db_.fail_sqlite();
  return result == SQLITE_ROW;
}

bool Rows::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string Rows::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return bytes == nullptr ? "" : std::string(bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column)));
}

void Db::fail_sqlite() const {
  const int code = sqlite3_errcode(connection_);
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
  fail("the store {}: {}; {}", file_, sqlite3_errmsg(connection_),
       damaged ? detail::when_damaged : "nothing was changed: check the disk's space and permissions, and try again");
}

sqlite3* Db::connection() {
  if (connection_ != nullptr) return connection_;
  const auto beside = [&](const char* suffix) { return fs::path(file_.string() + suffix); };
  const auto open = [&](const fs::path& file, int flags) {
    if (sqlite3_open_v2(file.c_str(), &connection_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | flags, nullptr) !=
        SQLITE_OK)
      fail_sqlite();
    sqlite3_busy_timeout(connection_, static_cast<int>(Duration(2min).count()));
    script("PRAGMA synchronous = FULL");
  };
  // The file gets its name only once it is whole, so one that has no format is damaged, never new.
  const auto create = [&] {
    const auto lock = sys::Lock::wait(beside(".lock"));
    if (sys::present(file_)) return;
    // The log of a file that was deleted would be replayed into this one.
    for (const char* suffix : {"-wal", "-shm", ".new", ".new-journal"}) fs::remove(beside(suffix));
    open(beside(".new"), SQLITE_OPEN_CREATE);
    migrate();
    script("PRAGMA journal_mode = WAL");
    close();
    fs::rename(beside(".new"), file_);
  };
  try {
    if (!sys::present(file_)) create();
    open(file_, 0);
    const auto found = one<std::size_t>("PRAGMA user_version");
    if (found == 0U) fail("the store {} is empty, or is not Billhook's; {}", file_, detail::when_damaged);
    if (found != formats_.size()) migrate();
  } catch (...) {
    close();
    throw;
  }
  return connection_;
}

void Db::migrate() {
  transact([&] {
    const auto found = one<std::size_t>("PRAGMA user_version").value_or(0);
    if (found > formats_.size()) {
      fail("the store {} has format {}, and Billhook {} reads up to format {}; upgrade Billhook", file_, found,
           BILLHOOK_VERSION, formats_.size());
    }
    for (const char* step : formats_.subspan(found)) script(step);
    script(fmt::format("PRAGMA user_version = {}", formats_.size()));
  });
}

void Db::close() {
  for (const auto& [sql, statement] : std::exchange(idle_, {})) sqlite3_finalize(statement);
  sqlite3_close(std::exchange(connection_, nullptr));
}

void Db::script(const std::string& sql) {
  if (sqlite3_exec(connection(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail_sqlite();
}

std::int64_t Db::changed() { return sqlite3_changes(connection()); }

bool Db::in_transaction() const { return connection_ != nullptr && sqlite3_get_autocommit(connection_) == 0; }

void Db::transact(const std::function<void()>& work) {
  if (in_transaction()) return work();
  script("BEGIN IMMEDIATE");
  try {
    work();
    script("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_, "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace billhook::store
