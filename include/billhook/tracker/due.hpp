#pragma once
// When the tracker was last heard from, and starting a sync that is due. This is all of syncing that other commands
// link.
#include <sys/wait.h>
#include <billhook/core/wire.hpp>
#include <billhook/store/project.hpp>
#include <billhook/store/pulls_table.hpp>
#include <billhook/store/settings.hpp>
#include <billhook/sys/process.hpp>
#include <billhook/tracker/issues_table.hpp>
#include <billhook/tracker/outbox_table.hpp>

namespace billhook::tracker {

struct SyncState {
  std::string source;    ///< The service and project that the mirror is of.
  std::string settings;  ///< A digest of all that decides who may approve what.
  std::optional<Time> since;
  Json memo;
  std::optional<Time> listed_in_full;
  std::optional<Time> synced;
  std::optional<Time> tried;
  std::optional<Time> retry_at;  ///< The end of a rate limit.
  std::string error;             ///< Of the last try.
  bool misconfigured = false;

  void members(auto& each) {
    each("source", source), each("settings", settings), each("since", since), each("memo", memo);
    each("listed_in_full", listed_in_full), each("synced", synced), each("tried", tried), each("retry_at", retry_at);
    each("error", error), each("misconfigured", misconfigured);
  }

  static SyncState load(Project& project) {
    return from_wire<SyncState>(parse_json(store::recall(project.db, "sync").value_or("{}")));
  }
  void save(Transaction& tx) const { store::remember(tx, "sync", dump(to_wire(*this))); }

  bool is_limited() const { return retry_at > now(); }
  /// A try in the future is a clock that was set back.
  bool is_due(Duration interval) const {
    return !is_limited() && (!tried || *tried + interval <= now() || *tried > now() + 1min);
  }
};

inline bool has_anything_to_sync(Project& project) {
  return project.config.tracker.enabled || store::pulls::any_unsettled(project.db);
}

/// Starts `ticket-sync` for a command that works the queue. Agents, gates and hooks have no token, so for them it does
/// nothing.
class Syncer {
 public:
  explicit Syncer(Project& project) : project_(project) {}
  Syncer(const Syncer&) = delete;
  Syncer& operator=(const Syncer&) = delete;
  ~Syncer() { wait(); }

  /// Does not wait for it.
  void start_if_due() {
    if (pid_ != 0 && !sys::reap(pid_)) return;
    pid_ = 0;
    if (is_wanted() && SyncState::load(project_).is_due(project_.config.tracker.interval)) start({"--if-due"});
  }

  /// Syncs if that is due, and says how the last sync went, whoever ran it.
  SyncState catch_up() {
    if (!is_wanted()) return {};
    if (auto state = SyncState::load(project_); !state.is_due(project_.config.tracker.interval)) return state;
    start({"--if-due"});
    wait();
    return outcome();
  }

  void wait() {
    if (const auto pid = std::exchange(pid_, 0)) TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
  }

  /// Waits for it. A tracker that has just failed is not waited for again.
  void run(const Strings& args) {
    wait();
    if (is_wanted() && SyncState::load(project_).error.empty()) start(args);
    wait();
  }

  SyncState outcome() { return is_wanted() ? SyncState::load(project_) : SyncState{}; }

 private:
  bool is_wanted() {
    return has_anything_to_sync(project_) && sys::env("BILLHOOK_TICKET").empty() && sys::env("BILLHOOK_EVENT").empty();
  }

  void start(Strings args) {
    args.insert(args.begin(), sys::bin_dir() / "ticket-sync");
    pid_ = sys::start({.argv = args, .dir = project_.repo.main, .own_session = false, .trusted = true});
  }

  Project& project_;
  pid_t pid_ = 0;
};

/// For `billhook status`; null when there is no tracker.
inline Json mirror_status(Project& project) {
  if (!has_anything_to_sync(project)) return nullptr;
  const auto state = SyncState::load(project);
  return {{"synced", or_null(state.synced)},
          {"error", or_null(state.error)},
          {"outbox", count_queued_writes(project)},
          {"unlabelled", count_unlabelled(project)}};
}

inline std::string mirror_line(const Json& status) {
  const auto synced = text_of(status, "synced");
  auto line = synced.empty()
                  ? "never synced"
                  : fmt::format("synced {} ago",
                                to_string(std::chrono::floor<std::chrono::seconds>(now() - parse_time(synced))));
  if (const auto count = number_of(status, "unlabelled"); count > 0) line += ", " + counted(count, "unlabelled issue");
  if (const auto count = number_of(status, "outbox"); count > 0)
    line += fmt::format(", {} to send", counted(count, "write"));
  if (const auto error = text_of(status, "error"); !error.empty()) line += "; the last try failed: " + error;
  return line;
}

}  // namespace billhook::tracker
