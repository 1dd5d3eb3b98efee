"""Prints the benchmark's table, and fails if an output of phost's is incomplete."""

import argparse
import fnmatch
import sys
import tempfile
from pathlib import Path

import probe_rows
import record_rows
import report_rows
import stat_rows
import symbol_rows
import trace_rows
from measure import Entrant, Row, measure, shell

ROWS = [*trace_rows.ROWS, *record_rows.ROWS, *report_rows.ROWS, *symbol_rows.ROWS]
ROWS += stat_rows.ROWS
ROWS += probe_rows.ROWS


def run_row(row: Row, folder: Path, runs: int) -> bool:
    expected = int(shell(row.expected, folder))
    ours = measure(row.phost, expected, folder, runs)
    alone = ""
    if row.untraced is not None:
        alone = f"{measure(Entrant('', row.untraced, 'echo 0'), 1, folder, runs).seconds:.3f}"
    lead = f"| {row.title} | {alone} | {ours.seconds:.3f} | {ours.peak_megabytes:.0f}"
    for peer in row.peers:
        theirs = measure(peer, expected, folder, runs)
        ratio = theirs.seconds / ours.seconds
        tool = peer.tool + (f" (kept {theirs.share:.0%})" if theirs.share < 0.995 else "")
        print(
            f"{lead} | {tool} | {theirs.seconds:.3f} | {theirs.peak_megabytes:.0f}"
            f" | **{ratio:.1f}x** | {peer.goal:g}x{'' if ratio >= peer.goal else ', missed'} |",
            flush=True,
        )
        lead = "| | | |"
    if ours.share < 1:
        print(f"{row.name}: phost's output holds only {ours.share:.4%}", file=sys.stderr)
    return ours.share >= 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="the most runs of each command")
    parser.add_argument("rows", nargs="*", default=["*"], help=" ".join(r.name for r in ROWS))
    options = parser.parse_args()
    chosen = [row for row in ROWS if any(fnmatch.fnmatch(row.name, glob) for glob in options.rows)]
    if not chosen:
        parser.error("no row matches; --help lists them")

    print("| Job | Untraced, s | phost, s | MB | Peer | Peer, s | MB | Ratio | Goal |")
    print("|---|--:|--:|--:|---|--:|--:|--:|--:|")
    complete = True
    prepared: set[str] = set()
    with tempfile.TemporaryDirectory(prefix="phost-bench-") as name:
        for row in chosen:
            for step in row.setup:
                if step not in prepared:
                    shell(f"export HOME=$PWD; {step}", Path(name))
                    prepared.add(step)
            complete &= run_row(row, Path(name), options.runs)
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
