"""Evaluates expressions over columns, to the numeric model in docs/language.md."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch.memory import Memory, blank
from treegen.ir.numbers import INT_MAX, INT_MIN

Columns = Mapping[str, Array]
Value = Any  # an array with an entry for each of the rows, or one numpy scalar that stands for them all

_BOOL, _FLOAT32 = np.dtype(np.bool_), np.dtype(np.float32)
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    # Spelled out, since numpy leaves it open which of 0.0 and -0.0 is the smaller.
    "min": lambda left, right: np.where((right < left) | np.isnan(right), right, left),
    "max": lambda left, right: np.where((right > left) | np.isnan(right), right, left),
}


class Frame:
    """What expressions see during one decision of each row. Time has already been added to the memory."""

    def __init__(self, brain: ir.Brain, columns: Columns, size: int, memory: Memory | None = None) -> None:
        self.brain = brain
        self.size = size
        self._columns = columns
        self._memory = memory
        self._named: dict[str, Value] = {}
        self._whole: Frame | None = None
        self.rows: Array | None = None  # positions in the whole frame, for a narrowed one

    def narrowed(self, rows: Array) -> "Frame":
        """The same view of fewer rows, which are positions in the whole frame."""
        part = Frame(self.brain, self._columns, len(rows), self._memory)
        part._whole, part.rows = self._whole or self, rows
        return part

    def evaluate(self, expr: ir.Expr) -> Array:
        """An expression's value in each row, as it would be compared: 64-bit floats, with NaN for unknown."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self.rounded(expr), self.size).astype(np.float64)

    def holds(self, condition: ir.Expr) -> Value:
        value = self._exact(condition)
        return value if value.dtype == _BOOL else value == 1

    def rounded(self, expr: ir.Expr) -> Value:
        value = self._exact(expr)
        return value if value.dtype == _FLOAT32 or expr.type is not ir.FLOAT else value.astype(np.float32)

    def passed(self, expr: ir.Expr, type: ir.Type) -> Value:
        """An expression as an argument or a result. Only a float can carry an unknown out of a brain."""
        if type is ir.BOOL:
            return self.holds(expr)
        value = self._wide(expr)
        if type is ir.FLOAT:
            return value.astype(np.float32)
        # Adding 0.0 turns -0.0, which no int has, into 0.
        return np.where(np.isnan(value), blank(self.brain, type), np.clip(value, INT_MIN, INT_MAX)) + 0.0

    def _wide(self, expr: ir.Expr) -> Value:
        return self._exact(expr).astype(np.float64, copy=False)

    def _exact(self, expr: ir.Expr) -> Value:
        match expr:
            case ir.Ref():
                return self._named[expr.name] if expr.name in self._named else self._load(expr.name)
            case ir.Compare():
                op, first, right = expr.op, self.rounded(expr.left), expr.right
                if isinstance(right, ir.Literal):
                    return _COMPARISONS[op](first, _constant(self.brain.number_of(right), first))
                return _COMPARISONS[op](first, self.rounded(right))
            case ir.Literal():
                return np.float64(self.brain.number_of(expr))
            case ir.Logic(joiner, operands):
                join = np.logical_and if joiner == "and" else np.logical_or
                result = self.holds(operands[0])
                for operand in operands[1:]:
                    result = join(result, self.holds(operand))
                return result
            case ir.Not(operand):
                return ~self.holds(operand)
            case ir.In(operand, options):
                return _among(self.rounded(operand), [self.brain.number_of(each) for each in options])
            case ir.IsUnknown(operand):
                return np.isnan(self._exact(operand))
            case ir.Arithmetic(sign, left, right) | ir.Apply(sign, (left, right)):
                return _OPERATORS[sign](self._wide(left), self._wide(right))
            case ir.Apply("clamp", (value, low, high)):
                return self._exact(ir.Apply("min", (ir.Apply("max", (value, low)), high)))
            case ir.Negate(operand) | ir.Apply("abs", (operand,)):
                return (np.abs if isinstance(expr, ir.Apply) else np.negative)(self._wide(operand))
        return self._remembered(expr)

    def _remembered(self, expr: ir.Current | ir.Timer) -> Value:
        memory = self._memory
        assert memory is not None
        if isinstance(expr, ir.Timer):
            return self.own(memory.elapsed if expr.action is None else memory.since[expr.action])
        numbers = np.array([*self.brain.numbers[ir.ACTION].values(), np.nan])
        return numbers[self.own(memory.current)]

    def own(self, value: Value) -> Value:
        """This frame's share of a value of the whole frame."""
        if self.rows is None or value.ndim == 0:
            return value
        # `take` is the quicker, but it would first copy the whole of a strided column.
        return value.take(self.rows) if value.flags.c_contiguous else value[self.rows]

    def _load(self, name: str) -> Value:
        declared = self.brain.values[name]
        if isinstance(declared, ir.Let):
            whole = self._whole or self
            whole._load_let(declared)
            value = self.own(whole._named[name])
        elif isinstance(declared, ir.Param) and name not in self._columns:
            value = self.rounded(declared.default)
        else:
            value = self.own(self._columns[name])
            if declared.type is ir.FLOAT:
                value = np.ascontiguousarray(value, np.float32)
            elif isinstance(declared.type, ir.EnumType):
                known = _among(value, list(self.brain.numbers[declared.type].values()))
                value = value if known.all() else np.where(known, value, np.nan)
        self._named[name] = value
        return value

    def _load_let(self, wanted: ir.Let) -> None:
        # A stack of our own, since lets may build on each other thousands deep.
        pending = [wanted]
        while pending:
            let = pending[-1]
            if let.name in self._named:
                pending.pop()
                continue
            used = (
                self.brain.values[each.name]
                for each in ir.subexpressions(let.value)
                if isinstance(each, ir.Ref)
            )
            if missing := [
                each for each in used if isinstance(each, ir.Let) and each.name not in self._named
            ]:
                pending += missing
            else:
                self._named[let.name] = (self.holds if let.type is ir.BOOL else self.rounded)(let.value)


def _among(value: Value, numbers: list[float]) -> Value:
    if len(numbers) > 16:
        return np.isin(value, np.array(numbers, np.float64))
    found = value == _constant(numbers[0], value)
    for number in numbers[1:]:
        found = found | (value == _constant(number, value))
    return found


def _constant(number: float, column: Value) -> Value:
    """A number to compare with. It takes the column's own type where that loses nothing, to spare a cast."""
    if column.dtype == _FLOAT32:
        if isinstance(number, float) or abs(number) <= 2**24:
            return number
    elif column.dtype.kind in "iu" and isinstance(number, int):
        return number
    return np.float64(number)
