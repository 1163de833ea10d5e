"""The core's slots and expressions, over columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import reduce
from typing import assert_never

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.plans import Plan
from treegen.batch.selections import Selection, Value
from treegen.ir.numbers import INT_MAX, INT_MIN

Columns = Mapping[str, Array]

_BOOL, _FLOAT32 = np.dtype(np.bool_), np.dtype(np.float32)
_COMPARISONS = {"==": np.equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


# Spelled out, since numpy leaves it open which of 0.0 and -0.0 is the smaller.
def _min(a: Value, b: Value) -> Value:
    return np.where((b < a) | np.isnan(b), b, a)


def _max(a: Value, b: Value) -> Value:
    return np.where((b > a) | np.isnan(b), b, a)


def _floor_divide(a: Value, b: Value) -> Value:
    return np.where(b == 0, np.nan, np.floor(a / b) + 0.0)


# A function that is not here is worked out a row at a time.
_OPERATIONS: dict[str, Callable[..., Value]] = {
    **{name: np.vectorize(function.compute, [float]) for name, function in ir.FUNCTIONS.items()},
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "negate": np.negative,
    "floor_divide": _floor_divide,
    "modulo": lambda a, b: a - _floor_divide(a, b) * b,
    "abs": np.abs,
    "min": _min,
    "max": _max,
    "clamp": lambda x, low, high: _min(_max(x, low), high),
    "floor": lambda x: np.floor(x) + 0.0,
    "sqrt": np.sqrt,
}


class Evaluator(ABC):
    """It never changes an array in place, so values may share them."""

    def __init__(self, plan: Plan, columns: Columns, size: int) -> None:
        self.plan = plan
        self.size = size
        self.columns = columns
        self.slots: dict[core.Slot, Value] = {}  # for all the rows, of all but the inputs and params

    @abstractmethod
    def call(self, function: core.Function, arguments: list[Value], rows: Selection) -> Value: ...

    def value(self, expr: core.Expr, rows: Selection) -> Value:
        """A value for each row of the window, of which only those of `rows` mean anything."""
        match expr:
            case core.Load():
                return self._load(expr.slot, rows)
            case core.Compare():
                left, right = self.value(expr.left, rows), expr.right
                if isinstance(right, core.Constant):
                    return _COMPARISONS[expr.op](left, _beside(left, self.plan.number(right)))
                return _COMPARISONS[expr.op](left, self.value(right, rows))
            case core.Constant():
                kind = np.bool_ if isinstance(expr.value, bool) else np.float64
                return kind(self.plan.number(expr))
            case core.Logic():
                join = np.logical_and if expr.op == "and" else np.logical_or
                return reduce(join, [self.value(each, rows) for each in expr.operands])
            case core.Not():
                return np.logical_not(self.value(expr.operand, rows))
            case core.Among():
                return _among(self.value(expr.operand, rows), list(map(self.plan.number, expr.options)))
            case core.IsUnknown():
                return np.isnan(self.value(expr.operand, rows))
            case core.Apply():
                arguments = [self.value(each, rows).astype(np.float64, copy=False) for each in expr.arguments]
                return _OPERATIONS[expr.op](*arguments)
            case core.Round():
                return self.value(expr.operand, rows).astype(np.float32)
            case core.Saturate():
                whole = self.value(expr.operand, rows).astype(np.float64, copy=False)
                return np.where(np.isnan(whole), 0, np.clip(whole, INT_MIN, INT_MAX)) + 0.0
            case core.Select():
                return np.where(*[self.value(each, rows) for each in core.operands(expr)])
            case core.Field():
                return self._field(expr, rows)
            case core.Call():
                arguments = [self.value(each, rows) for each in expr.arguments]
                return self.call(self.plan.program.functions[expr.function], arguments, rows)
            case _:
                assert_never(expr)

    def holds(self, condition: core.Expr, rows: Selection) -> Value:
        """Like `value`, and quicker for the tests that learned trees are made of."""
        if (test := self.plan.plain_tests.get(id(condition))) is None:
            return truth(self.value(condition, rows))
        slot, op, limit = test
        given = rows.window.given
        return _COMPARISONS[op](given[slot] if slot in given else self._load(slot, rows), limit)

    def declare(self, slot: core.Slot, value: Value, rows: Selection) -> None:
        if rows.window.rows is None or not value.ndim:
            self.slots[slot] = value
        else:
            self.slots[slot] = np.zeros(self.size, value.dtype)
            self.slots[slot][rows.window.rows] = value

    def assign(self, slot: core.Slot, value: Value, rows: Selection) -> None:
        if rows.window.rows is None:
            self.slots[slot] = np.where(rows.mask, value, self.slots[slot])
        else:
            self.slots[slot] = np.full(self.size, self.slots[slot], np.float64)
            self.slots[slot][rows.rows] = rows.picked(value)

    def _load(self, slot: core.Slot, rows: Selection) -> Value:
        if slot.home not in ("input", "param"):
            return rows.window.own(self.slots[slot])
        if slot not in rows.window.given:
            brain = self.plan.program.brain
            if slot.home == "param" and slot.name not in self.columns:
                param = brain.values[slot.name]
                assert isinstance(param, ir.Param)
                given = np.float64(brain.number_of(param.default))
            else:
                given = rows.window.own(self.columns[slot.name])
            rows.window.given[slot] = self._taken(slot, given)
        return rows.window.given[slot]

    def _field(self, field: core.Field, rows: Selection) -> Value:
        assert field.item.list
        items = self.columns[f"{field.item.list.name}.{field.field.name}"]
        position = rows.window.own(self.slots[field.item])
        if not position.ndim:
            return self._taken(field.field, rows.window.own(items[:, int(position)]))
        each_row = np.arange(self.size) if rows.window.rows is None else rows.window.rows
        return self._taken(field.field, items[each_row, np.fmax(position, 0).astype(np.intp)])

    def _taken(self, slot: core.Slot, given: Value) -> Value:
        """A value that the game set, as its type says."""
        if slot.type is ir.FLOAT:
            return np.asarray(given, np.float32, order="C")
        if isinstance(slot.type, ir.EnumType):
            known = _among(given, list(self.plan.program.enums[slot.type].values()))
            return given if known.all() else np.where(known, given, np.nan)
        return given


def truth(condition: Value) -> Value:
    """A condition that is known, as bools."""
    return condition.astype(_BOOL, copy=False)


def _among(value: Value, numbers: list[float]) -> Value:
    if len(numbers) > 16:
        return np.isin(value, np.array(numbers, np.float64))
    return reduce(np.logical_or, [value == _beside(value, number) for number in numbers])


def _beside(column: Value, number: float) -> Value:
    """A number to compare with. It takes the column's own type where that loses nothing, to spare a cast."""
    if column.dtype == _FLOAT32:
        if abs(number) < 2**24 and float(np.float32(number)) == number:
            return number
    elif column.dtype.kind in "iu" and isinstance(number, int):
        return number
    return np.float64(number)
