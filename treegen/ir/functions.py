"""The built-in functions of numbers. This table is the only list of them.

Each works on 64-bit floats, where NaN is unknown. A target spells one as the helper of the same name, and
proofs leave the result of one that they do not know unconstrained.
"""

import math
import typing
from collections.abc import Callable
from typing import NamedTuple


class Function(NamedTuple):
    arity: int
    result: typing.Literal["int", "float", "widest"]  # the widest of ints alone is an int
    compute: Callable[..., float]
    doc: str
    repeats: bool = False  # it may be written with more values: `min(a, b, c)` is `min(min(a, b), c)`
    rounds: bool = False  # a float argument is first rounded to 32 bits


# Spelled out, since libraries leave it open which of 0.0 and -0.0 is the smaller.
def _min(a: float, b: float) -> float:
    return b if b < a or math.isnan(b) else a


def _max(a: float, b: float) -> float:
    return b if b > a or math.isnan(b) else a


def _clamp(x: float, low: float, high: float) -> float:
    return _min(_max(x, low), high)


def _floor(x: float) -> float:
    return float(math.floor(x)) if math.isfinite(x) else x


def _sqrt(x: float) -> float:
    return math.sqrt(x) if x >= 0 else math.nan


FUNCTIONS = {
    "abs": Function(1, "widest", abs, "The number without its sign."),
    "min": Function(2, "widest", _min, "The least of the numbers.", repeats=True),
    "max": Function(2, "widest", _max, "The greatest of the numbers.", repeats=True),
    "clamp": Function(3, "widest", _clamp, "The first number, held between the other two."),
    "floor": Function(1, "int", _floor, "The greatest int that is not above the number.", rounds=True),
    "sqrt": Function(1, "float", _sqrt, "The square root, or unknown for a negative number."),
}
