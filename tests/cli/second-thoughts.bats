#!/usr/bin/env bats
# Work that looks disposable or finished, and is not.
# shellcheck disable=SC2016 # Quoted text is for jq and other shells.
load helper

@test "a new source file in a folder that has a cache's name is committed" {
  commit_file src/target/x86.rs old
  commit_file gen/kept old
  config '[worktree]' 'caches = ["target", "gen"]'
  worked 'echo new >src/target/arm.rs; echo new >gen/more; mkdir target; echo built >target/app'
  assert_equal "$(git diff --name-only main billhook/1)" $'gen/more\nsrc/target/arm.rs'
}

@test "a sweep leaves a ticket that was reopened after landing, or sent back after a squash" {
  worked 'echo one >one'
  worked 'echo two >two'
  wt-land --no-gate 1
  git revert --no-edit HEAD
  ticket-set --status ready 1
  git merge --squash billhook/2 && git commit -m Squash && git revert --no-edit HEAD
  handoff --reject 'It broke the build.' 2

  billhook sweep
  assert_equal "$(ticket-list | jq -r .status)" $'ready\nready'
  git rev-parse --verify billhook/2
}

@test "a worktree that a shell stands in does not become another ticket's" {
  worked 'echo one >one'
  ticket-add Next
  cd "$(wt 1)"
  wt-drop -C "$REPO" 1
  run -0 --separate-stderr wt-cut -C "$REPO" 2
  assert_record '.wt.plan == "fresh"'
}

@test "a commit that was left behind on a detached HEAD outlives the worktree" {
  worked 'echo one >one'
  cd "$(wt 1)"
  git switch --detach
  commit_file aside text
  left=$(git rev-parse HEAD)
  git switch billhook/1
  cd "$REPO"

  wt-drop 1
  git reflog expire --expire=now --all && git gc --prune=now
  assert_equal "$(git show "$left:aside")" text
}

@test "finished work stays in review through job-each and agent-stop" {
  worked 'echo one >one'
  ticket-list --status review | job-each gate-run
  assert_ticket 1 '.status == "review"'
  agent-stop 1
  assert_ticket 1 '.status == "review"'
}

@test "status gives the halt of a landing that was tried by hand" {
  worked 'echo theirs >README.md'
  commit_file README.md ours
  run -1 wt-land --no-gate 1
  assert_json "$(billhook status)" '.needs[0] | (.reason | contains("conflicts")) and .next == "handoff 1"'
}

@test "a developer's child cannot take a role that is reviewed less" {
  config '[role.dev]' 'next = "qa"' '[role.docs]' 'next = "land"'
  ticket-add Work | wt-cut | agent-run -- sh -c '! ticket-add --parent . --role docs Child'
  assert_equal "$(ticket-list --all | jq -r .id)" 1
}

@test "a plan that has a check of its own waits for a person when its children are done" {
  ticket-add --role plan --check false Plan
  ticket-add --parent 1 --share-cap Child | ticket-set --status 'done'
  handoff 1
  assert_ticket 1 '.status == "review"'
}

@test "a ticket that names an agent or a base that does not exist waits for a person" {
  agent 'touch new'
  ticket-add --agent nope One
  ticket-add --base nope Two
  run -1 billhook run
  assert_json "$(billhook status)" '.needs | map(.next) == ["ticket-set --agent none --status ready 1", "ticket-set --base none --status ready 2"]'
}
