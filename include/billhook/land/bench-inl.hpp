#pragma once
#include <billhook/land/bench.hpp>
#include <billhook/worktree/checkout.hpp>
#include <billhook/worktree/furnish.hpp>
#include <billhook/worktree/red.hpp>
#include <billhook/worktree/salvage.hpp>

namespace billhook::land {

Bench::Bench(Project& project, std::string base, const std::function<void()>& meanwhile)
    : project_(project),
      base_(std::move(base)),
      lock_(sys::Lock::wait(lock_file(project, base_), meanwhile)),
      checkout_{{}, worktree::root(project) / (".land-" + digest(base_).substr(0, 8))} {
  recover_base(project, base_);
  worktree::end_strays(project, checkout_.path.filename());
  if (sys::present(checkout_.path) || worktree::registration_of(project, checkout_.path))
    worktree::remove_checkout(project, checkout_.path);
}

Bench::~Bench() {
  try {
    clear();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next one removes what is left.
  }
}

void Bench::clear() {
  if (!sys::present(checkout_.path)) return;
  const auto index = git::index_facts(checkout_.git());
  if (std::exchange(furnished_, false)) worktree::tear_down(Job::about_base(project_), checkout_);
  worktree::remove_checkout(project_, checkout_.path, spare(),
                            index.hidden.empty() && !index.sparse && project_.config.worktree.spares > 0 ? 1 : 0);
}

git::Git Bench::at(const Sha& commit) {
  if (furnished_) clear();
  if (!sys::present(checkout_.path)) {
    worktree::add_checkout(project_, checkout_.path, {"--detach"}, commit.text, spare());
  } else if (checkout_.git().resolve("HEAD") != commit) {
    checkout_.git().write({"reset", "--quiet", "--hard", "--no-recurse-submodules", commit.text});
  }
  return checkout_.git();
}

Json Bench::gate(const Job& job, const Sha& commit, const Sha& ground, const gate::Steps& steps, bool again) {
  const auto tree = project_.git.tree_of(commit);
  if (const auto log = again ? std::nullopt : gate::receipt(project_, tree, steps, gate::Place::landing))
    return {{"passed", true}, {"tree", tree}, {"log", *log}, {"cached", true}};
  at(commit);
  checkout_.ticket = job.id();
  checkout_.base_sha = ground;
  worktree::Made made(project_, checkout_);
  furnished_ = true;
  worktree::furnish(job, checkout_, made);
  return gate::run(job, checkout_, tree, steps, gate::Place::landing);
}

std::optional<std::string> Bench::red(const Sha& commit, bool again) {
  if (auto log = again ? std::nullopt : worktree::red_log(project_, commit)) return log;
  const auto job = Job::about_base(project_);
  try {
    gate(job, commit, commit, project_.config.gate.steps(), again);
    project_.db.run("DELETE FROM red_bases WHERE sha = ?1", commit);
    return std::nullopt;
  } catch (const Halt& halt) {
    if (!halt.is(gate::failed) && !halt.is(timed_out)) throw;
    project_.transact([&] {
      project_.db.run(
          "INSERT INTO red_bases VALUES (?1, ?2, ?3, ?4) ON CONFLICT (sha) DO UPDATE SET commands = ?2, at = ?3, log = "
          "?4",
          commit, project_.config.gate.signature(), now(), halt.log);
      project_.log("base-red", {}, {{"base", base_}, {"sha", commit}, {"log", halt.log}});
    });
    return halt.log;
  }
}

}  // namespace billhook::land
