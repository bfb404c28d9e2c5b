#!/usr/bin/env bats
# Work that goes from one machine to another.
# shellcheck disable=SC2016,SC2154 # Quoted text is for other shells; `run` sets stderr.
# bats file_tags=postgres
load helper
load fleet

@test "two clones drain one queue: each ticket runs once and lands once" {
  fleet_agent 'echo "$BILLHOOK_TICKET $BILLHOOK_MAIN" >>"$TMP/marks"
    until [ "$(cut -d" " -f2 "$TMP/marks" | sort -u | wc -l)" = 2 ]; do sleep 0.1; done
    echo done >"file-$BILLHOOK_TICKET"' '[gate]' 'run = "true"' '[role.dev]' 'next = "land"'
  seq 12 | jq -c '{title: "Task \(.)"}' | ticket-add >/dev/null

  background billhook run -C "$B" -j 2
  run -0 billhook run -j 2
  wait "$PID"

  assert_equal "$(cut -d' ' -f1 "$TMP/marks" | sort -n | paste -sd' ')" "$(seq -s' ' 12)"
  assert_equal "$(origin log --format='%(trailers:key=Billhook-Ticket,valueonly)' main | grep . | sort -n | paste -sd' ')" "$(seq -s' ' 12)"
  assert_equal "$(events landed | wc -l) $(ticket-list --status 'done' | wc -l)" '12 12'
  billhook sweep && on_b billhook sweep
  assert_equal "$(origin for-each-ref --format='%(refname)')" refs/heads/main
  assert_equal "$(wt-list; on_b wt-list)" ''
}

@test "a handoff pushes the branch, and another machine reads the patch and lands it" {
  fleet_agent 'echo made >made' '[gate]' 'run = "echo tested; test -e made"'
  ticket-add One >/dev/null
  billhook run
  assert_equal "$(origin rev-parse billhook/1)" "$(git rev-parse billhook/1)"

  cd "$B"
  record=$(ticket-show 1)
  assert_json "$record" "[.patch.path, .gate.log, .agent.log] | all(startswith(\"$B/\"))"
  cmp "$(jq -r .patch.path <<<"$record")" "$STATE/patches/1.patch"
  assert_contains "$(cat "$(jq -r .gate.log <<<"$record")")" tested
  assert_contains "$(agent-tail 1)" '-- ok'
  assert_contains "$(ticket-show --diff 1)" +made
  assert_contains "$(patch-build --stdout 1)" +made
  run -0 sh -c 'wt-land 1 | wt-drop'
  assert_equal "$(origin show main:made)" made
}

@test "a handoff whose push fails does not count, and keeps the claim until it is repeated" {
  fleet_agent 'echo run >>"$TMP/runs"; echo made >made'
  ticket-add One >/dev/null
  printf '#!/bin/sh\nexit 1\n' >"$TMP/origin.git/hooks/pre-receive"
  chmod +x "$TMP/origin.git/hooks/pre-receive"

  run --separate-stderr billhook run
  assert_record '.halt.code == "push-failed" and .halt.next == "handoff 1" and .status == "active"'
  on_b billhook run
  assert_equal "$(<"$TMP/runs")" run

  rm "$TMP/origin.git/hooks/pre-receive"
  assert_json "$(handoff 1)" '.status == "review"'
  assert_equal "$(origin show billhook/1:made)" made
}

@test "no work starts while origin is out of reach" {
  ticket-add One >/dev/null
  mv "$TMP/origin.git" "$TMP/gone"
  run -1 --separate-stderr wt-cut 1
  assert_record '.halt | .code == "push-failed" and .kind == "later"'
}

@test "halted work goes on elsewhere, with its evidence and attachments, and without what was copied in" {
  commit_file gone old && git push -q origin main
  echo SECRET >.env
  fleet '[worktree]' 'copy = [".env"]' '[gate]' 'run = "echo the reason; false"'
  ticket-add One | ticket-note --attach README.md >/dev/null
  run -1 sh -c 'wt-cut 1 | agent-run -- sh -c "echo first >kept" | wt-commit | gate-run | handoff'
  run -1 sh -c 'wt-cut 1 | agent-run -- sh -c "echo new >fresh; echo more >>kept; rm gone; git add -f .env; git commit -qm Oops; false" | handoff'

  cd "$B"
  assert_json "$(wt-cut 1)" '.wt.plan == "from-remote"'
  assert_equal "$(cd "$B.wt/1" && cat kept fresh | paste -sd' ' && shopt -s dotglob && echo *)" $'first more new\n.git README.md fresh kept'
  assert_equal "$(origin log --all --format=%h -- .env)" ''
  assert_contains "$(ticket-show 1 | jq -r '.notes[].text')" 'the reason'
  cmp "$(agent-prompt 1 | sed -n "s|^Attached: \($B/\)|\1|p")" README.md
}

@test "a dead machine's run is continued from its last checkpoint, and its late work is salvaged" {
  fleet_agent 'if [ -e early ]; then echo theirs >end; else echo early >early; hold; fi'
  ticket-add One >/dev/null
  background billhook run
  holding 1
  eventually has_pushed 1
  kill_machine
  echo late >"$A.wt/1/end"

  on_b billhook run
  assert_ticket 1 '.attempts == 0 and (.runs | length) == 1'
  lapse
  on_b billhook run
  assert_equal "$(origin show billhook/1:early billhook/1:end | paste -sd' ')" 'early theirs'

  run -0 --separate-stderr wt-cut 1
  assert_said 'kept as salvage 1'
  assert_equal "$(<"$A.wt/1/end") $(git show refs/billhook/salvage/1/1:end)" 'theirs late'
}

@test "a checkpoint has the commits that the agent has made so far" {
  fleet_agent 'touch one; git add one; git commit -qm "Add one"; touch two; hold'
  ticket-add One >/dev/null
  background billhook run
  holding 1

  has_both() { origin cat-file -e "$(field 1 .pushed.carrier):two" 2>/dev/null; }
  eventually has_both

  assert_equal "$(origin log -1 --format=%s "$(field 1 .pushed.sha)")" 'Add one'
}

@test "a replaced worker pushes nothing, and sweep salvages what it has" {
  fleet '[gate]' 'run = "true"'
  ticket-add One >/dev/null
  record=$(wt-cut 1 | agent-run -- sh -c 'echo late >file' | wt-commit)
  lapse
  on_b sh -c 'wt-cut 1 | agent-run -- sh -c "echo theirs >file" | wt-commit | handoff'
  before=$(origin for-each-ref)

  run -1 --separate-stderr handoff <<<"$record"
  assert_record '.halt.code == "claim-lost"'
  handoff --to review 1
  assert_equal "$(origin for-each-ref)" "$before"
  assert_contains "$(patch-build --stdout 1)" +theirs

  assert_contains "$(billhook sweep)" 'another machine went on'
  assert_equal "$(git show refs/billhook/salvage/1/1:file)" late
  [[ ! -e $A.wt/1 ]]
}

@test "work that goes back and forth, and starts over, is never taken for diverged" {
  step() { wt-cut "${@:2}" 1 | agent-run -- sh -c "echo $1 >>file" | wt-commit | handoff >/dev/null; }
  ticket-add One >/dev/null
  step a && on_b step b && step c
  assert_equal "$(origin show billhook/1:file | paste -sd' ')" 'a b c'
  on_b step d --restart && step e
  assert_equal "$(origin show billhook/1:file | paste -sd' ')" 'd e'
}

@test "a person's commit on the pushed branch is never overwritten" {
  ticket-add One >/dev/null
  wt-cut 1 | agent-run -- sh -c 'echo a >a' | wt-commit | handoff
  record=$(wt-cut 1 | agent-run -- sh -c 'echo b >b' | wt-commit)
  git clone -q -b billhook/1 "$TMP/origin.git" "$TMP/person"
  (cd "$TMP/person" && commit_file theirs text && git push -q)

  handoff <<<"$record"
  assert_equal "$(origin show billhook/1:theirs)" text
  run -1 --separate-stderr on_b wt-cut 1
  assert_record '.halt.code == "diverged"'
}

@test "a conflict that is laid out on one machine is resolved on another" {
  fleet '[gate]' 'run = "true"'
  worked 'echo one >README.md' && worked 'echo two >README.md'
  wt-land 1
  run -1 sh -c 'wt-land 2 | handoff'

  cd "$B"
  wt-cut 2 | agent-run -- sh -c 'grep -q "^<<<<<<<" README.md && echo both >README.md' | wt-commit | wt-land
  assert_equal "$(origin show main:README.md)" both
}

@test "one machine lands at a time, and the other then gates on top of that" {
  program gate 'echo "$BILLHOOK_TICKET $(ls | paste -sd" ")" >>"$TMP/gated"; [ "$BILLHOOK_TICKET" = 2 ] || hold'
  fleet '[gate]' "run = '$TMP/bin/gate'"
  worked 'touch a' && worked 'touch b'
  background wt-land 1
  holding 1
  background wt-land -C "$B" 2
  is_listening() { [[ $(sql "SELECT count(*) FROM pg_stat_activity WHERE query LIKE '%FROM turns JOIN%' AND pid != pg_backend_pid()") != 0 ]]; }
  eventually is_listening
  release
  wait "$PID"
  assert_equal "$(<"$TMP/gated")" $'1 README.md a\n2 README.md a b'
}

@test "a landing that died after its push is concluded by another machine once the lease lapses" {
  fleet '[gate]' 'run = "true"'
  worked 'touch a' --role land
  printf '#!/bin/bash\n%s\n' '[[ $1 != committed ]] || kill -KILL -- "-$(cat "$TMP/group")" "$PPID"' >"$TMP/origin.git/hooks/reference-transaction"
  chmod +x "$TMP/origin.git/hooks/reference-transaction"
  background sh -c 'echo $$ >"$TMP/group"; wt-land 1 | handoff'
  wait "$PID" || :
  rm "$TMP/origin.git/hooks/reference-transaction"

  on_b billhook sweep
  assert_ticket 1 '.status != "done"'
  lapse
  on_b billhook sweep
  billhook sweep
  assert_ticket 1 '.status == "done"'
  assert_equal "$(events landed | wc -l) $(origin rev-list --count main)" '1 2'
}

@test "a landing that would stay in one clone is refused once another machine has run the queue" {
  on_b billhook run
  config '[gate]' 'run = "true"'
  worked 'touch a'
  run -2 --separate-stderr wt-land 1
  assert_said 'push = true' beech
}

@test "wt-push sends work that was made before the store was shared" {
  rm "$HOME/.config/billhook/config.toml"
  worked 'echo a >a'
  billhook export >"$TMP/export"
  use_postgres "$POSTGRES_URL"
  billhook import "$TMP/export"

  assert_json "$(wt-list | wt-push)" '.push.sent and .status == "review"'
  assert_contains "$(on_b patch-build --stdout 1)" +a
}

@test "a commit whose message seems to have a secret stays off origin" {
  ticket-add One | wt-cut | handoff --to dev
  git -C "$(wt 1)" commit -q --allow-empty -m "Use AKIA$(printf QWERTYUIOPASDF23)"
  run -0 --separate-stderr wt-push 1
  assert_record '.push.sent == false'
  assert_said 'message of commit' secret
  refute_contains "$(origin log --all)" AKIA
}

@test "work that seems to have a secret stays off origin until that is gone or approved" {
  key=AKIA$(printf QWERTYUIOPASDF23)
  on_origin() { origin log --all -p --cc | grep -c "$key" || :; }
  ticket-add One | wt-cut | handoff --to dev
  echo "key = $key" >"$(wt 1)/scratch"
  run -0 --separate-stderr wt-push 1
  assert_record '.push.sent == false'
  assert_said scratch secret
  run -1 --separate-stderr on_b wt-cut 1
  assert_record '.halt.code == "work-elsewhere" and (.halt.message | contains("secret"))'
  ticket-set --status ready 1
  echo fine >"$(wt 1)/scratch"
  assert_json "$(wt-push 1)" '.push.sent'

  printf '\0\nkey = %s\n' "$key" >"$(wt 1)/scratch"
  assert_json "$(wt-push 1 2>/dev/null)" '.push.sent == false'
  rm "$(wt 1)/scratch"

  echo "key = $key" >"$(wt 1)/fixture"
  wt-commit 1 | patch-guard | handoff || :
  assert_ticket 1 '.status == "waiting" and .cause == "guard"'
  assert_equal "$(on_origin)" 0
  handoff --approve --to review 1
  assert_contains "$(on_b ticket-show --diff 1)" "$key"
}
