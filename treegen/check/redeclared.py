"""What two versions of a brain declare differently, and which of their decisions differ."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Decisions
from treegen.ir.notation import name_text, number_text, type_text, value_text

_Given = ir.Input | ir.Param | ir.State


class Change(NamedTuple):
    """Rows whose decision went from one action to another, or kept it and changed an argument."""

    before: str
    after: str
    rows: Array


def is_same_kind(first: ir.Type, second: ir.Type) -> bool:
    """Whether values of two brains' types can be compared. Enums are, by their members' names."""
    return (
        all(isinstance(t, ir.EnumType) for t in (first, second))
        or {first, second} <= {*ir.NUMERIC}
        or first == second
    )


def given_values(brain: ir.Brain) -> dict[str, _Given]:
    """What a game may set, by its name in the rules. A field's is like `allies.hp`."""
    found = {name_text(name): each for name, each in brain.values.items() if not isinstance(each, ir.Let)}
    return found | {
        f"{name_text(name)}.{name_text(field.name)}": field
        for name, record in brain.record_of.items()
        for field in record.fields
    }


def retyped_values(old: ir.Brain, new: ir.Brain) -> Iterator[str]:
    """Tells of what has the same name in both, and no value in common."""
    before, after = given_values(old), given_values(new)
    for name, first in before.items():
        second = after.get(name, first)
        is_field = old.values.get(first.name) is not first
        if not is_same_kind(first.type, second.type) and (is_field or old.uses(first) or new.uses(second)):
            yield f"{name} was {type_text(first.type)} and is now {type_text(second.type)}"
    for one, other in ((old, new), (new, old)):
        for name in (name for name in map(name_text, one.record_of) if name in given_values(other)):
            yield f"{name} is a list in only one of them"


def declaration_changes(old: ir.Brain, new: ir.Brain) -> list[str]:
    changes = list(_changed(_declarations(old), _declarations(new)))
    if old.returns_float != new.returns_float:
        changes.insert(0, "one brain returns a float, and the other has actions")
    if old.has_memory != new.has_memory:
        changes.append(f"a decision {'now' if new.has_memory else 'no longer'} takes memory and dt")
    for type, numbers in old.numbers.items():
        owner = "action " if type is ir.ACTION else f"{type_text(type)}."
        for name, number in numbers.items():
            if (now := new.numbers.get(type, {}).get(name, number)) != number:
                changes.append(
                    f"{owner}{name_text(name)} was number {number} and is now {now}, which scenes store"
                )
    order = [
        [each.name for each in a.all_inputs if each.name in b.values or each.name in b.record_of]
        for a, b in ((old, new), (new, old))
    ]
    if order[0] != order[1] and set(order[0]) == set(order[1]):
        changes.append("the inputs are in another order, which matters to code that passes them by position")
    return changes


def differing(old: Decisions, new: Decisions) -> Array:
    """The rows whose action or arguments differ. 0 equals -0, and unknown equals unknown."""
    before, after = old.brain, new.brain
    if before.returns_float or after.returns_float:
        if before.returns_float != after.returns_float:
            return np.ones(len(old.rule), np.bool_)
        return unequal(before, ir.FLOAT, old.arguments[ir.RESULT], after, ir.FLOAT, new.arguments[ir.RESULT])
    position = {action.name: at for at, action in enumerate(after.actions)}
    counterparts = [
        position[action.name] if same_arguments(action, after.action_named.get(action.name)) else -1
        for action in before.actions
    ]
    differs: Array = np.array(counterparts)[old.action] != new.action
    for name, type in before.arguments.items():
        if name in after.arguments:
            has_it = np.array(
                [any(each.name == name for each in action.arguments) for action in before.actions]
            )
            differs |= has_it[old.action] & unequal(
                before, type, old.arguments[name], after, after.arguments[name], new.arguments[name]
            )
    return differs


def decision_changes(old: Decisions, new: Decisions) -> list[Change]:
    """The commonest first."""
    rows = np.flatnonzero(differing(old, new))
    before, after = ([name_text(name) for name in d.brain.action_named] or ["a number"] for d in (old, new))
    pairs = old.action[rows] * len(after) + new.action[rows]
    order = np.argsort(pairs, kind="stable")
    kinds, starts = np.unique(pairs[order], return_index=True)
    groups = zip(kinds.tolist(), np.split(rows[order], starts[1:]), strict=False)
    changes = (Change(before[kind // len(after)], after[kind % len(after)], some) for kind, some in groups)
    return sorted(changes, key=lambda change: -len(change.rows))


def same_arguments(first: ir.Action, second: ir.Action | None) -> bool:
    types = {each.name: each.type for each in second.arguments} if second else None
    if types is None or types.keys() != {each.name for each in first.arguments}:
        return False
    return all(is_same_kind(each.type, types[each.name]) for each in first.arguments)


def unequal(old: ir.Brain, was: ir.Type, first: Array, new: ir.Brain, type: ir.Type, second: Array) -> Array:
    """Where two brains' values differ. Members are compared by name."""
    if was in old.numbers and type in new.numbers:
        members = old.numbers[was].items()
        first = np.select(
            [first == n for _, n in members], [new.numbers[type].get(m, np.inf) for m, _ in members]
        )
    differs: Array = (first != second) & ~(np.isnan(first) & np.isnan(second))
    return differs


def _declarations(brain: ir.Brain) -> dict[tuple[str, str], str]:
    """What a game sees of a brain, as rule text."""
    found = {
        (
            "value",
            name_text(each.name),
        ): f"input {name_text(each.name)}: {name_text(each.record)}[{each.size}]"
        for each in brain.lists
    }
    for name, value in given_values(brain).items():
        kind = type(value).__name__.lower() if brain.values.get(value.name) is value else "field"
        text = f"{kind} {name}: {type_text(value.type)}"
        text += "?" if isinstance(value, ir.Input) and value.optional else ""
        text += f" in {'..'.join(map(number_text, value.range))}" if value.range else ""
        found["value", name] = text + (
            "" if isinstance(value, ir.Input) else f" = {value_text(value.default)}"
        )
    for action in brain.actions:
        arguments = ", ".join(f"{name_text(each.name)}: {type_text(each.type)}" for each in action.arguments)
        found["action", action.name] = f"action {name_text(action.name)}" + (
            f"({arguments})" if arguments else ""
        )
    for enum in brain.enums:
        for member in enum.members:
            found[f"enum {enum.name}", member.name] = (
                f"member {name_text(enum.name)}.{name_text(member.name)}"
            )
    return found


def _changed(before: Mapping[tuple[str, str], str], after: Mapping[tuple[str, str], str]) -> Iterator[str]:
    for key in {**before, **after}:
        if key not in after:
            yield f"removed: {before[key]}"
        elif key not in before:
            yield f"added: {after[key]}"
        elif before[key] != after[key]:
            yield f"'{before[key]}' is now '{after[key]}'"
