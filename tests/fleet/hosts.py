"""Hosts on a bridge, each with its own network, name, processes, boot and clock. The servers are on the bridge."""
import os
import signal
import subprocess
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import processes

# The store and the remote are on two subnets, so that a host can lose one and keep the other.
SUBNETS = {"store": "192.0.2", "origin": "198.51.100"}
STORE, ORIGIN = (f"{subnet}.100" for subnet in SUBNETS.values())


class Broken(Exception):
    """The harness could not do its own part."""


def sh(script: str, env: dict[str, str] | None = None, within: Iterable[str] = (), stdin: str = "") -> str:
    done = subprocess.run([*within, "sh", "-ec", script], env=env, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise Broken(f"{script.strip()} exited {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def make_bridge() -> None:
    sh(f"""ip link set lo up; ip link add name bridge0 up type bridge
           ip address add {STORE}/24 dev bridge0; ip address add {ORIGIN}/24 dev bridge0""")


def send(pids: Iterable[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def is_stopped(pid: int) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("T")
    return False


class Host:
    def __init__(self, top: Path, number: int, env: dict[str, str]) -> None:
        self.number = number
        self.name = f"host{number}"
        self.home = top / self.name
        self.repo = self.home / "repo"
        self.output = self.home / "output"
        self.env = env | {"HOME": str(self.home), "HOST": self.name, "BILLHOOK_SLOTS": str(self.home / "slots")}
        self.home.mkdir()
        self.frozen: set[int] = set()

        # This process only keeps the namespaces, which outlast a boot.
        self.shell = subprocess.Popen(["unshare", "--net", "--uts", "sh", "-c", "echo; exec sleep infinity"],
                                      stdout=subprocess.PIPE)
        assert self.shell.stdout and self.shell.stdout.readline()
        self.within = ["nsenter", "--net", "--uts", "--target", str(self.shell.pid)]
        sh(f"ip link add name {self.name} up master bridge0 type veth peer name eth0 netns {self.shell.pid}")
        self.sh(f"hostname {self.name}; ip link set eth0 up"
                + "".join(f"; ip address add {subnet}.{number}/24 dev eth0" for subnet in SUBNETS.values()))

    def sh(self, script: str) -> str:
        return sh(script, self.env, self.within)

    def boot(self) -> None:
        (self.home / "boot_id").write_text(f"{uuid.uuid4()}\n")
        with self.output.open("a") as output:
            self.system = subprocess.Popen([*self.within, "unshare", "--pid", "--kill-child", "--mount-proc", "boot"],
                                           cwd=self.repo, env=self.env, stdin=subprocess.DEVNULL, stderr=output)

    def running(self) -> dict[int, str]:
        return processes.descendants(self.system.pid)

    def power_off(self) -> None:
        self.freeze()
        send(self.frozen, signal.SIGKILL)
        self.frozen.clear()
        self.system.wait()

    def freeze(self) -> None:
        """An agent that its keeper has stopped is left out, so that `thaw` does not start it."""
        while awake := {pid for pid in self.running() if not is_stopped(pid)} - self.frozen:
            send(awake, signal.SIGSTOP)
            self.frozen |= awake

    def thaw(self) -> None:
        send(self.frozen, signal.SIGCONT)
        self.frozen.clear()

    def plug(self, plugged: bool) -> None:
        sh(f"ip link set {self.name} {'master bridge0' if plugged else 'nomaster'}")

    def hear(self, server: str, hears: bool) -> None:
        """While it does not, what the host sends still arrives, and only the answers are lost."""
        sh(f"ip route {'del' if hears else 'add'} blackhole {SUBNETS[server]}.{self.number}")
