#pragma once
#include <billhook/land/links.hpp>
#include <billhook/land/move.hpp>
#include <billhook/patch/build.hpp>
#include <billhook/worktree/checkout.hpp>
#include <billhook/worktree/commit.hpp>
#include <billhook/worktree/furnish.hpp>
#include <billhook/worktree/stack.hpp>

namespace billhook::land {

constexpr HaltCode base_moved{"base-moved", Kind::later, "the base kept moving while the gate ran"};

struct Options {
  bool no_gate = false;  ///< Land although there is no gate to run.
  bool dry_run = false;
};

namespace detail {

/// A checkout of Billhook's own in which a change is rebased and gated. It has nothing in it but the tree, declared
/// caches and what set-up makes. Between landings it is a spare that no ticket gets. The caller holds the base's lock.
class Bench {
 public:
  Bench(const Job& job, const std::string& base, const Sha& start)
      : job_(job), checkout_{job.id(), worktree::root(job.project) / (".land-" + digest(base).substr(0, 8))} {
    worktree::end_strays(job.project, checkout_.path.filename());
    if (sys::present(checkout_.path) || worktree::registration_of(job.project, checkout_.path))
      worktree::remove_checkout(job.project, checkout_.path);
    worktree::add_checkout(job.project, checkout_.path, {"--detach"}, start.text, spare());
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  ~Bench() {
    try {
      const auto index = git::index_facts(checkout_.git());
      if (furnished_) worktree::tear_down(job_, checkout_);
      worktree::remove_checkout(
          job_.project, checkout_.path, spare(),
          index.hidden.empty() && !index.sparse && job_.project.config.worktree.spares > 0 ? 1 : 0);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next landing removes what is left.
    }
  }

  git::Git git() const { return checkout_.git(); }

  /// Halts unless the commit that is checked out passes.
  void gate(const Sha& onto) {
    const auto tree = git().tree_of({"HEAD"});
    if (gate::receipt(job_.project, tree, gate::commands_for(job_.project, job_.ticket), gate::Place::landing)) return;
    checkout_.base_sha = onto;
    worktree::Made made(job_.project, checkout_);
    furnished_ = true;
    worktree::furnish(job_, checkout_, made);
    try {
      gate::run(job_, checkout_, tree, gate::Place::landing);
    } catch (Halt& halt) {
      halt.result = nullptr;
      throw;
    }
  }

 private:
  fs::path spare() const { return checkout_.path.string() + ".spare"; }

  const Job& job_;
  worktree::Worktree checkout_;
  bool furnished_ = false;
};

/// The commit to land on: the base, or the remote's newer one if the ticket was cut from that.
inline Sha landing_ground(const Project& project, const std::string& base, const Sha& local, const Sha& fork) {
  if (!local.empty() && project.git.is_ancestor(fork, local)) return local;
  if (const auto tip = worktree::base_tip(project, base)) return *tip;
  fail("the base branch '{}' does not exist; create it again", base);
}

/// What `make` returns. If it fails, and git cannot sign even a trial commit, that is a person's to mend.
auto signing(const git::Git& git, const Sha& commit, const auto& make) {
  try {
    return make();
  } catch (const Trouble&) {
    if (!git.config_flag("commit.gpgSign")) throw;
    const auto trial = git.attempt_write({"commit-tree", "-S", "-m", "trial", commit.text + "^{tree}"});
    if (trial.exit.ok()) throw;
    throw Halt(worktree::sign_failed,
               fmt::format("the commit could not be signed ({}); make the key usable with nobody there",
                           git::complaint(trial)));
  }
}

/// Rebases and gates. The intent's new tip is then a commit that may land.
inline Intent prepare(const Job& job, const worktree::Span& span, const std::string& base, bool with_gate) {
  auto& project = job.project;
  worktree::halt_if_base_busy(project, base);
  Intent intent{.ticket = job.id(),
                .base = base,
                .old_tip = project.git.resolve(git::branch_ref(base)).value_or(Sha{}),
                .head = span.head,
                .gated = with_gate};
  const auto onto = landing_ground(project, base, intent.old_tip, span.fork);
  const auto start =
      patch::linear_commits(project.git, span).empty()
          ? signing(project.git, onto, [&] { return patch::squash(project.git, span, job.title(), true); })
          : span.head;
  Bench bench(job, base, start);
  const auto rebase = [&] { return onto == span.fork ? Strings{} : worktree::rebase(bench.git(), span.fork, onto); };
  if (const auto conflicts = signing(project.git, onto, rebase); !conflicts.empty()) {
    throw Halt(worktree::conflict,
               fmt::format("it conflicts with {} in {}; in its worktree run git merge {}, and resolve them", base,
                           some_of(conflicts), onto.text.substr(0, 12)));
  }
  intent.new_tip = {bench.git().line({"rev-parse", "HEAD"})};
  worktree::halt_if_markers(project.git, onto, intent.new_tip);
  if (with_gate) bench.gate(onto);
  return intent;
}

/// Halts if the base is busy, or the ticket's own change does not merge with it. Moves nothing.
inline void rehearse(const Project& project, const worktree::Span& span, const std::string& base) {
  const auto& git = project.git;
  worktree::halt_if_base_busy(project, base);
  const auto onto = landing_ground(project, base, git.resolve(git::branch_ref(base)).value_or(Sha{}), span.fork);
  // The base may lack the fork point, as when the ticket below was rebased or squashed.
  const auto ground = git::scratch_commit(git, git.tree_of(onto), {span.fork}, "base");
  if (git.attempt({"merge-tree", "--write-tree", ground.text, span.head.text}).exit.code == 1)
    throw Halt(worktree::conflict, fmt::format("it would conflict with {}", base));
}

/// The ticket's work, once it is known to be all on its branch and free to land.
inline worktree::Span landable(const Job& job) {
  auto& project = job.project;
  auto span = worktree::span_of(project, job.id());
  if (span.worktree.state == worktree::Worktree::State::cut && sys::present(span.worktree.path))
    worktree::require_committed(project, worktree::require(job));
  if (const auto below = worktree::ticket_below(project, worktree::effective_base(project, span.worktree.base))) {
    worktree::halt_if_dropped(*below, job.id());
    throw Halt(worktree::below_pending,
               fmt::format("it is stacked on ticket {0}, which has not landed; run wt-land {0} first", below->id));
  }
  require_links_passed(project, job.id());
  return span;
}

}  // namespace detail

/// Moves the base to the job's change, rebased and gated, and marks the ticket done.
inline Json land(const Job& job, Options options) {
  auto& project = job.project;
  if (job.ticket.stored == Status::done && !job.ticket.result("land").is_null()) return job.ticket.result("land");
  if (is_closed(job.ticket.stored)) throw Halt(ticket::not_ready, fmt::format("the ticket is {}", job.ticket.stored));
  const auto span = detail::landable(job);
  const auto base = worktree::effective_base(project, span.worktree.base);
  const bool merged_by_hand = span.head == span.fork && worktree::fate_of(project, span) == worktree::Fate::landed;
  if (!merged_by_hand && project.git.tree_of(span.head) == project.git.tree_of(span.fork))
    throw worktree::unchanged(job.ticket);
  const bool with_gate = !gate::commands_for(project, job.ticket).empty();
  if (!with_gate && !options.no_gate && !merged_by_hand) {
    const auto untested = fmt::format("wt-land --no-gate {}", job.id());
    throw Halt(gate::absent,
               "there is no gate, so it would land untested; set gate.run in billhook.toml, or run " + untested)
        .with_next(untested);
  }
  if (options.dry_run) {
    detail::rehearse(project, span, base);
    return {{"base", base}, {"head", span.head}, {"gated", with_gate}, {"dry_run", true}};
  }
  project.git.require_identity();
  const auto lock = sys::Lock::wait(lock_file(project, base), [&] { job.keep_alive(); });
  recover_base(project, base);
  if (const Intent merged{job.id(), base, {}, span.head, span.head, span.head};
      merged_by_hand && conclude(project, merged, false))
    return merged.result();
  for (int tries = 0; tries < 5; ++tries) {
    auto intent = detail::prepare(job, span, base, with_gate);
    sys::stop_if_interrupted();
    intent.checkout = git::checkout_of(project.git, base).value_or("");
    intent.at = now();
    job.write([&] { declare(project, intent); });
    try {
      move_base(project, intent);
    } catch (const Halt&) {
      conclude(project, intent, false);
      throw;
    } catch (const Trouble&) {
      if (!conclude(project, intent, true)) throw;
      return intent.result();
    }
    if (conclude(project, intent, false)) return intent.result();
  }
  throw Halt(base_moved, fmt::format("{} kept moving while the gate ran; try again", base));
}

}  // namespace billhook::land
