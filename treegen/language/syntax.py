"""Parses one file with Lark, and goes on past a broken line to find the other broken ones."""

from contextlib import suppress
from typing import NamedTuple

from treegen.diagnostics import Diagnostic
from treegen.language.grammar import Syntax
from treegen.language.keywords import HOLDS_NO_STATEMENTS
from treegen.language.lines import Line, LineReader
from treegen.language.shifting import Stack, Unexpected
from treegen.language.source import Source
from treegen.language.syntax_errors import syntax_error
from treegen.language.tokens import Token, stand_in

MOST_ERRORS = 25

_NL, _INDENT, _DEDENT, _END = map(stand_in, ("_NL", "_INDENT", "_DEDENT", "$END"))

# What takes a broken line's place, so that the lines around it still fit: the first of these that does.
_STAND_INS = (
    "ELIF TRUE COLON KEEP",
    "IF TRUE COLON KEEP",
    "NUMBER COLON KEEP",
    "ONCE COLON KEEP",
    "EXPECT NAME",
    "NAME",
    "NAME COLON NAME",
)


class ParsedFile(NamedTuple):
    source: Source
    declarations: list[Syntax]
    lines: list[Line]
    comments: dict[int, Token]  # by line number
    problems: list[Diagnostic]
    broken: list[Line]  # those that were left out, or that have a stand-in


def parse_file(source: Source) -> ParsedFile:
    """Where tabs and spaces are mixed, the file must mean one thing at every width that makes sense of it."""
    readings = {width: _parse_at(source, width) for width in source.tab_widths}
    sound = [(width, reading) for width, reading in readings.items() if not reading.problems]
    if not sound:
        return min(readings.values(), key=lambda reading: len(reading.problems))
    (width, first), *others = sound
    for other_width, other in others:
        for line, other_line in zip(first.lines, other.lines, strict=False):
            if line.depth != other_line.depth:
                message = (
                    f"tabs and spaces are mixed, and this line is in one block if a tab is {width} wide "
                    f"but in another if it is {other_width}"
                )
                problem = Diagnostic(message, line.tokens[0].span, "indent with one or the other")
                return first._replace(problems=[problem])
    return first


def _parse_at(source: Source, tab_width: int) -> ParsedFile:
    reader = LineReader(source, tab_width)
    taker = _Parser()
    lines = []
    for line in reader.read():
        lines.append(line)
        taker.take(line)
        if len(taker.problems) >= MOST_ERRORS:
            break
    return ParsedFile(source, taker.finish(), lines, reader.comments, taker.problems, taker.broken)


class _Parser:
    def __init__(self) -> None:
        self.stack = Stack()
        self.problems: list[Diagnostic] = []
        self.broken: list[Line] = []
        self.depth = 0
        self.opener: Line | None = None  # the last line, if it ends in ':'
        self.broken_depth: int | None = None  # the lines indented below a broken one are passed over

    def take(self, line: Line) -> None:
        if self.broken_depth is not None and line.depth > self.broken_depth:
            self.broken.append(line)
            return
        self.broken_depth = None
        if self.opener and line.depth <= self.depth:
            self._supply_missing_block(self.opener)
        try:
            if not line.problem:
                self._feed(line.depth, [*line.tokens, _NL])
                self.opener = line if line.tokens[-1].type == "COLON" else None
                return
            self.problems.append(line.problem)
        except Unexpected as failure:
            failure.at -= abs(line.depth - self.depth)
            self.problems.append(syntax_error(failure, line.tokens))
        self.broken.append(line)
        self.broken_depth = line.depth
        self._stand_in(line.depth)

    def finish(self) -> list[Syntax]:
        if self.opener:
            self._supply_missing_block(self.opener)
        self._feed(0, [_END])
        tree: Syntax = self.stack.values[0]
        return tree.children

    def _supply_missing_block(self, opener: Line) -> None:
        hint = "indent the lines that belong to it"
        if opener.depth and opener.tokens[0].type not in HOLDS_NO_STATEMENTS:
            hint += ", or write 'pass' to decide nothing here"
        self.problems.append(Diagnostic("nothing follows this ':'", opener.tokens[-1].span, hint))
        self._stand_in(self.depth + 1)

    def _stand_in(self, depth: int) -> None:
        self.opener = None
        for types in _STAND_INS:
            with suppress(Unexpected):
                self._feed(depth, [*map(stand_in, types.split()), _NL])
                return

    def _feed(self, depth: int, tokens: list[Token]) -> None:
        self.stack.feed([_INDENT] * (depth - self.depth) + [_DEDENT] * (self.depth - depth) + tokens)
        self.depth = depth
