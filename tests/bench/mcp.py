"""billhook mcp: the cost of a call, and the size of the tool list inside a run."""
import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Medians, Row, expect, in_turns, new_repo, seconds, sh


def request(method: str, **params: object) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + "\n"


def one_call() -> Row:
    line = request("tools/call", name="ticket-show", arguments={"ids": ["1"]})
    with subprocess.Popen(["billhook-mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          bufsize=1) as server:

        def call() -> float:
            began = time.perf_counter()
            server.stdin.write(line)
            reply = server.stdout.readline()
            taken = time.perf_counter() - began
            expect("the title", json.loads(reply)["result"]["structuredContent"]["records"][0]["title"], "Work")
            return taken

        times = in_turns(201, call, lambda: seconds("ticket-show", "1"))
    return Row("ticket-show as an MCP call", "ticket-show", times, "s", 2)


def tool_list() -> Row:
    (Path.home() / "request").write_text(request("tools/list"))
    sh("wt-cut 1 | agent-run -- sh -c 'billhook mcp <~/request >~/reply'")
    reply = (Path.home() / "reply").read_bytes()
    expect("handoff is listed", b'"name":"handoff"' in reply, True)
    return Row("the MCP tool list inside a run", "the goal", Medians(len(reply) / 1000, 12, 1), "KB", 1, "under 12 KB")


def rows() -> Iterator[Row]:
    new_repo("mcp")
    sh("ticket-add Work")
    yield one_call()
    yield tool_list()
