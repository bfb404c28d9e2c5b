"""The live view, on a terminal of the benchmark's own."""
import json
import os
import pty
import random
import select
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import Broken, Medians, Row, in_turns, new_repo, scaled, sh
from runs import SPENDER, cpu_seconds, live_runs
from tickets import graph


@dataclass
class View:
    pid: int
    terminal: int

    def drawn(self, text: str) -> None:
        """Waits until the view has written `text`."""
        written = b""
        while text.encode() not in written:
            if not select.select([self.terminal], [], [], 60)[0]:
                raise Broken(f"the view never showed '{text}'")
            written += os.read(self.terminal, 65536)

    def idle(self, window: float) -> None:
        deadline = time.monotonic() + window
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.terminal], [], [], left)[0]:
                os.read(self.terminal, 65536)

    def cpu(self) -> float:
        """Of the view, of its follower, and of the commands that it has run."""
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        ended = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[13:15]
        return cpu_seconds([self.pid, *map(int, children)]) + sum(map(int, ended)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def watching(repo: Path) -> Iterator[View]:
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["billhook", "-C", str(repo), "status", "--watch"], stdin=theirs, stdout=theirs,
                               start_new_session=True)
    try:
        yield View(process.pid, ours)
    finally:
        process.terminate()
        process.wait()
        os.close(ours)
        os.close(theirs)


def fill(count: int) -> None:
    """A fifth of the tickets need a person."""
    sh("ticket-add >/dev/null", graph(count - count // 5))
    sh("ticket-add --draft >/dev/null", (json.dumps({"title": "An idea"}) + "\n") * (count // 5))


def first_view(repo: Path) -> float:
    began = time.perf_counter()
    with watching(repo) as view:
        view.drawn("Spent:")
        return time.perf_counter() - began


def event_delay(repo: Path, count: int) -> Row:
    pauses = random.Random(1)
    taken = []
    with watching(repo) as view:
        for number in range(scaled(41, 3)):
            view.idle(pauses.random() / 2)
            began = time.perf_counter()
            sh("ticket-add --draft News")
            view.drawn(f"Needs you: {count // 5 + number + 1} draft")
            taken.append(time.perf_counter() - began)
    return Row(f"an event in the live view, at worst (median {statistics.median(taken) * 1000:.0f} ms)", "the goal",
               Medians(max(taken), 1, len(taken)), "s", 1, "under 1 s")


def idle_share(work: str, repo: Path, shown: str) -> Row:
    window = scaled(30, 2)
    with watching(repo) as view:
        view.drawn(shown)
        view.idle(1)
        before = view.cpu()
        view.idle(window)
        share = (view.cpu() - before) / window * 100
    return Row(work, "the goal", Medians(share, 1, 1), "%", 1, "under 1%")


def rows() -> Iterator[Row]:
    count = scaled(10_000, 100)
    small = new_repo("small")
    fill(100)
    large = new_repo("large")
    fill(count)
    times = in_turns(41, lambda: first_view(large), lambda: first_view(small))
    yield Row(f"the first live view, {count:,} tickets", "100 tickets", times, "s", 2)
    yield event_delay(large, count)
    yield idle_share("an idle live view, share of a core", large, "Running: nothing")
    with live_runs("live", SPENDER) as start:
        for _ in range(4):
            start()
        yield idle_share("the same with 4 silent runs", Path.cwd(), "Running: 4")
