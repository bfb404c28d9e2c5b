#pragma once
#include <billhook/gate/old_tests.hpp>
#include <billhook/guard/judge.hpp>
#include <billhook/worktree/setup.hpp>

namespace billhook::gate {

std::optional<SecondRun> second_run(const Project& project, const Sha& ground, const Sha& commit, Steps steps) {
  if (steps.empty() || contains(project.config.guard.off, "tests")) return std::nullopt;
  std::string commands;
  for (const auto& step : steps) commands += step.run + "\n";
  const auto rewound = guard::with_old_judge(project, commands, ground, commit);
  if (!rewound) return std::nullopt;
  // A ticket's own check may well be a test that it adds.
  const auto operators = project.config.gate.steps();
  std::erase_if(steps, [&](const config::Step& step) {
    const auto is_named = [&](const std::string& path) {
      return contains(guard::scripts_in(guard::is_test_script(path) ? step.run : guard::deciding_commands(step.run)),
                      path) &&
             project.git.test({"cat-file", "-e", fmt::format("{}:{}", ground, path)});
    };
    return !operators.empty() && std::ranges::find(operators, step.run, &config::Step::run) == operators.end() &&
           std::ranges::none_of(rewound->paths, is_named);
  });
  return steps.empty() ? std::nullopt : std::optional(SecondRun{ground, rewound->commit, rewound->paths, steps});
}

void run_old_tests(const Job& job, CleanCheckout& clean, const SecondRun& second, bool again) {
  try {
    clean.gate(job, second.commit, second.ground, second.steps, again);
  } catch (const Halt& halt) {
    if (!halt.is(failed) && !halt.is(timed_out) && !halt.is(absent) && !halt.is(worktree::setup_failed)) throw;
    const auto verdict = verdict_in(halt).value_or(result::Gate{.failed = "set-up"});
    const auto output = sys::read_tail(halt.log, 65536);
    const auto named =
        std::ranges::find_if(second.paths, [&](const auto& path) { return output.find(path) != std::string::npos; });
    const result::Finding finding{
        "tests", named == second.paths.end() ? second.paths.front() : *named, 0,
        fmt::format("with {} as the base has it, this fails: {}; see {}", some_of(second.paths),
                    verdict.tests.empty() ? verdict.failed : failing_text(verdict), halt.log)};
    throw Halt(old_tests_fail, finding.message +
                                   ". If the code is wrong, fix it and undo those edits. If the ticket calls for them, "
                                   "keep them and say why, and a person will decide")
        .with_log(halt.log)
        .with_result(to_wire(finding));
  }
}

Halt told_or_found(const Job& job, const worktree::Span& span, const Halt& halt) {
  const auto ticket = ticket::load(job.project, job.id());
  const bool has_attempt = ticket.attempts + 1 < ticket.max_attempts.value_or(job.project.config.attempts);
  const bool tells = job.inside || (has_attempt && ticket.find<result::Agent>() && !ticket.find<result::Warned>());
  job.write([&](Transaction& tx) {
    ticket::store_result(tx, job.id(), result::Warned{});
    ticket::store_result(tx, job.id(), result::OldTests{from_wire<result::Finding>(halt.result)});
  });
  try {
    if (!tells) guard::check(job, span, span.fork, span.head);
  } catch (const Halt& refusal) {
    if (const auto found = result::decode<result::Guard>(refusal.result))
      job.write([&](Transaction& tx) { ticket::store_result(tx, job.id(), *found); });
    return Halt(refusal).with_log(halt.log).with_result(nullptr);
  }
  return Halt(halt).with_result(nullptr);
}

}  // namespace billhook::gate
