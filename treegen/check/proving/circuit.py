"""Conditions as `and` gates over comparisons. Equal conditions are one node, so nothing is inlined.

A literal is a node's position, or minus that for its negation.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from treegen.batch.floats import last_to_round_to
from treegen.check.proving.terms import INF, ONLY_UNKNOWN, Term, Terms

TRUE, FALSE = 1, -1
_MOST_VALUES_LISTED = 64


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
        self._positions: dict[Node, int] = {}
        self._limited: dict[tuple[Term, float], int] = {}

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

    def select(self, options: Iterable[tuple[int, Term]]) -> Term:
        return self.selection(option for option in options if option[0] != FALSE)

    def either(self, condition: int, then: Term, otherwise: Term) -> Term:
        return self.select(((condition, then), (-condition, otherwise)))

    def unknown(self, term: Term) -> int:
        if not term.bounds.unknown or term.bounds == ONLY_UNKNOWN:
            return TRUE if term.bounds.unknown else FALSE
        if term.op == "round":
            return self.unknown(term.operands[0])
        if term.op == "select":
            return self.any(map(self.both, term.guards, map(self.unknown, term.operands)))
        return self._literal(Unknown(term), term.op == "variable")

    def at_most(self, term: Term, limit: float) -> int:
        if (term, limit) not in self._limited:
            self._limited[term, limit] = self._at_most(term, term.at_most(limit))
        return self._limited[term, limit]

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
        varying = left is not right and "constant" not in (left.op, right.op)
        if varying and left.whole and right.whole and high - low < _MOST_VALUES_LISTED:
            values = range(int(low), int(high) + 1)
            return self.any(self.both(self.among(left, [n]), self.among(right, [n])) for n in values)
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

    def _known(self, left: Term, right: Term) -> int:
        return self.both(-self.unknown(left), -self.unknown(right))

    def _at_most(self, term: Term, limit: float) -> int:
        if limit < term.bounds.low:
            return FALSE
        if limit >= term.bounds.high:
            return -self.unknown(term)
        if term.op == "round":
            return self.at_most(term.operands[0], last_to_round_to(limit))
        if term.op == "select":
            return self.any(map(self.both, term.guards, [self.at_most(t, limit) for t in term.operands]))
        return self._literal(AtMost(term, limit), term.op == "variable")

    def _literal(self, node: Node, plain: bool) -> int:
        position = self._positions.setdefault(node, len(self.nodes))
        if position == len(self.nodes):
            self.nodes.append(node)
            self.plain.append(plain)
        return position
