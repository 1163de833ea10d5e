"""The 32-bit floats as a line, along which neighbours are one place apart."""

import math

import numpy as np
from numpy.typing import ArrayLike

from treegen.arrays import Array
from treegen.ir.numbers import INT_MIN, next_float32, to_float32

LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def places_of(values: ArrayLike) -> Array:
    """Both zeros are at place 0."""
    bits = np.asarray(values, np.float32).view(np.int32).astype(np.int64)
    return np.where(bits < 0, INT_MIN - bits, bits)


def floats_at(places: Array) -> Array:
    return np.where(places < 0, INT_MIN - places, places).astype(np.int32).view(np.float32).astype(np.float64)


def last_to_round_to(single: float) -> float:
    """The largest 64-bit float that rounds to at most this 32-bit one."""
    if single == math.inf:
        return single
    # Past the largest float, rounding goes as if 2**128 came next.
    middle = (max(single, -(2.0**128)) + min(next_float32(single, math.inf), 2.0**128)) / 2
    return middle if to_float32(middle) <= single else math.nextafter(middle, -math.inf)
