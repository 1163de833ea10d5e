"""The numbers worth trying: around a threshold, and at the ends of each type."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch.floats import LARGEST_FLOAT32
from treegen.ir.numbers import INT_MAX, INT_MIN, last_rounding_to

# 1e39 and 1e-50 are doubles that round to an infinity and to 0.
_ODD_FLOATS = (math.nan, math.inf, -math.inf, 0, -0.0, LARGEST_FLOAT32, -LARGEST_FLOAT32, 1e-45, 1e39, -1e-50)
_ODD_INTS = (0, INT_MAX, INT_MIN, 2**24 + 1, -(2**24) - 1, 46341, -1)  # 46341 squared overflows 32 bits


def across(low: float, high: float, type: ir.Type) -> list[float]:
    """Two neighbours, or for floats the two doubles between them at which rounding turns.

    Python, JavaScript and Lua callers pass doubles, and the others round these to the neighbours.
    """
    if type is not ir.FLOAT:
        return [low, high]
    last = last_rounding_to(low, 1)
    return [last, math.nextafter(last, math.inf)]


def outsider(brain: ir.Brain, enum: ir.Type) -> int:
    """A number that no member has."""
    numbers = set(brain.numbers[enum].values())
    return next(number for number in count() if number not in numbers)


def assorted(type: ir.Type, landmarks: Sequence[float], size: int, random: np.random.Generator) -> Array:
    """Floats or ints: mostly at or among the landmarks, and some small or huge. The last are the odd ones."""
    low, high = min(landmarks, default=-5.0), max(landmarks, default=15.0)
    margin = max((high - low) / 4, abs(high) / 4, 1.0)
    odd = _ODD_FLOATS if type is ir.FLOAT else _ODD_INTS
    kinds = [
        random.choice(np.array(landmarks or [1.0], np.float64), size),
        random.uniform(low - margin, high + margin, size),
        random.integers(-4, 12, size) / 2,
        random.integers(-4, 12, size) - 1e-9,  # `floor` must round these first
        random.normal(size=size) * 10.0 ** random.integers(-9, 10, size),
        random.choice(odd, size),
    ]
    values: Array = np.choose(random.choice(len(kinds), size, p=[0.2, 0.45, 0.15, 0.02, 0.07, 0.11]), kinds)
    values[-len(odd) :] = odd
    return values if type is ir.FLOAT else np.clip(values.round(), INT_MIN, INT_MAX) + 0.0
