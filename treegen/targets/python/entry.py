"""The body of `decide`: it takes in what the game passed, and then runs the rules."""

from collections.abc import Iterator

from treegen import core, ir
from treegen.targets.layout import INDENT, filled
from treegen.targets.python.dialect import Python


def decide_body(python: Python) -> list[str]:
    """Write the other procedures first, since they add to what must be done to the inputs."""
    python.start(is_root=True)
    indent = INDENT * (1 + python.retries)
    rules = python.block(python.plan.routines[ir.DECIDE].body, indent)
    if python.framed:
        given = [slot for slot in python.framed if slot.home != "local"]
        copies = [f"{python.variable(slot)} = {python.place(slot)}" for slot in given]
        rules[:0] = [indent + line for line in ["_now = _Now()", *copies]]
    entry = [INDENT + line for slot in python.sharing.inputs for line in _taken_in(python, slot)]
    if python.program.memory:
        own = python.module_constant("MEMORY", "Memory")  # an input may hide the class
        entry += [f"{INDENT}if memory.__class__ is not {own}:", f"{INDENT * 2}_take_over(memory)"]
        entry += [INDENT + line for line in _rounding_dt(python)]
    if not python.retries:
        return [*entry, *rules]
    retry = [INDENT * 2 + line for line in _retry(python)]
    return [
        *entry,
        f"{INDENT}try:",
        *rules,
        f"{INDENT}except TypeError:  # None stood for an unknown number",
        *retry,
    ]


def _taken_in(python: Python, slot: core.Slot) -> Iterator[str]:
    name, use = python.place(slot), python.helpers.use
    if slot.type is core.LIST:
        record = python.brain.record_of[slot.name].name
        own = python.module_constant(f"RECORD_{python.names.records[record]}", python.names.records[record])
        yield f"if {name} is None or (len({name}) and {name}[0].__class__ is not {own}):"
        yield f"{INDENT}{name} = {use('_as_records')}({own}, {name})"
    elif isinstance(slot.type, ir.EnumType):
        yield f"{name} = {python.lookup(slot.type)}[{name}]"
    elif slot.type is ir.BOOL:
        yield f"if {name} is not True and {name} is not False:"
        yield f"{INDENT}{name} = {use('_truth')}({name})"
    elif slot in python.plain:
        yield f"if {name}.__class__ is not float:"
        yield f"{INDENT}{name} = {use('_float_or_nan')}({name})"
    elif not python.retries:
        yield f"if {name} is None:"
        yield f"{INDENT}{name} = {python.constant(core.Constant(None, core.DOUBLE)).text}"


def _rounding_dt(python: Python) -> list[str]:
    """Every decision does it, so the usual case is done in place, by Veltkamp's splitting."""
    return [
        "if dt.__class__ is float and 1e-30 < dt < 1e30:  # a quick way to round it to 32 bits",
        f"{INDENT}_scaled = dt * {2.0**29 + 1!r}",
        f"{INDENT}dt = _scaled - (_scaled - dt)",
        "else:",
        f"{INDENT}dt = {python.helpers.use('_float32')}(dt or 0.0)",
    ]


def _retry(python: Python) -> list[str]:
    numbers = [python.place(slot) for slot in python.sharing.inputs if slot.type in ir.NUMERIC]
    passed = [*python.names.inputs.values(), *(["params=params"] if python.brain.params else [])]
    *targets, last = filled("(", numbers, ")")
    first, *values = filled(f"{last} = {python.helpers.use('_nan_for_none')}(", numbers, ")")
    return [*targets, first, *values, *filled("return decide(", passed, ")")]
