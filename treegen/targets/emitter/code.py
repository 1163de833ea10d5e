"""An expression as text that knows when it needs brackets, and where it may be broken over lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from treegen.targets.layout import INDENT, WIDTH
from treegen.targets.templating import static_file

# The code targets agree on which operators bind more tightly, but for `not`.
CONDITIONAL, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)

_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}


class Code(NamedTuple):
    text: str
    binding: int = ATOM
    # The text again in pieces: a fixed start, an expression that may itself be broken, and a fixed end.
    pieces: Sequence[tuple[str, Code, str]] = ()

    def at(self, place: int) -> str:
        return f"({self.text})" if self.binding < place else self.text

    def bracketed(self, place: int, start: str = "") -> tuple[str, Code, str]:
        return (f"{start}(", self, ")") if self.binding < place else (start, self, "")

    def lines(self, indent: str, start: str = "", end: str = "") -> list[str]:
        """On one line if it fits. Otherwise its pieces go between a start and an end that allow for that."""
        line = f"{indent}{start}{self.text}{end}"
        if len(line) <= WIDTH or not self.pieces:
            return [line]
        if not (start.endswith("(") and end.startswith(")")):
            start, end = f"{start}(", f"){end}"
        inner = [
            line for first, code, last in self.pieces for line in code.lines(indent + INDENT, first, last)
        ]
        return [indent + start, *inner, indent + end]


def composed(binding: int, *pieces: tuple[str, Code, str]) -> Code:
    return Code(" ".join([start + code.text + end for start, code, end in pieces]), binding, pieces)


def atom(text: str) -> Code:
    """A name or a literal."""
    return Code(text, SIGN if text.startswith("-") else ATOM)


def call(function: str, *arguments: Code) -> Code:
    return Code(f"{function}({', '.join([each.text for each in arguments])})")


def arithmetic(left: Code, op: str, right: Code) -> Code:
    """Never reordered: `a - (b - c)` and `a + (b + c)` both keep their brackets."""
    binding = _BINDING[op]
    return Code(f"{left.at(binding)} {op} {right.at(binding + 1)}", binding)


def comparison(left: Code, op: str, right: Code) -> Code:
    return Code(f"{left.at(SUM)} {op} {right.at(SUM)}", COMPARISON)


def joined(binding: int, word: str, operands: Sequence[Code]) -> Code:
    """`and` inside `or` needs no brackets, but people read it more surely with them."""
    first, *others = operands
    if not others:
        return first
    place = AND if binding == AND else NOT
    return composed(binding, first.bracketed(place), *[each.bracketed(place, f"{word} ") for each in others])


class Helpers:
    """A file of functions, parted by two blank lines. Generated code holds only those that it uses."""

    def __init__(self, file: str, name_pattern: str) -> None:
        functions = static_file(file).rstrip().split("\n\n\n")
        self._sources = {re.findall(name_pattern, each)[0]: each for each in functions}
        self.used: set[str] = set()

    def names(self) -> list[str]:
        return list(self._sources)

    def use(self, name: str) -> str:
        """Raises KeyError for one that the file lacks, so a new built-in cannot be left out in silence."""
        if name not in self.used:
            self.used.add(name)
            for word in self._sources.keys() & re.findall(r"(?<![\w.])(\w+)\(", self._sources[name]):
                self.use(word)
        return name

    def call(self, name: str, *arguments: Code) -> Code:
        return call(self.use(name), *arguments)

    def sources(self) -> list[str]:
        return [source for name, source in self._sources.items() if name in self.used]
