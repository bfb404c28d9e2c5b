#!/usr/bin/env bats
# Dropped checkouts that the next cut uses again.
# shellcheck disable=SC2016,SC2154 # Scripts are quoted for another shell; `run` sets stderr.

load helper
load worktree

spares() { find "$REPO.wt/.spares" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l; }

# contents DIR: every name, kind, mode and content, git's link aside.
contents() { (cd "$1" && find . ! -path ./.git -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort); }

assert_like_fresh() {
  git worktree add -q --detach "$TMP/fresh" main
  assert_equal "$(contents "$WT")" "$(contents "$TMP/fresh")"
  assert_equal "$(git -C "$WT" ls-files -v --stage)" "$(git -C "$TMP/fresh" ls-files -v --stage)"
}

@test "a cut from a spare writes only the files that differ" {
  commit_file same 1
  worked 'echo edit >README.md'
  before=$(stat -c '%i %y' "$(wt 1)/same")
  wt-drop 1
  assert_equal "$(git worktree list | wc -l)" 1

  cut_one

  assert_ticket 2 '.wt.plan == "spare"'
  assert_equal "$(stat -c '%i %y' "$WT/same")" "$before"
  assert_equal "$(spares)" 0
}

@test "no file, ref, reflog or setting of the last ticket shows in the next" {
  commit_file .gitignore '*.log' && commit_file src/gone 1 && commit_file tool 1
  git config extensions.worktreeConfig true
  config '[worktree]' 'setup = "touch made; echo made >>README.md"'
  worked 'rm src/gone; chmod +x tool; mkdir -p empty deep/er; touch deep/er/new run.log; ln -s tool link
          git config --worktree last.ticket 1; git update-ref refs/worktree/mark HEAD'
  wt-drop 1
  config ''
  commit_file later 1

  cut_one

  assert_ticket 2 '.wt.plan == "spare"'
  assert_like_fresh
  run ! git -C "$WT" config last.ticket
  run ! git -C "$WT" rev-parse --verify refs/worktree/mark
  refute_contains "$(git -C "$WT" reflog)" 'Some work'
}

@test "index marks, read-only folders and a repository in a tracked folder do not reach the next ticket" {
  commit_file src/a 1
  cut_one && git -C "$WT" update-index --assume-unchanged src/a
  cut_one && chmod a-w "$WT/src"
  cut_one && git init -q "$WT/src"
  cut_one && git -C "$WT" sparse-checkout set nothing
  wt-drop --force 1 2 3 4

  cut_one

  assert_like_fresh
  assert_equal "$(spares)" 0
}

@test "what git takes for unchanged does not reach the next ticket: filtered content, modes and pipes" {
  git config filter.strip.clean 'grep -v output'
  commit_file .gitattributes '*.nb filter=strip' && commit_file src/notes.nb code
  worked 'echo output >>src/notes.nb; chmod 600 README.md; mkfifo src/pipe; touch new'
  wt-drop 1

  cut_one

  assert_ticket 2 '.wt.plan == "spare"'
  assert_like_fresh
}

@test "a change of attributes reaches files whose content is the same" {
  cut_one
  wt-drop 1
  commit_file .gitattributes '*.md text eol=crlf'

  cut_one

  assert_like_fresh
}

@test "a spare whose commits have been pruned still gives a right checkout" {
  worked 'echo edit >README.md; touch new'
  wt-drop 1
  git branch -qD billhook/1
  forget_unreachable

  cut_one

  assert_like_fresh
}

@test "Python's byte code passes to no other checkout, even as a declared cache" {
  commit_file .gitignore __pycache__
  config '[worktree]' 'caches = ["__pycache__", "*.py[co]", ".pytest_cache"]'
  worked 'mkdir -p tests/__pycache__ .pytest_cache; touch tests/__pycache__/n.pyc tests/old.pyc .pytest_cache/kept new'
  wt-drop 1

  assert_json "$(ticket-add Two | wt-cut)" '.wt.plan == "spare"'

  assert_equal "$(git -C "$(wt 2)" ls-files --others)" .pytest_cache/kept
}

@test "declared caches pass to the next ticket, and are neither committed nor salvaged" {
  commit_file .gitignore node_modules
  config '[worktree]' 'caches = ["node_modules", "out/cache"]'
  worked 'mkdir -p web/node_modules out/cache; touch web/node_modules/dep out/cache/object new'
  assert_equal "$(files_changed 1)" new
  wt-drop 1

  cut_one

  assert_equal "$(git -C "$WT" ls-files --others | xargs)" 'out/cache/object web/node_modules/dep'
  assert_equal "$(wt-salvage)" ''
}

@test "no more spares are kept than the limit, and a sweep applies a lower one" {
  cut_one && cut_one && cut_one && cut_one

  wt-drop 1 2 3
  assert_equal "$(spares)" 2
  config '[worktree]' 'spares = 0'
  billhook sweep
  wt-drop 4

  assert_equal "$(spares)" 0
  assert_equal "$(find "$REPO.wt" -name README.md)" ''
}
