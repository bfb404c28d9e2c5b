#pragma once
// The blockers among some tickets, drawn.
#include <set>
#include <billhook/ticket/ticket.hpp>

namespace billhook::ticket {

/// Each ticket under the first of its blockers that is drawn, so the order of work reads downwards. Other blockers are
/// named on its line. Indentation stops growing at a depth that no terminal shows.
inline std::string as_tree(const std::vector<Ticket>& tickets) {
  constexpr std::size_t max_indent_bytes = 200;
  std::set<TicketId> drawn;
  for (const auto& ticket : tickets) drawn.insert(ticket.id);
  std::map<TicketId, std::vector<const Ticket*>> under;
  for (const auto& ticket : tickets) {
    const auto blocker = std::ranges::find_if(ticket.after, [&](const auto& id) { return drawn.contains(id); });
    under[blocker == ticket.after.end() ? TicketId{} : *blocker].push_back(&ticket);
  }
  struct Row {
    const Ticket* ticket;
    std::string lead;
    std::string indent;
  };
  std::vector<Row> stack;
  const auto push = [&](const TicketId& id, const std::string& indent) {
    const auto& below = under[id];
    for (auto at = below.rbegin(); at != below.rend(); ++at) {
      const bool last = at == below.rbegin();
      if (id.empty()) {
        stack.push_back({*at});
      } else {
        stack.push_back({*at, indent + (last ? "└─ " : "├─ "),
                         indent.size() > max_indent_bytes ? indent : indent + (last ? "   " : "│  ")});
      }
    }
  };
  std::string out;
  for (push({}, ""); !stack.empty();) {
    const auto [ticket, lead, indent] = stack.back();
    stack.pop_back();
    out += fmt::format("{}{} [{}] {}", lead, ticket->id, ticket->status(), printable(ticket->title));
    out += ticket->after.size() > 1 ? fmt::format(" (after {})\n", fmt::join(ticket->after, ", ")) : "\n";
    push(ticket->id, indent);
  }
  return out;
}

/// Graphviz DOT, with an arrow from each blocker to what waits for it.
inline std::string as_dot(const std::vector<Ticket>& tickets) {
  std::set<TicketId> drawn;
  for (const auto& ticket : tickets) drawn.insert(ticket.id);
  std::string out = "digraph tickets {\n  rankdir=LR;\n  node [shape=box];\n";
  for (const auto& ticket : tickets) {
    // With its control characters spelled out, a JSON string is a DOT string, but that DOT reads entities.
    auto label = fmt::format("{} [{}]\n", ticket.id, ticket.status());
    for (const char c : printable(clip(ticket.title, 80))) label += c == '&' ? "&amp;" : std::string(1, c);
    out += fmt::format("  \"{}\" [label={}];\n", ticket.id, dump(label));
    for (const auto& blocker : ticket.after) {
      if (drawn.contains(blocker)) out += fmt::format("  \"{}\" -> \"{}\";\n", blocker, ticket.id);
    }
  }
  return out + "}\n";
}

}  // namespace billhook::ticket
