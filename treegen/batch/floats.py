"""The 32-bit floats as a line, along which neighbours are one place apart."""

import numpy as np
from numpy.typing import ArrayLike

from treegen.arrays import Array
from treegen.ir.numbers import INT_MIN

LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def places_of(values: ArrayLike) -> Array:
    """Both zeros are at place 0."""
    bits = np.asarray(values, np.float32).view(np.int32).astype(np.int64)
    return np.where(bits < 0, INT_MIN - bits, bits)


def floats_at(places: Array) -> Array:
    return np.where(places < 0, INT_MIN - places, places).astype(np.int32).view(np.float32).astype(np.float64)
