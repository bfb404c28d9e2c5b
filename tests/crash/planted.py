"""Faults that are harmless until something crashes, one against each promise. The sweep must catch them."""
import re
from dataclasses import dataclass

from lives import LIVES
from promises import Breach
from sweep import Round, Sweep, sample
from world import World

SQL = "sqlite3 -cmd '.timeout 60000' .git/billhook/store.sqlite"


@dataclass(frozen=True)
class Plant:
    promise: str
    what: str
    recovery: str  # Cron runs it first, as a careless repair would.
    where: str  # The crashes after which it can do harm.


PLANTS = (
    Plant("work", "a worktree is cleaned before it is used again",
          "for wt in ../repo.wt/*/; do git -C $wt clean -qfdx; done", "work kill-all git-update-index"),
    Plant("money", "a dead run's log is booked again from its start",
          f"{SQL} 'UPDATE runs SET metered = 0 WHERE ended IS NULL'", "work kill-all agent-run write.*run.jsonl"),
    Plant("gate", "a branch that was left behind is merged",
          "git merge -q --ff-only billhook/1", "work kill-all gate-run create.*gate.log"),
    Plant("worker", "a ticket whose worker died is reopened",
          f"for id in $({SQL} 'SELECT ticket FROM claims'); do ticket-set --status ready --role dev $id; done",
          "land kill-all wt-drop"),
)


def hunt(world: World, seed: int) -> list[tuple[Plant, Round | None, list[Breach]]]:
    """For each plant, the first crash that exposes it and that does no harm without it."""
    sweep = Sweep(world)
    rounds = sample(list(sweep.survey(LIVES[0])), seed)
    honest = world.cron

    def exposure(plant: Plant) -> tuple[Round | None, list[Breach]]:
        for one in (one for one in rounds if re.search(plant.where, str(one))):
            world.cron = f"{plant.recovery}; {honest}"
            found = [breach for breach in sweep.play(one) or [] if breach.promise == plant.promise]
            world.cron = honest
            if found and sweep.play(one) == []:
                return one, found
        return None, []

    return [(plant, *exposure(plant)) for plant in PLANTS]
