"""Killing the process group of `billhook run -j 3` again and again, with no pause before the next."""
import os
import random
import signal
from collections import Counter

import processes
import promises
from promises import Breach
from world import Hung, World, ends_within

# git's parent is the process that moves the base, and is outside the group, as git is.
HOOK = """#!/bin/sh
[ "$1" = "$KILL_WHEN" ] && grep -q ' refs/heads/main$' && rm "$WITNESS/armed" 2>/dev/null || exit 0
read -r _ _ _ mover _ </proc/$PPID/stat
case $KILL_ALSO in
  mover) kill -s KILL -- "-$CRASH_GROUP" "$mover" ;;
  git) kill -s KILL -- "-$CRASH_GROUP" "$mover" "$PPID" ;;
  *) kill -s KILL -- "-$CRASH_GROUP" ;;
esac
"""
FROM_HOOK = [(when, also) for when in ("prepared", "committed") for also in ("nothing", "mover", "git")]
TITLES = ("Plain", "Plain", "[commits]", "[stray]", "[flaky]", "[conflict]")


def storm(world: World, seed: int, kills: int) -> tuple[Counter[str], list[Breach]]:
    """Two kills in three come at a random moment, and the third while the base moves."""
    chance = random.Random(seed)
    world.create(attempts=100)
    hook = world.repo / ".git/hooks/reference-transaction"
    hook.parent.mkdir()
    hook.write_text(HOOK)
    hook.chmod(0o755)
    armed = world.witness / "armed"
    tally: Counter[str] = Counter()
    for _ in range(kills * 10):
        if (struck := tally["kills at random"] + tally["kills from the hook"]) == kills:
            break
        for _ in range(4 - len(world.sql("SELECT 1 FROM tickets WHERE status = 'ready'")) if tally else 4):
            world.read(f"ticket-add '{chance.choice(TITLES)}'")
            tally["tickets"] += 1
        if struck % 3 == 2:
            when, also = FROM_HOOK[tally["kills from the hook"] % len(FROM_HOOK)]
            armed.touch()
            world.run("exec billhook run -j 3", {"KILL_WHEN": when, "KILL_ALSO": also})
            tally["kills from the hook"] += not armed.exists()
        else:
            run = world.start("exec billhook run -j 3")
            ends_within(run, chance.uniform(0.01, 1))
            os.killpg(run.pid, signal.SIGKILL)
            tally["kills at random"] += run.wait() == -signal.SIGKILL
    else:
        raise Hung("the queue stopped moving, so there was nothing to kill")
    armed.unlink(missing_ok=True)
    processes.eventually(processes.none_left)
    expected = {str(ticket + 1): "done" for ticket in range(tally["tickets"])}
    return tally, promises.after_cron(world, lambda: promises.breaches(world) + promises.unfinished(world, expected))
