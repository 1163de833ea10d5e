"""What a node of a fitted tree asks. Each question is answered exactly as the rule that it is written as."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from treegen.arrays import Array
from treegen.ir import Comparison
from treegen.tables.table import Column

Features: TypeAlias = Sequence[Column]

_COMPARE = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal}
_OPPOSITE: dict[Comparison, Comparison] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def read(column: Column, rows: Array | slice) -> Array:
    """A column as a brain sees it."""
    values: Array = column.values[rows]
    if column.kind == "float" and values.dtype != np.float32:
        with np.errstate(over="ignore"):
            return values.astype(np.float32)
    return values


Addends: TypeAlias = tuple[tuple[int, float], ...]  # features, each with its weight


def _summed(total: Array, addends: Addends, features: Features, rows: Array | slice) -> Array:
    """From left to right in 64 bits, as a brain does it."""
    with np.errstate(over="ignore", invalid="ignore"):
        for feature, weight in addends:
            total = total + np.multiply(read(features[feature], rows), weight, dtype=np.float64)
    return total


class Term(NamedTuple):
    """A feature, perhaps with multiples of others added to it."""

    feature: int
    others: Addends = ()

    @property
    def features(self) -> tuple[int, ...]:
        return (self.feature, *(feature for feature, _ in self.others))

    def is_float(self, features: Features) -> bool:
        if features[self.feature].kind == "float":
            return True
        return any(features[at].kind == "float" or weight % 1 for at, weight in self.others)

    def values(self, features: Features, rows: Array | slice) -> Array:
        first = read(features[self.feature], rows)
        if not self.others:
            return first
        total = _summed(first, self.others, features, rows)
        with np.errstate(over="ignore"):
            return total.astype(np.float32) if self.is_float(features) else total


@dataclass(frozen=True, slots=True)
class Formula:
    """What a leaf gives for one number or argument. For an enum, it is a position among the categories."""

    constant: float
    terms: Addends = ()
    limits: tuple[float, float] | None = None
    is_int: bool = False  # whether the result is rounded to one

    def values(self, features: Features, rows: Array) -> Array:
        total = _summed(np.zeros(len(rows)), self.terms, features, rows) + self.constant
        if self.limits:
            total = np.minimum(np.maximum(total, self.limits[0]), self.limits[1])
        if self.is_int:
            total = np.floor((total + 0.5).astype(np.float32) if self.terms else total + 0.5)
        return total


@dataclass(frozen=True, slots=True)
class Cut:
    """`term op value`, which an unknown fails unless `or_unknown`. That is set for `!=`, never for `==`."""

    term: Term
    op: Comparison
    value: float
    or_unknown: bool = False

    @property
    def compares_two(self) -> bool:
        """Whether it is written `a < b`, which differs from `a - b < 0` where both are infinite."""
        return self.value == 0 and len(self.term.others) == 1 and self.term.others[0][1] == -1

    def opposite(self) -> Cut:
        return Cut(self.term, _OPPOSITE[self.op], self.value, not self.or_unknown)

    def holds(self, features: Features, rows: Array | slice) -> Array:
        if self.or_unknown:
            return ~self.opposite().holds(features, rows)
        if self.compares_two:
            left, right = (read(features[each], rows) for each in self.term.features)
        else:
            left = self.term.values(features, rows)
            right = np.asarray(self.value, np.float32 if self.term.is_float(features) else np.float64)
        held: Array = _COMPARE[self.op](left, right)
        return held


@dataclass(frozen=True, slots=True)
class Among:
    """`x in (members)`, or `not in`. Members are positions in the column's categories."""

    term: Term
    members: tuple[int, ...]
    negated: bool = False

    def opposite(self) -> Among:
        return replace(self, negated=not self.negated)

    def holds(self, features: Features, rows: Array | slice) -> Array:
        column = features[self.term.feature]
        table = np.full(len(column.categories) + 1, self.negated)
        table[list(self.members)] = not self.negated
        return table.take(column.values[rows])


@dataclass(frozen=True, slots=True)
class Same:
    """`a == b`, or `!=`."""

    term: Term
    negated: bool = False

    def opposite(self) -> Same:
        return replace(self, negated=not self.negated)

    def holds(self, features: Features, rows: Array | slice) -> Array:
        left, right = (read(features[each], rows) for each in self.term.features)
        same: Array = left == right
        if features[self.term.feature].kind == "category":
            same &= left >= 0
        return ~same if self.negated else same


@dataclass(frozen=True, slots=True)
class Unknown:
    """`x is unknown`, or `is known`."""

    term: Term
    negated: bool = False

    def opposite(self) -> Unknown:
        return replace(self, negated=not self.negated)

    def holds(self, features: Features, rows: Array | slice) -> Array:
        values = self.term.values(features, rows)
        unknown: Array = values < 0 if features[self.term.feature].kind == "category" else np.isnan(values)
        return ~unknown if self.negated else unknown


@dataclass(frozen=True, slots=True)
class Switch:
    """A branch for each group of categories. The last also takes every other value, and may list none."""

    term: Term
    groups: tuple[tuple[int, ...], ...]


YesOrNo: TypeAlias = Cut | Among | Same | Unknown  # the first branch is yes


@dataclass(frozen=True, slots=True)
class All:
    """One question inside another. A row that fails any of them falls through to the second branch."""

    questions: tuple[YesOrNo, ...]

    @property
    def term(self) -> Term:
        return self.questions[0].term

    def holds(self, features: Features, rows: Array) -> Array:
        held: Array = np.logical_and.reduce([question.holds(features, rows) for question in self.questions])
        return held


Question: TypeAlias = YesOrNo | Switch | All


def features_in(question: Question) -> list[int]:
    parts = question.questions if isinstance(question, All) else (question,)
    return sorted({feature for part in parts for feature in part.term.features})


def divide(question: Question, features: Features, rows: Array) -> list[Array]:
    """The rows that go down each branch."""
    if not isinstance(question, Switch):
        holds = question.holds(features, rows)
        return [rows.compress(holds), rows.compress(~holds)]
    column = features[question.term.feature]
    table = np.full(len(column.categories) + 1, len(question.groups) - 1)
    for branch, group in enumerate(question.groups):
        table[list(group)] = branch
    branches = table[column.values[rows]]
    ends = np.bincount(branches, minlength=len(question.groups)).cumsum()
    return np.split(rows[np.argsort(branches, kind="stable")], ends[:-1])
