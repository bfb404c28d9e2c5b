#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
load helper
load queue

# proposes GATE SETUP FILE=CONTENT...
proposes() {
  git clean -qfdx
  for file in "${@:3}"; do printf '%b\n' "${file#*=}" >"${file%%=*}"; done
  assert_equal "$(billhook init | jq -r '"\(.gate), \(.setup)"')" "$1, $2"
  ticket-list
}

finding() { billhook doctor | jq -r --arg check "$1" 'select(.check == $check) | "\(.level): \(.message)"'; }

@test "init proposes the test and set-up commands from the project's files" {
  node='package.json={"scripts":{"test":"jest"}}'
  proposes null null
  proposes 'npm test' 'npm ci' "$node" package-lock.json=
  proposes 'pnpm test' 'pnpm install --frozen-lockfile' "$node" pnpm-lock.yaml=
  proposes null 'npm ci' 'package.json={broken' package-lock.json=
  proposes 'cargo test' null Cargo.toml=
  proposes 'go test ./...' null go.mod=
  proposes 'uv run pytest' 'uv sync' pyproject.toml= uv.lock=
  proposes 'make test' null go.mod= 'Makefile=all:\r\ntest: all\r'
}

@test "init proposes the lint and type checks that the tests do not run, and ctest over a make test that is beside it" {
  proposes 'npm run lint && npm run typecheck && npm test' 'npm ci' package-lock.json= \
    'package.json={"scripts":{"test":"jest","lint":"eslint","typecheck":"tsc"}}'
  proposes 'npm test' 'npm ci' package-lock.json= 'package.json={"scripts":{"test":"npm run lint && jest","lint":"eslint"}}'
  proposes 'make lint && make test' null 'Makefile=lint:\ntest:'
  proposes 'cmake -S . -B build && cmake --build build && ctest --test-dir build --no-tests=error' null \
    'CMakeLists.txt=enable_testing()' 'Makefile=test:\n\t./example'
  proposes 'make test' null 'CMakeLists.txt=enable_testing()' 'Makefile=test:\n\tctest'
}

@test "what init writes is short and commented, and gates a run" {
  commit_file Makefile $'test:\n\ttest -e file-1'
  billhook init
  (($(wc -l <billhook.toml) < 35 && $(grep -c '^#' billhook.toml) > 3))
  printf '%s\n' '[agent.main]' "command = ['touch', 'file-1']" >>billhook.toml
  tickets 1
  assert_json "$(billhook run)" '.gate.passed and .status == "review"'
}

@test "init writes at the top, never over a file, and not at all with --dry-run" {
  mkdir deep && cd deep
  text=$(billhook init --dry-run)
  [[ ! -e ../billhook.toml ]]
  billhook init
  assert_equal "$(cat ../billhook.toml)" "$text"
  config 'attempts = 1'
  run -2 billhook init
  assert_equal "$(cat ../billhook.toml)" 'attempts = 1'
}

@test "doctor passes a sound set-up" {
  agent true '[gate]' 'run = "CI=1 make test"'
  run -0 --separate-stderr billhook doctor
  assert_records 'map(.check) == ["git", "config", "sandbox", "store", "base", "orphans", "identity", "agent", "gate", "disk", "cron"] and all(.ok)'
}

@test "doctor takes no quoted word or comment for a gate's program" {
  config '[gate]' "run = 'CFLAGS=\"-O2 -Wall -g\" make test'" '[worktree]' 'setup = "# Nothing yet\ntrue"'
  assert_contains "$(finding gate)" 'ok: '
}

@test "doctor names each fault with its remedy" {
  config 'base = "trunk"' '[gate]' 'run = "absent-gate"' '[agent.main]' "command = ['absent-agent']"
  printf '[user]\nuseConfigOnly = true\n' >"$HOME/.gitconfig"
  run -1 --separate-stderr billhook doctor
  assert_records 'map(select(.ok | not)) | map(.check) == ["base", "identity", "agent", "gate"] and all(.message | contains("; "))'
  for text in trunk user.email absent-agent absent-gate; do assert_contains "$output" "$text"; done
}

@test "doctor reports an old git, a bad configuration and a damaged store" {
  mkdir "$TMP/old"
  printf '#!/bin/sh\necho git version 2.30.2\n' >"$TMP/old/git" && chmod +x "$TMP/old/git"
  assert_contains "$(PATH=$TMP/old:$PATH finding git)" 'fault: git version 2.30.2 is too old'
  config 'atempts = 1'
  assert_contains "$(finding config)" attempts
  config
  tickets 1
  yes garbage | head -c 8192 >"$STATE/store.sqlite"
  rm -f "$STATE"/store.sqlite-*
  assert_contains "$(finding store)" 'fault: '
}

# bats test_tags=root
@test "doctor reports a disk that is nearly full" {
  mkdir "$REPO.wt"
  run -1 --separate-stderr unshare --mount sh -c 'mount -t tmpfs -o size=4m tmpfs "$REPO.wt" && billhook doctor'
  assert_records '.[] | select(.check == "disk") | .level == "fault" and (.message | contains("billhook sweep"))'
}

@test "doctor warns of what only the shell has, which cron would lack" {
  agent true
  assert_contains "$(finding cron)" 'ok: '
  said=$(ANTHROPIC_API_KEY=made-up-key finding cron)
  assert_contains "$said" 'ANTHROPIC_API_KEY (billhook schedule --env-file'
  refute_contains "$said" made-up-key
  mkdir "$TMP/own" && ln -s /bin/true "$TMP/own/my-agent"
  config '[agent.main]' "command = ['my-agent']"
  assert_contains "$(PATH=$TMP/own:$PATH finding cron)" "not on cron's own PATH"
  printf '[user]\nuseConfigOnly = true\n' >"$HOME/.gitconfig"
  assert_contains "$(GIT_COMMITTER_NAME=A GIT_COMMITTER_EMAIL=a@example.invalid finding cron)" 'cron would lack a git identity'
}

@test "init names the branch that work will land on" {
  git switch -qc trial
  assert_contains "$(on_terminal 'billhook init')" 'Work lands on: trial'
}

@test "an agent can neither write the settings nor adopt branches" {
  unconfined
  ticket-add One | wt-cut | agent-run -- sh -c 'billhook init; billhook doctor --adopt; true' >"$TMP/record"
  [[ ! -e billhook.toml ]]
  assert_equal "$(agent-tail 1 | grep -o 'an agent cannot' | wc -l)" 2
}

@test "doctor looks for the agent of a flow that gives agent-run options" {
  config '[agent.main]' 'command = ["nowhere"]' '[role.dev]' 'flow = "wt-cut | agent-run --wait | handoff"'
  run -1 --separate-stderr billhook doctor
  assert_records 'map(select(.level != "ok").check) == ["agent", "gate"]'
}
