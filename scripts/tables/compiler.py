"""Asks clang what the kernel's headers mean for one ABI."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
MISSING = '#include "missing.h"\n'
PRELUDE = MISSING + '#include "uapi.h"\n'
# A few UAPI headers include the C library's. Empty ones will do, after missing.h.
LIBRARY_HEADERS = "endian stdlib string time unistd sys/ioctl sys/socket sys/time sys/types"
LIBRARY_HEADERS += " xen/interface/xen"


@dataclass(frozen=True)
class Abi:
    name: str
    triple: str
    plugin: str
    quirks: str = ""


@dataclass(frozen=True)
class Layout:
    size: int
    fields: dict[str, tuple[int, int]]  # offset and size


class HeaderError(Exception):
    """The headers themselves do not compile."""


class Compiler:
    def __init__(self, abi: Abi, include: Path) -> None:
        self.abi = abi
        self._folders = [include / abi.triple, include]
        self._stubs = tempfile.TemporaryDirectory()
        for name in LIBRARY_HEADERS.split():
            stub = Path(self._stubs.name, f"{name}.h")
            stub.parent.mkdir(parents=True, exist_ok=True)
            stub.touch()
        self.preprocessed = self._clang(PRELUDE, "-E", "-dD", "-P").stdout

    def _clang(self, source: str, *options: str) -> subprocess.CompletedProcess[str]:
        command = ["clang", f"--target={self.abi.triple}", "-ffreestanding", "-nostdlibinc"]
        command += [f"-I{folder}" for folder in (*self._folders, HERE, self._stubs.name)]
        command += [f"-D{quirk}" for quirk in self.abi.quirks.split()]
        command += ["-Wno-everything", "-Werror=macro-redefined", "-ferror-limit=0"]
        command += ["-fno-caret-diagnostics", "-fno-spell-checking", *options, "-xc", "-", "-o-"]
        return subprocess.run(command, input=source, capture_output=True, text=True, check=False)

    def evaluate(self, expressions: Iterable[str], prelude: str = PRELUDE) -> dict[str, int]:
        """The values of those that are constants here. A negative int is taken as 32 bits."""
        pending = list(expressions)
        while True:
            source = prelude + "".join(
                f'#line {i + 1} "probe"\nconst unsigned long long probe{i} = '
                f"sizeof({text}) <= 4 ? (unsigned)(({text}) | 0) : ({text});\n"
                for i, text in enumerate(pending)
            )
            result = self._clang(source, "-S", "-emit-llvm")
            if result.returncode == 0:
                found = re.findall(r"^@probe(\d+) = .* i64 (-?\d+)", result.stdout, re.MULTILINE)
                return {pending[int(i)]: int(value) % 2**64 for i, value in found}
            refused = {int(line) - 1 for line in re.findall(r"probe:(\d+):", result.stderr)}
            if not refused:
                raise HeaderError(result.stderr)
            pending = [text for i, text in enumerate(pending) if i not in refused]

    def syscalls(self) -> dict[int, str]:
        found = re.findall(r"^#define __NR_(\w+) (\d+)$", self.preprocessed, re.MULTILINE)
        return {int(number): name for name, number in found}

    def layouts(self, wanted: dict[str, set[str]]) -> dict[str, Layout]:
        """Leaves out the tags and fields that this ABI lacks. A flexible array has size 0."""
        spellings = {tag: [f"struct {tag}", f"union {tag}", tag] for tag in wanted}
        sizes = self.evaluate(f"sizeof(*({s}*)0)" for each in spellings.values() for s in each)
        types = {
            t: s for t, each in spellings.items() for s in each if f"sizeof(*({s}*)0)" in sizes
        }
        probes = {
            (tag, field): (
                f"__builtin_offsetof({type_}, {field})",
                f"sizeof((({type_}*)0)->{field})",
            )
            for tag, type_ in types.items()
            for field in sorted(wanted[tag])
        }
        values = self.evaluate(text for pair in probes.values() for text in pair)
        layouts = {tag: Layout(sizes[f"sizeof(*({type_}*)0)"], {}) for tag, type_ in types.items()}
        for (tag, field), (offset, size) in probes.items():
            if offset in values:
                layouts[tag].fields[field] = (values[offset], values.get(size, 0))
        return layouts

    def ioctl_requests(self) -> dict[str, int]:
        """Every request that some header defines with the _IO macros, or with a plain number."""
        plain = re.findall(
            r"^#define ((?:TC[A-Z]|TIOC[A-Z]|FIO[A-Z]|SIOC|LOOP_|KD|VT_|[GP]IO_|HDIO_|CDROM)\w*) "
            r"0x(?:54|89|4[BC]|56|03|53)\w\w$",
            self.preprocessed,
            re.MULTILINE,
        )
        headers: dict[str, list[str]] = {}
        shared = (path for path in self._folders[1].iterdir() if "-linux-" not in path.name)
        for folder in (self._folders[0] / "asm", *sorted(shared)):
            for path in sorted(folder.rglob("*.h")):
                if found := requests_in(path.read_text(errors="replace")):
                    headers[str(path.relative_to(folder.parent))] = found
        # Some need a structure from a header that their own does not include.
        names = plain + [name for each in headers.values() for name in each]
        return self.evaluate(names) | self._requests_of(headers)

    def _requests_of(self, headers: dict[str, list[str]]) -> dict[str, int]:
        """Compiles headers together, and sets apart those that clash with the rest."""
        prelude = MISSING + "".join(f"#include <{name}>\n" for name in headers)
        errors = self._clang(prelude, "-fsyntax-only").stderr
        if not errors:
            return self.evaluate((name for each in headers.values() for name in each), prelude)
        if len(headers) == 1:
            print(f"{self.abi.name}: {next(iter(headers))} does not compile", file=sys.stderr)
            return {}
        lines = {int(line) - 2 for line in re.findall(r"<stdin>:(\d+)", errors)}
        apart = [name for i, name in enumerate(headers) if i in lines]
        values = self._requests_of({n: each for n, each in headers.items() if n not in apart})
        for name in apart:
            values |= self._requests_of({name: headers[name]})
        return values


def requests_in(header: str) -> list[str]:
    """The macros that call _IO or the like, also through a driver's own, such as DRM_IOWR."""
    pattern = r"^\s*#\s*define\s+([A-Z]\w+)[ \t]+\(?\w*_S?IO(?:C|R|W|WR)?\s*\("
    return re.findall(pattern, header.replace("\\\n", " "), re.MULTILINE)
