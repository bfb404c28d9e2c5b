#pragma once
// The machines that share a store, and the tickets that ask for one.
#include <billhook/core/halt.hpp>
#include <billhook/store/project.hpp>
#include <billhook/ticket/ticket.hpp>

namespace billhook::ticket {

constexpr HaltCode other_machine{"other-machine", Kind::skip,
                                 "the ticket asks for a machine with a label that this one lacks"};

constexpr std::string_view machine_label = "machine:";

/// The labels, such as machine:gpu, by which a ticket can ask for this machine.
inline Strings labels_served(const Project& project) {
  auto labels = project.config.fleet.labels;
  labels.push_back(host_of(project.machine));
  for (auto& label : labels) label = std::string(machine_label) + lower(label);
  return labels;
}

/// A label by which the ticket asks for some other machine; empty if there is none.
inline std::string unserved_label(const Project& project, const Ticket& ticket) {
  for (const auto& label : ticket.labels) {
    if (lower(label).starts_with(machine_label) && !contains(labels_served(project), lower(label))) return label;
  }
  return {};
}

struct Machine {
  MachineId name;
  Strings labels;
  std::string version;
  Time seen;
};

/// Those that have run the queue.
inline std::vector<Machine> machines(Project& project) {
  std::vector<Machine> found;
  auto rows = project.db.query("SELECT name, labels, version, seen FROM machines ORDER BY name");
  Machine machine;
  for (std::string labels; rows.read(machine.name, labels, machine.version, machine.seen);) {
    machine.labels = split(labels, '\n');
    found.push_back(machine);
  }
  return found;
}

/// Tells the others that this machine is running the queue.
inline void report_in(Project& project) {
  if (!project.db.is_shared()) return;
  project.db.run(
      "INSERT INTO machines VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE SET labels = ?2, version = ?3, seen = "
      "?4",
      project.machine, terminated(project.config.fleet.labels, '\n'), BILLHOOK_VERSION, project.db.now());
}

}  // namespace billhook::ticket
