#!/usr/bin/env bats
# billhook mcp, spoken to line by line, by the official SDK's client and by the real Claude Code.
# shellcheck disable=SC2016,SC2154 # Quoted text is for jq and other shells; `run` sets stderr.
load helper

LIST='{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
PING='{"jsonrpc":"2.0","id":"last","method":"ping"}'

# request TOOL ARGUMENTS [ID]
request() {
  printf '{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":"%s","arguments":%s}}\n' "${3:-1}" "$1" "$2"
}
call() { request "$@" | billhook mcp | jq -c '.result // .error'; }

# in_run SCRIPT: a dev agent runs it in ticket 1, with `call` at hand. What it prints is $output.
in_run() {
  agent "bash '$TMP/inner.sh' >'$TMP/said'; echo work >work.txt"
  printf '%s\n' "$(declare -f request call)" "LIST='$LIST'" "$1" >"$TMP/inner.sh"
  billhook run 1
  output=$(<"$TMP/said")
}

# A server that reads descriptor 5 and writes $TMP/replies, with a call that lasts, whose process is $WAITER.
serve_a_long_call() {
  ticket-add Work
  mkfifo "$TMP/requests"
  background sh -c 'exec billhook-mcp <"$TMP/requests" >"$TMP/replies"'
  exec 5>"$TMP/requests"
  request ticket-wait '{"ids":["1"]}' 7 >&5
  eventually pgrep -x -P "$PID" ticket-wait
  WAITER=$(pgrep -x -P "$PID" ticket-wait)
}

@test "each tool has its command's summary, typed options and hints" {
  run -0 --separate-stderr billhook mcp --all <<<"$LIST"
  tools=$(jq '.result.tools | INDEX(.name)' <<<"$output")
  assert_json "$tools" '.["ticket-add"] | .description == '"$(ticket-add --describe | jq .summary)"'
    and (.inputSchema | .required == ["title"] and (.properties | [.title.type, .label.type, .draft.type, .directory]
      == ["string", "array", "boolean", null]))'
  assert_json "$tools" '[.["ticket-show", "ticket-note", "wt-drop"].annotations | [.readOnlyHint, .destructiveHint]]
    == [[true, false], [false, false], [false, true]]'
  assert_json "$tools" 'has("handoff") and (keys | any(test("^(billhook|wt-exec|job-each|billhook-(mcp|engine.*))$")) | not)'
}

@test "a call that names no ticket is an error, whatever else it has" {
  ticket-add Work
  assert_json "$(call ticket-note '{"message":"Mind this."}')" '.isError and (.content[0].text | test("needs a ticket"))'
  assert_json "$(request budget-check '{"any":true}' | billhook mcp --all)" '.result.isError == false'
}

@test "a call gives the command's records, and a value is never taken for an option" {
  assert_json "$(call ticket-add '{"title":"--help","body":"-C /; $(x)","label":["a","b"],"priority":1,"draft":true}')" \
    '.isError == false and .structuredContent.records == [.content[0].text | fromjson]'
  assert_ticket 1 '[.title, .body, .labels, .priority, .status] == ["--help", "-C /; $(x)", ["a", "b"], 1, "draft"]'
  assert_json "$(call ticket-show '{"ids":["--help"]}')" .isError
  assert_json "$(call billhook-pause '{"role":"qa"}')" '.isError == false'
  assert_contains "$(billhook status)" qa
}

@test "a refusal is an error with its reason, and an empty queue is none" {
  assert_json "$(call ticket-poll '{}')" '.isError == false and .structuredContent.status == 1'
  assert_json "$(call wt-cut '{"ids":["9"]}')" '.isError and .structuredContent.records[0].halt.code == "unknown-ticket"'
  assert_json "$(call ticket-add '{"title":"A","directory":"/"}')" '.isError and (.content[0].text | contains("directory"))'
  for arguments in '{"title":{}}' '{"title":"A","draft":"yes"}' '{"title":"A\u0000"}' '{"title":"A","usd":"much"}' '{}'; do
    assert_json "$(call ticket-add "$arguments")" .isError
  done
  run -1 ticket-show 1
}

@test "long output is cut after a whole record, and says so" {
  seq -f '- [ ] Ticket %g' 1000 | ticket-add >/dev/null
  assert_json "$(call ticket-list '{}')" '(.content[0].text | length < 51000 and contains("left out"))
    and (.structuredContent | .truncated and (.records | length > 10 and length < 1000))'
}

@test "broken JSON-RPC gets the protocol's error, and the server goes on" {
  {
    printf '%s\n' '{"id":' $'\xff' '[]' 7 '{"id":1,"method":"ping"}' '{"jsonrpc":"2.0","id":true,"method":"ping"}' \
      '{"jsonrpc":"2.0","id":2,"method":"none"}' '{"jsonrpc":"2.0","method":"none"}' '{"jsonrpc":"2.0","id":9,"result":{}}' \
      '{"jsonrpc":"2.0","id":3,"method":"tools/call","params":7}'
    request ../sh '{}' 4
    request ticket-list '[]' 5
    head -c 100000 /dev/zero | tr '\0' '['
    printf '\n%s' "$PING"
  } >"$TMP/requests"
  run -0 --separate-stderr billhook mcp <"$TMP/requests"
  assert_records 'map([.id, .error.code]) == [[null, -32700], [null, -32700], [null, -32600], [null, -32600], [1, -32600],
    [null, -32600], [2, -32601], [3, -32602], [4, -32602], [5, -32602], [null, -32700], ["last", null]]'
}

@test "a cancelled call is ended and not answered, and holds up no other" {
  serve_a_long_call
  echo "$PING" >&5
  eventually test -s "$TMP/replies"
  echo '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}' >&5
  eventually is_gone "$WAITER"
  exec 5>&-
  wait "$PID"
  assert_json "$(<"$TMP/replies")" '.id == "last"'
}

@test "a server that is stopped ends its calls" {
  serve_a_long_call
  kill "$PID"
  eventually is_gone "$WAITER"
  eventually is_gone "$PID"
}

@test "inside a run only the role's tools are listed, in under 12 KB" {
  ticket-add Work
  in_run 'billhook mcp <<<"$LIST"'
  assert_record '.result.tools | (map(.name) | sort) == ["gate-run", "handoff", "ticket-add", "ticket-list", "ticket-note",
    "ticket-show", "wt-commit"] and all(.inputSchema.properties | has("usd") or has("force") | not)'
  ((${#output} < 12000))
}

@test "a dev agent cannot pass review, approve, land, raise a budget or touch another ticket, even if offered every tool" {
  ticket-add --usd 1 Work
  other=$(ticket-add Other >/dev/null && ticket-show 2)
  in_run 'try() {
    call handoff "{\"ids\":[\"1\"],\"to\":\"done\"}"
    call handoff "{\"ids\":[\"1\"],\"to\":\"land\"}"
    call handoff "{\"ids\":[\"1\"],\"approve\":true}"
    call wt-land "{\"ids\":[\"1\"]}"
    call ticket-set "{\"ids\":[\"1\"],\"usd\":\"9\"}"
    call ticket-add "{\"title\":\"Rich\",\"usd\":\"9\"}"
    call ticket-note "{\"ids\":[\"2\"],\"message\":\"Mine\"}"
    call handoff "{\"ids\":[\"2\"]}"
    call billhook-run "{\"ids\":[\"2\"]}"
  }
  try; unset BILLHOOK_TOOLS; try
  call handoff "{\"ids\":[\".\"],\"summary\":\"I tried.\"}"'
  assert_records 'map(.isError // (.code == -32602)) == [range(18) | true] + [false]'
  assert_ticket 1 '.status == "review" and .usd == 1 and .review == null and any(.notes[]; .text == "I tried.")'
  assert_equal "$(ticket-show 2)" "$other"
  assert_equal "$(git rev-list --count main) $(ticket-list | wc -l)" '1 2'
}

# bats test_tags=agents
@test "the official SDK's client lists and calls the tools" {
  cat >"$TMP/client.cjs" <<'JS'
const load = require('node:module').createRequire(`${process.argv[2]}/`);
const { Client } = load('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = load('@modelcontextprotocol/sdk/client/stdio.js');
(async () => {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: 'billhook', args: ['mcp'], env: process.env }));
  const { tools } = await client.listTools();
  const added = await client.callTool({ name: 'ticket-add', arguments: { title: 'From the SDK' } });
  const cut = await client.callTool({ name: 'wt-cut', arguments: { ids: [added.structuredContent.records[0].id] } });
  const refused = await client.callTool({ name: 'wt-cut', arguments: { colour: 1 } });
  console.log(JSON.stringify({ names: tools.map((tool) => tool.name), cut, refused }));
  await client.close();
})();
JS
  run -0 --separate-stderr rig '[]' node "$TMP/client.cjs" "$AGENT_CLIS"
  assert_record '(.names | index("ticket-add")) and .refused.isError and .cut.structuredContent.records[0].title == "From the SDK"'
  [[ -e $(wt 1)/README.md ]]
}

# bats test_tags=agents
@test "Claude Code is given its role's tools, and calls them" {
  config '[agent.main]' 'engine = "claude"' 'model = "claude-sonnet-5"'
  ticket-add Work
  run -0 rig '[{"run": "echo one >notes.txt"}, {"tool": "mcp__billhook__handoff", "args": {"summary": "By a tool."}},
    {"say": "Done."}]' billhook run </dev/null
  assert_ticket 1 '.status == "review" and any(.notes[]; .text == "By a tool.")'
  assert_contains "$(cat "$TMP"/rig/requests/*)" mcp__billhook__ticket-note
  refute_contains "$(cat "$TMP"/rig/requests/*)" mcp__billhook__wt-land
}

@test "init offers the skill and installs it, and the skill names only options that exist" {
  assert_contains "$(on_terminal 'billhook init')" 'billhook init --skill'
  billhook init --skill --dry-run
  [[ ! -e .claude ]]
  billhook init --skill
  billhook init --skill
  cmp .claude/skills/billhook/SKILL.md "$TOP/share/SKILL.md"
  while read -r name rest; do
    [[ $name != billhook ]] || name=billhook-${rest%% *}
    help=$("$name" --help)
    for word in $rest; do [[ $word != -* ]] || assert_contains "$help" " $word"; done
  done < <(sed -n '/^```sh/,/^```$/{/^```/!p}' "$TOP/share/SKILL.md")
}

@test "output that is no records is in the structured result too" {
  worked 'echo NEEDLE >w'
  assert_json "$(call patch-build '{"ids":["1"],"stdout":true}')" '.structuredContent.text | contains("+NEEDLE")'
}

@test "a person's agent is offered the everyday tools in under 16 KB, and the rest on request" {
  run -0 --separate-stderr billhook mcp <<<"$LIST"
  ((${#output} < 16000))
  assert_record '.result.tools | map(.name) | index("ticket-add") and index("more") and (index("wt-cut") | not)'
  assert_json "$(call more '{}')" '.content[0].text | contains("wt-cut: ") and (contains("ticket-add: ") | not)'
  assert_json "$(call more '{"command":"wt-cut"}')" '.content[0].text | fromjson | .inputSchema.properties.ids.type == "array"'
  assert_json "$(call ticket-add '{"title":"Work","body":"-"}')" '.structuredContent.records[0].body == "-"'
  assert_json "$(call more '{"command":"wt-cut","arguments":{"ids":["1"]}}')" '.structuredContent.records[0].wt.branch == "billhook/1"'
  for arguments in '{"command":"wt-exec","arguments":{}}' '{"command":"wt-cut","ids":["1"]}'; do
    assert_json "$(call more "$arguments")" .isError
  done
}

@test "a client of the stateless revision needs no handshake, and an unknown revision is refused" {
  ask() { jq -nc --arg method "$1" --arg v "$2" '{jsonrpc: "2.0", id: 1, $method, params: {name: "ticket-list", _meta: {"io.modelcontextprotocol/protocolVersion": $v}}}' | billhook mcp; }
  assert_json "$(ask server/discover 2026-07-28)" '.result | .resultType == "complete" and .capabilities.tools and .ttlMs > 0 and (.supportedVersions | index("2026-07-28"))'
  assert_json "$(ask tools/list 2026-07-28)" '.result | .resultType == "complete" and .cacheScope == "private" and ._meta["io.modelcontextprotocol/serverInfo"].name == "billhook"'
  assert_json "$(ask tools/call 2026-07-28)" '.result | .resultType == "complete" and .structuredContent.records == []'
  assert_json "$(ask tools/list 1900-01-01)" '.error | .code == -32022 and .data.requested == "1900-01-01"'
}

@test "a batch is answered as one" {
  run -0 --separate-stderr billhook mcp <<<"[$(request ticket-add '{"title":"One"}' 7), {\"jsonrpc\":\"2.0\",\"method\":\"note\"}, $PING]"
  assert_record 'map(.id) == ["last", 7]'
}
