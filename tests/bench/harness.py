"""Scratch repositories, measurements taken in turns, and the rows that report them."""
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SCALE = float(os.environ.get("BENCH_SCALE") or 1)
PATIENCE = 25  # Seconds after which a row starts no more rounds.


class Broken(Exception):
    """A command failed or gave a wrong answer, so its speed means nothing."""


def scaled(size: int, least: int = 10) -> int:
    return max(least, round(size * SCALE))


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise Broken(f"{what}: got {got}, expected {wanted}")


def sh(script: str, stdin: str = "") -> str:
    done = subprocess.run(["sh", "-ec", script], input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise Broken(f"{script} exited {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def file_name(number: int) -> str:
    return f"src/{number // 50}/{number}.txt"


def new_repo(name: str, files: int = 1) -> Path:
    """Makes a packed repository of files of about 1 kB in HOME, and goes there."""
    repo = Path.home() / name
    repo.mkdir()
    os.chdir(repo)
    stream = ["commit refs/heads/main\ncommitter Bench <bench@example.invalid> 1700000000 +0000\ndata 5\nStart\n"]
    for number in range(files):
        text = "".join(f"This is line {line} of file {number}.\n" for line in range(40))
        stream.append(f"M 644 inline {file_name(number)}\ndata {len(text)}\n{text}\n")
    sh("git init -q -b main; git fast-import --quiet; git reset -q --hard", "".join(stream))
    return repo


def seconds(*argv: str, stdin: str | Path = os.devnull, status: int = 0) -> float:
    """How long the command takes. It is spawned directly: the cost of `subprocess` would flatter a small ratio."""
    program = shutil.which(argv[0])
    if program is None:
        raise Broken(f"{argv[0]} is not on PATH; install it")
    with open(stdin) as source, open(os.devnull, "w") as sink, tempfile.TemporaryFile("w+") as errors:
        streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), fd) for fd, file in enumerate((source, sink, errors))]
        environment = dict(os.environ)
        began = time.perf_counter()
        _, ending = os.waitpid(os.posix_spawn(program, argv, environment, file_actions=streams), 0)
        taken = time.perf_counter() - began
        if (code := os.waitstatus_to_exitcode(ending)) != status:
            errors.seek(0)
            raise Broken(f"{' '.join(argv)} exited {code}: {errors.read().strip()}")
    return taken


def megabytes(*argv: str, stdin: str | Path = os.devnull, status: int = 0) -> float:
    """The peak size of the command's largest process. A child of Python's own would count Python's memory too."""
    with tempfile.NamedTemporaryFile("r") as report:
        seconds("time", "-q", "-f", "%M", "-o", report.name, *argv, stdin=stdin, status=status)
        return int(report.read()) * 1024 / 1e6


@dataclass
class Medians:
    ours: float
    theirs: float
    rounds: int


def in_turns(rounds: int, ours: Callable[[], float], theirs: Callable[[], float]) -> Medians:
    """Measures both in each round, and swaps who goes first."""
    os.sync()
    deadline = time.monotonic() + PATIENCE
    taken: tuple[list[float], list[float]] = ([], [])
    for turn in range(rounds):
        for side in (turn % 2, 1 - turn % 2):
            taken[side].append((ours, theirs)[side]())
        if time.monotonic() > deadline:
            break
    return Medians(statistics.median(taken[0]), statistics.median(taken[1]), len(taken[0]))


@dataclass
class Row:
    work: str
    against: str
    medians: Medians
    unit: str  # "s", "MB", "KB" or "%".
    most: float  # The highest ratio that meets the goal.
    goal: str = ""  # In words, where the ratio does not say it.

    LAYOUT = "{:<44} {:>9} {:>9} {:<22} {:>6} {:>7}  {:<16} {}"
    HEADING = LAYOUT.format("WORK", "BILLHOOK", "AGAINST", "", "ROUNDS", "RATIO", "GOAL", "").rstrip()

    @property
    def ratio(self) -> float:
        return self.medians.ours / self.medians.theirs

    @property
    def met(self) -> bool:
        return self.ratio <= self.most

    def figure(self, value: float) -> str:
        if self.unit == "%":
            return f"{value:.2f}%"
        if self.unit in ("MB", "KB"):
            return f"{value:.1f} {self.unit}"
        return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.{2 if value < 0.01 else 0}f} ms"

    def __str__(self) -> str:
        return self.LAYOUT.format(
            self.work, self.figure(self.medians.ours), self.figure(self.medians.theirs), self.against,
            self.medians.rounds, f"{self.ratio:.3g}x", self.goal or f"at most {self.most:g}x",
            "met" if self.met else "MISSED")


def poll_row(work: str) -> Row:
    """`ticket-poll -n 1` in the current repository."""
    times = in_turns(201, lambda: seconds("ticket-poll", "-n", "1"), lambda: seconds("git", "rev-parse", "HEAD"))
    return Row(work, "git rev-parse HEAD", times, "s", 1.5)
