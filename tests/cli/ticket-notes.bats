#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
load helper
load queue

@test "notes keep their order and author, and reach the next prompt" {
  tickets 1
  BILLHOOK_OWNER=ana ticket-note -m 'Только под нагрузкой.' 1
  ticket-list | BILLHOOK_OWNER=bo ticket-note -m $'Two\nlines'
  assert_ticket 1 '[.notes[] | [.author, .text]] == [["ana", "Только под нагрузкой."], ["bo", "Two\nlines"]]'
  assert_contains "$(agent-prompt 1)" 'Только под нагрузкой.'
}

@test "an attachment is a copy, which outlives its file and another of the same name" {
  tickets 1
  printf 'first\0' >"$TMP/a trace"
  ticket-note --attach "$TMP/a trace" 1
  echo second >"$TMP/a trace"
  ticket-note -m Again --attach "$TMP/a trace" --attach README.md 1
  rm "$TMP/a trace"
  printf 'first\0' | cmp - "$(field 1 '.notes[0].attachment')"
  assert_equal "$(cat "$(field 1 '.notes[1].attachment')")" second
  assert_contains "$(agent-prompt 1)" "$(field 1 '.notes[2].attachment')"
}

@test "an empty note, or one with a missing file, is refused whole" {
  tickets 1
  run -2 ticket-note -m ' ' 1
  run -2 --separate-stderr ticket-note -m Look --attach README.md --attach absent 1
  assert_one_line absent
  assert_ticket 1 '.notes == []'
}

@test "a note needs no claim and disturbs none" {
  tickets 1
  record=$(BILLHOOK_OWNER=ana ticket-claim 1)
  ticket-note -m Hello 1
  assert_json "$(handoff <<<"$record")" '.status == "review"'
}

@test "ticket-wait returns the ticket once it needs no agent" {
  agent "$WAITS"
  tickets 1
  background ticket-wait 1 >"$TMP/waited"
  waiter=$PID
  background billhook run >/dev/null
  started 1
  [[ ! -s $TMP/waited ]]
  release
  finished "$waiter"
  assert_equal "$status" 0
  assert_json "$(cat "$TMP/waited")" '.status == "review"'
}

@test "ticket-wait gives up at its timeout, and passes what needs a person already" {
  tickets 2
  ticket-add --after 1 Blocked
  ticket-set --status held 2
  run -1 --separate-stderr ticket-wait --timeout 100ms 1 2 3
  assert_records 'map(.halt.code) == ["still-open", null, "still-open"]'
  assert_said 'still ready' 'still blocked'
}
