"""Chooses by cross-validation how much loss a leaf must save to be worth having."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Bins
from treegen.learn.trees.folds import make_folds, with_groups
from treegen.learn.trees.growth import Growth
from treegen.learn.trees.problem import Problem, Progress
from treegen.learn.trees.pruning import leaves_by_price, prune_at_price
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import TreeNode

MOST_LEAVES = 4096
TINY_TABLE = 32  # rows
_SMALL_TABLE = 4096
_FOLDS = 5
_ENOUGH_HELD_OUT = 20_000  # rows; a long table needs fewer of its folds
_FIRST_SIZE = 24
_PRICE_STEP = 1.2
_NEGLIGIBLE, _NOTICEABLE, _MOST_LUCK = 0.01, 0.03, 0.15  # shares of the least held-out loss


class Size(NamedTuple):
    price: float  # of a leaf
    leaves: float  # that greedy trees have at that price
    noise: float  # the held-out loss for each row
    baseline: float  # the same for a single leaf
    overfits: bool  # whether unpruned trees did clearly worse


def choose_size(splitter: Splitter, problem: Problem, progress: Progress | None) -> Size:
    """The highest price whose trees are about as good as the best, or with `max_leaves` the best price."""
    limit, scorer = splitter.settings.max_leaves, splitter.scorer
    problem = with_groups(problem, _FOLDS)[0]
    folds = make_folds(problem, _FOLDS)  # whatever the seed, so that the size depends on the rows alone
    folds = folds[: math.ceil(_ENOUGH_HELD_OUT * _FOLDS / problem.size)]
    growths = [Growth(splitter, train) for train, _ in folds]
    top = max(scorer.loss(growth.root) for growth in growths)
    prices = np.append(top * _PRICE_STEP ** -np.arange(math.log(100 * problem.size, _PRICE_STEP)), 0.0)
    largest = MOST_LEAVES if limit is None else 2 * limit
    held_rows = sum(len(held) for _, held in folds)
    size = min(_FIRST_SIZE, largest)
    while True:
        trials = []
        for growth, (_, held) in zip(growths, folds, strict=True):
            trials.append(_FoldTree(splitter, growth.extend(size), held, prices))
            if progress:
                progress(f"cross-validating at {size} leaves", len(trials) / len(folds))
        losses = np.sum([trial.losses for trial in trials], axis=0)
        leaves = np.mean([trial.leaves for trial in trials], axis=0)
        best = int(losses.argmin())
        if size >= largest or leaves[best] < size / 2 or all(growth.finished for growth in growths):
            break
        size = min(3 * size if size < 200 else 2 * size, largest)
    alone, errors = _standard_errors(trials, best, problem)
    chosen = best if limit is not None else _simplest(losses, np.minimum(alone, 2 * errors), problem)
    # A range of prices gives trees of that size. Its low end lets a better search find what greed missed.
    lowest = prices[np.flatnonzero(leaves <= leaves[chosen] + 0.25)[-1]]
    price = min(prices[chosen], 3 * lowest)
    overfits = bool(losses[-1] > losses[best] * (1 + _NEGLIGIBLE) + 2 * errors[-1])
    noise, baseline = (losses[[best, 0]] / held_rows).tolist()
    return Size(float(max(price, prices[-2])), float(leaves[chosen]), noise, baseline, overfits)


def grow_and_prune(splitter: Splitter, size: Size, progress: Progress | None) -> TreeNode:
    root = Growth(splitter, np.arange(splitter.bins.size)).extend(int(2.5 * size.leaves) + 16, progress)
    prune_at_price(root, splitter.scorer, size.price)
    return root


def leaves_for_exactness(bins: Bins, size: Size, leaves: int) -> int:
    """How large a tree that gets every row right may be, and still be preferred to one of `leaves` leaves.

    Cross-validation says little about a tiny table, or about one that lists each case once.
    """
    if bins.size > _SMALL_TABLE:
        return 0
    alone = [at for at, axis in enumerate(bins.axes) if axis.term.other is None]
    cases = math.prod(int(np.count_nonzero(np.bincount(bins.columns[at]))) for at in alone)
    lists_cases = cases <= 2 * bins.size and not any(bins.axes[at].is_fine for at in alone)
    most = (
        TINY_TABLE if lists_cases and bins.size <= 128 else TINY_TABLE // 2 if bins.size <= TINY_TABLE else 0
    )
    return most if size.overfits else max(most, 2 * leaves + 1, bins.size // 6 if lists_cases else 0)


def _simplest(losses: Array, doubts: Array, problem: Problem) -> int:
    """The first that is not clearly worse than the best, nor worse by much.

    A single leaf needs only the former, since there is then no evidence for any rule.
    """
    best = max(float(losses.min()), 0.0)
    allowed = np.minimum(doubts + best * _NEGLIGIBLE, best * _NOTICEABLE)
    if not problem.classes:  # a smooth target repays leaves without end, for a last half point of R²
        allowed = allowed.clip(min(losses[0] * _NEGLIGIBLE / 2, best / 4))
    allowed[0] = max(allowed[0], min(doubts[0], best * _MOST_LUCK))
    return int((losses <= best + allowed).argmax())


def _standard_errors(trials: list[_FoldTree], price: int, problem: Problem) -> tuple[float, Array]:
    """Of the held-out loss at one price, and of the difference that each other price makes to it."""
    by_row = np.empty(problem.size)
    for trial in trials:
        trial.write_losses(price, by_row)
    held = np.concatenate([trial.held for trial in trials])
    deviations = by_row[held] - by_row[held].mean()
    variance = float(np.square(deviations).sum())
    inflation = 1.0
    if problem.groups is not None and variance:  # rows that err together are less evidence
        by_group = np.bincount(np.unique(problem.groups[held], return_inverse=True)[1], deviations)
        inflation = max(float(np.square(by_group).sum()) / variance, 1.0)
    paired = np.sum([trial.squared_changes(by_row) for trial in trials], axis=0)
    return math.sqrt(variance * inflation), np.sqrt(paired * inflation)


class _FoldTree:
    """One fold's tree, pruned at each price, on the rows that were held out."""

    def __init__(self, splitter: Splitter, root: TreeNode, held: Array, prices: Array) -> None:
        scorer = splitter.scorer
        self.held = held
        self._is_leaf = leaves_by_price(root, scorer, prices)
        self._reached = [
            (rows, scorer.weighted(scorer.row_losses(node, rows), rows))
            for node, rows in root.route(splitter.bins.features, held)
        ]
        self.leaves = self._is_leaf.sum(axis=0)
        self.losses = self._over_leaves([losses.sum() for _, losses in self._reached])

    def write_losses(self, price: int, by_row: Array) -> None:
        for at in np.flatnonzero(self._is_leaf[:, price]):
            rows, losses = self._reached[at]
            by_row[rows] = losses

    def squared_changes(self, by_row: Array) -> Array:
        return self._over_leaves(
            [np.square(losses - by_row.take(rows)).sum() for rows, losses in self._reached]
        )

    def _over_leaves(self, by_node: list[float]) -> Array:
        sums: Array = (np.array(by_node)[:, None] * self._is_leaf).sum(axis=0)
        return sums
