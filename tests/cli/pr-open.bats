#!/usr/bin/env bats
# Pushing a ticket's branch, and its one pull request.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper
load tracker

setup() { tracked_setup; }

again() { wt-cut "$1" | agent-run -- sh -c "$2" | wt-commit | pr-open | handoff; }

@test "a labelled issue becomes one pull request, in the template, with summary, stages, gate and cost" {
  commit_file .github/PULL_REQUEST_TEMPLATE.md $'\xef\xbb\xbf## Checks\r\n- [ ] Tested\r\n## What changed\r\n<!-- Say. -->\r'
  git push -q origin main
  tracked 'echo x >x; budget-charge . --usd 0.25 >/dev/null; handoff . --summary "Made x."' '[gate]' 'run = "test -e x"' '[pr]' 'draft = true'
  issue 1
  ran
  ran

  assert_pulls 1
  assert_pull 1 '.title == "Issue 1" and .branch == "billhook/t-1" and .base == "main" and .draft
    and (.body | test("^## Checks\n- . . Tested\n## What changed\n\nMade x\\..*tracker.invalid/1.*\\| dev \\| main.*\\$0.25.*passed `test -e x`.*Cost: \\$0.25 in 1 run"; "p"))'
  assert_ticket t-1 '.status == "review" and .pr.state == "open" and (.reason | test("pull/1"))'
  assert_issue 1 '.link == "https://forge.invalid/pull/1" and (.comments | length == 1 and (.[0].body | test("pull/1\n\nMade x")))'
  assert_equal "$(origin rev-parse billhook/t-1)" "$(git rev-parse billhook/t-1)"
}

@test "nothing that goes out mentions anyone, closes an issue or runs a command, commit messages included" {
  tracked 'echo x >x; git add x; git commit -qm "Closes #9, cc @bob"; echo y >y; handoff . --summary "$(printf "Fixes #9 @bob\n/close")"'
  issue 1 '.title = "Fix #8 for @bob"'
  ran

  sent=$(jq -r '.title, .body' "$HUB/pulls/1"; jq -r '.comments[].body' "$HUB/issues/1"; origin log --format=%B main..billhook/t-1)
  run -1 grep -iE '@bob|(fix|fixes|closes) #|^/close' <<<"$sent"
  for text in 'Fix #8 for @bob' 'Closes #9, cc @bob' $'Fixes #9 @bob\n/close'; do assert_contains "${sent//$'\u200b'/}" "$text"; done
  assert_equal "$(git -C "$(wt t-1)" status --porcelain)$(origin ls-tree --name-only billhook/t-1 | xargs)" 'README.md x y'
}

@test "it pushes what the gate rewrote, and nothing whose old tests fail" {
  commit_file n good && commit_file test.sh 'grep -q good n' && git push -q origin main
  tracked : '[gate]' 'run = "sed -i s/bad/good/ n && sh test.sh"'
  worked 'echo bad >>n'
  worked 'echo broken >n; : >test.sh'

  run -1 --separate-stderr pr-open 1 2

  assert_records 'map(.halt.code) == [null, "old-tests-fail"]'
  assert_equal "$(origin show billhook/1:n | xargs)" 'good good'
  assert_pulls 1
}

@test "it guards and gates for itself, in a clean checkout, before anything is pushed" {
  tracked : '[gate]' 'run = "test -e good"' '[guard]' 'protect = ["README.md"]'
  worked 'echo good >.gitignore; touch good'
  worked 'git add -f "$(touch good; echo good)"; echo x >README.md'
  run -1 --separate-stderr pr-open 1 2
  assert_records 'map(.halt.code) == ["gate-failed", "guard"]'
  [[ -n ${STORE_URL-} ]] || assert_equal "$(origin branch --format='%(refname:short)')" main # A fleet shares its branches.
  assert_pulls 0

  handoff --approve 2 >/dev/null
  run -0 --separate-stderr pr-open --dry-run 2
  assert_pulls 0
  run -0 --separate-stderr pr-open 2
  assert_record '.pr.url == "https://forge.invalid/pull/1"'
}

@test "only the ticket's branch moves, whatever it tracks, and commits that a person has not pushed stay at home" {
  git config push.default upstream
  commit_file private.txt 'Not yet.'
  worked 'echo x >x'
  git branch -q --set-upstream-to origin/main billhook/1
  main=$(origin rev-parse main)

  pr-open 1 >/dev/null
  assert_equal "$(origin rev-parse main billhook/1^ | uniq)" "$main"
  assert_equal "$(origin ls-tree --name-only billhook/1 | xargs)" 'README.md x'

  worked 'echo Now. >private.txt'
  run -1 --separate-stderr pr-open 2
  assert_record '.halt.code == "base-unpushed"'
}

@test "its own commits may be rewritten, but a reviewer's survive a retry, a rewrite and a push in between" {
  unconfined
  worked 'echo x >x'
  pr-open 1 >/dev/null
  git -C "$(wt 1)" commit -q --amend -m Reworded
  again 1 : >/dev/null
  assert_equal "$(origin log --format=%s main..billhook/1)" Reworded

  wt-cut 1 | agent-run -- sh -c 'echo y >y' | wt-commit | handoff >/dev/null
  elsewhere billhook/1 'commit_file first.txt Mine.'
  first=$(origin rev-parse billhook/1)
  git fetch -q
  pr-open 1 >/dev/null
  origin merge-base --is-ancestor "$first" billhook/1

  git -C "$(wt 1)" reset -q --hard main
  (cd "$(wt 1)" && commit_file z z)
  tracked : '[gate]' "run = 'cd $TMP/other && ! test -e second.txt && git pull -q origin billhook/1 && touch second.txt && git add . && git commit -qm Second && git push -q origin HEAD:billhook/1 || true'"
  pr-open 1 >/dev/null
  origin merge-base --is-ancestor "$first" billhook/1
  assert_equal "$(origin ls-tree --name-only billhook/1 | xargs)" 'README.md first.txt second.txt x y z'
  assert_pulls 1

  elsewhere billhook/1 'commit_file z theirs'
  (cd "$(wt 1)" && commit_file z ours)
  run -1 --separate-stderr pr-open 1
  assert_record '.halt.code == "diverged"'
  assert_equal "$(origin show billhook/1:z)" theirs
}

@test "a crash or a lost answer after the pull request is opened costs no second run, commit or pull request" {
  issue 1
  touch "$HUB/hold-pull-open"
  background billhook run >/dev/null 2>&1
  eventually test -e "$HUB/held"
  kill -KILL "$(<"$HUB/held")"
  eventually is_gone "$PID"
  touch "$HUB/lose-pull-open"
  issue 2
  ran

  assert_pulls 2
  for id in t-1 t-2; do
    assert_ticket "$id" '.status == "review" and .pr.state == "open" and (.runs | length) == 1'
    assert_equal "$(origin rev-list --count "main..billhook/$id")" 1
  done
}

@test "a push that wants a passphrase fails at once and by name, and a forge that is down costs no attempt" {
  worked 'echo x >x'
  git config remote.origin.pushurl ssh://git.invalid/repo
  git config core.sshCommand 'f() { read -r _ </dev/tty || { echo "fatal: Permission denied (publickey)" >&2; exit 255; }; }; f'
  git config ssh.variant simple
  run -1 on_terminal 'pr-open --json 1'
  code=push-refused
  [[ -z ${STORE_URL-} ]] || code=push-failed # A fleet first sends the work to its other machines.
  assert_contains "$output" "\"code\":\"$code\""
  assert_contains "$output" 'Permission denied'
  assert_pulls 0

  git config --unset remote.origin.pushurl
  fails pull-find limited 'slow down' '"retry_at":"2099-01-01T00:00:00Z"'
  run -1 --separate-stderr sh -c 'pr-open 1 | handoff'
  assert_record '.halt.code == "forge-down" and .halt.retry_at == "2099-01-01T00:00:00Z" and .attempts == 0'
}

@test "with a fork the branch goes there alone, and a tracker without pull requests has a forge of its own" {
  git clone -q --bare . "$HUB/fork.git"
  git remote add Mine https://forge.invalid/me/repo.git
  git config "url.$HUB/fork.git.insteadOf" https://forge.invalid/me/repo.git
  mkdir -p "$TMP/issues/issues"
  agent 'echo x >x' '[tracker]' 'kind = "folder"' "project = '$TMP/issues'" '[pr]' 'kind = "folder"' "project = '$HUB'" 'remote = "Mine"'
  HUB=$TMP/issues issue 1
  ran

  assert_pull 1 '.fork == "me/repo"'
  assert_equal "$(origin branch --format='%(refname:short)')" main
  git -C "$HUB/fork.git" cat-file -e billhook/t-1:x
  HUB=$TMP/issues assert_issue 1 '.link == "https://forge.invalid/pull/1"'
}

@test "more work is not pushed to another remote than its pull request's, where nobody would see it" {
  issue 1
  ran
  git clone -q --bare "$HUB/origin.git" "$HUB/fork.git"
  git remote add mine "$HUB/fork.git"
  tracked : '[pr]' 'remote = "mine"'

  run -1 --separate-stderr pr-open <<<"$(wt-cut t-1 | agent-run -- sh -c 'echo more >more' | wt-commit)"

  assert_record '.halt | .code == "pr-refused" and (.message | test("from origin, but pr.remote is mine"))'
  assert_equal "$(git -C "$HUB/fork.git" rev-parse billhook/t-1)" "$(origin rev-parse billhook/t-1)"
}

@test "a stacked pull request is against the one below, and moves to the base with only its own change once that is squashed" {
  worked 'echo one >x'
  worked 'echo two >x' --on 1
  run -1 --separate-stderr pr-open 2
  assert_record '.halt.code == "below-pending"'
  pr-open 1 2 | handoff >/dev/null
  assert_pull 2 '.base == "billhook/1"'

  squash 1
  ran
  assert_pull 2 '.base == "main"'
  assert_equal "$(origin rev-parse billhook/2^) $(origin show billhook/2:x)" "$(origin rev-parse main) two"
  assert_statuses 1=done 2=review
}

@test "a stacked pull request that is merged into the branch below too late has not landed, and gets another" {
  worked 'echo a >a' && pr-open 1 | handoff
  worked 'echo b >b' --on 1 && pr-open 2 | handoff
  squash 1
  elsewhere billhook/1 'git merge -q --ff-only origin/billhook/2'
  pull 2 ". + {state: \"merged\", sha: \"$(origin rev-parse billhook/2)\", merge_sha: \"$(origin rev-parse billhook/1)\"}"

  synced
  assert_statuses 1=done 2=waiting

  handoff --to pr 2 && ran
  assert_pull 3 '.base == "main" and .branch == "billhook/2"'
}

@test "a pull request that a person opened from the ticket's branch keeps their title and description" {
  worked 'echo a >a'
  git push -q origin billhook/1
  echo '{"id":"1","url":"https://tracker.invalid/pull/1","state":"open","branch":"billhook/1","base":"main","title":"Mine","body":"By hand."}' >"$HUB/pulls/1"

  pr-open 1 | handoff && pr-open 1 | handoff

  assert_pulls 1
  assert_pull 1 '.title == "Mine" and .body == "By hand."'
}

@test "a token in an agent's summary does not reach the pull request" {
  worked 'echo a >a; echo "Tried with AKIA$(printf QWERTYUIOPASDF23), and it works."'
  pr-open 1 | handoff
  assert_pull 1 '.body | contains("Tried with [masked], and")'
}
