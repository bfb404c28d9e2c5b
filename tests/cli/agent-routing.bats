#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # The agents' shells expand these, and `run` sets stderr.
load helper
load runs

two_agents() {
  engine one "${1:-spend 0; touch new; ok}"
  engine two 'spend 0; touch new; ok'
}
ROUTES='"\(.engine)/\(.model)/\(.effort)"'

@test "a flag goes before the record, that before the ticket, its label, its role and the agent" {
  two_agents
  config '[agent.one]' 'model = "own"' 'effort = "low"' '[role.dev]' 'agent = "one"' 'model = "role"' \
    '[label.hard]' 'model = "label"' 'effort = "high"' '[label.other]' 'agent = "two"'
  cut_tickets 1
  cut_tickets 1 --label hard
  cut_tickets 1 --label hard --model ticket
  cut_tickets 1 --label other
  cut_tickets 1 --agent one --model ticket --effort max

  agent-run 1 2 3 4 5 | handoff
  ticket-show 3 | jq -c '.use.model = "record"' | agent-run
  agent-run 3 --model flag --effort some
  agent-run 5 --agent two

  assert_equal "$(requests "$ROUTES")" \
    'one/role/low one/label/high one/ticket/high two/null/null one/ticket/max one/record/high one/flag/some two/null/null'
}

@test "an unknown agent is named, with the way out" {
  cut_tickets 1

  run -2 --separate-stderr agent-run 1 --agent nobody

  assert_one_line '[agent.nobody]'
}

@test "later attempts get stronger models, unless the ticket names one" {
  engine one 'spend 0'
  config 'attempts = 4' '[agent.one]' 'model = "small"' 'escalate = ["middle", "large"]'
  ticket-add Fix
  ticket-add --model mine Fix

  run -1 billhook run

  assert_equal "$(requests .model)" 'small middle large large mine mine mine mine'
}

@test "on a rate limit the next agent takes over with a summary, and no attempt is spent" {
  two_agents 'use claude-sonnet-4-6 "output: 1000"; touch half
    event "{type: \"text\", text: \"The parser is next.\"}"; refuse rate-limited 3600'
  config '[role.dev]' 'agent = ["one", "two"]' 'model = "only-for-one"'
  ticket-add Fix && ticket-add Fix

  run -0 --separate-stderr billhook run

  assert_said 'two goes on'
  assert_equal "$(requests "$ROUTES")" 'one/only-for-one/null two/null/null two/null/null'
  assert_equal "$(requests '.prompt | test("The parser is next.*half"; "p")')" 'false true false'
  assert_ticket 1 '.status == "review" and .attempts == 0'
  assert_json "$(events paused)" '.scope == "agent:one" and .reason == "Come back later"'
}

@test "--force ignores a pause, and still falls back when the agent refuses again" {
  two_agents 'spend 0; refuse rate-limited 3600'
  config '[role.dev]' 'agent = ["one", "two"]'
  cut_tickets 1
  billhook pause --agent one

  run -0 agent-run --force 1

  assert_equal "$(requests .engine)" 'one two'
}

@test "an agent that is out of money gives way to the next" {
  two_agents
  config '[agent.one.budget]' 'day = 0' '[role.dev]' 'agent = ["one", "two"]'
  cut_tickets 1

  run -0 --separate-stderr agent-run 1

  assert_record '.agent.name == "two"'
}

@test "a usage limit or an expired login with twenty tickets queued pauses the agent and uses no attempt" {
  config '[role.dev]' 'agent = "one"'
  seq 20 | jq -c '{title: "Task \(.)"}' | ticket-add >/dev/null

  for verdict in rate-limited auth; do
    engine one "spend 0; refuse $verdict 3600"
    run -0 --separate-stderr billhook run

    assert_record ".halt.code == \"$verdict\" and .halt.kind == \"later\""
    assert_equal "$(ticket-list | jq -s 'map(select(.status == "ready" and .attempts == 0)) | length')" 20
    run -1 --separate-stderr budget-check 2
    assert_said 'agent one is paused until'
    billhook resume --agent one
  done
  assert_equal "$(requests .engine)" 'one one'
}

# An agent that refuses once, for that many seconds.
refuses_once() {
  config '[role.dev]' 'agent = "one"'
  engine one "spend 0; if [ -e new ]; then ok; else touch new; refuse rate-limited $1; fi"
  cut_tickets 1
}

@test "agent-run --wait sits a limit out" {
  refuses_once 2

  run -0 --separate-stderr agent-run --wait 1

  assert_said waiting
  assert_equal "$(requests .engine)" 'one one'
}

@test "billhook run --wait sits a limit out" {
  refuses_once 2

  run -0 billhook run --wait

  assert_ticket 1 '.status == "review" and .attempts == 0'
}

@test "billhook run --wait sits a limit out for a named ticket" {
  refuses_once 2

  run -0 billhook run --wait 1

  assert_ticket 1 '.status == "review" and .attempts == 0'
}

@test "a wait ends when the pause is lifted" {
  config '[role.dev]' 'agent = "one"'
  engine one 'spend 0; if [ -e new ]; then ok; else touch new; refuse auth 3600; fi'
  for call in 'billhook run --wait' 'billhook run --wait 2' 'agent-run --wait 3'; do
    cut_tickets 1
    background script -qefc "$call" "$TMP/screen-${#call}" </dev/null >/dev/null
    eventually grep -qs waiting "$TMP/screen-${#call}"
    billhook resume
    eventually is_gone "$PID"
    wait "$PID"
  done
  assert_equal "$(requests .engine)" 'one one one one one one'
}

@test "a subscription counts toward the run and the ticket, and no period" {
  config '[budget]' 'day = 1' 'ticket = 3' '[agent.one]' 'billing = "subscription"'
  engine one 'spend 2; ok'
  cut_tickets 1

  run -0 --separate-stderr agent-run 1

  assert_record '.agent.billing == "subscription"'
  assert_json "$(budget-report)" '.usd == 2 and .subscription == 2 and .limits[0].left == 1'
  assert_json "$(budget-check 1)" '.budget == {usd: 1, limit: "ticket"}'
}

@test "a stray API key is warned of and counts as API billing, unless the agent unsets it" {
  stand_in 'init; message m1 "output_tokens: 1000"; result "result: \"key=$ANTHROPIC_API_KEY\""'
  config '[agent.claude]' 'billing = "subscription"'
  cut_tickets 1
  export ANTHROPIC_API_KEY=not-a-key

  run -0 --separate-stderr agent-run 1
  assert_one_line 'ANTHROPIC_API_KEY is set'
  refute_contains "$stderr" not-a-key
  assert_record '.agent.billing == "api"'

  echo 'env = { ANTHROPIC_API_KEY = "" }' >>billhook.toml
  run -0 --separate-stderr agent-run 1
  assert_equal "$stderr" ''
  assert_record '.agent.billing == "subscription" and .agent.summary == "key="'
  assert_json "$(budget-report)" '.limits[0].used == 0.015'
}

@test "agent-run takes a list of agents with commas" {
  config '[agent.one]' 'command = ["false"]' '[agent.two]' 'command = ["true"]'
  cut_tickets 1
  billhook pause --agent one
  assert_json "$(agent-run --agent one,two 1)" '.agent.name == "two"'
}
