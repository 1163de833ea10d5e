"""The page's control for each input and param."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from treegen import ir
from treegen.ir.notation import number_text
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.views.pictures.text import visible

_SLIDER_STEPS = 100
_LARGEST = 3.4e38


class Spread(NamedTuple):
    """The values that a table has for one input."""

    low: float
    usual: float
    high: float


class Control(NamedTuple):
    id: str
    name: str
    doc: str
    optional: bool
    is_read: bool
    start: str
    choices: list[tuple[str, str]]  # value and text, for an enum or a bool; an empty value is unknown
    low: str = ""
    high: str = ""
    step: str = ""
    is_whole: bool = False


def controls(brain: ir.Brain, spreads: Mapping[str, Spread]) -> list[Control]:
    """Inputs and then params, in declared order."""
    thresholds = _thresholds(brain)
    declared: tuple[ir.Input | ir.Param, ...] = (*brain.inputs, *brain.params)
    made = []
    for position, value in enumerate(declared):
        spread = spreads.get(value.name)
        start = brain.number_of(value.default) if isinstance(value, ir.Param) else spread and spread.usual
        optional = isinstance(value, ir.Input) and value.optional
        control = Control(
            f"value-{position}", visible(value.name), value.doc, optional, brain.uses(value), "", []
        )
        if value.type in ir.NUMERIC:
            seen = [*thresholds[value.name], *(spread or ()), *([] if start is None else [start])]
            made.append(
                _slider(control, value, value.range or _ends(value.type, seen, spread is not None), start)
            )
            continue
        numbers = brain.numbers.get(value.type, {"false": 0, "true": 1})
        choices = [(str(number), visible(name)) for name, number in numbers.items()]
        chosen = str(int(start)) if start in numbers.values() and start is not None else choices[0][0]
        made.append(control._replace(start=chosen, choices=choices + [("", "unknown")] * optional))
    return made


def _slider(control: Control, value: ir.Input | ir.Param, ends: ir.Range, start: float | None) -> Control:
    low, high = ends
    step = 10.0 ** math.floor(math.log10((high - low) / _SLIDER_STEPS)) if high > low else 1.0
    if value.type is ir.INT:
        step, low, high = 1, max(low, INT_MIN), min(high, INT_MAX)
    if value.range is None:
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    start = low + round((high - low) / 2 / step) * step if start is None else start
    texts = [
        str(int(each)) if value.type is ir.INT else _float_text(each) for each in (start, low, high, step)
    ]
    return control._replace(
        start=texts[0], low=texts[1], high=texts[2], step=texts[3], is_whole=value.type is ir.INT
    )


def _float_text(number: float) -> str:
    return number_text(to_float32(max(-_LARGEST, min(number, _LARGEST))))


def _ends(type: ir.Type, seen: list[float], is_from_data: bool) -> ir.Range:
    """With no range or table to go by, a slider takes in 0 and has room on both sides of each threshold."""
    low, high = min(seen, default=0), max(seen, default=50)
    if is_from_data and low < high:
        return low, high
    if low == high == 0:
        return (0, 10) if type is ir.INT else (-10, 10)
    return min(2 * low, 0), max(2 * high, 0)


def _thresholds(brain: ir.Brain) -> dict[str, list[float]]:
    """The constants and the defaults of params that each value is compared with."""
    found = defaultdict[str, list[float]](list)
    roots = [expr for statement in brain.statements for expr in ir.evaluated_by(statement)]
    for expr in ir.subexpressions(*roots, *(let.value for let in brain.lets)):
        if isinstance(expr, ir.Compare | ir.In) and ir.operands(expr)[0].type in ir.NUMERIC:
            sides = ir.operands(expr)
            constants = [number for side in sides if (number := _constant(brain, side)) is not None]
            for side in sides:
                if isinstance(side, ir.Ref):
                    found[side.name] += constants
    return found


def _constant(brain: ir.Brain, expr: ir.Expr) -> float | None:
    if isinstance(expr, ir.Ref) and isinstance(param := brain.values[expr.name], ir.Param):
        expr = param.default
    return brain.number_of(expr) if isinstance(expr, ir.Literal) else None
