"""Picks the few pairs of features that are worth comparing: `a - b < t`, `a + b < t` and `a == b`.

For some rows and what is wanted of them, one covariance matrix scores every difference and every sum.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Literal

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Axis, number_axis, same_axis
from treegen.learn.trees.problem import Problem
from treegen.learn.trees.questions import Features, Same, Term
from treegen.learn.trees.tree import TreeNode

_ROWS_AT_A_NODE = 1500
_BEST_AT_A_NODE = 8
_FEWEST_ROWS = 8
_MOST_FEATURES = 96
_MOST_EQUALITIES = 1000
_MOST_VALUES_TO_MATCH = 64
_MOST_CLASSES = 32
_SIGNS: tuple[tuple[Literal["-", "+"], int], ...] = (("-", -2), ("+", 2))

Pair = Term | Same


class Pairs:
    def __init__(self, problem: Problem, axes: list[Axis], rough: TreeNode) -> None:
        """Of very many features, those that a rough tree uses come first."""
        self._problem = problem
        features = problem.features
        used = {at for node in rough.walk() if node.question for at in node.question.term.features}
        axes = sorted(axes, key=lambda axis: axis.term.feature not in used)
        numeric = [axis.term.feature for axis in axes if axis.kind in ("whole", "coarse")]
        self._numeric = sorted([at for at in numeric if features[at].kind != "bool"][:_MOST_FEATURES])
        self._numbers = np.empty((problem.size, len(self._numeric)))
        for line, at in zip(self._numbers.T, self._numeric, strict=True):
            line[:] = _filled(Term(at).values(features, slice(None)))
        self._equalities = list(_equalities(problem, axes))[:_MOST_EQUALITIES]
        same = np.array([each.holds(features, slice(None)) for each in self._equalities])
        self._same = np.ascontiguousarray(same.reshape(-1, problem.size).T)

    def for_target(self, tree: TreeNode) -> Counter[Pair]:
        """By how well they follow the target in each node of a tree."""
        problem = self._problem
        targets = np.asarray(problem.target, np.float64)[:, None]
        if problem.classes:
            commonest = np.argsort(-np.bincount(problem.target), kind="stable")[:_MOST_CLASSES]
            targets = (targets == commonest).astype(np.float64)
        reached = tree.route(problem.features, np.arange(problem.size))
        return self.for_responses((rows, targets.take(rows, axis=0)) for _, rows in reached)

    def for_responses(self, responses: Iterable[tuple[Array, Array]]) -> Counter[Pair]:
        """Each response is some rows, and a line of numbers for each that a pair should follow."""
        worth: Counter[Pair] = Counter()
        for rows, wanted in responses:
            if len(rows) < _FEWEST_ROWS:
                continue
            step = len(rows) // _ROWS_AT_A_NODE + 1
            rows, wanted = rows[::step], wanted[::step] - wanted[::step].mean(axis=0)
            if not (variance := float(np.square(wanted).sum()) / len(rows)):
                continue
            wanted /= variance**0.5
            for pair, score in (*self._combined(rows, wanted), *self._matched(rows, wanted)):
                worth[pair] += round(score * step)
        return worth

    def _combined(self, rows: Array, wanted: Array) -> Iterator[tuple[Pair, float]]:
        """Differences and sums, by the variation that they explain beyond either part."""
        if len(self._numeric) < 2:
            return
        numbers = self._numbers.take(rows, axis=0)
        numbers -= numbers.mean(axis=0)
        spread, follows = _product(numbers, numbers.copy()), _product(wanted, numbers)
        shared = _product(follows, follows.copy())
        own_spread, own = spread.diagonal() + 1e-200, shared.diagonal()
        alone = np.maximum.outer(own / own_spread, own / own_spread)
        spreads, owns = np.add.outer(own_spread, own_spread), np.add.outer(own, own)
        chance = _chance(spread.size, wanted)
        for op, sign in _SIGNS:
            together = (owns + sign * shared) / np.maximum(spreads + sign * spread, spreads * 1e-9)
            beyond = np.triu(together - alone, 1)
            scores = np.sqrt(np.abs(beyond * together))
            for at, score in _best(np.where(beyond > chance, scores, 0).ravel(), chance):
                first, second = divmod(at, len(self._numeric))
                yield Term(self._numeric[first], self._numeric[second], op), score

    def _matched(self, rows: Array, wanted: Array) -> Iterator[tuple[Pair, float]]:
        if self._equalities:
            same = self._same.take(rows, axis=0).astype(np.float64)
            matches = same.sum(axis=0)
            spread = np.maximum(matches * (1 - matches / len(rows)), 0.5)
            for at, score in _best(
                np.square(_product(wanted, same)).sum(axis=0) / spread, _chance(len(spread), wanted)
            ):
                yield self._equalities[at], score


def pair_axis(features: Features, pair: Pair) -> Axis:
    return same_axis(features, pair.term) if isinstance(pair, Same) else number_axis(features, pair)


def _product(first: Array, second: Array) -> Array:
    """`first.T @ second`, in pieces too small for the BLAS to start threads, which spin on a busy machine."""
    step = max(2**17 // (first.shape[1] * second.shape[1]), 1)
    product = np.zeros((first.shape[1], second.shape[1]))
    for start in range(0, len(first), step):
        product += first[start : start + step].T @ second[start : start + step]
    return product


def _chance(pairs: int, wanted: Array) -> float:
    """About the best score that so many pairs would reach by luck, in variances of one row."""
    return 4 + math.log(pairs) / math.sqrt(max(wanted.shape[1] - 1, 1))


def _best(scores: Array, chance: float) -> Iterator[tuple[int, float]]:
    """The highest few. At 32 bits, their order does not depend on how the matrices were multiplied."""
    good = np.flatnonzero(scores > chance)
    rounded = scores[good].astype(np.float32)
    for at in np.argsort(-rounded, kind="stable")[:_BEST_AT_A_NODE].tolist():
        yield int(good[at]), float(rounded[at])


def _equalities(problem: Problem, axes: list[Axis]) -> Iterator[Same]:
    """Between bools, between small integers, and between columns of the same categories."""
    alike: dict[object, list[int]] = {}
    for axis in axes:
        column = problem.features[axis.term.feature]
        if axis.kind == "categories" or (axis.kind == "whole" and axis.width <= _MOST_VALUES_TO_MATCH):
            alike.setdefault((column.kind, column.categories), []).append(axis.term.feature)
    for group in alike.values():
        for first, second in combinations(group[:_MOST_FEATURES], 2):
            yield Same(Term(min(first, second), max(first, second)))


def _filled(values: Array) -> Array:
    """With the mean for what is unknown or infinite."""
    finite = np.isfinite(values)
    if finite.all():
        return values
    return np.where(finite, values, values[finite].mean(dtype=np.float64) if finite.any() else 0.0)
