"""Runs the core while watching each test that it makes.

The core spells every ranking, age and weight out as a comparison, so they need no code of their own here.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.machine import Machine
from treegen.batch.memory import Memory
from treegen.batch.plans import Plan
from treegen.batch.selections import Selection, Value
from treegen.batch.values import Columns, truth

TIMERS = ("elapsed", "since", "age")

_LARGEST_LET = 200  # in nodes: a condition's let is looked into up to this size
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_CHOOSING = ("min", "max", "clamp")
_ZERO = core.Constant(0.0, core.DOUBLE)


def mixed(digest: Value, more: Value) -> Value:
    """A 64-bit digest of what has been seen so far and of one more whole number."""
    return digest * _MIXER + more


class Watched:
    """What is known of a program's expressions beforehand."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # The statements' and functions' own expressions.
        self.roots = [expr for statement in plan.statements for expr in core.evaluated_by(statement)]
        self.roots += [function.value for function in plan.program.functions.values()]
        self.lets: dict[core.Slot, core.Expr] = {}
        self._sides: dict[int, list[tuple[core.Expr, core.Expr]]] = {}
        for statement in plan.statements:
            if (
                isinstance(statement, core.Declare)
                and statement.source
                and statement.slot.type is ir.BOOL
                and len(list(self.nodes(statement.value))) <= _LARGEST_LET
            ):
                self.lets[statement.slot] = statement.value

    def operands(self, expr: core.Expr) -> tuple[core.Expr, ...]:
        if isinstance(expr, core.Load) and expr.slot in self.lets:
            return (self.lets[expr.slot],)
        return core.operands(expr)

    def nodes(self, root: core.Expr) -> Iterator[core.Expr]:
        pending = [root]
        while pending:
            yield (expr := pending.pop())
            pending += self.operands(expr)

    def sides(self, root: core.Expr) -> list[tuple[core.Expr, core.Expr]]:
        """The pairs whose order matters. Signs find a narrow window, such as `abs(x - 37) < 0.01`."""
        if id(root) not in self._sides:
            pairs: list[tuple[core.Expr, core.Expr]] = []
            for expr in self.nodes(root):
                match expr:
                    case core.Compare():
                        pairs.append((expr.left, expr.right))
                    case core.Among():
                        pairs.append((expr.operand, expr))
                    case core.Apply(op, (first, *others)) if op in _CHOOSING:
                        pairs += ((first, other) for other in others)
                    case core.Apply("abs" | "sqrt" | "*" | "/" | "floor_divide" | "modulo", operands):
                        pairs += ((each, _ZERO) for each in operands if not isinstance(each, core.Constant))
                    case core.IsUnknown():
                        pairs.append((expr.operand, expr.operand))
            self._sides[id(root)] = pairs
        return self._sides[id(root)]

    def constants(self, root: core.Expr) -> Iterator[tuple[core.Expr, float]]:
        """Each constant that something is compared with."""
        for side, other in self.sides(root):
            for each in other.options if isinstance(other, core.Among) else (other,):
                if isinstance(each, core.Constant) and each is not _ZERO:
                    yield side, self.plan.number(each)

    @cached_property
    def landmarks(self) -> dict[str, list[float]]:
        """The constants that each value or field is compared with. Those of the timers are under ""."""
        found: dict[str, list[float]] = defaultdict(list)
        for root in self.roots:
            for side, number in self.constants(root):
                for each in core.subexpressions(side) if math.isfinite(number) else ():
                    if isinstance(each, core.Load | core.Field):
                        slot = each.slot if isinstance(each, core.Load) else each.field
                        found["" if getattr(slot, "role", "") in TIMERS else slot.name].append(number)
        return dict(found)


class Sight(NamedTuple):
    """One of a statement's expressions, just after it was worked out."""

    root: core.Expr
    selection: Selection
    rows: Array  # the positions of the selection's rows
    machine: "WatchedMachine"

    def picked(self, value: Value) -> Value:
        """The rows' share of a value of the window."""
        return self.selection.picked(value)

    def value(self, expr: core.Expr) -> Value:
        """Of any part of the root, over the window."""
        if isinstance(expr, core.Constant):
            return np.float64(self.machine.plan.number(expr))
        return self.machine.latest[id(expr)]

    def outcome(self, test: core.Expr) -> Value:
        """Whether a test holds. `min`, `max` and `clamp` hold where they give their first argument."""
        if isinstance(test, core.Apply):
            return self.value(test) == self.value(test.arguments[0])
        return truth(self.value(test))

    def digest(self) -> Value:
        """For each of the rows, a number that changes wherever any order within the root does."""
        digest = np.uint64(0)
        for first, second in self.machine.watched.sides(self.root):
            left = self.value(first)
            if isinstance(second, core.Among) and second.operand is first:
                marks = np.sort([*map(self.value, second.options), np.nan])
                order = (marks.searchsorted(left) + marks.searchsorted(left, "right")).astype(np.uint64)
            else:
                right = self.value(second)
                order = (left <= right).view(np.uint8) + (left >= right).view(np.uint8) * np.uint8(2)
            digest = mixed(digest, order)
        return self.picked(digest)

    def obstacles(self) -> Iterator[tuple[core.Expr, Value]]:
        """Each test in the root, and over the window how many others keep it from mattering."""
        pending: list[tuple[core.Expr, Value]] = [(self.root, np.int32(0))]
        while pending:
            expr, count = pending.pop()
            operands = self.machine.watched.operands(expr)
            if isinstance(expr, core.Logic):
                settles = [truth(self.value(each)) == (expr.op == "or") for each in operands]
                total = sum(settles, count)
                pending += [(each, total - own) for each, own in zip(operands, settles, strict=True)]
            elif isinstance(expr, core.Select):
                holds = truth(self.value(expr.condition))
                pending += [
                    (expr.condition, count),
                    (expr.then, count + ~holds),
                    (expr.otherwise, count + holds),
                ]
            else:
                pending += [(each, count) for each in operands]
                if _is_test(expr) and not (isinstance(expr, core.Load) and operands):
                    yield expr, count


def _is_test(expr: core.Expr) -> bool:
    if isinstance(expr, core.Load):
        return expr.type is ir.BOOL and expr.slot.home != "input"
    if isinstance(expr, core.Call):
        return expr.type is ir.BOOL
    if isinstance(expr, core.Apply):
        return expr.op in _CHOOSING
    return isinstance(expr, core.Compare | core.Among | core.IsUnknown)


class WatchedMachine(Machine):
    few_rows = np.inf

    def __init__(
        self,
        watched: Watched,
        columns: Columns,
        size: int,
        memory: Memory,
        dt: ArrayLike,
        watch: Callable[[Sight], None],
    ) -> None:
        super().__init__(watched.plan, columns, size, memory, dt)
        self.watched = watched
        self.latest: dict[int, Value] = {}  # by an expression's id
        self._watch = watch
        self._asking = 0

    def ask(self, expr: core.Expr, rows: Selection) -> Value:
        self._asking += 1
        value = self.value(expr, rows)
        if not isinstance(expr, core.Constant):
            self._watch(Sight(expr, rows, rows.rows, self))
        self._asking -= 1
        if not self._asking:
            self.latest.clear()
        return value

    def value(self, expr: core.Expr, rows: Selection) -> Value:
        let = self.watched.lets.get(expr.slot) if isinstance(expr, core.Load) else None
        self.latest[id(expr)] = value = self.value(let, rows) if let else super().value(expr, rows)
        return value
