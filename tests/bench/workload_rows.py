"""The rows that take each way of tracing and recording to real programs."""

from measure import NO_SAMPLY, Entrant, Row
from trace_rows import lines
from workloads import BUILD, GOFMT, SERVER, WORKLOADS, Workload


SAMPLY_REFUSES = (
    "if (($(</proc/sys/kernel/perf_event_paranoid) > 1));"
    f" then echo it wants kernel.perf_event_paranoid at 1; else {NO_SAMPLY}; fi"
)


def row(work: Workload, name: str, title: str, count: str, commands: dict[str, str]) -> Row:
    """`commands` has what goes before the workload for each tool, and phost's comes first."""
    ours, *peers = (
        Entrant(tool, f"{start} {work.command}", count) for tool, start in commands.items()
    )
    return Row(
        f"{work.name}-{name}",
        f"{title}: {work.title}",
        ours,
        peers,
        work.calls,
        [work.setup],
        untraced=work.command,
    )


def trace(work: Workload) -> Row:
    commands = {
        "phost": "phost trace -o out",
        "perf trace": "perf trace -o out",
        "strace -f": "strace -f -o out",
    }
    return row(work, "trace", "`trace`", lines(rf" {work.syscall}\("), commands)


def ptrace(work: Workload) -> Row:
    commands = {
        "phost": "phost --plugin source-ptrace trace --format strace -o out",
        "strace -f": "strace -f -o out",
    }
    return row(work, "ptrace", "source-ptrace", lines(rf" {work.syscall}\("), commands)


def summary(work: Workload) -> Row:
    count = (
        f'awk \'$1 == "{work.syscall}" {{ n += $2 }} $NF == "{work.syscall}" {{ n += $4 }}'
        " END { print n }' out"
    )
    commands = {
        "phost": "phost trace -s -o out",
        "perf trace -s": "perf trace -s -o out",
        "strace -c": "strace -f -c -o out",
    }
    return row(work, "summary", "`trace -s`", count, commands)


def stacks(work: Workload) -> Row:
    commands = {
        "phost": f"phost trace -g -e {work.syscall} -o out",
        "perf trace": f"perf trace --call-graph dwarf -e {work.syscall} -o out",
        "strace -k": f"strace -f -k --seccomp-bpf -e {work.syscall} -o out",
    }
    return row(
        work, "stacks", f"`trace -g -e {work.syscall}`", lines(rf" {work.syscall}\("), commands
    )


def tracepoints(work: Workload) -> Row:
    event = f"syscalls:sys_enter_{work.syscall}"
    commands = {tool: f"{tool} trace -e '{event},sched:*' -o out" for tool in ("phost", "perf")}
    return row(work, "tracepoints", "Tracepoints", lines(event), commands)


def trace_record(work: Workload) -> Row:
    count = f"phost trace -i out.data 2>&1 | grep -c ' {work.syscall}('"
    commands = {tool: f"{tool} trace record -o out.data" for tool in ("phost", "perf")}
    return row(work, "trace-record", "`trace record`", count, commands)


def count(work: Workload) -> Row:
    event = f"syscalls:sys_enter_{work.syscall}"
    commands = {tool: f"{tool} stat -x, -e task-clock,{event} -o out" for tool in ("phost", "perf")}
    return row(work, "stat", "`stat`", f"awk -F, '/{event}/ {{ print $1 }}' out", commands)


def profile(work: Workload, mode: str) -> Row:
    """The count is 1 if there are samples with stacks."""
    options = f"record --call-graph {mode} -e task-clock -o out.data {work.command}"
    framed = r"phost script -i out.data -F ip | grep -c -m1 $'^\t'"
    samply = f"samply record -r 4000 -s -o out.json {work.command}"
    return Row(
        f"{work.name}-record",
        f"`record --call-graph {mode}`: {work.title}",
        Entrant("phost", f"phost {options}", framed),
        [
            Entrant("perf record", f"perf {options}", framed),
            Entrant("samply", samply, "grep -c -m1 stackTable out.json", obstacle=SAMPLY_REFUSES),
        ],
        "echo 1",
        [work.setup],
        untraced=work.command,
    )


ROWS = [
    *map(trace, WORKLOADS),
    *map(summary, [BUILD, SERVER]),
    *map(stacks, [BUILD, SERVER]),
    tracepoints(SERVER),
    trace_record(SERVER),
    *map(ptrace, WORKLOADS),
    count(BUILD),
    profile(BUILD, "dwarf"),
    profile(SERVER, "fp"),
    profile(GOFMT, "fp"),
]
