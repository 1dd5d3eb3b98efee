"""The rows for `script` and `report`, on a DWARF recording that perf makes."""

from measure import Entrant, Row
from trace_rows import PROGRAMS

# With -N there is no build-id cache, so nothing is cached for either tool.
RECORD = (
    "perf record -q -N -e task-clock:u -F 9999 -m 32M --call-graph dwarf -o python.data"
    f" /usr/bin/python3.11 '{PROGRAMS}/nested_calls.py' 4.15 2>/dev/null"
)
SAMPLES = "perf report -i python.data --stats | awk '/SAMPLE events/ { print $3; exit }'"

# Each counts the samples in the output, or none if the output has no inlined frames to speak of.
WITH_FRAMES = (
    r"awk '/^\t/ && !framed { n++ } { framed = /^\t/ } /\(inlined\)$/ { inlined++ }"
    " END { print (inlined > n ? n : 0) }' out"
)
IN_ROWS = (
    r"awk '$1 ~ /^[0-9.]+%$/ && $2 ~ /%$/ { n += $3 } /--.*\(inlined\)$/ { inlined++ }"
    " END { print (inlined > 100 ? n : 0) }' out"
)


def row(name: str, arguments: str, count: str) -> Row:
    command = f"{name} {arguments}-i python.data > out"
    return Row(
        f"{name}-python",
        f"`{name}`, 39,000 DWARF samples of Python",
        Entrant("phost", f"phost {command}", count),
        [Entrant(f"perf {name}", f"perf {command}", count, 5)],
        SAMPLES,
        setup=[RECORD],
    )


ROWS = [row("script", "", WITH_FRAMES), row("report", "--stdio -n ", IN_ROWS)]
