"""For a language in which rounding to 32 bits costs a call: it is put off, and most tests never need it.

The values that round to 5 are those from 4.999999761581421 to 5.000000238418579, the midpoints to its
neighbours. So `float32(x) < 5` is `x < 4.999999761581421`, and a float input can stay as the game passed it.
"""

import math
import struct
from abc import ABC

from treegen import core, ir
from treegen.core import building as make
from treegen.ir.numbers import last_rounding_to, to_float32
from treegen.targets.emitter import code
from treegen.targets.emitter.code import AND, OR, Code
from treegen.targets.emitter.emitter import Emitter

_FLOAT16 = struct.Struct("<e")


class LateRounding(Emitter, ABC):
    def load(self, slot: core.Slot) -> Code:
        return self.built_in("round", [super().load(slot)]) if _is_raw(slot) else super().load(slot)

    def round(self, operand: core.Expr) -> Code:
        return self.value(operand) if _keeps_32_bits(operand) else super().round(operand)

    def unrounded(self, expr: core.Expr) -> Code | None:
        """For a float that would cost a rounding: the number before it."""
        if isinstance(expr, core.Round):
            return self.double(expr.operand)
        return super().load(expr.slot) if isinstance(expr, core.Load) and _is_raw(expr.slot) else None

    def compare(self, compare: core.Compare, *, negated: bool) -> Code:
        value = None if compare.op == "==" else self.unrounded(compare.left)
        if value and (test := self.without_rounding(value, compare)):
            return self.negation(test) if negated else test
        return super().compare(compare, negated=negated)

    def without_rounding(self, value: Code, compare: core.Compare) -> Code | None:
        left, op, right = compare.left, compare.op, compare.right
        if (bound := make.number(right)) is not None and math.isfinite(bound):
            self.is_obscure = True
            exact_op, edge = unrounded_test(op, bound)
            return code.comparison(value, exact_op, self.constant(core.Constant(edge, core.DOUBLE)))
        is_named = isinstance(left.operand if isinstance(left, core.Round) else left, core.Load | core.Field)
        if not (is_named and isinstance(right, core.Load) and right.type is ir.FLOAT) or _is_raw(right.slot):
            return None
        # Rounding keeps order, so one of the two answers is sure without it.
        self.is_obscure = True
        tests = [code.comparison(each, op, self.value(right)) for each in (value, self.value(left))]
        return code.joined(*((OR, self.OR) if "=" in op else (AND, self.AND)), tests)


def unrounded_test(op: str, bound: float) -> tuple[str, float]:
    """What to ask of x in place of `float32(x) op bound`. The op orders, and the bound is finite."""
    nearest = to_float32(bound)
    if nearest != bound:  # a large int that no 32-bit float equals
        op = ("<=" if nearest < bound else "<") if "<" in op else (">" if nearest < bound else ">=")
    side = 1 if "<" in op else -1
    if "=" in op:
        last_inside = last_rounding_to(nearest, side)
    else:
        last_inside = math.nextafter(last_rounding_to(nearest, -side), -side * math.inf)
    # numpy rounds the constant to the width of x. `x <= m` and `x < nextafter(m)` say the same of a double,
    # and one of the two is also right for a float32 or a float16, whichever way that rounding goes.
    try:
        half = _FLOAT16.unpack(_FLOAT16.pack(last_inside))[0]
    except OverflowError:
        half = math.copysign(math.inf, last_inside)
    if side * half <= side * last_inside:
        return f"{op[0]}=", last_inside
    return op[0], math.nextafter(last_inside, side * math.inf)


def _is_raw(slot: core.Slot) -> bool:
    return slot.home == "input" and slot.type is ir.FLOAT


def _keeps_32_bits(expr: core.Expr) -> bool:
    if isinstance(expr, core.Apply):
        return expr.op in ("negate", "abs", "min", "max", "clamp") and all(
            map(_keeps_32_bits, expr.arguments)
        )
    return expr.type is ir.FLOAT
