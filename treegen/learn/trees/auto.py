"""The default algorithm: pick pairs of inputs, choose a size, search for the best tree, and round it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Axis, Bins, feature_axes
from treegen.learn.trees.criteria import make_scorer
from treegen.learn.trees.graph import Graph
from treegen.learn.trees.growth import Growth
from treegen.learn.trees.moves import preferences
from treegen.learn.trees.pairs import Pair, Pairs, pair_axis
from treegen.learn.trees.problem import Problem, Progress, Settings
from treegen.learn.trees.pruning import prune_at_price
from treegen.learn.trees.questions import Features, Same
from treegen.learn.trees.rounding import round_thresholds, round_values
from treegen.learn.trees.search import MOST_ROWS_TO_SEARCH, Search
from treegen.learn.trees.sizing import Size, choose_size, grow_and_prune, leaves_for_exactness
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import merge_alike, prefer_flags, recounted
from treegen.learn.trees.tree import TreeNode

_MOST_LEAVES_TO_SEARCH = 200  # in a long table
_PAIRS = 40
_ROUGH_LEAVES = 16
_WORK_OF_A_SEARCH = 1.8e8
_SOFTNESS = 0.1  # errors alone often tie, and a little of Brier's score then prefers the purer leaves
_FEWEST_NOISY_ROWS = 5
_SAMPLE = 20_000  # rows of a longer table on which the top of its tree is worked out
_LEAVES_TO_SEARCH_AGAIN = range(5, 65)


def learn(problem: Problem, settings: Settings, progress: Progress | None) -> tuple[TreeNode, Splitter]:
    learner = _Learner(problem, settings, progress)
    root = learner.from_sample() if problem.size > MOST_ROWS_TO_SEARCH else learner.from_scratch()
    rows = np.arange(problem.size)
    round_thresholds(learner.splitter, root, rows)
    prefer_flags(root, problem.features, rows)
    root = recounted(learner.splitter, root, rows)
    if not problem.classes:
        round_values(root)
    if not settings.mixed_leaves:
        merge_alike(root)
    return root, learner.splitter


class _Learner:
    splitter: Splitter

    def __init__(self, problem: Problem, settings: Settings, progress: Progress | None) -> None:
        self._problem, self._settings, self._progress = problem, settings, progress
        self._axes = feature_axes(problem.features, settings.cuts)
        self._scorer = make_scorer(problem, settings, _SOFTNESS)

    def from_scratch(self, searches: int = 3) -> TreeNode:
        self._compare([])
        rough = Growth(self.splitter, np.arange(self._problem.size)).extend(_ROUGH_LEAVES)
        pairs = Pairs(self._problem, self._axes, rough)
        chosen = _shortlist(pairs.for_target(rough))
        if chosen:
            self._compare(chosen)
        size = self._size()
        root = self._search(size, None)
        for _ in range(searches - 1):
            if root.leaves() not in _LEAVES_TO_SEARCH_AGAIN or self._is_exact(root):
                break
            # Now that the subtrees are known, so is what a pair would have to tell apart at each node.
            fresh = _shortlist(pairs.for_responses(self._preferences(root)))
            if set(fresh) <= set(chosen):
                break
            self._compare(chosen := _pairs_in(root) + fresh)
            root = self._search(size, root)
        return root if self._is_exact(root) else self._exact(size, root) or root

    def from_sample(self) -> TreeNode:
        problem, settings = self._problem, self._settings
        rows = np.sort(np.random.default_rng(settings.seed).choice(problem.size, _SAMPLE, replace=False))
        searches = 1 if settings.max_leaves is None else 3
        start = _Learner(problem.take(rows), settings, self._progress).from_scratch(searches)
        self._compare(_pairs_in(start))
        size, everyone = self._size(), np.arange(problem.size)
        if settings.max_leaves is None and size.leaves > _MOST_LEAVES_TO_SEARCH:
            return grow_and_prune(self.splitter, size, self._progress)
        round_thresholds(self.splitter, start, everyone)  # or slivers would be grown to mend them
        return self._search(size, start)

    def _size(self) -> Size:
        problem, settings = self._problem, self._settings
        size = choose_size(self.splitter, problem, self._progress)
        if not problem.classes and problem.size > 100 and size.noise > size.baseline / 10:
            # Squared error pays well for a leaf around one outlier, which then predicts nothing.
            fewest = max(settings.min_samples_leaf, _FEWEST_NOISY_ROWS)
            self._settings = replace(settings, min_samples_leaf=fewest)
            self._scorer = make_scorer(problem, self._settings, _SOFTNESS)
            self._split_on(self.splitter.bins)
        return size

    def _compare(self, pairs: list[Pair]) -> None:
        """From now on, splits may use these pairs."""
        features = self._problem.features
        axes = self._axes + [pair_axis(features, pair) for pair in dict.fromkeys(pairs)]
        self._split_on(Bins(features, self._problem.size, axes))

    def _split_on(self, bins: Bins) -> None:
        handicaps = np.array([_handicap(axis) for axis in bins.axes])
        self.splitter = Splitter(bins, self._scorer, self._settings, handicaps)

    def _search(self, size: Size, start: TreeNode | None) -> TreeNode:
        splitter, limit = self.splitter, self._settings.max_leaves
        assert splitter.handicaps is not None
        reading_cost = np.array([_reading_cost(axis, self._problem.features) for axis in splitter.bins.axes])
        # Cross-validation charged nothing for reading, so the price drops to keep the size.
        price = size.price if limit else size.price * 0.7
        fees = splitter.handicaps * size.noise + reading_cost * price / (4 if limit else 1)
        search = Search(Graph(splitter, price, fees))
        search.start(start, min(size.leaves, limit or math.inf))
        root = search.run(_WORK_OF_A_SEARCH, self._progress).to_tree()
        # The search finds more in noise than greedy growth did, so leaves past that size must save more.
        for surcharge in (0.85, 1, 1.25, 1.5, 2, 2.5):
            if root.leaves() > 1.1 * size.leaves + 1:
                prune_at_price(root, self._scorer, surcharge * size.price)
        return root

    def _preferences(self, root: TreeNode) -> Iterator[tuple[Array, Array]]:
        for node, rows in root.route(self._problem.features, np.arange(self._problem.size)):
            if node.children and node.count > root.count / 50:
                caring, amounts = preferences(self.splitter, node, rows)
                yield caring, amounts[:, None]

    def _exact(self, size: Size, best: TreeNode) -> TreeNode | None:
        """A tree that gets every row right, if there is one small enough to be believed."""
        most = leaves_for_exactness(self.splitter.bins, size, best.leaves())
        if not most:
            return None
        greedy = Growth(self.splitter, np.arange(self._problem.size)).extend(4 * most)
        if not self._is_exact(greedy):
            return None
        least = min(self._scorer.loss(node) for node in greedy.walk() if node.children)
        root = self._search(size._replace(price=least / 1000, leaves=greedy.leaves(), noise=0.0), greedy)
        return root if root.leaves() <= most and self._is_exact(root) else None

    @staticmethod
    def _is_exact(root: TreeNode) -> bool:
        return all(node.children or not node.impurity for node in root.walk())


def _pairs_in(root: TreeNode) -> list[Pair]:
    asked = [node.question for node in root.walk() if node.question and node.question.term.other is not None]
    return [Same(question.term) if isinstance(question, Same) else question.term for question in asked]


def _shortlist(worth: Counter[Pair]) -> list[Pair]:
    return [pair for pair, _ in worth.most_common(_PAIRS)]


def _reading_cost(axis: Axis, features: Features) -> float:
    """How much harder a split is to read than one on a single input, in leaves."""
    first, other, op = axis.term
    if other is None:
        return 0.0
    unlike_units = features[first].kind != features[other].kind
    return 0.75 + (op == "+") + 1.5 * unlike_units


def _handicap(axis: Axis) -> float:
    """What an axis gains on noise beyond a plain threshold, by having more splits to choose from."""
    if axis.kind == "categories":
        return max(0.6 * axis.width - 4, 0.0)
    return 0.0 if axis.term.other is None else 2.0
