#!/usr/bin/env bats
# Whose fault a failure is, and what a pass proves.
# shellcheck disable=SC2016 # The scripts of gates and agents are expanded where they run.
load helper
load landing

# Two tickets have failed on a base that fails by itself.
red_base() {
  commit_file broken x
  config '[[gate.step]]' 'name = "check"' "run = 'test ! -e broken'"
  worked 'echo a >a'
  worked 'echo b >b'
  halts gate-failed gate-run 1
  halts base-red sh -c 'ticket-claim 2 | gate-run'
}

@test "a red base is logged once, and a ticket that meets it counts no attempt" {
  red_base
  run -1 handoff 2
  assert_ticket 2 '.attempts == 0'
  assert_equal "$(billhook log | jq -r 'select(.event == "base-red") | .sha')" "$(sha main)"
}

@test "a ticket of priority 0 fixes a red base, and those that waited follow it" {
  red_base
  worked 'rm broken' --priority 0
  gate-run 3 | wt-land
  wt-cut 2 | gate-run | wt-land
  assert_equal "$(files_of main)" 'README.md b'
}

@test "failures on a green base are the tickets' own, and each has the base gated afresh" {
  gate 'test ! -e bad'
  for id in 1 2 3; do
    worked "echo $id >bad"
    halts gate-failed gate-run "$id"
  done
  assert_gate_runs 6
}

@test "a ticket's own check casts no doubt on the base" {
  gate true
  for id in 1 2; do
    worked "echo $id >a" --check false
    halts gate-failed gate-run "$id"
  done
  assert_gate_runs 2
}

@test "--base gates the base as committed, and a pass ends a red spell" {
  run -1 --separate-stderr gate-run --base
  assert_one_line gate.run
  gate 'test ! -e "$TMP/outage" && test ! -e untracked'
  touch "$TMP/outage" untracked
  run -1 --separate-stderr gate-run --base
  assert_one_line 'fails the gate by itself'
  halts base-red sh -c 'ticket-add One | wt-cut | handoff'
  rm "$TMP/outage"
  run -0 --separate-stderr gate-run --base
  assert_record ".passed and .sha == \"$(sha main)\""
  ticket-poll | wt-cut
  run -2 gate-run --commit nowhere
  run -2 gate-run --base 1
}

@test "protected paths are as the base has them until a person approves" {
  commit_file tests/sum 'grep -q 3 sum'
  config '[gate]' 'run = "sh tests/sum && test ! -e tests/extra"' '[guard]' 'protect = ["tests"]'
  worked 'echo 4 >sum; echo true >tests/sum'
  worked 'echo 3 >sum; rm tests/sum; touch tests/extra'
  halts gate-failed gate-run 1
  assert_one_line 'protected tests/sum'
  assert_equal "$(cat "$(wt 1)/tests/sum")" true
  run -0 --separate-stderr gate-run 2
  assert_record '.gate.restored == ["tests/extra", "tests/sum"]'
  run -1 handoff 1
  handoff --approve 1
  run -0 --separate-stderr gate-run 1
  assert_record '.gate.restored == null'
}

@test "--prove wants a check that fails without the change and passes with it" {
  gate true
  worked 'echo a >a' --check 'test -e a'
  worked 'echo b >b' --check 'test -e README.md'
  worked 'echo c >c'
  worked 'echo d >d' --check 'test -e a'
  run -0 --separate-stderr gate-run --prove 1
  assert_record '.gate.proven'
  halts unproven gate-run --prove 2
  halts unproven gate-run --prove 3
  halts gate-failed gate-run --prove 4
}

@test "gate.prove holds a labelled ticket to it, with gate-run left out too" {
  gate true 'prove = ["bug"]'
  worked 'echo a >a' --label bug --check true
  worked 'echo b >b' --check true
  halts unproven gate-run 1
  halts unproven wt-land 1
  ticket-set --check 'test -e a' 1
  wt-land 1 2
  assert_equal "$(files_of main)" 'README.md a b'
}

@test "an ignored file, an edited protected test and a private key do not land from a pipeline with no gate or guard" {
  commit_file .gitignore generated
  commit_file tests/run 'test ! -e feature || test -e generated'
  config '[gate]' 'run = "sh tests/run"' '[guard]' 'protect = ["tests"]'
  before=$(sha main)
  cheat() { ticket-add Cheat | wt-cut | agent-run -- sh -c "$1" | wt-commit | wt-land --no-gate | handoff; }
  halts gate-failed cheat 'touch feature generated'
  halts guard cheat 'touch feature; echo true >tests/run'
  halts guard cheat 'printf -- "-----BEGIN RSA %s KEY-----\n%s\n-----END RSA %s KEY-----\n" PRIVATE \
    "$(seq 30 | base64 -w64)" PRIVATE >deploy'
  assert_said deploy:
  run -1 --separate-stderr wt-land --batch 3 1 2 3
  assert_records 'map(.halt.code) == ["gate-failed", "guard", "guard"]'
  assert_equal "$(sha main)" "$before"
}

@test "a script that the gate runs, and that may be more than a test, is protected without being listed" {
  commit_file build.sh 'test ! -e bad'
  config '[gate]' 'run = "LANG=C bash -euo pipefail ./build.sh"'
  worked 'touch bad; echo true >build.sh'

  halts gate-failed gate-run 1
  halts guard wt-land 1
  assert_said build.sh
}
