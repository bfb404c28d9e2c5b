#pragma once
// The record loop. It owns the whole contract of billhook-record(5): a stage sees one job, and returns the value of the
// key that it adds or throws a Halt, so it cannot lose a key, a claim or a record.
#include <billhook/cli/command.hpp>
#include <billhook/ticket/job.hpp>

namespace billhook {

/// What a stage can arrange after its options are parsed and before its first record.
struct Stage {
  Call& call;
  bool dry_run = false;         ///< Claim nothing and store nothing.
  bool keeps_claim = false;     ///< A claim that it takes lasts until handoff, whatever the ticket's status.
  bool borrows_claim = false;   ///< A claim that it takes ends with it, since no handoff is expected to follow.
  bool releases = false;        ///< It ends the claim, whoever took it.
  bool answered = false;        ///< It has done all that was asked, and reads no records.
  bool settles = false;         ///< It is given halted records too, and checks the claim itself.
  bool lands = false;           ///< A ticket that is done will do, if this pipeline holds it.
  bool reaches_family = false;  ///< Inside a run it acts on that ticket's parent, children and siblings too.
  bool prints = true;           ///< Otherwise stdout is the stage's own.
  bool reloads = false;         ///< The stage edits the ticket, so the store's text replaces the record's.
  std::string_view lifts;       ///< A halt of this code is taken off the record before the stage sees it.
  std::optional<std::vector<Json>> records;  ///< Instead of operands and stdin.

  /// Records are taken this many at a time. `together` sees the jobs of a batch before the stage is called for each.
  std::size_t batch = 1;
  std::function<void(const std::vector<const Job*>&)> together;
};

using Work = std::function<Json(const Job&)>;

/// The `main` of a stage.
int run_stage(const Command& command, int argc, char** argv, const Work& work,
              const std::function<void(Stage&)>& prepare = {});

/// A stage's record as a terminal shows it.
std::string stage_line(const Command& command, const Json& record);

}  // namespace billhook
