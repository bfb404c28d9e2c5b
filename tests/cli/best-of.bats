#!/usr/bin/env bats
# billhook best-of.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper

# entrants JUDGE-SCRIPT: agents that write 3 lines, 1 line and a wrong answer, and a judge for the role qa.
entrants() {
  one() { printf '%s\n' "[agent.$1]" 'engine = "command"' "command = ['sh', '-c', '$2']"; }
  agent 'seq 3 >answer' '[gate]' 'run = "grep -q 1 answer"' "$(one short 'seq 1 >answer')" "$(one wrong 'echo no >answer')" \
    "$(one judge "${1:-true}")" '[role.qa]' 'agent = "judge"'
}

@test "entries share one cap, and are compared by gate, size and cost" {
  entrants
  run -0 --separate-stderr billhook best-of --usd 3 --agent wrong --agent main --agent short 3 Answer
  assert_records 'map([.id, .agent, .passed, .usd]) == [["4", "short", true, 0], ["3", "main", true, 0], ["2", "wrong", false, 0]]
    and map(.lines)[:2] == [1, 3]'
  assert_said 'best-of --pick'
  assert_ticket 2 '.usd == 1'
  budget-charge --usd 0.5 3
  assert_ticket 1 '.spent == 0.5 and .cap == 3'
  run -0 --separate-stderr billhook best-of 3 1
  assert_records 'map(.usd) == [0, 0.5, 0]'
  run -1 ticket-poll
}

@test "a rerun runs no entry again, and a terminal gets a table" {
  entrants
  billhook best-of --agent wrong --agent main 2 Answer
  before=$(budget-report)
  run -0 on_terminal 'billhook best-of 2 1'
  assert_contains "$output" $'3\treview\ttrue\t3\t0\tmain'
  assert_equal "$(budget-report)" "$before"
}

@test "the work that is picked becomes the ticket's and lands, and the others' is kept" {
  entrants
  billhook best-of --agent main --agent short 2 Answer
  run -0 --separate-stderr billhook best-of --pick 2
  assert_record '.id == "1" and .status == "review"'
  wt-land 1 | wt-drop
  billhook sweep
  assert_equal "$(<answer)" "$(seq 3)"
  assert_equal "$(git show billhook/3:answer)" 1
  run -2 --separate-stderr billhook best-of --pick 3
  assert_ticket 1 '.status == "done"'
}

@test "a judge picks the smallest entry that it approves" {
  entrants 'if grep -q 3 answer; then handoff . --approve; else handoff . --reject Short; fi'
  run -0 --separate-stderr billhook best-of --judge qa --agent main --agent short 2 Answer
  assert_ticket 1 '.status == "review"'
  assert_equal "$(<"$(wt 1)/answer")" "$(seq 3)"
  run -1 ticket-poll
}

@test "what a judge rejects stays out of the queue, and is left for a person to pick" {
  entrants 'handoff . --reject Poor'
  run -1 --separate-stderr billhook best-of --judge qa --agent main --agent short 2 Answer
  assert_said 'best-of --pick'
  assert_ticket 3 '.runs | map(.agent) == ["short", "judge"]'
  run -1 ticket-poll
  billhook best-of --pick 3
  assert_equal "$(<"$(wt 1)/answer")" 1
}

@test "entries that are interrupted stay out of the queue, and go on in a rerun" {
  agent '[ -e "$TMP/go" ] || { touch "$TMP/began-$BILLHOOK_TICKET"; sleep 600; }; echo 1 >answer'
  background env --default-signal=INT billhook best-of 2 Answer
  eventually test -e "$TMP/began-2" -a -e "$TMP/began-3"
  interrupted() { kill -INT -- "-$PID" 2>/dev/null && sleep 0.5; is_gone "$PID"; }
  eventually interrupted
  run -1 ticket-poll
  touch "$TMP/go"
  run -0 --separate-stderr billhook best-of 2 1
  assert_records 'map(.status) == ["review", "review"]'
}

@test "models are dealt out in turn" {
  entrants
  billhook best-of --model small --model large 3 Answer
  assert_equal "$(ticket-list --label best-of-1 | jq -r .use.model | xargs)" 'small large small'
}

@test "if no entry passes, that is the result" {
  entrants
  run -1 --separate-stderr billhook best-of --agent wrong 2 Answer
  assert_said 'no entry passed'
  assert_records 'map(.passed) == [false, false]'
}

@test "bad usage is refused in one line, and changes nothing" {
  entrants
  ticket-add Answer
  for words in '' '1 1' 'x 1' '2 9' '2 ENG-9' '--pick 1' '--pick 9' '--judge none 2 1' '--agent none 2 1'; do
    # shellcheck disable=SC2086
    run -2 --separate-stderr billhook best-of $words
    assert_one_line
    assert_json "$(ticket-list)" '.status == "ready"'
  done
}

@test "entries are told the ticket's notes, none can land, and a second round has entries of its own" {
  entrants
  ticket-add Answer | ticket-note -m 'Keep the API.'
  billhook best-of --agent main --agent short 2 1
  assert_contains "$(agent-prompt 2)" 'Keep the API.'
  run -1 --separate-stderr wt-land 2
  assert_said 'best-of --pick 2'

  billhook best-of --pick 2
  run -0 --separate-stderr billhook best-of --agent main --agent short 2 1
  assert_records 'map(.id) | sort == ["4", "5"]'
}

@test "a winner that a reviewer rejects goes to a developer, not back to the reviewer" {
  entrants
  billhook best-of --agent main 2 Answer
  billhook best-of --pick 2
  ticket-set --role qa 1
  handoff --reject 'Too long.' 1
  assert_ticket 1 '.role == "dev" and .status == "ready"'
}

@test "entries start from the ticket's branch, with its effort, priority and role, in each round" {
  agent 'echo 1 >answer' '[gate]' 'run = "true"' '[role.docs]' 'next = "review"'
  git switch -qc feat && commit_file begun x && git switch -q main
  ticket-add --from feat --effort high --priority 1 --role docs Answer
  for entry in 2 4; do
    billhook best-of 2 1
    assert_ticket "$entry" '[.from, .use.effort, .priority, .role] == ["feat", "high", 1, "docs"]'
    billhook best-of --pick "$entry"
  done
  wt-land 1
  assert_equal "$(cat begun answer)" $'x\n1'
}

@test "a pick that is put off keeps the ticket from the queue, and can be made again, in a pause too" {
  entrants
  worked 'seq 2 >answer'
  billhook best-of --agent short 2 1
  git bisect start
  run -1 --separate-stderr billhook best-of --pick 2
  assert_record '.halt.code == "base-dirty"'
  assert_said 'best-of --pick 2'
  git bisect reset
  run -1 ticket-poll
  billhook pause
  run -0 --separate-stderr billhook best-of --pick 2
  assert_equal "$stderr" "$(grep salvaged <<<"$stderr")"
  assert_equal "$(<"$(wt 1)/answer")" 1
  assert_equal "$(ticket-list --all | jq -r .status | sort | xargs)" 'dropped dropped review'
}
