#!/usr/bin/env bats
# What wt-drop removes, and what it refuses to.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

assert_refused() {
  run -1 --separate-stderr wt-drop 1
  assert_record '.halt.code == "unsaved"'
  assert_one_line "$1" 'wt-drop --force 1'
  [[ -e $WT/README.md ]]
}

@test "the worktree goes, and a branch that has not landed stays" {
  worked 'touch new'

  run -0 --separate-stderr wt-drop 1

  assert_record ".drop == {path: \"$(wt 1)\", branch: null, unsaved: [], trashed: [], salvage: null}"
  [[ ! -e $(wt 1) ]]
  assert_equal "$(files_changed 1)" new
  assert_ticket 1 '.status == "review" and .wt == null'
  assert_json "$(wt-drop 1)" '.drop.path == null'
}

@test "a branch that has landed goes too, unless a person has it checked out" {
  worked 'touch one' && worked 'touch two'
  git merge -q billhook/1 billhook/2
  wt-drop 1
  git -C "$(wt 2)" switch -q --detach && git switch -q billhook/2

  wt-drop 2

  run ! has_branch billhook/1
  has_branch billhook/2
}

@test "untracked files want force, though git is set not to show them" {
  git config status.showUntrackedFiles no
  cut_one
  touch "$WT/notes"

  assert_refused notes
}

@test "a commit on a detached HEAD wants force" {
  cut_one
  git -C "$WT" switch -q --detach && commit_in "$WT" one 1

  assert_refused 'a detached HEAD'
}

@test "a hidden edit wants force" {
  cut_one
  git -C "$WT" update-index --skip-worktree README.md && echo edit >"$WT/README.md"

  assert_refused README.md
}

@test "a worktree that a person locked wants force" {
  cut_one
  git worktree lock "$WT"

  assert_refused 'git worktree lock'
}

@test "new ignored files go to the trash, and what set-up made and nobody changed does not" {
  commit_file .gitignore '*.local'
  config '[worktree]' 'setup = "touch made.local"'
  cut_one
  echo mine >"$WT/notes.local"

  run -0 --separate-stderr wt-drop 1

  assert_record '.drop | .trashed == ["notes.local"] and .salvage == 1'
  assert_equal "$(cat "$(wt-salvage 1 | jq -r .trash)"/files/*)" mine
}

@test "a dry run lists what a real one then removes, and changes nothing" {
  commit_file .gitignore '*.local'
  cut_one
  touch "$WT/new" "$WT/notes.local" && new_repo "$WT/inner"
  state() { git for-each-ref && git -C "$WT" status --short --ignored && ticket-show 1 && wt-salvage; }
  before=$(state)

  run -1 --separate-stderr wt-drop --dry-run 1
  assert_record '.halt.code == "unsaved" and .drop.unsaved == ["new", "inner"]'
  listed=$(wt-drop --dry-run --force 1 | jq -c '.drop | del(.dry_run, .salvage)')

  assert_equal "$(state)" "$before"
  assert_json "$listed" '.branch == "billhook/1" and .trashed == ["inner", "notes.local"]'
  assert_equal "$(wt-drop --force 1 | jq -c '.drop | del(.salvage)')" "$listed"
}

@test "nothing is removed when the salvage ref cannot be written" {
  cut_one
  echo work >"$WT/new"
  hook reference-transaction '! grep -q refs/billhook/salvage'

  run -2 --separate-stderr wt-drop --force 1
  run -2 --separate-stderr wt-cut --restart 1

  assert_equal "$(git -C "$WT" status --short --branch)" $'## billhook/1\n?? new'
}

@test "nothing is removed when the trash cannot be written" {
  commit_file .gitignore '*.local'
  cut_one
  echo mine >"$WT/notes.local"
  touch "$STATE/trash"

  run -2 --separate-stderr wt-drop --force 1

  assert_equal "$(git -C "$WT" status --short --ignored)" '!! notes.local'
}

@test "nothing is removed when a file cannot be read" {
  cut_one
  echo work >"$WT/new" && chmod 0 "$WT/new"

  run -2 --separate-stderr unprivileged wt-drop --force 1

  [[ -s $WT/new ]]
}

@test "dropping a worktree whose folder is gone leaves a person's absent worktree registered" {
  git worktree add -q -b mine "$TMP/mine" && mv "$TMP/mine" "$TMP/unmounted"
  cut_one
  rm -rf "$WT"

  wt-drop 1
  billhook sweep

  mv "$TMP/unmounted" "$TMP/mine"
  assert_equal "$(git -C "$TMP/mine" branch --show-current)" mine
  refute_contains "$(git worktree list)" "$WT"
}

@test "read-only folders stop no drop or cut by an ordinary user" {
  commit_file .gitignore $'cache\nmade\nloose'
  fill='mkdir -p $dir/mod && touch $dir/mod/file && chmod -R a-w $dir'
  for spares in 0 2; do
    config '[worktree]' "spares = $spares" 'caches = ["cache"]' "setup = 'dir=made; $fill'"
    cut_one
    (cd "$WT" && dir=cache sh -c "$fill" && dir=loose sh -c "$fill")
    run ! unprivileged rm "$WT/cache/mod/file"

    run -0 --separate-stderr unprivileged wt-drop "${WT##*/}"

    assert_record '.drop.trashed == ["loose"]'
    [[ ! -e $WT ]]
  done
  config ''
  ticket-add 'Next' | unprivileged wt-cut
  assert_equal "$(ls "$(wt 3)")" README.md
  chmod -R u+w "$TMP"
}

@test "a worktree with a live agent is not dropped, even by force" {
  cut_one
  background agent-run 1 -- sh -c 'touch "$TMP/ready"; sleep 600'
  eventually test -e "$TMP/ready"

  run -1 --separate-stderr wt-drop --force 1

  assert_record '.halt.code == "busy"'
  [[ -e $WT/README.md ]]
}

@test "commits left on a detached HEAD are salvaged when there is a teardown too" {
  config '[worktree]' 'teardown = "true"'
  commit_file .gitignore '*.log'
  cut_one
  git -C "$WT" switch -q --detach
  commit_in "$WT" stray work
  stray=$(git -C "$WT" rev-parse HEAD)
  git -C "$WT" switch -q billhook/1
  touch "$WT/x.log"

  wt-drop 1

  assert_contains "$(git for-each-ref --contains "$stray")" refs/billhook/salvage/1/
}

@test "a cache's pattern means what it does in .gitignore" {
  config '[worktree]' 'caches = ["**/gen.log", "out/"]'
  commit_file .gitignore $'*.log\nout'
  cut_one
  mkdir -p "$WT/p/q" "$WT/p/out"
  touch "$WT"/{gen.log,p/gen.log,p/q/gen.log,p/out/x,mine.log}
  assert_json "$(wt-drop 1)" '.drop.trashed == ["mine.log"]'
}
