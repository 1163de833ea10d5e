"""Divides rows for cross-validation, so that a held-out row has no near copy among the training rows.

Neighbouring frames of a recording are nearly the same, and so are rows that were saved twice. Dealt out at
random they fall on both sides, and a tree that only memorises them seems to predict well.
"""

import math
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.problem import Problem
from treegen.tables.table import Column

Method: TypeAlias = Literal["groups", "stretches", "stretches of each label", "copies", "rows"]
Fold: TypeAlias = tuple[Array, Array]  # the rows to train on, and those to hold out

FOLDS = 5
_SAMPLE = 8192  # the first rows, which are enough to tell what kind of table this is
_FEWEST_SITUATIONS = 10  # with fewer, new play will meet the very same ones
_MOST_COPIES = 20  # the same holds for a row that turns up this often, far from its twins
_FEW_VALUES = 8
_SHORTEST_EXTRA_STRETCH = 2000
_MOST_STRETCHES_IN_A_FOLD = 5
_SIGNALS = 6  # the commonest labels or categories, which stand for their column


def with_groups(problem: Problem, folds: int) -> tuple[Problem, Method]:
    """The problem with `groups` of the rows that belong together, and how they were found."""
    if problem.groups is not None and problem.groups.min() < problem.groups.max():
        return problem, "groups"
    problem = replace(problem, groups=None)
    sample = problem.take(np.arange(min(problem.size, _SAMPLE))) if problem.size > _SAMPLE else problem
    if not problem.features:
        return problem, "rows"
    hashes = _row_hashes(sample.features)
    visits = sample.take(np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1])))  # no repeated frames
    situations = len(np.unique(hashes))
    if situations < _FEWEST_SITUATIONS or (situations == visits.size and _lists_cases(visits, sample.size)):
        return problem, "rows"

    method: Method = "rows"
    groups = None
    if _is_sorted_by_target(problem):
        if problem.classes and _follows_on(sample.features, 1, sample.target):
            method, groups = "stretches of each label", _stretches_of_labels(problem.target, folds)
    elif (lag := _likest_lag(sample)) and _follows_on(sample.features, lag):
        method, groups = "stretches", _stretches(problem.size, folds)

    scattered = _has_copies(visits, situations)
    if scattered or sample.size - visits.size > sample.size / 100 + 2 * sample.size / situations:
        first = _first_copies(hashes if sample is problem else _row_hashes(problem.features), scattered)
        groups = first if groups is None else groups[first]
        method = "copies" if method == "rows" else method
    if groups is None or groups.min() == groups.max():
        return problem, "rows"
    return replace(problem, groups=groups), method


def make_folds(problem: Problem, count: int, seed: int = 0) -> list[Fold]:
    """Groups are kept whole, and otherwise each class is spread evenly.

    There are fewer folds where there are fewer rows or groups, and none where there is only one.
    """
    random = np.random.default_rng(seed)
    if problem.groups is None:
        order = random.permutation(problem.size)
        if problem.classes:
            labels = problem.target[order].astype(np.min_scalar_type(len(problem.classes)))
            order = order[np.argsort(labels, kind="stable")]
        fold = np.empty(problem.size, np.intp)
        fold[order] = np.arange(problem.size) % count
    else:
        _, first, group, sizes = np.unique(problem.groups, True, True, True)
        order = random.permutation(len(sizes))
        labels = problem.target[first] if problem.classes else first * 0
        order = order[np.lexsort((labels[order], -sizes[order]))]
        # Dealt from the largest down, there and back, which evens out the folds.
        turn = np.arange(len(sizes)) % (2 * count)
        fold = np.minimum(turn, 2 * count - 1 - turn)[np.argsort(order)][group]
    used = int(fold.max()) + 1
    return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(used) if used > 1]


def _row_hashes(features: tuple[Column, ...], shuffled: bool = False) -> Array:
    """With `shuffled`, of the rows that chance would make from the same columns."""
    hashes = np.zeros(len(features[0].values), np.uint64)
    random = np.random.default_rng(0)
    for column in features:
        values = column.values.astype(np.float64)
        hashes ^= (random.permutation(values) if shuffled else values).view(np.uint64)
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15
    return hashes


def _first_copies(hashes: Array, anywhere: bool) -> Array:
    """For each row, the first of its copies: anywhere in the table, or else just before it."""
    if anywhere:
        _, first, which = np.unique(hashes, return_index=True, return_inverse=True)
        return first.take(which)
    return np.maximum.accumulate(np.append(True, hashes[1:] != hashes[:-1]) * np.arange(len(hashes)))


def _has_copies(visits: Problem, situations: int) -> bool:
    """Whether rows come back much more often than their columns' values would bring about by chance."""
    repeats = visits.size - situations
    if repeats <= visits.size / 200 or visits.size > _MOST_COPIES * situations:
        return False
    return repeats > 2 * (visits.size - len(np.unique(_row_hashes(visits.features, shuffled=True))))


def _lists_cases(distinct: Problem, rows: int) -> bool:
    """Whether distinct rows are a sweep or a table of cases, whose neighbours are alike only by sorting."""
    combinations, most = 1, 0
    for column in distinct.features:
        values = len(np.unique(column.values))
        if values > distinct.size / 2 and not _is_monotonic(column.values):
            return False
        combinations, most = combinations * values, max(most, values)
    # Play over inputs with so few values would have come back to some situation.
    return combinations <= 2 * distinct.size or (most <= _FEW_VALUES and distinct.size == rows)


def _is_monotonic(values: Array) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _is_sorted_by_target(problem: Problem) -> bool:
    if not problem.classes:
        return _is_monotonic(_first_target(problem))
    blocks = np.count_nonzero(problem.target[1:] != problem.target[:-1]) + 1
    return bool(blocks <= 1.5 * np.count_nonzero(np.bincount(problem.target)))


def _first_target(problem: Problem) -> Array:
    return problem.target.reshape(problem.size, -1)[:, 0]


def _signals(values: Array, are_labels: bool) -> Array:
    """Lines of numbers with a mean of 0 and a joint length of 1, whose products are correlations."""
    if are_labels:
        codes = values.astype(np.intp) + 1
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:_SIGNALS]
        lines: Array = (codes == commonest[:, None]).astype(np.float64)
    else:  # ranks, which outliers and unknowns do not upset
        lines = np.sort(values).searchsorted(values)[None].astype(np.float64)
    lines -= lines.mean(axis=1, keepdims=True)
    lines /= math.sqrt(np.square(lines).sum()) or 1.0
    return lines


def _likest_lag(problem: Problem) -> int:
    """The distance at which rows share their target beyond chance, or 0. It is n where n NPCs take turns."""
    signals = _signals(_first_target(problem), bool(problem.classes))
    power = np.square(np.abs(np.fft.rfft(signals, 2 * _SAMPLE if problem.size > 1024 else 2048))).sum(axis=0)
    scores = np.fft.irfft(power)[1 : problem.size // 16 + 2] * math.sqrt(problem.size)
    if scores[0] > 2.5:
        return 1
    return int(scores.argmax()) + 1 if scores.max() > 4.5 else 0


def _follows_on(features: tuple[Column, ...], lag: int, labels: Array | None = None) -> bool:
    """Whether some input is clearly like its value `lag` rows before, other than by sharing a label."""
    for column in features:
        signals = _signals(column.values, column.kind == "category")
        if labels is not None:
            counts = np.bincount(labels).clip(1)
            signals -= [(np.bincount(labels, line) / counts)[labels] for line in signals]
        likeness = (signals[:, lag:] * signals[:, :-lag]).sum()
        if likeness > max(3.5 / math.sqrt(signals.shape[1]), 0.3) * np.square(signals).sum() + 1e-9:
            return True
    return False


def _stretches(size: int, folds: int) -> Array:
    """As few as can be, since each border leaks a little. A long recording affords several to a fold."""
    each = min(max(size // (folds * _SHORTEST_EXTRA_STRETCH), 1), _MOST_STRETCHES_IN_A_FOLD)
    return np.arange(size) * (folds * each) // size


def _stretches_of_labels(labels: Array, folds: int) -> Array:
    counts, order = np.bincount(labels), np.argsort(labels, kind="stable")
    groups = np.empty(len(labels), np.intp)
    places = np.arange(len(labels)) - (counts.cumsum() - counts).repeat(counts)
    groups[order] = places * folds // counts.repeat(counts)
    return groups
