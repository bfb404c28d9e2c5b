#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # The agents' shells expand these, and `run` sets stderr.
load helper
load runs

# priced SCRIPT: run an engine that ends well after SCRIPT.
priced() {
  engine toy "$1; ok"
  [[ -e $(wt 1) ]] || cut_tickets 1
  run -0 --separate-stderr agent-run 1 --agent toy
}

@test "tokens are charged at the shipped rates, for the cache and for long prompts too" {
  priced 'use claude-sonnet-4-5-20250929 "input: 1000, output: 100, cache_read: 10000, cache_write: 2000"'
  assert_record '.agent | .usd == 0.015 and .estimated == null and .tokens.cache_read == 10000'

  priced 'use claude-sonnet-4-5 "input: 1000, cache_read: 200000"'
  assert_record '.agent.usd == 0.126'
}

@test "a model with no price is charged by estimate, with one warning that names the table to add" {
  priced 'use claude-novel "output: 1000"; use claude-novel "output: 1000"'

  assert_one_line '[price."claude-novel"]'
  assert_record '.agent.estimated and .agent.usd >= 0.1'
  assert_json "$(budget-report)" '.estimated == .usd'
}

@test "tokens that an engine prices at 0 are not free" {
  priced 'event "{type: \"usage\", model: \"novel\", usd: 0, tokens: {output: 1000}}"'

  assert_record '.agent.estimated and .agent.usd > 0'
}

@test "the user's price goes before the engine's and the table's, and may be 0" {
  config '[price."claude-sonnet-4-6"]' 'input = 1' 'output = 2' '[price.local]' 'input = 0' 'output = 0'

  priced 'event "{type: \"usage\", model: \"claude-sonnet-4-6\", usd: 3, tokens: {output: 1000, cache_read: 1000}}"
    use local "output: 1000"'

  assert_record '.agent.usd == 0.003 and .agent.estimated == null'
}

@test "a run whose usage is missing or cannot be read counts at its reservation, loudly" {
  for script in : 'event "{type: \"usage\", tokens: {renamed: 1000}}"'; do
    priced "$script"

    assert_said 'REPORTED NO USAGE'
    assert_record '.agent.usd == 5 and .agent.estimated'
  done
}

@test "an agent that is killed before its totals is charged what it was seen to use" {
  stand_in 'init; message m1 "input_tokens: 1000, output_tokens: 1000"; kill -KILL $$'
  cut_tickets 1

  run -1 --separate-stderr agent-run 1

  assert_record '.halt.code == "agent-failed" and .agent.usd >= 0.018'
}

@test "usage that repeats under one id, and again in the totals, is charged once, across a resume too" {
  stand_in 'init; message m1 "input_tokens: 1000, output_tokens: 1"; message m1 "input_tokens: 1000, output_tokens: 1000"
    result "model_usage_since_last_result: {\"claude-sonnet-4-6\": {inputTokens: 1000, outputTokens: 1000}}"'
  cut_tickets 1

  agent-run 1 && agent-run 1

  assert_contains "$(tail -n 1 "$TMP/claude-args")" --resume=s1
  assert_json "$(budget-report)" '.usd == 0.036 and .tokens.input == 2000 and .tokens.output == 2000'
}
