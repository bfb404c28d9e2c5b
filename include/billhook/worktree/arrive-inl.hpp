#pragma once
#include <billhook/worktree/checkout.hpp>
#include <billhook/worktree/furnish.hpp>
#include <billhook/worktree/travel.hpp>

namespace billhook::worktree {

void to_json(Json& json, const Pushed& p) {
  json = {{"machine", p.machine},
          {"branch", p.branch},
          {"base", p.base},
          {"base_sha", p.base_sha},
          {"sha", p.sha},
          {"carrier", p.carrier},
          {"ref", p.ref},
          {"unfinished", p.unfinished},
          {"merging", or_null(p.merging.text)},
          {"spent", p.spent}};
}

std::optional<Pushed> pushed_of(const Ticket& ticket) {
  const auto json = ticket.result("pushed");
  if (!json.is_object()) return std::nullopt;
  const auto sha = [&](const char* key) { return Sha{text_of(json, key)}; };
  return Pushed{{text_of(json, "machine")},
                text_of(json, "branch"),
                text_of(json, "base"),
                sha("base_sha"),
                sha("sha"),
                sha("carrier"),
                text_of(json, "ref"),
                member(json, "unfinished") == true,
                sha("merging"),
                member(json, "spent") == true};
}

bool travels(const Project& project) {
  return project.db.is_shared() && !project.git.config("remote.origin.url").empty();
}

void fetch(const Project& project, const Pushed& pushed) {
  if (project.git.resolve(pushed.carrier.text)) return;
  const auto registry = lock_registry(project);
  const auto fetched = project.git.attempt_remote(
      {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "origin", pushed.ref,
       fmt::format("+refs/heads/{0}*:refs/remotes/origin/{0}*", pushed.base)},
      5min);
  if (project.git.resolve(pushed.carrier.text)) return;
  throw Halt(push_failed, fmt::format("the work of {} could not be fetched from origin: {}", pushed.machine,
                                      fetched.exit.ok() ? pushed.ref + " has lost it" : git::complaint(fetched)));
}

std::optional<std::pair<Worktree, Pushed>> sent_from_elsewhere(Project& project, const TicketId& id) {
  if (!project.db.is_shared()) return std::nullopt;
  const auto here = find(project, id);
  const auto pushed = here && !here->stale ? std::nullopt : pushed_of(ticket::load(project, id));
  if (!pushed || pushed->spent) return std::nullopt;
  fetch(project, *pushed);
  return {{{id, root(project) / id.text, pushed->branch, pushed->base, pushed->base_sha, Worktree::State::dropped},
           *pushed}};
}

void clear_stale(const Job& job, const Worktree& stale) {
  auto& project = job.project;
  const auto tip = project.git.resolve(stale.ref());
  const auto pushed = pushed_of(ticket::load(project, stale.ticket));
  const bool has_checkout = stale.state != Worktree::State::dropped;
  if (const auto at = git::checkout_of(project.git, stale.branch); at && (!has_checkout || *at != stale.path))
    fail("another machine has gone on with {}, which is checked out in {}; switch away from it there", stale.branch,
         *at);
  const bool late = tip && (!pushed || !project.git.is_ancestor(
                                           *tip, project.git.resolve(pushed->carrier.text).value_or(pushed->sha)));
  auto stake = has_checkout ? stake_in(project, stale) : Stake{};
  if (const auto saved = wind_up(job, stale, stake, "another machine went on with it", late))
    sys::say(fmt::format("{}: another machine went on with it; what was here is kept as salvage {}", stale.ticket,
                         saved->number));
  if (has_checkout) remove_checkout(project, stale.path);
  if (tip) project.git.write({"update-ref", "-d", stale.ref(), tip->text});
  job.write([&] { forget(project, stale.ticket); });
}

void arrive(const Job& job) {
  auto& project = job.project;
  if (!project.db.is_shared()) return;
  auto sent = sent_from_elsewhere(project, job.id());
  if (const auto here = find(project, job.id()); here ? here->stale : sent.has_value())
    clear_stale(job, here ? *here : sent->first);
  if (!sent) return;
  auto& [worktree, pushed] = *sent;
  project.git.write({"update-ref", "--create-reflog", "-m", "billhook: from " + host_of(pushed.machine), worktree.ref(),
                     pushed.sha.text, ""});
  job.write([&, &worktree = worktree] { save(project, worktree); });
}

void unpack_unfinished(const Project& project, const Worktree& worktree, const Pushed& pushed) {
  const auto git = worktree.git();
  if (!pushed.unfinished || pushed.spent || pushed.machine == project.machine || git.resolve("HEAD") != pushed.sha)
    return;
  fetch(project, pushed);
  Strings paths;
  std::ranges::transform(git::changes(git, pushed.sha, pushed.carrier), std::back_inserter(paths), &git::Change::path);
  if (!paths.empty()) {
    git.write({"--literal-pathspecs", "restore", "--source=" + pushed.carrier.text, "--worktree",
               "--ignore-skip-worktree-bits", "--pathspec-from-file=-", "--pathspec-file-nul"},
              terminated(paths, '\0'));
  }
  if (const auto dir = git::git_dir(worktree.path); dir && !pushed.merging.empty())
    sys::write_file(*dir / "MERGE_HEAD", pushed.merging.text + "\n");
}

}  // namespace billhook::worktree
