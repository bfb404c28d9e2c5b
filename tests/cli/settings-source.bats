#!/usr/bin/env bats
# Which copy of billhook.toml, the prompts and the notes holds while the person is on another branch.

load helper

setup() {
  common_setup
  : >.git/info/exclude
  git branch old
  commit_file billhook.toml $'[budget]\nday = 7'
  commit_file .billhook/notes.md 'Notes of the base.'
  commit_file .billhook/prompts/dev.md 'Brief of the base.'
  ticket-add One >/dev/null
}

day() { billhook status | jq '.limits[0].cap'; }
in_force() { billhook doctor | jq -r 'select(.check == "config").message'; }

@test "on a branch older than the settings, or on none, the base's copy holds, with its prompts and notes" {
  for where in old '--detach old'; do
    # shellcheck disable=SC2086 # Two words.
    git switch -q $where
    assert_equal "$(day)" 7
    assert_contains "$(agent-prompt 1)" 'Brief of the base.'
    assert_contains "$(agent-prompt 1)" 'Notes of the base.'
    assert_contains "$(in_force)" 'as the base main has it'
  done
}

@test "what another branch has committed does not hold, even if it is broken" {
  git switch -qc feature
  commit_file billhook.toml 'not TOML, feature'
  commit_file .billhook/notes.md 'Notes of the feature.'

  assert_equal "$(day)" 7
  refute_contains "$(agent-prompt 1)" feature
}

@test "an uncommitted edit wins, and doctor says so" {
  git switch -qc feature
  config '[budget]' 'day = 9'
  echo 'Edited notes.' >.billhook/notes.md

  assert_equal "$(day)" 9
  assert_contains "$(agent-prompt 1)" 'Edited notes.'
  assert_contains "$(in_force)" 'uncommitted edit'
}

@test "a commit on the base takes effect while the person is elsewhere, with packed refs too" {
  git switch -q old
  assert_equal "$(day)" 7
  git worktree add -q "$TMP/base" main
  (cd "$TMP/base" && commit_file billhook.toml $'[budget]\nday = 8')
  git pack-refs --all

  assert_equal "$(day)" 8
}

@test "a store from before the base's name was kept in a file finds the base's copy" {
  git switch -q old
  rm "$STATE/base"
  assert_equal "$(day)" 7
}

@test "a branch that makes itself the base holds from then on, and an older one that once was does not" {
  commit_file billhook.toml $'base = "main"\n[budget]\nday = 7'
  git switch -qc develop
  commit_file billhook.toml $'base = "develop"\n[budget]\nday = 9'
  assert_equal "$(day)" 9

  git switch -q main

  assert_equal "$(day)" 9
  assert_json "$(wt-cut 1)" '.wt.base == "develop"'
}

@test "someone else's branch cannot make itself the base by being checked out" {
  git clone -q . "$TMP/theirs"
  (cd "$TMP/theirs" && git switch -qc typo && commit_file billhook.toml $'base = "typo"\n[budget]\nday = 900')
  git fetch -q "$TMP/theirs" typo:typo && git switch -q typo

  assert_equal "$(day)" 7
  assert_json "$(wt-cut 1)" '.wt.base == "main"'
}

@test "a fault in the base's copy is named with its branch and line" {
  commit_file billhook.toml 'atempts = 1'
  git switch -q old

  run -2 --separate-stderr ticket-list

  assert_one_line 'main:billhook.toml:1'
}

@test "the limits hold when the base is renamed and left before any command has run" {
  git branch old && ticket-add One
  git branch -m trunk
  printf 'base = "trunk"\n[budget]\nday = 0\n' >billhook.toml
  git add -f billhook.toml && git commit -qm Settings && git switch -q old

  run -1 budget-check --any
}
