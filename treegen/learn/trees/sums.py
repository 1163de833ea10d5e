"""Fits a weighted sum of a few inputs, such as `spin + 4 * angle`, that tells two kinds of row apart.

Least squares would tilt the boundary towards rows that are far from it, so this is logistic regression. Rows
far on the wrong side would tilt that too. They are taken for strays, which some other rule explains.
"""

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.linear import product, round_numbers

_MOST_TERMS = 6
_NEWTON_STEPS = 12
_RIDGE = 1e-5  # which keeps the weights finite where the rows can be parted perfectly
_STRAYS = 0.1  # the chance below which a row is more likely a stray
_LUCK, _SLACK = 1.5, 0.02  # the log loss that rounding may add: in rows, and as a share
_WORTH_OF_A_TERM = 3  # times that


class _Logistic:
    def __init__(self, numbers: Array, wanted: Array) -> None:
        weights = np.abs(wanted)
        # A rare kind's rows would otherwise weigh as much as all the others, and move the boundary.
        self._weights = np.minimum(weights / np.median(weights[weights > 0]), 3.0)
        self._design = np.column_stack([numbers, np.ones(len(numbers))]) * np.sign(wanted)[:, None]

    def _right(self, slopes: Array) -> Array:
        chances: Array = (1 + np.tanh((self._design * slopes).sum(axis=1) / 2)) / 2
        return chances

    def loss(self, slopes: Array) -> float:
        return -float((np.log((self._right(slopes) + _STRAYS) / (1 + _STRAYS)) * self._weights).sum())

    def fitted(self, slopes: Array, free: Array) -> tuple[Array, Array]:
        """By Newton's method, with the slopes that are not free at 0. Also gives their covariance."""
        slopes, design = slopes * free, self._design * free
        for _ in range(_NEWTON_STEPS):
            right = self._right(slopes)
            pulls = design * (self._weights * (1 - right) * right / (right + _STRAYS))[:, None]
            covariance = np.linalg.inv(product(pulls * right[:, None], design) + _RIDGE * np.eye(len(slopes)))
            step = covariance @ (pulls.sum(axis=0) - _RIDGE * slopes)
            slopes = slopes + step
            if np.abs(step).max() < np.abs(slopes).max() / 50:
                break
        return slopes, covariance


def sum_weights(numbers: Array, wanted: Array) -> Array | None:
    """A weight for each column, for a sum that follows the sign of `wanted`. The smallest is 1, or else 0."""
    scales = numbers.std(axis=0)
    model = _Logistic((numbers - numbers.mean(axis=0)) / scales, wanted)
    free = np.ones(len(scales) + 1, np.bool_)
    slopes, covariance = model.fitted(np.zeros(len(free)), free)
    while (terms := np.count_nonzero(free) - 1) > 2:
        weakest = np.where(free, slopes**2 / covariance.diagonal(), np.inf)[:-1].argmin()
        free[weakest] = False
        start = slopes - covariance[weakest] * slopes[weakest] / covariance[weakest, weakest]
        fewer, covariance = model.fitted(start, free)
        loss = model.loss(slopes)
        if terms <= _MOST_TERMS and model.loss(fewer) > loss + _WORTH_OF_A_TERM * (loss * _SLACK + _LUCK):
            break
        slopes = fewer
    raw = slopes[:-1] / scales
    if not (np.isfinite(raw).all() and raw.any()):
        return None
    unit = min(raw[raw != 0], key=abs)
    if abs(unit) * 1e6 < np.abs(raw).max():
        return None

    found: Array = raw / unit
    most = model.loss(slopes) * (1 + _SLACK) + _LUCK
    for at in np.flatnonzero(found):
        exact = float(found[at])
        for pair in round_numbers(exact, 0):
            found[at] = min(pair, key=lambda number: abs(number - exact))
            slopes[at] = found[at] * unit * scales[at]
            error = abs(found[at] / exact - 1)
            if error < 0.01 or (error < 0.25 and model.loss(slopes) <= most):
                break
    return found
