"""The promises, judged by the events, the database's and the agents' own marks, and the git history."""
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from fleet import REQUEST, RUN_CAP, Fleet

# What only the holder of a claim may write. Spend is booked whoever reports it.
HOLDERS_OWN = {"stage", "halted", "handoff", "released", "ready", "run-started", "tickets", "intents"}


def events(fleet: Fleet, name: str) -> list[tuple[str, dict]]:
    return [(ticket, json.loads(data))
            for ticket, data in fleet.sql("SELECT ticket, data FROM events WHERE event = %s ORDER BY seq", name)]


def written(fleet: Fleet) -> list[tuple[str, int, str]]:
    """The ticket, the run and the text of each line that an agent wrote, in the order of time."""
    return [(mark[1], int(mark[2]), " ".join(mark)) for mark in fleet.marks() if mark[0] == "work"]


def landed_once(fleet: Fleet) -> Iterator[str]:
    """The base has only grown, by trees that passed the gate, and one move of it brought each ticket, before
    those that follow it were begun."""
    tips = [line.split()[:2] for line in (fleet.origin / "logs/refs/heads/main").read_text().splitlines()][1:]
    history = set(fleet.git("rev-list main").split())
    passed = {mark[1] for mark in fleet.marks() if mark[0] == "passed"}
    trees = fleet.git("cat-file --batch-check='%(objectname)'", "".join(f"{new}^{{tree}}\n" for _, new in tips))
    for (_, new), tree in zip(tips, trees.split()):
        if new not in history:
            yield f"the base has lost {new[:8]}"
        if tree not in passed:
            yield f"the base moved to {new[:8]}, which no gate passed"
    moves = Counter(re.findall(r"^work/(\S+)$", fleet.git(
        "diff-tree --stdin -r --name-only", "".join(f"{new} {old}\n" for old, new in tips)), re.M))
    for _, ticket, host in (mark for mark in fleet.marks() if mark[0] == "behind"):
        yield f"{host} worked on ticket {ticket} without its blocker's work"
    logged = Counter(ticket for ticket, _ in events(fleet, "landed"))
    for ticket, status, reason in fleet.sql("SELECT id, status, reason FROM tickets ORDER BY seq"):
        if (status, moves[ticket], logged[ticket]) != ("done", 1, 1):
            yield f"ticket {ticket} is {status}, landed {moves[ticket]} times, and is logged {logged[ticket]} {reason}"


def replacements(fleet: Fleet) -> int:
    """How often a ticket was claimed that another host had not given back."""
    return fleet.sql("""
        SELECT count(*) FROM (
          SELECT what, split_part(worker, '/', 1) AS host, lag(what) OVER ticket AS before,
                 lag(split_part(worker, '/', 1)) OVER ticket AS holder
          FROM public.writes WHERE what IN ('claimed', 'handoff', 'released')
          WINDOW ticket AS (PARTITION BY ticket ORDER BY seq)) AS steps
        WHERE what = 'claimed' AND before = 'claimed' AND host != holder""")[0][0]


def one_worker(fleet: Fleet) -> Iterator[str]:
    """Neither the store nor the base has anything from a worker after another took its ticket."""
    writes: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for ticket, what, worker in fleet.sql("SELECT ticket, what, worker FROM public.writes ORDER BY seq"):
        writes[ticket].append((what, worker))
    for ticket, steps in writes.items():
        holder = None
        for at, (what, worker) in enumerate(steps):
            # Whoever finds that a lost worker's push arrived records that, claim or no claim.
            concludes = what == "tickets" and ("landed", worker) in steps[at + 1:at + 3]
            if what == "claimed":
                holder = worker
            elif what in HOLDERS_OWN and worker != holder and not concludes:
                yield f"{worker} wrote '{what}' on ticket {ticket}, which {holder} had taken"
            if what == "done":
                break
    on_base = set(re.findall(r"^\+(work .*)$", fleet.git("diff $(git hash-object -t tree /dev/null) main"), re.M))
    newest: dict[str, int] = {}
    for ticket, run, line in written(fleet):
        newest[ticket] = max(run, newest.get(ticket, 0))
        if run < newest[ticket] and line in on_base:
            yield f"the base has '{line}', written after run {newest[ticket]} took over"
    for (ticket,) in fleet.sql("SELECT id FROM tickets WHERE status = 'done'"):
        if f"work {ticket} {newest.get(ticket)} finished" not in on_base:
            yield f"ticket {ticket} landed without the work of its last run"


def money(fleet: Fleet) -> Iterator[str]:
    """A run overshoots by one request at most, and a limit only by such requests. All is booked, but for a request
    that was under way when its keeper died."""
    spent: Counter[int] = Counter()
    for mark in fleet.marks():
        if mark[0] == "spent":
            spent[int(mark[2])] += REQUEST
    caps = {int(data["run"]): round(data["cap"] * 1e6) for _, data in events(fleet, "run-started")}
    books = {run: (outcome, booked) for run, outcome, booked in fleet.sql(
        "SELECT id, outcome, (SELECT coalesce(sum(micros), 0) FROM charges WHERE run = CAST(id AS TEXT)) FROM runs")}
    for run, amount in spent.items():
        outcome, booked = books.get(run, ("unknown", 0))
        if amount > min(caps.get(run, 0), RUN_CAP) + REQUEST:
            yield f"run {run} spent {amount} on a cap of {caps.get(run)}"
        if booked != amount if outcome == "ok" else booked < amount - REQUEST:
            yield f"run {run} spent {amount}, ended '{outcome}', and is booked at {booked}"
    first = 0
    for limit, last in (fleet.used_up | {fleet.limit: max(caps, default=0)}).items():
        total = sum(amount for run, amount in spent.items() if run <= last)
        excused = sum((run > first and amount > caps.get(run, 0)) or amount > books.get(run, ("", 0))[1]
                      for run, amount in spent.items() if run <= last)
        if total > limit + excused * REQUEST:
            yield f"{total} was spent under a daily limit of {limit}, with {excused} requests excused"
        first = last


def work_kept(fleet: Fleet) -> Iterator[str]:
    """Each line that an agent wrote is under some ref, or in a worktree."""
    kept: set[str] = set()
    for repo in (fleet.origin, *(host.repo for host in fleet.hosts)):
        kept.update(re.findall(r"^\+(work .*)$", fleet.git("log --all -m -p --format=", repo=repo), re.M))
    for file in fleet.top.glob("host*/repo.wt/[!.]*/work/*"):
        kept.update(file.read_text().splitlines())
    yield from (f"'{line}' is gone" for _, _, line in written(fleet) if line not in kept)


def order(fleet: Fleet) -> Iterator[str]:
    """Once each host has swept, nothing is left open or guessed."""
    for rows in ("intents", "runs WHERE ended IS NULL", "runs WHERE guess IS NOT NULL"):
        for (ticket,) in fleet.sql(f"SELECT ticket FROM {rows}"):
            yield f"ticket {ticket} still has {rows}"


def trial(fleet: Fleet) -> Iterator[str]:
    """A round in which these did not happen has shown nothing."""
    if replacements(fleet) == 0:
        yield "no worker was replaced"
    if not fleet.used_up:
        yield "the daily limit never bound"
    if len({mark[3] for mark in fleet.marks() if mark[0] == "spent"}) < len(fleet.hosts):
        yield "some host ran no agent"
    skews = {round((int(mark[2]) - int(mark[3])) / 3600) for mark in fleet.marks() if mark[0] == "clock"}
    if len(skews) < len(fleet.hosts):
        yield "the clocks were not skewed"


def breaches(fleet: Fleet) -> list[str]:
    checks = {"worker": one_worker, "landing": landed_once, "money": money, "work": work_kept, "order": order,
              "trial": trial}
    return [f"{name}: {detail}" for name, check in checks.items() for detail in check(fleet)]
