"""The rows that take each reading command and output format to recordings of several sizes."""

from dataclasses import dataclass, replace

from measure import NO_SAMPLY, Entrant, Row
from workloads import BUILD, SERVER, Workload


@dataclass(frozen=True)
class Recording:
    """One that perf makes. With -N there is no build-id cache, so neither tool has a head start."""

    name: str
    title: str
    options: str
    work: Workload
    repeats: int = 1

    def setup(self) -> list[str]:
        runs = f"for i in $(seq {self.repeats}); do {self.work.command}; done"
        record = f"perf record -q -N -m 64M -e task-clock {self.options} -o {self.name}.data"
        return [self.work.setup, f"{record} bash -c '{runs}' >/dev/null 2>&1"]

    def samples(self) -> str:
        return (
            f"perf report -i {self.name}.data --stats | awk '/SAMPLE events/ {{ print $3; exit }}'"
        )


SMALL = Recording("small", "the server, one run at 4 kHz", "-g -F 4000", SERVER)
LARGE = Recording("large", "the server, 20 runs at 20 kHz", "-g -F 20000", SERVER, 20)
PACKED = Recording("packed", "the build, DWARF and zstd", "-z --call-graph dwarf", BUILD)

HEADINGS = "grep -c ' task-clock: ' out"
IN_ROWS = "awk '$1 ~ /^[0-9.]+%$/ && $2 ~ /%$/ { n += $3 } END { print n }' out"
SCRIPT = Entrant("perf script", "perf script -i {data} >out", HEADINGS)
SAMPLY = Entrant(
    "samply import",
    "samply import -s --unstable-presymbolicate -o out.json {data}",
    "jq '[.threads[].samples.length] | add' out.json",
    obstacle=NO_SAMPLY,
)


def row(
    data: Recording, name: str, title: str, ours: Entrant, peers: list[Entrant], whole: str = ""
) -> Row:
    """The commands have {data} for the file. `whole` is the complete count, if not the samples."""

    def filled(entrant: Entrant) -> Entrant:
        return replace(entrant, command=entrant.command.replace("{data}", f"{data.name}.data"))

    return Row(
        f"{data.name}-{name}",
        f"{title}: {data.title}",
        filled(ours),
        [filled(peer) for peer in peers],
        whole or data.samples(),
        data.setup(),
    )


def same_words(data: Recording, name: str, words: str, count: str, whole: str = "") -> Row:
    ours, peer = (Entrant(tool, f"{tool} {name} {words}", count) for tool in ("phost", "perf"))
    return row(data, name, f"`{name}`", ours, [peer], whole)


def export(data: Recording, name: str, check: str) -> Row:
    """perf has no such format, and every converter for it starts from `perf script`."""
    command = f"phost data convert --to {name} -i {{data}} -o out"
    ours = Entrant("phost", command, f"{check} && {data.samples()}")
    return row(
        data,
        name,
        f"`--to {name}`",
        ours,
        [SCRIPT, SAMPLY] if name in ("flamegraph", "timeline") else [SCRIPT],
    )


def views(data: Recording) -> list[Row]:
    return [
        same_words(data, "script", "-i {data} >out", HEADINGS),
        same_words(data, "report", "--stdio -n -i {data} >out", IN_ROWS),
    ]


def tools(data: Recording) -> list[Row]:
    copied = "perf report -i out.data --stats | awk '/SAMPLE events/ { print $3; exit }'"
    return [
        same_words(data, "diff", "{data} {data} >out", "grep -c -m1 % out", "echo 1"),
        same_words(
            data,
            "annotate",
            "--stdio -i {data} runtime.mallocgc >out",
            "grep -c -m1 mov out",
            "echo 1",
        ),
        same_words(data, "inject", "-b -i {data} -o out.data", copied),
        same_words(data, "evlist", "-i {data} >out", "grep -c task-clock out", "echo 1"),
        same_words(data, "buildid-list", "-H -i {data} >out", "grep -c kernel out", "echo 1"),
        row(
            data,
            "json",
            "`script --format json`",
            Entrant("phost", "phost script --format json -i {data} >out", "wc -l <out"),
            [
                Entrant(
                    "perf data convert",
                    "perf data convert --to-json out -i {data}",
                    "grep -c '\"timestamp\"' out",
                )
            ],
        ),
        export(data, "folded", "grep -q runtime.mallocgc out"),
        export(data, "flamegraph", "grep -q '</html>' out"),
        export(data, "pprof", "gzip -cd out | grep -aq runtime.mallocgc"),
        export(data, "timeline", "grep -q runtime.mallocgc out"),
    ]


REPLAY = Row(
    "server-replay",
    f"`trace -i`: {SERVER.title}",
    Entrant("phost", "phost trace -i calls.data -o out", r"grep -c ' openat(' out"),
    [Entrant("perf trace", "perf trace -i calls.data -o out", r"grep -c ' openat(' out")],
    SERVER.calls,
    [SERVER.setup, f"perf trace record -q -N -m 64M -o calls.data {SERVER.command} >/dev/null"],
)

ROWS = [*views(SMALL), *tools(SMALL), *views(LARGE), *tools(LARGE), *views(PACKED), REPLAY]
