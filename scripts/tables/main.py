"""Writes each architecture's syscall names."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

for abi, bits in (("x86_64", 64), ("i386", 32)):
    text = Path(sys.argv[1], f"x86_64-linux-gnu/asm/unistd_{bits}.h").read_text()
    names = {int(n): name for name, n in re.findall(r"#define __NR_(\w+) (\d+)", text)}
    rows = "".join(f'    "{names[n]}",\n' if n in names else "    nullptr,\n" for n in range(max(names) + 1))
    (ROOT / f"plugins/arch-x86/generated/{abi}.cpp").write_text(
        "// Written by scripts/generate-tables.\n// clang-format off\n"
        '#include "uapi.hpp"\n\n'
        f"static constexpr const char* syscalls[] = {{\n{rows}}};\n\n"
        f"const phost_uapi phost::uapi_{abi} = {{sizeof(phost_uapi), {max(names) + 1}, syscalls}};\n"
    )
