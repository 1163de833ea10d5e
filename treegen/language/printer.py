"""Prints a brain as one rule file, which parses back to the same brain."""

import re
from collections.abc import Iterable, Iterator, Sequence

from treegen import ir
from treegen.diagnostics import display_width
from treegen.ir.notation import (
    expression_text,
    name_text,
    number_text,
    options_text,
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
        (row for each in brain.inputs for row in _input(each)),
        (row for each in brain.params for row in _param(each)),
        _actions(brain.actions) if brain.actions else [Row("returns float")],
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
    yield (
        row
        for let in lets
        for row in _documented(let.doc, f"let {name_text(let.name)} = {expression_text(let.value, brain)}")
    )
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


def _input(each: ir.Input) -> list[Row]:
    type = type_text(each.type) + "?" * each.optional
    return _documented(each.doc, f"input {name_text(each.name)}: {type}{_range(each.range)}")


def _param(each: ir.Param) -> list[Row]:
    type = type_text(each.type) + _range(each.range)
    return _documented(each.doc, f"param {name_text(each.name)}: {type} = {value_text(each.default)}")


def _actions(actions: Sequence[ir.Action]) -> Iterator[Row]:
    for action, pin in zip(actions, _pins(actions), strict=True):
        header = f"action {name_text(action.name)}"
        texts = [f"{name_text(each.name)}: {type_text(each.type)}" for each in action.arguments]
        if not any(argument.doc for argument in action.arguments):
            yield from _documented(action.doc, header + (f"({', '.join(texts)})" if texts else "") + pin)
            continue
        yield from _documented(action.doc, header + "(")
        for argument, text in zip(action.arguments, texts, strict=True):
            yield from _documented(argument.doc, text + ",", INDENT)
        yield Row(")" + pin)


def _add_block(rows: list[Row], block: ir.Block, indent: str, brain: ir.Brain) -> None:
    for statement in block:
        match statement:
            case ir.If(branches):
                for position, branch in enumerate(branches):
                    header = "else"
                    if branch.condition is not None:
                        header = f"{'elif' if position else 'if'} {expression_text(branch.condition, brain)}"
                    _add_part(rows, "" if position else statement.doc, header, branch.body, indent, brain)
            case ir.Match(subject, arms):
                rows += _documented(statement.doc, f"match {expression_text(subject, brain)}:", indent)
                for arm in arms:
                    _add_part(rows, "", options_text(arm.values) or "else", arm.body, indent + INDENT, brain)
            case ir.Choose(options, period):
                every = "" if period is None else f" every {expression_text(period, brain)}"
                rows += _documented(statement.doc, f"choose{every}:", indent)
                for option in options:
                    _add_part(
                        rows, "", expression_text(option.weight, brain), option.body, indent + INDENT, brain
                    )
            case _:
                rows += _documented(statement.doc, statement_text(statement, brain), indent, _note(statement))


def _add_part(rows: list[Row], doc: str, header: str, body: ir.Block, indent: str, brain: ir.Brain) -> None:
    only = body[0]
    if len(body) == 1 and not only.doc and not isinstance(only, ir.If | ir.Match | ir.Choose):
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
                code = "given " + ", ".join(
                    f"{name_text(name)} = {value_text(each)}" for name, each in values
                )
            case ir.After(seconds):
                code = f"after {number_text(seconds)}"
            case ir.Expect(result, arguments):
                passed = ", ".join(f"{name_text(name)}: {value_text(each)}" for name, each in arguments)
                code = f"expect {value_text(result)}" + (f"({passed})" if passed else "")
        yield from _documented(step.doc, code, INDENT)


def _claim(claim: ir.Claim, brain: ir.Brain) -> list[Row]:
    always = claim.condition == ir.Literal(True, ir.BOOL)
    when = "" if always else f" when {expression_text(claim.condition, brain)}"
    return _documented(claim.doc, f"never {name_text(claim.action)}{when}")
