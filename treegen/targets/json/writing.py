"""A brain as behaviour JSON. docs/json.md describes the format."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from json.encoder import encode_basestring
from typing import Any

from treegen import core, ir
from treegen.core.lowering import lower
from treegen.core.memory import MemorySlots
from treegen.diagnostics import error
from treegen.ir.limits import MAX_JSON_BYTES
from treegen.ir.notation import part_text, statement_text
from treegen.language.printer import print_brain
from treegen.targets import GENERATED_MARK
from treegen.targets.comments import Origins
from treegen.targets.json.assembly import Assembler, number_word

VERSION = 2
SCHEMA_FILE = "treegen.schema.json"
UNSUMMED = ("comment", "$schema", "checksum")

Record = dict[str, Any]
_ON_ONE_LINE = ("files", "lines", "lineFiles", "version1Slots")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def to_json(brain: ir.Brain, *, all_lets: bool = False) -> str:
    """With `all_lets`, each decision works out every let, for the JavaScript runtime's `values`."""
    origins = Origins(brain)
    document = {
        "comment": f"{GENERATED_MARK}{origins.of_brain()}. "
        "Edit the rules and build again: changes here are lost.",
        "$schema": SCHEMA_FILE,
        "version": VERSION,
        "checksum": "",
        "name": brain.name,
        "rules": print_brain(brain).removesuffix("\n").split("\n"),
        **_runnable(brain, all_lets),
        **_places(brain, origins),
    }
    text = "".join([*_laid_out(document | {"checksum": checksum(document)}, ""), "\n"])
    # Editors and older JavaScript take these for line ends.
    for char in "\x85\u2028\u2029":
        text = text.replace(char, f"\\u{ord(char):04x}")
    if len(text if text.isascii() else text.encode()) > MAX_JSON_BYTES:
        message = f"this brain's JSON would be over {MAX_JSON_BYTES >> 20} MiB: that is the limit"
        raise error(message, brain.span, "make the brain smaller, or build it as C# or Python")
    return text


def declarations_json(brain: ir.Brain) -> str:
    """What a game sees of a brain, on one line. It loads in the runtimes, and has a memory but no rules."""
    slots = MemorySlots(brain, brain.reads)
    document = {
        "version": VERSION,
        "name": brain.name,
        **_declarations(brain, slots.all.values() if brain.has_memory else (), slots.enums),
        "routines": [{"name": "decide"}, {"name": "finish"}],
    }
    return json.dumps(document | {"checksum": checksum(document)})


def _runnable(brain: ir.Brain, all_lets: bool) -> Record:
    """The fields that the runtimes decide by."""
    program = lower(brain, traced=True, all_lets=all_lets)
    assembler = Assembler(program)
    routines = [{"name": name, "code": code} for name, code in assembler.routines()]
    shown = [let for let in brain.lets if all_lets and not let.parameters]
    return {
        **_declarations(brain, program.memory, program.enums),
        **_present(lets=[{"name": let.name, "slot": assembler.lets[id(let.value)]} for let in shown]),
        "routines": routines,
        "statements": list(_statement_rows(brain)),
        "version1Slots": list(_version_1_slots(brain)) if program.memory else [],
    }


def checksum(document: Record) -> str:
    """The same for any layout or order of fields, and with empty fields or without, as JsonUtility saves."""

    def lines(value: object) -> Iterator[str]:
        if isinstance(value, dict):
            for key in sorted(value):
                if value[key] and key not in UNSUMMED:
                    yield key
                    yield from lines(value[key])
        elif not isinstance(value, list):
            yield "true" if value is True else str(value)
        elif set(map(type, value)) in ({str}, {int}):
            # Many at once for speed, but not all, since fresh memory for a large text is slow too.
            yield from ("\n".join(map(str, value[at : at + 500])) for at in range(0, len(value), 500))
        else:
            yield from chain.from_iterable(map(lines, value))

    crc = 0
    for text in lines(document):
        crc = zlib.crc32(f"{text}\n".encode("utf-16-le", "surrogatepass"), crc)
    return f"{crc:08x}"


def placed(brain: ir.Brain) -> Iterator[ir.Located | ir.Brain]:
    """What `lines` gives the places of: first each row of `statements`, then the declarations."""
    for statement in brain.statements:
        yield statement
        yield from ir.parts(statement)
    yield brain
    for enum in brain.enums:
        yield from (enum, *enum.members)
    for record in brain.records:
        yield from (record, *record.fields)
    yield from (*brain.all_inputs, *brain.params, *brain.states)
    for action in brain.actions:
        yield from (action, *action.arguments)
    yield from sorted(brain.lets, key=lambda let: let.name)
    yield from (*brain.trees, *brain.claims)
    for test in brain.tests:
        yield from (test, *test.steps)


def _places(brain: ir.Brain, origins: Origins) -> Record:
    if brain.span is None:
        return {}
    spans = [node.span or brain.span._replace(line=0) for node in placed(brain)]
    files = {span.file: span for span in (brain.span, *spans)}
    positions = {file: position for position, file in enumerate(files)}
    return _present(
        files=[origins.file(span) for span in files.values()],
        lines=[span.line for span in spans],
        lineFiles=len(files) > 1 and [positions[span.file] for span in spans],
    )


def _statement_rows(brain: ir.Brain) -> Iterator[str]:
    for statement in brain.statements:
        text = statement_text(statement, brain)
        yield f"{'rule' if isinstance(statement, ir.Rule) else 'statement'} {text}"
        if not isinstance(statement, (ir.Rule, ir.Call, ir.Pass)):
            for position in range(len(ir.parts(statement))):
                is_same = not position and isinstance(statement, ir.If)
                yield f"part {text if is_same else part_text(statement, position, brain)}"


def _declarations(
    brain: ir.Brain, memory: Iterable[core.MemorySlot], enums: Mapping[core.Type, Mapping[str, int]]
) -> Record:
    def variable(name: str, type: ir.Type, value: float) -> Record:
        kind = type.name if isinstance(type, ir.EnumType) else type.value
        return {"name": name, "type": kind, "value": number_word(value)}

    def given(each: ir.Input | ir.Param) -> Record:
        is_optional = isinstance(each, ir.Input) and each.optional
        if isinstance(each, ir.Input) and not is_optional:
            return variable(each.name, each.type, brain.number_of(brain.blank(each.type)))
        return variable(each.name, each.type, brain.starting_value(each)) | _present(optional=is_optional)

    def action(each: ir.Action) -> Record:
        arguments = [variable(a.name, a.type, brain.number_of(brain.blank(a.type))) for a in each.arguments]
        return {"name": each.name, "number": each.number, **_present(arguments=arguments)}

    def members(numbers: Mapping[str, int]) -> list[Record]:
        return [{"name": name, "number": number} for name, number in numbers.items()]

    def slot(each: core.MemorySlot) -> Record:
        own: Record = {"value": "nan" if each.optional else "0"}
        if each.role == "part":
            own["members"] = members(enums[each.type])
        elif each.role in ("has_decided", "argument", "state"):
            assert not isinstance(each.type, core.Machine) and each.initial.value is not None
            own = variable(each.name, each.type, brain.number_of(ir.Literal(each.initial.value, each.type)))
        return {"name": each.name, "role": each.role, **_present(owner=each.owner), **own}

    return {
        "enums": [
            {"name": each.name, "members": members(brain.numbers[ir.EnumType(each.name)])}
            for each in brain.enums
        ],
        "inputs": list(map(given, brain.inputs)),
        "lists": [
            {
                "name": each.name,
                "size": each.size,
                "position": each.position,
                "fields": list(map(given, brain.record_of[each.name].fields)),
            }
            for each in brain.lists
        ],
        "parameters": list(map(given, brain.params)),
        "actions": list(map(action, brain.actions)),
        "memory": list(map(slot, memory)),
    }


def _version_1_slots(brain: ir.Brain) -> Iterator[str]:
    """Each timer and `choose`, in the order in which version 1's C# runtime saved them."""
    actions = {action.name: position for position, action in enumerate(brain.actions)}
    chooses = {id(choose): number for number, choose in enumerate(brain.chooses, 1)}

    def timers(*roots: ir.Expr) -> Iterator[str]:
        pending = list(reversed(roots))
        while pending:
            expr = pending.pop()
            if isinstance(expr, ir.Timer) and expr.action:
                yield f"since {actions[expr.action]}"
            pending += reversed(ir.operands(expr))

    def slots(block: ir.Block) -> Iterator[str]:
        for statement in block:
            if not isinstance(statement, ir.If):
                yield from timers(*ir.evaluated_by(statement))
            for part in ir.parts(statement):
                if isinstance(part, ir.Branch) and part.condition:
                    yield from timers(part.condition)
                yield from slots(part.body)
            if isinstance(statement, ir.Choose):
                yield f"choose {len(statement.options)} {chooses[id(statement)]}"

    found = [*timers(*(let.value for let in brain.lets))]
    for tree in brain.trees:
        found += slots(tree.body)
    return iter(dict.fromkeys(found))


def _laid_out(record: Record, indent: str) -> Iterator[str]:
    """Each line of the rules, declaration and instruction has a line to itself."""
    if indent and not record.keys() & {"code", "members", "fields"}:
        yield _encode(record)
        return
    inner = indent + "    "
    for position, (key, value) in enumerate(record.items()):
        yield f'{"," if position else "{"}\n{indent}  "{key}": '
        if not (value and isinstance(value, list)) or key in _ON_ONE_LINE:
            yield _encode(value)
            continue
        yield f"[\n{inner}"
        if isinstance(value[0], str):
            yield f",\n{inner}".join(map(encode_basestring, value))
        else:
            for at, each in enumerate(value):
                yield f",\n{inner}" if at else ""
                yield from _laid_out(each, inner)
        yield f"\n{indent}  ]"
    yield f"\n{indent}}}"


def _present(**fields: object) -> Record:
    """A field that is left out reads as empty, false or 0."""
    return {key: value for key, value in fields.items() if value}
