"""billhook web in Chromium: the first view, long diffs and transcripts, events, and idling."""
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from harness import Broken, Medians, Row, in_turns, new_repo, scaled, sh
from runs import cpu_seconds
from tickets import graph

Measure = Callable[..., float]


def start(stack: ExitStack, *argv: str) -> subprocess.Popen[str]:
    process = stack.enter_context(subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
    stack.callback(process.terminate)
    return process


def browser(stack: ExitStack) -> Measure:
    """What it returns calls one of the measures of tests/web/measure.js."""
    script = str(Path(__file__).parent.parent / "web/measure.js")
    node = start(stack, "env", f"BROWSER_PATH={os.environ['PATH']}", "node", script)

    def measure(*request: object) -> float:
        print(json.dumps(request), file=node.stdin, flush=True)
        answer = node.stdout.readline()
        if not answer:
            raise Broken(f"the browser could not measure {request}")
        return float(answer)

    return measure


def served(stack: ExitStack, count: int) -> tuple[str, int]:
    """The address and pid of a server for a new repository, in which a fifth of the tickets are drafts."""
    new_repo(f"web-{count}")
    sh("jq -c 'if .id % 5 == 0 then .status = \"draft\" else . end' | ticket-add", graph(count))
    server = start(stack, "billhook-web", "--port", "0")
    return server.stdout.readline().strip(), server.pid


def against_goal(work: str, taken: list[float], goal: float, words: str) -> Row:
    return Row(work, "the goal", Medians(statistics.median(taken), goal, len(taken)), "s", 1, words)


def long_views(measure: Measure, address: str) -> Iterator[Row]:
    lines, size = scaled(20_000), scaled(100, 1)
    code = "".join(f'total_{n} = compute(total, "text") + 1  # A comment.\n' for n in range(lines))
    (Path.home() / "long.py").write_text(code)
    sh("wt-cut 1 | agent-run -- cp ~/long.py . | wt-commit | handoff")
    with open(sh("ticket-show 1 | jq -j '.runs[0].log'"), "a") as log:
        line = json.dumps({"type": "text", "text": "Some **words** of the agent, with `code` in them. " * 20}) + "\n"
        log.writelines(line for _ in range(size * 1_000_000 // len(line)))
        log.write(json.dumps({"type": "text", "text": "The last word."}) + "\n")

    def pause(fragment: str, text: str) -> float:
        measure("open", address, "Work on part")
        return measure("pause", fragment, text)

    for what, fragment, text in ((f"a diff of {lines:,} lines", "#/ticket/1/changes", "total_1 ="),
                                 (f"a {size} MB transcript", "#/ticket/1/transcript", "The last word.")):
        taken = [pause(fragment, text) for _ in range(3)]
        yield against_goal(f"web: longest task, {what}", taken, 0.2, "under 200 ms")


def idle(measure: Measure, server: int) -> Row:
    time.sleep(10)  # Chromium tidies up after a page has loaded.
    pids = [server, *map(int, sh(f"pgrep -P {server}").split())]
    window = scaled(20, 5)
    before = cpu_seconds(pids) + measure("cpu")
    time.sleep(window)
    share = (cpu_seconds(pids) + measure("cpu") - before) / window * 100
    return Row("web: an idle page, share of a core", "the goal", Medians(share, 1, 1), "%", 1, "under 1%")


def rows() -> Iterator[Row]:
    count = scaled(10_000, 200)
    with ExitStack() as stack:
        measure = browser(stack)
        small, _ = served(stack, 100)
        large, server = served(stack, count)
        for view in ("inbox", "board"):
            times = in_turns(11, lambda: measure("open", f"{large}#/{view}", "Work on part"),
                             lambda: measure("open", f"{small}#/{view}", "Work on part"))
            yield Row(f"web: the {view} with {count:,} tickets", "with 100", times, "s", 2)
        yield from long_views(measure, large)

        measure("open", large, "Work on part")
        rename = ["ticket-set", "-C", os.getcwd(), "1", "--title"]
        taken = [measure("event", [*rename, f"Title {n}."], f"Title {n}.") for n in range(11)]
        yield against_goal("web: from an event to the page", taken, 1, "under 1 s")
        yield idle(measure, server)
