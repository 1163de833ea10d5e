"""Numbers that depend on inputs. Equal terms are one object, and each knows bounds on its value."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from treegen import ir
from treegen.ir.numbers import LARGEST_EXACT_INT, next_float32, to_float32

INF = math.inf

_ARITHMETIC: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else a * math.copysign(INF, b),
    "negate": operator.neg,
    "round": to_float32,
    "floor_divide": lambda a, b: a // b + 0.0 if b else math.nan,  # these two only meet exact ints
    "modulo": lambda a, b: a - (a // b + 0.0) * b if b else math.nan,
}
# Any other function may give anything at all, so a new one cannot make a proof wrong.
UNDERSTOOD = {*_ARITHMETIC, "abs", "min", "max", "floor", "sqrt"}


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


ONLY_UNKNOWN, ANYTHING = Bounds(INF, -INF, True), Bounds(-INF, INF, True)


@dataclass(eq=False, slots=True)
class Term:
    """A 64-bit float. NaN is unknown."""

    op: str  # "variable", "constant", "select", "round" or the `op` of a `core.Apply`
    operands: tuple[Term, ...]
    bounds: Bounds
    whole: bool = False  # it never has a fraction
    single: bool = False  # a 32-bit float holds it exactly
    plus_zero: bool = False  # it is never -0
    guards: tuple[int, ...] = ()  # for "select": the literal that picks each operand
    index: int = 0
    depth: int = 0

    @property
    def value(self) -> float:
        """A constant's value."""
        return math.nan if self.bounds.unknown else self.bounds.low

    @property
    def is_exact_int(self) -> bool:
        return self.whole and self.bounds.magnitude < LARGEST_EXACT_INT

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
        self.terms: dict[object, Term] = {}

    def variable(self, bounds: Bounds, *, whole: bool = False, single: bool = False) -> Term:
        return self._add(object(), Term("variable", (), bounds, whole, single, plus_zero=whole))

    def constant(self, value: float) -> Term:
        value = float(value)
        key = value.hex()  # which tells 0.0 from -0.0
        if key in self.terms:
            return self.terms[key]
        bounds = ONLY_UNKNOWN if math.isnan(value) else Bounds(value, value)
        whole, single = value.is_integer() or not math.isfinite(value), not abs(to_float32(value) - value) > 0
        return self._add(key, Term("constant", (), bounds, whole, single, key != (-0.0).hex()))

    def apply(self, op: str, *operands: Term) -> Term:
        if op == "round" and operands[0].single:
            return operands[0]
        if op in ("+", "*"):
            operands = tuple(sorted(operands, key=lambda term: term.index))
        if (op, operands) in self.terms:
            return self.terms[op, operands]
        if all(term.op == "constant" for term in operands):
            return self.constant(computed(op, *(term.value for term in operands)))
        if op not in UNDERSTOOD:
            return self._add((op, operands), Term(op, operands, ANYTHING))
        if any(term.bounds == ONLY_UNKNOWN for term in operands):
            return self.constant(math.nan)
        low, high, makes_unknown = bounds_of(op, operands)
        if low > high:
            return self.constant(math.nan)
        bounds = Bounds(low, high, makes_unknown or any(term.bounds.unknown for term in operands))
        whole = op == "floor" or (op not in ("/", "sqrt") and all(term.whole for term in operands))
        keeps_an_operand = op in ("negate", "abs", "min", "max")
        single = op == "round" or (keeps_an_operand and all(term.single for term in operands))
        plus = [term.plus_zero for term in operands]
        plus_zero = op in ("abs", "floor") or (any(plus) if op == "+" else op in ("min", "max") and all(plus))
        return self._add((op, operands), Term(op, operands, bounds, whole, single, plus_zero))

    def selection(self, options: Mapping[Term, int]) -> Term:
        """The term whose literal holds. Exactly one must."""
        terms, guards = tuple(options), tuple(options.values())
        if len(terms) == 1:
            return terms[0]
        lows, highs, unknowns = zip(*(term.bounds for term in terms), strict=True)
        kinds = zip(*((term.whole, term.single, term.plus_zero) for term in terms), strict=True)
        whole, single, plus_zero = map(all, kinds)
        bounds = Bounds(min(lows), max(highs), any(unknowns))
        return self._add((guards, terms), Term("select", terms, bounds, whole, single, plus_zero, guards))

    def _add(self, key: object, term: Term) -> Term:
        if self.terms.setdefault(key, term) is term:
            term.index = len(self.terms)
            term.depth = max([operand.depth + 1 for operand in term.operands], default=0)
            term.single |= term.whole and term.bounds.magnitude <= 2**24
        return self.terms[key]


def computed(op: str, *values: float) -> float:
    return (_ARITHMETIC.get(op) or ir.FUNCTIONS[op].compute)(*values)


def bounds_of(op: str, operands: tuple[Term, ...]) -> Bounds:
    """Of an operation on known operands. Rounding keeps order, so the corners bound all other results."""
    first, second = operands[0].bounds, operands[-1].bounds
    if op == "abs":
        return Bounds(max(first.low, -first.high, 0.0), first.magnitude)
    if op == "sqrt":
        high = math.sqrt(first.high) if first.high >= 0 else -INF
        return Bounds(math.sqrt(max(first.low, 0.0)), high, first.low < 0)
    if op == "modulo":
        return Bounds(min(second.low + 1, 0.0), max(second.high - 1, 0.0), second.has(0))
    if op == "floor_divide" and second.has(0):
        return Bounds(-first.magnitude, first.magnitude, True)
    if op == "/" and second.has(0):  # a zero may have either sign
        return Bounds(-INF, INF, first.has(0) or first.magnitude == second.magnitude == INF)
    corners = [computed(op, *corner) for corner in product(*(term.bounds[:2] for term in operands))]
    if any(map(math.isnan, corners)):
        return ANYTHING
    zero_by_infinity = any(a.has(0) and b.magnitude == INF for a, b in ((first, second), (second, first)))
    return Bounds(min(corners), max(corners), op == "*" and zero_by_infinity)
