#!/usr/bin/env bats
# The user's git hooks and signing.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

# sign_with PASSPHRASE
sign_with() {
  ssh-keygen -q -t ed25519 -N "$1" -f "$TMP/key"
  git config gpg.format ssh && git config user.signingKey "$TMP/key" && git config commit.gpgSign true
  unset SSH_AUTH_SOCK
}

@test "a hook that refuses halts, with the work and the hook's output kept" {
  hook pre-commit 'echo "line too long"; exit 7'
  cut_one
  echo work >"$WT/new"

  run -1 --separate-stderr wt-commit 1

  assert_record '.halt | .code == "hook-failed" and .kind == "again"'
  assert_contains "$(cat "$(jq -r .halt.log <<<"$output")")" 'line too long'
  assert_equal "$(cat "$WT/new")" work
  assert_equal "$(files_changed 1)" ''
}

@test "what a hook rewrites is committed, whether it then refuses or passes, and the gate sees that" {
  config '[gate]' 'run = "grep -x tidy new"'
  for status in 1 0; do
    hook pre-commit "grep -qx tidy new || { echo tidy >new; exit $status; }"

    run -0 --separate-stderr sh -c 'ticket-add Fix | wt-cut | agent-run -- sh -c "echo messy >new" | wt-commit | gate-run'

    sha=$(jq -r .commit.sha <<<"$output")
    assert_equal "$(git show "$sha:new")" tidy
    assert_record ".gate.passed and .gate.tree == \"$(git rev-parse "$sha^{tree}")\""
  done
}

@test "a hook that hangs is ended at the timeout" {
  cut_one
  config '[worktree]' 'timeout = "1s"'
  hook pre-commit 'sleep 600'
  touch "$WT/new"

  run -1 --separate-stderr wt-commit 1

  assert_record '.halt.code == "hook-failed"'
  assert_one_line 'time limit'
}

@test "a daemon that a hook starts inherits no lock, and holds up no later stage" {
  unconfined
  for name in post-checkout pre-commit reference-transaction; do
    hook "$name" 'setsid sleep 600 & echo $! >>"$TMP/background"'
  done
  config '[gate]' 'run = "true"'

  worked 'touch new'
  timeout 60 wt-land 1 | wt-drop

  assert_ticket 1 '.status == "done"'
  (($(wc -l <"$TMP/background") >= 3))
  while read -r pid; do
    refute_contains "$(readlink /proc/"$pid"/fd/*)" "$REPO"
  done <"$TMP/background"
}

@test "without the sandbox, a hooks folder that the worktree lacks is reported, and works once it is copied" {
  unconfined
  mkdir .hooks && hook pre-commit 'exit 1' && mv .git/hooks/pre-commit .hooks
  git config core.hooksPath .hooks
  ticket-add 'Fix'

  run -0 --separate-stderr wt-cut 1
  assert_one_line core.hooksPath worktree.copy

  config '[worktree]' 'copy = [".hooks"]'
  run -1 --separate-stderr sh -c 'wt-cut 1 | agent-run -- touch new | wt-commit'
  assert_record '.halt.code == "hook-failed"'
}

@test "a pipeline started by a hook in a worktree leaves that worktree and the shared settings alone" {
  git worktree add -q -b mine "$TMP/mine"
  config '[worktree]' 'setup = "git init -q $TMP/by-setup"'
  hook post-commit 'rm "$0"; ticket-add Fix | wt-cut | agent-run -- sh -c "git init -q $TMP/by-agent; touch new" | wt-commit'

  commit_in "$TMP/mine" own 1

  assert_equal "$(files_changed 1)" new
  assert_equal "$(git config core.bare)" false
  assert_equal "$(git -C "$TMP/mine" status --short && git log -1 --format=%s mine)" 'Write own'
  [[ -d $TMP/by-setup/.git && -d $TMP/by-agent/.git ]]
}

# bats test_tags=apt:openssh-client
@test "commits are signed when the user's are" {
  sign_with ''

  worked 'touch new'

  assert_contains "$(git cat-file commit billhook/1)" 'BEGIN SSH SIGNATURE'
}

# bats test_tags=apt:openssh-client
@test "a key that wants a passphrase halts by name, nothing unsigned is committed, and salvage still works" {
  sign_with 'a passphrase'
  cut_one
  touch "$WT/new"

  run -1 --separate-stderr wt-commit 1

  assert_record '.halt | .code == "sign-failed" and .kind == "person"'
  assert_equal "$(git rev-parse billhook/1)" "$(git rev-parse main)"
  wt-drop --force 1
  git cat-file -e refs/billhook/salvage/1/1:new
}

@test "in the sandbox, a hooks folder that only the main checkout has works, and nothing is said of it" {
  mkdir .hooks && hook pre-commit 'exit 1' && mv .git/hooks/pre-commit .hooks
  git config core.hooksPath .hooks

  run -1 --separate-stderr sh -c 'ticket-add Fix | wt-cut | agent-run -- touch new | wt-commit'

  assert_record '.halt.code == "hook-failed"'
  refute_contains "$stderr" core.hooksPath
}
