"""Behaviour JSON as a brain. Whatever the text is, the result is a valid brain or a located error."""

import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import PureWindowsPath
from typing import Any

from treegen import ir
from treegen.behaviour import version1
from treegen.diagnostics import Span, TreegenError, error
from treegen.ir.limits import MAX_JSON_BYTES
from treegen.language import parse, print_brain
from treegen.targets.json.writing import VERSION, Record, checksum, placed, runnable

# Empty ones take 25 times their size in memory. No file has more: the shortest in one is `{"op": "+"}`.
_MOST_CONTAINERS = MAX_JSON_BYTES // 12
_BUILD_AGAIN = "build it again from the rules"


def load(text: str, file: str, *, rebuilding: bool = False) -> ir.Brain:
    """The brain's spans name the rule files that it was built from.

    What is said of the brain must be true of the program that games run, so a file is refused unless its
    rules give that program. Only a command that is `rebuilding` it may take the rules alone.
    """
    start = Span(file, 1, 1)
    document = _document(text, start)
    try:
        if document["version"] == 1:
            old = version1.brain(document)
            return _parsed(print_brain(old), [node.span for node in placed(old)], start)
        if document.get("checksum") != checksum(document):
            raise error("this file was changed or damaged after it was built", start, _BUILD_AGAIN)
        brain = _parsed("\n".join(document["rules"]), _spans(document), start)
        if not rebuilding and not _has_program_of(document, brain):
            hint = f"another release may have built it: run 'treegen build {file} --to json'"
            raise error("the program in this file is not the one that its rules give", start, hint)
    except TreegenError:
        raise
    # Nothing has vouched for the shape of the document, and any use of it may be the one to find a fault.
    except (
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as failure:
        cause = f"it lacks {failure}" if isinstance(failure, KeyError) else failure
        raise error(f"this behaviour JSON is damaged: {cause}"[:300], start, _BUILD_AGAIN) from None
    return brain


def _document(text: str, start: Span) -> Record:
    if len(text) > MAX_JSON_BYTES:
        raise error(f"behaviour JSON may have at most {MAX_JSON_BYTES >> 20} MiB: that is the limit", start)
    if text.count("{") + text.count("[") > _MOST_CONTAINERS:
        most = f"{_MOST_CONTAINERS:,} objects and lists"
        raise error(f"behaviour JSON may have at most {most}: that is the limit", start)
    try:
        document = json.loads(text.removeprefix("\ufeff"), parse_float=_number)
    except json.JSONDecodeError as failure:
        cause = failure.msg.removesuffix(" at").removesuffix(" starting")
        span = Span(start.file, failure.lineno, failure.colno)
        raise error(f"this is not valid JSON: {cause}", span, _BUILD_AGAIN) from None
    except RecursionError:
        raise error("this is not behaviour JSON: it is nested too deeply", start) from None
    except ValueError:
        raise error("this is not behaviour JSON: a number has too many digits", start) from None
    if not isinstance(document, dict) or type(version := document.get("version")) is not int:
        raise error(
            "this is not behaviour JSON: it has no version", start, "'treegen build --to json' writes it"
        )
    if not 1 <= version <= VERSION:
        message = (
            f"this is version {version} of behaviour JSON, and this treegen reads up to version {VERSION}"
        )
        raise error(message, start, f"{_BUILD_AGAIN}, or upgrade treegen")
    return document


def _number(text: str) -> float:
    """Some writers give every number a ".0"."""
    number = float(text)
    return int(number) if text.endswith(".0") and text != "-0.0" and number.is_integer() else number


def _spans(document: Record) -> list[Span | None]:
    files, lines = document.get("files", []), document.get("lines", [])
    positions = document.get("lineFiles") or [0] * len(lines)
    return [Span(files[position], line) for position, line in zip(positions, lines, strict=True)]


def _has_program_of(document: Record, brain: ir.Brain) -> bool:
    made = runnable(brain) | {"name": brain.name}
    return checksum({key: document.get(key) for key in made}) == checksum(made)


def _parsed(rules: str, spans: Sequence[Span | None], start: Span) -> ir.Brain:
    for file in {span.file for span in spans if span}:
        if not file or "\0" in file or PureWindowsPath(file).anchor:
            raise error("each of 'files' must be a relative path", start)
    if any(span and not (type(span.line) is int and span.line >= 0) for span in spans):
        raise error("each of 'lines' must be a line number", start)
    try:
        rules.encode()  # half of a character could not be written out again
        brain = parse(rules, start.file)
    except TreegenError as failure:
        cause = failure.diagnostics[0].message
        raise error(f"the rules in this file have a mistake: {cause}", start, _BUILD_AGAIN) from None
    # The parser's places are in the printed text, which no user sees. Its nodes are ours alone to change.
    _forget_places(brain)
    if spans:
        for node, span in zip(placed(brain), spans, strict=True):
            object.__setattr__(node, "span", span)
    return brain


def _forget_places(brain: ir.Brain) -> None:
    names: dict[type, list[str]] = {}
    pending: list[Any] = [brain]
    while pending:
        node = pending.pop()
        if type(node) is tuple:
            pending += node
        elif isinstance(node, ir.Located | ir.Brain):
            if type(node) not in names:
                names[type(node)] = [field.name for field in fields(node)]
            object.__setattr__(node, "span", None)
            pending += [getattr(node, name) for name in names[type(node)]]
