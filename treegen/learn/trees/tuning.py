"""Chooses by cross-validation what kind of tree `auto` grows: its size, and whether formulas or pairs pay."""

import numpy as np

from treegen.learn.trees.binning import Axis, Bins, feature_axes
from treegen.learn.trees.criteria import make_scorer
from treegen.learn.trees.formula_splits import FormulaSplitter
from treegen.learn.trees.formulas import formula_inputs, is_complete
from treegen.learn.trees.linear import quantities
from treegen.learn.trees.pairs import Pair, PairFinder, comparisons_in, pair_axis, pairs_in
from treegen.learn.trees.problem import Problem, Progress, Settings, Tuning
from treegen.learn.trees.search import MOST_ROWS_TO_SEARCH
from treegen.learn.trees.sizing import CrossValidation, inner_folds
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import TreeNode

_MARGIN = 0.03  # the share of the held-out loss that pairs or formulas must remove, being harder to read
# The share of Brier's score in the loss. Errors alone often tie, and their ups and downs unsettle the size.
_BRIER_SHARE, _BRIER_SHARE_WITH_A_LIMIT = 0.2, 0.1
_SAMPLE = 20_000


def tune(problem: Problem, settings: Settings, progress: Progress | None) -> Tuning:
    sample = sample_of(problem)
    best, has_pairs, inputs = _best_kind(sample, settings)
    if sample is not problem:
        # A column may have gaps that the sample lacks.
        inputs = inputs and [each for each in inputs if is_complete(problem.features[each])]
        axes = feature_axes(problem.features, settings.cuts)
        splitter = make_splitter(problem, settings, axes, pairs_in(best.roots[0]), inputs)
        best = CrossValidation(splitter, *inner_folds(problem, settings.effort))
    return Tuning(best.size(progress), has_pairs, inputs)


def sample_of(problem: Problem) -> Problem:
    """The rows on which the top of a tree is worked out: all of them, unless the table is long."""
    if problem.size <= MOST_ROWS_TO_SEARCH:
        return problem
    return problem.take(np.sort(np.random.default_rng(0).choice(problem.size, _SAMPLE, replace=False)))


def warm_start(problem: Problem, settings: Settings) -> TreeNode | None:
    """The given tree, if its questions mean the same here."""
    if settings.start is None or settings.max_leaves is None:
        return None
    before = [(each.kind, each.categories) for each in settings.start.features]
    now = [(each.kind, each.categories) for each in problem.features]
    return settings.start.root if before == now else None


def make_splitter(
    problem: Problem, settings: Settings, axes: list[Axis], pairs: list[Pair], inputs: list[int] | None
) -> Splitter:
    """`inputs` are those that formulas may read."""
    axes = axes + [pair_axis(problem.features, pair) for pair in dict.fromkeys(pairs)]
    brier_share = _BRIER_SHARE if settings.max_leaves is None else _BRIER_SHARE_WITH_A_LIMIT
    return (FormulaSplitter if inputs else Splitter)(
        Bins(problem.features, problem.size, axes),
        make_scorer(problem, settings, brier_share, inputs),
        settings,
        np.array([_penalty(axis) for axis in axes]),
    )


def _best_kind(problem: Problem, settings: Settings) -> tuple[CrossValidation, bool, list[int] | None]:
    """The trees that did best, whether they have pairs, and the inputs of their formulas."""
    problem, folds = inner_folds(problem, settings.effort)
    axes, start = feature_axes(problem.features, settings.cuts), warm_start(problem, settings)
    proven = pairs_in(start) if start else []  # they won in an earlier fit, as did its formulas

    def validated(pairs: list[Pair], inputs: list[int] | None) -> CrossValidation:
        return CrossValidation(make_splitter(problem, settings, axes, pairs, inputs), problem, folds)

    is_binned = settings.label_bins is not None or settings.cuts is not None
    if not problem.classes and not is_binned and quantities(problem.features):
        if start and any(formula.terms for node in start.walk() for formula in node.formulas):
            inputs = formula_inputs(problem.features, start)
            return validated(proven, inputs), bool(proven), inputs
        constant = validated(proven, [])  # judged by the same loss as formulas
        inputs = formula_inputs(problem.features, constant.roots[0])
        if inputs and (computed := validated(proven, inputs)).beats(constant, _MARGIN):
            return computed, bool(proven), inputs

    best = validated(proven, None)
    if proven or not settings.pairs:
        return best, bool(proven), None
    if offered := PairFinder(problem, axes, best.roots[0]).for_target(best.roots[0], folds[0][0]):
        if (paired := validated(offered, None)).beats(best, _MARGIN):
            return paired, True, None
        # Among many pairs with free thresholds, the luck of the others can hide one that is real.
        plain = comparisons_in(paired.roots, problem.features)
        if plain and (compared := validated(plain, None)).beats(best, _MARGIN):
            return compared, True, None
    return best, False, None


def _penalty(axis: Axis) -> float:
    """What an axis gains on noise beyond a plain threshold, by having more splits to choose from."""
    if axis.kind == "categories":
        return max(0.6 * axis.width - 4, 0.0)
    return 2.0 * len(axis.term.others)
