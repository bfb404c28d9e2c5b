"""What is crashed. A life is a row of steps, and each is crashed from a copy of the state that precedes it."""
from collections.abc import Callable
from dataclasses import dataclass

from world import World


@dataclass(frozen=True)
class Step:
    name: str
    script: str
    by_hand: bool = False  # Cron would not do it, so whoever gave the command gives it again if it failed.


@dataclass(frozen=True)
class Life:
    name: str
    steps: tuple[Step, ...]
    ends: dict[str, str]  # Each ticket's status when all is over.
    prepare: str = ":"
    next_role: str = "land"
    changes: tuple[str, ...] = ()  # What it leaves uncommitted in the checkout.
    check: Callable[[World], list[str]] = lambda world: []


ONE_TURN = "ticket-poll | budget-check | job-each"


def applied_whole(world: World) -> list[str]:
    wanted = {name: world.read(f"git show billhook/1:{name}") for name in ("new/1", "edit-1", "mine")}
    wanted["mine"] += "work person edited\n"
    return [f"{name} is not as it should be" for name, text in wanted.items()
            if not (world.repo / name).exists() or (world.repo / name).read_text() != text]


LIVES = (
    Life("ticket", (Step("add", "ticket-add --key first 'Some work [stray]'", by_hand=True),
                    Step("work", ONE_TURN),
                    Step("land", "billhook run")),
         ends={"1": "done"}),
    Life("batch", (Step("land", "billhook run"),),
         prepare=f"ticket-add One; ticket-add 'Two [commits]'; {ONE_TURN}",
         ends={"1": "done", "2": "done"}),
    Life("conflict", (Step("land", "ticket-poll | job-each"),),
         prepare=f"ticket-add 'One [conflict]'; ticket-add 'Two [conflict]'; {ONE_TURN}; billhook run 1",
         ends={"1": "done", "2": "done"}),
    Life("spare", (Step("cut", "ticket-poll | job-each 'wt-cut | handoff --to dev'"),),
         prepare="ticket-add One; billhook run; ticket-add Two", ends={"1": "done", "2": "done"}),
    Life("patch", (Step("apply", "patch-apply 1", by_hand=True),),
         prepare=f"ticket-add 'Some work [mine]'; {ONE_TURN}", next_role="review",
         ends={"1": "review"}, changes=(" M edit-1", " D old-1", "?? new/"), check=applied_whole),
)
