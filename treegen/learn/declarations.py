"""Declares a table's columns as inputs and enums, and its labels as actions.

Games store enum and action numbers, and Python callers pass inputs by position. So whatever an earlier
version of the file declared keeps its number and its order, and new things come after it.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, error, listing
from treegen.ir.labels import in_order, number_in
from treegen.ir.limits import MAX_NAME_LENGTH
from treegen.ir.notation import type_text
from treegen.learn.names import enum_name, integer_in, numbers_for
from treegen.tables.names import folded, matched
from treegen.tables.table import Column

_TYPES = {"float": ir.FLOAT, "int": ir.INT, "bool": ir.BOOL}


def declare_inputs(columns: Sequence[Column], earlier: ir.Brain) -> tuple[ir.Brain, list[Column]]:
    """A brain of inputs and enums alone, and the columns under its names, in the order given."""
    before = {each.name: each for each in earlier.inputs}
    known_as = matched([column.name for column in columns], before)
    names = [known_as.get(column.name, column.name) for column in columns]
    columns = [
        _as_before(replace(column, name=name), before.get(name), earlier)
        for column, name in zip(columns, names, strict=True)
    ]
    enum_of = _enums([column for column in columns if column.kind == "category"], before, earlier)
    inputs = {}
    for column, gaps in zip(columns, _gaps(columns), strict=True):
        check_length(column.name)
        type = ir.EnumType(enum_of[column.name].name) if column.name in enum_of else _TYPES[column.kind]
        was_optional = column.name in before and before[column.name].optional
        inputs[column.name] = ir.Input(column.name, type, optional=gaps or was_optional)
    ordered = tuple(inputs[name] for name in dict.fromkeys([*before, *inputs]) if name in inputs)
    enums = {enum.name: enum for each in ordered if (enum := enum_of.get(each.name))}
    return ir.Brain(earlier.name, (), tuple(enums.values()), ordered), [
        as_members(column, [member.name for member in enum_of[column.name].members])
        if column.name in enum_of
        else column
        for column in columns
    ]


def declare_actions(labels: Column, earlier: Iterable[ir.Action]) -> tuple[ir.Action, ...]:
    numbers = _numbered(labels.categories, {action.name: action.number for action in earlier})
    return tuple(ir.Action(name, number) for name, number in numbers.items())


def as_members(column: Column, members: Sequence[str]) -> Column:
    """A category column as positions in `members`, which has all its categories."""
    if tuple(members) == column.categories:
        return column
    position = {name: at for at, name in enumerate(members)}
    moved = [position[name] for name in _earlier_spellings(column.categories, position)]
    return Column(column.name, "category", np.array([*moved, -1], np.int16)[column.values], tuple(members))


def signature_changes(earlier: ir.Brain, brain: ir.Brain) -> Iterator[Diagnostic]:
    """What a game that calls the earlier brain has to change."""
    now = {each.name: each for each in brain.inputs}
    changes = []
    if gone := [each.name for each in earlier.inputs if each.name not in now]:
        changes.append(f"{listing(gone)} left the inputs, so those that came later have moved up")
    if earlier.inputs and (new := [name for name in now if name not in earlier.values]):
        changes.append(f"{listing(new)} joined the inputs, at the end")
    for old in earlier.inputs:
        if old.name in now and now[old.name].type != old.type:
            changes.append(
                f"'{old.name}' was {type_text(old.type)}, and is now {type_text(now[old.name].type)}"
            )
        if old.name in now and now[old.name].optional and not old.optional:
            changes.append(f"'{old.name}' has gaps in this table, so it gained `?` and may now be unknown")
    for name, action in earlier.action_named.items():
        if name in brain.action_named and brain.action_named[name].arguments != action.arguments:
            changes.append(f"the arguments of '{name}' have changed")
    return (
        Diagnostic(change, hint="update the code that calls this brain", severity="warning")
        for change in changes
    )


def check_length(name: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        message = f"'{name[:30]}...' is too long for a name: the limit is {MAX_NAME_LENGTH:,} characters"
        raise error(message, hint="leave a column of free text out with --drop")


def _earlier_spellings(labels: Sequence[str], earlier: Collection[str]) -> list[str]:
    """Each label, or the earlier one that differs from it only in letter case, or as `1.0` does from `1`."""

    def key(label: str) -> str | int:
        return folded(label) if (number := integer_in(label)) is None else number

    unclaimed = {key(name): name for name in sorted(set(earlier).difference(labels))}
    return [label if label in earlier else unclaimed.pop(key(label), label) for label in labels]


def _as_before(column: Column, before: ir.Input | None, earlier: ir.Brain) -> Column:
    """A column whose data happens to be narrower this time keeps its earlier type."""
    if before is None or column.kind == "category":
        return column
    if isinstance(before.type, ir.EnumType):
        has_text = any(number_in(name) == math.inf for name in earlier.numbers[before.type])
        labels = column.as_category() if has_text else None
        return labels if labels and set(labels.categories) <= set(earlier.numbers[before.type]) else column
    if before.type is ir.FLOAT and column.kind == "int":
        return replace(column, kind="float")
    if before.type is ir.BOOL and np.isin(column.values[~column.unknown], (0, 1)).all():
        return replace(column, kind="bool")
    return column


def _enums(columns: Sequence[Column], before: dict[str, ir.Input], earlier: ir.Brain) -> dict[str, ir.Enum]:
    """Each column's enum. Columns with the same categories share one, so that rules can compare them."""
    sharers: dict[ir.Type | frozenset[str], list[Column]] = {}
    for column in columns:
        type = before[column.name].type if column.name in before else None
        key = type if isinstance(type, ir.EnumType) else frozenset(column.categories)
        sharers.setdefault(key, []).append(column)
    taken = set(earlier.enum_named)
    enums = {}
    for shared, group in sharers.items():
        numbers = earlier.numbers[shared] if isinstance(shared, ir.EnumType) else {}
        for column in group:
            numbers = _numbered(column.categories, numbers)
        names = [column.name for column in group]
        name = shared.name if isinstance(shared, ir.EnumType) else enum_name(names, list(numbers), taken)
        enum = ir.Enum(name, tuple(ir.Member(*member) for member in numbers.items()))
        enums.update(dict.fromkeys(names, enum))
    return enums


def _numbered(labels: Sequence[str], earlier: dict[str, int]) -> dict[str, int]:
    """The earlier names stay even if no row has them now, so that their numbers are never given away."""
    new = in_order(set(_earlier_spellings(labels, earlier)).difference(earlier))
    check_length(max(new, key=len, default=""))
    return {**earlier, **numbers_for(new, earlier.values())}


def _gaps(columns: Sequence[Column]) -> Iterator[bool]:
    """Whether each column has an unknown. A minimum finds one with no temporary array."""
    matrix_has_gaps: dict[int, bool] = {}
    for column in columns:
        values, matrix = column.values, column.values.base
        # Reading a matrix once is many times quicker than striding through it for each of its columns.
        if (
            isinstance(matrix, np.ndarray)
            and not values.flags.contiguous
            and id(matrix) not in matrix_has_gaps
        ):
            matrix_has_gaps[id(matrix)] = matrix.dtype != values.dtype or _has_nan(matrix)
        may_have_nan = matrix_has_gaps.get(id(matrix), True)
        yield bool(values.min() < 0) if column.kind == "category" else may_have_nan and _has_nan(values)


def _has_nan(values: Array) -> bool:
    return values.dtype.kind == "f" and bool(np.isnan(values.min()))
