"""Prints the benchmark's tables, and fails if an output of phost's is incomplete."""

import argparse
import fnmatch
import sys
import tempfile
from pathlib import Path

import probe_rows
import record_rows
import recording_rows
import report_rows
import stat_rows
import symbol_rows
import trace_rows
import workload_rows
from growth import GROWTHS, Growth
from measure import Entrant, Result, Row, measure, shell

ROWS = [
    *trace_rows.ROWS,
    *workload_rows.ROWS,
    *record_rows.ROWS,
    *report_rows.ROWS,
    *recording_rows.ROWS,
    *symbol_rows.ROWS,
    *stat_rows.ROWS,
    *probe_rows.ROWS,
]


class Bench:
    def __init__(self, folder: Path, runs: int) -> None:
        self.folder = folder
        self.runs = runs
        self.prepared: set[str] = set()
        self.complete = True

    def prepare(self, steps: list[str]) -> None:
        for step in steps:
            if step not in self.prepared:
                shell(f"export HOME=$PWD; {step}", self.folder)
                self.prepared.add(step)

    def check(self, name: str, ours: Result) -> Result:
        if ours.share < 1:
            print(f"{name}: phost's output holds only {ours.share:.4%}", file=sys.stderr)
            self.complete = False
        return ours

    def can_run(self, name: str, peer: Entrant) -> bool:
        if obstacle := shell(peer.obstacle, self.folder).strip():
            print(f"{name}: {peer.tool} is left out, as {obstacle}", file=sys.stderr)
        return not obstacle

    def print_row(self, row: Row) -> None:
        self.prepare(row.setup)
        expected = int(shell(row.expected, self.folder))
        peers = [peer for peer in row.peers if self.can_run(row.name, peer)]
        untraced = [Entrant("", row.untraced, "echo 0")] if row.untraced else []
        results = measure([row.phost, *untraced, *peers], expected, self.folder, self.runs)
        ours = self.check(row.name, results[row.phost])
        alone = f"{results[untraced[0]].seconds:.3f}" if untraced else ""
        lead = f"| {row.title} | {alone} | {ours.seconds:.3f} | {ours.peak_megabytes:.0f}"
        for peer in peers:
            theirs = results[peer]
            ratio = theirs.seconds / ours.seconds
            goal = peer.goal_against(theirs.seconds)
            tool = peer.tool + (f" (kept {theirs.share:.0%})" if theirs.share < 0.995 else "")
            print(
                f"{lead} | {tool} | {theirs.seconds:.3f} | {theirs.peak_megabytes:.0f}"
                f" | **{ratio:.1f}x** | {goal:g}x{'' if ratio >= goal else ', missed'} |",
                flush=True,
            )
            lead = "| | | |"

    def print_growth(self, growth: Growth) -> None:
        results = []
        for size in (growth.size, 10 * growth.size):
            self.prepare(growth.steps(size))
            (ours,) = measure([growth.entrant(size)], size, self.folder, self.runs).values()
            results.append(self.check(growth.name, ours))
        cells = " | ".join(f"{each.seconds:.3f} | {each.peak_megabytes:.0f}" for each in results)
        factor = results[1].seconds / results[0].seconds
        print(f"| {growth.title} | {cells} | {factor:.1f}x |", flush=True)


def main() -> int:
    names = [row.name for row in ROWS] + [growth.name for growth in GROWTHS]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="the most runs of each command")
    parser.add_argument("rows", nargs="*", default=["*"], help=" ".join(names))
    options = parser.parse_args()
    chosen = {name for glob in options.rows for name in fnmatch.filter(names, glob)}
    if not chosen:
        parser.error("no row matches; --help lists them")

    with tempfile.TemporaryDirectory(prefix="phost-bench-") as folder:
        bench = Bench(Path(folder), options.runs)
        if rows := [row for row in ROWS if row.name in chosen]:
            print("| Job | Untraced, s | phost, s | MB | Peer | Peer, s | MB | Ratio | Goal |")
            print("|---|--:|--:|--:|---|--:|--:|--:|--:|")
            for row in rows:
                bench.print_row(row)
        if growths := [growth for growth in GROWTHS if growth.name in chosen]:
            print("\n| Job | s | MB | Ten times as many, s | MB | Time grows |")
            print("|---|--:|--:|--:|--:|--:|")
            for growth in growths:
                bench.print_growth(growth)
    return 0 if bench.complete else 1


if __name__ == "__main__":
    sys.exit(main())
