"""Spares, trial merges and large patches."""
import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path

from harness import Row, expect, file_name, in_turns, megabytes, new_repo, scaled, seconds, sh

STAGES = "wt-cut $0 | agent-run -- touch new | wt-commit | wt-drop | handoff"
BARE = ("git worktree add -q -b $0 ../$0; touch ../$0/new; git -C ../$0 add -A; git -C ../$0 commit -qm Work; "
        "git worktree remove ../$0")
EACH_PAIR = 'while read -r a b; do git merge-tree --write-tree billhook/$a billhook/$b || echo $a $b >&3; done 3>found'


def cut_to_drop() -> Row:
    files = scaled(20_000)
    new_repo("cycle", files)
    sh("ticket-add", '{"title":"Work"}\n' * 6)
    ids = map(str, itertools.count(1))
    names = (f"bare-{number}" for number in itertools.count())
    seconds("sh", "-c", STAGES, next(ids))
    times = in_turns(5, lambda: seconds("sh", "-c", STAGES, next(ids)), lambda: seconds("sh", "-ec", BARE, next(names)))
    return Row(f"cut to drop on {files:,} files", "bare git", times, "s", 0.5)


def overlap() -> Row:
    count = scaled(50, 8)
    new_repo("overlap", scaled(1_000, 40))
    chance = random.Random(1)
    records = sh("ticket-add | wt-cut", '{"title":"Work"}\n' * count)
    for record in map(json.loads, records.splitlines()):
        for number in chance.sample(range(40), 3):
            file = Path(record["wt"]["path"], file_name(number))
            lines = file.read_text().splitlines(keepends=True)
            lines[chance.randrange(0, 40, 10)] = f"Ticket {record['id']} was here.\n"
            file.write_text("".join(lines))
    sh("wt-commit | handoff", records)
    Path("pairs").write_text("".join(f"{a} {b}\n" for a, b in itertools.combinations(range(1, count + 1), 2)))
    times = in_turns(3, lambda: seconds("wt-overlap"), lambda: seconds("sh", "-c", EACH_PAIR, stdin="pairs"))
    ours = {f"{pair['id']} {pair['other']}" for pair in map(json.loads, sh("wt-overlap --conflicts").splitlines())}
    expect("pairs in conflict", ours, set(Path("found").read_text().splitlines()))
    return Row(f"wt-overlap over {count} tickets", "git merge-tree, pairs", times, "s", 1 / 5)


def large_patch() -> Row:
    size = scaled(200, 1)
    new_repo("large")
    sh(f"ticket-add Work | wt-cut | agent-run -- sh -c 'head -c {size}MB /dev/urandom >large' | wt-commit | handoff")
    sizes = in_turns(1, lambda: megabytes("patch-build", "1"),
                     lambda: megabytes("git", "format-patch", "--stdout", "main..billhook/1"))
    return Row(f"patch-build with a {size} MB file, memory", "git format-patch", sizes, "MB", 1 + 20 / sizes.theirs,
               "git's + 20 MB")


def rows() -> Iterator[Row]:
    yield cut_to_drop()
    yield overlap()
    yield large_patch()
