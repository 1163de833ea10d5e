"""The generated enums and structs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treegen import core, ir
from treegen.diagnostics import error
from treegen.targets.comments import declared_enums, described
from treegen.targets.csharp.dialect import CSharp
from treegen.targets.csharp.literals import field, string_literal, summary, typed_literal
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.layout import INDENT, indented

MOST_MEMBERS = 30_000  # .NET loads no type of 65,536 members, and Mono no struct of a megabyte
_LARGEST_SWITCH = 256  # Roslyn's time grows with the square of it


class EnumCode(NamedTuple):
    name: str
    head: str
    members: str
    labels: str


class Defaulted(NamedTuple):
    """A member that is not zero until it is set, in a struct that C# 9 can only start at zeros."""

    doc: str
    type: str
    name: str
    default: str


class Struct(NamedTuple):
    name: str
    doc: str
    members: list[str | Defaulted]
    blanks: list[str]  # what `Default` sets in the plain members

    @property
    def defaulted(self) -> list[Defaulted]:
        return [each for each in self.members if isinstance(each, Defaulted)]


def within_limit(brain: ir.Brain, count: int, what: str, each_takes: int = 1) -> None:
    if count > (most := MOST_MEMBERS // each_takes):
        raise error(f"generated C# can hold at most {most:,} {what}: that is the limit", brain.span)


def enums(brain: ir.Brain, names: CSharpNames) -> list[EnumCode]:
    made = []
    for type, doc, members in declared_enums(brain):
        within_limit(brain, len(members), "members in an enum")
        lines, labels = [], []
        for each in members:
            lines += [*summary(each.doc), f"{names.members[type][each.name]} = {each.number},"]
            labels.append(f"case {names.member(type, each.name)}: return {string_literal(each.name)};")
        head = indented([*summary(doc), f"public enum {names.type(type)}"], 2)
        made.append(EnumCode(names.type(type), head, indented(lines, 3), _switch(labels, '"unknown"')))
    return made


def known_tests(csharp: CSharp) -> list[tuple[str, str]]:
    """The head and the body of each method that tells whether a value is a member."""
    made = []
    for type in csharp.tested_enums:
        numbers = csharp.program.enums[type]
        members = [
            csharp.constant(core.Constant(name, type)).text
            for name in sorted(numbers, key=numbers.__getitem__)
        ]
        if type is ir.ACTION and sorted(numbers.values()) == list(range(len(numbers))):
            body = indented([f"return unchecked((uint)value) < {len(numbers)};"], 3)
        elif max(numbers.values()) - min(numbers.values()) < len(numbers):
            body = indented([f"return value >= {members[0]} && value <= {members[-1]};"], 3)
        else:
            body = _switch([f"case {each}: return true;" for each in members], "false")
        name = csharp.memory.arm_tests.get(type, "IsKnown")
        made.append((f"{name}({csharp.type(type, True)} value)", body))
    return made


def _switch(cases: list[str], otherwise: str) -> str:
    lines = []
    for at in range(0, len(cases), _LARGEST_SWITCH):
        lines += ["switch (value)", "{", *(INDENT + case for case in cases[at : at + _LARGEST_SWITCH]), "}"]
    return indented([*lines, f"return {otherwise};"], 3)


def structs(brain: ir.Brain, names: CSharpNames) -> list[Struct]:
    """Those that the game fills in."""
    made = [
        _given(
            brain,
            names,
            names.records[each.name],
            each.doc or "One item of a list.",
            each.fields,
            names.fields[each.name],
        )
        for each in brain.records
    ]
    doc = "What the NPC knows now. An unknown float is NaN, and any other unknown is null."
    made.append(_given(brain, names, "Inputs", doc, brain.inputs, names.inputs))
    if brain.params:
        members = [
            Defaulted(
                _summary(each),
                names.type(each.type),
                names.params[each.name],
                typed_literal(each.default, names, qualified=True),
            )
            for each in brain.params
        ]
        doc = "Values that the game may change while it runs. Each has its default until it is set."
        made.append(
            Struct(
                "Params",
                indented(summary(doc), 2),
                [*members],
                [],
            )
        )
    return made


def _given(
    brain: ir.Brain,
    names: CSharpNames,
    struct: str,
    doc: str,
    declared: Sequence[ir.Input],
    fields: Mapping[str, str],
) -> Struct:
    members: list[str | Defaulted] = []
    blanks = []
    for each in declared:
        name = fields[each.name]
        if each.optional and each.type is ir.FLOAT:
            members.append(Defaulted(_summary(each), "float", name, "float.NaN"))
            continue
        members.append(indented(field(names.type(each.type, each.optional), name, described(each)), 3))
        if not each.optional and brain.number_of(blank := brain.blank(each.type)):
            blanks.append(f"{name} = {typed_literal(blank, names, qualified=True)}")
    within_limit(brain, sum(isinstance(each, Defaulted) for each in members), "inputs that are float?", 2)
    return Struct(struct, indented(summary(doc), 2), members, blanks)


def _summary(declared: ir.Input | ir.Param) -> str:
    return indented(summary(described(declared)), 3)


def decision(brain: ir.Brain, names: CSharpNames) -> str:
    lines = field("float", "Value") if brain.returns_float else field("Action", "Action")
    lines += field("int", "Rule", "The deciding rule's number, for RuleFile and RuleLine.")
    docs = {each.name: each.doc for action in brain.actions for each in action.arguments if each.doc}
    for name, type in brain.arguments.items():
        lines += field(names.type(type), names.arguments[name], docs.get(name, ""))
    return indented(lines, 3)
