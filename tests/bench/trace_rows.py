"""The rows for `trace`."""

from measure import Entrant, Row
from workloads import PROGRAMS

BUILD_CALLS = f"cc -O2 -g -o calls '{PROGRAMS}/calls.c'"
BUILD_LEAF = f"cc -O2 -g -DLEAF -o leaf '{PROGRAMS}/calls.c'"

DD = "/bin/dd if=/dev/zero of=/dev/null bs=1 count=500000"
SHORT_DD = "/bin/dd if=/dev/zero of=/dev/null bs=1 count=50000"
DU = "/usr/bin/du -s /usr/share /usr/include"
# On one processor strace and its tracee need no wake-ups across processors: its best case.
STRACE = "taskset -c 0 strace -f -o out"


def lines(pattern: str) -> str:
    return f"grep -cE '{pattern}' out"


def phost(arguments: str, count: str) -> Entrant:
    return Entrant("phost", f"phost {arguments}", count)


def bpftrace(program: str, workload: str, count: str, goal: float) -> Entrant:
    return Entrant("bpftrace", f"bpftrace -o out -e '{program}' -c '{workload}'", count, goal)


IO = lines(r" (read|write)\(")
STATS = lines(r" newfstatat\(")
ENTER = "tracepoint:raw_syscalls:sys_enter /pid == cpid/"
LEAVE = "tracepoint:raw_syscalls:sys_exit /pid == cpid/"
SUMMED = 'awk \'$1 == "read" || $1 == "write" { n += $2 } END { print n }\' out'


def uprobe_row(name: str, title: str, program: str, build: str) -> Row:
    probe = f"probe_{program}:probed"
    workload = f"./{program} hits 100000"
    return Row(
        name,
        title,
        phost(
            f"trace --no-syscalls -e {probe}/call-graph=dwarf/ -o out {workload}",
            lines(f" _start .*{program}"),
        ),
        [
            Entrant(
                "perf record, perf script",
                f"perf probe -q -x ./{program} probed && trap 'perf probe -q -d {probe}' EXIT &&"
                f" perf record -m 512M -e {probe} --call-graph dwarf -o out.data {workload} &&"
                " perf script -i out.data >out",
                lines(rf" _start\+.*{program}"),
                10,
            )
        ],
        "echo 100000",
        [build],
    )


ROWS = [
    Row(
        "trace-dd",
        "`dd`, 1,000,000 calls",
        phost(f"trace -o out {DD}", IO),
        [
            Entrant("perf trace", f"perf trace -o out {DD}", IO, 25),
            Entrant("strace -f", f"{STRACE} {DD}", IO, 15),
            bpftrace(
                ENTER + r' { printf("%d %d %d\n", args.id, args.args[0], args.args[2]); }',
                DD,
                lines("^[01] "),
                1,
            ),
        ],
        "echo 1000000",
        untraced=DD,
    ),
    Row(
        "trace-json",
        "`dd` as JSON",
        phost(f"trace --format json -o out {DD}", lines('"name":"(read|write)"')),
        [Entrant("phost as text", f"phost trace -o out {DD}", IO, 0.67)],
        "echo 1000000",
    ),
    Row(
        "trace-du",
        "`du -s /usr/share /usr/include`",
        phost(f"trace -o out {DU}", STATS),
        [Entrant("strace -f", f"{STRACE} {DU}", STATS, 7)],
        "find /usr/share /usr/include | wc -l",
        untraced=DU,
    ),
    Row(
        "trace-true",
        "`true`",
        phost("trace -o out /bin/true", lines(r"exit_group\(")),
        [Entrant("perf trace", "perf trace -o out /bin/true", lines(r"exit_group\("), 3)],
        "echo 1",
        untraced="/bin/true",
    ),
    Row(
        "trace-stacks",
        "20,000 calls with DWARF stacks",
        phost(
            "--plugin unwind-dwarf trace -o out ./calls syscalls 20000", lines(" _start .*calls")
        ),
        [Entrant("strace -k", f"{STRACE} -k ./calls syscalls 20000", lines(r"calls\(_start"), 25)],
        "echo 20000",
        [BUILD_CALLS],
    ),
    uprobe_row("trace-uprobe", "100,000 uprobe hits with 16 frames", "calls", BUILD_CALLS),
    uprobe_row(
        "trace-uprobe-stepped",
        "the same, on an instruction that is single-stepped",
        "leaf",
        BUILD_LEAF,
    ),
    Row(
        "trace-summary",
        "`-s` on `dd`",
        phost(f"trace -s -o out {DD}", SUMMED),
        [
            bpftrace(
                f"{ENTER} {{ @start[tid] = nsecs; }}"
                f" {LEAVE} {{ @calls[args.id] = count(); @ns[args.id] = sum(nsecs - @start[tid]); }}",
                DD,
                r"awk '/^@calls\[[01]\]/ { n += $2 } END { print n }' out",
                2,
            )
        ],
        "echo 1000000",
        untraced=DD,
    ),
    Row(
        "trace-excluded",
        "10,000,000 calls that `-e` excludes",
        phost("trace -e exit_group -o out ./calls syscalls 10000000", lines(r"exit_group\(")),
        [
            Entrant(
                "strace --seccomp-bpf",
                f"{STRACE} --seccomp-bpf -e exit_group ./calls syscalls 10000000",
                lines(r"exit_group\("),
                1,
            )
        ],
        "echo 1",
        [BUILD_CALLS],
        untraced="./calls syscalls 10000000",
    ),
    Row(
        "ptrace-dd",
        "source-ptrace, 100,000 calls",
        Entrant("phost", f"taskset -c 0 phost --plugin source-ptrace trace -o out {SHORT_DD}", IO),
        [Entrant("strace -f", f"{STRACE} {SHORT_DD}", IO, 1)],
        "echo 100000",
    ),
    Row(
        "ptrace-du",
        "source-ptrace, `-e openat` on `du`",
        Entrant(
            "phost",
            f"taskset -c 0 phost --plugin source-ptrace trace -e openat -o out {DU}",
            lines(r" openat\("),
        ),
        [
            Entrant(
                "strace --seccomp-bpf",
                f"{STRACE} --seccomp-bpf -e openat {DU}",
                lines(r" openat\("),
                1,
            ),
            Entrant(
                "strace --seccomp-bpf -y",
                f"{STRACE} --seccomp-bpf -y -e openat {DU}",
                lines(r" openat\("),
                1,
            ),
        ],
        "find /usr/share /usr/include -type d | wc -l",
    ),
]
