"""The rows for looking probes up. They add none."""

from measure import Entrant, Row

LIBC = "-x $(cc -print-file-name=libc.so.6)"


def row(name: str, title: str, arguments: str, answer: str, goal: float = 2) -> Row:
    count = f"grep -c -m1 '{answer}' out"
    return Row(
        name,
        title,
        Entrant("phost", f"phost {arguments} >out", count),
        [Entrant("perf", f"perf {arguments} >out", count, goal)],
        "echo 1",
    )


ROWS = [
    row("probe-libc", "Placing a probe in libc", f"probe {LIBC} -D inet_pton", "inet_pton"),
    row(
        "probe-variables",
        "Placing a probe with members in python3.11",
        "probe -x /usr/bin/python3.11 -D 'PyList_Append op->ob_type->tp_name:string'",
        "tp_name=",
    ),
    row("probe-kernel", "Placing a probe in the kernel", "probe -D vfs_read", "vfs_read"),
    row("probe-functions", "Listing the kernel's functions", "probe -F", "^vfs_read$"),
    row("kallsyms", "Looking up a kernel symbol", "kallsyms vfs_read", "0x", 1),
]
