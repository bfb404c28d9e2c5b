#pragma once
// The keeper's side of a run: its log, and the charging of what its engine reports.
#include <billhook/agent/protocol.hpp>
#include <billhook/budget/ledger.hpp>
#include <billhook/budget/price.hpp>
#include <billhook/sys/lock.hpp>

namespace billhook::agent {

/// Past this size a log takes only what the ledger and the verdict need.
constexpr std::int64_t max_log_bytes = std::int64_t{64} << 20U;

class Meter {
 public:
  /// `log` is the lock on the run's log.
  Meter(Project& project, budget::Run run, const sys::Lock& log) : project_(project), run_(std::move(run)), log_(log) {}

  /// Takes one line from the engine. If it cannot be logged and charged this throws, which ends the run.
  void hear(const std::string& line) {
    auto event = parse_json(line);
    if (!event.is_object()) event = {{"type", "output"}, {"text", clip(line, 16384)}};
    const auto type = text_of(event, "type");
    event["at"] = now();
    if (type == "usage") return charge(std::move(event));
    if (type == "start") start(event);
    if (type == "warning") sys::say(fmt::format("{}: {}", run_.ticket, text_of(event, "text")));
    if (type == "tool")
      sys::progress(
          fmt::format("{}: {} {}", run_.ticket, text_of(event, "name"), clip(first_line(text_of(event, "text")), 100)));
    if (type == "result") result = result_from(event);
    if (logged_ < max_log_bytes || type == "result") write(event);
  }

  /// Reads the run again, since budget-charge may have added to it.
  void refresh() { run_.charged = budget::load_run(project_, run_.id).charged; }

  bool over_cap() const { return run_.charged > run_.reserved; }
  const budget::Run& run() const { return run_; }

  std::optional<Result> result;
  budget::Tokens tokens;
  bool estimated = false;

 private:
  void write(const Json& event) {
    const auto line = dump(event) + "\n";
    sys::write_all(log_.fd(), line);
    const bool was_within = logged_ < max_log_bytes;
    logged_ += std::ssize(line);
    if (was_within && logged_ >= max_log_bytes)
      write({{"type", "warning"}, {"text", "the log is full; from here it has only usage and the result"}});
  }

  void start(const Json& event) {
    run_.session = text_of(event, "session", run_.session);
    run_.model = text_of(event, "model", run_.model);
    project_.db.run("UPDATE runs SET session = ?2, model = ?3 WHERE id = ?1", run_.id, run_.session, run_.model);
  }

  void charge(Json event) {
    const auto model = text_of(event, "model", run_.model);
    const auto used = budget::tokens_from(member(event, "tokens"));
    if (!member(event, "usd").is_number()) {
      if (!prices_) prices_ = budget::Prices::load(project_.config);
      const auto quote = prices_->quote(model, member(event, "several") == true ? 0 : used.prompt(), now());
      event["usd"] = budget::cost(used, quote.rates, number_of(event, "hour_writes"));
      if (quote.estimated && used != budget::Tokens{}) {
        event["estimated"] = true;
        if (unpriced_.insert(model).second)
          sys::say(
              fmt::format("{0}: the model '{1}' has no price, so it is charged at its vendor's dearest; set "
                          "[price.\"{1}\"] in billhook.toml",
                          run_.ticket, model));
      }
    }
    const auto amount = budget::charge_from(event);
    write(event);
    project_.transact([&] {
      budget::meter(project_, run_, amount);
      refresh();
    });
    tokens += used;
    estimated |= amount.estimated;
  }

  Project& project_;
  budget::Run run_;
  const sys::Lock& log_;
  std::int64_t logged_ = 0;
  std::optional<budget::Prices> prices_;
  std::set<std::string> unpriced_;
};

}  // namespace billhook::agent
