#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
# bats file_tags=apt:tmux
load helper
load terminal

setup() {
  common_setup
  unset PAGER LESS NO_COLOR
  config '[gate]' 'run = "echo Checking; test ! -e broken"'
}

teardown() { end_terminal; }

# finished TITLE SCRIPT [TICKET-ADD-OPTION...]: take a ticket through the gate and the guard.
finished() {
  ticket-add "${@:3}" "$1" | wt-cut | agent-run -- sh -c "$2" | wt-commit | gate-run | patch-guard | handoff >/dev/null || :
}

last_line_has() { screen | grep . | tail -n 1 | grep -qE -- "$1"; }

# answer TEXT [PROMPT]: type it once the prompt is there.
answer() {
  eventually last_line_has "${2:-\[q\]uit, \[\?\]:}\$"
  types "$1"
}

@test "each change is read in the pager with its facts, and landed, sent back or skipped" {
  finished First 'seq 100 >first; budget-charge . --usd 0.5; echo I counted.' -m 'Count to a hundred.'
  finished Second 'echo two >second'
  finished Third 'echo three >third'
  in_tmux 'billhook review' 80 32

  eventually shows '^\+1$'
  shows '^1  First$'
  shows '^gate +passed$'
  shows '^guard +no findings$'
  shows '^cost +\$0.50 of \$15.00, in 1 run$'
  shows '^    Count to a hundred\.'
  shows '^    I counted\.'
  is_coloured
  lacks '^\+100$'
  term send-keys G
  eventually shows '^\+100$'
  term send-keys q
  answer l
  eventually shows '^\(2/3\) 2  Second'
  answer r
  answer '--Do not $(shout).' 'cancels\)'
  eventually shows '^\(3/3\) 3  Third'
  answer s

  eventually shows '^exit 0'
  shows '^1 landed, 1 sent back, 1 left\.'
  assert_equal "$(git ls-tree --name-only main | paste -sd' '): $(ticket-list --all | jq -r .status | paste -sd' ')" \
    'README.md first: done ready review'
  [[ ! -e $(wt 1) ]]
  assert_contains "$(agent-prompt 2)" '--Do not $(shout).'
}

@test "a commit that came after the diff was shown is not landed, but shown" {
  finished First 'echo one >first'
  in_tmux 'billhook review'
  eventually shows '^\(1/1\)'
  (cd "$(wt 1)" && commit_file unseen Surprise)

  answer l
  answer '' 'shows it again:'

  eventually shows '^\+Surprise'
  shows '^gate +not run'
  assert_equal "$(git ls-tree --name-only main)" README.md
  answer l
  eventually shows '^1 landed'
  assert_equal "$(git show main:unseen)" Surprise
}

@test "a fix made in the shell is shown and landed, after a landing that failed" {
  worked 'touch broken fine'
  in_tmux 'PS1="shell " billhook review'
  answer l
  eventually shows 'send \[b\]ack'
  answer h

  answer 'git rm -q broken && git commit -qm Mend; exit' shell
  eventually shows '^Halted'
  answer l

  eventually shows '^1 landed'
  assert_equal "$(git ls-tree --name-only main | paste -sd' ')" 'README.md fine'
  assert_ticket 1 '.attempts == 0'
}

@test "a landing that fails is read, and sent back with its evidence" {
  worked 'touch broken'

  run -0 billhook review <<<$'b\nl\ng\nb'

  assert_contains "$output" $'test ! -e broken\nChecking'
  assert_contains "$output" '0 landed, 1 sent back, 0 left.'
  assert_ticket 1 '.status == "ready" and .attempts == 1 and any(.notes[]; .kind == "evidence" and (.text | contains("Checking")))'
}

@test "what the guard stopped is on the pile with its findings, and landing approves them" {
  finished Risky 'echo x >.travis.yml'
  ticket-add Asks | handoff --question 'Which?' || :

  run -0 billhook review <<<l

  assert_contains "$output" $'gate    passed, but without the change to .travis.yml\n'
  assert_contains "$output" $'guard   1 finding\n        .travis.yml: a protected path is changed'
  assert_contains "$output" $'(1/1) 1  Risky\n[l]and despite the findings'
  assert_ticket 1 '.status == "done" and .approval.by != null'
}

@test "a change that has altered since its approval is approved anew by landing it" {
  finished First 'echo one >first'
  handoff --approve 1
  (cd "$(wt 1)" && commit_file later More)

  run -0 billhook review <<<l

  assert_equal "$(git show main:later)" More
}

@test "the pile can be read and sent back while the queue is paused" {
  finished First 'echo one >first'
  billhook pause

  run -0 billhook review <<<'r Later.'

  assert_contains "$output" 'guard   no findings'
  assert_ticket 1 '.status == "ready"'
}

@test "with no gate, landing asks again" {
  config
  worked 'echo one >first'

  run -0 billhook review <<<$'l\n\nq'
  assert_ticket 1 '.status == "review"'
  run -0 billhook review <<<$'L\r\ny\r'
  assert_ticket 1 '.status == "done"'
}

@test "escapes in a title, body, note, file name, diff, summary, gate log and transcript stay text" {
  export ESCAPES
  config '[gate]' "run = 'echo \"Gate \$ESCAPES\"'"
  finished "Title $ESCAPES" 'echo "Diff $ESCAPES" >"Name $ESCAPES"; echo "Summary $ESCAPES"' -m "Body $ESCAPES"
  ticket-note -m "Note $ESCAPES" 1
  git config core.quotePath false
  git config core.pager cat
  git config color.ui always

  in_tmux 'billhook review' 160 80
  answer g
  eventually shows "^Gate $SPELLED"
  answer t

  eventually shows "^Summary $SPELLED"
  for place in '1  Title' ' Body' ' Note' '\+Diff' ' Summary'; do shows "$place $SPELLED"; done
  shows 'Name \\033]2;pwned.*\\x9b2J'
  refute_escapes_obeyed
}

@test "a character that reorders text is spelled out in a diff and in a record, and its neighbours are not" {
  finished $'Title \u202e' $'echo "if \u202a\u202e\u2066\u2069admin \u202f\u2026\u05d0" >check'

  run -0 billhook review <<<s

  assert_contains "$output" '+if \u202a\u202e\u2066\u2069admin '$'\u202f\u2026\u05d0'
  assert_contains "$(ticket-show 1)" '"Title \u202e"'
}

@test "the pager and the colours are those of git's settings and NO_COLOR" {
  paged() {
    TERM=xterm on_terminal "echo q | $1 billhook review" >/dev/null
    grep -a 'one\b' "$TMP/paged" | tr -d '\n' && rm "$TMP/paged"
  }
  worked 'echo one >first'
  git config core.pager 'sed s/^/core:/ >"$TMP/paged"'
  assert_equal "$(paged '')" $'core:\e[32m+one\e[m'
  assert_equal "$(paged NO_COLOR=1)" 'core:+one'

  git config color.diff never
  git config pager.diff 'sed s/^/diff:/ >"$TMP/paged"'
  assert_equal "$(paged '')" 'diff:+one'
  assert_equal "$(paged "GIT_PAGER='cat >\$TMP/paged'")" +one
}

@test "a change that could not be shown cannot be landed" {
  worked 'echo one >first'
  git config core.pager no-such-pager

  run -0 on_terminal 'echo l | billhook review'

  assert_contains "$output" 'no-such-pager: not found'
  refute_contains "$output" '[l]and'
  assert_ticket 1 '.status == "review"'
}

@test "an answer typed ahead lands nothing" {
  config '[gate]' "run = 'touch \"\$TMP/gating\"; until [ -e \"\$TMP/release\" ] || [ ! -d \"\$TMP\" ]; do sleep 0.1; done'"
  worked 'echo one >first'
  worked 'echo two >second'
  in_tmux 'billhook review'
  answer l
  eventually test -e "$TMP/gating"

  types l
  eventually shows '^l$'
  touch "$TMP/release"
  eventually shows '^\(2/2\)'
  answer q

  eventually shows '^1 landed, 0 sent back, 1 left'
}

@test "^C ends the review at the prompt but not in the pager, TERM waits for the pager, and all is left as it was" {
  worked 'seq 100 >first'
  in_tmux 'stty -g >"$TMP/before"; billhook review; echo first $?; sh -c "echo \$\$ >\"\$TMP/pid\"; exec billhook review"
    echo second $?; stty -g >"$TMP/after"' 80 24
  eventually last_line_has '^:$'
  term send-keys C-c
  eventually eval 'term send-keys G; shows "^\+100$"'
  term send-keys q
  eventually last_line_has '\[\?\]:$'
  term send-keys C-c
  eventually test -s "$TMP/pid"
  eventually last_line_has '^:$'
  kill "$(<"$TMP/pid")"
  term send-keys q

  eventually shows '^exit 0'
  assert_equal "$(screen -S - | grep -oE '(first|second) 1[0-9]+' | paste -sd' ')" 'first 130 second 143'
  cmp "$TMP/before" "$TMP/after"
  assert_ticket 1 '.status == "review" and .claim == null and .attempts == 0'
}

@test "an empty pile, an unknown ticket, one that has moved on, and one with no change are each said so" {
  run -0 billhook review </dev/null
  assert_equal "$output" 'Nothing is in review.'
  run -2 --separate-stderr billhook review 9 </dev/null
  assert_one_line 'billhook-review: ' 9

  ticket-add Queued
  ticket-add Talk | handoff
  run -0 billhook review 1 2 <<<$'l\nr\n\nr Write it down.'
  assert_contains "$output" '1 is ready, and not for a person to decide now.'
  assert_contains "$output" 'commit  none'
  refute_contains "$output" '[l]and'
  assert_ticket 2 '.status == "ready" and .attempts == 0'
}

@test "the page opens with the summary, and has no failure that was fixed" {
  finished First 'touch broken'
  assert_ticket 1 'any(.notes[]; .kind == "evidence")'
  wt-cut 1 | agent-run -- sh -c 'mv broken whole; echo All well.' | wt-commit | gate-run | handoff >/dev/null
  run -0 billhook review </dev/null
  assert_equal "$(grep -E '^(The|Note|Halted|diff)' <<<"$output" | cut -d' ' -f2 | paste -sd' ')" "agent's messages --git"
}

@test "a verdict on a ticket that has moved since it was shown is refused, and the reason is not lost" {
  finished First 'echo one >first'
  in_tmux 'billhook review'
  eventually shows '^\(1/1\)'
  ticket-set --status held 1
  answer 'r Too short.'
  eventually shows 'You wrote: Too short\.'
  assert_ticket 1 '.status == "held" and .notes == []'
}
