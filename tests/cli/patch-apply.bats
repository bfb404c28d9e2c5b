#!/usr/bin/env bats
load helper
load landing

# Every file with its content, the index and HEAD.
everything() { find . -name .git -prune -o -type f -print0 | sort -z | xargs -0 cksum && git ls-files -s && sha HEAD; }

@test "from a subfolder the whole change arrives, unstaged and unaltered" {
  commit_file sub/file x
  worked 'echo "trailing  " >top; echo y >sub/file; rm README.md'
  git config apply.whitespace fix
  cd "$REPO/sub"
  run -0 --separate-stderr patch-apply 1
  assert_record ".status == \"review\" and (.apply | .applied and .files == 3 and .path == \"$REPO\")"
  cd "$REPO"
  assert_equal "$(git status --porcelain)" $' D README.md\n M sub/file\n?? top'
  assert_equal "$(cat top)" 'trailing  '
}

@test "a person's edits and index are kept, in the same file too, and --reverse gives them back" {
  commit_file list "$(seq 20)"
  worked 'sed -i s/^2$/two/ list; mkdir -p new/deep; echo a >new/deep/a'
  sed -i s/^10$/staged/ list && git add list && sed -i s/^19$/unstaged/ list
  echo mine >untracked
  before=$(everything)
  index=$(git ls-files -s)
  patch-apply 1
  assert_equal "$(grep '[a-z]' list | paste -sd' ')" 'two staged unstaged'
  assert_equal "$(git ls-files -s)" "$index"
  patch-apply --reverse 1
  assert_equal "$(everything)" "$before"
  [[ ! -e new ]]
}

@test "what the base gained stays, and an edit follows a rename" {
  commit_file list "$(seq 20)"
  worked 'mv list renamed'
  commit_file gained x
  echo mine >>list
  patch-apply 1
  [[ -e gained && ! -e list ]]
  assert_equal "$(tail -1 renamed)" mine
}

@test "one conflict keeps the whole change out, until --3way writes it into the file" {
  worked 'echo a >a; echo theirs >README.md'
  echo mine >README.md
  before=$(everything)
  halts does-not-apply patch-apply 1
  assert_one_line README.md --3way
  halts does-not-apply patch-apply --check --3way 1
  assert_equal "$(everything)" "$before"
  halts does-not-apply patch-apply --3way 1
  assert_record '.apply.applied and .apply.conflicts == ["README.md"]'
  assert_equal "$(cut -c1-7 README.md | paste -sd' ')" '<<<<<<< mine ======= theirs >>>>>>>'
  [[ -e a ]]
  assert_ticket 1 '.status == "review"'
}

@test "--3way keeps a person's binary file, and an edited file that the change deletes" {
  printf '\0old' >binary && git add binary && git commit -qm Binary
  worked 'printf "\0theirs" >binary; rm README.md'
  printf '\0mine' >binary
  echo mine >README.md
  before=$(everything)
  halts does-not-apply patch-apply --3way 1
  assert_equal "$(everything)" "$before"
}

@test "--check changes nothing" {
  worked 'echo a >a'
  run -0 --separate-stderr patch-apply --check 1
  assert_record '.apply.applied == false and .apply.files == 1'
  assert_clean
}

@test "applying twice changes nothing more" {
  worked 'echo more >>README.md; echo a >a'
  patch-apply 1
  before=$(everything)
  run -0 --separate-stderr patch-apply 1
  assert_record '.apply.files == 0'
  assert_equal "$(everything)" "$before"
}

@test "--reverse does not remove a file that was edited since" {
  worked 'echo a >a; echo b >b'
  patch-apply 1
  echo mine >>a
  before=$(everything)
  halts does-not-apply patch-apply --reverse 1
  assert_equal "$(everything)" "$before"
}

@test "ignored files, folders and links are never overwritten" {
  worked 'echo a >a; mkdir deps; echo theirs | tee conf cache deps/library'
  printf '%s\n' conf cache deps >>.git/info/exclude
  mkdir "$TMP/shared"
  for obstacle in 'echo mine >conf' 'mkdir cache; echo mine >cache/file' "ln -s $TMP/shared deps"; do
    sh -c "$obstacle"
    before=$(everything)
    halts does-not-apply patch-apply 1
    assert_equal "$(everything)" "$before"
    rm -rf conf cache deps
  done
  assert_equal "$(ls "$TMP/shared")" ''
}

@test "the change goes to the worktree that one stands in" {
  worked 'echo a >a'
  git worktree add -q --detach "$TMP/other"
  patch-apply -C "$TMP/other" 1
  [[ -e $TMP/other/a && ! -e a ]]
}

@test "a sparse checkout gets a change to a file that it leaves out" {
  commit_file outside/file old
  worked 'echo new >outside/file'
  git sparse-checkout set inside
  patch-apply 1
  assert_equal "$(cat outside/file)" new
}

@test "a submodule that the change moves is named, and the rest arrives" {
  mkdir module && git update-index --add --cacheinfo "160000,$(sha HEAD),module" && git commit -qm Module
  worked 'echo a >a'
  git -C "$(wt 1)" update-index --cacheinfo "160000,$(sha HEAD),module"
  git -C "$(wt 1)" commit -qm Bump
  run -0 --separate-stderr patch-apply 1
  assert_one_line 'submodule module'
  [[ -e a ]]
}

@test "a bare repository has nowhere to put it" {
  git clone -q --bare . "$TMP/bare.git"
  cd "$TMP/bare.git"
  worked 'echo a >a'
  run -2 --separate-stderr patch-apply 1
  assert_one_line 'no working files'
}
