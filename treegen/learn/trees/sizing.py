"""Chooses by cross-validation how much loss a leaf must save, and whether a richer kind of tree is better."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Bins
from treegen.learn.trees.folds import Fold, make_folds, with_groups
from treegen.learn.trees.growth import Growth, grow_together
from treegen.learn.trees.moves import subtree_losses
from treegen.learn.trees.problem import Problem, Progress
from treegen.learn.trees.pruning import leaves_by_price, prune_at_price
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import recounted
from treegen.learn.trees.tree import TreeNode

MOST_LEAVES = 4096
TINY_TABLE = 32  # rows
_SMALL_TABLE = 4096
_FOLDS = 5
_ENOUGH_HELD_OUT = 4000  # rows; a long table needs fewer of its folds
_FEWEST_HELD_OUT = 400  # with less than the usual effort
_FIRST_SIZE = 20
_PRICE_STEP = 1.2
_NEGLIGIBLE, _NOTICEABLE, _MOST_LUCK = 0.01, 0.03, 0.15  # shares of the least held-out loss
_CLEARLY = 2.5  # standard errors


class Size(NamedTuple):
    price: float  # of a leaf
    leaves: float  # that greedy trees have at that price
    noise: float  # the held-out loss for each row
    baseline: float  # the same for a single leaf
    overfits: bool  # whether unpruned trees did clearly worse


def inner_folds(problem: Problem, effort: float) -> tuple[Problem, list[Fold]]:
    """The problem with its groups, and folds that ignore the seed, so that the size depends on rows alone."""
    problem = with_groups(problem, _FOLDS)[0]
    enough = (
        _ENOUGH_HELD_OUT
        if effort >= 1
        else min(max(problem.size / 2, _FEWEST_HELD_OUT), _ENOUGH_HELD_OUT / 2)
    )
    return problem, make_folds(problem, _FOLDS)[: math.ceil(enough * _FOLDS / problem.size)]


class CrossValidation:
    """A greedy tree for each fold, and its held-out loss when it is pruned at each price of a leaf."""

    def __init__(
        self, splitter: Splitter, problem: Problem, folds: Sequence[Fold], most: int = MOST_LEAVES
    ) -> None:
        self.splitter, self._problem, self.folds = splitter, problem, folds
        self._limit = splitter.settings.max_leaves
        self._largest = most if self._limit is None else 2 * self._limit
        self.growths = [Growth(splitter, train) for train, _ in folds]
        top = max(splitter.scorer.loss(growth.root) for growth in self.growths)
        self._prices = np.append(
            top * _PRICE_STEP ** -np.arange(math.log(100 * problem.size, _PRICE_STEP)), 0.0
        )
        self._held = np.concatenate([held for _, held in folds])
        self._grow(min(_FIRST_SIZE, self._largest, most))

    def _grow(self, size: int) -> None:
        grow_together(self.splitter, self.growths, size)
        self._size = size
        self._trees = [
            _FoldTree(self.splitter, growth.root, held, self._prices)
            for growth, (_, held) in zip(self.growths, self.folds, strict=True)
        ]
        self._losses = np.sum([tree.losses for tree in self._trees], axis=0)
        self._leaves = np.mean([tree.leaves for tree in self._trees], axis=0)

    def beats(self, plain: CrossValidation, margin: float) -> bool:
        """Whether its trees are clearly better, by that share of the loss, or as good at half the size."""
        limit = self._limit or math.inf
        # Where most of the loss is noise, small trees all do about as well, and saving leaves proves nothing.
        is_noisy = plain._losses.min() > plain._losses[0] / 2
        halves = [(each, min(2 * each, limit)) for each in (1, 2, 4, 8) if each < limit and not is_noisy]
        for leaves, rivals in ((math.inf, math.inf), (limit, limit), *halves):
            ours, theirs = self._best(leaves), plain._best(rivals)
            before = plain._row_losses(theirs)[self._held]
            is_as_good = self._losses[ours] <= plain._losses[plain._best(limit)]
            if is_as_good and self._is_clear_gain(before, self._row_losses(ours)[self._held], margin):
                return True
        return False

    def prefers(self, tree: TreeNode, plain: TreeNode, margin: float) -> bool:
        """Whether one tree's questions are clearly better, with the leaves fitted again in each fold."""
        splitter = self.splitter
        before, after = (
            np.concatenate(
                [
                    subtree_losses(splitter, recounted(splitter, root, train), held)
                    for train, held in self.folds
                ]
            )
            for root in (plain, tree)
        )
        return self._is_clear_gain(before, after, margin)

    def _is_clear_gain(self, before: Array, after: Array, margin: float) -> bool:
        gains = before - after
        # By the signs too, since a few large errors in numbers can hide that most rows have improved.
        return bool(gains.sum() > margin * before.sum()) and any(
            each.sum() > _CLEARLY * math.sqrt(each.var() * len(each) * self._inflation(each))
            for each in ((gains,) if self._problem.classes else (gains, np.sign(gains)))
        )

    def size(self, progress: Progress | None) -> Size:
        """The highest price whose trees are about as good as the best. With `max_leaves`, the best."""
        while self._size < self._largest and self._wants_more():
            if progress:
                progress(f"cross-validating past {self._size} leaves", math.log(self._size, self._largest))
            self._grow(min((3 if self._size < 200 else 2) * self._size, self._largest))
        losses, leaves, prices, best = self._losses, self._leaves, self._prices, self._best(math.inf)
        by_row = self._row_losses(best)
        inflation = self._inflation(by_row[self._held])
        alone = math.sqrt(by_row[self._held].var() * len(self._held) * inflation)
        errors = np.sqrt(np.sum([tree.squared_changes(by_row) for tree in self._trees], axis=0) * inflation)
        chosen = best if self._limit else _simplest(losses, np.minimum(alone, 2 * errors), self._problem)
        # A range of prices gives trees of that size. Its low end lets a better search find what greed missed.
        lowest = prices[np.flatnonzero(leaves <= leaves[chosen] + 0.25)[-1]]
        price = min(prices[chosen], 3 * lowest)
        overfits = bool(losses[-1] > losses[best] * (1 + _NEGLIGIBLE) + 2 * errors[-1])
        noise, baseline = (losses[[best, 0]] / len(self._held)).tolist()
        return Size(float(max(price, prices[-2])), float(leaves[chosen]), noise, baseline, overfits)

    def _wants_more(self) -> bool:
        is_near_the_end = self._leaves[self._best(math.inf)] >= self._size / 2
        return bool(is_near_the_end) and not all(growth.finished for growth in self.growths)

    def _best(self, leaves: float) -> int:
        """The best price whose trees have about that many leaves at most."""
        return int(np.where(self._leaves <= leaves + 0.5, self._losses, np.inf).argmin())

    def _row_losses(self, price: int) -> Array:
        by_row = np.zeros(self._problem.size)
        for tree in self._trees:
            tree.write_losses(price, by_row)
        return by_row

    def _inflation(self, losses: Array) -> float:
        """Rows that err together are less evidence. This is the factor on the variance of their sum."""
        deviations = losses - losses.mean()
        variance = float(np.square(deviations).sum())
        if self._problem.groups is None or not variance:
            return 1.0
        by_group = np.bincount(
            np.unique(self._problem.groups[self._held], return_inverse=True)[1], deviations
        )
        return max(float(np.square(by_group).sum()) / variance, 1.0)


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
    alone = [at for at, axis in enumerate(bins.axes) if not axis.term.others]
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


class _FoldTree:
    """One fold's tree, pruned at each price, on the rows that were held out."""

    def __init__(self, splitter: Splitter, root: TreeNode, held: Array, prices: Array) -> None:
        scorer = splitter.scorer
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
