"""Plans how a large batch is sorted down the top of the tree.

Over many unrelated inputs the processor mispredicts a third of a tree's branches, and that is nearly all of
the time. So the batch call takes one test at a time and parts a block of rows by it, with no branch. Rows
that end at a constant result share one decision, and the others are decided one by one as usual.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from treegen import core, ir
from treegen.core import building as make
from treegen.targets.csharp.dialect import CSharp, was_set, zero_passes
from treegen.targets.csharp.literals import double_literal, typed_literal
from treegen.targets.layout import indented, rows

_FEWEST_SPLITS = 16  # a smaller tree has little to gain, and its file should stay short
_MOST_SPLITS = 255  # more would leave a handful of rows to each
_DEEPEST = 16
_MOST_MEMBERS_TESTED = 8
_ALIKE, _EACH = -1, -2  # where a side ends; the template names them too


class Batch(NamedTuple):
    tests: list[str]
    splits: str  # rows of: the test, the split for the rows that pass, and the one for the others
    bounds: str


class _Place(NamedTuple):
    """Where a walk stands, and where it goes on if it falls off the end."""

    items: Sequence[core.Statement | core.Case]
    at: int
    rest: _Place | None


class _Split(NamedTuple):
    test: str  # a statement that counts a row if it passes
    bound: float
    sides: tuple[_Place, _Place]


def batch(csharp: CSharp) -> Batch | None:
    brain = csharp.brain
    if brain.has_memory or brain.lists or len(brain.rules) <= _FEWEST_SPLITS:
        return None
    splits: list[tuple[_Split, int]] = []

    def follow(place: _Place, depth: int) -> int:
        found = _next_split(place, csharp)
        if isinstance(found, int):
            return found
        if len(splits) == _MOST_SPLITS or depth == _DEEPEST:
            return _EACH
        splits.append((found, depth))
        return len(splits) - 1

    follow(_Place(csharp.plan.routines[ir.DECIDE].body, 0, None), 0)
    tests: dict[str, int] = {}
    table: list[int] = []
    for split, depth in splits:  # it grows meanwhile, so the tree is taken level by level
        table += [
            tests.setdefault(split.test, len(tests)),
            *(follow(each, depth + 1) for each in split.sides),
        ]
    if len(splits) < _FEWEST_SPLITS:
        return None
    bounds = [double_literal(split.bound) for split, _ in splits]
    return Batch(list(tests), indented(rows(table, 15), 4), indented(rows(bounds, 4), 4))


def _next_split(place: _Place, csharp: CSharp) -> _Split | int:
    while True:
        items, at, rest = place
        if at == len(items):
            assert rest is not None
            place = rest
            continue
        item, after = items[at], _Place(items, at + 1, rest)
        if isinstance(item, core.If):
            place = _Place(item.cases, 0, after)
        elif isinstance(item, core.Invoke):
            place = _Place(csharp.plan.routines[item.routine].body, 0, after)
        elif isinstance(item, core.Case) and item.condition:
            return _split(item.condition, _Place(item.body, 0, rest), after, csharp)
        elif isinstance(item, core.Case):
            place = _Place(item.body, 0, rest)
        elif isinstance(item, core.Decide):
            return (
                _ALIKE if all(isinstance(each, core.Constant) for each in core.evaluated_by(item)) else _EACH
            )
        else:  # it only sets a local, and no test of a local is split by
            place = after


def _split(condition: core.Expr, passed: _Place, failed: _Place, csharp: CSharp) -> _Split | int:
    """Only a plain test of one input is worth a loop of its own."""
    if isinstance(condition, core.Not):
        return _split(condition.operand, failed, passed, csharp)
    subject, *constants = core.operands(condition) or (condition, make.TRUE)
    options = [each for each in constants if isinstance(each, core.Constant) and each.value is not None]
    if not isinstance(subject, core.Load) or subject.slot.home != "input" or options != constants:
        return _EACH
    name = csharp.names.inputs[subject.slot.name]
    if isinstance(condition, core.Compare) and (bound := make.number(condition.right)) is not None:
        is_property = subject.slot in csharp.field_behind
        count = f"n += inputs[row].{'m_' * is_property}{name} {condition.op} bound ? 1 : 0;"
        if is_property and zero_passes(condition):
            count = f"if ({was_set('inputs[row]', name)}) {count}"
        return _Split(count, bound, (passed, failed))
    if subject.type in core.NUMBERS or not 0 < len(options) <= _MOST_MEMBERS_TESTED:
        return _EACH
    assert not isinstance(subject.type, core.Machine)
    literals = [ir.Literal(each.value or 0, subject.type) for each in options]
    spelled = [typed_literal(each, csharp.names, qualified=True) for each in literals]
    equals = [f"inputs[row].{name} == {each}" for each in spelled]
    return _Split(f"n += {' | '.join(equals)} ? 1 : 0;", 0, (passed, failed))
