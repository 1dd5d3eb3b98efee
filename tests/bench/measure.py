"""Runs one command of a row, times it, and checks that its output is complete."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

# A run longer than this varies little, and is not repeated.
LONG_RUN_SECONDS = 3.0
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
    # The smallest count of any run, over the expected one.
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


def measure(entrant: Entrant, expected: int, folder: Path, runs: int) -> Result:
    """The median time and the highest peak of up to `runs` runs."""
    times: list[float] = []
    peaks: list[float] = []
    counts: list[int] = []
    while len(times) < runs and sum(times) < LONG_RUN_SECONDS * (2 if len(times) > 1 else 1):
        seconds, peak = time_once(entrant.command, folder)
        times.append(seconds)
        time.sleep(TRACEPOINTS_CLOSE_SECONDS if "sched:*" in entrant.command else CLOSE_SECONDS)
        peaks.append(peak)
        counts.append(int(shell(f"({entrant.count}) 2>/dev/null || true", folder) or 0))
    return Result(statistics.median(times), max(peaks), min(counts) / expected)
