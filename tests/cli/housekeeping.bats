#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
load helper
load queue

teardown() {
  release
  end_background
}

@test "a pause stops new work until resume, and lets what runs finish" {
  agent "$WAITS"
  tickets 2
  background billhook run >/dev/null
  started 1
  billhook pause -m 'Release day'
  release
  finished "$PID"
  assert_equal "$status $(statuses)" '0 review ready'
  run -1 ticket-poll
  run -1 --separate-stderr wt-cut 2
  assert_record '.halt.code == "paused"'
  assert_contains "$(billhook status | jq -r .idle)" 'Release day'
  billhook resume
  billhook run
  assert_equal "$(statuses)" 'review review'
}

@test "a role's pause leaves the other roles going" {
  agent "$WRITES" '[gate]' 'run = "true"' '[role.dev]' 'next = "land"'
  tickets 2
  billhook pause land
  assert_contains "$(billhook status | jq -r .idle)" 'no run is under way'
  billhook run
  assert_equal "$(ran): $(listed --status ready --role land)" '1 2: 1 2'
  billhook pause dev
  assert_contains "$(billhook status | jq -r .idle)" 'role land is paused'
  billhook resume land
  billhook run
  assert_equal "$(statuses)" 'done done'
  assert_json "$(billhook status)" '[.paused[].scope] == ["role:dev"]'
}

@test "a pause ends by itself at its time, and one of no role or agent is refused" {
  tickets 1
  billhook pause --until 2h
  assert_equal "$(ready)" ''
  run -2 --separate-stderr billhook pause --until yesterday
  assert_one_line 'has passed'
  assert_equal "$(ready)" ''
  billhook pause --until 2s
  is_ready() { [[ $(ready) == 1 ]]; }
  eventually is_ready
  run -2 --separate-stderr billhook pause lnad
  assert_one_line land
  run -2 --separate-stderr billhook pause --agent cluade
  assert_one_line cluade
}

@test "sweep frees dead and lapsed claims, and leaves good ones" {
  tickets 4
  for id in 1 2; do
    background job-each --id "$id" "touch \"\$TMP/started-$id\"; sleep 600"
    started "$id"
  done
  kill -KILL -- "-$PID"
  finished "$PID"
  ticket-claim 3 4
  sql "UPDATE claims SET until = 1 WHERE ticket = '3'"
  for flag in --dry-run --json; do
    run -0 --separate-stderr billhook sweep "$flag"
    assert_records 'map([.action, .id]) == [["freed", "2"], ["freed", "3"]]'
  done
  assert_equal "$(statuses)" 'active ready ready active'
  assert_equal "$(billhook sweep)" ''
}

@test "a quiet ticket is flagged once, and again only after a sign of life" {
  config '[hook]' "quiet = 'jq -r .id >>\"\$TMP/ran\"'"
  tickets 1
  ticket-claim 1
  assert_equal "$(billhook sweep)" ''
  for _ in 1 2; do
    sql 'UPDATE events SET at = at - 86400000'
    assert_json "$(billhook sweep)" '.action == "quiet" and .id == "1"'
    assert_equal "$(billhook sweep)" ''
    ticket-note -m 'Still here' 1
  done
  assert_equal "$(ran): $(statuses)" '1 1: active'
}

@test "sweep prunes the old logs of closed tickets only" {
  config '[keep]' 'logs = "7d"'
  for _ in 1 2 3; do worked 'echo x >x'; done
  ticket-set --status dropped 1 2
  touch -d '8 days ago' "$STATE"/logs/{1,3}/*
  billhook sweep --dry-run
  [[ -e $(field 1 .agent.log) ]]
  billhook sweep
  [[ ! -e $(field 1 .agent.log) && -e $(field 2 .agent.log) && -e $(field 3 .agent.log) ]]
}

# in_slot NAME [OPTION...]: queue a command that waits for `release`, and return once it has its place.
in_slot() {
  local place
  place=$(find "$BILLHOOK_SLOTS" -name '[0-9]*' 2>/dev/null | wc -l)
  background env BILLHOOK_TICKET="$1" slot-run "${@:2}" -- sh -c "cd \"\$TMP\"; $WAITS"
  eventually test -e "$BILLHOOK_SLOTS/default/$place"
}

@test "slot-run serves in the order of arrival" {
  for name in a b c d e; do in_slot "$name"; done
  started a
  assert_equal "$(ran)" a
  release
  finished "$PID"
  assert_equal "$(ran)" 'a b c d e'
}

@test "with all slots taken, slot-run times out with 124, and another queue is free" {
  in_slot a -n 2
  in_slot b -n 2
  started a b
  run -124 --separate-stderr slot-run -n 2 --timeout 100ms touch "$TMP/late"
  assert_one_line 'no slot'
  [[ ! -e $TMP/late ]]
  slot-run --name other --timeout 0 true
}

@test "a slot comes free when its holder is killed, and no daemon keeps one" {
  in_slot a
  started a
  kill -KILL -- "-$PID"
  slot-run --timeout 60s sh -c 'setsid sleep 600 >/dev/null 2>&1 3>&- & echo $! >>"$TMP/background"'
  slot-run --timeout 0 true
}

@test "slot-run passes streams and status through, outside a repository too" {
  cd "$TMP"
  run -7 slot-run sh -c 'cat; exit 7' <<<hello
  assert_equal "$output" hello
  run -127 slot-run absent-program
  run -125 slot-run -n 0 true
}

@test "a sweep lets git pack its objects, unless git is told not to" {
  packs() { find .git/objects/pack -name '*.pack' | wc -l; }
  git config maintenance.auto false
  git config gc.autoPackLimit 1
  for name in a b; do commit_file "$name" x && git repack -q; done
  billhook sweep
  assert_equal "$(packs)" 2
  git config --unset maintenance.auto
  billhook sweep
  assert_equal "$(packs)" 1
}

@test "a run that cannot start leaves no folder, and sweep removes that of one that was killed" {
  unconfined
  agent true 'sandbox = { enabled = false, hosts = [] }'
  run -2 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run'
  assert_equal "$(ls "$STATE/runs")" ''

  mkdir "$STATE/runs/"{old,new} && touch -d '2 days ago' "$STATE/runs/old"
  billhook sweep
  assert_equal "$(ls "$STATE/runs")" new
}
