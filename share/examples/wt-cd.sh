# shellcheck shell=bash
# wt-cd ID: go to that ticket's worktree, from anywhere in the repository. Source this file in ~/.bashrc or ~/.zshrc.
wt-cd() {
  local dir
  if [ $# -ne 1 ]; then
    echo 'usage: wt-cd ID' >&2
    return 2
  fi
  dir=$(wt-list --path "$1") || return
  if [ ! -d "$dir" ]; then
    echo "wt-cd: $1: it has no worktree; make one with wt-cut $1" >&2
    return 1
  fi
  cd -- "$dir" || return
}
