"""Cost-complexity pruning by cross-validation, as in CART: alpha is the loss that a leaf must save."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.folds import FOLDS, Fold, make_folds, with_groups
from treegen.learn.trees.formula_splits import FormulaSplitter
from treegen.learn.trees.growth import Growth, grow_together
from treegen.learn.trees.moves import subtree_losses
from treegen.learn.trees.problem import Problem, Progress, Size
from treegen.learn.trees.pruning import leaves_by_alpha, prune_at_alpha
from treegen.learn.trees.questions import divide
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import refitted
from treegen.learn.trees.tree import TreeNode

FIRST_SIZE = 20  # the leaves at which kinds of tree are compared
TINY_TABLE = 32  # rows
_SMALL_TABLE = 4096
_MOST_LEAVES, _MOST_FORMULAS = 4096, 180  # where no limit is given
_ENOUGH_HELD_OUT = 3000  # rows; a long table needs fewer of its folds
_ENOUGH_FOR_COSTLY_TREES = 1000  # which have formulas, many leaves or many classes
_FEWEST_HELD_OUT = 400  # with less than the usual effort
_ALPHA_STEP = 1.2
_NEGLIGIBLE, _NOTICEABLE, _MOST_LUCK = 0.01, 0.03, 0.15  # shares of the least held-out loss
_CLEARLY = 2.5  # standard errors
_ROWS_FOR_AN_EXACT_LEAF = 16


def inner_folds(problem: Problem, effort: float) -> tuple[Problem, list[Fold]]:
    """The problem with its groups, and folds that ignore the seed, so that the size depends on rows alone."""
    problem = with_groups(problem, FOLDS)[0]
    enough = _ENOUGH_HELD_OUT if effort >= 1 else min(max(problem.size / 2, _FEWEST_HELD_OUT), 2000)
    return problem, make_folds(problem, FOLDS)[: math.ceil(enough * FOLDS / problem.size)]


class CrossValidation:
    """A greedy tree for each fold, and its held-out loss when it is pruned at each alpha."""

    def __init__(self, splitter: Splitter, problem: Problem, folds: Sequence[Fold]) -> None:
        self._splitter, self._problem = splitter, problem
        self._limit = splitter.settings.max_leaves
        self._has_formulas = isinstance(splitter, FormulaSplitter)
        most = _MOST_FORMULAS if self._has_formulas else _MOST_LEAVES
        self._largest = most if self._limit is None else 2 * self._limit
        self._trees = [_FoldTree(splitter, *fold) for fold in folds]
        self.roots = [tree.growth.root for tree in self._trees]
        top = max(splitter.scorer.loss(root) for root in self.roots)
        steps = np.arange(math.log(100 * problem.size, _ALPHA_STEP))
        self._alphas = np.append(top * _ALPHA_STEP**-steps, 0.0)
        self._grow(min(FIRST_SIZE, self._largest))

    def _grow(self, size: int) -> None:
        if size > 3 * FIRST_SIZE or self._has_formulas or len(self._problem.classes) > 3 * FIRST_SIZE:
            del self._trees[math.ceil(_ENOUGH_FOR_COSTLY_TREES * FOLDS / self._problem.size) :]
        grow_together(self._splitter, [tree.growth for tree in self._trees], size)
        for tree in self._trees:
            tree.test(self._alphas)
        self._size = size
        self._held = np.concatenate([tree.held for tree in self._trees])
        self._losses = np.sum([tree.losses for tree in self._trees], axis=0) / len(self._held)
        self._leaves = np.mean([tree.leaves for tree in self._trees], axis=0)

    def beats(self, plain: CrossValidation, margin: float) -> bool:
        """Whether its trees are clearly better, by that share of the loss, or as good at half the size."""
        limit, held = self._limit or math.inf, self._held
        # Where most of the loss is noise, small trees all do about as well, and saving leaves proves nothing.
        is_noisy = plain._losses.min() > plain._losses[0] / 2
        halves = [(each, min(2 * each, limit)) for each in (1, 2, 4, 8) if each < limit and not is_noisy]
        to_match = plain._row_losses(plain._best(limit))[held].sum()
        for leaves, rivals in ((math.inf, math.inf), (limit, limit), *halves):
            before = plain._row_losses(plain._best(rivals))[held]
            after = self._row_losses(self._best(leaves))[held]
            if after.sum() <= to_match and _is_clear_gain(self._problem, held, before, after, margin):
                return True
            # A controller's few hard rows swamp the sum, though it lives by its many small corrections.
            if self._has_formulas and leaves == rivals and np.median(after) < np.median(before) / 2:
                return True
        return False

    def size(self, progress: Progress | None) -> Size:
        """The highest alpha whose trees are about as good as the best. With `max_leaves`, the best."""
        while self._size < self._largest and self._wants_more():
            if progress:
                progress(f"cross-validating past {self._size} leaves", math.log(self._size, self._largest))
            factor = 2 if self._has_formulas or self._size >= 200 else 3
            self._grow(min(factor * self._size, self._largest))
        losses, leaves, alphas, held = self._losses, self._leaves, self._alphas, self._held
        best = self._best(math.inf)
        by_row = self._row_losses(best)
        inflation = _design_effect(self._problem, held, by_row[held])
        # Standard errors: of the least loss, and of each other loss's distance from it.
        alone = math.sqrt(by_row[held].var() / len(held) * inflation)
        changes = np.sum([tree.squared_changes(by_row) for tree in self._trees], axis=0)
        errors = np.sqrt(changes * inflation) / len(held)
        chosen = best if self._limit else _simplest(losses, np.minimum(alone, 2 * errors), self._problem)
        # A range of alphas gives trees of that size. Its low end lets a better search find what greed missed.
        lowest = alphas[np.flatnonzero(leaves <= leaves[chosen] + 0.25)[-1]]
        alpha = max(min(alphas[chosen], 3 * lowest), alphas[-2])
        overfits = bool(losses[-1] > losses[best] * (1 + _NEGLIGIBLE) + 2 * errors[-1])
        exact_leaves = self._exact_leaves(leaves[chosen], overfits)
        return Size(float(alpha), float(leaves[chosen]), losses[best], losses[0], exact_leaves)

    def _exact_leaves(self, chosen: float, overfits: bool) -> int:
        """Cross-validation says little about a tiny table, a list of cases, or a few stretches of play."""
        bins, groups = self._splitter.bins, self._problem.groups
        if bins.size > _SMALL_TABLE:
            return 0
        alone = [at for at, axis in enumerate(bins.axes) if not axis.term.others]
        cases = math.prod(int(np.count_nonzero(np.bincount(bins.columns[at]))) for at in alone)
        is_discrete = not any(bins.axes[at].is_fine for at in alone)
        lists_cases = is_discrete and cases <= 2 * bins.size
        most = 0
        if lists_cases and bins.size <= 128:
            most = TINY_TABLE
        elif bins.size <= TINY_TABLE:
            most = TINY_TABLE // 2
        elif groups is not None and np.count_nonzero(np.bincount(groups)) <= FOLDS:
            most = min(bins.size // _ROWS_FOR_AN_EXACT_LEAF, TINY_TABLE // 2)
        if not overfits and all(tree.growth.finished for tree in self._trees):
            most = max(
                most,
                int((3 if is_discrete and chosen > FIRST_SIZE else 2) * chosen) + 1,
                bins.size // 6 if lists_cases else 0,
            )
        return most if self._leaves[-1] <= 2 * most else 0

    def _wants_more(self) -> bool:
        is_near_the_end = self._leaves[self._best(math.inf)] >= self._size / 2
        return bool(is_near_the_end) and not all(tree.growth.finished for tree in self._trees)

    def _best(self, leaves: float) -> int:
        """The best alpha whose trees have about that many leaves at most."""
        return int(np.where(self._leaves <= leaves + 0.5, self._losses, np.inf).argmin())

    def _row_losses(self, alpha: int) -> Array:
        by_row = np.zeros(self._problem.size)
        for tree in self._trees:
            tree.write_losses(alpha, by_row)
        return by_row


def grow_and_prune(splitter: Splitter, size: Size, progress: Progress | None) -> TreeNode:
    growth = Growth(splitter, np.arange(splitter.bins.size), least_loss=size.alpha)
    root = growth.extend(int(2 * size.leaves) + 8, progress)
    prune_at_alpha(root, splitter.scorer, size.alpha)
    return root


def has_better_questions(
    splitter: Splitter, problem: Problem, tree: TreeNode, plain: TreeNode, margin: float
) -> bool:
    """Whether one tree is clearly better than another, with their leaves fitted again in each fold."""
    problem, folds = inner_folds(problem, splitter.settings.effort)

    def losses(root: TreeNode) -> Array:
        by_fold = [subtree_losses(splitter, refitted(splitter, root, train), held) for train, held in folds]
        return np.concatenate(by_fold)

    held = np.concatenate([held for _, held in folds])
    return _is_clear_gain(problem, held, losses(plain), losses(tree), margin)


def _is_clear_gain(problem: Problem, held: Array, before: Array, after: Array, margin: float) -> bool:
    gains = before - after
    # By the signs too, since a few large errors in numbers can hide that most rows have improved.
    return bool(gains.sum() > margin * before.sum()) and any(
        each.sum() > _CLEARLY * math.sqrt(each.var() * len(each) * _design_effect(problem, held, each))
        for each in ((gains,) if problem.classes else (gains, np.sign(gains)))
    )


def _design_effect(problem: Problem, held: Array, losses: Array) -> float:
    """Rows that err together are less evidence. This is the factor on the variance of their sum."""
    deviations = losses - losses.mean()
    variance = float(np.square(deviations).sum())
    if problem.groups is None or not variance:
        return 1.0
    by_group = np.bincount(problem.groups[held], deviations)
    return max(float(np.square(by_group).sum()) / variance, 1.0)


def _simplest(losses: Array, errors: Array, problem: Problem) -> int:
    """The first that is within a standard error of the best, and not worse by much.

    A single leaf needs only the former, since there is then no evidence for any rule.
    """
    best = max(float(losses.min()), 0.0)
    allowed = np.minimum(errors + best * _NEGLIGIBLE, best * _NOTICEABLE)
    if not problem.classes:  # a smooth target repays leaves without end, for a last half point of R²
        allowed = allowed.clip(min(losses[0] * _NEGLIGIBLE / 2, best / 4))
    allowed[0] = max(allowed[0], min(errors[0], best * _MOST_LUCK))
    return int((losses <= best + allowed).argmax())


class _FoldTree:
    """One fold's tree, and its losses on the rows that were held out."""

    def __init__(self, splitter: Splitter, train: Array, held: Array) -> None:
        self._splitter, self.held = splitter, held
        self.growth = Growth(splitter, train)
        self._tested: dict[TreeNode, tuple[Array, Array, float]] = {}  # rows, their losses, and the sum
        self._test_node(self.growth.root, held)

    def _test_node(self, node: TreeNode, rows: Array) -> None:
        scorer = self._splitter.scorer
        losses = scorer.weighted(scorer.row_losses(node, rows), rows)
        self._tested[node] = rows, losses, float(losses.sum())

    def test(self, alphas: Array) -> None:
        """Scores the tree as it has grown so far, when it is pruned at each alpha."""
        nodes, features = list(self.growth.root.walk()), self._splitter.bins.features
        for node in nodes:
            if node.question and node.children[0] not in self._tested:
                parts = divide(node.question, features, self._tested[node][0])
                for child, rows in zip(node.children, parts, strict=True):
                    self._test_node(child, rows)
        self._by_node = [self._tested[node] for node in nodes]
        self._is_leaf = leaves_by_alpha(self.growth.root, self._splitter.scorer, alphas)
        self.leaves = self._is_leaf.sum(axis=0)
        self.losses = self._over_leaves([total for _, _, total in self._by_node])

    def write_losses(self, alpha: int, by_row: Array) -> None:
        for at in np.flatnonzero(self._is_leaf[:, alpha]):
            rows, losses, _ = self._by_node[at]
            by_row[rows] = losses

    def squared_changes(self, by_row: Array) -> Array:
        return self._over_leaves(
            [np.square(losses - by_row.take(rows)).sum() for rows, losses, _ in self._by_node]
        )

    def _over_leaves(self, by_node: list[float]) -> Array:
        sums: Array = (np.array(by_node)[:, None] * self._is_leaf).sum(axis=0)
        return sums
