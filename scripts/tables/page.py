"""docs/syscalls.md, from the declarations and the generated lists of syscalls. Run alone, it
prints the page."""

import re
import sys
from dataclasses import dataclass, field

import declarations
from declarations import Statement

INTRODUCTION = """# Syscalls

Written by `scripts/generate-tables` from `plugins/beauty/syscalls`. [Decoding](decoding.md) describes
the output and the declarations.

Every argument has a name and a type: flags and constants by name, paths, descriptors and buffers.
*Structures* are the kernel's structures that are decoded behind a call's pointers. *Cases* counts the
values of a command argument that have a decoder of their own. *Addresses* says why any other pointer
shows as an address; [the reasons](#reasons) are at the end.
"""


@dataclass
class Syscall:
    family: str = ""
    cases: int = 0
    words: set[str] = field(default_factory=set)


def type_names(text: str) -> set[str]:
    """The words of a declaration that are neither keys nor operands."""
    return set(re.findall(r"(?<![$*\w.])[a-z_]\w*\b(?![:?=.])", text))


def case_count(selectors: str) -> int:
    count = 1
    for selector in selectors.split(","):
        count *= len(selector.split("=")[1].split())
    return count


def syscalls(statements: list[Statement]) -> dict[str, Syscall]:
    found: dict[str, Syscall] = {}
    for statement in statements:
        if statement.keyword in ("call", "case"):
            head, body = statement.unquoted.split("(", 1)
            names, _, condition = head.partition(" if ")
            for name in names.split():
                syscall = found.setdefault(name, Syscall())
                syscall.words |= type_names(body)
                if statement.keyword == "case":
                    syscall.cases += case_count(condition)
                else:
                    syscall.family = statement.family
    for syscall in found.values():
        for statement in statements:
            if statement.keyword == "call" and "arguments" in syscall.words:
                head, body = statement.unquoted.split("(", 1)
                if statement.family == syscall.family and syscall.words & set(head.split()):
                    syscall.words |= type_names(body)
    for statement in statements:
        if statement.keyword == "alias":
            names, body = statement.text.split(" = ")
            original, _, *pairs = body.split()
            meant = dict(zip(pairs[::2], pairs[1::2], strict=True))
            words = {meant.get(word, word) for word in found[original].words}
            for name in names.split():
                found[name] = Syscall(statement.family, found[original].cases, words)
    return found


def text() -> str:
    statements = declarations.read()
    parts: dict[str, set[str]] = {}
    tags: dict[str, str] = {}
    reasons: dict[str, str] = {}
    for statement in statements:
        head, _, body = statement.unquoted.partition(" = ")
        names = head.split(": ")
        if statement.keyword in ("type", "struct"):
            like = body.startswith("like ")
            parts[names[0]] = parts[body.split()[1]] if like else type_names(body)
        if statement.keyword == "struct":
            tags[names[0]] = names[-1]
        elif statement.keyword == "address":
            reasons[statement.text.split()[0]] = statement.text.split('"')[1]

    def reached(words: set[str]) -> set[str]:
        more = words.union(*(parts.get(word, set()) for word in words))
        return words if more == words else reached(more)

    def listed(names: set[str]) -> str:
        return ", ".join(f"`{name}`" for name in sorted(names))

    real = {
        name
        for path in declarations.PLUGINS.glob("arch-*/generated/*.cpp")
        for name in re.findall(r'^  "(\w+)",$', path.read_text(), re.MULTILINE)
    }
    declared = syscalls(statements)
    page = INTRODUCTION
    if missing := real - declared.keys():
        page += f"\nThese have no decoder: {listed(missing)}.\n"
    for family in sorted({syscall.family for syscall in declared.values()}):
        page += (
            f"\n## {family}\n\n| Syscall | Structures | Cases | Addresses |\n|---|---|---|---|\n"
        )
        for name, syscall in sorted(declared.items()):
            if syscall.family == family and name in real:
                words = reached(syscall.words)
                structures = listed({tags[word] for word in words & tags.keys()})
                addresses = ", ".join(sorted(words & reasons.keys()))
                page += f"| `{name}` | {structures} | {syscall.cases or ''} | {addresses} |\n"
    page += "\n## Reasons\n\n| Name | The address |\n|---|---|\n"
    return page + "".join(f"| {name} | {reason} |\n" for name, reason in sorted(reasons.items()))


if __name__ == "__main__":
    sys.stdout.write(text())
