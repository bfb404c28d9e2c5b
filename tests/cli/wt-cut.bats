#!/usr/bin/env bats
# The plans of wt-cut, and where it puts things.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

@test "a new ticket gets a branch from the base, in a folder beside the repository" {
  ticket-add 'Fix'

  run -0 --separate-stderr wt-cut 1

  assert_record ".wt == {path: \"$(wt 1)\", branch: \"billhook/1\", base: \"main\", base_sha: \"$(git rev-parse main)\", plan: \"fresh\"}"
  assert_equal "$stderr" ''
  assert_equal "$(git -C "$(wt 1)" status --short --branch)" '## billhook/1'
  assert_equal "$(cat "$(wt 1)/README.md")" 'A colour.'
}

@test "cutting again keeps commits, edits and the recorded base" {
  cut_one
  base=$(git rev-parse main)
  commit_in "$WT" one 1
  echo edit >"$WT/README.md"
  commit_file later 1

  run -0 --separate-stderr wt-cut 1

  assert_record ".wt.plan == \"reuse\" and .wt.base_sha == \"$base\""
  assert_equal "$(cat "$WT/one" "$WT/README.md")" $'1\nedit'
}

@test "a folder deleted by hand comes back from the branch, and what its index held is salvaged" {
  cut_one
  commit_in "$WT" one 1
  echo staged >"$WT/two" && git -C "$WT" add two
  rm -rf "$WT"

  run -0 --separate-stderr wt-cut 1

  assert_record '.wt.plan == "from-branch"'
  assert_said 'wt-restore --number 1 1'
  assert_equal "$(cat "$WT/one")" 1
  assert_equal "$(git show refs/billhook/salvage/1/1:two)" staged
}

@test "a branch with no worktree keeps its commits, though the base has moved" {
  cut_one
  commit_in "$WT" one 1
  tip=$(git rev-parse billhook/1)
  wt-drop 1
  commit_file later 1

  run -0 --separate-stderr wt-cut 1

  assert_record '.wt.plan == "from-branch"'
  assert_equal "$(git -C "$WT" rev-parse HEAD)" "$tip"
}

@test "a cut that is killed during set-up is no worktree, and is made again" {
  config '[worktree]' "setup = 'if [ -e $TMP/started ]; then touch whole; else touch half $TMP/started; sleep 600; fi'"
  ticket-add 'Fix'
  background wt-cut 1
  eventually test -e "$TMP/started"
  kill -KILL -- "-$PID"
  eventually is_gone "$PID"
  eventually sh -c 'wt-list | jq -e ".live | not"'

  run -1 --separate-stderr wt-commit 1
  assert_record '.halt.code == "no-worktree"'
  run -0 --separate-stderr wt-cut 1

  assert_record '.wt.plan == "recut"'
  assert_equal "$(ls "$(wt 1)")" $'README.md\nwhole'
}

@test "a restart begins at the base as it is now, and the old branch and files can be put back" {
  cut_one
  commit_in "$WT" one 1
  old=$(git rev-parse billhook/1)
  echo edit >"$WT/README.md"
  commit_file later 1

  run -0 --separate-stderr wt-cut --restart 1

  assert_record ".wt.plan == \"recut\" and .wt.base_sha == \"$(git rev-parse main)\""
  assert_equal "$(git rev-parse billhook/1)" "$(git rev-parse main)"
  assert_equal "$(git -C "$WT" status --short)" ''
  forget_unreachable
  wt-restore 1
  assert_equal "$(git rev-parse billhook/1)" "$old"
  assert_equal "$(git -C "$WT" status --short --branch)" $'## billhook/1\n M README.md'
}

@test "a restart changes nothing while a person has the branch checked out" {
  cut_one
  git -C "$WT" switch -q --detach
  git switch -q billhook/1

  run -2 --separate-stderr wt-cut --restart 1

  assert_one_line "checked out in $REPO"
  [[ -e $WT/README.md ]]
}

@test "a ticket can start from an existing branch, which stays as it is" {
  git switch -qc feature && commit_file begun 1 && git switch -q main
  tip=$(git rev-parse feature)

  worked 'touch more' --from feature

  assert_equal "$(files_changed 1)" 'begun more'
  assert_ticket 1 '.commit.files == 2'
  assert_equal "$(git rev-parse feature)" "$tip"
}

@test "a branch to start from that does not exist is named, and nothing is made" {
  ticket-add --from nowhere 'Fix'

  run -1 --separate-stderr wt-cut 1

  assert_one_line "'nowhere'" 'ticket-set --from'
  [[ ! -e $(wt 1) ]]
}

@test "the folder and the branch prefix can be configured, inside the checkout too" {
  config '[worktree]' 'dir = ".trees"' 'prefix = "bot/t-"'
  ticket-add 'Fix'

  run -0 --separate-stderr wt-cut 1

  assert_record ".wt.path == \"$REPO/.trees/1\" and .wt.branch == \"bot/t-1\""
  assert_equal "$(git -C .trees/1 branch --show-current)" bot/t-1
  assert_equal "$(git status --short)" ''
}

@test "a folder that someone else put in the worktree's place is left alone, even by a restart" {
  mkdir -p "$(wt 1)" && echo mine >"$(wt 1)/notes"
  ticket-add 'Fix'

  run -1 --separate-stderr wt-cut --restart 1
  assert_record '.halt.code == "foreign-folder"'
  wt-drop --force 1

  assert_equal "$(cat "$(wt 1)/notes")" mine
}

@test "edits in the main checkout that the worktree lacks are named" {
  echo edit >README.md
  ticket-add 'Fix'

  run -0 --separate-stderr wt-cut 1

  assert_one_line 'uncommitted edits' README.md
  assert_equal "$(cat "$(wt 1)/README.md")" 'A colour.'
}

@test "nothing is cut while the base is in mid-rebase" {
  config 'base = "main"'
  commit_file one 1
  run ! git rebase --exec false HEAD~
  ticket-add 'Fix'

  run -1 --separate-stderr wt-cut 1

  assert_record '.halt | .code == "base-dirty" and .kind == "later"'
  run ! has_branch billhook/1
  git rebase --abort
  wt-cut 1
}

@test "a worktree that lost its .git file halts every stage, and the repository around it is untouched" {
  config '[worktree]' 'dir = ".trees"'
  cut_one
  echo work >"$WT/new"
  rm "$WT/.git"
  echo mine >own
  before=$(git rev-parse HEAD && git status --short)

  for stage in 'wt-cut 1' 'wt-commit 1' 'agent-run 1 -- git add -A' 'wt-exec 1 -- git add -A'; do
    run -1 --separate-stderr sh -c "$stage"
    assert_record '.halt.code == "broken-worktree"'
  done

  assert_equal "$(git rev-parse HEAD && git status --short)" "$before"
  wt-cut --restart 1
  wt-restore 1
  assert_equal "$(git -C "$WT" status --short)" '?? new'
}

@test "tags named like the base and the ticket's branch mislead nothing" {
  git tag main && git tag billhook/1
  commit_file later 1

  worked 'touch new'
  wt-drop 1
  wt-cut 1

  assert_equal "$(git -C "$(wt 1)" symbolic-ref HEAD)" refs/heads/billhook/1
  assert_equal "$(ls "$(wt 1)")" $'README.md\nlater\nnew'
  assert_equal "$(wt-commit 1 | jq .commit.files)" 1
}

@test "a branch that blocks the prefix is named, with the way out" {
  git branch billhook
  ticket-add 'Fix'

  run -2 --separate-stderr wt-cut 1

  assert_one_line "'billhook'" worktree.prefix
  assert_equal "$(wt-list)" ''
}

@test "a branch that blocks the ticket's own is named, and stays" {
  ticket-add Fix
  git branch billhook/1/mine
  run -2 --separate-stderr wt-cut 1
  assert_one_line billhook/1/mine
  has_branch billhook/1/mine
}

@test "a prefix that git would take, but a shell or an option parser would mistake, is refused" {
  ticket-add 'Fix'
  for prefix in '-x/' '$(id)/'; do
    config '[worktree]' "prefix = '$prefix'"
    run -2 --separate-stderr wt-cut 1
    assert_one_line prefix
  done
}

@test "a failing post-checkout hook is reported, and the worktree is whole" {
  hook post-checkout 'echo "no licence" >&2; exit 1'
  ticket-add 'Fix'

  run -0 --separate-stderr wt-cut 1

  assert_one_line post-checkout 'no licence'
  assert_equal "$(git -C "$(wt 1)" status --short --branch)" '## billhook/1'
}
