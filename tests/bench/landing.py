"""How many gate runs a batch of tickets takes to land."""
import json
from collections.abc import Iterator
from pathlib import Path

from harness import Medians, Row, expect, new_repo, sh

TICKETS = 32


class Count(Row):
    def figure(self, value: float) -> str:
        return f"{value:g}"


def batch(work: str, bad: int | None, most: int) -> Row:
    runs = Path.home() / f"gated-{bad}"
    new_repo(f"batch-{bad}")
    Path("billhook.toml").write_text(f'[gate]\nrun = "echo >>{runs}; test ! -e file-{bad}"\n')
    sh("ticket-add | wt-cut | agent-run -- sh -c 'touch file-$BILLHOOK_TICKET' | wt-commit | handoff",
       '{"title":"Work"}\n' * TICKETS)
    records = sh(f"ticket-list --status review | wt-land --batch {TICKETS} || test $? = 1").splitlines()
    expect("records", len(records), TICKETS)
    left_out = [int(record["id"]) for record in map(json.loads, records) if record["status"] != "done"]
    expect("tickets left out", left_out, [bad] if bad else [])
    expect("moves of the base", sh("git reflog main").count("billhook: land"), 1)
    counts = Medians(len(runs.read_text()), TICKETS, 1)
    return Count(work, "one by one", counts, "", most / TICKETS, f"at most {most}")


def rows() -> Iterator[Row]:
    yield batch(f"gate runs to land {TICKETS} good tickets", None, 1)
    yield batch("the same with one bad ticket", 1, 11)  # The first is the dearest: the base is gated too.
