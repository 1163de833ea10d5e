"""Parses one file with Lark, and goes on past a broken line to find the other broken ones."""

from typing import Any, NamedTuple

from lark import Token
from lark.exceptions import UnexpectedToken

from treegen.diagnostics import Diagnostic
from treegen.language.grammar import Syntax, parser
from treegen.language.keywords import HOLDS_NO_STATEMENTS
from treegen.language.lines import Line, LineReader
from treegen.language.source import Source
from treegen.language.syntax_errors import syntax_error

MOST_ERRORS = 25

_NL, _INDENT, _DEDENT, _END = (Token(kind, "") for kind in ("_NL", "_INDENT", "_DEDENT", "$END"))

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
                problem = Diagnostic(message, source.span(line.tokens[0]), "indent with one or the other")
                return first._replace(problems=[problem])
    return first


def _parse_at(source: Source, tab_width: int) -> ParsedFile:
    reader = LineReader(source, tab_width)
    taker = _Parser(source)
    lines = []
    lexer: Any = parser().parse_interactive(source.plain).lexer_thread  # `Lark.lex` would build a new one
    for line in reader.read(lexer.lex(None)):
        lines.append(line)
        taker.take(line)
        if len(taker.problems) >= MOST_ERRORS:
            break
    return ParsedFile(source, taker.finish(), lines, reader.comments, taker.problems, taker.broken)


class _Mark(NamedTuple):
    """A moment between lines, to which the parser can go back."""

    states: list[Any]
    values: list[Any]
    lengths: list[tuple[list[Any], int]]  # Lark adds to a node's children in place
    depth: int


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.state = parser().parse_interactive().parser_state
        self.problems: list[Diagnostic] = []
        self.broken: list[Line] = []
        self.depth = 0
        self.previous: Line | None = None
        self.broken_depth: int | None = None  # the lines indented below a broken one are passed over

    def take(self, line: Line) -> None:
        if self.broken_depth is not None and line.depth > self.broken_depth:
            self.broken.append(line)
            return
        self.broken_depth = None
        before = self._mark()
        try:
            if not line.problem:
                self._feed(line.depth, [*line.tokens, _NL])
                self.previous = line
                return
            self.problems.append(line.problem)
        except UnexpectedToken as failure:
            if failure.expected == {"_INDENT"}:
                self._supply_missing_block(before)
                self.take(line)
                return
            self.problems.append(syntax_error(failure, line, self.source))
        self.broken.append(line)
        self.broken_depth = line.depth
        self._stand_in(line.depth, before)

    def finish(self) -> list[Syntax]:
        before = self._mark()
        try:
            return self._end()
        except UnexpectedToken:
            self._supply_missing_block(before)
            return self._end()

    def _end(self) -> list[Syntax]:
        self._feed(0, [])
        tree: Syntax = self.state.feed_token(_END, True)
        return tree.children

    def _supply_missing_block(self, before: _Mark) -> None:
        assert self.previous is not None
        hint = "indent the lines that belong to it"
        if self.previous.depth and self.previous.tokens[0].type not in HOLDS_NO_STATEMENTS:
            hint += ", or write 'pass' to decide nothing here"
        colon = self.source.span(self.previous.tokens[-1])
        self.problems.append(Diagnostic("nothing follows this ':'", colon, hint))
        self._stand_in(before.depth + 1, before)

    def _stand_in(self, depth: int, before: _Mark) -> None:
        for kinds in _STAND_INS:
            self._restore(before)
            try:
                self._feed(depth, [*(Token(kind, "1") for kind in kinds.split()), _NL])
            except UnexpectedToken:
                continue
            return
        self._restore(before)

    def _feed(self, depth: int, tokens: list[Token]) -> None:
        feed = self.state.feed_token
        for token in [_INDENT] * (depth - self.depth) + [_DEDENT] * (self.depth - depth) + tokens:
            feed(token)
        self.depth = depth

    def _mark(self) -> _Mark:
        values = self.state.value_stack
        lengths = [(each.children, len(each.children)) for each in values if type(each) is Syntax]
        return _Mark(self.state.state_stack[:], values[:], lengths, self.depth)

    def _restore(self, mark: _Mark) -> None:
        self.state.state_stack[:], self.state.value_stack[:], lengths, self.depth = mark
        for children, length in lengths:
            del children[length:]
