"""What plugins/beauty/syscalls asks of the kernel's headers."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLUGINS = ROOT / "plugins"


@dataclass(frozen=True)
class Statement:
    family: str
    keyword: str
    text: str

    @property
    def unquoted(self) -> str:
        return re.sub(r'"[^"]*"', "", self.text)


def read() -> list[Statement]:
    return [
        Statement(path.stem, keyword, " ".join(text.split()))
        for path in sorted((PLUGINS / "beauty/syscalls").glob("*.decl"))
        for keyword, text in re.findall(r"^(\w+) (.*(?:\n .*)*)", path.read_text(), re.MULTILINE)
    ]


def constants(statements: list[Statement]) -> set[str]:
    """The constants that types and selectors name."""
    return {
        name
        for statement in statements
        if statement.keyword not in ("enum", "flags")
        for name in re.findall(r"\b_*[A-Z]\w*", statement.unquoted)
    }


def fields(statements: list[Statement]) -> dict[str, set[str]]:
    """For each structure's tag, the words in its declarations that may be its fields."""
    found: dict[str, set[str]] = {}
    bodies: dict[str, str] = {}
    for statement in statements:
        if statement.keyword == "struct":
            head, body = statement.unquoted.split(" = ", 1)
            names = head.split(": ")
            bodies[names[0]] = bodies[body.split()[1]] if body.startswith("like ") else body
            words = re.findall(r"\$\*?([\w.]+)|\b([a-z_][\w.]*)\??:", bodies[names[0]])
            found.setdefault(names[-1], set()).update(a or b for a, b in words)
    return {tag: words - {"else", "self", "rest", "extent", "ret"} for tag, words in found.items()}
