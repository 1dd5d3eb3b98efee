"""How time and memory grow with ten times the events, threads, processes or mappings."""

from dataclasses import dataclass

from measure import Entrant
from workloads import PROGRAMS

BUILD_MANY = f"cc -O2 -g -pthread -o many '{PROGRAMS}/many.c'"


@dataclass(frozen=True)
class Growth:
    """`command` and `setup` have {n} for the size, which is also the count of a whole output."""

    name: str
    title: str
    size: int
    command: str
    count: str
    setup: str = "true"

    def entrant(self, size: int) -> Entrant:
        return Entrant("phost", self.command.format(n=size), self.count)

    def steps(self, size: int) -> list[str]:
        return [BUILD_MANY, self.setup.format(n=size)]


def ways(thing: str, size: int) -> list[Growth]:
    workload = f"./many {thing} {{n}}"
    lines = "grep -c ' getppid()' out"
    data = f"{thing}-{{n}}.data"
    record = f"phost record -q -g -e syscalls:sys_enter_getppid -m 256M -o {data} {workload}"

    def way(name: str, title: str, command: str, count: str, setup: str = "true") -> Growth:
        return Growth(
            f"growth-{thing}-{name}", f"{size:,} {thing}: {title}", size, command, count, setup
        )

    return [
        way("trace", "`trace -g`", f"phost trace -g -o out {workload}", lines),
        way(
            "ptrace",
            "source-ptrace",
            f"phost --plugin source-ptrace trace -g -o out {workload}",
            lines,
        ),
        way(
            "summary",
            "`trace -s`",
            f"phost trace -s -o out {workload}",
            "awk '$1 == \"getppid\" { n += $2 } END { print n }' out",
        ),
        way("script", "`script`", f"phost script -i {data} >out", "grep -c sys_enter out", record),
        way(
            "report",
            "`report`",
            f"phost report --stdio -n -s comm -g none --no-children -i {data} >out",
            "awk '$3 == \"many\" { print $2 }' out",
            record,
        ),
    ]


GROWTHS = [
    *ways("events", 20_000),
    *ways("threads", 1000),
    *ways("processes", 1000),
    *ways("mappings", 5000),
]
