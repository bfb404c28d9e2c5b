#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
load helper
load queue

LANDS=('[gate]' 'run = "true"' '[role.dev]' 'next = "land"')

@test "a ticket freed by a landing starts in the same run, on top of that work" {
  agent "$WRITES; ls file-* >\"\$TMP/saw\"" "${LANDS[@]}"
  ticket-add One
  ticket-add --after 1 --priority 0 Two
  billhook run -j 2
  assert_equal "$(ran): $(statuses)" '1 2: done done'
  assert_equal "$(cat "$TMP/saw")" $'file-1\nfile-2'
}

@test "three overlapping runs drain a graph two at a time, each ticket once and after its blockers" {
  # Tickets 1 and 2 wait for each other, so two do run at once.
  agent 'echo "+1" >>"$TMP/load"
    for blocker in $(ticket-show . | jq -r ".after[]"); do [ -e "file-$blocker" ] || touch "$TMP/early"; done
    '"$WAITS"'; echo "-1" >>"$TMP/load"' "${LANDS[@]}"
  jq -nc '[[], [], [], [], [1], [1, 2], [5, 6], [3, 7]] | to_entries[] | {id: (.key + 1), title: "T", after: .value}' | ticket-add
  pids=()
  for _ in 1 2 3; do
    background billhook run -j 2 >/dev/null
    pids+=("$PID")
  done
  started 1 2
  run -0 billhook run -j 2
  assert_equal "$output" ''
  release
  for pid in "${pids[@]}"; do
    finished "$pid"
    assert_equal "$status" 0
  done
  assert_equal "$(sort -n "$TMP/ran")" "$(seq 8)"
  assert_equal "$(listed --status 'done')" "$(seq -s' ' 8)"
  assert_equal "$(awk '(load += $1) > most { most = load } END { print most }' "$TMP/load")" 2
  [[ ! -e $TMP/early ]]
}

@test "--limit counts tickets, and lets each go all the way" {
  agent "$WRITES" "${LANDS[@]}"
  tickets 3
  billhook run -j 3 -n 2
  assert_equal "$(statuses)" 'done done ready'
}

@test "after --until nothing starts, and what runs is finished" {
  agent "$WAITS"
  tickets 2
  run -0 billhook run --until yesterday
  assert_equal "$(ran)" ''
  # The run's clock is real, so its deadline moves until one ticket starts before it.
  for seconds in 2 8 32; do
    until=$(($(date +%s) + seconds))
    background billhook run --until "$(date -d "@$until" -Is)" >/dev/null
    eventually eval '(($(date +%s) > until))'
    has_status 1 ready || break
  done
  release
  finished "$PID"
  assert_equal "$status $(statuses)" '0 review ready'
}

@test "no new work starts while too many wait for review, but landing goes on" {
  agent "$WRITES" '[gate]' 'run = "true"' '[queue]' 'max_review = 2'
  tickets 4
  billhook run
  assert_equal "$(statuses)" 'review review ready ready'
  assert_contains "$(billhook status | jq -r .idle)" max_review
  handoff --to land 1
  billhook run
  assert_equal "$(statuses)" 'done review review ready'
}

@test "named tickets go through every role, and no others start" {
  agent "$WRITES" "${LANDS[@]}"
  tickets 2
  ticket-add --draft Three
  billhook run 2
  run -1 billhook run 3
  assert_equal "$(statuses)" 'ready done draft'
  billhook run --force 3
  assert_equal "$(statuses)" 'ready done done'
}

@test "an idle run prints nothing and exits 0" {
  run -0 billhook run
  assert_equal "$output" ''
  ticket-add --defer 2h Later
  run -0 billhook run -j 4
  assert_equal "$output" ''
}

stuck_tickets() {
  ticket-add Claimed | BILLHOOK_OWNER=other ticket-claim
  ticket-add --role land Paused
  billhook pause land
  ticket-add --usd 1 Spent
  budget-charge 3 --usd 1
}

@test "a queue of tickets that are claimed, paused or over budget ends at once" {
  agent "$WRITES"
  stuck_tickets
  run -1 timeout 60 billhook run -j 2
  assert_equal "$(ran): $(statuses)" ': active ready waiting'
  assert_ticket 3 '.attempts == 0 and (.next | startswith("ticket-set --usd"))'
}

@test "such tickets do not hold up the rest" {
  agent "$WRITES" '[agent.other]' "command = ['true']"
  stuck_tickets
  ticket-add --agent other 'Its agent is paused'
  billhook pause --agent other
  ticket-add Free
  run -1 timeout 60 billhook run
  assert_equal "$(ran): $(statuses)" '5: active ready waiting ready review'
}

@test "while the agent is paused, a run cuts nothing and says nothing" {
  agent "$WRITES"
  tickets 2
  billhook pause --agent main
  run -0 timeout 60 billhook run
  assert_equal "$output$(billhook log | jq -r .event | paste -sd' ')" 'added added paused'
}

@test "a limit of 0 means stop, in silence" {
  tickets 2
  for limit in run day; do
    agent "$WRITES" '[budget]' "$limit = 0"
    run -0 timeout 60 billhook run
    assert_equal "$output" ''
    assert_contains "$(billhook status | jq -r .idle)" "$limit limit is 0"
  done
  assert_equal "$(ran): $(statuses)" ': ready ready'
}

@test "the day's limit ends a run, and leaves the rest ready" {
  agent "$WRITES; budget-charge . --usd 1" '[budget]' 'run = 1' 'day = 2'
  tickets 4
  run -0 timeout 60 billhook run -j 3
  assert_equal "$(ticket-list | jq -sc 'map([.status, .attempts]) | sort')" '[["ready",0],["ready",0],["review",0],["review",0]]'
}

@test "attempts are capped across runs, until more are granted" {
  agent "$WRITES; exit 1"
  tickets 1
  ticket-poll | job-each
  run -1 billhook run
  run -0 billhook run
  assert_equal "$(ran): $(statuses)" '1 1 1: failed'
  ticket-set --attempts 2 1
  run -1 billhook run
  assert_ticket 1 '.status == "failed" and .attempts == 5'
}

@test "under cron, a missing agent or identity is named before anything is spent" {
  tickets 1
  cron=(env -i "PATH=/usr/bin:/bin" GIT_CONFIG_NOSYSTEM=1 "TMP=$TMP")
  config '[agent.main]' "command = ['absent-agent']"
  run -2 --separate-stderr "${cron[@]}" "HOME=$HOME" setsid -w "$BIN/billhook" run </dev/null
  assert_said absent-agent
  assert_contains "$(billhook status | jq -r .idle)" absent-agent
  agent "$WRITES"
  git config user.useConfigOnly true
  run -2 --separate-stderr "${cron[@]}" setsid -w "$BIN/billhook" run </dev/null
  assert_said user.email
  assert_ticket 1 '.status == "ready" and .attempts == 0 and .runs == []'
  git config user.name Cron && git config user.email cron@example.invalid
  "${cron[@]}" setsid -w "$BIN/billhook" run </dev/null
  assert_equal "$(statuses)" review
}
