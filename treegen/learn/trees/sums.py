"""Fits a weighted sum of a few inputs, such as `spin + 4 * angle`, that tells two kinds of row apart."""

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.linear import product, round_numbers

_NEWTON_STEPS = 12
_RIDGE = 1e-5  # which keeps the weights finite where the rows can be parted perfectly
_LUCK, _SLACK = 1.5, 0.02  # the log loss that rounding may add: in rows, and as a share


def sum_weights(numbers: Array, wanted: Array) -> Array | None:
    """A weight for each column, of which the smallest is 1, for a sum that follows the sign of `wanted`.

    Least squares would tilt the boundary towards rows that are far from it, so this is logistic regression.
    """
    signs, weights = np.sign(wanted), np.abs(wanted)
    # A rare kind's rows would otherwise weigh as much as all the others, and move the boundary off its place.
    weights = np.minimum(weights / np.median(weights[weights > 0]), 3.0)
    scales = numbers.std(axis=0)
    design = (
        np.column_stack([(numbers - numbers.mean(axis=0)) / scales, np.ones(len(numbers))]) * signs[:, None]
    )

    def loss(slopes: Array) -> float:
        return float((np.logaddexp(0, -(design * slopes).sum(axis=1)) * weights).sum())

    slopes = np.zeros(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        wrong = (1 - np.tanh((design * slopes).sum(axis=1) / 2)) / 2
        pulls = design * (wrong * weights)[:, None]
        curvature = product(pulls * (1 - wrong)[:, None], design) + _RIDGE * np.eye(len(slopes))
        step = np.linalg.solve(curvature, pulls.sum(axis=0) - _RIDGE * slopes)
        slopes += step
        if np.abs(step).max() < np.abs(slopes).max() / 100:
            break
    raw = slopes[:-1] / scales
    unit = float(raw[np.abs(raw).argmin()])
    if not (np.isfinite(raw).all() and abs(unit) * 1e6 > np.abs(raw).max()):
        return None

    found: Array = raw / unit
    most = loss(slopes) * (1 + _SLACK) + _LUCK
    for at, exact in enumerate(found.tolist()):
        for pair in round_numbers(exact, 0):
            found[at] = min(pair, key=lambda number: abs(number - exact))
            slopes[at] = found[at] * unit * scales[at]
            error = abs(found[at] / exact - 1)
            if error < 0.01 or (error < 0.25 and loss(slopes) <= most):
                break
    return found
