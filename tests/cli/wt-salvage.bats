#!/usr/bin/env bats
# Each kind of work comes back after a forced drop and the most thorough gc.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

setup() {
  common_setup
  commit_file .gitignore '*.local' && commit_file src/a a && commit_file src/b b
  cut_one
}

drop_and_restore() {
  wt-drop --force 1 && [[ ! -e $WT ]] && forget_unreachable && wt-restore 1
}

# state: HEAD, the index, and every file's kind, mode and content.
state() (
  cd "$WT" && git rev-parse HEAD && git branch --show-current && git ls-files --stage &&
    find . ! -path ./.git -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort
)

assert_comes_back() {
  local before
  before=$(state)
  drop_and_restore
  assert_equal "$(state)" "$before"
}

@test "commits on a detached HEAD, edits and untracked files come back, and the branch stays where it was" {
  commit_in "$WT" on-branch 1
  git -C "$WT" switch -q --detach HEAD~ && commit_in "$WT" detached 1
  echo edit >"$WT/README.md" && echo new >"$WT/new"

  assert_comes_back

  assert_equal "$(files_changed 1)" on-branch
}

@test "the index and the files each come back as they were" {
  echo staged | tee "$WT/src/a" "$WT/src/b" "$WT/only-staged"
  git -C "$WT" add -A && git -C "$WT" rm -q --cached README.md
  echo later >"$WT/src/a" && echo b >"$WT/src/b" && rm "$WT/only-staged"

  assert_comes_back
}

@test "deletions, modes, links, binary content and odd names come back" {
  rm -r "$WT/src" && ln -s nowhere "$WT/src" && chmod +x "$WT/README.md"
  printf '\0\377\r\n' | tee "$WT/"$'new\nline' "$WT/-rf" "$WT/*" "$WT/"$'\xe9' >/dev/null

  assert_comes_back
}

@test "a file comes back byte for byte, though git would convert it" {
  commit_in "$WT" .gitattributes $'*.txt text\n*.nb filter=strip'
  git config filter.strip.clean 'grep -v output'
  printf 'one\r\ntwo\r\n' >"$WT/new.txt"
  printf 'code\noutput\n' >"$WT/new.nb"

  assert_comes_back
}

@test "hidden edits come back" {
  git -C "$WT" update-index --assume-unchanged src/a && git -C "$WT" update-index --skip-worktree src/b
  echo edit | tee "$WT/src/a" "$WT/src/b"

  assert_comes_back
}

@test "new ignored files and edited copies come back" {
  echo original >env.local
  config '[worktree]' 'copy = ["env.local"]'
  wt-cut 1
  echo edited >"$WT/env.local"
  mkdir "$WT/data.local" && echo rows | tee "$WT/data.local/db" "$WT/src/notes.local"

  assert_comes_back
}

@test "nested repositories come back with their history: new, empty, added as a pointer, or in a tracked folder" {
  new_repo "$WT/inner" && echo edit >"$WT/inner/README.md"
  git init -q "$WT/empty" && echo new >"$WT/empty/file"
  new_repo "$WT/pointer" && git -C "$WT" add pointer
  new_repo "$WT/src"

  assert_comes_back
}

@test "the commits and the half-resolved files of an unfinished rebase come back" {
  commit_file README.md theirs && commit_in "$WT" README.md ours
  run ! git -C "$WT" rebase main
  echo 'half resolved' >>"$WT/README.md"
  before=$(cat "$WT/README.md")

  drop_and_restore

  assert_equal "$(cat "$WT/README.md")" "$before"
  assert_equal "$(git show billhook/1:README.md)" ours
}

@test "the detached commit of a worktree whose folder was deleted comes back" {
  git -C "$WT" switch -q --detach && commit_in "$WT" detached 1
  rm -rf "$WT"

  drop_and_restore

  assert_equal "$(git -C "$WT" log -1 --format=%s)" 'Write detached'
}

@test "what was staged in a deleted worktree comes back, though a merge was in conflict there" {
  commit_in "$WT" README.md ours && commit_file README.md theirs
  run -1 git -C "$WT" merge main
  echo work >"$WT/staged" && git -C "$WT" add staged
  rm -rf "$WT"

  drop_and_restore

  assert_equal "$(cat "$WT/README.md" "$WT/staged")" $'ours\nwork'
}

@test "unpacking runs no hook that the work holds" {
  git config core.hooksPath .githooks
  mkdir "$WT/.githooks"
  for name in post-checkout post-index-change; do install <(printf '#!/bin/sh\ntouch "$TMP/ran"\n') "$WT/.githooks/$name"; done
  git -C "$WT" -c core.hooksPath=/dev/null add .githooks && git -C "$WT" -c core.hooksPath=/dev/null commit -qm Hooks
  touch "$WT/more" && wt-drop --force 1

  wt-restore --to "$TMP/look" 1

  [[ -x $TMP/look/.githooks/post-checkout && ! -e $TMP/ran ]]
}

@test "restoring salvages what it displaces, which can be restored in turn" {
  echo first >"$WT/work" && echo first >"$WT/notes.local"
  wt-cut --restart 1
  commit_in "$WT" committed 1 && echo second | tee "$WT/work" "$WT/notes.local" "$WT/more"
  second=$(state)

  run -0 --separate-stderr wt-restore 1

  assert_record '.restore | .number == 1 and .displaced == 2'
  assert_equal "$(cat "$WT/work" "$WT/notes.local")" $'first\nfirst'
  [[ ! -e $WT/more && ! -e $WT/committed ]]
  forget_unreachable
  wt-restore --number 2 1
  assert_equal "$(state)" "$second"
}

@test "work can be unpacked in a folder of one's own, for a closed ticket too" {
  echo work | tee "$WT/new" "$WT/notes.local"
  wt-drop --force 1
  ticket-set --status dropped 1

  wt-restore --to "$TMP/look" 1

  assert_equal "$(cat "$TMP/look/new" "$TMP/look/notes.local")" $'work\nwork'
  assert_ticket 1 '.status == "dropped" and .wt == null'
  run -2 --separate-stderr wt-restore --to "$TMP/look" 1
  assert_one_line exists
}

@test "the list says what was saved, why, and until when, without the store" {
  touch "$WT/new"
  wt-cut --restart 1
  touch "$WT/notes.local"
  wt-drop 1
  rm "$STATE"/store.sqlite*

  run -0 --separate-stderr wt-salvage

  assert_records "map([.id, .number, .reason, .ref, .trash]) == [
    [\"1\", 1, \"wt-cut --restart\", \"refs/billhook/salvage/1/1\", null], [\"1\", 2, \"wt-drop\", null, \"$STATE/trash/1/2\"]]"
  assert_records 'all((.expires[:10] + "T00:00:00Z" | fromdate) - (.at[:10] + "T00:00:00Z" | fromdate) == 90 * 86400)'
}

@test "restoring what was never saved halts and changes nothing" {
  touch "$WT/new"

  run -1 --separate-stderr wt-restore --number 5 1

  assert_record '.halt.code == "no-salvage"'
  [[ -e $WT/new ]]
}
