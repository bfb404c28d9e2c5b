"""The harness adopts every process that it starts, so it can tell which are left, and end just those."""
import ctypes
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

PATIENCE = 120  # Seconds. A guard against hanging, not a measure of speed.


def environment(*folders: Path) -> dict[str, str]:
    """What a trial's commands inherit: the programs to test, then `folders`, and what tests/sanitize has set."""
    path = [os.environ["BILLHOOK_BIN"], *folders, os.environ.get("TEST_PATH"), "/usr/bin:/bin:/usr/sbin:/sbin"]
    kept = {name: os.environ[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS") if name in os.environ}
    return kept | {"PATH": ":".join(str(folder) for folder in path if folder), "GIT_CONFIG_NOSYSTEM": "1"}


def adopt_orphans() -> None:
    pr_set_child_subreaper = 36
    if ctypes.CDLL(None).prctl(pr_set_child_subreaper, 1) != 0:
        raise OSError("cannot become a subreaper")


def descendants(parent: int | None = None) -> dict[int, str]:
    """The names of those that are alive, by pid."""
    children: dict[int, dict[int, str]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            name, _, rest = Path(f"/proc/{pid}/stat").read_text().partition("(")[2].rpartition(") ")
            if rest and rest[0] not in "ZX":
                children.setdefault(int(rest.split()[1]), {})[int(pid)] = name
    found: dict[int, str] = {}
    pending = [parent or os.getpid()]
    while pending:
        below = children.get(pending.pop(), {})
        found |= below
        pending += below
    return found


def none_left() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def reap_all_but(pid: int) -> float:
    """Returns the CPU seconds of the orphans that have ended."""
    seconds = 0.0
    while (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)) and ended.si_pid != pid:
        seconds += sum(os.wait4(ended.si_pid, 0)[2][:2])
    return seconds


def eventually(condition: Callable[[], bool], patience: float = PATIENCE) -> bool:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def kill_all(but: Callable[[str], bool] = lambda name: False) -> None:
    """All are stopped before any is killed, so none can react to another's death."""
    while victims := [pid for pid, name in descendants().items() if not but(name)]:
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for pid in victims:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)
        time.sleep(0.002)
