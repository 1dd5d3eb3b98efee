"""The rows for `stat` and the small commands. Their counts are lines that must be there."""

from measure import Entrant, Row


def both(name: str, arguments: str, wanted: str, goal: float, least: int = 1) -> Row:
    count = f"grep -c '{wanted}' out.txt"
    return Row(
        name,
        f"`{arguments}`",
        Entrant("phost", f"phost {arguments} >out.txt 2>&1", count),
        [Entrant("perf " + arguments.split()[0], f"perf {arguments} >out.txt 2>&1", count, goal)],
        f"echo {least}",
    )


FRESH_HOME = "HOME=$PWD/home.$$; mkdir $HOME; echo $HOME >out;"
CACHED = "find $(<out) -name elf | wc -l"

ROWS = [
    both("stat-true", "stat /bin/true", "task-clock", 1),
    both("stat-repeat", "stat -r 100 /bin/true", "100 runs", 1),
    both("stat-tracepoints", "stat -e 'sched:*' /bin/true", "sched:", 1, 20),
    both("list", "list", "sched:sched_switch", 2),
    both("list-software", "list sw", "task-clock", 2),
    both("list-tracepoints", "list 'sched:*'", "sched:", 2, 20),
    Row(
        "buildid-cache",
        "`buildid-cache -a /bin/true`",
        Entrant("phost", f"{FRESH_HOME} phost buildid-cache -a /bin/true", CACHED),
        [Entrant("perf", f"{FRESH_HOME} perf buildid-cache -a /bin/true", CACHED)],
        "echo 1",
    ),
    both("test-list", "test list", ": ", 1, 10),
    Row(
        "test-tracepoints",
        "The self-test that reads a tracepoint's fields",
        Entrant("phost", "phost test Tracepoints >out", "grep -c ': Ok' out"),
        [Entrant("perf test", "perf test 'openat event fields' >out 2>&1", "grep -c ': Ok' out")],
        "echo 1",
    ),
    Row(
        "config",
        "`config -l`",
        Entrant("phost", "PHOST_CONFIG=settings phost config -l >out.txt", "wc -l <out.txt"),
        [
            Entrant(
                "perf config", "PERF_CONFIG=settings perf config -l >out.txt", "wc -l <out.txt", 1
            )
        ],
        "echo 1",
        [r"printf '[call-graph]\nrecord-mode = dwarf\n' >settings"],
    ),
]
