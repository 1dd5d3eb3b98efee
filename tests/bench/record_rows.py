"""The rows for `record`. Their counts are complete stacks in a thousand."""

from measure import Entrant, Row

NESTED = """cat >nested.py <<END
def nest(n):
    return sum(map(nest, [n - 1])) if n else sum(i * i for i in range(2000))
for _ in range(40000):
    nest(12)
END"""
REGEX = """cat >regex.cpp <<END
#include <regex>
bool matches(const std::string& text) { return std::regex_match(text, std::regex("a+")); }
END"""
COMPLETE = (
    "phost script -i out.data --format json --no-inline |"
    ' awk \'/"stack_end":"complete"/ { whole++ } END { print int(1000 * whole / NR) }\''
)


def profile(name: str, title: str, workload: str, setup: str) -> Row:
    options = f"record --call-graph dwarf -e task-clock -o out.data {workload}"
    return Row(
        name,
        title,
        Entrant("phost", f"phost {options}", COMPLETE),
        [Entrant("perf record", f"perf {options}", COMPLETE, 1)],
        "echo 995",
        [setup],
        untraced=workload,
    )


EXECS = "phost script -i out.data | grep -c sched_process_exec"
WRITTEN = "phost evlist -i out.data | wc -l"

ROWS = [
    Row(
        "record-true",
        "`record true`",
        Entrant("phost", "phost record -o out.data /bin/true", WRITTEN),
        [Entrant("perf record", "perf record -o out.data /bin/true", WRITTEN, 5.5)],
        "echo 1",
    ),
    Row(
        "record-tracepoints",
        "`record -e 'sched:*' true`",
        Entrant("phost", "phost record -e 'sched:*' -o out.data /bin/true", EXECS),
        [Entrant("perf record", "perf record -e 'sched:*' -o out.data /bin/true", EXECS)],
        "echo 1",
    ),
    profile("record-python", "Python with DWARF stacks", "/usr/bin/python3 nested.py", NESTED),
    profile("record-clang", "`clang++ -O2` with DWARF stacks", "clang++ -O2 -c regex.cpp", REGEX),
]
