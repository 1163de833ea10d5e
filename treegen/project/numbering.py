"""Unity stores an enum in a scene as its number, so a build may not give a name another number unasked."""

import re
from collections.abc import Iterator, Mapping
from itertools import count, groupby

from treegen import ir
from treegen.diagnostics import Diagnostic, listing
from treegen.ir.notation import name_text, type_text
from treegen.targets.csharp.names import CSharpNames


def renumberings(brain: ir.Brain, built_csharp: str) -> Iterator[Diagnostic]:
    """An error, with the lines to paste, for each list whose numbers differ from those in earlier C#."""
    names = CSharpNames(brain)
    for type, numbers in brain.numbers.items():
        built = _members(built_csharp, names.type(type))
        kept = {name: built[member] for name, member in names.members[type].items() if member in built}
        moved = [name for name, number in kept.items() if numbers[name] != number]
        if not moved:
            continue
        pins = _pins(numbers, kept, set(built.values()))
        if isinstance(type, ir.EnumType):
            enum = brain.enum_named[type.name]
            span = enum.span
            members = ", ".join(f"{name_text(name)} = {number}" for name, number in pins.items())
            lines = [f"enum {name_text(enum.name)}: {members}"]
        else:
            span, lines = brain.action_named[moved[0]].span, list(_action_lines(brain, pins))
        changes = listing(f"'{name_text(name)}' from {kept[name]} to {numbers[name]}" for name in moved)
        yield Diagnostic(
            f"this would renumber {changes}, and so change what scenes and saved games mean",
            span,
            "\n".join(
                ["if nothing stores the numbers yet, build with --renumber; or else pin them:", *lines]
            ),
        )


def _members(csharp: str, enum: str) -> dict[str, int]:
    body = re.search(rf"(?ms)^ *public enum {re.escape(enum)}\s*\{{$(.*?)^ *\}}", csharp)
    return {name: int(n) for name, n in re.findall(r"(?m)^ *([^\s/]+) = (-?\d+),?$", body[1] if body else "")}


def _pins(numbers: Mapping[str, int], kept: dict[str, int], taken: set[int]) -> dict[str, int]:
    """A new name gets a number that no name had, since scenes may still hold that of a removed one."""
    free = (number for number in count(max(taken) + 1 if max(taken) < 2**30 else 0) if number not in taken)
    return {name: kept[name] if name in kept else next(free) for name in numbers}


def _action_lines(brain: ir.Brain, pins: dict[str, int]) -> Iterator[str]:
    """One for each `action` line of the rules, with its place where they are in several files."""

    def pinned(action: ir.Action) -> str:
        arguments = ", ".join(f"{name_text(each.name)}: {type_text(each.type)}" for each in action.arguments)
        return f"{name_text(action.name)}{arguments and f'({arguments})'} = {pins[action.name]}"

    files = {action.span.file for action in brain.actions if action.span}
    for place, actions in groupby(brain.actions, lambda action: action.span and action.span[:2]):
        where = f"  # {place[0]}:{place[1]}" if place and len(files) > 1 else ""
        yield f"action {', '.join(map(pinned, actions))}{where}"
