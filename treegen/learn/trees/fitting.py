"""Fits a tree by any of the algorithms."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from treegen.learn.trees import auto
from treegen.learn.trees.arguments import add_arguments
from treegen.learn.trees.binning import Bins, feature_axes
from treegen.learn.trees.criteria import make_scorer
from treegen.learn.trees.growth import Growth
from treegen.learn.trees.priorities import as_priorities
from treegen.learn.trees.problem import Problem, Progress, Settings, Tuning
from treegen.learn.trees.pruning import prune_pessimistically
from treegen.learn.trees.questions import read
from treegen.learn.trees.sizing import TINY_TABLE, CrossValidation, grow_and_prune, inner_folds
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import arrange
from treegen.learn.trees.tracing import explain
from treegen.learn.trees.tree import FittedTree, Trace, TreeNode
from treegen.learn.trees.tuning import tune


def fit(
    problem: Problem, settings: Settings, progress: Progress | None = None, trace: Trace | None = None
) -> FittedTree:
    """The same problem and settings always give the same tree."""
    problem = _prepared(problem)
    rows = np.arange(problem.size)
    if _is_one_leaf(problem, settings):
        root, _ = make_scorer(problem, settings).measure(rows)
        arrange(root, problem.features, rows, False)
    else:
        learn = auto.learn if settings.algorithm == "auto" else _greedy
        root, splitter = learn(problem, settings, progress)
        arrange(root, problem.features, rows, bool(splitter.bins.has_unknown.any()))
        if _may_be_a_list(problem, settings):
            root = as_priorities(splitter, root, problem.target)
        if trace:
            explain(splitter, root, trace)
    features = tuple(replace(column, values=np.empty(0), spelling=None) for column in problem.features)
    tree = FittedTree(root, features, problem.classes, settings.mixed_leaves)
    if problem.arguments:
        add_arguments(tree, problem, settings, partial(fit, progress=progress))
    return tree


def tuning_for(problem: Problem, settings: Settings, progress: Progress | None) -> Tuning | None:
    """The first half of `auto`'s fit, for `Settings.tuning`."""
    if settings.algorithm != "auto":
        return None
    problem = _prepared(problem)
    return None if _is_one_leaf(problem, settings) else tune(problem, settings, progress)


def _prepared(problem: Problem) -> Problem:
    """Without rows that weigh nothing, and with floats cut to 32 bits once and for all."""
    # Once it has freed a block this large, glibc keeps smaller ones instead of mapping each of them afresh.
    np.empty(2**23, np.uint8)
    if problem.weights is not None and not problem.weights.all():
        problem = problem.take(np.flatnonzero(problem.weights))
    features = tuple(replace(column, values=read(column, slice(None))) for column in problem.features)
    return replace(problem, features=features)


def _is_one_leaf(problem: Problem, settings: Settings) -> bool:
    if problem.size == 1 or not problem.features or len(problem.classes) == 1:
        return True
    may_have_a_formula = settings.algorithm == "auto" and not problem.classes
    return settings.max_leaves == 1 and not may_have_a_formula


def _may_be_a_list(problem: Problem, settings: Settings) -> bool:
    """Limits on a tree's shape are limits on a plain tree, with one comparison for each leaf but one."""
    limits = (settings.max_leaves, settings.max_depth, settings.min_samples_split, settings.min_samples_leaf)
    is_free = settings.algorithm == "auto" and limits == (None, None, 2, 1) and not settings.mixed_leaves
    return is_free and bool(problem.classes)


def _greedy(problem: Problem, settings: Settings, progress: Progress | None) -> tuple[TreeNode, Splitter]:
    bins = Bins(problem.features, problem.size, feature_axes(problem.features, settings.cuts))
    splitter = Splitter(bins, make_scorer(problem, settings), settings)
    growth = Growth(splitter, np.arange(problem.size))
    sized = settings.max_leaves is not None or settings.max_depth is not None
    pessimistic = settings.algorithm == "c45" and bool(problem.classes)
    if sized or pessimistic or settings.algorithm == "id3" or problem.size <= TINY_TABLE:
        root = growth.extend(settings.max_leaves or math.inf, progress)
        if pessimistic:
            prune_pessimistically(root)
    else:
        size = CrossValidation(splitter, *inner_folds(problem, settings.effort)).size(progress)
        root = grow_and_prune(splitter, size, progress)
    return root, splitter
