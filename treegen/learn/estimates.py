"""Fits trees, and estimates how they do on rows that they have not seen.

Each fold has its own bins, pairs and tree. The folds share the kind and size of tree that were chosen on all
rows, except in a small table, where a few held-out rows could sway that choice.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from treegen.arrays import Array
from treegen.learn.fitting import features_seen, fit_rows
from treegen.learn.options import Options
from treegen.learn.preparation import Setup, with_memory
from treegen.learn.scores import ActionScores, Scores, score_actions, score_numbers
from treegen.learn.trees import Criterion, FittedTree, Problem, Progress, make_folds
from treegen.learn.trees.folds import Fold, Method, with_groups
from treegen.learn.trees.pruning import cut_back
from treegen.learn.workers import Workers
from treegen.tables import Table

_FOLDS = 5
# Past this many held-out rows, another fold costs as much as training and adds little certainty.
_ENOUGH_ROWS = 1500
_ENOUGH_GROUPS = 5
_ENOUGH_ROWS_IN_FEW_GROUPS = 100_000
_DEEPEST_COMPARED = 8

_CELLS_OF_A_SMALL_TABLE = 3000
_EFFORT_WITH_A_LIMIT = 0.3
_SMALLER_SIZES = (8, 16, 32, 64)
_QUICK_LEAVES, _ROWS_FOR_A_HINT, _FEWEST_ROWS_GAINED = 24, 12_000, 8


@dataclass(frozen=True)
class HeldOut:
    scores: Scores  # of the first target
    arguments: dict[str, Scores]  # on the rows whose action was right
    folds: int  # into which the rows were divided
    folds_run: int
    method: Method  # what was held out whole
    group: str | None  # the column that named the groups
    by_leaves: dict[int, float]  # for large trees: the accuracy or RMSE when they are cut back


@dataclass(frozen=True)
class Trial:
    """One cell of the table by criterion and depth."""

    criterion: str
    depth: int
    score: float  # accuracy, or RMSE for numbers


class Estimate:
    """The held-out estimate. Given workers, its trees are fitted while the caller fits the real one."""

    def __init__(self, setup: Setup, options: Options, workers: Workers | None = None) -> None:
        self._setup, options = setup, _for_a_fold(setup.problem, options)
        self._problem, self._method, self._folds = _folds(setup, options)
        self._run = self._folds[: options.folds or _folds_needed(self._folds, self._problem.groups)]
        training = [rows for rows, _ in self._run]
        self._trees: Callable[[], Iterable[FittedTree]]  # from the last
        if workers and training and setup.timeline is None:
            self._trees = workers.fit([setup.problem.take(rows) for rows in training], options)
        else:
            self._trees = lambda: (fit_rows(setup, options, rows) for rows in reversed(training))

    def finish(self, leaves: int, progress: Progress) -> HeldOut | None:
        """None where there is only one row. `leaves` is the size of the written tree."""
        trees: list[FittedTree] = []
        for tree in self._trees():
            trees.insert(0, tree)
            progress("making the held-out estimate", len(trees) / len(self._run))
        if not trees:
            return None
        tests = partial(_tested, self._setup, self._problem, self._run)
        is_large = leaves > _SMALLER_SIZES[-1] and not self._problem.arguments
        sizes = _SMALLER_SIZES if is_large else ()
        by_leaves = {size: _headline(tests([cut_back(tree, size) for tree in trees])[0]) for size in sizes}
        group = self._setup.group if self._method == "groups" else None
        return HeldOut(*tests(trees), len(self._folds), len(self._run), self._method, group, by_leaves)


def _for_a_fold(problem: Problem, options: Options) -> Options:
    """With a shorter search or none, which makes the estimate a little cautious."""
    if problem.size * len(problem.features) <= _CELLS_OF_A_SMALL_TABLE:
        return replace(options, tuning=None)
    return replace(options, effort=_EFFORT_WITH_A_LIMIT if options.max_leaves else 0.0)


def training_scores(setup: Setup, tree: FittedTree) -> Scores:
    everyone = np.arange(setup.problem.size)
    return _tested(setup, setup.problem, [(everyone, everyone)], [tree])[0]


def compare(setup: Setup, options: Options, progress: Progress) -> list[Trial]:
    """Every criterion at every depth, on the same folds. `cart` stands in for the slower `auto`."""
    problem, _, folds = _folds(setup, options)
    by_classes = problem.classes or options.label_bins is not None
    criteria: Sequence[Criterion] = ("gini", "entropy", "gain-ratio") if by_classes else ("mse",)
    depths = range(1, (options.max_depth or _DEEPEST_COMPARED) + 1)
    algorithm = "cart" if options.algorithm == "auto" else options.algorithm
    trials: list[Trial] = []
    for criterion in criteria if folds else ():
        for depth in depths:
            progress("comparing criteria and depths", len(trials) / len(criteria) / len(depths))
            tried = replace(options, algorithm=algorithm, criterion=criterion, max_depth=depth, tuning=None)
            trees = [fit_rows(setup, tried, training) for training, _ in folds]
            trials.append(Trial(criterion, depth, _headline(_tested(setup, problem, folds, trees)[0])))
    return trials


def memory_would_give(table: Table, setup: Setup, options: Options) -> tuple[float, float] | None:
    """The accuracy of quick trees without `--memory` and with it, where that clearly helps."""
    if options.memory or table.runs is None or len(setup.problem.classes) < 2 or options.tree:
        return None
    quick = replace(
        options, algorithm="cart", criterion=None, max_leaves=_QUICK_LEAVES, trace=False, choose=False
    )
    rows = np.flatnonzero(~table.column(setup.target).unknown)[:_ROWS_FOR_A_HINT]
    first_rows = replace(setup.problem.take(np.arange(len(rows))), arguments=(), takes=())
    plain = replace(setup, problem=first_rows)
    timed = with_memory(plain, table.take(np.arange(rows[-1] + 1)), {}, rows)
    problem, _, folds = _folds(timed, quick)
    folds = folds[: _folds_needed(folds, None)][:2]
    if not folds:
        return None
    without, helped = (
        _tested(each, problem, folds, [fit_rows(each, quick, training) for training, _ in folds])[0]
        for each in (plain, timed)
    )
    gain = _headline(helped) - _headline(without)
    is_clear = gain > max((1 - _headline(without)) / 5, _FEWEST_ROWS_GAINED / helped.rows)
    return (_headline(without), _headline(helped)) if is_clear else None


def _tested(
    setup: Setup, problem: Problem, folds: Sequence[Fold], trees: Sequence[FittedTree]
) -> tuple[Scores, dict[str, Scores]]:
    """The scores of the first target and of the arguments, with each tree tested on its fold's held rows."""
    decided = np.full((1 + len(problem.arguments), problem.size), np.nan)
    for tree, (_, held) in zip(trees, folds, strict=True):
        features = features_seen(setup, tree)
        if len(held) < problem.size:
            used = tree.features_used
            features = tuple(
                column.take(held) if at in used else column for at, column in enumerate(features)
            )
        decided[0, held] = tree.predict(features, len(held))
        for at in range(len(problem.arguments)):
            decided[1 + at, held] = tree.predict_argument(at, features, len(held))

    def scored(recorded: Array, labels: Sequence[str], given: Array, rows: Array) -> Scores:
        weights, groups = (None if each is None else each[rows] for each in (setup.weights, problem.groups))
        if labels:
            return score_actions(labels, recorded[rows], given[rows].astype(np.intp), weights, groups)
        return score_numbers(recorded[rows], given[rows], weights, groups)

    rows = np.concatenate([held for _, held in folds])
    right = rows[decided[0, rows] == problem.target[rows]]
    right = right if setup.weights is None else right[setup.weights[right] > 0]
    arguments = {}
    for column, given in zip(problem.arguments, decided[1:], strict=True):
        is_given = given >= 0 if column.categories else np.isfinite(given)
        is_scored = is_given & np.isfinite(column.values) & ~column.unknown
        if len(known := right[is_scored[right]]):
            labels = ("false", "true") if column.kind == "bool" else column.categories
            arguments[column.name] = scored(column.values, labels, given, known)
    if setup.is_arguments_only and arguments:
        return next(iter(arguments.values())), arguments
    return scored(problem.target, problem.classes, decided[0], rows), arguments


def _headline(scores: Scores) -> float:
    return scores.accuracy if isinstance(scores, ActionScores) else scores.rmse


def _folds(setup: Setup, options: Options) -> tuple[Problem, Method, list[Fold]]:
    count, weights = options.folds or _FOLDS, setup.weights
    problem, method = with_groups(setup.problem, count)
    folds = make_folds(problem, count, options.seed)
    weighty = [fold for fold in folds if weights is None or all(weights[rows].any() for rows in fold)]
    return problem, method, weighty


def _folds_needed(folds: Sequence[Fold], groups: Array | None) -> int:
    for count in range(1, len(folds)):
        held = np.concatenate([rows for _, rows in folds[:count]])
        is_varied = groups is None or np.count_nonzero(np.bincount(groups[held])) >= _ENOUGH_GROUPS
        if len(held) >= (_ENOUGH_ROWS if is_varied else _ENOUGH_ROWS_IN_FEW_GROUPS):
            return count
    return len(folds)
