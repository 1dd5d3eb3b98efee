"""Runs one command of a row, times it, and checks that its output is complete."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

# A command is not run again once its runs have taken this long.
BUDGET_SECONDS = 9.0
# phost leaves the closing of tracepoints to the kernel, and the next run would wait for that.
CLOSE_SECONDS = 0.1
TRACEPOINTS_CLOSE_SECONDS = 2.5
NO_SAMPLY = "command -v samply >/dev/null || echo it is not installed"


@dataclass(frozen=True)
class Entrant:
    """A shell command, and another that prints how much of the work its output holds."""

    tool: str
    command: str
    count: str
    # How many times faster than this peer phost is meant to be, if not the usual.
    goal: float | None = None
    # Prints why the tool cannot run here, if it cannot.
    obstacle: str = "true"

    def goal_against(self, seconds: float) -> float:
        """Twice as fast as a peer that takes over 0.1 s, and no slower than any other."""
        return self.goal or (2 if seconds > 0.1 else 1)


@dataclass(frozen=True)
class Row:
    """One job. `expected` prints the least count of a complete output."""

    name: str
    title: str
    phost: Entrant
    peers: list[Entrant]
    expected: str
    # Untimed commands that make the row's input. Each runs once, however many rows name it.
    setup: list[str] = field(default_factory=list)
    # The workload alone, which no tracer can beat.
    untraced: str | None = None


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_megabytes: float
    # The count, over the expected one.
    share: float


def shell(command: str, folder: Path) -> str:
    return subprocess.run(
        ["bash", "-c", command], cwd=folder, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def time_once(command: str, folder: Path) -> tuple[float, float]:
    """Returns the wall time, and the peak resident megabytes of the largest process."""
    for old in folder.glob("out*"):
        old.unlink()
    # GNU time is small, whereas a child of this interpreter would start at the interpreter's peak.
    words = ["/usr/bin/time", "-f", "%M", "-o", "peak", "bash", "-c", command]
    environment = os.environ | {"HOME": str(folder), "LC_ALL": "C", "DEBUGINFOD_URLS": ""}
    with (folder / "log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.run(
            words, cwd=folder, env=environment, stdout=log, stderr=log, check=False
        )
        seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return seconds, int((folder / "peak").read_text()) / 1024


def run_once(entrant: Entrant, expected: int, folder: Path) -> Result:
    seconds, peak = time_once(entrant.command, folder)
    time.sleep(TRACEPOINTS_CLOSE_SECONDS if "sched:*" in entrant.command else CLOSE_SECONDS)
    count = int(shell(f"({entrant.count}) 2>/dev/null || true", folder) or 0)
    return Result(seconds, peak, count / expected)


def measure(
    entrants: list[Entrant], expected: int, folder: Path, runs: int
) -> dict[Entrant, Result]:
    """Each one's median time, highest peak and least share in up to `runs` runs.

    They take turns, so that a slow spell of the machine falls on all of them.
    """
    results: dict[Entrant, list[Result]] = {entrant: [] for entrant in entrants}
    for _ in range(runs):
        for entrant, own in results.items():
            if sum(run.seconds for run in own) < BUDGET_SECONDS:
                own.append(run_once(entrant, expected, folder))
    return {
        entrant: Result(
            statistics.median_low(run.seconds for run in own),
            max(run.peak_megabytes for run in own),
            min(run.share for run in own),
        )
        for entrant, own in results.items()
    }
