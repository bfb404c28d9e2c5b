#!/usr/bin/env bats
# One ticket, one worker: leases, tokens and live holders.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper

setup() {
  common_setup
  ticket-add One >/dev/null
}

# race COUNT SCRIPT: start that many at one moment, each with its number as $0, and print all that they print.
race() {
  local i pids=()
  exec 5>"$TMP/start"
  flock 5
  for ((i = 0; i < $1; i++)); do
    flock -s "$TMP/start" sh -c "$2" "$i" >"$TMP/racer-$i" 2>/dev/null 5>&- &
    pids+=($!)
  done
  exec 5>&-
  wait "${pids[@]}" || :
  cat "$TMP"/racer-*
}

lapse() { sql 'UPDATE claims SET until = 0'; }
halt_code() { "$@" 2>/dev/null | jq -r .halt.code; }

# Starts a stage that works on ticket 1 until $TMP/go exists.
start_working() {
  background wt-exec 1 -- sh -c 'touch "$TMP/working"; until [ -e "$TMP/go" ]; do sleep 0.05; done' >"$TMP/record"
  eventually test -e "$TMP/working"
}

@test "a claim is a lease of an hour with a token that no listing shows" {
  run -0 env BILLHOOK_OWNER=ana ticket-claim 1
  assert_record '.status == "active" and .rev == 1 and .claim.owner == "ana" and ((.claim.until | fromdate) - now | . > 3000 and . <= 3600)'
  token=$(jq -r .claim.token <<<"$output")
  wt-cut <<<"$output" | agent-run -- true >/dev/null

  run -1 ticket-poll
  assert_ticket 1 '.status == "active" and .claim.owner == "ana"'
  refute_contains "$(ticket-list && ticket-show 1 && billhook log && billhook status && wt-list && budget-check 1 && ticket-note -m Hello 1)" "$token"
}

@test "of 32 processes with one owner name that race for a ticket, one wins" {
  ticket-poll >"$TMP/record"
  output=$(BILLHOOK_OWNER=same race 32 'ticket-claim <"$TMP/record"')
  assert_records 'length == 32 and (map(select(.claim.token)) | length) == 1 and (map(select(.halt.code == "claimed")) | length) == 31'
}

@test "racers for the next ticket each get another, until there is none" {
  printf -- '- [ ] %s\n' 2 3 4 5 | ticket-add >/dev/null
  output=$(race 16 'ticket-claim --next')
  assert_records 'all(.claim.token) and (map(.id) | sort) == ["1", "2", "3", "4", "5"]'
  run -1 ticket-claim --next
}

@test "--next takes the best ticket that its filters allow, and filters want --next" {
  ticket-add --label docs Two >/dev/null
  ticket-add --priority 0 Three >/dev/null
  assert_json "$(ticket-claim --next --label docs)" '.id == "2"'
  assert_json "$(ticket-claim --next)" '.id == "3"'
  run -1 ticket-claim --next --role land
  run -2 ticket-claim --role land 1
  assert_ticket 1 '.status == "ready"'
}

@test "a released claim is in no record, and its token is dead" {
  record=$(ticket-claim 1)
  run -0 ticket-claim --release <<<"$record"
  assert_record '.status == "ready" and .claim == null'
  run -1 --separate-stderr wt-cut <<<"$record"
  assert_record '.halt.code == "claim-lost" and .claim == null'
}

@test "a lapsed lease frees the ticket, yet stays good until another claims, and a stage renews it" {
  record=$(ticket-claim 1)
  lapse
  assert_json "$(ticket-poll)" '.id == "1" and .claim == null'

  run -0 wt-cut <<<"$record"
  assert_record ".claim.token == $(jq .claim.token <<<"$record")"
  assert_ticket 1 '.status == "active"'
}

@test "a worker that was replaced under its own name can change nothing" {
  config '[gate]' 'run = "true"'
  old=$(ticket-poll | wt-cut | agent-run -- sh -c 'echo old >file' | wt-commit)
  echo more >"$(wt 1)/file"
  lapse
  new=$(ticket-claim --next)
  state() { git for-each-ref && sql 'SELECT * FROM tickets, claims' && git -C "$(wt 1)" status --short; }
  before=$(state)

  for stage in ticket-claim 'ticket-claim --release' wt-cut 'agent-run -- touch ran' wt-commit gate-run patch-build wt-land \
    'wt-drop --force' handoff 'budget-check | wt-commit' 'ticket-note -m Hello | handoff'; do
    run -1 --separate-stderr sh -c "$stage" <<<"$old"
    assert_record '.halt.code == "claim-lost" and .halt.kind == "skip"'
    [[ $stage == ticket-note* ]] || assert_equal "$(state)" "$before"
  done
  run -0 wt-commit <<<"$new"
}

@test "an id takes over its owner's claim under a new token; a piped record or another owner does not" {
  old=$(ticket-claim 1)
  assert_equal "$(halt_code ticket-claim <<<'{"id":1}')" claimed
  assert_equal "$(BILLHOOK_OWNER=other halt_code ticket-claim 1)" claimed
  assert_equal "$(BILLHOOK_OWNER=other halt_code handoff 1)" claimed

  run -0 ticket-claim 1
  assert_record ".claim.token != $(jq .claim.token <<<"$old")"
  assert_equal "$(halt_code wt-cut <<<"$old")" claim-lost
}

@test "a ticket with a live holder is busy, even to a copy of its record" {
  record=$(wt-cut 1)
  background sh -c 'echo "$0" | wt-exec -- sh -c "touch \$TMP/working; sleep 600"' "$record"
  eventually test -e "$TMP/working"

  assert_equal "$(halt_code wt-commit 1)" busy
  assert_equal "$(halt_code handoff 1)" busy
  assert_equal "$(halt_code ticket-claim --release <<<"$record")" busy
  assert_equal "$(halt_code handoff <<<"$record")" busy
  assert_ticket 1 '.status == "active"'
}

@test "the claim of a stage that was killed is free at once" {
  wt-cut 1 >/dev/null
  start_working
  kill -KILL -- "-$PID"
  touch "$TMP/go"
  eventually ticket-poll
  BILLHOOK_OWNER=other run -0 wt-cut 1
}

@test "a signal makes a stage release its claim and die of that signal" {
  config '[worktree]' "setup = 'touch $TMP/working; sleep 600'"
  for signal in TERM HUP INT; do
    rm -f "$TMP/working"
    background env --default-signal wt-cut 1 >"$TMP/record"
    eventually test -e "$TMP/working"
    kill "-$signal" "$PID"
    wait "$PID" && status=0 || status=$?

    assert_equal "$status" $((128 + $(kill -l "$signal")))
    assert_equal "$(sql 'SELECT count(*) FROM claims')" 0
    assert_ticket 1 '.status == "ready" and .attempts == 0'
  done
}

@test "a stage whose stdout is unread or full releases its claim, and takes no more" {
  ticket-add Two >/dev/null
  run -141 unread ticket-claim 1 2
  run -141 unread ticket-claim --next
  run -141 unread wt-cut < <(ticket-claim 1)
  run -2 sh -c 'ticket-claim 1 >/dev/full'

  assert_equal "$(sql 'SELECT count(*) FROM claims')" 0
  assert_ticket 2 '.history | map(.event) == ["added"]'
}

@test "a claim on a ticket that was not ready lasts only while the stage runs" {
  worked 'echo new >file'
  run -0 patch-build 2
  assert_record '.status == "review" and .claim == null'
  run -0 wt-cut 1
  assert_record '.status == "active" and .claim.token'
}

@test "editing a ticket needs no claim and keeps it; setting a status revokes it" {
  record=$(ticket-claim 1)
  BILLHOOK_OWNER=other ticket-set --priority 0 1 | ticket-note -m Hello | budget-check >/dev/null
  run -0 wt-cut <<<"$record"

  ticket-set --status held 1 >/dev/null
  assert_equal "$(halt_code handoff <<<"$record")" claim-lost
  assert_ticket 1 '.status == "held"'
}

@test "a ticket dropped while a stage works on it stays dropped" {
  wt-cut 1 >/dev/null
  start_working
  ticket-set --status dropped 1 >/dev/null
  touch "$TMP/go"
  wait "$PID" || :

  run -1 --separate-stderr handoff <"$TMP/record"
  assert_record '.halt.code == "claim-lost"'
  assert_ticket 1 '.status == "dropped"'
}

@test "a record made before the ticket moved is stale, whatever it passes through" {
  record=$(ticket-poll)
  ticket-claim 1 | handoff >/dev/null
  for stage in wt-cut handoff 'budget-check | wt-cut' 'ticket-note -m Hello | wt-cut'; do
    run -1 --separate-stderr sh -c "$stage" <<<"$record"
    assert_record '.halt.code == "stale"'
  done
  assert_ticket 1 '.status == "review" and .rev == 2'
}

@test "after the store is deleted, old tokens are dead and ids start above the branches" {
  record=$(wt-cut 1)
  delete_store
  assert_json "$(ticket-add New)" '.id == "2"'
  ticket-add --id 1 Again | ticket-claim >/dev/null
  assert_equal "$(halt_code handoff <<<"$record")" claim-lost
}

@test "adds and edits that race from several worktrees are all kept, under ids of their own" {
  git worktree add -q "$TMP/tree0" && git worktree add -q "$TMP/tree1"
  output=$(race 20 'cd "$TMP/tree$(($0 % 2))" && ticket-add "Racer $0" && ticket-set --label "l$0" 1 >/dev/null')

  assert_records '(map(.id | tonumber) | sort) == [range(2; 22)]'
  assert_equal "$(ticket-list racer | jq -c '[.id, .title]' | sort)" "$(jq -c '[.id, .title]' <<<"$output" | sort)"
  assert_ticket 1 '.labels | length == 20'
}

@test "first uses that race make one store" {
  delete_store
  output=$(race 16 'ticket-add "Racer $0"')
  assert_records '(map(.id | tonumber) | sort) == [range(1; 17)]'
}
