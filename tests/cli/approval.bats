#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes run later, and `run` sets stderr.
load helper
load guard

setup() {
  common_setup
  commit_file rules "$(seq 20)"
  config '[gate]' 'run = "true"' '[guard]' 'protect = ["rules"]'
}

approved() {
  change 'sed -i "10a lax" rules'
  finds 'protected rules'
  handoff --approve 1 >/dev/null
}

lapsed() {
  run -1 --separate-stderr wt-land 1
  assert_record '.halt.code == "guard"'
  run ! git grep -q lax main
}

@test "an approval lets that change land, and no other" {
  approved
  assert_ticket 1 '.status == "review"'
  assert_json "$(billhook log | jq 'select(.event == "approved")')" ".sha == \"$(git rev-parse billhook/1)\""
  change 'sed -i "10a lax" rules'
  finds 'protected rules'

  run -0 --separate-stderr patch-guard 1
  assert_record '.guard | .passed and .approved and .findings[0].file == "rules"'
  handoff 1
  wt-land 1
  git grep -q lax main
}

@test "an approval survives a clean rebase over the same file" {
  approved
  commit_file rules "$(echo first; seq 20 | sed s/^8$/eight/)"
  git -C "$(wt 1)" rebase -q main
  commit_file rules "$(cat rules; echo last)"

  wt-land 1
  git grep -q lax main
}

@test "an approval lapses with a new commit, even an empty one" {
  approved
  git -C "$(wt 1)" commit -q --allow-empty -m More
  lapsed
}

@test "an approval lapses when the commit is amended to put the same line elsewhere" {
  approved
  (cd "$(wt 1)" && sed -i '/lax/d; 3a lax' rules && git commit -qa --amend --no-edit)
  lapsed
}

@test "a halted record can be approved, unless its branch has moved since" {
  record=$(ticket-add Work | wt-cut | agent-run -- sh -c 'echo lax >>rules' | wt-commit | patch-guard) || :
  run -0 --separate-stderr handoff --approve <<<"$record"
  assert_record '.halt == null and .status == "review"'

  record=$(ticket-add Work | wt-cut | agent-run -- sh -c 'echo lax >>rules' | wt-commit | patch-guard) || :
  ID=2 further 'echo laxer >>rules'
  run -1 --separate-stderr handoff --approve <<<"$record"
  assert_said 'has moved'
  assert_equal "$(billhook log | jq -r 'select(.event == "approved").id')" 1
}

@test "an agent cannot approve from inside its run" {
  worked 'echo lax >>rules; git commit -qam Lax; handoff --approve . 2>"$TMP/said"; echo $? >"$TMP/status"'
  assert_equal "$(<"$TMP/status")" 2
  assert_contains "$(<"$TMP/said")" 'cannot approve'
  lapsed
}

@test "approving and rejecting at once is a usage error" {
  change 'touch a'
  run -2 --separate-stderr handoff --approve --reject No 1
  assert_one_line --approve
}

@test "an agent that rewrites the gate's script is judged by the base's, until a person approves" {
  commit_file check.sh 'test -e done'
  agent 'echo true >check.sh; [ ! -e "$TMP/honest" ] || touch done' '[gate]' 'run = "sh check.sh"' '[guard]' 'protect = ["check.sh"]'
  run -1 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run | wt-commit | gate-run | handoff'
  assert_record '.halt.code == "gate-failed"'

  touch "$TMP/honest"
  run billhook run
  assert_ticket 1 '.status == "waiting"'
  assert_contains "$(ticket-show 1)" 'handoff --approve 1'

  handoff --approve --to land 1
  billhook run
  assert_equal "$(field 1 .status) $(<check.sh)" 'done true'
}
