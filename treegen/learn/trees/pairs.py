"""Picks the few tests on several inputs that are worth trying: `a - b < t`, `a + 4 * b < t` and `a == b`.

For some rows and what is wanted of them, one covariance matrix scores every difference and every sum.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Axis, cuts_axis, number_axis, same_axis
from treegen.learn.trees.formulas import is_complete, thinned
from treegen.learn.trees.linear import MOST_TERMS, as_matrix, forward_selection, product, quantities
from treegen.learn.trees.problem import Problem
from treegen.learn.trees.questions import Cut, Features, Same, Term
from treegen.learn.trees.sums import sum_weights
from treegen.learn.trees.tree import TreeNode

_MOST_PAIRS, _MOST_SUMS, _MOST_COMPARISONS = 32, 8, 2
_ROWS_AT_A_NODE = 1500
_BEST_AT_A_NODE = 8
_FEWEST_ROWS = 8
_FEWEST_ROWS_FOR_A_SUM = 60
_LEAST_GAIN_OF_A_TERM = 0.01  # as a share of what the sum explains without it
_MOST_FEATURES = 96
_MOST_EQUALITIES = 1000
_MOST_VALUES_TO_MATCH = 64
_MOST_CLASSES = 32
_NODES_WITH_DUELS, _CLASSES_IN_DUELS = 3, 4

Pair = Term | Same | Cut  # a term may be cut anywhere
Response = tuple[Array, Array]  # some rows, and a line of numbers for each that a test should follow


class _SumDraft(NamedTuple):
    worth: float
    columns: list[int]
    rows: Array
    wanted: Array


class PairFinder:
    def __init__(self, problem: Problem, axes: list[Axis], rough: TreeNode) -> None:
        """Of very many features, those that a rough tree uses come first."""
        self._problem = problem
        features = problem.features
        used = {at for node in rough.walk() if node.question for at in node.question.term.features}
        axes = sorted(axes, key=lambda axis: axis.term.feature not in used)
        amounts = set(quantities(features))
        numeric = [axis.term.feature for axis in axes if axis.kind != "cuts" and axis.term.feature in amounts]
        self._numeric = sorted(numeric[:_MOST_FEATURES])
        self._numbers = as_matrix(features, self._numeric, problem.size)
        self._is_complete = [is_complete(features[at]) for at in self._numeric]
        self._equalities = list(_equalities(problem, axes))[:_MOST_EQUALITIES]
        same = np.array([each.holds(features, slice(None)) for each in self._equalities])
        self._same = np.ascontiguousarray(same.reshape(-1, problem.size).T)

    def for_target(self, tree: TreeNode, rows: Array) -> list[Pair]:
        """By how well they follow the target in each node of a tree."""
        problem = self._problem
        targets = np.asarray(problem.target, np.float64).reshape(problem.size, -1)
        if problem.classes:
            commonest = np.argsort(-np.bincount(problem.target), kind="stable")[:_MOST_CLASSES]
            targets = (targets == commonest).astype(np.float64)
        reached = [reaching for node, reaching in tree.route(problem.features, rows) if node.children]
        responses = [(each, targets.take(each, axis=0)) for each in reached or [rows]]
        if len(problem.classes) > 2 and self._numeric[1:]:
            for each in sorted(reached, key=len)[-_NODES_WITH_DUELS:]:
                responses += _duels(each, problem.target.take(each))
        return self.for_responses(responses)

    def for_responses(self, responses: Iterable[Response]) -> list[Pair]:
        worth: Counter[Pair] = Counter()
        drafts: list[_SumDraft] = []
        for rows, given in responses if self._numeric[1:] or self._equalities else ():
            if len(rows) < _FEWEST_ROWS:
                continue
            step = len(rows) // _ROWS_AT_A_NODE + 1
            rows, given = rows[::step], given[::step]
            wanted = given - given.mean(axis=0)
            if not (variance := float(np.square(wanted).sum()) / len(rows)):
                continue
            wanted /= variance**0.5
            scored = list(self._matched(rows, wanted))
            if self._numeric[1:]:
                numbers = self._numbers.take(rows, axis=0)
                numbers -= numbers.mean(axis=0)
                spread, follows = product(numbers, numbers.copy()), product(wanted, numbers)
                scored += self._combined(spread, follows)
                sums_here = _sums(spread, follows) if len(rows) >= _FEWEST_ROWS_FOR_A_SUM else ()
                for gain, columns, line in sums_here:
                    drafts.append(_SumDraft(gain * step, sorted(columns), rows, _signed(given[:, line])))
            for pair, score in scored:
                worth[pair] += round(score * step)
        drafts.sort(key=lambda draft: -draft.worth)
        sums = [term for draft in drafts[:_MOST_SUMS] if (term := self._weighted(*draft[1:]))]
        return list(dict.fromkeys([*(pair for pair, _ in worth.most_common(_MOST_PAIRS)), *sums]))

    def _combined(self, spread: Array, follows: Array) -> Iterator[tuple[Pair, float]]:
        """Differences and sums, by the variation that they explain beyond either part."""
        shared = product(follows, follows.copy())
        own_spread, own = spread.diagonal() + 1e-200, shared.diagonal()
        alone = np.maximum.outer(own / own_spread, own / own_spread)
        spreads, owns = np.add.outer(own_spread, own_spread), np.add.outer(own, own)
        chance = _chance(spread.size, len(follows))
        for sign in (-1, 1):
            together = (owns + 2 * sign * shared) / np.maximum(spreads + 2 * sign * spread, spreads * 1e-9)
            beyond = together - alone
            scores = np.sqrt(np.abs(beyond * together))
            for at, score in _best(np.triu(np.where(beyond > chance, scores, 0), 1).ravel(), chance):
                first, second = divmod(at, len(self._numeric))
                yield Term(self._numeric[first], ((self._numeric[second], sign),)), score

    def best_sum(self, rows: Array, wanted: Array) -> Term | None:
        """The one that best follows the sign of `wanted`. It reads only inputs that have no gaps."""
        rows, wanted = thinned(rows, _ROWS_AT_A_NODE), thinned(wanted, _ROWS_AT_A_NODE)
        if len(rows) < _FEWEST_ROWS_FOR_A_SUM or not wanted.min() < 0 < wanted.max() or not self._numeric[1:]:
            return None
        numbers = self._numbers.take(rows, axis=0)
        numbers -= numbers.mean(axis=0)
        numbers *= self._is_complete
        spread, follows = product(numbers, numbers.copy()), product(np.sign(wanted)[:, None], numbers)
        columns = [column for column, _ in islice(forward_selection(spread, follows[0]), 2 * MOST_TERMS)]
        return self._weighted(sorted(columns), rows, wanted) if columns[1:] else None

    def _weighted(self, columns: list[int], rows: Array, wanted: Array) -> Term | None:
        weights = sum_weights(self._numbers[rows[:, None], columns], wanted)
        if weights is None:
            return None
        parts = [
            (self._numeric[at], each) for at, each in zip(columns, weights.tolist(), strict=True) if each
        ]
        first = next(part for part in parts if abs(part[1]) == 1)
        return Term(first[0], tuple((at, weight * first[1]) for at, weight in parts if at != first[0]))

    def _matched(self, rows: Array, wanted: Array) -> Iterator[tuple[Pair, float]]:
        if self._equalities:
            same = self._same.take(rows, axis=0).astype(np.float64)
            matches = same.sum(axis=0)
            spread = np.maximum(matches * (1 - matches / len(rows)), 0.5)
            scores = np.square(product(wanted, same)).sum(axis=0) / spread
            for at, score in _best(scores, _chance(len(spread), wanted.shape[1])):
                yield self._equalities[at], score


def pairs_in(root: TreeNode) -> list[Pair]:
    asked = [node.question for node in root.walk() if node.question and node.question.term.others]
    return [Same(question.term) if isinstance(question, Same) else question.term for question in asked]


def comparisons_in(roots: Iterable[TreeNode], features: Features) -> list[Pair]:
    """The commonest `a < b` that these trees come near to asking, as they do with `a - b < 0.7`."""
    uses: Counter[Pair] = Counter()
    for cut in (node.question for root in roots for node in root.walk()):
        if isinstance(cut, Cut) and (plain := Cut(cut.term, "<", 0)).compares_two:
            values = cut.term.values(features, slice(_ROWS_AT_A_NODE))
            spread = np.abs(values[np.isfinite(values)]).sum(dtype=np.float64) / len(values)
            uses[plain] += bool(abs(cut.value) < spread / 4)
    return [pair for pair, count in uses.most_common(_MOST_COMPARISONS) if count > 1]


def pair_axis(features: Features, pair: Pair) -> Axis:
    if isinstance(pair, Cut):
        return cuts_axis(features, pair.term, [pair.value])
    return same_axis(features, pair.term) if isinstance(pair, Same) else number_axis(features, pair)


def _duels(rows: Array, labels: Array) -> Iterator[Response]:
    """The rows of two classes at a time. Their border may be straight where that with the rest is not."""
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:_CLASSES_IN_DUELS]
    for first, second in combinations(commonest.tolist(), 2):
        sides = (labels == first).astype(np.float64) - (labels == second)
        yield rows[sides != 0], sides[sides != 0, None]


def _sums(spread: Array, follows: Array) -> Iterator[tuple[float, list[int], int]]:
    """For the responses that inputs follow best: what further terms explain, the terms, and the response."""
    alone = (np.square(follows) / (spread.diagonal() + 1e-200)).max(axis=1)
    # With two classes, the second response is the first one negated.
    ranked = np.argsort(-alone.astype(np.float32), kind="stable").tolist()
    for line in ranked[: 1 if len(follows) <= 2 else 3]:
        columns, gains = list[int](), list[float]()
        for column, gain in islice(forward_selection(spread, follows[line]), MOST_TERMS):
            if gains and gain < max(2 * _chance(len(spread), 1), _LEAST_GAIN_OF_A_TERM * sum(gains)):
                break
            columns.append(column)
            gains.append(gain)
        for count in {2, len(columns)} if columns[1:] else ():
            yield math.sqrt(sum(gains[1:count]) * sum(gains[:count])), columns[:count], line


def _signed(response: Array) -> Array:
    """Above 0 for one kind of row, and below for the other."""
    if response.min() < 0 < response.max():
        return response
    return np.where(response > response.mean(), 1.0, -1.0)


def _chance(pairs: int, responses: int) -> float:
    """About the best score that so many pairs would reach by luck, in variances of one row."""
    return 4 + math.log(pairs) / math.sqrt(max(responses - 1, 1))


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
            yield Same(Term(min(first, second), ((max(first, second), -1),)))
