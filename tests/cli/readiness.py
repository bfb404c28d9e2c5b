"""usage: readiness.py SEED STEPS

Edits the tickets of the current repository at random, and compares them after each step with a plain model.
"""
import json
import random
import subprocess
import sys
from dataclasses import dataclass, field


@dataclass
class Ticket:
    priority: int
    stored: str = "ready"
    after: set = field(default_factory=set)
    deferred: bool = False
    claimed: bool = False


tickets = {}
order = []


def run(*argv, expect=(0,)):
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode in expect, (argv, done.returncode, done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def status(ticket):
    if ticket.claimed:
        return "active"
    if ticket.stored != "ready":
        return ticket.stored
    if any(tickets[blocker].stored != "done" for blocker in ticket.after):
        return "blocked"
    return "deferred" if ticket.deferred else "ready"


def queue():
    return sorted((id for id in order if status(tickets[id]) == "ready"), key=lambda id: tickets[id].priority)


def waits_for(id, other):
    return id == other or any(waits_for(blocker, other) for blocker in tickets[id].after)


def add(rng):
    ticket = Ticket(rng.randrange(3), after={id for id in order if rng.random() < 0.04})
    blockers = [f"--after={id}" for id in sorted(ticket.after)]
    id = run("ticket-add", f"--priority={ticket.priority}", *blockers, "Task")[0]["id"]
    tickets[id] = ticket
    order.append(id)


def claim(_):
    best = queue()[:1]
    assert [record["id"] for record in run("ticket-claim", "--next", expect=(0, 1))] == best
    for id in best:
        tickets[id].claimed = True


def edit(rng):
    id, other = rng.choice(order), rng.choice(order)
    ticket = tickets[id]
    flag = rng.choice(["status", "status", "status", "priority", "defer", "before", "after", "after", "no-after"])
    value = other
    if flag == "status":
        value = ticket.stored = rng.choice(["ready"] * 6 + ["done"] * 3 + ["held", "draft", "dropped"])
        ticket.claimed = False
    elif flag == "priority":
        value = ticket.priority = rng.randrange(3)
    elif flag == "defer":
        value = rng.choice(["2w", "yesterday", "none"])
        ticket.deferred = value == "2w"
    elif flag == "before" and other != id:
        order.remove(id)
        order.insert(order.index(other), id)
        ticket.priority = tickets[other].priority
    elif flag == "after" and waits_for(other, id):
        run("ticket-set", "--after", other, id, expect=(2,))
        return
    elif flag == "after":
        ticket.after.add(other)
    elif flag == "no-after":
        value = min(ticket.after, default=other)
        ticket.after.discard(value)
    run("ticket-set", f"--{flag}={value}", id)


def main(seed, steps):
    rng = random.Random(seed)
    for step in range(steps):
        (add if step < 5 else rng.choice([add, add, claim] + [edit] * 15))(rng)
        for ticket in tickets.values():
            if ticket.stored == "ready" and any(tickets[blocker].stored == "dropped" for blocker in ticket.after):
                ticket.stored = "waiting"
        got = ([record["id"] for record in run("ticket-poll", expect=(0, 1))],
               {record["id"]: record["status"] for record in run("ticket-list", "--all")})
        wanted = (queue(), {id: status(ticket) for id, ticket in tickets.items()})
        assert got == wanted, f"seed {seed}, step {step}:\n   got {got}\nwanted {wanted}"
    counts = run("billhook-status")[0]["counts"]
    assert counts == {name: list(wanted[1].values()).count(name) for name in counts}, counts


main(int(sys.argv[1]), int(sys.argv[2]))
