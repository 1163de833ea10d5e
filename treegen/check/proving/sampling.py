"""Guesses values that lead to a place. A poor guess only costs time, since each is then run."""

import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from treegen.arrays import Array
from treegen.check.proving.circuit import AtMost, Circuit, Unknown
from treegen.check.proving.flow import Fact
from treegen.check.proving.smt import Box
from treegen.check.proving.terms import INF, ONLY_UNKNOWN, Bounds, Term

_MOST_GATES_FOLLOWED = 64
_TRIALS = 1024
_ROUGHLY: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "*": np.multiply,
    "/": np.divide,
    "min": np.minimum,
    "max": np.maximum,
    "negate": np.negative,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "round": np.positive,
}
_HUGE = 2.0**30  # an end past this is seldom where anything happens


class Sampler:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._pick = random.Random(0).choice
        self.random = np.random.default_rng(0)
        self._trials: dict[Term, Array] = {}
        near = {term: [at for at in limits if abs(at) < _HUGE] for term, limits in circuit.limits.items()}
        self._limits = {term: np.array(limits) for term, limits in near.items() if limits}
        self._landmarks = np.concatenate([[0.0, 1.0, -1.0, 2.0], *self._limits.values()])

    def aim(self, targets: Iterable[Fact], *, bold: bool) -> list[Box]:
        """A box for each target. Where there are several ways round an obstacle, a bold aim takes one."""
        boxes: dict[Fact | None, Box] = {None: {}}
        found = []
        for target in targets:
            line = []
            fact: Fact | None = target
            while fact and fact not in boxes:
                line.append(fact)
                fact = self._pick(fact.calls) if fact.calls else fact.parent
            box = boxes[fact]
            for fact in reversed(line):
                if not fact.calls:
                    box = self.narrowed(box, fact.literal, insist=not fact.is_obstacle, bold=bold)
                boxes[fact] = box
            found.append(box)
        return found

    def narrowed(self, box: Box, literal: int, *, insist: bool = True, bold: bool = True) -> Box:
        """The part of a box where a literal is likely to hold. If there is none, `insist` leaves the box."""
        wanted = self._wanted(literal, insist, bold)
        for term, bounds in wanted.items():
            shared = _shared(box.get(term, bounds), bounds)
            if shared.low <= shared.high or shared.unknown:
                wanted[term] = shared
            elif not insist:
                return box
        return box | wanted

    def draw(self, variable: Term, boxes: Sequence[Box], repeats: int) -> Array:
        """`repeats` values from each box in turn."""
        return self._column(variable, *np.repeat(_ends(variable, boxes), repeats, axis=1))

    def _wanted(self, literal: int, insist: bool, bold: bool) -> Box:
        wanted: Box = {}
        pending = [literal]
        for _ in range(_MOST_GATES_FOLLOWED):
            if not pending:
                break
            literal = pending.pop()
            node = self._circuit.nodes[abs(literal)]
            if isinstance(node, frozenset):
                if literal > 0:
                    pending += node
                elif node and (insist or bold):
                    pending.append(-self._pick(tuple(node)))
            elif isinstance(node, AtMost | Unknown) and node.term.op == "variable":
                term = node.term
                if isinstance(node, Unknown):
                    bounds = ONLY_UNKNOWN if literal > 0 else Bounds(-INF, INF)
                else:
                    bounds = (
                        Bounds(-INF, node.limit) if literal > 0 else Bounds(term.above(node.limit), INF, True)
                    )
                wanted[term] = _shared(wanted.get(term, term.bounds), bounds)
            elif insist and isinstance(node, AtMost):
                for term, bounds in self._hull(node, literal > 0).items():
                    wanted[term] = _shared(wanted.get(term, term.bounds), bounds)
        return wanted

    def _hull(self, atom: AtMost, holds: bool) -> Box:
        """The box around the trial values for which a calculation comes out on the wanted side."""
        terms = [atom.term]
        for term in terms:
            if len(terms) > _MOST_GATES_FOLLOWED or (term.operands and term.op not in _ROUGHLY):
                return {}
            terms += term.operands
        with np.errstate(all="ignore"):
            for term in reversed(terms):
                if term not in self._trials:
                    self._trials[term] = self._trial(term)
            rows = np.flatnonzero((self._trials[atom.term] <= atom.limit) == holds)
        if not 0 < len(rows) < _TRIALS / 4:
            return {}
        found = {term: self._trials[term][rows] for term in terms if term.op == "variable"}
        return {
            term: Bounds(float(np.fmin.reduce(values)), float(np.fmax.reduce(values)))
            for term, values in found.items()
            if not np.isnan(values).any()
        }

    def _trial(self, term: Term) -> Array:
        if term.op == "variable":
            return self.draw(term, [{}], _TRIALS)
        if term.op == "constant":
            return np.full(_TRIALS, term.value)
        return _ROUGHLY[term.op](*(self._trials[operand] for operand in term.operands))

    def _column(self, term: Term, low: Array, high: Array, may_be_unknown: Array) -> Array:
        size, random = len(low), self.random
        marks = self._limits.get(term, self._landmarks)
        room = max(float(np.abs(marks).max()), 1.0) * random.choice([0.02, 0.2, 1.0, 4.0], size)
        with np.errstate(all="ignore"):
            start = np.where(low > -_HUGE, low, np.minimum(high, marks.min()) - room)
            end = np.where(high < _HUGE, high, np.maximum(low, marks.max()) + room)
            start, end = (start - 0.5, end + 0.5) if term.whole else (start, end)
            anywhere = start + (end - start) * random.random(size)
            mark = np.where(
                random.random(size) < 0.6, random.choice(marks, size), random.choice(self._landmarks, size)
            )
            mark = np.where((low <= mark) & (mark <= high), mark, anywhere)
            ways = random.choice(5, size, p=[0.55, 0.15, 0.12, 0.12, 0.06])
            values = np.choose(
                ways, [anywhere, mark, start, end, np.where(random.random(size) < 0.5, low, high)]
            )
            values = np.rint(values) + 0.0 if term.whole else values.astype(np.float32).astype(np.float64)
            values = np.where((values > low) & (low != high), np.minimum(values, high), low)
        unknown = (low > high) | (random.random(size) < 0.15)
        # A box that contradicts itself has no values, so any lawful one will do.
        values = np.clip(values, term.bounds.low, term.bounds.high, where=low > high, out=values)
        return np.where(unknown & (may_be_unknown > 0), math.nan, values)


def _ends(term: Term, boxes: Sequence[Mapping[Term, Bounds]]) -> Array:
    usual = term.bounds
    ends = [end for box in boxes for end in box.get(term, usual)]
    return np.array(ends, np.float64).reshape(-1, 3).T


def _shared(first: Bounds, second: Bounds) -> Bounds:
    return Bounds(max(first[0], second[0]), min(first[1], second[1]), first[2] and second[2])
