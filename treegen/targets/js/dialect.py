"""The core as JavaScript. An unknown number is NaN, and any other unknown is null."""

import json
from collections.abc import Iterable, Sequence

from treegen import core, ir
from treegen.targets.comments import doc_lines
from treegen.targets.emitter import code
from treegen.targets.emitter.code import Code
from treegen.targets.emitter.planning import Traits
from treegen.targets.emitter.scripted import Scripted
from treegen.targets.identifiers import Scope, as_written, camel, pascal

_RESERVED = """
    arguments await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null package
    private protected public return static super switch this throw true try typeof undefined var void while
    with yield Array Infinity Math NaN Number Object TypeError ACTIONS frozen DEFAULTS FILES INPUTS IS_OURS
    LINES Memory SLOTS WORDS carryOver checkInputs checkOptions decide hasMemory name newMemory refuse
    NO_OPTIONS byName fail fromVersion1 remember rule takeParams walk decision dt inputs memory now params
"""
# Reading one of these from a plain object would find what every object inherits.
_INHERITED = """
    __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__ constructor hasOwnProperty
    isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf
"""
_NATIVE = {"round": "Math.fround", "abs": "Math.abs", "sqrt": "Math.sqrt"}


class JavaScript(Scripted):
    # V8 does not optimise a function of more than 60 KB of bytecode.
    TRAITS = Traits(is_typed=False, largest_procedure=800, largest_expression=300)
    EQUAL, UNEQUAL, NULL, NAN, INFINITY = "===", "!==", "null", "NaN", "Infinity"
    IF, ELSE_IF, ELSE, OPEN, CLOSE, END_IF = ("if (", ") {"), ("} else if (", ") {"), "} else {", "", "", "}"
    VARIABLE, FUNCTION, READY_MADE = "let", (") {", "}"), "$rule{}"  # no other name has a `$`

    def __init__(self, program: core.Program) -> None:
        helpers = code.Helpers("js/helpers.txt", r"function (\w+)")
        self.module = Scope([*_RESERVED.split(), *helpers.names()])
        self.as_type = self.module.name_all(program.brain.enum_named, lambda name: f"as{pascal(name)}")
        records = [each.name for each in program.brain.records]
        self.list_checks = self.module.name_all(records, lambda name: f"listOf{pascal(name)}")
        super().__init__(program, helpers, self.module)
        self.looks_up_actions = False
        bodies = [each.body for each in self.plan.routines.values()]
        bodies += [each.body for each in self.plan.functions.values()]
        statements = [each for body in bodies for each in core.walk(body)]
        self.changing = {each.slot for each in statements if isinstance(each, core.Assign)}

    def procedure_name(self, words: str) -> str:
        return camel(words)

    def new_scope(self) -> Scope:
        return self.module.inner()

    def string(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=not text.isprintable())

    def is_plain_key(self, name: str) -> bool:
        return as_written(name) == name

    def result(self, name: str) -> str:
        return self.member("decision.arguments", name) if name else "decision.value"

    def has(self, table: str, name: str) -> str:
        key = self.string(name)
        return f"Object.hasOwn({table}, {key})" if name in _INHERITED.split() else f"({key} in {table})"

    def given(self, table: str, name: str) -> str:
        value = self.member(table, name)
        return f"({self.has(table, name)} ? {value} : undefined)" if name in _INHERITED.split() else value

    def list_check(self, record: str) -> str:
        return self.list_checks[record]

    def new_frame(self) -> list[str]:
        return ["const now = {};"]

    def converted(self, value: str, type: core.Type) -> Code:
        if isinstance(type, ir.EnumType):
            return Code(f"{self.as_type[type.name]}({value})")
        if type is ir.BOOL:
            other = self.helpers.call("asBool", Code(value))
            return Code(f'typeof {value} === "boolean" ? {value} : {other.text}', code.CONDITIONAL)
        number = f"({value} ?? NaN)"
        return Code(f"Math.fround{number}") if type is ir.FLOAT else Code(f"+{number}", code.SIGN)

    def built_in(self, name: str, arguments: Sequence[Code]) -> Code:
        return code.call(_NATIVE[name], *arguments) if name in _NATIVE else super().built_in(name, arguments)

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
        if loop.position:
            at = self.own_name(loop.position)
            yield f"for (let {at} = 0; {at} < {items}.length; {at}++) {{"
            yield f"const {item} = {items}[{at}];"
        else:
            yield f"for (const {item} of {items}) {{"
        yield from self.taking_fields(loop)

    def invoke(self, call: Code, *, decides: bool) -> Iterable[str]:
        return [f"return {call.text};" if decides else f"if ((decision = {call.text})) return decision;"]

    def decision(self, rule: int, action: core.Expr | None, results: dict[str, Code]) -> list[str]:
        if action is None:
            return [f"rule: {rule}", f"value: {results[ir.RESULT].text}"]
        name = self.value(action).text
        if isinstance(action, core.Constant):
            number = str(self.brain.numbers[ir.ACTION][str(action.value)])
        else:
            number, self.looks_up_actions = f"ACTIONS.get({name})", True
        arguments = ", ".join(f"{self.key(each)}: {value.text}" for each, value in results.items())
        braced = f"{{ {arguments} }}" if arguments else "{}"
        return [f"rule: {rule}", f"action: {name}", f"number: {number}", f"arguments: {braced}"]

    def documentation(self, doc: str) -> list[str]:
        lines = [line.replace("*/", "*\\/") for line in doc_lines(doc)]
        if len(lines) < 2:
            return [f"/** {line} */" for line in lines]
        return ["/**", *(f" * {line}".rstrip() for line in lines), " */"]
