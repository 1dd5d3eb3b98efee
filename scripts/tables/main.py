"""Writes plugins/*/generated from the declarations and a folder of kernel headers."""

import sys
from pathlib import Path

import declarations
import names
import page
import sources
from compiler import Abi, Compiler

# Quirks are the syscall conventions that no header states; the declarations test for them.
# Constants count as differing over all of these. An ABI's tables are written if its plugin exists.
ABIS = (
    Abi("x86_64", "x86_64-linux-gnu", "arch-x86"),
    Abi("i386", "i386-linux-gnu", "arch-x86", "OLD_MMAP OLD_SELECT CLONE_TLS_FOURTH"),
    Abi("s390x", "s390x-linux-gnu", "arch-s390x", "OLD_MMAP CLONE_STACK_FIRST SHORT_IPC"),
    Abi("aarch64", "aarch64-linux-gnu", "arch-arm64", "CLONE_TLS_FOURTH"),
)


def main(include: Path) -> None:
    statements = declarations.read()
    compilers = [Compiler(abi, include) for abi in ABIS]
    vocabulary = names.Vocabulary(compilers)
    tables = [vocabulary.table(s) for s in statements if s.keyword in ("enum", "flags")]
    declared = vocabulary.constants(declarations.constants(statements))
    requests = names.side_by_side([compiler.ioctl_requests() for compiler in compilers])
    sources.write_shared(tables, declared, requests)

    used = declared + requests + [name.constant for table in tables for name in table.names]
    for index, compiler in enumerate(compilers):
        if (declarations.PLUGINS / compiler.abi.plugin).is_dir():
            own = {c.name: v for c in used if c.varies and (v := c.values[index]) is not None}
            layouts = compiler.layouts(declarations.fields(statements))
            sources.write_abi(compiler.abi, compiler.syscalls(), layouts, own)
            sources.write_header([abi for abi in ABIS if abi.plugin == compiler.abi.plugin])
    (declarations.ROOT / "docs/syscalls.md").write_text(page.text())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
