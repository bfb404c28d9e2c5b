#pragma once
#include <billhook/view/event_detail.hpp>
#include <billhook/view/prose.hpp>

namespace billhook::view {

std::string indented(std::string_view text) {
  std::string out;
  for (const auto& line : bare_lines(printable(text, "\n\t"))) out += (line.empty() ? "" : "  " + line) + "\n";
  return out;
}

std::string when_text(const Json& time) {
  return time.is_string() ? local_string(parse_time(time.get<std::string>())) : "-";
}

std::string event_line(const Json& event) {
  return printable(fmt::format("{:>5}  {}  {:4}  {:11}  {}", number_of(event, "seq"), when_text(member(event, "at")),
                               cell_text(member(event, "id")), text_of(event, "event"), event_detail(event)));
}

std::string ticket_page(const Json& record) {
  std::vector<Strings> facts;
  for (const char* pointer : {"/status",        "/reason",         "/next",      "/role",        "/priority",
                              "/labels",        "/after",          "/parent",    "/defer",       "/attempts",
                              "/check",         "/base",           "/from",      "/use/agent",   "/use/model",
                              "/claim/owner",   "/wt/path",        "/wt/branch", "/gate/passed", "/gate/log",
                              "/patch/path",    "/issue/url",      "/pr/url",    "/land/sha",    "/last_halt/message",
                              "/agent/summary", "/conversation/id"}) {
    const Json::json_pointer at(pointer);
    if (record.contains(at) && !record.at(at).empty() && !cell_text(record.at(at)).empty())
      facts.push_back({fmt::to_string(fmt::join(split(pointer, '/'), " ")), cell_text(record.at(at))});
  }
  facts.push_back({"spent", fmt::format("{} of {}", dollars_text(record.at("spent")), dollars_text(record.at("cap")))});
  auto page = fmt::format("{}  {}\n\n{}", text_of(record, "id"), printable(text_of(record, "title")),
                          indented(table_text(facts)));
  if (auto body = text_of(record, "body"); !body.empty()) {
    std::erase(body, '\r');
    page += "\n" + indented(body);
  }
  for (const auto& note : record.at("notes")) {
    page +=
        fmt::format("\n{} from {}, {}\n{}{}", text_of(note, "kind"), text_of(note, "author"), when_text(note.at("at")),
                    indented(text_of(note, "text")), indented(text_of(note, "attachment")));
  }
  std::vector<Strings> runs;
  for (const auto& run : record.at("runs")) {
    runs.push_back({text_of(run, "run"), when_text(run.at("started")), text_of(run, "agent"),
                    text_of(run, "model", "-"), dollars_text(run.at("usd")), text_of(run, "outcome", "running")});
  }
  if (!runs.empty()) page += "\nruns\n" + indented(table_text(runs));
  page += "\nhistory";
  for (const auto& event : record.at("history")) page += "\n" + event_line(event);
  return page;
}

std::string tally_text(const Json& report, const std::vector<Status>& statuses) {
  Strings parts;
  for (const auto& status : statuses) {
    if (const auto count = number_of(report.at("counts"), to_string(status)); count > 0)
      parts.push_back(fmt::format("{} {}", count, status));
  }
  return parts.empty() ? "nothing" : fmt::to_string(fmt::join(parts, ", "));
}

Strings notices(const Json& report) {
  Strings lines;
  if (const auto& base = member(report, "base"); number_of(base, "ahead") > 0) {
    const auto ahead = counted(number_of(base, "ahead"), "commit");
    lines.push_back(
        number_of(base, "behind") == 0
            ? fmt::format("Not pushed: {} has {} that origin lacks; git push sends that", text_of(base, "name"), ahead)
            : fmt::format("Diverged: {} has {} that origin lacks, and lacks {} of origin's; git pull, and then push",
                          text_of(base, "name"), ahead, number_of(base, "behind")));
  }
  for (const auto& item : member(report, "unlanded")) {
    lines.push_back(fmt::format("Not landed: {} is done, but {} has {}; to land that: {}", text_of(item, "id"),
                                text_of(item, "branch"), clip(some_of(item.at("commits").get<Strings>()), 300),
                                text_of(item, "next")));
  }
  for (const auto& pause : report.at("paused"))
    lines.push_back("Paused: " + text_of(pause, "scope") + " " + text_of(pause, "reason"));
  for (const auto& machine : member(report, "machines")) {
    const auto& tickets = machine.at("tickets");
    lines.push_back(fmt::format("Machine: {}{}, {}, last seen {}", text_of(machine, "machine"),
                                machine.at("drained") == true ? " (drained)" : "",
                                tickets.empty() ? "idle" : "on " + some_of(tickets.get<Strings>()),
                                when_text(machine.at("seen"))));
  }
  if (const auto& mirror = member(report, "tracker"); mirror.is_object())
    lines.push_back("Tracker: " + tracker::mirror_line(mirror));
  return lines;
}

std::string conflicts_text(const Json& conflicts) {
  Strings parts;
  for (const auto& clash : conflicts)
    parts.push_back(fmt::format("{} ({})", text_of(clash, "id"), some_of(clash.at("files").get<Strings>())));
  return parts.empty() ? "" : "conflicts with " + some_of(parts);
}

std::string limit_name(const Json& limit) {
  const auto table = text_of(limit, "table");
  return (table == "budget" ? "" : table + ".") + text_of(limit, "limit");
}

std::string status_page(const Json& report) {
  const auto tally = [&](const std::vector<Status>& statuses) { return tally_text(report, statuses); };
  auto page = fmt::format("Needs you: {}\n", tally({needing_a_person.begin(), needing_a_person.end()}));
  for (const auto& item : report.at("needs")) {
    page += printable(fmt::format("  {}  {}  {}", text_of(item, "id"), text_of(item, "status"),
                                  clip(text_of(item, "title"), 200))) +
            "\n";
    if (const auto reason = text_of(item, "reason"); !reason.empty())
      page += "      " + printable(clip(reason, 400)) + "\n";
    if (const auto conflicts = conflicts_text(member(item, "conflicts")); !conflicts.empty())
      page += "      " + printable(clip(conflicts, 400)) + "\n";
    if (text_of(item, "status") == "review") page += fmt::format("      $ billhook review {}\n", text_of(item, "id"));
    page += "      $ " + printable(text_of(item, "next")) + "\n";
  }
  std::vector<Strings> running;
  for (const auto& item : report.at("running")) {
    running.push_back({text_of(item, "id"), text_of(item, "role"), dollars_text(item.at("spent")),
                       text_of(item, "owner") + (item.at("live") == true ? "" : " (no process)"),
                       clip(text_of(item, "title"), 200)});
  }
  page += fmt::format("Running: {}\n{}", running.empty() ? "nothing" : std::to_string(running.size()),
                      indented(table_text(running)));
  if (report.at("idle").is_string()) page += indented(text_of(report, "idle"));
  if (const auto red = text_of(report, "base_red"); !red.empty() && red != text_of(report, "idle"))
    page += indented(red);
  page += fmt::format("Queued: {}\nClosed: {}", tally({Status::ready, Status::blocked, Status::deferred}),
                      tally({Status::done, Status::dropped}));
  for (const auto& limit : report.at("limits")) {
    page += fmt::format(
        "\nSpent: {} of {} ({} limit){}", dollars_text(limit.at("used")), dollars_text(limit.at("cap")),
        limit_name(limit),
        limit.at("reserved") > 0 ? fmt::format(", and {} reserved", dollars_text(limit.at("reserved"))) : "");
  }
  for (const auto& line : notices(report)) page += "\n" + printable(line);
  return page;
}

}  // namespace billhook::view
