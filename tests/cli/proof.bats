#!/usr/bin/env bats
# Seeded samples of the trials in tests/crash; billhook-proof(7) has the method and the full sizes.
# shellcheck disable=SC2154 # `run` sets stderr.
load helper

trial() { TMPDIR=/dev/shm BILLHOOK_BIN=$BIN run -0 "$TOP/tests/crash/run" "$@"; }

@test "the promises hold after a kill, a full disk or a failed sync at a sample of the calls" {
  trial crash --rounds 40
  assert_contains "$output" '40 rounds'
}

@test "a cut from a spare that dies while it copies the index is taken up again" {
  trial crash --life spare --only 'wt-cut write .*/worktrees/2/index'
}

@test "an agent's commits are kept if the disk fills as git moves them into place" {
  trial crash --life ticket --only 'work full git-unpack-objects rename'
}

@test "a store that the first release made is migrated although the command is killed" {
  trial crash --life migration --rounds 3
}

# bats test_tags=root,apt:e2fsprogs,apt:mount
@test "what was reported is there after a loss of power at a sample of the syncs, and the rest recovers" {
  trial power --life ticket --life resolve --life append --life meter --rounds 16
  assert_contains "$output" '16 rounds'
}

# bats test_tags=root,apt:e2fsprogs,apt:mount
@test "a loss of power shows each sync that is taken out" {
  trial unsynced
  assert_equal "$(grep -c ': caught at ' <<<"$output")" 6
}

reboot() { echo 'an earlier boot' >"$STATE/boot"; }

@test "a reboot that lost nothing leaves a worktree's edits as they are" {
  commit_file lines $'one\ntwo'
  ticket-add One | wt-cut | ticket-claim --release
  (cd "$(wt 1)" && echo one >lines && touch -d '+5 seconds' lines && head -c 4096 /dev/urandom >README.md && : >new)
  before=$(cd "$(wt 1)" && git status --porcelain && cksum ./*)
  reboot
  run -0 --separate-stderr ticket-list
  assert_equal "$stderr" ''
  assert_equal "$(cd "$(wt 1)" && git status --porcelain && cksum ./*)" "$before"
}

@test "after a reboot, files that lost their data are put back, other edits stay, and the agent is told" {
  for name in emptied zeros padded edited; do commit_file $name one; done
  ticket-add One | wt-cut | ticket-claim --release
  (cd "$(wt 1)" && : >emptied && printf '\0\0\0\0' >zeros && printf 'two\n\0\0' >padded && echo two >edited)
  : >"$REPO/.git/worktrees/1/index"
  reboot
  ticket-list
  assert_equal "$(cd "$(wt 1)" && cat -v emptied zeros padded edited | xargs)" 'one one two two'
  assert_contains "$(agent-prompt 1)" 'the last edits to emptied, zeros, padded are gone'
}

@test "after a reboot, a file of zeros is put back although git takes it for unchanged" {
  commit_file zeros one
  git config core.trustctime false
  ticket-add One | wt-cut | ticket-claim --release
  cd "$(wt 1)"
  touch -d '-1 minute' zeros "$TMP/then" && git update-index --refresh
  printf '\0\0\0\0' 1<>zeros && touch -r "$TMP/then" zeros
  git diff --quiet
  reboot
  ticket-list
  assert_equal "$(cat -v zeros)" one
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

@test "the agent and the gate testify to a second worker, and only while there is one" {
  export WITNESS=$TMP BILLHOOK_TICKET=1 BILLHOOK_KEEPER=mark
  for witness in witness-gate billhook-engine-witness; do
    "$TOP/tests/crash/bin/$witness" <<<'Ticket 1'
    flock "$TMP/ticket-1" "$TOP/tests/crash/bin/$witness" <<<'Ticket 1'
  done
  assert_equal "$(grep -c '^overlap 1$' "$TMP/log")" 2
}
