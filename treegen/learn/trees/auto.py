"""The default algorithm: grow a tree of the kind that tuning chose, search for a better one, and round it."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegen.learn.trees.binning import Axis, feature_axes
from treegen.learn.trees.formulas import FormulaError
from treegen.learn.trees.graph import Graph
from treegen.learn.trees.growth import Growth
from treegen.learn.trees.moves import preferences
from treegen.learn.trees.pairs import Pair, PairFinder, Response, pairs_in
from treegen.learn.trees.problem import Problem, Progress, Settings, Size, Tuning
from treegen.learn.trees.pruning import prune_at_alpha
from treegen.learn.trees.questions import Features
from treegen.learn.trees.rounding import round_thresholds, round_values
from treegen.learn.trees.search import Search
from treegen.learn.trees.sizing import FIRST_SIZE, grow_and_prune, has_better_questions
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import merge_alike, prefer_flags, refitted
from treegen.learn.trees.tilting import tilted
from treegen.learn.trees.tree import TreeNode
from treegen.learn.trees.tuning import make_splitter, sample_of, tune, warm_start

_MOST_LEAVES_TO_SEARCH, _MOST_FORMULAS_TO_SEARCH = 100, 16  # where no limit is given
_LEAVES_TO_SEARCH_AGAIN = range(2, 65)
_MARGIN_OF_A_TRIAL = 0.08  # high, since the questions of a searched tree have seen the held-out rows
_ROWS_FOR_A_LEAF_ON_TRIAL = 100
_WORK_OF_A_SEARCH = 1.8e8  # about a second
# With no limit on the leaves, the search mostly saves a few of them, so its work is fitted to the table.
_WORK_FOR_A_CELL, _LEAST_WORK = 100, 7e6
_FEWEST_NOISY_ROWS = 5
_ERRORS_FOR_A_TERM = 10


def learn(problem: Problem, settings: Settings, progress: Progress | None) -> tuple[TreeNode, Splitter]:
    learner = _Learner(problem, settings, settings.tuning or tune(problem, settings, progress), progress)
    root = learner.grow()
    splitter, rows = learner.splitter, np.arange(problem.size)
    round_thresholds(splitter, root, rows, may_move_rows=learner.searches)
    prefer_flags(root, problem.features, rows)
    root = refitted(splitter, root, rows)
    if isinstance(splitter.scorer, FormulaError):
        splitter.scorer.finish(root)
    elif not problem.classes:
        round_values(root)
    if not settings.mixed_leaves:
        merge_alike(root)
    return root, splitter


class _Learner:
    splitter: Splitter

    def __init__(
        self, problem: Problem, settings: Settings, tuning: Tuning, progress: Progress | None
    ) -> None:
        size = tuning.size
        if not problem.classes and problem.size > 100 and size.noise > size.baseline / 10:
            # Squared error pays well for a leaf around one outlier, which then predicts nothing.
            settings = replace(settings, min_samples_leaf=max(settings.min_samples_leaf, _FEWEST_NOISY_ROWS))
        self._problem, self._settings, self._tuning, self._progress = problem, settings, tuning, progress
        self._axes = feature_axes(problem.features, settings.cuts)
        self._rows = np.arange(problem.size)
        most = _MOST_FORMULAS_TO_SEARCH if tuning.inputs else _MOST_LEAVES_TO_SEARCH
        self.searches = settings.max_leaves is not None or (settings.effort > 0 and size.leaves <= most)

    def grow(self) -> TreeNode:
        sample = sample_of(self._problem)
        if sample is not self._problem:
            return self._from_sample(sample)
        start = warm_start(self._problem, self._settings)
        proven = pairs_in(start) if start else []
        self._use(proven)
        on_trial = not self._tuning.has_pairs and self._deserves_a_trial()
        if not (self._tuning.has_pairs or on_trial):
            return self._smallest_exact() or self._best(self._tuning.size, start)

        rough = Growth(self.splitter, self._rows).extend(1 if self._tuning.inputs else FIRST_SIZE)
        finder = PairFinder(self._problem, self._axes, start or rough)
        offered = [] if self._tuning.inputs else finder.for_target(rough, self._rows)
        if not on_trial:
            self._use(proven + offered)
        root = self._smallest_exact() or self._best(self._tuning.size, start)
        for _ in range(2 if self._settings.max_leaves else int(self.searches)):
            if root.leaves() not in _LEAVES_TO_SEARCH_AGAIN or _is_exact(root):
                break
            # Now that the subtrees are known, so is what a pair would have to tell apart at each node.
            before = root
            if self._settings.max_leaves:
                root = tilted(self.splitter, finder, root, _ERRORS_FOR_A_TERM * self._tuning.size.noise)
            fresh = finder.for_responses(self._preferences(root)) + (offered if on_trial else [])
            if not (fresh or pairs_in(root)):
                break
            self._use(pairs_in(root) + fresh)
            root = self._best(self._tuning.size, root)
            if on_trial and pairs_in(root):
                if not has_better_questions(self.splitter, self._problem, root, before, _MARGIN_OF_A_TRIAL):
                    return before
                on_trial = False
        return root

    def _from_sample(self, sample: Problem) -> TreeNode:
        """The search passes over nodes with very many rows, so the top of the tree comes from a sample."""
        size = self._tuning.size
        if not (self.searches or self._tuning.has_pairs):
            self._use([])
            return self._best(size, None)
        scaled = size._replace(
            alpha=size.alpha * math.sqrt(sample.size / self._problem.size),
            leaves=min(size.leaves, _MOST_LEAVES_TO_SEARCH),
        )
        start = _Learner(sample, self._settings, self._tuning._replace(size=scaled), self._progress).grow()
        self._use(pairs_in(start))
        start = refitted(self.splitter, start, self._rows)
        round_thresholds(self.splitter, start, self._rows, True)  # or slivers would be grown to mend them
        return self._best(size, start)

    def _use(self, pairs: list[Pair]) -> None:
        self.splitter = make_splitter(self._problem, self._settings, self._axes, pairs, self._tuning.inputs)

    def _deserves_a_trial(self) -> bool:
        """With many rows and little noise, the search may find a use for pairs that greedy trees missed."""
        limit, size = self._settings.max_leaves, self._tuning.size
        has_rows = limit is not None and self._problem.size >= _ROWS_FOR_A_LEAF_ON_TRIAL * limit
        is_promising = bool(self._tuning.inputs) or (has_rows and size.noise < size.baseline / 2)
        return self._settings.pairs and self.searches and is_promising

    def _preferences(self, root: TreeNode) -> Iterator[Response]:
        for node, reaching in root.route(self._problem.features, self._rows):
            if node.children and node.count > root.count / 50:
                caring, amounts = preferences(self.splitter, node, reaching)
                yield caring, amounts[:, None]

    def _best(self, size: Size, start: TreeNode | None) -> TreeNode:
        splitter, limit = self.splitter, self._settings.max_leaves
        if not self.searches:
            return grow_and_prune(splitter, size, self._progress)
        assert splitter.penalties is not None
        reading_cost = np.array([_reading_cost(axis, self._problem.features) for axis in splitter.bins.axes])
        # Cross-validation charged nothing for reading, so alpha drops to keep the size.
        alpha = size.alpha if limit else size.alpha * 0.7
        penalties = splitter.penalties * size.noise + reading_cost * alpha / (4 if limit else 1)
        search = Search(Graph(splitter, alpha, penalties))
        search.start(start, min(size.leaves, limit or math.inf))
        root = search.run(self._work(), self._progress).to_tree()
        # The search finds more in noise than greedy growth did, so leaves past that size must save more.
        for factor in (0.85, 1, 1.25, 1.5, 2, 2.5):
            if root.leaves() > 1.1 * size.leaves + 1:
                prune_at_alpha(root, splitter.scorer, factor * size.alpha)
        return root

    def _work(self) -> float:
        work = _WORK_OF_A_SEARCH
        if self._settings.max_leaves is None:
            # A measurement has more thresholds to try than a flag or a category has.
            cells = self._problem.size * sum(3 if axis.is_fine else 1 for axis in self._axes)
            work = min(work / 4, _LEAST_WORK + _WORK_FOR_A_CELL * cells)
        return work * self._settings.effort

    def _smallest_exact(self) -> TreeNode | None:
        """A tree that gets every row right, if there is one small enough to be believed."""
        size, most = self._tuning.size, self._tuning.size.exact_leaves
        if not most or self._tuning.inputs:
            return None
        root = Growth(self.splitter, self._rows).extend(min(2 * most, self._settings.max_leaves or math.inf))
        if root.children and _is_exact(root) and self.searches:
            least = min(self.splitter.scorer.loss(node) for node in root.walk() if node.children)
            root = self._best(size._replace(alpha=least / 1000, leaves=root.leaves(), noise=0.0), root)
        return root if root.leaves() <= most and _is_exact(root) else None


def _is_exact(root: TreeNode) -> bool:
    return all(node.children or not node.impurity for node in root.walk())


def _reading_cost(axis: Axis, features: Features) -> float:
    """How much harder a split is to read than one on a single input, in leaves."""
    first, others = axis.term
    if not others:
        return 0.0
    (other, weight), *more = others
    if more or abs(weight) != 1:
        return 1.5 + 0.5 * len(others)
    return 0.75 + (weight > 0) + 1.5 * (features[first].kind != features[other].kind)
