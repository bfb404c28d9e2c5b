"""Pipelines whose stages are left out, repeated and reordered, fed with fresh records and old ones."""
import random
import shlex
from collections import Counter

import promises
from processes import PATIENCE
from promises import Breach
from world import Hung, World, ends_within

STAGES = ("budget-check", "ticket-claim", "wt-cut", "agent-run", "wt-commit", "gate-run", "patch-guard", "patch-build",
          "wt-land", "wt-drop", "handoff")
STRANGERS = ("wt-drop --force", "wt-cut --restart", "wt-land --no-gate", "wt-land --batch 3", "ticket-claim --release",
             "handoff --to land", "handoff --approve", "handoff --reject No", "jq -c 'del(.halt)'",
             "jq -c 'del(.claim, .rev)'", "jq -c '., .'", "jq -c '.gate = {passed: true} | del(.halt)'")
TITLES = ("[stray]", "[commits] [conflict]", "[broken]", "[flaky] [conflict]")
PIPELINES_IN_A_PROJECT = 12


def stages(chance: random.Random) -> list[str]:
    row = list(STAGES[chance.choice((0, 0, 0, 3, 5, 8)):])
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(row))
        match chance.choice(("leave out", "repeat", "move", "add")):
            case "leave out" if len(row) > 1:
                del row[at]
            case "repeat":
                row.insert(chance.randint(at, len(row)), row[at])
            case "move":
                row.insert(chance.randrange(len(row)), row.pop(at))
            case "add":
                row.insert(at, chance.choice(STRANGERS))
    return row


def pipeline(world: World, chance: random.Random) -> str:
    """Its records are copied at some stage, for a later pipeline to replay."""
    records = world.witness / "records"
    old = records.read_text().splitlines() if records.exists() else []
    ticket = chance.randint(1, len(TITLES))
    replayed = f"printf '%s\\n' {shlex.quote(old[int(chance.random() * len(old))])}" if old else "ticket-poll"
    source = chance.choice(("ticket-poll -n 2", f"ticket-claim {ticket}", f"ticket-claim {ticket}",
                            f"ticket-show {ticket}", replayed, replayed))
    row = [source, *stages(chance)]
    row.insert(chance.randint(1, len(row)), f"tee -a {shlex.quote(str(records))}")
    return " | ".join(row)


def project(world: World, seed: int, pipelines: int, tally: Counter[str]) -> list[Breach]:
    """Some pipelines run two at a time. Afterwards a person sets what is open ready, and cron must finish it."""
    chance = random.Random(seed)
    world.create(attempts=5)
    world.read("; ".join(f"ticket-add '{title}'" for title in TITLES))
    while pipelines > 0:
        together = [world.start(pipeline(world, chance)) for _ in range(min(pipelines, chance.choice((1, 1, 2))))]
        pipelines -= len(together)
        if not all(ends_within(process, PATIENCE) for process in together):
            raise Hung(f"a pipeline of seed {seed} did not end")
        for process in together:
            process.wait()
    tally.update(event for (event,) in world.sql(
        "SELECT event FROM events WHERE event IN ('run-started', 'landed', 'salvaged', 'halted')"))
    if found := [breach for breach in promises.breaches(world) if breach.promise != "order"]:
        return found
    for (ticket,) in world.sql("SELECT id FROM tickets WHERE status != 'done'"):
        world.read(f"ticket-set --status ready --role dev --attempts {1 if ticket == '3' else 5} {ticket}")
    world.sql("UPDATE claims SET until = 0")  # An hour passes, for the leases that no handoff ended.
    expected = {"1": "done", "2": "done", "3": "failed", "4": "done"}

    def approve_again() -> None:
        for (ticket,) in world.sql("SELECT id FROM tickets WHERE reason LIKE '%since it was approved%'"):
            world.read(f"handoff --approve --to land {ticket}")

    return promises.after_cron(world, lambda: promises.breaches(world) + promises.unfinished(world, expected),
                               approve_again)
