#!/usr/bin/env bats
# A base that fails the gate by itself.
# shellcheck disable=SC2016,SC2154 # Quoted scripts run later, and `run` sets output and stderr.
load helper
load landing
load queue

# queue_of N SCRIPT [LINE...]: that many tickets, whose gate is the script. The lines follow in [gate].
queue_of() {
  agent "$WRITES"'; cat >"$TMP/prompt"; [ ! -e "$TMP/also" ] || . "$TMP/also"' '[gate]' "run = '$2'" "${@:3}"
  tickets "$1"
}

@test "an outage is found at the first failure, costs one more run, and the waiting work needs none afterwards" {
  queue_of 3 'test ! -e $TMP/outage'
  gate-run --base
  touch "$TMP/outage"

  run billhook run

  assert_equal "$(ran) $(statuses) $(field 1 .attempts)" '1 1 ready ready ready 1'
  assert_contains "$(<"$TMP/prompt")" 'main fails the gate without this change too'
  assert_json "$(billhook status)" '.base_red == .idle and (.idle | test("gate-run --base.*billhook run ID.*--priority 0"))'
  [[ ! -e $(wt 2) ]]

  rm "$TMP/outage" && gate-run --base && billhook run
  assert_equal "$(ran) $(statuses)" '1 1 2 3 review review review'
  assert_json "$(billhook status)" '.base_red == null'
}

@test "an agent's request for review outlasts a red base" {
  queue_of 1 'test ! -e $TMP/outage' '[role.dev]' 'next = "land"'
  echo 'handoff --to review .' >"$TMP/also"
  gate-run --base
  touch "$TMP/outage"
  run billhook run

  rm "$TMP/outage" && gate-run --base && billhook run

  assert_equal "$(ran) $(statuses)" '1 1 review'
}

@test "of the tickets that fail together, only one has another run" {
  commit_file broken x
  echo 'until [ "$(wc -l <"$TMP/ran")" -ge 3 ]; do sleep 0.05; done' >"$TMP/also"
  queue_of 3 'test ! -e broken'
  run billhook run -j 3
  assert_equal "$(wc -l <"$TMP/ran")" 4
}

@test "a gate's program that only the change lacks is the agent's fault" {
  commit_file tests/run true && chmod +x tests/run && git commit -qam Mode
  config '[gate]' 'run = "tests/run"'
  worked 'mv tests/run tests/run.bak'
  halts gate-failed gate-run 1
}

@test "the ticket that finds a red base can fix it in its one more run" {
  commit_file broken x
  echo 'grep -q "without this change" "$TMP/prompt" && rm broken; true' >"$TMP/also"
  queue_of 1 'test ! -e broken'
  billhook run
  assert_equal "$(ran) $(statuses)" '1 1 review'
}

@test "a base that moves is tried before an agent is paid, and waiting work follows it when it is green" {
  commit_file broken x
  queue_of 2 'test ! -e broken'
  run billhook run
  commit_file other x
  run billhook run
  assert_equal "$(ran)" '1 1'

  git rm -q broken && git commit -qm Mend
  billhook run

  assert_equal "$(ran) $(statuses)" '1 1 2 review review'
  git merge-base --is-ancestor main billhook/1
}

@test "tickets of priority 0, and those that are named, go on" {
  commit_file broken x
  queue_of 3 'test ! -e broken'
  run -1 gate-run --base
  ticket-set --priority 0 3

  run -1 billhook run
  run -1 billhook run 2

  assert_equal "$(ran) $(statuses)" '3 3 3 2 2 2 ready failed failed'
}

@test "a timeout counts, and a change of the settings has the base tried again" {
  queue_of 2 'sleep 2' 'timeout = "1s"'
  run billhook run
  assert_equal "$(ran)" '1 1'
  sed -i s/1s/1m/ billhook.toml
  billhook run -j 2
  assert_equal "$(ran) $(statuses)" '1 1 2 review review'
}

@test "work on a red base that has since been fixed is brought up to it, or has the conflict laid out" {
  commit_file state bad
  gate 'grep -qx good state'
  worked 'touch a'
  worked 'echo worse >state'
  commit_file state good

  gate-run 1
  halts conflict gate-run 2

  assert_contains "$(<"$(wt 2)/state")" '<<<<<<<'
}

@test "a landing that meets a red base waits, and counts no attempt" {
  gate 'test ! -e "$TMP/outage"'
  worked 'touch a' && gate-run --base && touch "$TMP/outage"
  halts base-red sh -c 'ticket-claim 1 | wt-land | handoff'
  assert_ticket 1 '.attempts == 0'
}
