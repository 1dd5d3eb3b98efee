"""The rows for the commands that show a profile, most on a DWARF recording that perf makes."""

from measure import Entrant, Row
from workloads import PROGRAMS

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


ANNOTATED = "awk '$1 ~ /^[0-9]+$/ && $2 ~ /^:$/ { n += $1 } END { print n }' out"

# Both wait a second before their first table, so the difference is in starting and in naming.
FIRST_TABLE = (
    "mkfifo out.keys; /usr/bin/python3.11 '{programs}/nested_calls.py' 30 & busy=$!;"
    " stdbuf -oL {tool} top --stdio -d 1 -e task-clock:u -p $busy <> out.keys > out & top=$!;"
    " until grep -q _PyEval out || ! kill -0 $top; do sleep 0.01; done; kill -KILL $top $busy"
)


def row_against_perf(name: str, title: str, command: str, count: str, expected: str) -> Row:
    """`command` has {tool} for the program's name. The goal is to be no slower."""

    def entrant(tool: str) -> Entrant:
        return Entrant(tool, command.format(tool=tool, programs=PROGRAMS), count, 1)

    setup = [RECORD] if "python.data" in command else []
    return Row(name, title, entrant("phost"), [entrant("perf")], expected, setup=setup)


ROWS = [
    row("script", "", WITH_FRAMES),
    row("report", "--stdio -n ", IN_ROWS),
    row_against_perf(
        "annotate-python",
        "`annotate`, Python's interpreter loop",
        "{tool} annotate --stdio -n -i python.data _PyEval_EvalFrameDefault > out",
        ANNOTATED,
        "perf script -i python.data -G -F ip,sym | grep -c ' _PyEval_EvalFrameDefault$'",
    ),
    row_against_perf(
        "diff-python",
        "`diff`, twice 39,000 DWARF samples of Python",
        "{tool} diff python.data python.data > out",
        "awk '/%/ { n += $1 } END { print (n > 98) }' out",
        "echo 1",
    ),
    row_against_perf(
        "top-python",
        "`top`, until its first table of a running Python",
        FIRST_TABLE,
        "grep -c -m1 _PyEval out",
        "echo 1",
    ),
]
