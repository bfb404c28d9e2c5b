#!/usr/bin/env bats
# Conflicts that need an agent, and failures that show only on top of the base.
# shellcheck disable=SC2016 # The agents' shells expand these.
load helper
load landing
load queue

LANDS=('[gate]' 'run = "true"' '[role.dev]' 'next = "land"')

# Ticket 1 has landed, 2 is back in the queue to resolve a conflict with it, and 3, cut since, is due to land.
resolving() {
  gate true
  worked 'echo one >README.md' && worked 'echo two >README.md'
  wt-land 1
  worked "${1:-echo three >README.md}"
  wt-land 2 | handoff || :
  handoff --to land 3
}

@test "ten tickets that change one line all land, in at most twenty runs and with no attempt counted" {
  agent "$WRITES"'; echo "By $BILLHOOK_TICKET." >README.md' "${LANDS[@]}"
  tickets 10
  billhook run -j 4
  assert_equal "$(ticket-list --all | jq -sc 'map([.status, .attempts]) | unique')" '[["done",0]]'
  (($(wc -l <"$TMP/ran") <= 20)) || fail "runs: $(ran)"
}

@test "tickets that are named to a run take their turns too" {
  agent "$WRITES"'; echo "By $BILLHOOK_TICKET." >README.md' "${LANDS[@]}"
  tickets 5
  billhook run -j 4 1 2 3 4 5
  assert_equal "$(statuses)" 'done done done done done'
  (($(wc -l <"$TMP/ran") <= 9)) || fail "runs: $(ran)"
}

@test "markers that the agent leaves count an attempt" {
  resolving
  assert_ticket 2 '.attempts == 0 and .status == "ready" and .role == "dev"'
  assert_contains "$(agent-prompt 2)" $'do not abort the merge:\n\n```\nREADME.md\n'
  wt-cut 2 | agent-run -- true | wt-commit | handoff || :
  assert_ticket 2 '.attempts == 1'
}

@test "the queue lets a ticket that resolves a conflict land first, and a person's landing does not wait" {
  resolving
  halts conflict-pending sh -c 'ticket-poll --role land | wt-land | handoff'
  assert_said 'ticket 2 is resolving a conflict in README.md'
  wt-land 3
}

@test "a change elsewhere does not wait for it" {
  resolving 'touch other'
  ticket-poll --role land | wt-land
  has_status 3 'done'
}

@test "nothing waits for a ticket that cannot run" {
  resolving
  ticket-set --usd 0 2
  ticket-poll --role land | wt-land
  has_status 3 'done'
}

@test "a ticket whose scope overlaps a live one's lets another start first" {
  agent "$WAITS"
  ticket-add --scope 'file-*' --scope src One
  ticket-add --scope src/a.c Two
  ticket-add --scope docs Three
  background billhook run -j 2
  started 1 3
  has_status 2 ready
  release
  started 2
}

@test "so does one whose earlier change overlaps it, but not for a ticket of lower priority" {
  agent "$WAITS"
  for _ in 1 2 3; do worked 'echo x >>README.md'; done
  ticket-add --priority 3 Four
  worked 'touch other'
  ticket-set --status ready 1 2 3 5
  background billhook run -j 3
  started 1 5 2
  has_status 3 ready && has_status 4 ready
}

@test "status and the review show which finished tickets conflict" {
  commit_file CHANGELOG.md '# Changes' && commit_file long "$(seq 20)"
  worked 'echo one >README.md; echo - One >>CHANGELOG.md; sed -i 1d long'
  worked 'echo - Two >>CHANGELOG.md; sed -i 20d long'
  worked 'echo three >README.md'
  assert_json "$(billhook status)" '[.needs[].conflicts] == [[{id: "3", files: ["README.md"]}], [], [{id: "1", files: ["README.md"]}]]'
  assert_contains "$(on_terminal 'billhook status')" 'conflicts with 3 (README.md)'
  assert_json "$(ticket-show --diff 3)" '.diff.conflicts[0].id == "1"'
}

@test "after a failure that shows only at landing, the agent has the base that it failed on" {
  mkdir db && commit_file db/001_start ''
  agent 'echo >>"$TMP/ran"; [ -z "$(ls db | cut -c1-3 | uniq -d)" ] && ls db/*_t$BILLHOOK_TICKET && exit
    rm -f db/*_t$BILLHOOK_TICKET; touch db/00$(($(ls db | wc -l) + 1))_t$BILLHOOK_TICKET' \
    '[gate]' "run = 'test -z \"\$(ls db | cut -c1-3 | uniq -d)\"'" '[role.dev]' 'next = "land"'
  tickets 2
  wt-cut 1 2 | ticket-claim --release
  billhook run
  assert_equal "$(echo db/*) $(wc -l <"$TMP/ran")" 'db/001_start db/002_t1 db/003_t2 3'
}

@test "a branch that has resolved a conflict keeps its resolution when the base is brought in" {
  resolving 'touch other'
  wt-cut 2 | agent-run -- sh -c 'echo both >README.md' | wt-commit | handoff
  commit_file gained x
  gate '! grep -q both README.md || [ ! -e gained ]'
  wt-land 2 | handoff || :
  wt-cut 2
  assert_equal "$(cat "$(wt 2)"/{README.md,gained})" $'both\nx'
  assert_equal "$(git -C "$(wt 2)" status --porcelain)" ''
}

installs() {
  commit_file deps.txt one
  agent "$1" '[gate]' 'run = "cmp deps.txt installed"' '[role.dev]' 'next = "land"' \
    '[worktree]' "setup = 'echo >>$TMP/set-up; grep -v broken deps.txt >installed'"
  ticket-add One
}

@test "set-up runs again when the base changes what it installs from, and the agent's work stays work" {
  installs 'cmp deps.txt installed || touch stale; echo new >README.md; touch mine'
  wt-cut 1 | ticket-claim --release
  commit_file deps.txt two && commit_file README.md other
  billhook run
  assert_equal "$(files_of main) $(cat README.md)" 'README.md deps.txt mine new'
}

@test "set-up runs again when the agent changes what it installs from, and only then" {
  installs true
  wt-cut 1 | agent-run -- touch work | wt-commit | gate-run | wt-cut | handoff
  assert_equal "$(wc -l <"$TMP/set-up")" 1
  agent-run 1 -- sh -c 'echo two >>deps.txt' | wt-commit | gate-run | handoff
  assert_equal "$(wc -l <"$TMP/set-up")" 2
  assert_equal "$(patched_files 1)" 'deps.txt work'
}

@test "a set-up that the change breaks is the agent's to fix" {
  installs true
  wt-cut 1 | agent-run -- sh -c 'echo broken >deps.txt' | wt-commit
  halts gate-failed gate-run 1
  assert_said 'with this change, set-up'
  wt-cut 1
}

@test "a lock file that set-up brings up to date with the change lands with it" {
  commit_file deps.txt one && commit_file deps.lock one
  agent 'echo two >>deps.txt' "${LANDS[@]}" '[worktree]' 'setup = "cp deps.txt deps.lock"'
  ticket-add One
  billhook run
  assert_equal "$(git show main:deps.lock)" $'one\ntwo'
}

@test "work that is not committed is salvaged before set-up runs again" {
  commit_file deps.txt one && commit_file made one
  config '[worktree]' 'setup = "cp deps.txt made"'
  ticket-add One | wt-cut | agent-run -- sh -c 'echo two >deps.txt; echo mine >made' | wt-cut
  assert_equal "$(git show refs/billhook/salvage/1/1:made)" mine
}
