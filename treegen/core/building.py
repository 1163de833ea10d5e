"""Shorthands for making core nodes."""

import math

from treegen import ir
from treegen.core import nodes as core
from treegen.core.nodes import DOUBLE, Constant, Expr
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32

TRUE, FALSE = Constant(True, ir.BOOL), Constant(False, ir.BOOL)
ZERO, ONE, INFINITY = Constant(0.0, DOUBLE), Constant(1.0, DOUBLE), Constant(math.inf, DOUBLE)


def constant(literal: ir.Literal) -> Constant:
    if literal.type is ir.BOOL:
        return TRUE if literal.value else FALSE
    if literal.type is ir.INT and not INT_MIN <= int(literal.value) <= INT_MAX:
        return Constant(float(literal.value), DOUBLE)
    return Constant(float(literal.value) if literal.type is ir.FLOAT else literal.value, literal.type)


def number(expr: Expr) -> float | None:
    """The value of an expression that is a constant number."""
    if isinstance(expr, Constant) and expr.type in core.NUMBERS and expr.value is not None:
        return float(expr.value)
    return None


def rounded(expr: Expr) -> Expr:
    if expr.type is ir.FLOAT:
        return expr
    value = number(expr)
    return core.Round(expr) if value is None else Constant(to_float32(value), ir.FLOAT)


def saturated(expr: Expr) -> Expr:
    value = number(expr)
    return core.Saturate(expr) if value is None else Constant(int(min(max(value, INT_MIN), INT_MAX)), ir.INT)


def apply(op: str, *arguments: Expr) -> Expr:
    return core.Apply(op, arguments)


def is_known(expr: Expr) -> Expr:
    return core.Not(core.IsUnknown(expr))


def all_of(*conditions: Expr | None) -> Expr:
    present = tuple([each for each in conditions if each is not None])
    return core.Logic("and", present) if len(present) > 1 else present[0] if present else TRUE


def any_of(*conditions: Expr | None) -> Expr:
    present = tuple([each for each in conditions if each is not None])
    return core.Logic("or", present) if len(present) > 1 else present[0] if present else FALSE


def when(condition: Expr | None, *body: core.Statement) -> list[core.Statement]:
    return list(body) if condition is None else [core.If((core.Case(condition, body),))]


def either(condition: Expr, then: list[core.Statement], otherwise: list[core.Statement]) -> core.If:
    return core.If((core.Case(condition, tuple(then)), core.Case(None, tuple(otherwise))))


def increase(slot: core.Slot, by: Expr) -> core.Assign:
    return core.Assign(slot, apply("+", core.Load(slot), by))
