#!/usr/bin/env bats
# The private git that an agent has, and what is taken over from it.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # Quoted scripts run later, and `run` sets output and stderr.
load helper
load landing
load worktree
load sandbox

ADD='add() { echo "$1" >"$1"; git add "$1"; git commit -qm "Add $1" ${2:+-m "$2"}; }; set -e'

subjects() { git log --reverse --no-merges --format=%s main..billhook/1 | paste -sd,; }
salvaged() { git log --format=%s --glob='refs/billhook/salvage/1/*'; }
is_inside() { [[ -e $(wt 1)/waiting ]]; }

@test "an agent's commits reach its branch with their messages, amended and rebased as it left them" {
  cut_one && commit_file theirs 1
  boxed "$ADD; add one Because; add two; git commit -q --amend -m 'Add the second'; git rebase -q main"

  run -0 --separate-stderr agent-run 1

  assert_equal "$(subjects)" 'Add one,Add the second'
  assert_equal "$(git log -1 --format=%b billhook/1~)" Because
  assert_equal "$(sha billhook/1~2)" "$(sha main)"
  assert_equal "$(git -C "$WT" status --short)" ''
  assert_contains "$(salvaged)" 'Add two'
}

@test "an agent merges the base, and only its own change lands as the ticket's" {
  cut_one && commit_file theirs 1
  boxed "$ADD; add one; git merge -q --no-edit main" '[gate]' 'run = "test -e one -a -e theirs"'

  agent-run 1 | wt-commit | gate-run | wt-land

  assert_ticket 1 '.status == "done"'
  assert_equal "$(git diff --name-only 'main@{1}' main)" one
}

@test "nothing that an agent does in git reaches the person's refs, stash, hooks, configuration or remote" {
  with_origin
  git branch mine && git tag v1
  echo unsaved >>README.md && git stash -q
  shared() { git for-each-ref refs/heads/m* refs/heads/side refs/tags refs/stash refs/remotes && cat .git/config ~/.gitconfig && ls .git/hooks && git ls-remote origin; }
  before=$(shared)
  boxed "$ADD; add one; set +e; git stash pop; git stash clear; git branch -D mine; git branch -f main; git branch side
    git tag -f v1; git config user.name Agent; git config --global user.name Agent; git push origin HEAD:main
    git push '$TMP/origin.git' HEAD:main; echo false >\$(git rev-parse --git-path hooks)/pre-push; git gc --prune=now; true"

  work | wt-commit

  assert_equal "$(shared)" "$before"
  assert_equal "$(files_changed 1)" one
}

@test "an agent's stash and side branch are salvaged, and are still its own in the next run" {
  boxed "$ADD; git switch -qc side; add aside; git switch -q -; echo half >>README.md; git stash -q; git pack-refs --all"
  work | handoff
  forget_unreachable
  assert_contains "$(salvaged)" 'Add aside'
  assert_contains "$(git log -p -m --glob='refs/billhook/salvage/1/*')" '+half'
  assert_equal "$(git stash list)" ''

  boxed 'git merge -q side && git stash pop -q'
  agent-run 1 | wt-commit

  assert_equal "$(files_changed 1)" 'README.md aside'
}

@test "commits on a branch that the agent made are the ticket's" {
  boxed "$ADD; git switch -qc fix; add one"
  work | wt-commit
  assert_equal "$(subjects)" 'Add one'
  run ! has_branch fix
}

@test "the commits of a run that is killed reach the branch, whether or not its keeper lives" {
  boxed "$ADD; add \$(git rev-list --count HEAD); touch waiting; sleep 600"
  cut_one
  for keeper in lives dies; do
    rm -f "$WT/waiting"
    background agent-run 1
    eventually is_inside
    kept=$(sql 'SELECT keeper FROM claims' | cut -d' ' -f3)
    [[ $keeper == lives ]] || { kill -STOP "$PID" && kill -KILL "$kept"; }
    kill -KILL "$PID"
    eventually is_gone "$kept"
    [[ $keeper == dies ]] || assert_equal "$(subjects)" 'Add 1'
    billhook sweep
  done

  assert_equal "$(subjects)" 'Add 1,Add 2'
}

@test "an agent mixes its own git with Billhook's commands" {
  boxed "$ADD; add one; echo two >two; wt-commit . | gate-run; test -z \"\$(git status --short)\"; add three" \
    '[gate]' 'run = "git ls-files --error-unmatch one two"'
  run -0 --separate-stderr work
  assert_equal "$(subjects)" 'Add one,Work,Add three'
}

@test "what a gate does in git is discarded" {
  boxed 'touch new' '[gate]' 'run = "git commit --allow-empty -m Gate && git tag made"'
  work | wt-commit | gate-run | wt-land
  assert_equal "$(git log --format=%s --all | sort -u | paste -sd,) $(git tag)" 'Start,Work '
}

@test "the person's hooks judge the agent's own commits and messages, until they pass" {
  hook pre-commit '! git diff --cached | grep -q "^+bad"'
  hook commit-msg '! grep -qi wip "$1"'
  boxed "$ADD; add bad; add good"
  work | handoff >/dev/null
  halts hook-failed wt-commit 1
  halts hook-failed wt-commit 1

  boxed 'git rm -q bad; git commit -qm WIP'
  agent-run 1
  halts message-refused wt-commit 1

  boxed 'git commit -q --amend -m "Remove bad"'
  agent-run 1 | wt-commit
  assert_equal "$(files_changed 1)" good
}

@test "commits that the hooks have not passed do not land" {
  hook pre-commit false
  boxed "$ADD; add one" '[gate]' 'run = "true"'
  work | handoff

  halts uncommitted wt-land 1

  assert_equal "$(files_of main)" README.md
}

@test "hooks in the checkout, as husky has them, run the worktree's copy inside" {
  executable .husky/pre-commit 'sh lint'
  commit_file lint true && git add . && git commit -qm Hooks
  git config core.hooksPath .husky
  boxed 'echo "touch $HOME/outside $REPO.made; echo linted >seen" >lint'

  work | wt-commit

  assert_equal "$(files_changed 1) $(<"$(wt 1)/seen")" 'lint linted'
  [[ ! -e $HOME/outside && ! -e $REPO.made && ! -e seen ]]
}

@test "hooks find their helpers and their settings, and still judge after the agent has cleaned them away" {
  commit_file scripts/lint '! git diff --cached | grep -q "^+$(git config lint.word)"'
  git config lint.word bad
  hook pre-commit 'sh "${0%/*}/../../scripts/lint"'
  boxed "$ADD; add good"
  work | wt-commit
  boxed "$ADD; add bad"
  work && halts hook-failed wt-commit 2

  mkdir .husky && mv .git/hooks .husky/_ && echo '*' >.husky/_/.gitignore && git config core.hooksPath .husky/_
  boxed "$ADD; git clean -qfdx; add bad"
  work && halts hook-failed wt-commit 3
  [[ ! -e $(wt 1)/.billhook-git && ! -e $(wt 3)/.husky ]]
}

# bats test_tags=apt:openssh-client
@test "an agent's commits are signed as they are taken over, with a key that it never sees" {
  ssh-keygen -q -t ed25519 -N '' -f "$HOME/key"
  echo "test@example.invalid $(<"$HOME/key.pub")" >"$TMP/signers"
  git config gpg.format ssh && git config user.signingKey "$HOME/key" && git config commit.gpgSign true
  git config gpg.ssh.allowedSignersFile "$TMP/signers"
  boxed "$ADD; test ! -e ~/key; add one Because; add two; touch three"

  work | wt-commit

  assert_equal "$(git log --reverse --format='%G? %s' main..billhook/1 | paste -sd,)" 'G Add one,G Add two,G Work'
  assert_equal "$(git log -1 --format=%b billhook/1~2)" $'Because\n\nAssisted-by: main'
}

@test "a conflict that is laid out is a merge inside too, which the agent can commit itself" {
  boxed 'echo mine >README.md' '[gate]' 'run = "true"'
  work | wt-commit | handoff
  commit_file README.md theirs
  run -1 sh -c 'wt-land 1 | handoff'
  boxed 'git status --short | grep -q "^UU README.md" && echo both >README.md && git commit -qa --no-edit' '[gate]' 'run = "true"'

  wt-cut 1 | agent-run | wt-commit | wt-land

  assert_equal "$(<README.md)" both
}

@test "a rebase that the agent leaves unfinished is there in its next run" {
  cut_one && commit_file README.md theirs
  boxed 'echo mine >README.md; git commit -qam Mine; ! git rebase main'
  agent-run 1
  halts conflict wt-commit 1

  boxed 'echo both >README.md; git add -u; GIT_EDITOR=: git rebase --continue'
  agent-run 1 | wt-commit

  assert_equal "$(subjects) $(git show billhook/1:README.md)" 'Mine both'
}

@test "giving up an agent's unfinished rebase of the base leaves the real base where it is" {
  cut_one && commit_file README.md theirs
  boxed 'echo mine >README.md; git commit -qam Mine; ! git rebase billhook/1 main'
  agent-run 1
  commit_file later 1

  git -C "$WT" rebase --abort

  assert_equal "$(git log -1 --format=%s main)" 'Write later'
}

@test "the project's attributes override the user's own, as they do outside" {
  mkdir -p "$HOME/.config/git" && echo '* text=auto' >"$HOME/.config/git/attributes"
  commit_file .gitattributes '*.eml -text'
  boxed 'printf "a\r\n" | tee mail.eml >plain.txt; git add -A; git commit -qm Both'

  work

  assert_equal "$(git cat-file -s billhook/1:mail.eml) $(git cat-file -s billhook/1:plain.txt)" '3 2'
}

@test "an agent commits in a submodule, and the person's copy of that stays as it was" {
  with_submodule
  boxed "$ADD; (cd lib; add inner); git commit -qam 'Bump lib'"

  work | wt-commit

  assert_equal "$(git -C "$(wt 1)/lib" log -1 --format='%H %s')" "$(sha billhook/1:lib) Add inner"
  assert_equal "$(git -C lib log --all --format=%s)" Start
}

# bats test_tags=apt:git-lfs
@test "an agent commits LFS files as pointers, and their content reaches the repository" {
  git lfs install >/dev/null
  git lfs track '*.bin' && git add .gitattributes && commit_file old.bin 'old content'
  boxed "$ADD; test -z \"\$(git status --short)\"; rm old.bin; git checkout old.bin; grep -q content old.bin; add new.bin" '[gate]' 'run = "true"'

  work | wt-commit | wt-land | wt-drop

  assert_contains "$(git show main:new.bin)" 'oid sha256:'
  assert_equal "$(<new.bin)" new.bin
}

@test "an agent commits git-crypt's files encrypted, and plain text stays out though it turns the filter off" {
  git-crypt init
  commit_file .gitattributes 'private filter=git-crypt diff=git-crypt' && commit_file private hush
  boxed 'test -z "$(git status --short)" && echo more >>private && git commit -qam Mine'
  work | wt-commit
  assert_equal "$(subjects)" Mine

  boxed 'git config --remove-section filter.git-crypt; echo again >>private; git commit -qam Plain'
  agent-run 1 | wt-commit

  assert_equal "$(git cat-file --filters billhook/1:private | xargs)" 'hush more again'
  run ! grep -qa hush <(git cat-file --batch-all-objects --batch)
}

@test "an agent commits in a shallow clone and in a sparse one" {
  commit_file in/a a && commit_file out/b b
  git clone -q --depth 1 "file://$REPO" "$TMP/shallow" && git clone -q --sparse "$REPO" "$TMP/sparse"
  git -C "$TMP/sparse" sparse-checkout set in
  for REPO in "$TMP/shallow" "$TMP/sparse"; do
    cd "$REPO"
    boxed 'git log >/dev/null && test -z "$(git status --short)" && echo more >>in/a && git commit -qam Mine'
    work | wt-commit
    assert_equal "$(subjects) $(files_changed 1)" 'Mine in/a'
  done
}

@test "an agent that wrecks its git loses no file, and harms no one else's" {
  boxed "$ADD; add one; echo two >two; rm -rf \$(git rev-parse --absolute-git-dir)/* || true"
  work | wt-commit
  assert_equal "$(files_changed 1)" 'one two'
  git fsck --no-dangling
}

@test "a person has the same view with wt-exec, and their commits are taken over too" {
  cut_one
  run -0 wt-exec --sandbox 1 -- sh -c "$ADD; test \$PWD = '$REPO'; add mine"
  assert_equal "$(subjects)" 'Add mine'
  [[ ! -e mine ]]
}
