"""The core as JavaScript. An unknown number is NaN, and any other unknown is null."""

import json
from collections.abc import Iterable, Sequence

from treegen import core, ir
from treegen.targets.comments import doc_lines
from treegen.targets.emitter import code
from treegen.targets.emitter.code import Code
from treegen.targets.emitter.planning import Traits
from treegen.targets.emitter.scripted import Scripted
from treegen.targets.emitter.sharing import FRAME
from treegen.targets.identifiers import Scope, as_written, camel, pascal
from treegen.targets.layout import INDENT, listed

_RESERVED = """
    arguments await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null package
    private protected public return static super switch this throw true try typeof undefined var void while
    with yield Array Infinity Math NaN Number Object TypeError ACTIONS frozen DEFAULTS FILES INPUTS IS_OURS
    LINES Memory PARAMS RULES SLOTS WORDS carryOver decide hasMemory name newMemory remember rule takeParams
    walk at decision dt inputs memory now params
"""
# Reading one of these from a plain object would find what every object inherits.
_INHERITED = """
    __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__ constructor hasOwnProperty
    isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf
"""


class JavaScript(Scripted):
    # V8 does not optimise a function of more than 60 KB of bytecode.
    TRAITS = Traits(is_typed=False, largest_procedure=800, largest_expression=300)
    EQUAL, UNEQUAL, NULL, NAN, INFINITY = "===", "!==", "null", "NaN", "Infinity"
    IF, ELSE_IF, ELSE, OPEN, CLOSE, END_IF = ("if (", ") {"), ("} else if (", ") {"), "} else {", "", "", "}"

    def __init__(self, program: core.Program) -> None:
        helpers = code.Helpers("js/helpers.txt", r"(?:function|const) (\w+)")
        self.module = Scope([*_RESERVED.split(), *helpers.names()])
        brain = program.brain
        self.as_member = self.module.name_all(brain.enum_named, lambda name: f"as{pascal(name)}")
        self.as_list = self.module.name_all(
            (each.name for each in brain.records), lambda name: f"listOf{pascal(name)}"
        )
        self.decisions = {}
        super().__init__(program, helpers, self.module)
        bodies = [each.body for each in self.plan.routines.values()] + [
            each.body for each in self.plan.functions.values()
        ]
        self.changing = {
            each.slot for body in bodies for each in core.walk(body) if isinstance(each, core.Assign)
        }

    def procedure_name(self, words: str) -> str:
        return camel(words)

    def local_name(self, slot: core.Slot) -> str:
        return "now" if slot is FRAME else as_written(slot.name)

    def new_scope(self) -> Scope:
        return self.module.inner()

    def string(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=not text.isprintable())

    def is_plain_key(self, name: str) -> bool:
        return as_written(name) == name

    def place(self, slot: core.Slot) -> str:
        if slot.home != "result":
            return super().place(slot)
        if slot is self.program.action:
            return "decision.action"
        return self.member("decision.arguments", slot.name) if slot.name else "decision.value"

    def given(self, table: str, name: str) -> str:
        """A property of the game's own object."""
        if name in _INHERITED.split():
            return self.helpers.call("own", Code(table), Code(self.string(name))).text
        return self.member(table, name)

    def converted(self, value: str, type: core.Type) -> str:
        if isinstance(type, ir.EnumType):
            return f"{self.as_member[type.name]}({value})"
        if type is ir.BOOL:
            return f'typeof {value} === "boolean" ? {value} : {self.helpers.call("asBool", Code(value)).text}'
        return f"{'Math.fround' if type is ir.FLOAT else '+'}({value} ?? NaN)"

    def is_unknown(self, operand: core.Expr, *, negated: bool) -> Code:
        value = self.value(operand)
        if operand.type not in core.NUMBERS:
            return self.comparison(value, "==", Code("null"), negated=negated)
        test = code.call("Number.isNaN", value)
        return self.negation(test) if negated else test

    def declaration(self, slot: core.Slot) -> str:
        return "let " if slot in self.changing else "const "

    def loop(self, loop: core.Loop) -> Iterable[str]:
        assert loop.item.list
        item, items = self.own_name(loop.item), self.variable(loop.item.list)
        if not loop.position:
            return [f"for (const {item} of {items}) {{"]
        at = self.own_name(loop.position)
        return [f"for (let {at} = 0; {at} < {items}.length; {at}++) {{", f"const {item} = {items}[{at}];"]

    def invoke(self, call: Code, *, decides: bool) -> Iterable[str]:
        if decides:
            return [self.returning(call.text)]
        return [f"if ((decision = {call.text})) {self.returning('decision')}"]

    def decision(self, rule: int, action: core.Expr | None, results: dict[str, Code]) -> list[str]:
        if action is None:
            return [f"rule: {rule}", f"value: {results[ir.RESULT].text}"]
        name = self.value(action).text
        number = (
            self.brain.numbers[ir.ACTION][str(action.value)]
            if isinstance(action, core.Constant)
            else f"ACTIONS.get({name})"
        )
        arguments = ", ".join(f"{self.key(each)}: {value.text}" for each, value in results.items())
        return [
            f"rule: {rule}",
            f"action: {name}",
            f"number: {number}",
            f"arguments: {{ {arguments} }}".replace("{  }", "{}"),
        ]

    def ready_made(self, rule: int) -> str:
        return f"$rule{rule}"  # no other name has a `$`

    def procedure(
        self, name: str, parameters: Sequence[core.Slot], source: core.Function | core.Routine
    ) -> tuple[list[str], list[str]]:
        head = [*documentation(source.doc), *listed(f"function {name}(", self.parameters(parameters), ") {")]
        return [*head, f"{INDENT}let decision;"] if self.falls_through_calls(source.body) else head, ["}"]


def documentation(doc: str) -> list[str]:
    lines = [line.replace("*/", "*\\/") for line in doc_lines(doc)]
    return (
        [f"/** {line} */" for line in lines]
        if len(lines) < 2
        else ["/**", *(f" * {line}".rstrip() for line in lines), " */"]
    )
