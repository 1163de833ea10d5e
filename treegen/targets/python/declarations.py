"""The classes of a generated module."""

from typing import NamedTuple

from treegen import core, ir
from treegen.core.memory import LAST_DECISION, version_1_bounds
from treegen.ir.numbers import float32_text
from treegen.targets.comments import commented, declared_enums, described
from treegen.targets.layout import indented, listed
from treegen.targets.python.dialect import Python
from treegen.targets.python.literals import docstring, string_literal, typed_literal
from treegen.targets.python.names import PythonNames

_FIELD_CONVERTERS: dict[ir.Type, str] = {ir.FLOAT: "_float_or_nan", ir.INT: "_int_or_nan", ir.BOOL: "_truth"}


class Settable(NamedTuple):
    """A record or the params: fields that are converted when the game sets them."""

    name: str
    doc: str
    fields: str
    converters: str
    edged: str = ""  # the fields that also hold the ends of what rounds to them


class MemoryCode(NamedTuple):
    fields: str
    slots: str
    fresh: str
    kinds: str
    last_decision: str
    rolls: str  # for what version 1 saved


def annotation(declared: ir.Input | ir.ListInput, names: PythonNames) -> str:
    if isinstance(declared, ir.ListInput):
        return f"_typing.Sequence[{names.records[declared.record]}]"
    return _optional(names.type(declared.type), declared.optional)


def _optional(type: str, is_optional: bool) -> str:
    return f"_typing.Optional[{type}]" if is_optional else type


def enums(brain: ir.Brain, names: PythonNames) -> list[tuple[str, str]]:
    made = []
    for type, doc, members in declared_enums(brain):
        lines = [*docstring(doc), ""] if doc else []
        for each in members:
            identifier = names.members[type][each.name]
            lines += [*commented(each.doc, "#"), f"{identifier} = {each.number}, {string_literal(each.name)}"]
        made.append((names.type(type), indented(lines)))
    return made


def decision(brain: ir.Brain, names: PythonNames) -> str:
    lines = ["value: float" if brain.returns_float else "action: Action", "rule: int"]
    for name, type in brain.arguments.items():
        lines.append(
            f"{names.arguments[name]}: {names.type(type)} = {typed_literal(brain.blank(type), names)}"
        )
    return indented(lines)


def records(python: Python) -> list[Settable]:
    made = []
    for record in python.brain.records:
        lines, converters = [], {}
        for position, each in enumerate(record.fields):
            name = python.names.fields[record.name][each.name]
            default = " = None" if all(later.optional for later in record.fields[position:]) else ""
            lines += [*commented(described(each), "#"), f"{name}: {annotation(each, python.names)}{default}"]
            helper = _FIELD_CONVERTERS.get(each.type)
            converters[name] = python.helpers.use(helper) if helper else python.converter(each.type)
        doc = record.doc or "One item of a list. Setting a float rounds it to 32 bits, and None is unknown."
        made.append(
            Settable(
                python.names.records[record.name],
                indented(docstring(doc)),
                indented(lines),
                _table(converters),
            )
        )
    return made


def params(python: Python) -> Settable:
    names, lines = python.names, []
    for each in python.brain.params:
        default = typed_literal(each.default, names)
        if each.type is ir.FLOAT:  # setting it rounds it, so the short spelling will do
            default = float32_text(float(default))
        lines += commented(described(each), "#")
        lines.append(f"{names.params[each.name]}: {names.type(each.type)} = {default}")
    converters = {names.params[each.name]: python.converter(each.type) for each in python.brain.params}
    edged = [string_literal(names.params[slot.name]) for slot in python.edged]
    if edged:
        python.helpers.use("_last_rounding_to")
    doc = docstring("Values that the game may change while it runs. Setting a float rounds it to 32 bits.")
    return Settable(
        "Params",
        indented(doc),
        indented(lines),
        _table(converters),
        "\n".join(listed("{", edged, "}")) if edged else "",
    )


def _table(converters: dict[str, str]) -> str:
    return "\n".join(listed("{", [f'"{name}": {each}' for name, each in converters.items()], "}", 80))


def memory(python: Python) -> MemoryCode:
    names, fields = python.names, python.memory_fields
    declared, fresh, kinds, rolls = [], [], [], []
    for slot in python.program.memory:
        name, initial = fields[slot], slot.initial
        if slot.role == "part":
            arms = [string_literal(each) for each in python.program.enums[slot.type]]
            type, kind = "str", f"[{', '.join(arms)}]"
            if bounds := version_1_bounds(slot):
                rolls.append(f'("{name.rpartition("_")[2]}", "{name}", {bounds[:-1]!r})')
        else:
            kind = type = (
                "int"
                if slot.role == "seed"
                else "float"
                if isinstance(slot.type, core.Machine)
                else names.type(slot.type)
            )
        declared += [*commented(slot.doc, "#"), f"{name}: {_optional(type, slot.optional)}"]
        value = (
            "seed"
            if slot.role == "seed"
            else "None"
            if initial.value is None
            else python.constant(initial).text
        )
        fresh.append(f"self.{name} = {value}")
        kinds += [] if slot.role == "seed" else [f'"{name}": ({string_literal(slot.name)}, {kind})']
    last_decision = [f'"{fields[slot]}"' for slot in python.program.memory if slot.role in LAST_DECISION]
    return MemoryCode(
        indented(declared),
        indented(listed("__slots__ = [", [f'"{name}"' for name in fields.values()], "]", 100)),
        indented(fresh, 2),
        "\n".join(listed("{", kinds, "}", 0)),
        "\n".join(listed("[", last_decision, "]", 90)),
        "\n".join(listed("[", rolls, "]", 80)) if rolls else "",
    )
