#!/usr/bin/env bats
# What a reviewer reads, a page at a time, and verdicts that hold only for what was read.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper

# Ticket 1 is in review, and its branch has moved on from $read.
moved_after_reading() {
  config '[gate]' 'run = "true"'
  worked 'echo one >a.txt'
  read=$(ticket-show --diff 1 | jq -r .diff.sha)
  (cd "$(wt 1)" && commit_file b.txt unread)
}

@test "a landing of the commit that was read is refused once the branch has moved, and changes nothing" {
  moved_after_reading
  base=$(git rev-parse main)

  run -1 --separate-stderr wt-land --expect "$read" 1

  assert_record '.halt.code == "stale"'
  assert_one_line "not at ${read:0:12}" 'read the change again'
  assert_equal "$(git rev-parse main)" "$base"
  assert_ticket 1 '.status == "review" and .last_halt == null and .claim == null'

  wt-land --expect "$(git rev-parse --short=9 billhook/1 | tr a-f A-F)" 1
  assert_equal "$(git show main:b.txt)" unread
}

@test "an approval or a rejection of the commit that was read is refused once the branch has moved" {
  moved_after_reading

  for verdict in --approve --reject=No; do
    run -1 --separate-stderr handoff --expect "$read" "$verdict" 1
    assert_record '.halt.code == "stale"'
    assert_ticket 1 '.status == "review" and .approval == null and .attempts == 0'
  done

  handoff --expect "$(git rev-parse billhook/1)" --approve 1
  assert_ticket 1 ".approval.sha == \"$(git rev-parse billhook/1)\""
}

@test "--expect with no hash, as from an unset variable, is refused" {
  moved_after_reading
  for text in '' abc billhook/1; do
    run -2 --separate-stderr wt-land --expect "$text" 1
    assert_one_line '--expect takes at least 7 digits'
    run -2 handoff --approve --expect "$text" 1
  done
}

@test "ticket-show gives the change before and after landing, and logs no event" {
  config '[gate]' 'run = "true"'
  ticket-add 'Not started' >/dev/null
  worked 'echo one >a.txt'
  events=$(billhook log)

  assert_json "$(ticket-show --diff --gate-log 1)" 'has("diff") and .diff == null and .gate_log == null'
  assert_json "$(ticket-show --diff 2)" ".diff | .sha == \"$(git rev-parse billhook/2)\" and (.text | endswith(\"+one\n\")) and .cut == false"
  assert_equal "$(billhook log)" "$events"

  commit_file other.txt 'not its own'
  wt-land 2 | wt-drop
  assert_json "$(ticket-show --diff 2)" '.diff.text | contains("+one") and (contains("other.txt") | not)'
}

@test "a diff and a gate's log past their bounds are cut at a line, and a terminal is spared their escapes" {
  config '[gate]' "run = '''seq 100000; printf '\\033[2Jend\\n'; false'''"
  worked 'seq 1000000 >a.txt'
  run -1 gate-run 1

  assert_json "$(ticket-show --diff --gate-log 1)" '(.diff | .cut and (.text | length <= 4194304 and test("\n\\+[0-9]+\n$")))
    and (.gate_log | .cut and (.text | length <= 262144 and contains("100000\n\u001b[2Jend")))'
  run -0 on_terminal 'ticket-show --gate-log 1'
  assert_contains "$output" '[2Jend'
  refute_contains "$output" $'\e[2J'
}

@test "a transcript is read backwards in pages that join up" {
  worked 'seq -f "line %g of a transcript that spans several blocks" 3000; touch a'
  whole=$(agent-tail --json 1 | jq -cS .)

  pages=$(agent-tail --json --last 1300 1)
  assert_equal "$(wc -l <<<"$pages")" 1300
  while offset=$(head -n 1 <<<"$pages" | jq .offset) && ((offset > 0)); do
    pages=$(agent-tail --json --last 1300 --before "$offset" 1)$'\n'$pages
  done

  assert_equal "$(jq -cS 'del(.offset)' <<<"$pages")" "$whole"
  assert_equal "$(agent-tail --json --last 0 1)" ''
}

@test "tickets are listed in the queue's order or by their last change, up to a limit" {
  for priority in 2 0 1; do ticket-add --priority "$priority" Work; done >/dev/null
  ticket-set --title Changed 2 >/dev/null
  ids() { ticket-list "$@" | jq -rs 'map(.id) | join(" ")'; }

  assert_equal "$(ids --limit 2)" '1 2'
  assert_equal "$(ids --sort queue)" '2 3 1'
  assert_equal "$(ids --sort Updated -n 1)" 2
  assert_equal "$(ids -n 1 --search work --sort queue)" 3
  assert_equal "$(ids -n 0)" ''
  run -2 --separate-stderr ticket-list --sort size
  assert_one_line 'added, queue, updated'
}

@test "ended runs are listed since a time, and spend is summed by the hour" {
  worked 'budget-charge . --usd 1; touch a'
  worked 'budget-charge . --usd 2; touch a'
  sql "UPDATE runs SET started = 1700000000000, ended = 1700000060000 WHERE id = 1; UPDATE charges SET at = 1700000000000 WHERE run = '1'"

  assert_equal "$(agent-list)" ''
  assert_json "$(agent-list --since 1h)" '.id == "2" and .title == "Some work" and .outcome == "ok" and .usd == 2'
  run -0 --separate-stderr budget-report --by hour
  assert_records 'map(.usd) == [1, 2] and .[0].hour == "2023-11-14T22:00:00Z"'
}
