"""Keeps the interpreter busy in nested calls for the given seconds of processor time."""

import ast
import inspect
import json
import re
import sys
import textwrap
import time

SOURCE = inspect.getsource(textwrap)


def work(depth: int) -> int:
    """Recurses through map and sum, so that each level is on the native stack too."""
    if depth:
        return sum(map(work, [depth - 1] * (2 if depth % 4 == 0 else 1)))
    rows = json.loads(json.dumps([{"n": n, "text": str(n) * 3} for n in range(300)]))
    rows.sort(key=lambda row: row["text"])
    return len(re.findall(r"\d+", repr(rows)))


while time.process_time() < float(sys.argv[1]):
    work(16)
    compile(ast.parse(SOURCE), "textwrap", "exec")
