"""Writes the tables as C++."""

from collections.abc import Iterable

from compiler import Abi, Layout
from declarations import PLUGINS
from names import Constant, Name, Table

NOTICE = (
    "// Written by scripts/generate-tables from the kernel's UAPI headers.\n// clang-format off\n"
)


def write(plugin: str, name: str, text: str) -> None:
    path = PLUGINS / plugin / "generated" / name
    path.parent.mkdir(exist_ok=True)
    if not path.exists() or path.read_text() != NOTICE + text:
        path.write_text(NOTICE + text)


def source(header: str, namespace: str, private: str, public: str) -> str:
    return (
        f'#include "{header}"\n\nnamespace {namespace} {{\nnamespace {{\n\n{private}'
        f"}}  // namespace\n\n{public}\n}}  // namespace {namespace}\n"
    )


def array(declaration: str, rows: Iterable[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"  {row},\n" for row in rows) + "};\n\n"


def write_abi(
    abi: Abi, syscalls: dict[int, str], layouts: dict[str, Layout], constants: dict[str, int]
) -> None:
    count = max(syscalls) + 1
    text = array(
        "const char* syscalls",
        (f'"{syscalls[n]}"' if n in syscalls else "nullptr" for n in range(count)),
    )
    fields: list[str] = []
    rows = []
    for tag, layout in sorted(layouts.items()):
        rows.append(f'{{"{tag}", fields + {len(fields)}, {len(layout.fields)}, {layout.size}}}')
        by_offset = sorted(layout.fields.items(), key=lambda field: field[1])
        fields += [f'{{"{name}", {offset}, {size}}}' for name, (offset, size) in by_offset]
    text += array("phost_field_layout fields", fields) + array("phost_type_layout layouts", rows)
    text += array(
        "phost_constant constants",
        (f'{{"{name}", {value:#x}}}' for name, value in sorted(constants.items())),
    )
    members = f"sizeof(phost_uapi), {count}, syscalls, layouts, constants, {len(rows)}"
    public = f"const phost_uapi uapi_{abi.name} = {{{members}, {len(constants)}}};\n"
    write(abi.plugin, f"{abi.name}.cpp", source("uapi.hpp", "phost", text, public))


def write_header(abis: list[Abi]) -> None:
    lines = "".join(f"extern const phost_uapi uapi_{abi.name};\n" for abi in abis)
    text = f"#pragma once\n\n#include <phost/arch.h>\n\nnamespace phost {{\n{lines}}}\n"
    write(abis[0].plugin, "uapi.hpp", text)


def constant_row(constant: Constant) -> str:
    value = "0, varies" if constant.varies else f"{constant.value:#x}"
    return f'{{"{constant.name}", {value}}}'


def name_row(table: Table, name: Name) -> str:
    constant = name.constant
    prefix = len(table.prefix) if constant.name.startswith(table.prefix) else 0
    if constant.varies:
        return f'{{0, {name.mask:#x}, "{constant.name}", {prefix}, varies}}'
    mask = name.mask or (constant.value if table.flags else 0)
    return f'{{{constant.value:#x}, {mask:#x}, "{constant.name}", {prefix}}}'


def write_shared(tables: list[Table], declared: list[Constant], requests: list[Constant]) -> None:
    def write_rows(name: str, row_type: str, rows: Iterable[str], before: str = "") -> None:
        public = f"constinit const std::span<const {row_type}> {name} = rows;\n"
        private = before + array(f"{row_type} rows", rows)
        write("beauty", f"{name}.cpp", source("uapi.hpp", "phost::beauty", private, public))

    write_rows("declared_constants", "Constant", map(constant_row, declared))
    write_rows("ioctl_requests", "Constant", map(constant_row, requests))
    arrays = ""
    rows = []
    for table in sorted(tables, key=lambda table: table.name):
        arrays += array(f"phost_name {table.name}_", (name_row(table, n) for n in table.names))
        wide = any(name.constant.value >> 32 for name in table.names)
        unknown = f'"{table.prefix}???"' if table.prefix else "nullptr"
        traits = f"{table.flags}, {wide}".lower()
        rows.append(f'{{"{table.name}", {traits}, {unknown}, {table.name}_}}')
    write_rows("name_tables", "NameTable", rows, arrays)
