"""The pieces of C# that join one brain's types to the code that is the same in every kit."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from treegen import core, ir
from treegen.core.lowering import lower
from treegen.ir.labels import csv_cell, in_order
from treegen.ir.notation import name_text, type_text
from treegen.targets.comments import described
from treegen.targets.csharp.literals import float_literal, string_literal, summary, typed_literal
from treegen.targets.csharp.memory import MemoryLayout
from treegen.targets.csharp.names import KEYWORDS, CSharpNames
from treegen.targets.identifiers import Scope, camel, file_stem, pascal, snake
from treegen.targets.json import declarations_json
from treegen.targets.layout import indented
from treegen.targets.recording import MEMORY_COLUMN, PARAMS_COLUMN, Headers

# What a Unity object inherits or is sent, and then what each template declares.
_IN_OBJECT = """
    Awake Destroy DestroyImmediate DestroyObject DontDestroyOnLoad FindAnyObjectByType FindFirstObjectByType
    FindObjectOfType FindObjectsByType FindObjectsOfType GetEntityId GetInstanceID Instantiate
    InstantiateAsync OnDestroy OnDisable OnEnable OnValidate Reset
"""
_IN_TUNING = f"{_IN_OBJECT} CreateInstance SetDirty ToParams"
_IN_AGENT = f"""{_IN_OBJECT}
    BroadcastMessage CancelInvoke CompareTag GetComponent GetComponents Invoke IsInvoking SendMessage Start
    ActionChanged BehaviourJson CopiedItems Decision DecisionChanged DecisionsPerSecond Imports Inputs
    MakeDecision Mind NewMind NewRecorder Record RunningMind Seed Sensing Tick Tuning Update ValueChanged
"""
_IN_METHODS = "at await decision dt inputs made nameof result row run"


class ListCode(NamedTuple):
    field: str  # of the agent
    argument: str
    item: str
    size: int
    width: int  # the fields of an item


class ParamCode(NamedTuple):
    declaration: str
    copy: str


def bindings(brain: ir.Brain, names: CSharpNames) -> dict[str, object]:
    """What the templates fill in."""
    result, result_field = (ir.FLOAT, "Value") if brain.returns_float else (ir.ACTION, "Action")
    results = {result_field: result} | {names.arguments[name]: type for name, type in brain.arguments.items()}
    memory = list(_memory(brain, names))
    structs = {
        "Inputs": [_number(names.inputs[each.name], each.type, each.optional) for each in brain.inputs],
        "Params": [_number(names.params[each.name], each.type) for each in brain.params],
        "Decision": [_number(field, type) for field, type in results.items()],
        "Memory": [number for number, _ in memory],
    }
    for record in brain.record_of.values():
        fields = names.fields[record.name]
        structs[names.records[record.name]] = [
            _number(fields[f.name], f.type, f.optional) for f in record.fields
        ]
    lists = _lists(brain, names)
    return {
        "class_name": names.class_name,
        "structs": {type: numbers for type, numbers in structs.items() if numbers or type == "Inputs"},
        "decision": [
            f"{field} = {_typed(at, type, names)}" for at, (field, type) in enumerate(results.items())
        ],
        "memory": [statement for _, statement in memory],
        "lists": lists,
        "lists_in": "".join(f", global::System.ReadOnlySpan<{each.item}> {each.argument}" for each in lists),
        "lists_on": "".join(f", {each.argument}" for each in lists),
        "params": _params(brain, names),
        "result_type": names.type(result, qualified=True),
        "result_field": result_field,
        **_layout(brain),
    }


def _layout(brain: ir.Brain) -> dict[str, object]:
    def row(cells: Iterable[str]) -> str:
        return ",".join(map(csv_cell, ["_run", "_dt", *cells, headers.result]))

    headers = Headers(brain)
    inputs = [headers.inputs[name] for name in (*(each.name for each in brain.inputs), *brain.record_of)]
    words = {
        *(each.name for each in brain.inputs),
        *(name for each in brain.numbers.values() for name in each),
    }
    spellings = ((word, name_text(word), csv_cell(word)) for word in sorted(words))
    # The learner breaks ties between actions by their position, so they stand in the trainer's order.
    actions = ", ".join(map(string_literal, in_order(brain.action_named)))
    texts = {
        "InRules": _rule_declarations(brain),
        "FileStem": file_stem(snake(brain.name)),
        "PlainHeader": row(inputs),
        # A brain with no memory may run behaviour JSON that has one.
        "FullHeader": row([MEMORY_COLUMN, PARAMS_COLUMN, *inputs, *headers.arguments.values()]),
    }
    odd = [f"new({', '.join(map(string_literal, each))})" for each in spellings if len(set(each)) > 1]
    return {
        "declarations": string_literal(declarations_json(brain)),
        "result_name": string_literal(headers.result),
        "actions": actions,
        "odd_names": ", ".join(odd),
        "layout_texts": {name: string_literal(text) for name, text in texts.items()},
    }


def _number(field: str, type: core.Type, optional: bool = False) -> str:
    """A field of the struct `it` as a double."""
    if type is ir.FLOAT:
        return f"(double)it.{field}"
    known = f"it.{field}.Value" if optional else f"it.{field}"
    number = f"({known} ? 1.0 : 0.0)" if type is ir.BOOL else f"(double){known}"
    return f"it.{field}.HasValue ? {number} : double.NaN" if optional else number


def _typed(position: int, type: ir.Type, names: CSharpNames) -> str:
    return (
        f"row[{position}] != 0" if type is ir.BOOL else f"({names.type(type, qualified=True)})row[{position}]"
    )


def _memory(brain: ir.Brain, names: CSharpNames) -> Iterator[tuple[str, str]]:
    """For each slot, its number, and the statement that sets it from a row of such numbers."""
    if not brain.has_memory:
        return
    program = lower(brain)
    layout = MemoryLayout(program, CSharpNames(brain))
    for at, slot in enumerate(program.memory):
        field, number = layout.value[slot], _number(layout.value[slot], slot.type)
        if slot.role in ("seed", "part"):
            value = f"({'uint' if slot.role == 'seed' else 'int'})row[{at}]"
        else:
            value = f"row[{at}]" if isinstance(slot.type, core.Machine) else _typed(at, slot.type, names)
        if flag := layout.flag.get(slot):
            yield (
                f"it.{flag} ? {number} : double.NaN",
                f"if (it.{flag} = !double.IsNaN(row[{at}])) it.{field} = {value}",
            )
        elif slot.role == "part":
            yield (
                f"it.{field} != 0 ? {number} : double.NaN",
                f"if (!double.IsNaN(row[{at}])) it.{field} = {value}",
            )
        else:
            yield number, f"it.{field} = {value}"


def _lists(brain: ir.Brain, names: CSharpNames) -> list[ListCode]:
    fields = names.scope(f"{names.stem}Agent", *_IN_AGENT.split()).name_all(brain.record_of, pascal)
    taken = [*KEYWORDS, *_IN_METHODS.split(), *(f"items{number + 1}" for number in range(len(fields)))]
    arguments = Scope(taken).name_all(brain.record_of, camel)
    return [
        ListCode(
            fields[each.name],
            arguments[each.name],
            f"{names.class_name}.{names.records[brain.record_of[each.name].name]}",
            each.size,
            len(brain.record_of[each.name].fields),
        )
        for each in brain.lists
    ]


def _params(brain: ir.Brain, names: CSharpNames) -> list[ParamCode]:
    fields = names.scope(f"{names.stem}Tuning", *_IN_TUNING.split()).name_all(names.params, pascal)
    made = []
    for each in brain.params:
        lines = summary(described(each))
        if each.doc:
            lines.append(f"[Tooltip({string_literal(each.doc)})]")
        if each.range:
            lines.append("[Range({}, {})]".format(*map(float_literal, each.range)))
        default = typed_literal(each.default, names, qualified=True)
        lines.append(f"public {names.type(each.type, qualified=True)} {fields[each.name]} = {default};")
        made.append(ParamCode(indented(lines, 2), f"{names.params[each.name]} = {fields[each.name]}"))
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
