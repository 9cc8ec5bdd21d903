"""Runs the binary, and reads its rows."""

import csv
import os
import subprocess
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MUTEXLAB = os.environ["MUTEXLAB"]
REPOSITORY = Path(__file__).resolve().parents[2]
LOCKS = REPOSITORY / "locks"

Row = dict[str, str]


def run(*arguments: str, cwd: Path = LOCKS, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [MUTEXLAB, *arguments],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


def compare(flags: str, **environment: str) -> list[Row]:
    """The summary of a comparison of saturated nodes, from the folder of the locks."""
    usual = "compare --load saturated --runs 1 --no-save --format csv"
    outcome = run(*f"{usual} {flags}".split(), cwd=LOCKS, **environment)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    return list(csv.DictReader(outcome.stdout.splitlines()))


def compare_each(flags: Iterable[str]) -> list[list[Row]]:
    """Side by side, since these runs mostly wait, and no test looks at how fast they are."""
    with ThreadPoolExecutor(9) as pool:
        return list(pool.map(compare, flags))


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)
