#!/usr/bin/env bats
# Seeded samples of the trials in tests/crash; billhook-proof(7) has the method and the full sizes.
load helper

trial() { TMPDIR=/dev/shm BILLHOOK_BIN=$BIN run -0 "$TOP/tests/crash/run" "$@"; }

@test "the promises hold after a kill, a full disk or a failed sync at a sample of the calls" {
  trial crash --rounds 40
  assert_contains "$output" '40 rounds'
}

@test "a cut from a spare that dies while it copies the index is taken up again" {
  trial crash --life spare --only 'wt-cut write .*/worktrees/2/index'
}

@test "a fault planted against each promise is caught" {
  trial planted
  for promise in work money gate worker; do assert_contains "$output" ": $promise: "; done
}

@test "every ticket lands once although the run is killed again and again" {
  trial storm --rounds 18
  assert_contains "$output" '6 kills from the hook'
}

@test "the promises hold when stages are left out, repeated and reordered, and records replayed" {
  trial orders --rounds 30
}

@test "sixteen at a time, with failures and conflicts among them, all that can land does" {
  trial soak --rounds 24
}
