#!/usr/bin/env bats
# Every limit of size and nesting that the manual states, under caps on memory and CPU time.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper
load web

MiB=$((1 << 20))

repeat() { head -c "$2" /dev/zero | tr '\0' "$1"; }
nest() { repeat '[' "$1" && repeat ']' "$1"; }
export -f repeat nest

# capped COMMAND...: each of its processes has $MEMORY MiB of address space, 256 by default, and 5 seconds of CPU.
# No file that it writes, in memory or on disk, can pass 100 MiB.
# The address sanitizer reserves terabytes and is many times slower, so under it only the cap on files holds.
capped() (
  ulimit -c 0 -f $((100 << 10))
  [[ -n ${ASAN_OPTIONS:-} ]] || ulimit -t 5 -v $((${MEMORY:-256} << 10))
  exec "$@"
)

# refuses TEXT COMMAND...: under the caps it exits 2, with TEXT in its one line.
refuses() {
  run -2 --separate-stderr capped "${@:2}"
  assert_one_line "$1"
}

# shell_engine SCRIPT: the engine "toy" is this Bash script, and ticket 1 has a worktree.
shell_engine() {
  printf '#!/bin/bash\n[[ $1 != --check ]] || exit 0\n%s\n' "$1" >"$TMP/bin/billhook-engine-toy"
  chmod +x "$TMP/bin/billhook-engine-toy"
  cut_tickets 1
}
OK='echo "{\"type\":\"usage\",\"usd\":1}"; echo "{\"type\":\"result\",\"verdict\":\"ok\"}"'

@test "the caps are real" {
  unset ASAN_OPTIONS
  run ! capped python3 -c 'bytearray(300 << 20)'
  run ! capped truncate -s 101M "$TMP/file"
  assert_equal "$(capped bash -c 'ulimit -t')" 5
}

@test "a record may be 16 MiB and 128 levels, and no more" {
  sized() { printf '{"id":"1","x":"' && repeat x $(($1 - 17)) && echo '"}'; }
  nested() { printf '{"id":"1","x":' && nest $(($1 - 1)) && echo '}'; }
  cut_tickets 2

  run -2 --separate-stderr capped sh -c 'budget-check >"$TMP/output"' < <(
    sized $((16 * MiB)) && sized $((16 * MiB + 1)) && nested 128 && nested 129 && nested 1000000 && echo '{"id":2}'
  )

  assert_equal "$(cut -c1-10 "$TMP/output" | tr -d '\n')" '{"id":"1",{"id":"1",{"id":"2",'
  assert_said 'line 2: the record is over 16 MiB' 'line 4: the record is nested over 128' 'line 5: '
  MEMORY=64 refuses 'over 16 MiB' budget-check < <(sized $((80 * MiB)))
}

@test "each part of a ticket may have its size, and not a byte more" {
  with() { printf '{"title":"T",%s}\n' "${1/X/$(repeat x "$2")}"; }
  for part in '"title":"X" 4096' '"key":"X" 4096' '"check":"X" 4096' '"base":"X" 4096' '"scope":["X"] 4096' \
    '"use":{"agent":"X"} 4096' '"use":{"model":"X"} 4096' '"use":{"effort":"X"} 4096' '"labels":["X"] 200' \
    "\"body\":\"X\" $((4 * MiB))"; do
    with "${part% *}" "${part#* }" | capped ticket-add >/dev/null
    refuses "over ${part#* } bytes" ticket-add < <(with "${part% *}" $((${part#* } + 1)))
  done
  capped ticket-add --id "$(repeat x 100)" T
  refuses 'up to 100' ticket-add --id "$(repeat x 101)" T
  assert_equal "$(ticket-list | wc -l)" 11
}

@test "a Markdown task's body is limited like any other, and an imported comment is cut to a note's size" {
  refuses 'line 1: the body is over' ticket-add < <(echo '- [ ] Long' && yes "  $(repeat x 999)" | head -n 20000)

  { printf '{"number":7,"title":"T","comments":[{"body":"' && repeat x $((8 * MiB)) && echo '"}]}'; } | capped ticket-add
  assert_ticket gh-7 ".notes[0].text | utf8bytelength | . <= $MiB and . > $MiB - 8"
}

@test "numbers have their ranges" {
  capped ticket-add --priority 1000 --usd 1000000000 --defer 9999-12-31 T
  refuses 'to 1000' ticket-add --priority 1001 T
  refuses 'to a billion' ticket-add --usd 1000000000.01 T
  refuses 'not a time' ticket-add --defer '9999-12-31T23:00-02:00' T
  refuses 'not a duration' ticket-wait --timeout 36526d 1
  refuses '1 to 256' wt-land --batch 257 1
  refuses '2 to 16' billhook best-of 17 1
}

@test "ticket-add refuses over 1 GiB, and a file without reading it" {
  truncate -s $((1024 * MiB + 1)) "$TMP/huge"
  refuses 'over 1 GiB' ticket-add <"$TMP/huge"
  MEMORY=1200 refuses 'over 1 GiB' ticket-add < <(yes "$(repeat x 999)")
}

@test "ticket-add gives up on over 1000 bad lines, and blank ones cost it no memory" {
  run -2 --separate-stderr capped ticket-add < <(yes x | head -n 1000 && echo '{"title":"Kept"}')
  assert_record '.title == "Kept"'
  refuses 'over 1000 lines are bad, so nothing is added; the first is line 2' ticket-add \
    < <(echo '{"title":"Lost"}' && yes x | head -n 5000000)

  run -0 capped ticket-add < <(repeat '\n' $((8 * MiB)) && echo '{"title":"Late"}')
  assert_record '.id == "2"'
}

@test "a loop through 10,000 tickets is named briefly" {
  for link in parent after; do
    seq 10000 | jq -c "{id: ., title: \"T\", $link: (. % 10000 + 1)}" >"$TMP/loop"
    run -2 capped sh -c 'ticket-add <"$TMP/loop" 2>"$TMP/said"'
    assert_contains "$(head -n 1 "$TMP/said")" 'a loop of'
    (($(wc -L <"$TMP/said") < 300))
  done
}

@test "an agent's children are refused past queue.max_children and queue.max_depth" {
  cut_tickets 1
  seq 5000 | sed 's/^/- [ ] /' >"$TMP/many"
  run -1 --separate-stderr capped agent-run 1 -- sh -c 'ticket-add --parent . <"$TMP/many"'
  assert_said '20 children at most'

  config '[queue]' 'max_depth = 1'
  ticket-add --share-cap --parent 1 Child | wt-cut
  run -1 --separate-stderr capped agent-run 2 -- ticket-add --parent . Grandchild
  assert_said '1 deep at most'
  assert_equal "$(ticket-list | wc -l)" 2
}

@test "an engine's line loses what lies past 16 MiB or 128 levels, and the run goes on" {
  shell_engine "printf '{\"type\":\"tool\",\"name\":\"Deep\",\"x\":'; nest 1000000; echo '}'; repeat x $((300 * MiB)); echo; $OK"

  run -0 --separate-stderr capped agent-run --agent toy 1

  assert_record '.agent.usd == 1'
  assert_contains "$(agent-tail --json 1)" "\"x\":$(repeat '[' 127)null]"
}

@test "a CLI's line that is too deep, too wide or too long still leaves a result" {
  lines_of_a_cli() {
    printf '{"type":"assistant","message":{"content":[{"type":"tool_use","input":' && nest 1000000 && echo '}]}}'
    printf '{"type":"system","x":[' && yes '{},' | head -n 300000 | tr -d '\n' && echo '{}]}'
    printf '{"type":"result","subtype":"success","result":"' && repeat '\177' $((4 * MiB)) && echo '"}'
  }
  run -0 capped billhook-engine-claude --replay < <(lines_of_a_cli)
  assert_json "${lines[-1]}" '.verdict == "ok" and (.summary | length) < 20000'

  piece='{"type":"message","role":"assistant","content":"'$(repeat x 60000)'"}'
  MEMORY=32 run -0 capped billhook-engine-gemini --replay < <(yes "$piece" | head -n 700 && echo '{"type":"result","status":"success"}')
  assert_json "${lines[-1]}" '.verdict == "ok"'
}

@test "an engine's stderr is read to its end, and only its start is kept" {
  shell_engine "{ echo 'No such model.'; yes | head -c $((300 * MiB)) && touch \"\$TMP/written\"; } >&2; exit 3"

  run -1 --separate-stderr capped agent-run --agent toy 1

  assert_record '.halt.message | endswith("exited 3 without a result: No such model.")'
  [[ -e $TMP/written ]]
}

@test "a run's log takes 64 MiB, and then only usage and the result" {
  shell_engine "yes '{\"type\":\"output\",\"text\":\"$(repeat x 16000)\"}' | head -n 4500; $OK
    echo '{\"type\":\"result\",\"verdict\":\"ok\"}'"

  run -0 --separate-stderr capped agent-run --agent toy 1

  assert_record '.agent.usd == 1'
  log=$(jq -r .agent.log <<<"$output")
  (($(stat -c %s "$log") < 65 * MiB))
  assert_equal "$(tail -n 3 "$log" | jq -r .type | paste -sd' ')" 'warning usage result'
}

@test "a gate's log takes 64 MiB and the end, and the next prompt little of that" {
  config '[gate]' "run = 'yes $(repeat x 999) | head -c $((200 * MiB)); echo; echo The cause.; exit 1'"
  worked 'touch file'

  run -1 --separate-stderr capped gate-run 1

  (($(stat -c %s "$(jq -r .gate.log <<<"$output")") < 65 * MiB))
  run -0 capped ticket-show --gate-log 1
  assert_record '.gate_log | .cut and (.text | length <= 262144 and contains("The cause."))'
  run -1 handoff 1
  run -0 capped agent-prompt 1
  assert_contains "$output" 'The cause.'
  ((${#output} < 12000))
}

@test "a gate's report names 50 tests at most, and is read no further than a tag over 16 MiB or 128 levels" {
  failure() { echo "<testcase name=\"$1\"><failure/></testcase>"; }
  named() { MEMORY=128 capped gate-run 1 2>/dev/null | jq -r '.gate.tests | "\(length) \(last)"'; }
  config '[gate]' "run = 'cp \"\$TMP/report\" report.xml; exit 1'" 'report = "report.xml"'
  worked 'touch file'

  { echo '<a>' && for name in {1..60}; do failure "$name"; done; } >"$TMP/report"
  assert_equal "$(named)" '50 50'
  { echo '<a>' && failure first && yes '<a>' | head -n 2000000 && failure last; } >"$TMP/report"
  assert_equal "$(named)" '1 first'
  { echo '<a>' && failure first && printf '<a b="' && repeat x $((80 * MiB)) && echo '"/>' && failure last; } >"$TMP/report"
  assert_equal "$(named)" '1 first'
}

@test "a large change gives 200 findings, and 4 MiB of its diff" {
  worked "yes \"ghp_\$(echo Ab1Cd2Ef3Gh4 | sed 's/.*/&&&/')\" | head -n 200000 >keys"

  run -1 --separate-stderr capped patch-guard 1
  assert_record '.guard.findings | length == 200'
  run -0 capped ticket-show --diff 1
  assert_record ".diff | .cut and (.text | length <= 4 * $MiB)"
}

@test "a prompt takes 32 KiB of the project's notes, and as much of the ticket's" {
  cut_tickets 1
  mkdir .billhook
  yes 'A rule.' | head -c $((8 * MiB)) >.billhook/notes.md
  for _ in {1..10}; do ticket-note -m "$(repeat x 100000)" 1 >/dev/null; done

  run -0 capped agent-prompt 1

  ((${#output} > 32768 && ${#output} < 70000))
}

@test "the MCP server refuses a message over 16 MiB, survives a deep or a wide one, and cuts a long result" {
  ping() { printf '{"jsonrpc":"2.0","id":%s,"method":"ping","params":' "$1" && cat && echo '}'; }
  ticket-add -m "$(repeat x 60000)" Long >/dev/null
  messages() {
    { printf '"' && repeat x $((300 * MiB)) && printf '"'; } | ping 1
    nest 1000000 | ping 2
    { printf '[' && yes '{},' | head -n 300000 | tr -d '\n' && printf '{}]'; } | ping 3
    echo '{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"ticket-show","arguments":{"ids":["1"]}}}'
  }

  run -0 --separate-stderr capped billhook mcp < <(messages)

  assert_records 'map([.id, .error.code]) == [[null, -32700], [2, null], [3, null], [4, null]]
    and (.[3].result | .structuredContent.truncated and (.content[0].text | length < 50100))'
}

@test "an answer in a review may have 64 KiB" {
  worked 'touch file'
  refuses 'over 64 KiB' billhook review < <(printf 'r ' && tr '\0' x </dev/zero)
  assert_ticket 1 '.status == "review"'
}

@test "the web server refuses a body over 100 kB without reading it" {
  serve
  [[ -n ${ASAN_OPTIONS:-} ]] || prlimit --pid "$SERVER" --cpu=5 --data=$((256 * MiB))
  truncate -s 1G "$TMP/huge"

  assert_equal "$(code "/api/ticket-add?token=$TOKEN" -X POST -T "$TMP/huge")" 413
  assert_json "$(api ticket-list)" '.records == []'
}

@test "billhook import refuses a line over 128 MiB" {
  ticket-add One >/dev/null
  billhook export | head -n 1 >"$TMP/heading"
  new_repo "$TMP/other"

  MEMORY=512 refuses 'over 128 MiB' billhook import -C "$TMP/other" \
    < <(cat "$TMP/heading" && printf '{"x":"' && repeat x $((129 * MiB)) && echo '"}')
}
