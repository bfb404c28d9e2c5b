"""The command line of tests/fleet/run, which has made this the first process of its own namespaces."""
import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import checker
import faults
import processes
from fleet import REQUEST, Fleet, Stuck
from hosts import Broken, sh


def play(fleet: Fleet, options: argparse.Namespace) -> None:
    random = Random(options.seed)
    for host in fleet.hosts:
        host.boot()
    for number, fault in enumerate(faults.plan(random, options.faults), 1):
        share = options.tickets * number // options.faults - fleet.tickets
        fleet.until("the hosts caught up", lambda: fleet.count("ready") <= 2 * share)
        print(f"{fault}: ", end="", flush=True)
        host = faults.strike(fleet, fault, Random(f"{options.seed} {number}"), share)
        print(f"{host.name}; {fleet.count('done')} of {fleet.tickets} done", flush=True)
    fleet.until("the queue was drained", lambda: fleet.count("ready") == 0)
    (fleet.witness / "stop").touch()
    fleet.until("the hosts stopped", lambda: all(host.system.poll() is not None for host in fleet.hosts))


def judge(fleet: Fleet, options: argparse.Namespace) -> bool:
    found = []
    try:
        play(fleet, options)
    except Stuck as error:
        found.append(f"stuck: {error}")
    found += checker.breaches(fleet)
    print(f"{fleet.count('done')} tickets landed in {len(checker.events(fleet, 'run-started'))} runs; "
          f"{checker.replacements(fleet)} claims were taken over; the daily limit bound {len(fleet.used_up)} times")
    for breach in found[:20]:
        print("FAILED", breach)
    for host in fleet.hosts if found else ():
        for line in list(dict.fromkeys(host.output.read_text(errors="replace").splitlines()))[-6:]:
            print(f"{host.name} | {line}")
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/fleet/run", description="billhook-proof(7) has the method.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tickets", type=int, default=15)
    parser.add_argument("--faults", type=int, default=5, help="at most one for each ticket")
    parser.add_argument("--long", action="store_true", help="200 tickets and 26 faults")
    parser.add_argument("--no-token-check", action="store_true", help="make any token match; the checker must fail")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="copy the last state there")
    options = parser.parse_args()
    if options.long:
        options.tickets, options.faults = 200, 26
    if not 0 < options.faults <= options.tickets:
        parser.error("give at least one fault, and no more faults than tickets")
    top = Path(os.environ["SCRATCH"])
    began = time.monotonic()
    try:
        sh(f"mount -t tmpfs scratch {top}")
        fleet = Fleet(top, min(options.tickets, 60) * REQUEST * 3 // 2)
        if options.no_token_check:
            fleet.load("no-token-check.sql")
        passed = judge(fleet, options)
        fleet.postgres("stop")
    except (Broken, subprocess.CalledProcessError) as error:
        print(f"fleet: {error}", file=sys.stderr)
        return 2
    finally:
        processes.kill_all()
        processes.eventually(processes.none_left)
        if options.keep:
            subprocess.run(["cp", "-aT", top, options.keep])
    print(f"seed {options.seed}, {time.monotonic() - began:.0f} seconds, {sum(os.times()[:4]):.0f} CPU seconds")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
