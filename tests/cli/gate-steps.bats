#!/usr/bin/env bats
# A gate's steps, and what a failure reports.
# shellcheck disable=SC2016 # The scripts of gates are expanded where they run.
load helper
load landing

# step NAME [LINE...]: the lines of a step that notes its name in $TMP/steps, and fails if the tree has NAME.bad.
step() { printf '%s\n' '[[gate.step]]' "name = '$1'" "run = 'echo $1 >>$TMP/steps; test ! -e $1.bad'" "${@:2}"; }
steps_run() { paste -sd' ' "$TMP/steps" && rm "$TMP/steps"; }
next_prompt() { handoff "$1" >/dev/null || agent-prompt "$1"; }

@test "named steps run in order, after gate.run and before the ticket's check, and a failure names its step" {
  config '[gate]' "run = 'echo plain >>$TMP/steps'" "$(step lint)" "$(step unit)"
  worked 'echo a >a' --check 'echo own >>"$TMP/steps"'
  worked 'touch lint.bad'
  run -0 --separate-stderr gate-run 1
  assert_record '.gate.steps[1:] == ["lint", "unit", "check"]'
  assert_equal "$(steps_run)" 'plain lint unit own'
  halts gate-failed gate-run 2
  assert_record '.gate.failed == "lint" and (.halt.message | startswith("lint "))'
  assert_equal "$(steps_run)" 'plain lint plain lint unit' # The base is gated too.
}

@test "a step with paths runs only when one of them changes, in a landing too" {
  commit_file docs/kept y
  commit_file docs/old x
  config "$(step unit)" "$(step docs 'paths = ["docs", "!*.png"]')"
  worked 'touch a docs/logo.png'
  worked 'git mv docs/old moved'
  for stage in gate-run wt-land; do
    "$stage" 1
    assert_equal "$(steps_run)" unit
    "$stage" 2
    assert_equal "$(steps_run)" 'unit docs'
  done
}

@test "a change that calls for no step passes, and lands as not gated" {
  config "$(step docs 'paths = ["docs"]')"
  worked 'touch docs.bad'
  assert_json "$(gate-run 1 | wt-land)" '.gate.steps == [] and .land.gated == false'
  [[ -e docs.bad && ! -e $TMP/steps ]]
}

@test "gates take turns in their slots" {
  gate 'mkdir "$TMP/inside" || exit 1; until [ -e "$TMP/go" ] || [ ! -d "$TMP" ]; do sleep 0.05; done; rmdir "$TMP/inside"' 'slots = 1'
  worked 'echo a >a'
  worked 'echo b >b'
  background gate-run 1
  first=$PID
  eventually test -e "$TMP/inside"
  background gate-run 2
  eventually test -e "$BILLHOOK_SLOTS/gate/1"
  assert_gate_runs 1
  touch "$TMP/go"
  wait "$first"
  wait "$PID"
  assert_gate_runs 2
}

@test "the landing checkout keeps declared caches from one gate to the next, and nothing else" {
  commit_file .gitignore $'cache\nother'
  gate 'ls -d cache other >"$TMP/found"; mkdir -p cache other; touch cache/x other/x' '[worktree]' 'caches = ["cache"]'
  worked 'echo a >a'
  worked 'echo b >b'
  wt-land 1 2
  assert_equal "$(cat "$TMP/found")" cache
}

@test "failing tests are named from a JUnit report, and reach the next prompt" {
  cat >"$TMP/junit.xml" <<'XML'
<?xml version="1.0"?>
<testsuites><testsuite name="all">
  <testcase classname="retry" name="passes"/>
  <testcase classname="retry" name="backs &amp; off"><failure message="2 != 3"><![CDATA[at retry.py:7]]></failure></testcase>
  <testcase name="skipped"><skipped/></testcase>
  <testcase name="crashes"><error>boom</error></testcase>
</testsuite></testsuites>
XML
  gate 'cp "$TMP/junit.xml" out.xml; seq 20000; exit 1' 'report = "out.xml"'
  worked 'echo a >a'
  halts gate-failed gate-run 1
  assert_record '.gate.tests == ["retry.backs & off", "crashes"]'
  assert_one_line 'retry.backs & off'
  prompt=$(next_prompt 1)
  for text in '2 != 3' 'at retry.py:7' boom; do assert_contains "$prompt" "$text"; done
}

@test "a report that is old, cut short or a link does not mislead" {
  echo '<testsuite><testcase name="planted"><failure/></testcase><testca' >"$TMP/junit.xml"
  worked 'echo a >a'
  for write in 'cp "$TMP/junit.xml" out.xml; touch -d "1 hour ago" out.xml' 'ln -sf "$TMP/junit.xml" out.xml; touch out.xml'; do
    gate "$write; exit 1" 'report = "out.xml"'
    halts gate-failed gate-run 1
    assert_record '.gate.tests == null'
  done
  gate 'rm out.xml; cp "$TMP/junit.xml" out.xml; exit 1' 'report = "out.xml"'
  halts gate-failed gate-run 1
  assert_record '.gate.tests == ["planted"]'
}

@test "failing tests are named from TAP, in the failed step's output or in its report" {
  printf '%s\n' 1..4 'ok 1 fine' 'not ok 2 - adds up' '# expected 2, got 3' 'not ok 3 later # TODO' 'ok 4 # skip' >"$TMP/tap"
  worked 'echo a >a'
  config '[gate]' "run = ['echo not ok 1 earlier', 'cat $TMP/tap; seq 20000; false']"
  halts gate-failed gate-run 1
  assert_record '.gate.tests == ["adds up"]'
  assert_contains "$(next_prompt 1)" 'expected 2, got 3'
  config '[[gate.step]]' "run = 'cp $TMP/tap out.tap; false'" 'report = "out.tap"'
  halts gate-failed gate-run 1
  assert_record '.gate.tests == ["adds up"]'
}

@test "a failing test with no name still fails the gate" {
  gate "echo '✖ (3ms)'; false"
  run -1 --separate-stderr sh -c 'ticket-add --priority 0 Work | wt-cut | agent-run -- touch new | wt-commit | gate-run'
  assert_record '.halt.code == "gate-failed"'
}

@test "the failing test and its message are found in the real output of each runner, among noise" {
  for sample in "$TOP"/tests/samples/*.log; do
    gate "seq -f 'dial error: refused %g' 20; cat '$sample'; seq -f 'served a request for the item %g' 400; false"
    id=$(ticket-add --priority 0 Work | ticket-set --attempts 1 | wt-cut | agent-run -- touch new | wt-commit | jq -r .id)

    run -1 --separate-stderr sh -c "gate-run $id | handoff"

    assert_record '.gate | (.tests | length == 1 and (.[0] | test("lost.?price"; "i"))) and (.message | contains("want three"))' || fail "$sample"
    assert_contains "$(agent-prompt "$id")" 'want three'
  done
  assert_json "$(billhook status)" '.needs | length == 12 and all(.reason | test("failing .*lost.?price.*want three"; "i"))'
}

@test "a compiler's first error reaches the next prompt, however much follows it" {
  gate 'echo "a.c:3: error: no such thing"; seq 50000; exit 1'
  worked 'echo a >a'
  halts gate-failed gate-run 1
  prompt=$(next_prompt 1)
  assert_contains "$prompt" 'a.c:3: error: no such thing'
  ((${#prompt} < 20000))
}

@test "a step that passes on a rerun is recorded as flaky, and one that never does is broken" {
  gate 'test ! -e bad && ! mkdir "$TMP/once"' 'rerun = 2'
  worked 'echo a >a'
  worked 'touch bad'
  run -0 --separate-stderr gate-run 1
  assert_record '.gate.passed and (.gate.flaky | length) == 1 and .gate.failed == null'
  assert_gate_runs 2
  halts gate-failed gate-run 2
  assert_record '.gate.flaky == null'
  assert_gate_runs 6
  assert_equal "$(billhook log | jq -r 'select(.event == "flaky") | .id // .ticket')" 1
}
