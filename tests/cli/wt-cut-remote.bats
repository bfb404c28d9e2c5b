#!/usr/bin/env bats
# wt-cut in a repository with a remote.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

setup() { common_setup && with_origin; }

# pushed BRANCH PATH: someone else pushes a commit that adds PATH.
pushed() { commit_in "$OTHER" "$2" theirs && git -C "$OTHER" push -q origin "HEAD:refs/heads/$1"; }

@test "work that merged on the remote is in the next worktree, and not in its patch" {
  pushed main blocker
  local_tip=$(git rev-parse main)

  worked 'cp blocker mine'

  patch=$(patch-build 1 | jq -r .patch.path)
  assert_equal "$(git apply --numstat "$patch" | cut -f3)" mine
  assert_equal "$(git rev-parse main)" "$local_tip"
}

@test "commits that only the local base has are in the worktree" {
  commit_file unpushed 1

  cut_one

  [[ -e $WT/unpushed ]]
}

@test "the branch tracks nothing, so a push from it cannot move the base" {
  git config push.default upstream && git config branch.autoSetupMerge always
  pushed main blocker
  cut_one
  commit_in "$WT" one 1

  run ! git -C "$WT" push origin

  run ! git config --get-regexp '^branch\.billhook'
  assert_equal "$(git -C "$TMP/origin.git" rev-parse main)" "$(git -C "$OTHER" rev-parse HEAD)"
}

@test "a branch that only the remote has is taken up" {
  ticket-add 'Fix'
  pushed billhook/1 theirs

  run -0 --separate-stderr wt-cut 1

  assert_record ".wt.plan == \"from-remote\" and .wt.base_sha == \"$(git rev-parse main)\""
  assert_equal "$(files_changed 1)" theirs
  run ! git config --get-regexp '^branch\.billhook'
}

@test "commits pushed to the ticket's branch come into its worktree, beside uncommitted work" {
  cut_one
  echo edit >"$WT/README.md"
  pushed billhook/1 theirs

  wt-cut 1

  assert_equal "$(cat "$WT/theirs" "$WT/README.md")" $'theirs\nedit'
}

@test "a pushed commit overwrites no uncommitted file" {
  cut_one
  echo mine >"$WT/same"
  pushed billhook/1 same

  run -1 --separate-stderr wt-cut 1

  assert_record '.halt.code == "diverged"'
  assert_equal "$(cat "$WT/same")" mine
}

@test "a diverged branch halts with both sides kept, until the ticket starts over" {
  cut_one
  commit_in "$WT" mine 1
  pushed billhook/1 theirs

  run -1 --separate-stderr wt-cut 1

  assert_record '.halt | .code == "diverged" and .kind == "person"'
  assert_equal "$(files_changed 1)" mine
  wt-cut --restart 1
  run -0 --separate-stderr wt-cut 1
  assert_equal "$(files_changed 1)" ''
}

@test "a ticket can start from a branch that has not been fetched yet" {
  pushed feature begun

  cut_one --from feature

  assert_equal "$(files_changed 1)" begun
}

@test "a remote that cannot be reached is reported, and the cut goes on" {
  rm -rf "$TMP/origin.git"
  ticket-add 'Fix'

  run -0 --separate-stderr wt-cut 1

  assert_one_line 'without fetching'
}

@test "sixteen cuts at once all succeed, with new commits to fetch and spares to share" {
  config '[worktree]' 'setup = "echo $BILLHOOK_PORT >port"'
  cut_one && cut_one
  wt-drop 1 2
  pushed main blocker
  for id in {3..18}; do echo "{\"title\": \"Ticket $id\"}"; done | ticket-add >/dev/null

  seq 3 18 | xargs -P16 -n1 wt-cut >"$TMP/records" 2>"$TMP/errors"

  assert_equal "$(cat "$TMP/errors")" ''
  assert_json "$(jq -s 'map(.wt.plan)' "$TMP/records")" 'length == 16 and map(select(. == "spare")) == ["spare", "spare"]'
  assert_equal "$(cat "$REPO".wt/*/blocker | wc -l)" 16
  assert_equal "$(sort -u "$REPO".wt/*/port | wc -l)" 16
}
