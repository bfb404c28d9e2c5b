#!/usr/bin/env bats
# Tickets that land together.
# shellcheck disable=SC2016 # The scripts of gates and agents are expanded where they run.
load helper
load landing

# in_review N [SCRIPT]: that many tickets, each of which adds file-ID and then runs SCRIPT.
in_review() {
  seq "$1" | jq -c '{title: "Task \(.)"}' | ticket-add | wt-cut |
    agent-run -- sh -c 'echo "$BILLHOOK_TICKET" >"file-$BILLHOOK_TICKET"; '"${2:-}" | wt-commit | handoff >/dev/null
}
land_all() { ticket-list --status review | wt-land --batch 32; }
moves() { git reflog main | grep -c 'billhook: land'; }
assert_halted() { assert_records "map(select(.halt) | \"\(.id) \(.halt.code)\") | join(\", \") == \"$1\""; }

@test "32 good tickets take one gate run, and the base moves once" {
  gate true
  in_review 32
  run -0 --separate-stderr land_all
  assert_records 'length == 32 and all(.status == "done")'
  assert_equal "$(moves) $(git rev-list --count main)" '1 33'
  assert_gate_runs 1
}

@test "with one bad ticket in 32, the rest land in at most 11 gate runs" {
  gate 'test ! -e file-13'
  in_review 32
  run -1 --separate-stderr land_all
  assert_halted '13 gate-failed'
  assert_equal "$(moves) $(git rev-list --count main)" '1 32'
  (($(wc -l <"$TMP/gated") <= 11))
}

@test "of a pair that fails or conflicts together, the later stays out" {
  gate '! { test -e file-1 && test -e file-4; }'
  in_review 5 'case $BILLHOOK_TICKET in 2 | 3) echo "$BILLHOOK_TICKET" >README.md; esac'
  run -1 --separate-stderr land_all
  assert_halted '3 conflict, 4 gate-failed'
  assert_equal "$(files_of main)" 'README.md file-1 file-2 file-5'
  grep -q '^<<<<<<<' "$(wt 3)/README.md"
}

@test "a conflict with a ticket that is thrown out is no conflict" {
  gate 'test ! -e file-1'
  in_review 2 'echo "$BILLHOOK_TICKET" >README.md'
  run -1 --separate-stderr land_all
  assert_halted '1 gate-failed'
  assert_equal "$(cat README.md)" 2
}

@test "each ticket's own check runs on the batch" {
  gate true
  in_review 3
  ticket-set --check false 2
  run -1 --separate-stderr land_all
  assert_halted '2 gate-failed'
}

@test "a red base is found once and blames nobody, and a ticket that fixes it takes the rest along" {
  commit_file broken x
  gate 'test ! -e broken && test ! -e file-2'
  in_review 4
  run -1 --separate-stderr land_all
  assert_records 'length == 4 and all(.halt.code == "base-red")'
  assert_gate_runs 4
  worked 'rm broken' --priority 0
  run -1 --separate-stderr wt-land --batch 5 1 2 3 4 5
  assert_halted '2 gate-failed'
  assert_equal "$(files_of main)" 'README.md file-1 file-3 file-4'
}

@test "a ticket that is dropped during the gate stays out, and the rest are gated without it" {
  in_review 3
  meanwhile 'ticket-set --status dropped 2'
  run -1 --separate-stderr land_all
  assert_halted '2 claim-lost'
  assert_equal "$(files_of main)" 'README.md file-1 file-3'
  assert_gate_runs 2
}

@test "after a crash that follows the move, a rerun finishes every record" {
  gate true
  in_review 3
  cat >.git/hooks/reference-transaction <<'HOOK'
#!/bin/bash
[[ $1 == committed ]] && grep -q ' refs/heads/main$' && mkdir "$TMP/fired" 2>/dev/null || exit 0
cut -d' ' -f4 "/proc/$PPID/stat" >"$TMP/mover"
kill -KILL -- "-$(cat "$TMP/group")"
HOOK
  chmod +x .git/hooks/reference-transaction
  background sh -c 'echo $$ >"$TMP/group"; wt-land --batch 3 1 2 3 | handoff'
  wait "$PID" || :
  eventually is_gone "$(cat "$TMP/mover")"
  run -0 --separate-stderr wt-land --batch 3 1 2 3
  assert_records 'length == 3 and all(.status == "done")'
  assert_equal "$(moves)" 1
  assert_gate_runs 1
}

@test "billhook run sends the one that fails a batch back to its agent, and lands a stack in turn" {
  agent 'rm file-2; touch mended' '[gate]' 'run = "! { test -e file-1 && test -e file-2; }"'
  in_review 3
  worked 'touch upper' --on 3
  handoff --to land 1 2 3 4
  billhook run
  assert_equal "$(files_of main)" 'README.md file-1 file-3 upper'
  assert_ticket 2 '.status == "review" and .attempts == 1'
}

@test "billhook run lands what is waiting in one batch" {
  gate true
  in_review 4
  handoff --to land 1 2 3 4
  run -0 --separate-stderr billhook run -j 2
  assert_records 'length == 4 and all(.status == "done")'
  assert_gate_runs 1
  assert_equal "$(moves) $(git worktree list | grep -c billhook/)" '1 0'
}

@test "billhook run goes back to what a red base held up once that is fixed" {
  commit_file broken x
  agent 'if [ "$BILLHOOK_TICKET" = 2 ]; then touch two; exit; fi
         until [ -e "$TMP/held" ] || [ ! -d "$TMP" ]; do sleep 0.05; done; rm broken' \
    '[gate]' 'run = "test ! -e broken"' '[role.dev]' 'next = "land"' '[hook]' "halted = 'touch $TMP/held'"
  run -1 gate-run --base
  ticket-add --priority 0 Mend
  ticket-add Two
  billhook run -j 2
  assert_equal "$(files_of main)" 'README.md two'
}

@test "with random bad tickets and bad pairs, every tree of the base passed and no good ticket is blamed" {
  RANDOM=7
  for _ in 1 2; do echo "$((RANDOM % 10 + 1))"; done >"$TMP/rules"
  for _ in 1 2 3; do echo "$((RANDOM % 5 + 1)) $((RANDOM % 5 + 6))"; done >>"$TMP/rules"
  gate 'while read -r a b; do if [ -e "file-$a" ] && [ -e "file-${b:-$a}" ]; then exit 1; fi; done <"$TMP/rules"
        git rev-parse HEAD^{tree} >>"$TMP/passed"'
  sha 'main^{tree}' >"$TMP/passed"
  in_review 10
  run -1 --separate-stderr sh -c 'ticket-list --status review | wt-land --batch 4'
  assert_records 'length == 10 and all(.status == "done" or .halt.code == "gate-failed")'
  assert_equal "$(git log --walk-reflogs --format=%T main | grep -vFxf "$TMP/passed")" ''
  for id in $(jq -r 'select(.halt) | .id' <<<"$output"); do
    touch "file-$id"
    run -1 sh "$TMP/gate.sh"
    rm "file-$id"
  done
}

@test "no new work starts while a whole batch waits behind the one that is landing" {
  worked 'echo a >a'
  agent 'echo b >b' '[gate]' 'run = "true"'
  handoff --to land 1
  seq 63 | jq -c '{title: "Waits", role: "land"}' | ticket-add
  ticket-add Last
  run -1 billhook run -j 2
  assert_equal "$(sql "SELECT ticket FROM events WHERE event = 'landed' OR event = 'claimed' AND ticket = '65'
    ORDER BY seq" | xargs)" '1 65'
}
