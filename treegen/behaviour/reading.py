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
from treegen.targets.json.writing import VERSION, Record, checksum, placed

# Empty ones take 25 times their size in memory. No file has more: the shortest in one is `{"op": "+"}`.
_MOST_CONTAINERS = MAX_JSON_BYTES // 12
_BUILD_AGAIN = "build it again from the rules"


def load(text: str, file: str) -> ir.Brain:
    """The brain's spans name the rule files that it was built from."""
    start = Span(file, 1, 1)
    document = _document(text, start)
    old = version1.Reader()
    try:
        if document["version"] == 1:
            brain = old.read(document)
            return _parsed(print_brain(brain), [node.span for node in placed(brain)], start)
        if document.get("checksum") != checksum(document):
            raise error("this file was changed or damaged after it was built", start, _BUILD_AGAIN)
        rules = "\n".join(_listed(document, "rules", str))
        return _parsed(rules, _spans(document), start, in_field=True)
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
        where = f", at {old.position[:200]}" if old.position else ""
        raise error(f"this behaviour JSON is damaged: {cause}"[:300] + where, start, _BUILD_AGAIN) from None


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


def _listed(document: Record, key: str, kind: type) -> list[Any]:
    items = document.get(key) or []
    if not isinstance(items, list) or not set(map(type, items)) <= {kind}:
        raise ValueError(f"'{key}' must be a list of {'texts' if kind is str else 'whole numbers'}")
    return items


def _spans(document: Record) -> list[Span | None]:
    files, lines = _listed(document, "files", str), _listed(document, "lines", int)
    positions = _listed(document, "lineFiles", int) or [0] * len(lines)
    if len(positions) != len(lines) or not set(positions) <= set(range(len(files))):
        raise ValueError("'lineFiles' does not fit 'lines' and 'files'")
    return [Span(files[position], line) for position, line in zip(positions, lines, strict=True)]


def _parsed(rules: str, spans: Sequence[Span | None], start: Span, in_field: bool = False) -> ir.Brain:
    for file in {span.file for span in spans if span}:
        if not file or "\0" in file or PureWindowsPath(file).anchor:
            raise error("each of 'files' must be a relative path", start)
    if any(span and not (type(span.line) is int and span.line >= 0) for span in spans):
        raise error("each of 'lines' must be a line number", start)
    try:
        rules.encode()  # half of a character could not be written out again
        brain = parse(rules, start.file)
    except TreegenError as failure:
        first = failure.diagnostics[0]
        where = f" on line {first.span.line} of 'rules'" if in_field and first.span else ""
        message = f"the rules in this file have a mistake{where}: {first.message}"
        raise error(message, start, _BUILD_AGAIN) from None
    # The parser's places are in the printed text, which no user sees. Its nodes are ours alone to change.
    _forget_places(brain)
    if spans:
        if len(nodes := list(placed(brain))) != len(spans):
            raise ValueError("'lines' does not fit the rules")
        for node, span in zip(nodes, spans, strict=True):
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
