#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
load helper
load queue

@test "each record gets a pipeline of its own, and comes back with its keys" {
  tickets 3
  run -0 --separate-stderr bash -c \
    "ticket-poll | jq -c '.mine = 1' | job-each -j 2 'jq -sc \".[0] + {seen: length}\" | handoff'"
  assert_records 'length == 3 and all(.mine == 1 and .seen == 1 and .status == "review")'
}

@test "with no pipeline, a ticket gets its role's flow" {
  agent "$WRITES" '[role.docs]' "flow = 'handoff --to done'"
  tickets 1
  ticket-add --role docs Other
  ticket-poll | job-each
  assert_equal "$(statuses) $(ran)" 'review done 1'
}

@test "-j runs that many at once, and claims no ticket ahead of its turn" {
  agent "$WAITS"
  tickets 3
  background sh -c 'ticket-poll | job-each -j 2' >/dev/null
  started 1 2
  assert_equal "$(statuses)" 'active active ready'
  release
  finished "$PID"
  assert_equal "$status $(statuses)" '0 review review review'
}

@test "a record that was read but had no turn comes out halted" {
  agent "$WAITS"
  tickets 2
  ticket-poll >"$TMP/records"
  background sh -c 'exec job-each <"$TMP/records"' >"$TMP/out"
  started 1
  kill -TERM "$PID"
  finished "$PID"
  assert_equal "$(jq -sc 'map([.id, .halt.code]) | sort' "$TMP/out")" '[["1","interrupted"],["2","interrupted"]]'
}

@test "a pipeline that gives no record back costs an attempt" {
  config 'attempts = 2'
  tickets 1
  run --separate-stderr bash -c "ticket-poll | job-each 'kill -KILL \$\$'"
  assert_record '.halt.code == "stage-died" and .status == "ready" and .attempts == 1'
  assert_one_line 'gave no record back'
  run -1 --separate-stderr job-each --from ticket-poll 'echo chatter'
  assert_ticket 1 '.status == "failed" and .attempts == 2 and .claim == null'
}

@test "a halted record passes untouched, and a bad line stops nothing" {
  tickets 2
  halted='{"halt":{"by":"me","code":"mine","kind":"skip","message":"no"},"id":"1"}'
  run -2 --separate-stderr job-each handoff < <(printf '%s\n' "$halted" nonsense '{"id":2}')
  assert_equal "$(jq -Sc . <<<"${lines[0]}")" "$halted"
  assert_said 'line 2'
  assert_equal "$(statuses)" 'ready review'
}

@test "a ticket that is put off is tried once, and the rest go on" {
  tickets 3
  cat >"$TMP/stage" <<'END'
echo "$BILLHOOK_JOB" >>"$TMP/ran"
jq -c 'if .id == "1" then .halt = {by: "me", code: "mine", kind: "later", message: "not now"} else . end' | handoff
END
  run -0 job-each --from ticket-poll 'sh "$TMP/stage"'
  assert_equal "$(ran): $(statuses)" '1 2 3: ready review review'
  assert_ticket 1 '.attempts == 0'
}

@test "a source that fails is reported" {
  run -2 --separate-stderr job-each --from 'ticket-poll --role nobody'
  assert_said "no role 'nobody'"
}

@test "a named ticket that does not get through exits 1" {
  ticket-add --draft One
  run -1 --separate-stderr job-each --id 1 handoff
  assert_record '.halt.code == "not-ready"'
  run -1 job-each --id 9 handoff
  run -0 job-each --force --id 1 handoff
}

@test "a halt that cannot be read troubles its own ticket alone" {
  tickets 2
  run -2 --separate-stderr job-each 1 2 'handoff | jq -c "if .id == \"1\" then .halt = {retry_at: \"soon-ish\"} else . end"'
  assert_records 'map(.halt.code) == ["trouble", null]'
}
