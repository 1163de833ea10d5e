"""Fits trees, and estimates how they do on rows that they have not seen.

Each fold repeats the whole of training on its own rows: the bins, the tree, and the choice of its size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treegen.arrays import Array
from treegen.learn.options import Binning, Options
from treegen.learn.preparation import Setup
from treegen.learn.scores import ActionScores, Scores, score_actions, score_numbers
from treegen.learn.trees import Criterion, FittedTree, Problem, Progress, Trace, fit, make_folds
from treegen.learn.trees.folds import Fold, Method, with_groups
from treegen.learn.trees.pruning import cut_back
from treegen.tables import Column

_FOLDS = 5
# Past this many held-out rows, another fold costs as much as training and adds little certainty.
_ENOUGH_ROWS = 1500
_ENOUGH_GROUPS = 5
_ENOUGH_ROWS_IN_FEW_GROUPS = 100_000
_DEEPEST_COMPARED = 8

_SMALLER_SIZES = (8, 16, 32, 64)


@dataclass(frozen=True)
class HeldOut:
    scores: Scores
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


def learn(
    problem: Problem, options: Options, progress: Progress | None = None, trace: Trace | None = None
) -> FittedTree:
    settings = options.settings
    if options.bins is not None:
        numeric = {
            at: column for at, column in enumerate(problem.features) if column.kind in ("float", "int")
        }
        cuts = {at: bin_edges(column, options.bins, options.binning) for at, column in numeric.items()}
        settings = replace(settings, cuts=cuts)
    return fit(problem, settings, progress, trace)


def bin_edges(column: Column, bins: int, binning: Binning) -> list[float]:
    """The inner edges. A value on an edge belongs to the bin above it."""
    values = column.values.astype(np.float64)
    values = values[np.isfinite(values)]
    if not len(values):
        return []
    shares = np.arange(1, bins) / bins
    edges = np.quantile(values, shares) if binning == "quantile" else values.min() + np.ptp(values) * shares
    # An edge at the least value would cut nothing off, so there the next value up opens the second bin.
    if (edges <= values.min()).any() and len(above := values[values > values.min()]):
        edges = np.where(edges <= values.min(), above.min(), edges)
    with np.errstate(over="ignore"):
        rounded: list[float] = np.unique(
            np.ceil(edges) if column.kind == "int" else edges.astype(np.float32)
        ).tolist()
    return rounded


def hold_out(setup: Setup, options: Options, leaves: int, progress: Progress) -> HeldOut | None:
    """None where it was not wanted, or there is only one row. `leaves` is the size of the written tree."""
    if options.folds == 0:
        return None
    problem, method, folds = _folds(setup, options)
    if not folds:
        return None
    run = folds if options.folds else folds[: _folds_needed(folds, problem.groups)]
    trees = []
    for at, (training, _) in enumerate(run):
        progress("making the held-out estimate", at / len(run))
        trees.append(learn(setup.problem.take(training), options))
    sizes = _SMALLER_SIZES if leaves > _SMALLER_SIZES[-1] else ()
    by_leaves = {
        size: _headline(_held_out_scores(setup, problem, run, [cut_back(tree, size) for tree in trees]))
        for size in sizes
    }
    scores = _held_out_scores(setup, problem, run, trees)
    return HeldOut(
        scores, len(folds), len(run), method, setup.group if method == "groups" else None, by_leaves
    )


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
            tried = replace(options, algorithm=algorithm, criterion=criterion, max_depth=depth)
            trees = [learn(setup.problem.take(training), tried) for training, _ in folds]
            trials.append(Trial(criterion, depth, _headline(_held_out_scores(setup, problem, folds, trees))))
    return trials


def score(setup: Setup, problem: Problem, rows: Array | slice, decided: Array) -> Scores:
    weights, groups = (None if each is None else each[rows] for each in (setup.weights, problem.groups))
    if problem.classes:
        return score_actions(problem.classes, problem.target[rows], decided, weights, groups)
    return score_numbers(problem.target[rows], decided, weights, groups)


def _headline(scores: Scores) -> float:
    return scores.accuracy if isinstance(scores, ActionScores) else scores.rmse


def _folds(setup: Setup, options: Options) -> tuple[Problem, Method, list[Fold]]:
    count, weights = options.folds or _FOLDS, setup.weights
    problem, method = with_groups(setup.problem, count)
    folds = make_folds(problem, count, options.seed)
    return (
        problem,
        method,
        [fold for fold in folds if weights is None or all(weights[rows].any() for rows in fold)],
    )


def _folds_needed(folds: Sequence[Fold], groups: Array | None) -> int:
    for count in range(1, len(folds)):
        held = np.concatenate([rows for _, rows in folds[:count]])
        varied = (
            groups is None
            or len(held) >= _ENOUGH_ROWS_IN_FEW_GROUPS
            or len(np.unique(groups[held])) >= _ENOUGH_GROUPS
        )
        if len(held) >= _ENOUGH_ROWS and varied:
            return count
    return len(folds)


def _held_out_scores(
    setup: Setup, problem: Problem, folds: Sequence[Fold], trees: Sequence[FittedTree]
) -> Scores:
    helds = [held for _, held in folds]
    decided = [
        tree.predict(problem.take(held).features, len(held)) for tree, held in zip(trees, helds, strict=True)
    ]
    return score(setup, problem, np.concatenate(helds), np.concatenate(decided))
