"""Compares a 64-bit value as if it were first rounded to 32 bits, at no cost when the game runs.

The values that round to 5 are those from 4.999999761581421 to 5.000000238418579, the midpoints to its
neighbours. So `float32(x) < 5` is `x < 4.999999761581421`. A numpy float32 gives the same answer, since
numpy rounds the constant to 32 bits before it compares.

For a float16, numpy rounds the constant to 16 bits. `x <= m` and `x < nextafter(m)` say the same of wider
floats, and one of the two is right whichever way that rounding goes.
"""

import math
import struct

from treegen import ir
from treegen.ir.numbers import last_rounding_to, to_float32

_FLOAT16 = struct.Struct("<e")


def compared(value: str, op: ir.Comparison, constant: float) -> str:
    """Python for `float32(value) op constant`. The op is not `!=`, and the constant is finite."""
    nearest = to_float32(constant)
    if nearest != constant:  # a large int that no 32-bit float equals
        if op == "==":
            return f"{float(constant)!r} < {value} < {float(constant)!r}"
        op = ("<=" if nearest < constant else "<") if "<" in op else (">" if nearest < constant else ">=")
    least, most = last_rounding_to(nearest, -1), last_rounding_to(nearest, 1)
    if op == "==":
        (above, low), (below, high) = _edge(least, -1), _edge(most, 1)
        return f"{low!r} <{above} {value} <{below} {high!r}"
    side = 1 if op[0] == "<" else -1
    near, far = (least, most)[::side]
    equal, edge = _edge(far if op.endswith("=") else math.nextafter(near, -side * math.inf), side)
    return f"{value} {op[0]}{equal} {edge!r}"


def _edge(last_inside: float, side: int) -> tuple[str, float]:
    """The `=` or none, and the constant, for values that end here: 1 is their upper side."""
    try:
        half = _FLOAT16.unpack(_FLOAT16.pack(last_inside))[0]
    except OverflowError:
        half = math.copysign(math.inf, last_inside)
    if side * half <= side * last_inside:
        return "=", last_inside
    return "", math.nextafter(last_inside, side * math.inf)
