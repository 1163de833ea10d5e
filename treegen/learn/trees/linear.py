"""The linear algebra that weighted sums and formulas share: choosing a few inputs, and rounding weights."""

import math
from collections.abc import Iterator

import numpy as np

from treegen.arrays import Array
from treegen.ir.numbers import to_float32
from treegen.learn.trees.questions import Features, read

MOST_TERMS = 4


def product(first: Array, second: Array) -> Array:
    """`first.T @ second`, in pieces too small for the BLAS to start threads, which spin on a busy machine."""
    step = max(2**17 // max(first.shape[1] * second.shape[1], 1), 1)
    total = np.zeros((first.shape[1], second.shape[1]))
    for start in range(0, len(first), step):
        total += first[start : start + step].T @ second[start : start + step]
    return total


def forward_selection(
    spread: Array, follows: Array, least: Array | float = 0.0
) -> Iterator[tuple[int, float]]:
    """Inputs in the order in which they best explain what is left, each with the squared error it removes.

    `spread` holds the sums of products of the centred inputs, and `follows` those with the response. An
    input is passed over unless it has more spread than `least` that the chosen ones do not explain.
    """
    least = least + spread.diagonal() * 1e-6 + 1e-200
    for _ in range(len(follows)):
        own = spread.diagonal()
        gains = follows * follows / np.where(own > least, own, np.inf)
        # With some slack, the order does not depend on how the matrices were multiplied.
        best = int((gains >= gains.max() * (1 - 1e-7)).argmax())
        if not gains[best] > 0:
            return
        yield best, float(gains[best])
        shares = spread[best] / own[best]
        spread, follows = spread - shares[:, None] * spread[best], follows - shares * follows[best]


def round_numbers(near: float, reach: float, whole: bool = False) -> Iterator[list[float]]:
    """Zero, then the multiples on either side of ever smaller steps: 100, 50, 10, 5, 1, 0.5 and so on."""
    yield [0.0]
    top = math.floor(math.log10(max(abs(near), reach, 1e-45))) + 1
    for power in range(top, -1 if whole else top - 16, -1):
        for step in (5, 1):
            below = math.floor(near / (step * 10.0**power))
            numbers = [float(f"{(below + side) * step}e{power}") for side in (0, 1)]
            yield numbers if whole else [to_float32(number) for number in numbers]


def roundest(near: float, reach: float) -> float:
    """The roundest 32-bit float within reach."""
    numbers = (min(pair, key=lambda number: abs(number - near)) for pair in round_numbers(near, reach))
    return next((number for number in numbers if abs(number - near) <= reach), to_float32(near))


def is_flag(values: Array) -> bool:
    """Whether a column holds only 0 and 1, which are no amounts to add up."""
    return not any(((some != 0) & (some != 1) & (some == some)).any() for some in (values[:64], values))


def quantities(features: Features) -> list[int]:
    """The features that arithmetic makes sense on."""
    return [
        at
        for at, column in enumerate(features)
        if column.kind in ("float", "int") and not is_flag(column.values)
    ]


def as_matrix(features: Features, chosen: list[int], size: int) -> Array:
    """A line for each row, with the column's mean for what is unknown or infinite."""
    matrix = np.empty((size, len(chosen)))
    for line, at in zip(matrix.T, chosen, strict=True):
        values = read(features[at], slice(None))
        finite = np.isfinite(values)
        line[:] = values
        if not finite.all():
            line[~finite] = values[finite].mean(dtype=np.float64) if finite.any() else 0.0
    return matrix
