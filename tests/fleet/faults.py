"""What goes wrong, at which moment of a ticket's life, and for how long."""
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from random import Random

from fleet import LEASE, Fleet
from hosts import Host, send

MOMENTS = ["agent", "gate", "landing", "pre-receive", "post-receive"]
STAGES = {"wt-cut", "agent-run", "wt-commit", "gate-run", "patch-guard", "patch-build", "wt-land", "wt-drop", "handoff"}


@contextmanager
def partition(fleet: Fleet, host: Host, random: Random) -> Iterator[None]:
    host.plug(False)
    yield
    host.plug(True)


@contextmanager
def deaf_to_store(fleet: Fleet, host: Host, random: Random) -> Iterator[None]:
    host.hear("store", False)
    yield
    host.hear("store", True)


@contextmanager
def deaf_to_origin(fleet: Fleet, host: Host, random: Random) -> Iterator[None]:
    host.hear("origin", False)
    yield
    host.hear("origin", True)


@contextmanager
def freeze(fleet: Fleet, host: Host, random: Random) -> Iterator[None]:
    host.freeze()
    yield
    host.thaw()


@contextmanager
def power_cut(fleet: Fleet, host: Host, random: Random) -> Iterator[None]:
    host.power_off()
    yield
    host.boot()


@contextmanager
def kill(fleet: Fleet, host: Host, random: Random) -> Iterator[None]:
    """The worker itself, and about half of its stages and keepers."""
    send((pid for pid, name in host.running().items()
          if name == "job-each" or (name in STAGES and random.random() < 0.5)), signal.SIGKILL)
    yield


@contextmanager
def restart(fleet: Fleet, host: Host, random: Random) -> Iterator[None]:
    fleet.postgres("stop", random.choice(["fast", "immediate"]))
    yield
    fleet.postgres("start")


Harm = Callable[[Fleet, Host, Random], AbstractContextManager[None]]
SILENCING: list[Harm] = [freeze, partition, power_cut, deaf_to_store]  # These keep a host from renewing its leases.
HARMS: list[Harm] = [*SILENCING, kill, restart, deaf_to_origin]


@dataclass(frozen=True)
class Fault:
    harm: Harm
    moment: str
    delay: float = 0  # Seconds from the moment to the harm.
    lasts: float | None = None  # Seconds. None: until other hosts have taken over all that this one had.

    def __str__(self) -> str:
        return (f"{self.harm.__name__.replace('_', ' ')} {f'{self.delay:.2f} s after' if self.delay else 'at'} "
                f"{self.moment}, " + ("until replaced" if self.lasts is None else f"for {self.lasts:.1f} s"))


def plan(random: Random, count: int) -> list[Fault]:
    """The first five are of the kinds that every round must have."""
    faults = [Fault(freeze, "agent"), Fault(partition, random.choice(MOMENTS)),
              Fault(power_cut, random.choice(MOMENTS)), Fault(kill, random.choice(MOMENTS), lasts=0),
              Fault(restart, random.choice(MOMENTS), lasts=random.uniform(0, 2))]
    while len(faults) < count:
        for harm in random.sample(HARMS, len(HARMS)):
            lasts = None if harm in SILENCING and random.random() < 0.7 else random.uniform(0, LEASE * 1.2)
            faults.append(Fault(harm, random.choice(MOMENTS), random.choice([0, random.uniform(0.1, 1.5)]),
                                0 if harm is kill else lasts))
    return faults[:count]


def strike(fleet: Fleet, fault: Fault, random: Random, tickets: int) -> Host:
    """Adds the tickets, and harms the first host that comes to the moment."""
    def caught() -> list[Host]:
        return [host for host in fleet.hosts if (fleet.witness / f"caught-{host.name}").exists()]

    (fleet.witness / f"trap-{fault.moment}").touch()
    fleet.add(tickets)
    fleet.until(f"a host came to the moment '{fault.moment}'", caught)
    (host,) = caught()

    def let_go() -> None:
        (fleet.witness / f"caught-{host.name}").unlink(missing_ok=True)

    def claims() -> list[tuple[str, str]]:
        return fleet.sql("SELECT ticket, role FROM claims JOIN tickets ON id = ticket "
                         "WHERE status = 'ready' AND machine LIKE %s", f"{host.name}:%")

    if fault.delay:
        let_go()
        time.sleep(fault.delay)
    stages = {pid for pid, name in host.running().items() if name in STAGES}
    # Its successors' agents wait, so that it comes back while they have its tickets.
    holds = [fleet.witness / f"hold-{ticket}-{other.name}" for ticket, role in claims() for other in fleet.hosts
             if other is not host and role == "dev" and fault.lasts is None and fault.moment == "agent"]
    for hold in holds[:len(fleet.hosts) - 1]:
        hold.touch()
    with fault.harm(fleet, host, random):
        if fault.moment != "pre-receive" or random.random() < 0.5:  # Otherwise its push arrives late.
            let_go()
        if fault.lasts is None:
            fleet.until(f"{host.name} was replaced", lambda: not claims())
        else:
            time.sleep(fault.lasts)
        let_go()
    if holds:
        fleet.until(f"the old stages of {host.name} ended", lambda: not stages & host.running().keys())
    for hold in holds:
        hold.unlink(missing_ok=True)
    return host
