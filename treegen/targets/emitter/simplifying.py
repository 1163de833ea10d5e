"""Drops the tests for unknown that a target's types make needless, and turns conditions the plain way."""

import math
from typing import assert_never

from treegen import core, ir
from treegen.core.building import FALSE, INFINITY, TRUE, number

_OPPOSITE: dict[str, core.Comparison] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
# These give a finite number whenever they are given 32-bit ints, however deeply they are nested.
_NEVER_OVERFLOW = ("+", "-", "negate", "abs", "min", "max", "clamp")


class Simplifier:
    def __init__(self, is_typed: bool) -> None:
        self.is_typed = is_typed  # an int or a bool that is declared without `?` cannot hold an unknown

    def simplified(self, expr: core.Expr) -> core.Expr:
        match expr:
            case core.Load() | core.Constant() | core.Field() | core.Among():
                return expr
            case core.Compare(op, left, right):
                first, second = self.simplified(left), self.simplified(right)
                if first.type is ir.BOOL and second in (TRUE, FALSE) and not self.may_be_unknown(first):
                    return first if second == TRUE else negated(first)
                return _of_timer(
                    expr if first is left and second is right else core.Compare(op, first, second)
                )
            case core.Not(operand):
                return negated(self.simplified(operand))
            case core.IsUnknown(operand):
                return core.IsUnknown(self.simplified(operand)) if self.may_be_unknown(operand) else FALSE
            case core.Logic(op, operands):
                neutral = TRUE if op == "and" else FALSE
                kept = tuple([each for each in map(self.simplified, operands) if each != neutral])
                return _or_unknown(core.Logic(op, kept)) if len(kept) > 1 else kept[0] if kept else neutral
            case core.Select(condition, then, otherwise, type):
                condition, then, otherwise = map(self.simplified, (condition, then, otherwise))
                if condition == FALSE and otherwise.type == type:
                    return otherwise
                return core.Select(condition, then, otherwise, type)
            case core.Saturate(operand) if (
                operand.type is ir.INT and not self.may_be_unknown(operand) and self.is_typed
            ):
                return operand
            case core.Apply() | core.Call() | core.Round() | core.Saturate():
                return core.with_operands(expr, list(map(self.simplified, core.operands(expr))))
            case _:
                assert_never(expr)

    def may_be_unknown(self, expr: core.Expr) -> bool:
        match expr:
            case core.Constant(value):
                return value is None
            case core.Load(slot) | core.Field(_, slot):
                if slot.type is not ir.INT and slot.type is not ir.BOOL:
                    return True
                return slot.optional or (slot.home in ("input", "field") and not self.is_typed)
            case core.Apply():
                return not self._is_finite(expr)
            case core.Round(operand):
                return self.may_be_unknown(operand)
            case core.Select(_, then, otherwise):
                return self.may_be_unknown(then) or self.may_be_unknown(otherwise)
            case core.Call():
                return expr.type is not ir.BOOL
            case (
                core.Saturate() | core.Compare() | core.Among() | core.IsUnknown() | core.Not() | core.Logic()
            ):
                return False
            case _:
                assert_never(expr)

    def _is_finite(self, expr: core.Expr) -> bool:
        if isinstance(expr, core.Apply):
            return expr.op in _NEVER_OVERFLOW and all(map(self._is_finite, expr.arguments))
        if isinstance(expr, core.Constant):
            return expr.value is not None and math.isfinite(float(expr.value))
        return expr.type is ir.INT and not self.may_be_unknown(expr)


def negated(condition: core.Expr) -> core.Expr:
    if isinstance(condition, core.Constant):
        return FALSE if condition.value else TRUE
    return condition.operand if isinstance(condition, core.Not) else core.Not(condition)


def _of_timer(compare: core.Compare) -> core.Expr:
    """A timer that has not started is infinite, so a finite bound needs to be tested only once it has."""
    match compare.left, number(compare.right):
        case core.Round(core.Select(core.IsUnknown(timer) as never, then, same)), float(bound):
            if then == INFINITY and same == timer and math.isfinite(bound):
                test = core.Compare(compare.op, core.Round(timer), compare.right)
                return (
                    core.Logic("or", (never, test))
                    if ">" in compare.op
                    else core.Logic("and", (core.Not(never), test))
                )
    return compare


def _or_unknown(logic: core.Logic) -> core.Expr:
    """`x <= 5 or x is unknown`, common in learned trees, is `not x > 5`."""
    match logic:
        case core.Logic("or", (core.Compare(op, value, core.Constant() as bound), core.IsUnknown(same))):
            if op in _OPPOSITE and value == same:
                return core.Not(core.Compare(_OPPOSITE[op], value, bound))
    return logic
