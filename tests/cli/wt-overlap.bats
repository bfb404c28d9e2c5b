#!/usr/bin/env bats
# Which tickets meet, and whether they conflict, held against git merge-tree.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

setup() {
  common_setup
  mkdir dir
  seq 1 40 >text && seq 101 140 >dir/a && seq 201 240 >dir/b
  { printf '\0\n' && seq 1 40; } >binary
  ln -s text link
  git add . && git commit -qm Files
}

# pair SCRIPT SCRIPT CONFLICTS: two tickets do that. wt-overlap and git both find those conflicts, before and after the
# work is committed.
pair() {
  local ids=() script
  for script in "$1" "$2"; do
    cut_one && (cd "$WT" && sh -ec "$script")
    ids+=("${WT##*/}")
  done
  assert_equal "$(wt-overlap | jq -r '.conflicts | join(" ")')" "$3"
  wt-commit "${ids[@]}" >/dev/null
  assert_equal "$(wt-overlap | jq -r '.conflicts | join(" ")')" "$3"
  run git merge-tree --write-tree --name-only --no-messages "${ids[@]/#/billhook/}"
  assert_equal "$status" $((${#3} > 0))
  assert_equal "$(sed '1d; s/~.*//' <<<"$output" | sort -u | xargs)" "$3"
  ticket-set --status dropped "${ids[@]}" >/dev/null
}

@test "pairs that share a file are listed, with the conflicts that uncommitted edits would make" {
  worked 'sed -i 1s/$/x/ text' && worked 'sed -i 40s/$/y/ text' && worked 'touch apart' && cut_one
  sed -i '1s/$/z/' "$WT/text"

  run -0 --separate-stderr wt-overlap

  assert_records 'map([.id, .other, .files, .conflicts]) ==
    [["1", "2", ["text"], []], ["1", "4", ["text"], ["text"]], ["2", "4", ["text"], []]]'
  assert_json "$(wt-overlap --conflicts)" '.id == "1" and .other == "4"'
  assert_equal "$(wt-overlap 3)" ''
  assert_equal "$(git -C "$WT" status --short)" ' M text'
}

@test "what the base gained between two cuts is neither ticket's" {
  worked 'sed -i 1s/$/x/ text; echo mine >README.md'
  commit_file README.md theirs
  worked 'sed -i 40s/$/y/ text'

  assert_json "$(wt-overlap)" '.files == ["text"] and .conflicts == []'
}

@test "edits, additions and deletions agree with git" {
  pair 'sed -i 10s/$/x/ text' 'sed -i 11s/$/y/ text' text
  pair 'sed -i 10s/$/x/ text' 'sed -i 12s/$/y/ text' ''
  pair 'echo one >new' 'echo two >new' new
  pair 'rm text' 'echo more >>text' text
}

@test "renames agree with git" {
  pair 'mv text moved; sed -i 1s/$/x/ moved' 'echo more >>text' ''
  pair 'mv text moved; sed -i 1s/$/x/ moved' 'sed -i 1s/$/y/ text' moved
  pair 'mv text one' 'mv text two' 'one text two'
  pair 'mv text moved' 'rm text' moved
}

@test "renamed folders agree with git" {
  pair 'mv dir moved' 'echo new >dir/new' moved/new
  pair 'mv dir moved' 'echo more >>dir/a' ''
  pair 'rm -r dir; touch other' 'echo new >dir/new' ''
}

@test "a file against a folder agrees with git" {
  pair 'echo file >new' 'mkdir new; echo inner >new/inner' new
  pair 'rm -r dir; echo file >dir' 'echo new >dir/new' dir
}

@test "binary files, links and modes agree with git" {
  pair 'sed -i 2s/$/x/ binary' 'sed -i 40s/$/y/ binary' binary
  pair 'chmod +x binary text' 'echo more | tee -a binary >>text' ''
  pair 'echo same >new; chmod +x new' 'echo same >new' new
  pair 'ln -sf one link' 'ln -sf two link' link
  pair 'ln -sf binary text' 'echo more >>text' text
}

@test "merge attributes agree with git" {
  commit_file .gitattributes $'text merge=union\ndir/a binary'

  pair 'echo one >>text' 'echo two >>text' ''
  pair 'sed -i 1s/$/x/ dir/a' 'sed -i 40s/$/y/ dir/a' dir/a
}

@test "with SHA-256 the shared files are known, and conflicts are null with the reason" {
  new_repo "$TMP/sha256" --object-format=sha256 && cd "$TMP/sha256"
  worked 'echo one >README.md' && worked 'echo two >README.md'

  assert_json "$(wt-overlap)" '.files == ["README.md"] and .conflicts == null and (.reason | contains("libgit2"))'
}
