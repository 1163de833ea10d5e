"""Divides rows for cross-validation."""

import numpy as np

from treegen.learn.trees.problem import Array, Problem


def make_folds(problem: Problem, count: int, seed: int = 0) -> list[tuple[Array, Array]]:
    """The rows to train on and to hold out in each fold: groups kept whole, or else classes spread evenly.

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
        _, group, sizes = np.unique(problem.groups, return_inverse=True, return_counts=True)
        order = random.permutation(len(sizes))
        order = order[np.argsort(-sizes[order], kind="stable")]
        # Dealt from the largest down, there and back, which evens out the folds.
        turn = np.arange(len(sizes)) % (2 * count)
        fold = np.minimum(turn, 2 * count - 1 - turn)[np.argsort(order)][group]
    used = int(fold.max()) + 1
    return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(used) if used > 1]
