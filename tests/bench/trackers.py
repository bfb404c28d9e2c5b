"""ticket-sync on the simulated services of tests/trackers: requests and memory."""
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from harness import Medians, Row, expect, megabytes, new_repo, scaled, sh
from landing import Count

SERVER = Path(__file__).resolve().parent.parent / "trackers" / "server.py"
PAGES = {"github": 100, "gitlab": 100, "jira": 100, "linear": 50}


def one_service(kind: str, url: str) -> Iterator[Row]:
    def act(verb: str, **arguments: object) -> None:
        urlopen(f"{url}/_/{verb}", urlencode(arguments).encode()).close()

    def requests() -> int:
        log = Path.home() / f"{kind}.log"
        count = len(log.read_text().splitlines())
        log.write_text("")
        return count

    issues, labelled = scaled(5000, 100), 10
    act("issue", count=issues - labelled, body="Some words. " * 170)
    act("issue", count=labelled, label="billhook")
    act("age")
    project = "acme/shop" if kind.startswith("git") else "ENG"
    (new_repo(kind) / "billhook.toml").write_text(
        f"[tracker]\nkind = '{kind}'\nurl = '{url}'\nproject = '{project}'\nuser = 'bot@example.com'\n"
        "token_env = 'MY_TOKEN'\n")

    size = megabytes("ticket-sync")
    expect("tickets", sh("ticket-list | wc -l; ticket-poll | wc -l").split(), [str(issues), str(labelled)])
    most = -(-issues // PAGES[kind]) + 5 * labelled + 5
    yield Count(f"{kind}: requests to mirror {issues:,} issues", "the goal", Medians(requests(), most, 1), "", 1,
                f"at most {most}")
    yield Row(f"{kind}: the same, memory", "the goal", Medians(size, 100, 1), "MB", 1, "under 100 MB")
    expect("an idle sync's output", sh("ticket-sync"), "")
    yield Count(f"{kind}: requests of an idle sync", "the goal", Medians(requests(), 3, 1), "", 1, "at most 3")


def rows() -> Iterator[Row]:
    os.environ["MY_TOKEN"] = "right-token-0123456789"
    with subprocess.Popen([sys.executable, "-B", SERVER, Path.home()], stdout=subprocess.PIPE, text=True) as server:
        try:
            urls = dict(server.stdout.readline().split() for _ in range(6))
            for kind in PAGES:
                yield from one_service(kind, urls[kind])
        finally:
            server.kill()
