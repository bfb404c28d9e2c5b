#!/usr/bin/env bats
# The engines without their CLIs: recorded output, and the protocol.
# shellcheck disable=SC2016,SC2154 # Scripts in single quotes are for other shells, and `run` sets stderr.
load helper

CAPTURES=$TOP/tests/captures

replay() {
  local engine=${1%/*}
  [[ $1 != */acp ]] || engine=acp
  "billhook-engine-$engine" --replay <"$CAPTURES/$1.jsonl"
}

# fake CLI SCRIPT: the agent is the CLI's engine, with a shell script for the CLI.
fake() {
  printf '#!/bin/sh\n%s\n' "$2" >"$TMP/fake"
  chmod +x "$TMP/fake"
  config '[agent.main]' "engine = '$1'" "command = ['$TMP/fake']" 'model = "claude-sonnet-5"' "${@:3}"
}

@test "every capture replays to its verdict and, as far as it reveals that, to its bill" {
  assert_equal "$(awk '!/^#/ { print $1 ".jsonl" }' "$CAPTURES/expected" | sort)" "$(cd "$CAPTURES" && printf '%s\n' */*.jsonl | sort)"

  while read -r capture verdict told input output cache_read cache_write; do
    # Gemini's API has no cache writes, so there they are input.
    [[ $capture != gemini/* ]] || input=$((input + cache_write)) cache_write=0
    assert_json "$(replay "$capture" | jq -sc --arg capture "$capture" '{
      $capture, verdict: last.verdict, unknown: any(.type == "unknown"), usage: map(select(.type == "usage")) }
      | .tokens = [.usage | ("input", "output", "cache_read", "cache_write") as $kind | map(.tokens[$kind]) | add // 0]')" "
      def weight: .[0] + 5 * .[1] + .[2] / 10 + .[3];
      [$input, $output, $cache_read, $cache_write] as \$bill | .verdict == \"$verdict\" and (.unknown | not) and ({
        exact: (.tokens == \$bill and .usage != [] and (.usage | any(.estimated) | not)),
        more: ((.tokens | weight) > (\$bill | weight)),
        nothing: (.usage == []),
        less: ((.tokens | weight) < (\$bill | weight))
      }[\"$told\"] // (.usage | map(.usd) | add | tostring) == \"$told\")"
  done < <(grep -v '^#' "$CAPTURES/expected")
}

@test "a plan's limit gives the time of its reset" {
  assert_json "$(replay claude/plan-limit | tail -1)" '.retry_at == "2030-03-17T17:46:40Z"'
  assert_json "$(replay codex/usage-limit | tail -1)" '.retry_at == "2030-03-17T17:47:00Z"'
}

@test "an unknown event is kept, and changes nothing" {
  for cli in claude codex opencode gemini; do
    run -0 "billhook-engine-$cli" --replay < <(sed '1a {"type": "novel"}' "$CAPTURES/$cli/cache.jsonl")
    assert_equal "$(diff <(replay "$cli/cache") - <<<"$output" | sed -n 's/^[<>] //p' | jq -r '.type + " " + .text')" \
      'unknown {"type": "novel"}'
  done
}

@test "a CLI that works on with usage that cannot be read counts at its reservation, however it ends" {
  for ending in 'exit 0' 'kill -KILL $$'; do
    for cli in claude codex opencode gemini; do
      fake "$cli" "[ \$1 = sandbox ] || sed 's/sage\"/se\"/g; s/[tT]okens/units/g; s/\"cost\"/\"fee\"/; s/\"models\"/\"m\"/;
        s/_since_last_result//' '$CAPTURES/$cli/cache.jsonl' | head -n $([[ $ending == exit* ]] && echo 99 || echo -1); $ending" \
        '[budget]' 'run = 2'
      run --separate-stderr bash -c 'ticket-add Work | wt-cut | agent-run'
      assert_record '.agent.usd == 2 and .agent.estimated'
      assert_said 'REPORTED NO USAGE'
    done
  done
}

@test "an ACP agent that is turned away after unreported work does not count as free" {
  run -0 billhook-engine-acp --replay < <(sed '$d' "$CAPTURES/gemini/acp.jsonl" && echo '{"id": 3, "error": {"code": 429}}')
  assert_records 'last.verdict == "rate-limited" and all(.type != "usage")'
}

@test "the engine in the manual runs, is charged, and is stopped at the cap" {
  mkdir "$TMP/bin"
  PATH=$TMP/bin:$PATH
  sed -n '/^#!/,/^\.fi/p' "$TOP/man/billhook-engine.7" | sed "\$d; s/\\\\-/-/g; s/\\\\(aq/'/g" >"$TMP/bin/billhook-engine-mine"
  chmod +x "$TMP/bin/billhook-engine-mine"
  work() { ticket-add 'Mind the gap' | wt-cut | agent-run --agent mine; }

  run -2 --separate-stderr work
  assert_said myagent

  printf '%s\n' '#!/bin/sh' 'cat >prompt; echo "{\"say\": \"Done.\", \"in\": 900, \"out\": 40}"' >"$TMP/bin/myagent"
  chmod +x "$TMP/bin/myagent"
  run -0 --separate-stderr work
  assert_record '.agent.usd == 0.0022'
  assert_contains "$(cat "$(wt 2)/prompt")" 'Mind the gap'

  echo 'sleep 987' >>"$TMP/bin/myagent"
  config '[budget]' 'run = 0.002'
  run -1 --separate-stderr work
  assert_record '.halt.code == "over-budget" and .agent.usd == 0.0022'
}

@test "agent-attach runs the CLI's own resume in the worktree" {
  fake claude "case \$1 in --resume=*) echo \"\$PWD \$* \$OWN\" >'$TMP/attached' ;; *) cat '$CAPTURES/claude/plain.jsonl' ;; esac" \
    'env = { OWN = "mine" }'
  session=$(ticket-add Work | wt-cut | agent-run | handoff | jq -r .agent.session)

  run -0 --separate-stderr agent-attach 1 </dev/null

  assert_equal "$(cat "$TMP/attached")" "$REPO --resume=$session mine"
  assert_said 'not metered'
}

@test "agent-attach does not give the network to an agent that has a list of hosts" {
  fake claude "cat '$CAPTURES/claude/plain.jsonl'"
  ticket-add Work | wt-cut | agent-run | handoff
  printf '[sandbox]\nhosts = []\n' >>billhook.toml

  run -2 --separate-stderr agent-attach 1 </dev/null

  assert_one_line sandbox.hosts agent-say
}

@test "budget-run refuses a call that it could not meter" {
  fake claude "touch '$TMP/ran'"
  for call in ":no CLI whose usage" 'claude:add -p' 'codex:codex exec' 'opencode:opencode run'; do
    engine=${call%%:*}
    run -125 --separate-stderr budget-run ${engine:+--engine "$engine"} -- "$TMP/fake"
    assert_said "${call#*:}"
  done
  [[ ! -e $TMP/ran ]]
  assert_json "$(budget-report)" '.usd == 0'
}
