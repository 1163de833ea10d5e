"""Fits a tree to some of a table's rows, as the options ask.

With `--memory`, the recorded action of the row before is such a good guess that a tree may learn just to
repeat it, and then never act in a game. So each tree is judged by a replay in which it has its own memory.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from treegen.arrays import Array
from treegen.learn.options import Binning, Options
from treegen.learn.preparation import Setup
from treegen.learn.trees import FittedTree, Problem, Progress, Settings, SplitTrace, Trace, fit, tuning_for
from treegen.learn.trees.folds import with_groups
from treegen.tables import Column

_LESSONS = 2  # rounds in which a tree also learns from the memories that its own mistakes gave it
_COST_OF_A_LEAF = 0.005  # as a share of the errors
_MARGIN = 0.95  # the share of the errors below which a tree with more memory is better
_GOOD_ENOUGH = 0.001  # the share of rows that are wrong


def fit_problem(
    problem: Problem, options: Options, progress: Progress | None = None, trace: Trace | None = None
) -> FittedTree:
    return fit(problem, _settings(problem, options), progress, trace)


def tuned(setup: Setup, options: Options, progress: Progress | None) -> Options:
    """With the kind and size of tree settled. With `--memory`, each tree that is tried settles its own."""
    if setup.timeline is not None:
        return options
    return replace(options, tuning=tuning_for(setup.problem, _settings(setup.problem, options), progress))


def _settings(problem: Problem, options: Options) -> Settings:
    if options.bins is None:
        return options.settings
    numeric = {at: column for at, column in enumerate(problem.features) if column.kind in ("float", "int")}
    cuts = {at: bin_edges(column, options.bins, options.binning) for at, column in numeric.items()}
    return replace(options.settings, cuts=cuts)


def fit_rows(
    setup: Setup,
    options: Options,
    rows: Array | None = None,
    progress: Progress | None = None,
    trace: Trace | None = None,
) -> FittedTree:
    """`rows` are those to learn from, where that is not all of them."""
    problem = setup.problem if rows is None else setup.problem.take(rows)
    if setup.timeline is None:
        return fit_problem(problem, options, progress, trace)
    rows = np.arange(problem.size) if rows is None else rows
    best, least = None, np.inf
    for tree, steps, errors in _with_memory(setup, options, problem, rows, progress):
        cost = (errors + 20 / problem.size) * (1 + _COST_OF_A_LEAF * len(tree.leaves))
        if cost < least * _MARGIN:
            best, least = (tree, steps), cost
        if errors <= _GOOD_ENOUGH:
            break
    assert best is not None
    for step in best[1]:
        if trace:
            trace(step)
    return best[0]


def features_seen(setup: Setup, tree: FittedTree) -> tuple[Column, ...]:
    """The features of every row, with the memory that this tree's own decisions would have left."""
    features, timeline = setup.problem.features, setup.timeline
    if timeline is None or not any(at >= len(features) - len(timeline.refs) for at in tree.features_used):
        return features
    own = timeline.columns(timeline.replayed(setup.brain_with(replace(tree, mixed_leaves=False))))
    return (*features[: -len(own)], *own)


def _with_memory(
    setup: Setup, options: Options, problem: Problem, rows: Array, progress: Progress | None
) -> Iterator[tuple[FittedTree, list[SplitTrace], float]]:
    """Trees with ever more kinds of memory, each with its trace and the share of errors in its replay."""
    assert setup.timeline is not None
    count, size = len(problem.features), problem.size
    current = count - len(setup.timeline.refs)
    timers = range(current + 1, count)
    # Nothing; `current`; that and `since`; everything.
    for hidden in dict.fromkeys((range(current, count), timers, timers[:1], range(0))):
        lessons = [problem.features]
        for _ in range(1 + _LESSONS):
            steps: list[SplitTrace] = []
            tree = fit_problem(
                _stacked(problem, lessons, hidden), options, progress, steps.append if options.trace else None
            )
            lessons.append(tuple(column.take(rows) for column in features_seen(setup, tree)))
            guided, alone = (
                float(np.average(tree.predict(each, size) != problem.target, weights=problem.weights))
                for each in (lessons[0], lessons[-1])
            )
            yield _recounted(tree, lessons[-1], problem) if len(lessons) > 2 else tree, steps, alone
            if alone <= 1.1 * guided:
                break


def _stacked(problem: Problem, lessons: Sequence[Sequence[Column]], hidden: Sequence[int]) -> Problem:
    """The rows once for each lesson, with some features made constant. Copies of a row stay in one group."""
    stacked = problem
    if lessons[1:]:
        stacked = with_groups(problem, 5)[0].take(np.tile(np.arange(problem.size), len(lessons)))
    features = []
    for at, versions in enumerate(zip(*lessons, strict=True)):
        values = np.concatenate([column.values for column in versions])
        features.append(replace(versions[0], values=np.zeros_like(values) if at in hidden else values))
    return replace(stacked, features=tuple(features))


def _recounted(tree: FittedTree, features: Sequence[Column], problem: Problem) -> FittedTree:
    """So that the notes beside the rules count each recorded row once."""
    for node, rows in tree.root.route(features, np.arange(problem.size)):
        node.count = len(rows)
    return tree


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
        edges = np.ceil(edges) if column.kind == "int" else edges.astype(np.float32)
    return sorted(set(edges.tolist()))
