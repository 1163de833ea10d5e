"""Numbers that depend on inputs. Equal terms are one object, and each knows bounds on its value."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treegen.ir.numbers import next_float32, to_float32

INF = math.inf


class Bounds(NamedTuple):
    """The known values, ends included. `low > high` leaves only unknown."""

    low: float
    high: float
    unknown: bool = False

    def has(self, value: float) -> bool:
        return self.low <= value <= self.high

    @property
    def magnitude(self) -> float:
        return max(abs(self.low), abs(self.high))


ONLY_UNKNOWN = Bounds(INF, -INF, True)


@dataclass(eq=False, slots=True)
class Term:
    """A 64-bit float. NaN is unknown."""

    index: int
    op: str  # "variable", "constant", "select", "round", "neg", "abs" or an `ir.Operator`
    operands: tuple[Term, ...]
    bounds: Bounds
    whole: bool  # it never has a fraction
    single: bool  # a 32-bit float holds it exactly
    guards: tuple[int, ...] = ()  # for "select": the literal that picks each operand

    @property
    def value(self) -> float:
        """A constant's value."""
        return math.nan if self.bounds.unknown else self.bounds.low

    def at_most(self, limit: float) -> float:
        """The largest value of this term's kind that does not pass a limit."""
        if self.whole and math.isfinite(limit):
            limit = float(math.floor(limit))
        if self.single:
            nearest = to_float32(limit)
            return nearest if nearest <= limit else next_float32(nearest, -INF)
        return limit

    def above(self, limit: float) -> float:
        """No value of this term's kind lies between `limit` and this."""
        return -self.at_most(math.nextafter(-limit, -INF)) + 0.0


class Terms:
    def __init__(self) -> None:
        self._made: dict[object, Term] = {}

    def variable(self, bounds: Bounds, *, whole: bool = False, single: bool = False) -> Term:
        return self._add(object(), "variable", (), bounds, whole, single)

    def constant(self, value: float) -> Term:
        value = float(value)
        key = value.hex()  # which tells 0.0 from -0.0
        if key in self._made:
            return self._made[key]
        bounds = ONLY_UNKNOWN if math.isnan(value) else Bounds(value, value)
        return self._add(key, "constant", (), bounds, value.is_integer(), to_float32(value) == value)

    def rounded(self, term: Term) -> Term:
        if term.single:
            return term
        if term.op == "constant":
            return self.constant(to_float32(term.value))
        low, high, unknown = term.bounds
        bounds = Bounds(to_float32(low), to_float32(high), unknown)
        return self._add(("round", term), "round", (term,), bounds, term.whole, True)

    def unary(self, op: str, term: Term) -> Term:
        if term.op == "constant":
            return self.constant(abs(term.value) if op == "abs" else -term.value)
        low, high, unknown = term.bounds
        ends = (max(low, -high, 0.0), term.bounds.magnitude) if op == "abs" else (-high, -low)
        return self._add((op, term), op, (term,), Bounds(*ends, unknown), term.whole, term.single)

    def binary(self, op: str, left: Term, right: Term) -> Term:
        if ONLY_UNKNOWN in (left.bounds, right.bounds):
            return self.constant(math.nan)
        if left.op == right.op == "constant":
            return self.constant(_computed(op, left.value, right.value))
        if op == "-":
            op, right = "+", self.unary("neg", right)
        if op in "+*" and right.index < left.index:
            left, right = right, left
        whole = op != "/" and left.whole and right.whole
        single = op in ("min", "max") and left.single and right.single
        return self._add((op, left, right), op, (left, right), _bounds(op, left, right), whole, single)

    def selection(self, options: Iterable[tuple[int, Term]]) -> Term:
        """The term whose literal holds. Exactly one must."""
        guards, terms = zip(*options, strict=True)
        if len(set(terms)) == 1:
            only: Term = terms[0]
            return only
        lows, highs, unknowns = zip(*(term.bounds for term in terms), strict=True)
        bounds = Bounds(min(lows), max(highs), any(unknowns))
        whole = all(term.whole or term.bounds == ONLY_UNKNOWN for term in terms)
        selected = self._add((guards, terms), "select", terms, bounds, whole, all(t.single for t in terms))
        selected.guards = guards
        return selected

    def _add(
        self, key: object, op: str, operands: tuple[Term, ...], bounds: Bounds, whole: bool, single: bool
    ) -> Term:
        if key not in self._made:
            single = single or (whole and bounds.magnitude <= 2**24)
            self._made[key] = Term(len(self._made), op, operands, bounds, whole, single)
        return self._made[key]


def _computed(op: str, left: float, right: float) -> float:
    match op:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "min":
            return right if right < left else left
        case "max":
            return right if right > left else left
    with np.errstate(all="ignore"):
        return float(np.divide(left, right))


def _bounds(op: str, left: Term, right: Term) -> Bounds:
    """Rounding keeps order, so the results at the corners bound all the others."""
    first, second = left.bounds, right.bounds
    corners = [_computed(op, a, b) for a in first[:2] for b in second[:2]]
    unknown = first.unknown or second.unknown or any(map(math.isnan, corners))
    if op == "*":
        unknown |= (first.has(0) and second.magnitude == INF) or (second.has(0) and first.magnitude == INF)
    if op == "/" and second.has(0):  # a zero may have either sign
        return Bounds(-INF, INF, unknown or first.has(0) or first.magnitude == second.magnitude == INF)
    if any(map(math.isnan, corners)):
        return Bounds(-INF, INF, True)
    return Bounds(min(corners), max(corners), unknown)
