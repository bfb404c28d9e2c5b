#!/usr/bin/env bats
# What wt-commit commits, and what it refuses.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

setup() { common_setup && cut_one; }

# clash: give main and the ticket's branch a commit each, which conflict.
clash() { commit_file README.md theirs && commit_in "$WT" README.md ours; }

assert_halts() {
  run -1 --separate-stderr wt-commit 1
  assert_record ".halt.code == \"$1\" and .commit == null"
}

@test "edits, new files, deletions and a file that became a folder are one commit under the title" {
  commit_in "$WT" gone 1 && commit_in "$WT" was-file 1
  rm "$WT/gone" "$WT/was-file" && mkdir "$WT/was-file"
  touch "$WT/was-file/new" "$WT/-x *" && echo edit >"$WT/README.md"
  git config status.showUntrackedFiles no

  run -0 --separate-stderr wt-commit 1

  assert_record ".commit == {sha: \"$(git rev-parse billhook/1)\", files: 3}"
  assert_equal "$(git -C "$WT" status --short -uall)" ''
  assert_equal "$(git log -1 --format=%s billhook/1)" 'Some work'
}

@test "an unchanged worktree halts the record and keeps unknown keys" {
  record=$(wt-cut 1 | jq -c '.mine = 7')

  run -1 --separate-stderr wt-commit <<<"$record"

  assert_record '.mine == 7 and .commit == null and .halt.code == "no-change"'
  assert_json "$(wt-commit --allow-empty 1)" '.commit.files == 0'
}

@test "what a killed attempt committed and edited counts for the next, which adds nothing" {
  background agent-run 1 -- sh -c 'touch one && git add one && git commit -qm One && touch two "$TMP/ready" && sleep 600'
  eventually test -e "$TMP/ready"
  kill -KILL -- "-$PID"
  eventually sh -c 'wt-list | jq -e ".live | not"'

  run -0 --separate-stderr sh -c 'wt-cut 1 | agent-run -- true | wt-commit'

  assert_record '.commit.files == 2'
  assert_equal "$(files_changed 1)" 'one two'
}

@test "the agent's own commits stand, with none added" {
  commit_in "$WT" one 1
  own=$(git rev-parse billhook/1)

  run -0 --separate-stderr wt-commit 1

  assert_record ".commit.sha == \"$own\""
}

@test "work on a detached HEAD or another branch is brought to the ticket's branch" {
  git -C "$WT" switch -q --detach && commit_in "$WT" one 1
  wt-commit 1
  git -C "$WT" switch -qc side && commit_in "$WT" two 2 && touch "$WT/three"

  wt-commit 1

  assert_equal "$(files_changed 1)" 'one three two'
  assert_equal "$(git -C "$WT" branch --show-current)" billhook/1
}

@test "a HEAD that lacks the branch's commits halts, and both stay" {
  commit_in "$WT" one 1
  git -C "$WT" switch -q --detach main && commit_in "$WT" two 2

  assert_halts off-branch

  assert_equal "$(files_changed 1)" one
  [[ -e $WT/two ]]
}

@test "an unfinished rebase halts, and nothing is staged or committed" {
  clash
  run ! git -C "$WT" rebase main

  assert_halts conflict

  assert_equal "$(git -C "$WT" status --short)" 'UU README.md'
  assert_equal "$(git show billhook/1:README.md)" ours
}

@test "a merge is committed only once its markers are gone, and what the base brought is not counted" {
  clash
  commit_file later 1
  run ! git -C "$WT" merge main

  assert_halts conflict
  assert_equal "$(git show billhook/1:README.md)" ours
  echo both >"$WT/README.md"

  assert_json "$(wt-commit 1)" '.commit.files == 1'
  git merge-base --is-ancestor main billhook/1
}

@test "conflict markers that the agent committed halt" {
  clash
  run ! git -C "$WT" merge main
  git -C "$WT" commit -qam Merged

  assert_halts conflict
  assert_one_line README.md
}

@test "edits hidden by assume-unchanged and skip-worktree are committed" {
  commit_file a 1 && commit_file b 1
  wt-cut --restart 1
  git -C "$WT" update-index --assume-unchanged a && git -C "$WT" update-index --skip-worktree b
  echo edit | tee "$WT/a" "$WT/b"

  wt-commit 1

  assert_equal "$(files_changed 1)" 'a b'
}

@test "a nested repository halts, with or without a commit, until it is plain files" {
  git init -q "$WT/inner" && touch "$WT/inner/file"
  assert_halts nested-repo
  commit_in "$WT/inner" file 1
  assert_halts nested-repo
  assert_one_line inner

  rm -rf "$WT/inner/.git"
  wt-commit 1

  assert_equal "$(files_changed 1)" inner/file
}

@test "a nested repository that the agent committed as a pointer halts" {
  new_repo "$WT/inner"
  git -C "$WT" add -A && git -C "$WT" commit -qm Mine

  assert_halts nested-repo
}

@test "a subject that starts with a hash survives the user's clean-up setting" {
  git config commit.cleanup strip
  touch "$WT/new"

  wt-commit -m '#12 fix' 1

  assert_equal "$(git log -1 --format=%s billhook/1)" '#12 fix'
}

@test "a person's stash and the shared settings stay as they are through a ticket's life" {
  echo mine >README.md && git stash -q
  before=$(git stash list --format=%H && cat .git/config)

  worked 'echo edit >README.md'
  touch "$(wt 2)/more"
  wt-overlap && wt-list
  wt-cut --restart 2 && wt-restore 2 && wt-drop --force 2 && billhook sweep

  assert_equal "$(git stash list --format=%H && cat .git/config)" "$before"
}
