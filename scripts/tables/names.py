"""Tables of named constants, with each value as every ABI has it."""

import fnmatch
import re
import sys
from dataclasses import dataclass

from compiler import Compiler
from declarations import Statement

EVERY_BIT = 2**64 - 1
# Bounds and the like, which a pattern or an enum's name never stands for.
NOT_A_VALUE = re.compile(r"^__|^MAX_|_(MAX|SHIFT|LAST|H)$")


@dataclass(frozen=True)
class Constant:
    name: str
    values: tuple[int | None, ...]

    @property
    def varies(self) -> bool:
        return len(set(self.values)) > 1

    @property
    def value(self) -> int:
        """On the first ABI that has it."""
        return next(value for value in self.values if value is not None)


@dataclass(frozen=True)
class Name:
    constant: Constant
    mask: int  # 0 for the value itself


@dataclass(frozen=True)
class Table:
    name: str
    flags: bool
    prefix: str
    names: list[Name]


def side_by_side(values: list[dict[str, int]]) -> list[Constant]:
    names = sorted({name for each in values for name in each})
    return [Constant(name, tuple(each.get(name) for each in values)) for name in names]


class Vocabulary:
    """Every macro and enumerator that uapi.h brings in."""

    def __init__(self, compilers: list[Compiler]) -> None:
        self._enums: dict[str, list[str]] = {}
        order: dict[str, None] = {}
        values = []
        for compiler in compilers:
            own: list[str] = []
            pattern = r"^#define (_*[A-Z]\w*) [^{}\n]+$|\benum\b[\w\s]*\{([^}]*)\}"
            for macro, body in re.findall(pattern, compiler.preprocessed, re.MULTILINE):
                members = re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"#.*", "", body))
                self._enums |= {member: members[i:] for i, member in enumerate(members)}
                own += [macro] if macro else members
            order |= dict.fromkeys(own)
            values.append(compiler.evaluate(dict.fromkeys(own)))
        self._known = {constant.name: constant for constant in side_by_side(values)}
        self._order = [name for name in order if name in self._known]

    def constants(self, names: set[str]) -> list[Constant]:
        if unknown := names - self._known.keys():
            sys.exit(f"no header in uapi.h defines {', '.join(sorted(unknown))}")
        return [self._known[name] for name in sorted(names)]

    def _expand(self, word: str, single_bits: bool) -> list[Constant]:
        if word.endswith("..."):
            names = [name for name in self._enums[word[:-3]] if name in self._known]
        elif "*" in word or "[" in word:
            names = [name for name in fnmatch.filter(self._order, word) if name[-5:] != "_MASK"]
        else:
            return self.constants({word})
        found = [self._known[name] for name in names if not NOT_A_VALUE.search(name)]
        if single_bits:
            found = sorted((c for c in found if c.value.bit_count() == 1), key=lambda c: c.value)
        if not found:
            sys.exit(f"nothing matches {word}")
        return found

    def table(self, statement: Statement) -> Table:
        """NAME PREFIX = WORD...; of several names for one value, the first is kept."""
        name, prefix, _, *words = re.findall(r"[^\s{}]+\{?|\}", statement.text)
        flags = statement.keyword == "flags"
        unwanted = [word[1:] for word in words if word.startswith("-")]
        names: dict[tuple[int, tuple[int | None, ...]], Name] = {}
        mask = 0
        for word in words:
            if word.endswith("{"):
                mask = self.constants({word[:-1]})[0].value
            elif word == "}":
                mask = 0
            elif not word.startswith("-"):
                for constant in self._expand(word, flags and mask == 0):
                    if not any(fnmatch.fnmatchcase(constant.name, each) for each in unwanted):
                        own = EVERY_BIT if flags and mask == 0 and constant.value == 0 else mask
                        names.setdefault((own, constant.values), Name(constant, own))
        return Table(name, flags, prefix.strip("-"), list(names.values()))
