"""Keeps the lines of generated code short enough to read."""

import textwrap
from collections.abc import Iterable, Sequence

INDENT = "    "
WIDTH = 104  # a class and a namespace may add two levels to it


def indented(lines: Iterable[str], levels: int = 1) -> str:
    indent = INDENT * levels
    return "\n".join([indent + line if line else "" for line in lines])


def rows(items: Sequence[object], length: int = 14) -> list[str]:
    """The lines of a long list, each ending in a comma."""
    return [", ".join(map(str, items[at : at + length])) + "," for at in range(0, len(items), length)]


def listed(opening: str, items: Sequence[str], closing: str, room: int = WIDTH) -> list[str]:
    """A bracketed list on one line if it fits, and otherwise with an item on each."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= room or not items:
        return [line]
    return [opening, *(f"{INDENT}{item}," for item in items[:-1]), INDENT + items[-1], closing]


def filled(opening: str, names: Sequence[str], closing: str) -> list[str]:
    """The lines of a bracketed list of names, two levels deep, with as many on each as fit."""
    text, width = ", ".join(names), WIDTH - 3 * len(INDENT)
    if len(opening) + len(text) <= width:
        return [f"{opening}{text}{closing}"]
    return [opening, *(INDENT + row for row in textwrap.wrap(text, width, break_long_words=False)), closing]
