# What the tests of worktrees share.

# cut_one [TICKET-ADD-OPTION...]: add a ticket, cut it and leave it in review, unclaimed. $WT is its worktree.
# shellcheck disable=SC2034 # The tests read it.
cut_one() {
  WT=$(ticket-add "$@" 'Some work' | wt-cut | handoff | jq -er 'select(.halt == null) | .wt.path')
}

# commit_in DIR PATH CONTENT
commit_in() { (cd "$1" && commit_file "$2" "$3"); }

# with_origin: give the repository a remote, and someone else a clone of that, $OTHER.
with_origin() {
  OTHER=$TMP/other
  git clone -q --bare "$REPO" "$TMP/origin.git"
  git remote add origin "$TMP/origin.git" && git fetch -q origin
  git clone -q "$TMP/origin.git" "$OTHER"
}

# hook NAME SCRIPT
hook() {
  printf '#!/bin/sh\n%s\n' "$2" >"$REPO/.git/hooks/$1"
  chmod +x "$REPO/.git/hooks/$1"
}

# with_submodule: commit the submodule lib, with a README.md.
with_submodule() {
  git config --global protocol.file.allow always
  new_repo "$TMP/lib"
  git submodule -q add "$TMP/lib" lib && git commit -qm 'Add lib'
}

# sparse_on_in: commit in/a and out/b, and check out only the first.
sparse_on_in() {
  commit_file in/a a && commit_file out/b b
  git sparse-checkout set in
}

# files_changed ID: what the ticket's branch changes since it left main, on one line.
files_changed() { git diff --name-only --ignore-submodules=none "refs/heads/main...refs/heads/billhook/$1" | xargs; }

has_branch() { git show-ref --verify --quiet "refs/heads/$1"; }

# forget_unreachable: leave only the objects that a ref holds.
forget_unreachable() { git reflog expire --expire=now --expire-unreachable=now --all && git gc -q --prune=now; }

# unprivileged COMMAND...: run it bound by file modes, as an ordinary user is.
unprivileged() {
  if ((EUID == 0)); then
    setpriv --bounding-set=-dac_override,-dac_read_search,-fowner --inh-caps=-all "$@"
  else
    "$@"
  fi
}
