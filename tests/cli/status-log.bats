#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
load helper
load queue

idle() { billhook status | jq -r .idle; }

@test "status gives each ticket that needs a person a command that continues" {
  agent 'case $BILLHOOK_TICKET in 1) echo x >x ;; 2) exit 1 ;; esac' 'attempts = 1' '[gate]' 'run = "true"'
  tickets 4
  ticket-set --status held 4
  ticket-add --draft Five
  run -1 billhook run
  report=$(billhook status)
  assert_json "$report" '[.needs[] | .id + " " + .status] == ["3 waiting", "2 failed", "1 review", "4 held", "5 draft"]
    and all(.needs[0, 1]; .reason != null)'
  jq -r '.needs[].next' <<<"$report" | while read -r next; do sh -c "$next" </dev/null; done
  assert_equal "$(statuses)" 'done ready ready ready ready'
  assert_json "$(billhook status)" '.needs == []'
}

@test "status shows what runs, what is queued and what was spent" {
  agent "budget-charge . --usd 0.25; $WAITS"
  tickets 2
  ticket-add --after 1 Three
  background billhook run -n 1 >/dev/null
  started 1
  run -0 --separate-stderr billhook status
  release
  assert_record '[.running[] | [.id, .live, .spent]] == [["1", true, 0.25]] and .idle == null and .usd == 0.25 and
    (.counts | [.active, .ready, .blocked]) == [1, 1, 1] and .limits[0].reserved == 4.75'
  refute_contains "$output" token
  finished "$PID"
}

@test "status says why nothing is running" {
  assert_contains "$(idle)" ticket-add
  ticket-add --defer 2h One
  assert_contains "$(idle)" deferred
  ticket-set --defer none 1
  assert_contains "$(idle)" 'billhook run'
  billhook pause --agent claude
  assert_contains "$(idle)" 'agent claude is paused'
  billhook resume
  budget-charge --usd 50
  assert_contains "$(idle)" 'day limit'
  ticket-claim 1
  assert_contains "$(idle)" 'no process'
}

@test "the log tells a ticket's story in order, and narrows by ticket, --after and -n" {
  agent "$WRITES"
  tickets 2
  billhook run 1
  assert_equal "$(billhook log 1 | jq -r 'select(.event != "stage") | .event' | paste -sd' ')" \
    'added claimed run-started run-ended handoff review'
  assert_equal "$(billhook log --after 2)" "$(billhook log | tail -n +3)"
  assert_equal "$(billhook log -n 2)" "$(billhook log | tail -2)"
  assert_json "$(billhook log 2)" '.seq == 2 and .id == "2" and .title == "Task 2"'
}

@test "--follow prints each event once as it happens, and ends with its reader" {
  tickets 2
  background sh -c 'billhook log --follow --after 1 | { head -1 >"$TMP/first"; head -1 >"$TMP/second"; }'
  eventually test -s "$TMP/first"
  billhook pause
  finished "$PID"
  assert_equal "$(jq -sc 'map([.seq, .event])' "$TMP/first" "$TMP/second")" '[[2,"added"],[3,"paused"]]'
}

@test "a hook gets its event on stdin, as the log has it, and stays out of the records" {
  agent "$WRITES" '[hook]' "any = 'cat >>\"\$TMP/any\"; echo noise'" "review = 'ticket-show | jq -r .status >>\"\$TMP/review\"'"
  ticket-add '$(touch injected)'
  run -0 --separate-stderr billhook run
  assert_record '.status == "review"'
  assert_equal "$(jq -sc 'sort_by(.seq)[]' "$TMP/any")" "$(billhook log | jq -c .)"
  assert_equal "$(cat "$TMP/review")" review
  [[ ! -e injected ]]
}

@test "a hook that fails or hangs is reported, and stops nothing" {
  agent "$WRITES" '[hook]' 'timeout = "1s"' "claimed = 'echo broken >&2; exit 3'" "review = 'sleep 600 & wait'"
  tickets 1
  run -0 --separate-stderr timeout 60 billhook run
  assert_said hook.claimed 'hook.review was killed'
  assert_equal "$(statuses)" review
}

@test "what a hook does sets off no hook, and a misspelt event is an error" {
  config '[hook]' "any = 'ticket-add Again'"
  ticket-add One
  assert_equal "$(listed)" '1 2'
  config '[hook]' "reveiw = 'true'"
  run -2 --separate-stderr ticket-list
  assert_one_line billhook.toml:2 review
}
