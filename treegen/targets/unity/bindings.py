"""The pieces of C# that join one brain's types to the code that is the same in every kit."""

from collections.abc import Iterable
from typing import NamedTuple

from treegen import ir
from treegen.ir.labels import csv_cell, in_order
from treegen.ir.notation import name_text, type_text
from treegen.targets.comments import described
from treegen.targets.csharp.literals import float_literal, string_literal, summary, typed_literal
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.identifiers import Scope, file_stem, pascal, snake
from treegen.targets.json import declarations_json
from treegen.targets.layout import indented

_KINDS: dict[ir.Type, str] = {ir.FLOAT: "Float", ir.INT: "Int", ir.BOOL: "Bool"}
# What a ScriptableObject inherits or is sent by Unity, and what the template declares.
_IN_TUNING = """
    Awake CreateInstance Destroy DestroyImmediate DestroyObject DontDestroyOnLoad FindAnyObjectByType
    FindFirstObjectByType FindObjectOfType FindObjectsByType FindObjectsOfType GetEntityId GetInstanceID
    Instantiate InstantiateAsync OnDestroy OnDisable OnEnable OnValidate Reset SetDirty ToParams
"""


class InputCode(NamedTuple):
    column: str  # the arguments of its Column
    number: str  # its value as a double


class ParamCode(NamedTuple):
    declaration: str
    copy: str
    number: str


def bindings(brain: ir.Brain, names: CSharpNames) -> dict[str, object]:
    """What the templates fill in."""
    # The learner breaks ties between actions by their position, so they stand in the trainer's order.
    members: dict[ir.Type, Iterable[str]] = {
        each.type: brain.numbers[each.type] for each in brain.inputs if isinstance(each.type, ir.EnumType)
    }
    members |= {} if brain.returns_float else {ir.ACTION: in_order(brain.action_named)}
    tables = {type: f"Members{position}" for position, type in enumerate(members, 1)}

    def column(name: str, type: ir.Type, header: str) -> str:
        table = f", {tables[type]}" if type in tables else ""
        return f"Kit::Kind.{_KINDS.get(type, 'Category')}, {_name(name, header)}{table}"

    result, result_field = (ir.FLOAT, "Value") if brain.returns_float else (ir.ACTION, "Action")
    # Tables are read without the spaces round a header, and a column may match an input in snake case.
    headers = Scope(["_run", "_dt"]).name_all(names.inputs, str.strip)
    target = Scope([*headers.values(), *map(snake, headers)]).claim(result_field.lower())
    return {
        "class_name": names.class_name,
        "enums": [
            [f"{brain.numbers[type][name]}, {_name(name, name)}" for name in each]
            for type, each in members.items()
        ],
        "inputs": [
            InputCode(
                column(each.name, each.type, headers[each.name]),
                _number(f"inputs.{names.inputs[each.name]}", each.type, each.optional),
            )
            for each in brain.inputs
        ],
        "params": _params(brain, names),
        "arguments": [
            f"{names.arguments[name]} = {_typed(f'runner.Argument({position})', type, names)}"
            for position, (name, type) in enumerate(brain.arguments.items())
        ],
        "result_column": column(target, result, target),
        "result_type": names.type(result, qualified=True),
        "result_field": result_field,
        "brain_name": string_literal(brain.name),
        "recording_stem": string_literal(file_stem(snake(brain.name))),
        "rule_declarations": string_literal(_rule_declarations(brain)),
        "json_declarations": string_literal(declarations_json(brain)),
    }


def _name(name: str, in_csv: str) -> str:
    spellings = [name, name_text(name), csv_cell(in_csv)]
    return f"new({', '.join(map(string_literal, spellings if len(set(spellings)) > 1 else [name]))})"


def _number(field: str, type: ir.Type, optional: bool = False) -> str:
    if type is ir.FLOAT:
        return f"(double){field}"
    known = f"{field}.Value" if optional else field
    number = f"({known} ? 1.0 : 0.0)" if type is ir.BOOL else f"(double){known}"
    return f"{field}.HasValue ? {number} : double.NaN" if optional else number


def _typed(number: str, type: ir.Type, names: CSharpNames) -> str:
    return f"{number} != 0" if type is ir.BOOL else f"({names.type(type, qualified=True)}){number}"


def _params(brain: ir.Brain, names: CSharpNames) -> list[ParamCode]:
    fields = names.scope(f"{names.stem}Tuning", *_IN_TUNING.split()).name_all(names.params, pascal)
    made = []
    for each in brain.params:
        lines = summary(described(each))
        if each.doc:
            lines.append(f"[Tooltip({string_literal(each.doc)})]")
        if each.range:
            lines.append("[Range({}, {})]".format(*map(float_literal, each.range)))
        type, default = (
            names.type(each.type, qualified=True),
            typed_literal(each.default, names, qualified=True),
        )
        lines.append(f"public {type} {fields[each.name]} = {default};")
        member = names.params[each.name]
        number = _number(f"tuned.{member}", each.type)
        made.append(ParamCode(indented(lines, 2), f"{member} = {fields[each.name]}", number))
    return made


def _rule_declarations(brain: ir.Brain) -> str:
    """What comes before a learned tree in its rule file. Arguments are not learned, so actions have none."""

    def numbered(type: ir.Type) -> list[str]:
        numbers = brain.numbers[type]
        is_pinned = list(numbers.values()) != list(range(len(numbers)))
        return [name_text(name) + f" = {number}" * is_pinned for name, number in numbers.items()]

    sections = [
        [f"brain {name_text(brain.name)}"],
        [f"enum {name_text(name)}: {', '.join(numbered(ir.EnumType(name)))}" for name in brain.enum_named],
        [f"input {name_text(i.name)}: {type_text(i.type)}{'?' * i.optional}" for i in brain.inputs],
        [f"action {each}" for each in numbered(ir.ACTION)] or ["returns float"],
    ]
    return "".join("\n".join(lines) + "\n\n" for lines in sections if lines)
