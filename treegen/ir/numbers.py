"""32-bit numbers without numpy, which `build` does not load."""

import math
import struct

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
LARGEST_EXACT_INT = 2**53

_FLOAT32 = struct.Struct("<f")


def to_float32(value: float) -> float:
    """The nearest 32-bit float, or an infinity past the largest."""
    try:
        rounded: float = _FLOAT32.unpack(_FLOAT32.pack(value))[0]
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    return rounded


def next_float32(value: float, towards: float) -> float:
    if value == towards:
        return value
    if value == 0:
        return math.copysign(2.0**-149, towards)
    [bits] = struct.unpack("<I", struct.pack("<f", value))
    [beside] = struct.unpack("<f", struct.pack("<I", bits + (1 if (towards > value) == (value > 0) else -1)))
    return float(beside)


def last_rounding_to(single: float, side: int) -> float:
    """The least (side -1) or the greatest (side 1) 64-bit float that rounds to a 32-bit one.

    It is the midpoint to the next float, if the tie goes this way: to the float whose last bit is 0.
    """
    if single == side * math.inf:
        return single
    # Past the largest float, rounding goes as if 2**128 came next.
    ends = [min(max(each, -(2.0**128)), 2.0**128) for each in (single, next_float32(single, side * math.inf))]
    midpoint = (ends[0] + ends[1]) / 2
    return midpoint if to_float32(midpoint) == single else math.nextafter(midpoint, single)


def float32_text(value: float) -> str:
    """The shortest text that reads back as this 32-bit float: `0.3`, `5.0`, `2e-07`."""
    # Any decimal of six digits survives the trip, so where a shorter one exists this finds it.
    for digits in (6, 7, 8):
        shorter = float(f"{value:.{digits}g}")
        # Reading text through a double rounds twice, and C# rounds once. They part at a midpoint.
        if all(to_float32(math.nextafter(shorter, side)) == value for side in (-math.inf, math.inf)):
            return repr(shorter)
    return repr(float(f"{value:.9g}"))
