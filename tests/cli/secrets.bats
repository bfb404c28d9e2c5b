#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes run later, and `run` sets stderr.
load helper
load guard

setup() {
  common_setup
  export GITHUB_TOKEN=tracker-word-1 STORE_URL='store"word\2' MODEL_KEY=model-word-3
  SECRETS=$'[secrets]\nwithhold = ["STORE_URL"]\nmask = ["MODEL_KEY"]'
  printf %s "$GITHUB_TOKEN" >"$TMP/planted"
  mkdir "$TMP/seen"
}

# spy FILE NAME: a program that adds its environment to $TMP/seen/NAME.
spy() {
  printf '#!/bin/sh\nenv >>"%s"\n' "$TMP/seen/$2" >"$1"
  chmod +x "$1"
}

# blind NAME...: each ran, and with no withheld secret.
blind() {
  for name; do grep -q MODEL_KEY "$TMP/seen/$name" || fail "$name never ran" || return; done
  assert_equal "$(grep -rlE 'tracker-word|STORE_URL' "$TMP/seen" || :)" ''
}

@test "no agent, set-up, gate, guard command or hook gets a withheld secret, from cut to landing" {
  for name in agent setup teardown gate check guard hook; do spy "$TMP/$name" "$name"; done
  for name in post-checkout pre-commit post-commit reference-transaction; do spy ".git/hooks/$name" "$name"; done
  agent '"$TMP/agent"; touch new' "$SECRETS" '[worktree]' "setup = '$TMP/setup'" "teardown = '$TMP/teardown'" \
    '[gate]' "run = '$TMP/gate'" '[guard]' "run = '$TMP/guard'" '[hook]' "any = '$TMP/hook'"
  ticket-add --check "$TMP/check" Work

  billhook run
  handoff --to land 1
  billhook run

  assert_ticket 1 '.status == "done"'
  blind agent setup teardown gate check guard hook post-checkout pre-commit post-commit reference-transaction
}

@test "hooks and a file monitor that an agent installs never get the secrets, which the push itself has" {
  STORE_URL='' unconfined
  git init -q --bare "$TMP/origin"
  git remote add origin "$TMP/origin"
  git push -qu origin main
  printf '#!/bin/sh\necho "$GITHUB_TOKEN" >"$TMP/pushed-with"\n' >"$TMP/origin/hooks/pre-receive"
  chmod +x "$TMP/origin/hooks/pre-receive"
  mkdir "$TMP/hooks"
  for name in pre-commit pre-push reference-transaction post-index-change post-merge; do spy "$TMP/hooks/$name" "$name"; done
  spy "$TMP/monitor" monitor
  echo false >>"$TMP/monitor"
  agent 'cp "$TMP"/hooks/* "$REPO/.git/hooks"; git config core.fsmonitor "$TMP/monitor"; touch new' \
    "$SECRETS" '[gate]' 'run = "true"' '[land]' 'push = true'
  ticket-add Work

  billhook run
  handoff --to land 1
  billhook run
  billhook sweep
  billhook status

  blind pre-commit pre-push reference-transaction monitor
  assert_equal "$(<"$TMP/pushed-with")" "$GITHUB_TOKEN"
}

@test "a secret that an agent prints in two writes is masked in the log and the record" {
  agent 'env; touch new; printf "one model-"; sleep 0.2; printf "word-3\n"; echo "$MODEL_KEY" >&2
    printf "%s\n" "store\"word\\2"; printf "two tracker"; sleep 0.2; printf %s -word-1' "$SECRETS"
  ticket-add Work

  run -0 --separate-stderr billhook run

  assert_record '.agent.summary == "two [masked]"'
  assert_contains "$(agent-tail 1)" 'one [masked]'
  for word in tracker-word model-word 'word\2' 'word\\2'; do nowhere "$word"; done
}

@test "a secret is masked where a long line is cut short" {
  agent 'for n in $(seq 285 299) $(seq 16370 16383) 290; do printf "%${n}s%s and so on\n" x "$MODEL_KEY" | tr " " .; done; false' "$SECRETS"
  run -1 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run | handoff'
  nowhere xmode
}

@test "what a failing engine says of a secret is masked" {
  mkdir "$TMP/bin"
  printf '#!/bin/sh\n[ "$1" = --check ] || { echo "bad key $MODEL_KEY" >&2; exit 1; }\n' >"$TMP/bin/billhook-engine-broken"
  chmod +x "$TMP/bin/billhook-engine-broken"
  config "$SECRETS" '[agent.broken]'
  PATH=$TMP/bin:$PATH run -1 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run --agent broken | handoff'
  assert_said 'bad key [masked]'
  nowhere model-word
}

@test "what set-up and a gate print is masked in logs, evidence and the next prompt" {
  echo 'cat "$TMP/planted"; echo " $MODEL_KEY" >&2; exit $1' >"$TMP/tell"
  agent 'touch new' "$SECRETS" '[worktree]' "setup = 'sh $TMP/tell 0'" '[gate]' "run = 'sh $TMP/tell 1'"

  run -1 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run | wt-commit | gate-run | handoff'

  assert_record '.halt.code == "gate-failed"'
  assert_contains "$(agent-prompt 1)" '[masked] [masked]'
  nowhere tracker-word
  nowhere model-word
}

@test "a secret is masked in a person's note, a rejection and an agent's note" {
  config "$SECRETS"
  worked 'touch new; ticket-note -m "I have $MODEL_KEY" .'
  run -0 --separate-stderr ticket-note -m "Use $GITHUB_TOKEN" 1
  nowhere tracker-word
  run --separate-stderr handoff --reject "It prints $GITHUB_TOKEN" 1

  for note in 'I have' Use 'It prints'; do assert_contains "$(ticket-show 1)" "$note [masked]"; done
  nowhere tracker-word
  nowhere model-word
}

@test "a secret is masked in an agent's question, its rejection and its rewrite of the ticket" {
  agent 'ticket-set -m "Use $MODEL_KEY" .; handoff --question "Is $MODEL_KEY right?" --choice "$MODEL_KEY" --choice No .' "$SECRETS"
  run -1 --separate-stderr sh -c 'ticket-add --role triage Ask | wt-cut | agent-run | handoff'
  assert_ticket 1 '.body == "Use [masked]" and (.reason | startswith("Is [masked] right? (1) [masked]"))'
  nowhere model-word

  worked 'touch new'
  agent 'handoff --reject "It prints $MODEL_KEY" .' "$SECRETS"
  handoff --to qa 2
  run --separate-stderr sh -c 'wt-cut 2 | agent-run | handoff'
  assert_contains "$(ticket-show 2)" 'It prints [masked]'
  nowhere model-word
}

@test "a value too short to be a secret is withheld and not masked" {
  agent 'echo "[$GITHUB_TOKEN] none"'
  GITHUB_TOKEN=none run -0 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run'
  assert_record '.agent.summary == "[] none"'
}
@test "what a commit hook says when it refuses is masked" {
  printf '#!/bin/sh\ncat "$TMP/planted"; false\n' >.git/hooks/pre-commit
  chmod +x .git/hooks/pre-commit
  run -1 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run -- touch new | wt-commit | handoff'
  assert_said 'refused: [masked]'
  nowhere tracker-word
}
