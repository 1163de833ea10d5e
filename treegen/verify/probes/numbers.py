"""The numbers worth trying: on and beside a threshold, and at the ends of each type."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch.floats import LARGEST_FLOAT32, floats_at, places_of
from treegen.ir.numbers import INT_MAX, INT_MIN, next_float32, to_float32

# 1e39 and 1e-50 are doubles that round to an infinity and to 0.
ODD_FLOATS = (
    math.nan,
    math.inf,
    -math.inf,
    0.0,
    -0.0,
    LARGEST_FLOAT32,
    -LARGEST_FLOAT32,
    1e-45,
    1e39,
    -1e-50,
)
ODD_INTS = (0, INT_MAX, INT_MIN, 2**24 + 1, -(2**24) - 1, 46341, -1)  # 46341 squared overflows 32 bits


def beside(threshold: float, type: ir.Type) -> list[float]:
    """A threshold and its neighbours in a type.

    Python and JavaScript callers pass doubles, so for a float there are also the two ties at which a double
    starts to round to a neighbour, and the doubles beside those.
    """
    if type is not ir.FLOAT:
        return [min(max(math.floor(threshold) + step, INT_MIN), INT_MAX) for step in (-1, 0, 1)]
    exact = to_float32(threshold)
    found = [exact]
    for towards in (-math.inf, math.inf):
        # Past the largest float, rounding goes as if 2**128 came next.
        neighbour = min(max(next_float32(exact, towards), -(2.0**128)), 2.0**128)
        tie = (exact + neighbour) / 2
        found += (neighbour, math.nextafter(tie, -math.inf), tie, math.nextafter(tie, math.inf))
    return found


def between(low: float, high: float, type: ir.Type, most: int) -> Array:
    """Values of a type from one to another, ends included, with equally many of the type between each two."""
    if type is not ir.FLOAT:
        return np.unique(np.linspace(low, high, most).round())
    first, last = places_of([low, high])
    return floats_at(np.unique(np.linspace(first, last, most).round().astype(np.int64)))


def outsider(brain: ir.Brain, enum: ir.Type) -> int:
    """A number that no member has."""
    numbers = set(brain.numbers[enum].values())
    return next(number for number in count() if number not in numbers)


def assorted(type: ir.Type, landmarks: Sequence[float], size: int, random: np.random.Generator) -> Array:
    """Floats or ints: mostly at or among the landmarks, and some small or huge. The last are the odd ones."""
    low, high = min(landmarks, default=-5.0), max(landmarks, default=15.0)
    margin = max((high - low) / 4, abs(high) / 4, 1.0)
    odd = ODD_FLOATS if type is ir.FLOAT else ODD_INTS
    kinds = [
        random.choice(np.array(landmarks or [1.0], np.float64), size),
        random.uniform(low - margin, high + margin, size),
        random.integers(-4, 12, size) / 2,
        random.normal(size=size) * 10.0 ** random.integers(-9, 10, size),
        random.choice(odd, size),
    ]
    values: Array = np.choose(random.choice(len(kinds), size, p=[0.2, 0.45, 0.15, 0.08, 0.12]), kinds)
    values[-len(odd) :] = odd
    return values if type is ir.FLOAT else np.clip(values.round(), INT_MIN, INT_MAX) + 0.0
