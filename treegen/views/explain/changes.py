"""For each input, the nearest value that gives another decision while all else stays as it is.

A number is tried on both sides of its thresholds, nearest first. A value that takes another path to the same
action brings the thresholds of that path. The reference decides each one, so whatever is reported is true.
"""

import heapq
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from treegen import ir
from treegen.batch import thresholds
from treegen.batch.floats import LARGEST_FLOAT32
from treegen.ir.notation import name_text
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.reference.paths import Path, trace
from treegen.views.explain.situation import Situation

_MOST_PATHS = 32  # that are searched for one input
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


def smallest_changes(situation: Situation, path: Path) -> list[Change]:
    """The smallest first."""
    changes = (_smallest(situation, path, varied) for varied in _asked_of(situation, path))
    return sorted(filter(None, changes), key=lambda change: change.size)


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


def _smallest(situation: Situation, path: Path, varied: Varied) -> Change | None:
    brain, declared = situation.brain, varied.declared
    given = situation.values[varied.item[0]][varied.item[1]] if varied.item else situation.values
    now = path.scope.moment.taken(declared, given)
    if declared.type in ir.NUMERIC and (change := _nearest_number(situation, path, varied, now)):
        return change
    listed = (
        [] if declared.type in ir.NUMERIC else brain.numbers.get(declared.type, {"": 0, "true": 1}).values()
    )
    for value in [*listed, *[math.nan] * declared.optional]:
        if _differs(path, other := _trace(situation, _values(situation, varied, value))):
            return Change(varied, now, value, other, 1.0)
    return None


def _nearest_number(situation: Situation, path: Path, varied: Varied, now: float) -> Change | None:
    brain, declared = situation.brain, varied.declared
    widest = (INT_MIN, INT_MAX) if declared.type is ir.INT else (-LARGEST_FLOAT32, LARGEST_FLOAT32)
    low, high = declared.range or widest
    origin = float(min(max(0, low), high) if math.isnan(now) else min(max(now, widest[0]), widest[1]))
    scale = (high - low if declared.range else abs(origin)) or 1.0
    key = (*varied.item, declared.name) if varied.item else declared.name
    low, high = min(low, origin), max(high, origin)
    # Fractions, since floats near zero would seem equally far away once the distance was rounded.
    pending, tried, searched = [(Fraction(0), origin)], {origin}, set[object]()
    while pending:
        distance, value = heapq.heappop(pending)
        values = _values(situation, varied, value)
        if _differs(path, other := _trace(situation, values)):
            return Change(varied, now, value, other, 1.0 if math.isnan(now) else float(distance) / scale)
        way = tuple((id(event.statement), event.entered) for event in other.events)
        if way not in searched and len(searched) < _MOST_PATHS:
            searched.add(way)
            found = thresholds(brain, values, situation.memory, situation.dt, key)
            for each in {each for each in found if low <= each <= high} - tried:
                tried.add(each)
                heapq.heappush(pending, (abs(Fraction(each) - Fraction(origin)), each))
    return None


def _values(situation: Situation, varied: Varied, value: float) -> dict[str, Any]:
    if varied.item is None:
        return situation.values | {varied.declared.name: value}
    name, position = varied.item
    items = list(situation.values[name])
    items[position] = {**items[position], varied.declared.name: value}
    return situation.values | {name: items}


def _trace(situation: Situation, values: dict[str, Any]) -> Path:
    return trace(situation.brain, values, situation.memory.copy(), situation.dt)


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
