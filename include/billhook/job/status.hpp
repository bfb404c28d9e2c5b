#pragma once
// What needs a person, what runs, and why nothing does.
#include <billhook/budget/check.hpp>
#include <billhook/fleet/machines.hpp>
#include <billhook/git/refs.hpp>
#include <billhook/job/holdups.hpp>
#include <billhook/store/events_table.hpp>
#include <billhook/ticket/current.hpp>
#include <billhook/ticket/files.hpp>
#include <billhook/ticket/filter.hpp>
#include <billhook/tracker/due.hpp>
#include <billhook/worktree/clashes.hpp>
#include <billhook/worktree/record.hpp>
#include <billhook/worktree/red_base.hpp>

namespace billhook::job {

/// Of each status that needs a person, this many are shown; the counts are whole.
constexpr std::int64_t max_shown = 20;

/// When anything last happened to a ticket that is being worked on: an event, or a line in one of its logs.
inline Time last_sign_of_life(Project& project, const Ticket& ticket) {
  auto last = store::events::last_activity(project.db, ticket.id).value_or(ticket.updated);
  last = std::max(last, ticket::last_shared(project, ticket.id).value_or(last));
  std::error_code none;
  for (const auto& log : fs::directory_iterator(project.state / "logs" / ticket.id.text, none))
    last = std::max(last, sys::modified(log).value_or(last));
  return last;
}

namespace detail {

inline Json needs(Project& project) {
  std::vector<TicketId> finished;
  auto items = Json::array();
  for (const auto status : needing_a_person) {
    for (const auto& id : tracker::tickets_except_unlabelled(project, status, max_shown)) {
      auto ticket = ticket::without_lapsed(project, ticket::load(project, id));
      if (ticket.status() != status) continue;
      if (const auto halt = ticket.halt(); halt && (halt->kind != Kind::later || status == Status::review)) {
        ticket.why.cause = {halt->code};
        ticket.why.reason = halt->message;
        if (!halt->next.empty()) ticket.why.next = halt->next;
        if (halt->next.empty() && halt->kind != Kind::later && status != Status::failed)
          ticket.why.next = fmt::format("handoff {}", id);
      }
      if (const auto why = ticket.get<result::Pull>().unmerged; !why.empty() && ticket.why.cause == cause::pr_open)
        ticket.why.reason += "; it is not merged yet: " + why;
      const auto usual = fmt::format("{} {}", status == Status::review ? "wt-land" : "ticket-set --status ready", id);
      const auto patch = ticket.find<result::Patch>();
      items.push_back({{"id", id},
                       {"title", ticket.title},
                       {"status", to_string(status)},
                       {"cause", or_null(ticket.why.cause.text)},
                       {"reason", or_null(ticket.why.reason)},
                       {"next", ticket.why.next.empty() ? usual : ticket.why.next},
                       {"patch", patch ? Json(ticket::LocalCopy(project, patch->path).path()) : Json()}});
      if (status == Status::review) finished.push_back(id);
    }
  }
  auto clashes = worktree::clashes_of(project, finished);
  for (auto& item : items)
    item["conflicts"] = item.at("status") == "review" ? Json(clashes[{text_of(item, "id")}]) : Json::array();
  return items;
}

inline Json unlanded(Project& project) {
  auto items = Json::array();
  for (const auto& [ticket, branch, commits] : worktree::unlanded_commits(project)) {
    items.push_back({{"id", ticket.id},
                     {"title", ticket.title},
                     {"branch", branch},
                     {"commits", commits},
                     {"next", fmt::format("ticket-set --status held {0} && wt-land {0}", ticket.id)}});
  }
  return items;
}

/// How the base stands to origin's, as that was last fetched.
inline Json base_report(Project& project) {
  const auto name = project.base_if_known();
  if (!name) return nullptr;
  Json report{{"name", *name}, {"ahead", nullptr}, {"behind", nullptr}};
  const auto local = git::read_ref(project.repo.common, git::branch_ref(*name));
  const auto remote = git::read_ref(project.repo.common, "refs/remotes/origin/" + *name);
  if (!local || !remote) return report;
  const auto counts =
      split(local == remote
                ? "0\t0"
                : project.git.line({"rev-list", "--left-right", "--count", fmt::format("{}...{}", *local, *remote)}),
            '\t');
  report.update(
      {{"ahead", parse_integer(counts.at(0)).value_or(0)}, {"behind", parse_integer(counts.at(1)).value_or(0)}});
  return report;
}

inline Json running(Project& project) {
  auto items = Json::array();
  for (const auto& ticket : ticket::claimed(project)) {
    if (ticket.status() != Status::active || !ticket.claim) continue;
    items.push_back({{"id", ticket.id},
                     {"title", ticket.title},
                     {"role", ticket.role},
                     {"owner", ticket.claim->owner},
                     {"machine", project.name_of(ticket.claim->machine)},
                     {"until", ticket.claim->until},
                     {"live", ticket.hold == Hold::live},
                     {"spent", ticket.spent},
                     {"last_sign", last_sign_of_life(project, ticket)}});
  }
  return items;
}

/// The pause of an agent, or the one that keeps the best ticket back when none at all may start.
inline std::optional<ticket::Pause> pause_in_the_way(Project& project) {
  std::optional<std::string> role;
  ticket::each_ready(project, [&](const Ticket& ticket) {
    role = ticket.role;
    return false;
  });
  ticket::poll(project, {}, [&](const Ticket&) {
    role.reset();
    return false;
  });
  for (const auto& pause : ticket::pauses(project)) {
    if (role ? pause.covers_role(*role) : pause.scope.starts_with("agent:")) return pause;
  }
  return std::nullopt;
}

/// What the best ready ticket asks for, when this machine can serve none.
inline std::string label_in_the_way(Project& project) {
  std::string first;
  ticket::each_ready(project, [&](const Ticket& ticket) {
    const auto label = ticket::unserved_label(project, ticket);
    if (label.empty() || first.empty()) first = label;
    return !label.empty();
  });
  return first;
}

inline std::optional<Halt> red_base(Project& project) {
  return worktree::red_halt_of(project, project.base_if_known().value_or(""));
}

inline std::string why_idle(Project& project, std::map<Status, std::int64_t>& counts) {
  if (counts[Status::ready] == 0) {
    if (counts[Status::active] > 0)
      return "the active tickets are claimed, but no process is working on them; handoff ID passes one on";
    if (counts[Status::blocked] + counts[Status::deferred] > 0)
      return "no ticket is ready: the queued ones are blocked or deferred; ticket-list --tree shows by what";
    if (project.config.tracker.enabled)
      return fmt::format("no ticket is ready; label an issue {}, or add one with ticket-add",
                         project.config.tracker.label);
    return "no ticket is ready; ticket-add adds one";
  }
  if (const auto pause = pause_in_the_way(project)) return pause->text();
  if (const auto red = red_base(project)) return red->message;
  if (const auto label = label_in_the_way(project); !label.empty())
    return fmt::format("the ready tickets are for other machines, such as {}; fleet.labels says what this one is",
                       label);
  if (const auto backlog = review_backlog(project); !backlog.empty()) return backlog + "; land or send back some";
  try {
    budget::check(project);
  } catch (const Halt& halt) {
    return halt.message;
  }
  std::string why =
      "tickets are ready, and no run is under way; billhook run starts one, and billhook schedule keeps them coming";
  ticket::poll(project, {}, [&](const Ticket& ticket) {
    const auto last =
        store::events::after(project.db, store::events::before_last(project.db, ticket.id, 2), ticket.id, 2);
    if (!last.empty() && text_of(last.front(), "event") == "halted" && text_of(last.front(), "kind") == "later")
      why = fmt::format("ticket {} was put off: {}", ticket.id, text_of(last.front(), "message"));
    return false;
  });
  return why;
}

}  // namespace detail

inline Json status(Project& project) {
  budget::Books books(project);
  books.settle_dead_runs();
  auto counts = ticket::census(project);
  Json report{{"repo", project.repo.main},
              {"needs", detail::needs(project)},
              {"running", detail::running(project)},
              {"paused", ticket::pauses(project)},
              {"machines", fleet::machines_report(project)},
              {"idle", nullptr}};
  report["base_red"] = or_null(detail::red_base(project).value_or(Halt()).message);
  report["base"] = detail::base_report(project);
  report["unlanded"] = detail::unlanded(project);
  report["tracker"] = tracker::mirror_status(project);
  counts[Status::draft] -= number_of(report["tracker"], "unlabelled");
  for (const auto& [status, count] : counts) report["counts"][to_string(status)] = count;
  report["limits"] = books.period_limits();
  report["usd"] = books.ledger().spent_since(project.db.now() - 24h);
  if (std::ranges::none_of(report["running"], [](const Json& item) { return item.at("live") == true; }))
    report["idle"] = detail::why_idle(project, counts);
  return report;
}

}  // namespace billhook::job
