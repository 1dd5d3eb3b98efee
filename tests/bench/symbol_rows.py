"""The rows for naming: a cold start, then 10,000 addresses with inlined calls and lines."""

from measure import Entrant, Row

ANSWERS = "grep -c '^$' out"


def names(name: str, title: str, file: str) -> Row:
    streams = f"<{name}.addresses >out"
    return Row(
        f"names-{name}",
        f"Naming 10,000 addresses in {title}",
        Entrant("phost", f"symbolize {name}.elf {streams}", ANSWERS),
        [Entrant("llvm-symbolizer", f"llvm-symbolizer -e {name}.elf {streams}", ANSWERS)],
        "echo 10000",
        [f"ln -s {file} {name}.elf && symbolize {name}.elf 10000 >{name}.addresses"],
    )


ROWS = [
    names("libc", "libc", "$(cc -print-file-name=libc.so.6)"),
    names("python", "python3.11", "/usr/bin/python3.11"),
    names("itpp", "IT++, a C++ library", "$(cc -print-file-name=libitpp.so.8)"),
]
