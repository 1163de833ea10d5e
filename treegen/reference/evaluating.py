"""The value of an expression, to the numeric model in docs/language.md."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, assert_never

from treegen import ir
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.reference.memory import Memory

Item = Mapping[str, float]
# A number for each input and param, and a sequence of items for each list. What is left out has its
# starting value, or is empty.
Values = Mapping[str, Any]


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _floor_divide(a: float, b: float) -> float:
    return ir.FUNCTIONS["floor"].compute(a / b) if b else math.nan


_OPERATORS: dict[ir.Operator, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "//": _floor_divide,
    "%": lambda a, b: a - _floor_divide(a, b) * b,
}
_COMPARISONS: dict[ir.Comparison, Callable[[float, float], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Moment:
    """All that stays the same through one decision. Time has already been added to the memory."""

    def __init__(self, brain: ir.Brain, values: Values, memory: Memory, dt: float) -> None:
        self.brain = brain
        self.values = values
        self.memory = memory
        self.dt = dt
        self.scope = Scope(self, {}, {})
        declared: tuple[ir.Input | ir.Param, ...] = (*brain.inputs, *brain.params)
        self.named = {each.name: self.taken(each, values) for each in declared}
        self.named |= {each.name: self.taken(each, memory.states) for each in brain.states}
        # In declared order, since lets may build on each other too deeply for recursion.
        for let in brain.lets:
            if not let.parameters:
                self.named[let.name] = self.scope.named(let.value)

    def taken(self, declared: ir.Input | ir.Param | ir.State, given: Values) -> float:
        """A value that the game set, as the rules see it."""
        if declared.name not in given:
            return self.brain.starting_value(declared)
        number = float(given[declared.name])
        if declared.type is ir.FLOAT:
            return to_float32(number)
        members = self.brain.numbers.get(declared.type)
        return number if members is None or number in members.values() else math.nan


@dataclass(slots=True)
class Scope:
    """A moment, with the items and parameters that have names at one place in the rules."""

    moment: Moment
    items: Mapping[str, tuple[str, int]]  # each one's list and position
    parameters: Mapping[str, float]

    def each(self, item: str, list: str) -> Iterator[Scope]:
        """A scope for each item of a list."""
        items: Sequence[Item] = self.moment.values.get(list, ())
        for position in range(len(items)):
            yield Scope(self.moment, {**self.items, item: (list, position)}, self.parameters)

    def holds(self, condition: ir.Expr | None) -> bool:
        if isinstance(condition, ir.Compare):
            return _COMPARISONS[condition.op](self.rounded(condition.left), self.rounded(condition.right))
        if isinstance(condition, ir.Logic):
            settling = condition.op == "or"
            for operand in condition.operands:
                if self.holds(operand) is settling:
                    return settling
            return not settling
        return condition is None or self.exact(condition) == 1

    def rounded(self, expr: ir.Expr) -> float:
        """An expression as it is compared. What has a name, and a literal, are rounded already."""
        if type(expr) is ir.Ref:
            return self.moment.named[expr.name]
        if type(expr) is ir.Literal and type(expr.value) is not str:
            return float(expr.value)
        value = self.exact(expr)
        return to_float32(value) if expr.type is ir.FLOAT else value

    def named(self, expr: ir.Expr) -> float:
        """An expression as a let gives it."""
        return float(self.holds(expr)) if expr.type is ir.BOOL else self.rounded(expr)

    def stored(self, expr: ir.Expr, type: ir.Type) -> float:
        """An expression rounded or saturated to a type. An unknown stays unknown."""
        value = self.exact(expr)
        if type is ir.INT and not math.isnan(value):
            return float(int(min(max(value, INT_MIN), INT_MAX)))
        return to_float32(value) if type is ir.FLOAT else value

    def exact(self, expr: ir.Expr) -> float:
        moment = self.moment
        brain, memory = moment.brain, moment.memory
        match expr:
            case ir.Ref():
                return moment.named[expr.name]
            case ir.Literal():
                return float(brain.number_of(expr))
            case ir.Compare() | ir.Logic():
                return float(self.holds(expr))
            case ir.Not():
                return float(not self.holds(expr.operand))
            case ir.In():
                return float(self.rounded(expr.operand) in map(brain.number_of, expr.options))
            case ir.IsUnknown():
                return float(math.isnan(self.exact(expr.operand)))
            case ir.Arithmetic():
                return _OPERATORS[expr.op](self.exact(expr.left), self.exact(expr.right))
            case ir.Negate():
                return -self.exact(expr.operand)
            case ir.Apply():
                function = ir.FUNCTIONS[expr.function]
                return function.compute(*map(self.rounded if function.rounds else self.exact, expr.arguments))
            case ir.Conditional():
                return self.exact(expr.then if self.holds(expr.condition) else expr.otherwise)
            case ir.Local():
                return self.parameters[expr.name]
            case ir.LetCall():
                return self._call(expr)
            case ir.Field():
                list, position = self.items[expr.item]
                field = next(each for each in brain.record_of[list].fields if each.name == expr.name)
                return moment.taken(field, moment.values[list][position])
            case ir.Index():
                return float(self.items[expr.item][1])
            case ir.Fold():
                return self._fold(expr)
            case ir.Current():
                return (
                    math.nan if memory.current is None else float(brain.action_named[memory.current].number)
                )
            case ir.Streak():
                return float(memory.streak)
            case ir.Dt():
                return moment.dt
            case ir.Timer():
                return memory.elapsed if expr.action is None else memory.since.get(expr, math.inf)
            case ir.Since():
                return 0.0 if self.holds(expr.condition) else memory.since.get(expr, math.inf)
            case _:
                assert_never(expr)

    def _call(self, call: ir.LetCall) -> float:
        let = self.moment.brain.values[call.name]
        assert isinstance(let, ir.Let)
        parameters = {}
        for declared, argument in zip(let.parameters, call.arguments, strict=True):
            value = self.exact(argument)
            parameters[declared.name] = to_float32(value) if declared.type is ir.FLOAT else value
        return Scope(self.moment, {}, parameters).named(let.value)

    def _fold(self, fold: ir.Fold) -> float:
        passing = [scope for scope in self.each(fold.item, fold.list) if scope.holds(fold.where)]
        if fold.value is None:
            return float(len(passing))
        values = [scope.exact(fold.value) for scope in passing]
        if fold.op == "sum":
            return reduce(operator.add, values, 0.0)  # `sum` would compensate for rounding
        return reduce(ir.FUNCTIONS[fold.op].compute, values) if values else math.nan
