#pragma once
// Housekeeping. It touches nothing that is live, and nothing that Billhook did not make.
#include <billhook/gate/clean_checkout.hpp>
#include <billhook/git/refs.hpp>
#include <billhook/job/status.hpp>
#include <billhook/job/swept.hpp>
#include <billhook/land/intent.hpp>
#include <billhook/patch/write.hpp>
#include <billhook/sandbox/sandbox.hpp>
#include <billhook/store/events_table.hpp>
#include <billhook/sys/sleep.hpp>
#include <billhook/ticket/machines.hpp>
#include <billhook/ticket/transition.hpp>
#include <billhook/worktree/drop.hpp>

namespace billhook::job {

class Sweep {
 public:
  /// `report` gets one record for each thing done, or with `dry_run` to be done.
  Sweep(Project& project, bool dry_run, std::function<void(Json)> report)
      : project_(project), dry_run_(dry_run), report_(std::move(report)) {}

  void run() {
    if (!dry_run_) {
      git::clear_stale_locks(project_.repo.common);
      if (const auto lock = sys::Lock::attempt(patch::writing_lock(project_));
          lock && patch::repair_writing(project_, project_.repo.main))
        tell("mended", {}, "a patch-apply was cut short; each file is whole again, and running it again finishes it");
      for (const auto& id : land::recover_all(project_))
        tell("landed", id, "a landing that was cut short had moved the base");
      budget::Books(project_).settle_dead_runs();
    }
    for (const auto& ticket : ticket::claimed(project_)) look_at_claim(ticket);
    LastSweep last(project_);
    auto checkouts = worktree::left_to_sweep(project_);
    std::ranges::move(last.branches_to_revisit(), std::back_inserter(checkouts));
    for (const auto& checkout : checkouts) {
      try {
        look_at_worktree(checkout);
      } catch (const Halt& halt) {
        if (halt.is(interrupted)) throw;
        if (halt.kind != Kind::skip) sys::progress(fmt::format("{}: left alone: {}", checkout.ticket, halt.message));
      } catch (const sys::BrokenPipe&) {
        throw;
      } catch (const std::exception& error) {
        sys::say(fmt::format("{}: left alone: {}", checkout.ticket, error.what()));
        troubled_ = true;
      }
    }
    if (!dry_run_ && project_.db.is_shared()) prune_shared();
    last.prune_logs([&] { return prune_logs(); });
    for (const auto& path : gate::clear_dead_checkouts(project_, dry_run_)) tell("pruned", {}, path);
    prune_leftovers();
    for (const auto& saved : worktree::salvages(project_)) {
      if (saved.at > now() - project_.config.keep.salvage) continue;
      if (!is_closed(ticket::stored_status(project_, saved.ticket).value_or(Status::dropped))) continue;
      tell("expired", saved.ticket, "salvage " + saved.name(), sys::disk_usage(saved.trash));
      if (!dry_run_) worktree::discard(project_, saved);
    }
    if (dry_run_) return;
    last.save();
    let_git_pack();
  }

  std::int64_t freed() const { return freed_; }

  /// Whether it had to pass over a worktree that could not be read or removed.
  bool troubled() const { return troubled_; }

 private:
  void tell(std::string_view action, const TicketId& id, const std::string& message, std::int64_t bytes = 0) {
    freed_ += bytes;
    report_(
        {{"action", action}, {"id", or_null(id.text)}, {"message", message}, {"bytes", bytes}, {"dry_run", dry_run_}});
  }

  void look_at_claim(const Ticket& ticket) {
    const auto claim = ticket.claim.value_or(Claim{});
    if (ticket.hold == Hold::none) {
      bool freed = dry_run_;
      project_.transact([&](Transaction& tx) {
        if (dry_run_ || ticket::load(project_, ticket.id).hold != Hold::none) return;
        ticket::release(tx, ticket.id, claim.token, "swept");
        freed = true;
      });
      if (freed) tell("freed", ticket.id, fmt::format("the claim of {} was dead", claim.owner));
      return;
    }
    const auto last = last_sign_of_life(project_, ticket);
    const auto flagged = store::events::last_quiet(project_.db, ticket.id);
    // Time asleep is no silence.
    const bool here = claim.machine == project_.db.machine();
    const auto silence =
        std::min(project_.db.now() - last, here ? now() - sys::last_wake(project_.state / "clock") : Duration::max());
    if (is_closed(ticket.stored) || silence < project_.config.queue.quiet || flagged >= last) return;
    if (!dry_run_)
      project_.transact(
          [&](Transaction& tx) { tx.log("quiet", ticket.id, {{"title", ticket.title}, {"since", last}}); });
    tell("quiet", ticket.id, fmt::format("claimed by {}, and silent for {}", claim.owner, to_string(silence)));
  }

  void look_at_worktree(const worktree::Worktree& checkout) {
    const auto& id = checkout.ticket;
    if (checkout.stale) return clear_stale(checkout);
    Job job{project_,
            {},
            {.owner = owner_name(), .named = true, .force = true, .closed_ok = true},
            ticket::load(project_, id)};
    const bool closed = is_closed(job.ticket.stored);
    if (job.ticket.hold == Hold::live || (job.ticket.hold == Hold::leased && !closed) || worktree::in_use(project_, id))
      return;
    if (!dry_run_ && worktree::has_news(project_, checkout)) {
      const auto lock = worktree::lock(project_, id, 0s);
      worktree::record_branch(project_, id);
    }
    if (!closed && job.ticket.find<result::Escaped>()) return;  // What the base has of it was never gated.
    // One that was reopened or sent back wants more work, whatever the base once had of it.
    const bool wanted_again =
        job.ticket.stored == Status::ready && job.ticket.rev > 1 && !project_.config.delivers(job.ticket.role);
    if (!closed && (wanted_again || job.ticket.get<result::Land>().head == project_.git.resolve(checkout.ref())))
      return;
    const bool landed = has_landed(checkout);
    if (!landed && !closed) return;
    if (!landed && checkout.state == worktree::Worktree::State::dropped) return keep_branch(id);
    worktree::drop(job, {.dry_run = true});  // Halts if there is work that no branch holds.
    const auto bytes = [&] { return sys::disk_usage(checkout.path) + sys::disk_usage(worktree::spares_dir(project_)); };
    const auto before = dry_run_ ? sys::disk_usage(checkout.path) : bytes();
    if (!dry_run_) remove(job, checkout, landed);
    if (!landed) keep_branch(id);
    if (!closed) tell("done", id, "the base has its work");
    tell("removed", id, checkout.state == worktree::Worktree::State::dropped ? checkout.branch : checkout.path.string(),
         std::max<std::int64_t>(before - (dry_run_ ? 0 : bytes()), 0));
  }

  /// Notes that a closed ticket's branch stays, so that no sweep looks at it again without cause.
  void keep_branch(const TicketId& id) {
    auto kept = dry_run_ ? std::nullopt : worktree::find(project_, id);
    if (!kept) return;
    Strings paths;
    if (const auto& tip = kept->seen.tip; !tip.empty())
      paths = git::paths_of(git::changes(project_.git, worktree::fork_point(project_, *kept, tip), tip));
    kept->seen.swept = digest_of_paths(paths);
    project_.transact([&](Transaction& tx) { worktree::save_seen(tx, *kept); });
  }

  void clear_stale(const worktree::Worktree& checkout) {
    const auto lock = worktree::lock(project_, checkout.ticket, 0s);
    if (!worktree::find(project_, checkout.ticket).value_or(worktree::Worktree{}).stale) return;
    const auto bytes = sys::disk_usage(checkout.path);
    if (!dry_run_) worktree::clear_stale(Job::about_base(project_), checkout);
    tell("removed", checkout.ticket, fmt::format("{}, since another machine went on with it", checkout.path), bytes);
  }

  bool has_landed(const worktree::Worktree& checkout) {
    return git::read_ref(project_.repo.common, checkout.ref()) &&
           worktree::fate_of(project_, worktree::span_of(project_, checkout.ticket)) == worktree::Fate::landed;
  }

  void remove(Job& job, const worktree::Worktree& checkout, bool landed) {
    const auto lock = worktree::lock(project_, job.id(), 1s);
    if (landed && !has_landed(checkout)) throw Halt(ticket::busy);
    project_.transact([&](Transaction& tx) {
      const auto ticket = ticket::load(project_, job.id());
      ticket::halt_if_landing(project_, ticket.id);
      if (ticket.rev != job.ticket.rev || (ticket.hold != Hold::none && !is_closed(ticket.stored)))
        throw Halt(ticket::busy);
      job.ask.token = ticket::claim(tx, ticket, job.ask, ticket::Holder::worker, false);
      if (!is_closed(ticket.stored)) ticket::apply(tx, ticket.id, ticket::event::Landed{});
    });
    worktree::drop(job, {});
    project_.transact([&](Transaction& tx) { ticket::release(tx, job.id(), job.token(), ""); });
  }

  /// Our own git commands never start this, since it would outlive them.
  void let_git_pack() {
    if (project_.git.attempt({"config", "--type=bool", "--get", "maintenance.auto"}).out == "false\n") return;
    const auto gc = project_.git.attempt_write({"-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"});
    if (!gc.exit.ok()) sys::say("git gc failed: " + git::complaint(gc));
  }

  void prune_shared() {
    project_.transact([&](Transaction& tx) {
      ticket::forget_machines(tx, tx.db.now() - 24h * 7);
      ticket::prune_shared_files(tx, tx.db.now() - project_.config.keep.logs);
    });
  }

  /// The logs of a ticket that is still open are evidence, however old. Returns the time of the oldest other log that
  /// stays.
  Time prune_logs() {
    auto oldest = now();
    std::error_code none;
    for (const auto& folder : fs::directory_iterator(project_.state / "logs", none)) {
      const TicketId id{folder.path().filename()};
      if (const auto ticket = ticket::find(project_, id); ticket && !is_closed(ticket->stored)) continue;
      auto old = sys::entries_of(folder);
      old.push_back(project_.state / "patches" / (id.text + ".patch"));
      std::erase_if(old, [&](const fs::path& log) {
        const auto written = sys::modified(log).value_or(Time::max());
        const bool stays = written > now() - project_.config.keep.logs || sys::Lock::held(log);
        if (stays) oldest = std::min(oldest, written);
        return stays;
      });
      std::int64_t bytes = 0;
      for (const auto& log : old) {
        bytes += sys::disk_usage(log);
        if (!dry_run_) fs::remove(log);
      }
      if (!old.empty()) tell("pruned", id, counted(std::ssize(old), "old log"), bytes);
      if (!dry_run_ && !old.empty() && fs::remove(folder, none)) sys::remove_tree(sandbox::agent_folder(project_, id));
    }
    return oldest;
  }

  /// Checkouts whose deletion was cut short, the private indexes of commands that died, and spares beyond the limit.
  void prune_leftovers() {
    if (!sys::present(worktree::root(project_))) return;
    const auto registry = worktree::lock_registry(project_);
    std::error_code none;
    auto leftovers = sys::entries_of(worktree::spares_dir(project_));
    leftovers.resize(
        static_cast<std::size_t>(std::max<std::int64_t>(std::ssize(leftovers) - project_.config.worktree.spares, 0)));
    for (const auto& doomed : fs::directory_iterator(worktree::doomed_dir(project_), none)) {
      if (sys::modified(doomed) < now() - 1h) leftovers.push_back(doomed);
    }
    for (const auto& file : fs::directory_iterator(project_.repo.common)) {
      if (file.path().filename().native().starts_with("billhook-index-") && sys::modified(file) < now() - 24h)
        leftovers.push_back(file);
    }
    auto unused_before = now();
    for (const auto& run : budget::Ledger(project_.db).open_runs())
      unused_before = std::min(unused_before, run.started);
    for (const auto& folder : sys::entries_of(project_.state / "runs")) {
      if (sys::modified(folder) < unused_before - 24h) leftovers.push_back(folder);
    }
    for (const auto& path : leftovers) {
      tell("pruned", {}, path, sys::disk_usage(path));
      if (!dry_run_) sys::remove_tree(path);
    }
  }

  Project& project_;
  bool dry_run_;
  std::function<void(Json)> report_;
  std::int64_t freed_ = 0;
  bool troubled_ = false;
};

}  // namespace billhook::job
