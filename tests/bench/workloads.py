"""Real programs that several rows run."""

from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    command: str
    setup: str
    # A syscall, and a command that prints how many times the workload makes it at least.
    syscall: str
    calls: str


BUILD = Workload(
    "build",
    "`make -j4`, 100 C files",
    "/usr/bin/make -s -B -j4 -C project",
    r"""mkdir project && cd project && for i in {1..100}; do
      printf '#include <stdio.h>\nint f%d(int n) { return printf("%%d", n); }\n' $i >$i.c
    done && echo 'all: $(patsubst %.c,%.o,$(wildcard *.c))' >Makefile""",
    "execve",
    "echo 300",
)
SERVER = Workload(
    "server",
    "a Go web server under `ab`, 20,000 requests",
    "./server /usr/bin/ab -q -k -c 16 -n 20000",
    f"go build -o server '{PROGRAMS}/server.go'",
    "openat",
    "echo 20000",
)
GOFMT = Workload(
    "gofmt",
    "`gofmt` on Go's `net` and `crypto`",
    "./gofmt -l std/net/ std/crypto/",
    'ln -s "$(go env GOROOT)/src" std && ln -s "$(go env GOROOT)/bin/gofmt" gofmt',
    "openat",
    "find std/net/ std/crypto/ -name '*.go' | wc -l",
)
WORKLOADS = [BUILD, SERVER, GOFMT]
