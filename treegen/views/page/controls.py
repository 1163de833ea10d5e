"""The page's control for each input, param and state, and the tests that can be loaded into them."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, assert_never

from treegen import ir
from treegen.core.memory import MemorySlots
from treegen.ir.notation import name_text, number_text, type_text, value_text
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.reference.paths import shown
from treegen.views.page.kinds import Json, kind_of, named
from treegen.views.pictures.text import visible

Scalar = ir.Input | ir.Param | ir.State

_SLIDER_STEPS = 100
_LARGEST = 3.4e38


class Spread(NamedTuple):
    """The values that a table has for one input."""

    low: float
    usual: float
    high: float


def declared(brain: ir.Brain) -> tuple[Scalar | ir.ListInput, ...]:
    """The page holds a value for each of these, in this order."""
    return (*brain.all_inputs, *brain.params, *brain.states)


def controls(brain: ir.Brain, spreads: Mapping[str, Spread]) -> list[Json]:
    thresholds = _thresholds(brain)
    slots = MemorySlots(brain, brain.reads).states

    def scalar(value: Scalar, name: str) -> Json:
        start = brain.starting_value(value)
        spread = spreads.get(name) if isinstance(value, ir.Input) else None
        control = {
            **named(value.name),
            "doc": value.doc,
            "kind": kind_of(brain, value.type),
            "optional": isinstance(value, ir.Input) and value.optional,
            "blank": shown(brain, value.type, start),
            "start": shown(brain, value.type, spread.usual if spread else start),
        }
        if value.type in ir.NUMERIC:
            seen = [*thresholds[name], *(spread or ()), *([start] if start and not math.isnan(start) else [])]
            control["slider"] = _slider(value, value.range or _ends(value.type, seen, spread is not None))
        return control

    def control(value: Scalar | ir.ListInput) -> Json:
        match value:
            case ir.Input():
                return scalar(value, value.name) | {"role": "input", "isRead": brain.uses(value)}
            case ir.Param():
                own = {"role": "param", "isRead": brain.uses(value), "declaration": _declaration(value)}
                return scalar(value, value.name) | own
            case ir.State():
                return scalar(value, value.name) | {
                    "role": "state",
                    "isRead": True,
                    "slot": slots[value.name].name,
                }
            case ir.ListInput():
                fields = [scalar(each, f".{each.name}") for each in brain.record_of[value.name].fields]
                own = {"role": "input", "isRead": True, "fields": fields, "blank": [], "start": []}
                return named(value.name) | own | {"doc": value.doc, "size": value.size}
            case _:
                assert_never(value)

    return list(map(control, declared(brain)))


def situations(brain: ir.Brain) -> list[Json]:
    """Each test as the steps of a timeline, in the form that the page keeps in its address."""

    def plain(value: ir.Literal | ir.Items | None) -> object:
        if isinstance(value, ir.Items):
            return [[(name, value_text(each)) for name, each in item] for item in value.items]
        return value_text(value)

    made = []
    for test in brain.tests:
        steps, dt, given = [], 0.0, dict[str, object]()
        for step in test.steps:
            match step:
                case ir.Given():
                    given |= {name: plain(value) for name, value in step.values}
                case ir.After():
                    dt += step.seconds
                case ir.Expect():
                    steps.append({"dt": dt, "set": list(given.items())})
                    dt, given = 0.0, {}
                case _:
                    assert_never(step)
        made.append({"name": visible(test.name), "steps": steps})
    return made


def _declaration(param: ir.Param) -> str:
    ends = f" in {'..'.join(map(number_text, param.range))}" if param.range else ""
    return f"param {name_text(param.name)}: {type_text(param.type)}{ends}"


def _slider(value: Scalar, ends: ir.Range) -> Json:
    low, high = ends
    if value.type is ir.INT:
        return {"min": max(math.floor(low), INT_MIN), "max": min(math.ceil(high), INT_MAX), "step": 1}
    step = 10.0 ** math.floor(math.log10((high - low) / _SLIDER_STEPS)) if high > low else 1.0
    if value.range is None:
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
    return {"min": _float_text(low), "max": _float_text(high), "step": _float_text(step)}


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
    """The constants and the defaults of params that each value is compared with. A field is `.hp`."""
    found = defaultdict[str, list[float]](list)
    roots = [expr for statement in brain.statements for expr in ir.evaluated_by(statement)]
    for expr in ir.subexpressions(*roots, *(let.value for let in brain.lets)):
        if isinstance(expr, ir.Compare | ir.In) and ir.operands(expr)[0].type in ir.NUMERIC:
            sides = ir.operands(expr)
            constants = [number for side in sides if (number := _constant(brain, side)) is not None]
            for side in sides:
                if isinstance(side, ir.Ref | ir.Field):
                    found[side.name if isinstance(side, ir.Ref) else f".{side.name}"] += constants
    return found


def _constant(brain: ir.Brain, expr: ir.Expr) -> float | None:
    if isinstance(expr, ir.Ref) and isinstance(param := brain.values[expr.name], ir.Param):
        expr = param.default
    return brain.number_of(expr) if isinstance(expr, ir.Literal) else None
