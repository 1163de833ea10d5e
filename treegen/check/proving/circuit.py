"""Conditions as `and` gates over comparisons. Equal conditions are one node, so nothing is inlined.

A literal is a node's position, or minus that for its negation. A comparison with a constant is pushed down
to the variables where that is exact: `min(x + 1, 9) <= 3` is `x <= 2`. So counters need no arithmetic.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from treegen.check.proving.terms import INF, ONLY_UNKNOWN, UNDERSTOOD, Term, Terms, bounds_of, computed
from treegen.ir.numbers import last_rounding_to

TRUE, FALSE = 1, -1
_MOST_VALUES_LISTED = 64
_MOST_DEPTH_PUSHED, _MOST_PUSHES = 140, 5000  # for one comparison: Python's stack, and paths that double
_MONOTONIC = ("+", "*", "/", "negate", "floor", "sqrt", "floor_divide")  # in one operand
_DOUBLE, _BITS = struct.Struct("<d"), struct.Struct("<Q")

Options = list[tuple[int, Term]]  # a value where each literal holds; no two hold together


class AtMost(NamedTuple):
    term: Term
    limit: float


class Less(NamedTuple):
    left: Term
    right: Term


class Unknown(NamedTuple):
    term: Term


Atom = AtMost | Less | Unknown
Node = Atom | frozenset[int]


class Circuit(Terms):
    def __init__(self) -> None:
        super().__init__()
        self.nodes: list[Node] = [frozenset(), frozenset()]
        self.plain = [True, True]  # for each node: whether it only compares variables with constants
        self.limits: dict[Term, set[float]] = defaultdict(set)  # that each term is compared with
        self._positions: dict[Node, int] = {}
        self._limited: dict[tuple[Term, float], int] = {}
        self._equal: dict[tuple[Term, Term], int] = {}
        self._unknown: dict[Term, int] = {}
        self._pushes = 0

    def all(self, literals: Iterable[int]) -> int:
        inputs = frozenset(literals)
        if TRUE in inputs:
            inputs -= {TRUE}
        if len(inputs) < 2:
            return next(iter(inputs), TRUE)
        plain = True
        for literal in inputs:
            if literal == FALSE or -literal in inputs:
                return FALSE
            plain = plain and self.plain[abs(literal)]
        return self._literal(inputs, plain)

    def any(self, literals: Iterable[int]) -> int:
        return -self.all([-literal for literal in literals])

    def both(self, *literals: int) -> int:
        return self.all(literals)

    def unlike(self, first: int, second: int) -> int:
        return self.any((self.both(first, -second), self.both(-first, second)))

    def by_term(self, options: Iterable[tuple[int, Term]]) -> dict[Term, int]:
        literals = defaultdict(list)
        for literal, term in options:
            if literal != FALSE:
                literals[term].append(literal)
        return {term: self.any(each) for term, each in literals.items()}

    def select(self, options: Options, otherwise: Term) -> Term:
        others = {term: literal for term, literal in self.by_term(options).items() if term is not otherwise}
        rest = -self.any(others.values())
        return self.selection(others if rest == FALSE else others | {otherwise: rest})

    def either(self, condition: int, then: Term, otherwise: Term) -> Term:
        if then.op == "select" and then.operands[1:] == (otherwise,):
            condition, then = self.both(condition, then.guards[0]), then.operands[0]
        return self.select([(condition, then)], otherwise)

    def unknown(self, term: Term) -> int:
        return self._unknown[term]

    def at_most(self, term: Term, limit: float) -> int:
        self._pushes = 0
        return self._at_most(term, limit)

    def less(self, left: Term, right: Term) -> int:
        if left is right or left.bounds.low >= right.bounds.high:
            return FALSE
        if right.op == "constant":
            return self.at_most(left, math.nextafter(right.value, -INF))
        if left.op == "constant":
            return self.both(-self.at_most(right, left.value), -self.unknown(right))
        if left.bounds.high < right.bounds.low:
            return self._known(left, right)
        implied = [self._known(left, right), self._literal(Less(left, right), False)]
        if left.single and right.single:
            # Rounding keeps order. That is no news to bits, but reals cannot tell.
            exact = [term.operands[0] if term.op == "round" else term for term in (left, right)]
            implied.append(self._literal(Less(*exact), False))
        return self.all(implied)

    def not_more(self, left: Term, right: Term) -> int:
        if right.op == "constant" and not right.bounds.unknown:
            return self.at_most(left, right.value)
        return self.both(-self.less(right, left), self._known(left, right))

    def equal(self, left: Term, right: Term) -> int:
        low, high = max(left.bounds.low, right.bounds.low), min(left.bounds.high, right.bounds.high)
        if low > high:
            return FALSE
        if left.op == "select" and right.op == "constant" and left.depth < _MOST_DEPTH_PUSHED:
            if (left, right) not in self._equal:
                matches = list(map(partial(self.equal, right=right), left.operands))
                self._equal[left, right] = self.any(map(self.both, left.guards, matches))
            return self._equal[left, right]
        varying = left is not right and "constant" not in (left.op, right.op)
        if varying and left.whole and right.whole and high - low < _MOST_VALUES_LISTED:
            values = range(int(low), int(high) + 1)
            return self.any(self.both(self.among(left, [n]), self.among(right, [n])) for n in values)
        if varying and right.depth == 1 and right.op == "select":
            return self.any(map(self.both, right.guards, map(partial(self.equal, left), right.operands)))
        return self.both(self.not_more(left, right), self.not_more(right, left))

    def among(self, term: Term, values: Iterable[float]) -> int:
        return self.any(self.equal(term, self.constant(value)) for value in values)

    def clash(self, literals: Iterable[int]) -> tuple[int, int] | None:
        """Two of the literals that put one term both under a limit and over a higher one, if any do."""
        under: dict[Term, tuple[float, int]] = {}
        over: dict[Term, tuple[float, int]] = {}
        for literal in literals:
            node = self.nodes[abs(literal)]
            for part in node if isinstance(node, frozenset) and literal > 0 else (literal,):
                if isinstance(atom := self.nodes[abs(part)], AtMost):
                    ends, end = (under, atom.limit) if part > 0 else (over, -atom.limit)
                    ends[atom.term] = min(ends.get(atom.term, (end, literal)), (end, literal))
                    if (
                        atom.term in under
                        and atom.term in over
                        and under[atom.term][0] <= -over[atom.term][0]
                    ):
                        return under[atom.term][1], over[atom.term][1]
        return None

    def _add(self, key: object, term: Term) -> Term:
        term = super()._add(key, term)
        if term not in self._unknown:
            self._unknown[term] = self._when_unknown(term)
        return term

    def _when_unknown(self, term: Term) -> int:
        operands = term.operands
        if not term.bounds.unknown or term.bounds == ONLY_UNKNOWN:
            return TRUE if term.bounds.unknown else FALSE
        if term.op == "select":
            return self.any(map(self.both, term.guards, map(self.unknown, operands)))
        if term.op not in UNDERSTOOD:
            return self._literal(Unknown(term), term.op == "variable")
        if not bounds_of(term.op, operands).unknown:
            made = FALSE
        elif term.op == "sqrt":
            made = self.less(operands[0], self.constant(0))
        elif term.op in ("floor_divide", "modulo"):
            made = self.among(operands[1], [0])
        else:
            made = self._literal(Unknown(term), False)
        return self.any((made, -self._known(*operands)))

    def _known(self, *terms: Term) -> int:
        return self.all([-self._unknown[term] for term in terms])

    def _at_most(self, term: Term, limit: float) -> int:
        if (term, limit) not in self._limited:
            self._limited[term, limit] = self._pushed(term, term.at_most(limit))
        return self._limited[term, limit]

    def _pushed(self, term: Term, limit: float) -> int:
        if limit < term.bounds.low:
            return FALSE
        if limit >= term.bounds.high:
            return -self.unknown(term)
        op, operands, under = term.op, term.operands, partial(self._at_most, limit=limit)
        if op == "round":
            return self._at_most(operands[0], last_rounding_to(limit, 1))
        self._pushes += 1
        implied = []
        if operands and term.depth < _MOST_DEPTH_PUSHED and self._pushes < _MOST_PUSHES:
            if op == "select":
                return self.any(list(map(self.both, term.guards, map(under, operands))))
            if op in ("min", "max"):
                join = self.any if op == "min" else self.all
                return self.both(join(list(map(under, operands))), self._known(term))
            if op == "abs":
                return self.both(
                    under(operands[0]), -self._at_most(operands[0], math.nextafter(-limit, -INF))
                )
            if inverse := _inverse(term, limit):
                operand, last, sign = inverse
                return self.both(sign * self._at_most(operand, last), self._known(term))
            if op == "+" and min(each.bounds.low for each in operands) >= 0:  # time only raises a timer
                implied = list(map(under, operands))
        self.limits[term].add(limit)
        return self.all([self._literal(AtMost(term, limit), op == "variable"), *implied])

    def _literal(self, node: Node, plain: bool) -> int:
        position = self._positions.setdefault(node, len(self.nodes))
        if position == len(self.nodes):
            self.nodes.append(node)
            self.plain.append(plain)
        return position


def _inverse(term: Term, limit: float) -> tuple[Term, float, int] | None:
    """For a term that rises (1) or falls (-1) with one operand: where that takes it across a limit."""
    varying = [each for each in term.operands if each.op != "constant"]
    if term.op not in _MONOTONIC or len(varying) != 1:
        return None
    [operand], constants = varying, [each.value for each in term.operands if each.op == "constant"]
    low, high, _ = operand.bounds
    if term.op in ("/", "floor_divide") and operand is term.operands[1] and low <= 0 <= high:
        return None
    if not all(0 < abs(value) < INF for value in constants) and (term.op, constants) != ("+", [0]):
        return None

    def is_under(value: float) -> bool:
        values = [value if each is operand else each.value for each in term.operands]
        return computed(term.op, *values) <= limit

    low = max(low, 0.0) if term.op == "sqrt" else low
    rises = is_under(low)
    if is_under(high) == rises:
        return None
    if operand.is_exact_int:
        last = float(_last(int(low), int(high), lambda number: is_under(float(number)) == rises))
    else:
        last = _at(_last(_place(low), _place(high), lambda place: is_under(_at(place)) == rises))
    return operand, last, 1 if rises else -1


def _last(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """It holds of `low` and not of `high`, which may be too far apart for `bisect`."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def _place(value: float) -> int:
    """Neighbouring 64-bit floats are one place apart."""
    return int(_BITS.unpack(_DOUBLE.pack(abs(value)))[0]) * (1 if value > 0 else -1)


def _at(place: int) -> float:
    return math.copysign(_DOUBLE.unpack(_BITS.pack(abs(place)))[0], place)
