"""Fits trees, and estimates how they do on rows that they have not seen.

Each fold repeats the whole of training on its own rows: the bins, the tree, and the choice of its size.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from treegen.arrays import Array
from treegen.learn.options import Binning, Options
from treegen.learn.planning import Plan
from treegen.learn.scores import ActionScores, Scores, score_actions, score_numbers
from treegen.learn.trees import Criterion, Problem, Progress, Trace, Tree, fit, make_folds
from treegen.tables import Column

_FOLDS = 5
# Past this many held-out rows, another fold costs as much as training and adds little certainty.
_ENOUGH_ROWS = 1500
_ENOUGH_GROUPS = 5
_ENOUGH_ROWS_IN_FEW_GROUPS = 100_000
_DEEPEST_COMPARED = 8

Folds = Sequence[tuple[Array, Array]]


@dataclass(frozen=True)
class HeldOut:
    scores: Scores
    folds: int  # into which the rows were divided
    folds_run: int
    group: str | None  # the column whose groups were kept whole


@dataclass(frozen=True)
class Trial:
    """One cell of the table by criterion and depth."""

    criterion: str
    depth: int
    score: float  # accuracy, or RMSE for numbers


def learn(
    problem: Problem, options: Options, progress: Progress | None = None, trace: Trace | None = None
) -> Tree:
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


def hold_out(plan: Plan, options: Options, progress: Progress) -> HeldOut | None:
    """None where it was not wanted, or there is only one row or group."""
    folds = [] if options.folds == 0 else _folds(plan, options)
    if not folds:
        return None
    run = folds if options.folds else folds[: _folds_needed(folds, plan.problem.groups)]

    def told(fold: int) -> Progress:
        return lambda stage, share: progress(f"held-out estimate {fold + 1} of {len(run)}: {stage}", share)

    return HeldOut(_cross_validate(plan, options, run, told), len(folds), len(run), plan.group)


def compare(plan: Plan, options: Options, progress: Progress) -> list[Trial]:
    """Every criterion at every depth, on the same folds. `cart` stands in for the slower `auto`."""
    folds = _folds(plan, options)
    by_classes = plan.problem.classes or options.label_bins is not None
    criteria: Sequence[Criterion] = ("gini", "entropy", "gain-ratio") if by_classes else ("mse",)
    depths = range(1, (options.max_depth or _DEEPEST_COMPARED) + 1)
    algorithm = "cart" if options.algorithm == "auto" else options.algorithm
    trials: list[Trial] = []
    for criterion in criteria if folds else ():
        for depth in depths:
            progress("comparing criteria and depths", len(trials) / len(criteria) / len(depths))
            tried = replace(options, algorithm=algorithm, criterion=criterion, max_depth=depth)
            scores = _cross_validate(plan, tried, folds, lambda fold: None)
            trials.append(
                Trial(criterion, depth, scores.accuracy if isinstance(scores, ActionScores) else scores.rmse)
            )
    return trials


def score(plan: Plan, rows: Array | slice, decided: Array) -> Scores:
    problem = plan.problem
    weights, groups = (None if each is None else each[rows] for each in (plan.weights, problem.groups))
    if problem.classes:
        return score_actions(problem.classes, problem.target[rows], decided, weights, groups)
    return score_numbers(problem.target[rows], decided, weights, groups)


def _folds(plan: Plan, options: Options) -> Folds:
    folds = make_folds(plan.problem, options.folds or _FOLDS, options.seed)
    weights = plan.weights
    return [fold for fold in folds if weights is None or all(weights[rows].any() for rows in fold)]


def _folds_needed(folds: Folds, groups: Array | None) -> int:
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


def _cross_validate(
    plan: Plan, options: Options, folds: Folds, told: Callable[[int], Progress | None]
) -> Scores:
    decided = []
    for fold, (training, held) in enumerate(folds):
        tree = learn(plan.problem.take(training), options, told(fold))
        decided.append(tree.predict(plan.problem.take(held).features, len(held)))
    return score(plan, np.concatenate([held for _, held in folds]), np.concatenate(decided))
