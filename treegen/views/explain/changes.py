"""For each input, the nearest value that gives another decision while all else stays as it is.

A number is tried on both sides of its thresholds, nearest first. The reference confirms each change, so
whatever is reported is true.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np

from treegen import ir
from treegen.batch import decide, thresholds
from treegen.batch.memory import from_reference
from treegen.ir.notation import name_text
from treegen.reference.paths import Path, trace
from treegen.views.explain.situation import Situation

_MOST_FIELDS = 64  # of items


class Varied(NamedTuple):
    """An input, or one field of one item."""

    name: str
    declared: ir.Input
    item: tuple[str, int] | None = None


class Change(NamedTuple):
    varied: Varied
    before: float
    after: float
    path: Path
    size: float  # as a share of the input's range or of its value; 1 where it is not a number


class _Trial(NamedTuple):
    varied: Varied
    before: float
    after: float
    size: float


def smallest_changes(situation: Situation, path: Path) -> list[Change]:
    """The smallest first."""
    asked = list(_asked_of(situation, path))
    numbers = [each for each in asked if each.declared.type in ir.NUMERIC]
    keys = [(*each.item, each.declared.name) if each.item else each.declared.name for each in numbers]
    given = situation.brain, situation.values, situation.memory, situation.dt
    found = dict(zip(numbers, thresholds(*given, keys), strict=True))
    trials = [trial for each in asked for trial in _trials(situation, path, each, found.get(each, []))]
    changes: dict[Varied, Change] = {}
    for varied, before, after, size in _promising(situation, path, trials):
        if varied not in changes:
            values = _values(situation, varied, after)
            other = trace(situation.brain, values, situation.memory.copy(), situation.dt)
            if _differs(path, other):
                changes[varied] = Change(varied, before, after, other, size)
    return sorted(changes.values(), key=lambda change: change.size)


def _asked_of(situation: Situation, path: Path) -> Iterator[Varied]:
    """Only what the statements on the path read can change the decision."""
    brain = situation.brain
    forks = [event.statement for event in path.events if ir.parts(event.statement)]
    asked = [expr for statement in forks for expr in ir.evaluated_by(statement)]
    reads = brain.read_by(asked)
    for each in brain.inputs:
        if ir.Ref(each.name, each.type) in reads:
            yield Varied(name_text(each.name), each)
    lets = [let.value for let in brain.lets if ir.Ref(let.name, let.type) in reads]
    fields = {expr.name for expr in ir.subexpressions(*asked, *lets) if isinstance(expr, ir.Field)}
    of_items = (
        Varied(situation.item_field(list, position, field).name, field, (list, position))
        for list, record in brain.record_of.items()
        for position in range(len(situation.values.get(list, ())))
        for field in record.fields
        if field.name in fields
    )
    yield from islice(of_items, _MOST_FIELDS)


def _trials(situation: Situation, path: Path, varied: Varied, numbers: list[float]) -> list[_Trial]:
    """The smallest first."""
    brain, declared = situation.brain, varied.declared
    given = situation.values[varied.item[0]][varied.item[1]] if varied.item else situation.values
    now = path.scope.moment.taken(declared, given)
    if declared.type in ir.NUMERIC:
        tried = _nearest_first(declared, now, numbers)
    else:
        tried = [(value, 1.0) for value in brain.numbers.get(declared.type, {"": 0, "true": 1}).values()]
    return [_Trial(varied, now, *each) for each in [*tried, *[(math.nan, 1.0)] * declared.optional]]


def _promising(situation: Situation, path: Path, trials: list[_Trial]) -> Iterable[_Trial]:
    """Spares the reference those that end in the same rule, which only another item could tell apart."""
    brain, size = situation.brain, len(trials)
    if brain.lists or not trials:
        return trials
    columns = {
        each.name: np.full(size, situation.values.get(each.name, brain.starting_value(each)), np.float64)
        for each in list[ir.Input | ir.Param]((*brain.inputs, *brain.params))
    }
    for row, trial in enumerate(trials):
        columns[trial.varied.declared.name][row] = trial.after
    memory = {name: slot.repeat(size) for name, slot in from_reference(brain, [situation.memory]).items()}
    return compress(trials, decide(brain, columns, size, memory, situation.dt).rule != path.decision.rule)


def _nearest_first(declared: ir.Input, now: float, numbers: list[float]) -> list[tuple[float, float]]:
    """The numbers that are inside the range or on the way to it, each with the size of that change."""
    low, high = declared.range or (-math.inf, math.inf)
    origin = now if math.isfinite(now) else float(min(max(0, low), high))
    scale = (high - low if declared.range else abs(origin)) or 1.0
    inside = [
        each for each in {origin, *numbers} if min(low, origin) <= each <= max(high, origin) and each != now
    ]
    # Fractions, since floats near zero would seem equally far away once the distance was rounded.
    inside.sort(key=lambda each: (abs(Fraction(each) - Fraction(origin)), each))
    return [(each, abs(each - origin) / scale if origin == now else 1.0) for each in inside]


def _values(situation: Situation, varied: Varied, value: float) -> dict[str, Any]:
    if varied.item is None:
        return situation.values | {varied.declared.name: value}
    name, position = varied.item
    items = list(situation.values[name])
    items[position] = {**items[position], varied.declared.name: value}
    return situation.values | {name: items}


def _differs(path: Path, other: Path) -> bool:
    """Another action, or another item for it. A small change of a number in one rule explains nothing."""
    if path.brain.returns_float:
        first, second = (each.decision.arguments[ir.RESULT] for each in (path, other))
        return (
            other.rule is not path.rule and first != second and not (math.isnan(first) and math.isnan(second))
        )
    if other.decision.action != path.decision.action:
        return True
    return other.events[-1].scope.items != path.events[-1].scope.items and other.result != path.result
