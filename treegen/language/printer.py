"""Prints a brain as one rule file, which parses back to the same brain."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from treegen import ir
from treegen.diagnostics import display_width
from treegen.ir.notation import (
    expression_text,
    name_text,
    number_text,
    part_text,
    quoted,
    statement_text,
    type_text,
    value_text,
)
from treegen.language.layout import INDENT, Row, joined

_WIDTH = 100
_LINE_BREAK = re.compile(r"\r\n?|\n")


def print_brain(brain: ir.Brain) -> str:
    sections = [
        _documented(brain.doc, f"brain {name_text(brain.name)}"),
        (row for enum in brain.enums for row in _enum(enum)),
        *map(_record, brain.records),
        (row for each in brain.all_inputs for row in _documented(each.doc, declaration_text(each, brain))),
        (row for each in brain.params for row in _documented(each.doc, declaration_text(each, brain))),
        (row for each in brain.states for row in _documented(each.doc, declaration_text(each, brain))),
        _actions(brain) if brain.actions else [Row("returns float")],
        *_rules(brain, brain.trees, brain.lets),
        *map(_test, brain.tests),
        (row for claim in brain.claims for row in _claim(claim, brain)),
    ]
    return _file(sections)


def print_fragment(brain: ir.Brain, trees: Iterable[ir.Tree], lets: Iterable[ir.Let] = ()) -> str:
    """Some of a brain's lets and trees, as a file for it to include."""
    return _file(_rules(brain, trees, lets))


def _file(sections: Iterable[Iterable[Row]]) -> str:
    return joined(row for section in sections for row in (*section, Row()))


def _rules(brain: ir.Brain, trees: Iterable[ir.Tree], lets: Iterable[ir.Let]) -> Iterator[Iterable[Row]]:
    yield (row for let in lets for row in _let(let, brain))
    for tree in trees:
        rows = _documented(tree.doc, "decide:" if tree.name == ir.DECIDE else f"tree {name_text(tree.name)}:")
        _add_block(rows, tree.body, INDENT, brain)
        yield rows


def _documented(doc: str, code: str, indent: str = "", note: str = "") -> list[Row]:
    rows = [Row(f"{indent}## {line}".rstrip()) for line in _LINE_BREAK.split(doc)] if doc else []
    return [*rows, Row(indent + code, note and "# " + _LINE_BREAK.sub(" ", note))]


def _pins(numbered: Sequence[ir.Member | ir.Action]) -> list[str]:
    """Where one number is out of step, all are shown, so that adding a line cannot shift the others."""
    in_step = all(each.number == position for position, each in enumerate(numbered))
    return ["" if in_step else f" = {each.number}" for each in numbered]


def _enum(enum: ir.Enum) -> list[Row]:
    header = f"enum {name_text(enum.name)}:"
    texts = [name_text(each.name) + pin for each, pin in zip(enum.members, _pins(enum.members), strict=True)]
    one_line = f"{header} {', '.join(texts)}"
    if display_width(one_line) <= _WIDTH and not any(member.doc for member in enum.members):
        return _documented(enum.doc, one_line)
    rows = _documented(enum.doc, header)
    has_room = False
    for member, text in zip(enum.members, texts, strict=True):
        if has_room and not member.doc and display_width(longer := f"{rows[-1].code}, {text}") <= _WIDTH:
            rows[-1] = Row(longer)
        else:
            rows += _documented(member.doc, text, INDENT)
        has_room = not member.doc
    return rows


def _range(ends: ir.Range | None) -> str:
    return f" in {number_text(ends[0])}..{number_text(ends[1])}" if ends else ""


def field_text(each: ir.Input) -> str:
    return f"{name_text(each.name)}: {type_text(each.type)}{'?' * each.optional}{_range(each.range)}"


def _record(record: ir.Record) -> Iterator[Row]:
    yield from _documented(record.doc, f"record {name_text(record.name)}:")
    for field in record.fields:
        yield from _documented(field.doc, field_text(field), INDENT)


def declaration_text(
    each: ir.Input | ir.ListInput | ir.Param | ir.State | ir.Let | ir.Action, brain: ir.Brain
) -> str:
    """A declaration on one line, without its doc."""
    name = name_text(each.name)
    match each:
        case ir.Input():
            return f"input {field_text(each)}"
        case ir.ListInput():
            return f"input {name}: {name_text(each.record)}[{each.size}]"
        case ir.Param() | ir.State():
            stored = f"{name}: {type_text(each.type)}{_range(each.range)} = {value_text(each.default)}"
            if isinstance(each, ir.Param):
                return f"param {stored}"
            next = f" next {expression_text(each.next, brain, type_is_settled=True)}" if each.next else ""
            return f"state {stored}{next}"
        case ir.Let():
            parameters = _bracketed(map(_argument, each.parameters))
            return f"let {name}{parameters} = {expression_text(each.value, brain)}"
        case ir.Action():
            return f"action {name}{_bracketed(map(_argument, each.arguments))}"
        case _:
            assert_never(each)


def _argument(argument: ir.Argument) -> str:
    return f"{name_text(argument.name)}: {type_text(argument.type)}"


def _bracketed(texts: Iterable[str]) -> str:
    listed = ", ".join(texts)
    return listed and f"({listed})"


def _with_arguments(doc: str, line: str, arguments: Sequence[ir.Argument]) -> Iterator[Row]:
    """Arguments that have docs need a line each."""
    if not any(argument.doc for argument in arguments):
        yield from _documented(doc, line)
        return
    head, _, tail = line.partition(_bracketed(map(_argument, arguments)))
    yield from _documented(doc, head + "(")
    for argument in arguments:
        yield from _documented(argument.doc, _argument(argument) + ",", INDENT)
    yield Row(")" + tail)


def _let(let: ir.Let, brain: ir.Brain) -> Iterator[Row]:
    return _with_arguments(let.doc, declaration_text(let, brain), let.parameters)


def _actions(brain: ir.Brain) -> Iterator[Row]:
    for action, pin in zip(brain.actions, _pins(brain.actions), strict=True):
        yield from _with_arguments(action.doc, declaration_text(action, brain) + pin, action.arguments)


def _add_block(rows: list[Row], block: ir.Block, indent: str, brain: ir.Brain) -> None:
    for statement in block:
        match statement:
            case ir.If() | ir.Pick():
                doc, inner = statement.doc, indent
            case ir.Act() | ir.Return() | ir.Keep() | ir.Call() | ir.Pass():
                rows += _documented(statement.doc, statement_text(statement, brain), indent, _note(statement))
                continue
            case ir.Match() | ir.Choose() | ir.Best() | ir.Sequence():
                rows += _documented(statement.doc, statement_text(statement, brain) + ":", indent)
                doc, inner = "", indent + INDENT
            case _:
                assert_never(statement)
        for position, part in enumerate(ir.parts(statement)):
            _add_part(
                rows, "" if position else doc, part_text(statement, position, brain), part.body, inner, brain
            )


def _add_part(rows: list[Row], doc: str, header: str, body: ir.Block, indent: str, brain: ir.Brain) -> None:
    only = body[0]
    if len(body) == 1 and not only.doc and not ir.parts(only):
        rows += _documented(doc, f"{header}: {statement_text(only, brain)}", indent, _note(only))
    else:
        rows += _documented(doc, f"{header}:", indent)
        _add_block(rows, body, indent + INDENT, brain)


def _note(statement: ir.Statement) -> str:
    return statement.note if isinstance(statement, ir.Rule) else ""


def _test(test: ir.Test) -> Iterator[Row]:
    yield from _documented(test.doc, "test " + quoted(test.name, '"') + ":")
    for step in test.steps:
        match step:
            case ir.Given(values):
                code = f"given {_settings(values, ' =')}"
            case ir.After(seconds):
                code = f"after {number_text(seconds)}"
            case ir.Expect(result, arguments, then):
                code = f"expect {value_text(result)}{_bracketed([_settings(arguments, ':')])}"
                code += f" then {_settings(then, ' =')}" if then else ""
            case _:
                assert_never(step)
        yield from _documented(step.doc, code, INDENT)


def _settings(values: Iterable[tuple[str, ir.Literal | ir.Items | None]], sign: str) -> str:
    return ", ".join(f"{name_text(name)}{sign} {_given(value)}" for name, value in values)


def _given(value: ir.Literal | ir.Items | None) -> str:
    if isinstance(value, ir.Items):
        return "[" + ", ".join(f"({_settings(item, ':')})" for item in value.items) + "]"
    return value_text(value)


def _claim(claim: ir.Claim, brain: ir.Brain) -> list[Row]:
    always = claim.condition == ir.Literal(True, ir.BOOL)
    when = "" if always else f" when {expression_text(claim.condition, brain)}"
    return _documented(claim.doc, f"never {name_text(claim.action)}{when}")
