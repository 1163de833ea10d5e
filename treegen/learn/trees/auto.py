"""The default algorithm: see whether formulas and pairs pay, choose a size, search, and round the numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Axis, Bins, feature_axes
from treegen.learn.trees.criteria import make_scorer
from treegen.learn.trees.formula_splits import FormulaSplitter
from treegen.learn.trees.formulas import FormulaError, formula_inputs, is_complete
from treegen.learn.trees.graph import Graph
from treegen.learn.trees.growth import Growth
from treegen.learn.trees.linear import quantities
from treegen.learn.trees.moves import preferences
from treegen.learn.trees.pairs import Pair, Pairs, Response, pair_axis
from treegen.learn.trees.problem import Problem, Progress, Settings
from treegen.learn.trees.pruning import prune_at_price
from treegen.learn.trees.questions import Features, Same
from treegen.learn.trees.rounding import round_thresholds, round_values
from treegen.learn.trees.search import MOST_ROWS_TO_SEARCH, Search
from treegen.learn.trees.sizing import (
    MOST_LEAVES,
    CrossValidation,
    Size,
    grow_and_prune,
    inner_folds,
    leaves_for_exactness,
)
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import merge_alike, prefer_flags, recounted
from treegen.learn.trees.tree import TreeNode

_MOST_LEAVES_TO_SEARCH = 200
_MOST_FORMULAS = 180  # where no limit is given
# The share of the held-out loss that pairs or formulas must remove, since they are harder to read.
_MARGIN = 0.03
_MARGIN_OF_A_TRIAL = 0.08  # more, since the questions of a searched tree have seen the held-out rows
_ROWS_FOR_A_LEAF_ON_TRIAL = 100
_WORK_OF_A_SEARCH = 1.8e8  # about a second
# With no limit on the leaves, the search mostly saves a few of them, so its work is fitted to the table.
_WORK_FOR_A_CELL, _LEAST_WORK = 250, 3e7
# The share of Brier's score in the loss. Errors alone often tie, and their ups and downs unsettle the size.
_SOFTNESS, _SOFTNESS_WITH_A_LIMIT = 0.2, 0.1
_FEWEST_NOISY_ROWS = 5
_SAMPLE = 20_000  # rows of a longer table on which the top of its tree is worked out
_LEAVES_TO_SEARCH_AGAIN = range(2, 65)


def learn(problem: Problem, settings: Settings, progress: Progress | None) -> tuple[TreeNode, Splitter]:
    learner = _Learner(problem, settings, progress)
    root = learner.from_sample() if problem.size > MOST_ROWS_TO_SEARCH else learner.from_scratch()
    splitter, rows = learner.splitter, np.arange(problem.size)
    round_thresholds(splitter, root, rows)
    prefer_flags(root, problem.features, rows)
    root = recounted(splitter, root, rows)
    if isinstance(splitter.scorer, FormulaError):
        splitter.scorer.finish(root)
    elif not problem.classes:
        round_values(root)
    if not settings.mixed_leaves:
        merge_alike(root)
    return root, splitter


class _Learner:
    splitter: Splitter

    def __init__(self, problem: Problem, settings: Settings, progress: Progress | None) -> None:
        self._problem, self._folds = inner_folds(problem, settings.effort)
        self._settings, self._progress = settings, progress
        self._axes = feature_axes(problem.features, settings.cuts)
        self._inputs: list[int] | None = None  # of the formulas

    def from_scratch(self, searches: int = 3) -> TreeNode:
        problem, settings = self._problem, self._settings
        start = self._start()
        proven = _pairs_in(start) if start else []
        best = self._with_formulas(start, proven) or self._validated(proven, None)
        rough, rows = best.growths[0].root, self._folds[0][0]
        pairs = Pairs(problem, self._axes, rough) if settings.pairs else None
        offered = pairs.for_target(rough, rows) if pairs and not self._inputs else []
        have_won = bool(proven)
        if offered and not have_won and (paired := self._validated(offered, None)).beats(best, _MARGIN):
            best, have_won = paired, True
        size = self._size(best)
        if settings.max_leaves is None and size.leaves > _MOST_LEAVES_TO_SEARCH:
            return grow_and_prune(self.splitter, size, self._progress)
        if proven and offered:
            self.splitter = self._splitter(self._bins(proven + offered), None)
        root = self._search(size, start)
        if pairs and (have_won or self._deserves_a_trial(size)):
            for _ in range(searches - 1 if settings.max_leaves else min(searches - 1, 1)):
                if root.leaves() not in _LEAVES_TO_SEARCH_AGAIN or self._is_exact(root):
                    break
                # Now that the subtrees are known, so is what a pair would have to tell apart at each node.
                fresh = pairs.for_responses(_preferences(self.splitter, root, np.arange(problem.size)))
                if not (fresh := fresh if have_won else fresh + offered):
                    break
                self.splitter = self._splitter(self._bins(_pairs_in(root) + fresh), self._inputs)
                before, root = root, self._search(size, root)
                if (
                    not have_won
                    and _pairs_in(root)
                    and not (have_won := best.prefers(root, before, _MARGIN_OF_A_TRIAL))
                ):
                    root = before
                    break
        return root if self._is_exact(root) else self._exact(size, root) or root

    def _deserves_a_trial(self, size: Size) -> bool:
        """With many rows and little noise, the search may find a use for pairs that greedy trees missed."""
        limit = self._settings.max_leaves
        has_rows = limit is not None and self._problem.size >= _ROWS_FOR_A_LEAF_ON_TRIAL * limit
        return bool(self._inputs) or (has_rows and size.noise < size.baseline / 2)

    def from_sample(self) -> TreeNode:
        problem, settings = self._problem, self._settings
        rows = np.sort(np.random.default_rng(0).choice(problem.size, _SAMPLE, replace=False))
        sampler = _Learner(problem.take(rows), settings, self._progress)
        start = sampler.from_scratch(searches=1 if settings.max_leaves is None else 3)
        if sampler._inputs:  # a column may have gaps that the sample lacks
            self._inputs = [each for each in sampler._inputs if is_complete(problem.features[each])]
        size = self._size(self._validated(_pairs_in(start), self._inputs))
        if settings.max_leaves is None and size.leaves > _MOST_LEAVES_TO_SEARCH:
            return grow_and_prune(self.splitter, size, self._progress)
        everyone = np.arange(problem.size)
        start = recounted(self.splitter, start, everyone)
        round_thresholds(self.splitter, start, everyone)  # or slivers would be grown to mend them
        return self._search(size, start)

    def _start(self) -> TreeNode | None:
        """The given tree, if its questions mean the same here. Its pairs have already proved their worth."""
        tree = self._settings.start
        if tree is None or self._settings.max_leaves is None:
            return None
        kinds = (
            [(each.kind, each.categories) for each in some]
            for some in (tree.features, self._problem.features)
        )
        return tree.root if next(kinds) == next(kinds) else None

    def _with_formulas(self, start: TreeNode | None, pairs: list[Pair]) -> CrossValidation | None:
        """Where they beat constant leaves that are judged by the same loss."""
        problem, settings = self._problem, self._settings
        if problem.classes or settings.label_bins is not None or settings.cuts is not None:
            return None
        if not quantities(problem.features):
            return None
        had_some = start and any(formula.terms for node in start.walk() for formula in node.formulas)
        if start and had_some and (inputs := formula_inputs(problem.features, start)):
            self._inputs = inputs
            return self._validated(pairs, inputs)
        constant = self._validated(pairs, [])
        inputs = formula_inputs(problem.features, constant.growths[0].root)
        if not inputs or not (computed := self._validated(pairs, inputs)).beats(constant, _MARGIN):
            return None
        self._inputs = inputs
        return computed

    def _size(self, validation: CrossValidation) -> Size:
        problem, settings = self._problem, self._settings
        self.splitter, size = validation.splitter, validation.size(self._progress)
        if not problem.classes and problem.size > 100 and size.noise > size.baseline / 10:
            # Squared error pays well for a leaf around one outlier, which then predicts nothing.
            self._settings = replace(
                settings, min_samples_leaf=max(settings.min_samples_leaf, _FEWEST_NOISY_ROWS)
            )
            self.splitter = self._splitter(self.splitter.bins, self._inputs)
        return size

    def _validated(self, pairs: list[Pair], inputs: list[int] | None) -> CrossValidation:
        splitter = self._splitter(self._bins(pairs), inputs)
        return CrossValidation(
            splitter, self._problem, self._folds, _MOST_FORMULAS if inputs else MOST_LEAVES
        )

    def _bins(self, pairs: list[Pair]) -> Bins:
        features = self._problem.features
        axes = self._axes + [pair_axis(features, pair) for pair in dict.fromkeys(pairs)]
        return Bins(features, self._problem.size, axes)

    def _splitter(self, bins: Bins, inputs: list[int] | None) -> Splitter:
        softness = _SOFTNESS if self._settings.max_leaves is None else _SOFTNESS_WITH_A_LIMIT
        scorer = make_scorer(self._problem, self._settings, softness, inputs)
        handicaps = np.array([_handicap(axis) for axis in bins.axes])
        return (FormulaSplitter if inputs else Splitter)(bins, scorer, self._settings, handicaps)

    def _search(self, size: Size, start: TreeNode | None) -> TreeNode:
        splitter, limit = self.splitter, self._settings.max_leaves
        assert splitter.handicaps is not None
        reading_cost = np.array([_reading_cost(axis, self._problem.features) for axis in splitter.bins.axes])
        # Cross-validation charged nothing for reading, so the price drops to keep the size.
        price = size.price if limit else size.price * 0.7
        fees = splitter.handicaps * size.noise + reading_cost * price / (4 if limit else 1)
        search = Search(Graph(splitter, price, fees))
        search.start(start, min(size.leaves, limit or math.inf))
        root = search.run(self._work(), self._progress).to_tree()
        # The search finds more in noise than greedy growth did, so leaves past that size must save more.
        for surcharge in (0.85, 1, 1.25, 1.5, 2, 2.5):
            if root.leaves() > 1.1 * size.leaves + 1:
                prune_at_price(root, splitter.scorer, surcharge * size.price)
        return root

    def _work(self) -> float:
        work, cells = _WORK_OF_A_SEARCH, self._problem.size * len(self._axes)
        if self._settings.max_leaves is None:
            work = min(work / 2, _LEAST_WORK + _WORK_FOR_A_CELL * cells)
        return work * self._settings.effort

    def _exact(self, size: Size, best: TreeNode) -> TreeNode | None:
        """A tree that gets every row right, if there is one small enough to be believed."""
        most = leaves_for_exactness(self.splitter.bins, size, best.leaves())
        if not most or self._inputs:
            return None
        greedy = Growth(self.splitter, np.arange(self._problem.size)).extend(4 * most)
        if not self._is_exact(greedy):
            return None
        least = min(self.splitter.scorer.loss(node) for node in greedy.walk() if node.children)
        root = self._search(size._replace(price=least / 1000, leaves=greedy.leaves(), noise=0.0), greedy)
        return root if root.leaves() <= most and self._is_exact(root) else None

    @staticmethod
    def _is_exact(root: TreeNode) -> bool:
        return all(node.children or not node.impurity for node in root.walk())


def _preferences(splitter: Splitter, root: TreeNode, rows: Array) -> Iterator[Response]:
    for node, reaching in root.route(splitter.bins.features, rows):
        if node.children and node.count > root.count / 50:
            caring, amounts = preferences(splitter, node, reaching)
            yield caring, amounts[:, None]


def _pairs_in(root: TreeNode) -> list[Pair]:
    asked = [node.question for node in root.walk() if node.question and node.question.term.others]
    return [Same(question.term) if isinstance(question, Same) else question.term for question in asked]


def _reading_cost(axis: Axis, features: Features) -> float:
    """How much harder a split is to read than one on a single input, in leaves."""
    first, others = axis.term
    if not others:
        return 0.0
    (other, weight), *more = others
    if more or abs(weight) != 1:
        return 1.25 + 0.5 * len(others)
    return 0.75 + (weight > 0) + 1.5 * (features[first].kind != features[other].kind)


def _handicap(axis: Axis) -> float:
    """What an axis gains on noise beyond a plain threshold, by having more splits to choose from."""
    if axis.kind == "categories":
        return max(0.6 * axis.width - 4, 0.0)
    return 2.0 * len(axis.term.others)
