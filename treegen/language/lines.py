"""Groups the lexer's tokens into logical lines, each with its depth of indentation."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from treegen.diagnostics import Diagnostic
from treegen.ir.limits import MAX_BLOCK_DEPTH, MAX_NAME_LENGTH, MAX_TOKENS_IN_A_LINE
from treegen.ir.validation import BLOCKS_TOO_DEEP
from treegen.language.keywords import mark_keywords
from treegen.language.source import Source
from treegen.language.tokens import Token, rows, too_long

_WANTS_MORE = (
    "LPAR", "LSQB", "COMMA", "AND", "OR",
    "PLUS", "MINUS", "STAR", "SLASH", "SLASHES", "PERCENT", "COMPARISON",
)  # fmt: skip

_BRACKETS = {"LPAR": 1, "LSQB": 1, "RPAR": -1, "RSQB": -1}
_TEXTS = {"QUOTED_NAME", "STRING", "STRAY"}

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "`": "`", '"': '"'}
_STRAY_HINTS = {
    "&": "write 'and'",
    "|": "write 'or'",
    "!": "write 'not', or '!=' with no space",
    ";": "a line needs no ';'",
    "`": "close the name with a second backtick on the same line",
    **dict.fromkeys('"“”＂', "close the text with a second quote on the same line"),
    "\\": "a long line continues inside round brackets",
    "—": "write '_' in a name, or '-' to subtract",
    **dict.fromkeys("~～…", "a range is written 0..100"),
    "≤": "write '<='",
    "≥": "write '>='",
    "≠": "write '!='",
    **dict.fromkeys("{}", "a block is indented below a line that ends in ':'"),
    **dict.fromkeys("'‘’·", "write a name in backticks, and a test's title in double quotes"),
}


@dataclass(slots=True)
class Line:
    depth: int
    tokens: list[Token] = field(default_factory=list)
    problem: Diagnostic | None = None


class LineReader:
    """Reads lines, and sets aside the comments that it passes."""

    def __init__(self, source: Source, tab_width: int) -> None:
        self.source = source
        self._tab_width = tab_width
        self.comments: dict[int, Token] = {}  # by line number
        self._indents = [0]
        self._headers = [""]  # the type of the first token of each line that this one is below

    def read(self) -> Iterator[Line]:
        line: Line | None = None
        open_brackets = 0
        for row in rows(self.source):
            if row[-1].type == "COMMENT":
                self.comments[row[0].span.line] = row[-1]
                del row[-1]
            if not row:
                continue
            if line is None or not (open_brackets > 0 and self._continues(row[0], line)):
                if line:
                    yield self._marked(line)
                line, open_brackets = self._start(row[0]), 0
            line.tokens += row
            if len(line.tokens) > MAX_TOKENS_IN_A_LINE:
                raise too_long(line.tokens[0])
            for token in row:
                kind = token.type
                if kind in _BRACKETS:
                    open_brackets += _BRACKETS[kind]
                elif kind in _TEXTS or (
                    kind == "NAME" and not (token.isascii() and len(token) <= MAX_NAME_LENGTH)
                ):
                    line.problem = line.problem or self._settle_text(token, line)
        if line:
            yield self._marked(line)

    def _marked(self, line: Line) -> Line:
        del self._headers[line.depth + 1 :]
        mark_keywords(line.tokens, self._headers[-1])
        self._headers.append(line.tokens[0].type)
        return line

    def _indent(self, token: Token) -> int:
        typed = token.span.text[: token.span.column - 1]
        return len(typed.replace("\u3000", "  ").expandtabs(self._tab_width))

    def _continues(self, token: Token, line: Line) -> bool:
        """Inside brackets. It takes some sign, so that a bracket left open spoils a line, not the file."""
        if token.type in ("RPAR", "RSQB", "AND", "OR") or line.tokens[-1].type in _WANTS_MORE:
            return True
        return self._indent(token) > self._indents[-1]

    def _start(self, token: Token) -> Line:
        indent, indents = self._indent(token), self._indents
        message = hint = ""
        if indent in indents:
            del indents[indents.index(indent) + 1 :]
        elif indent < indents[-1]:
            message, hint = "this line's indentation matches no block above it", "line it up with one of them"
            if len(self.source.tab_widths) > 1:
                hint = "this file mixes tabs and spaces: indent with one or the other"
        elif len(indents) > MAX_BLOCK_DEPTH + 1:
            hint = "use 'elif', or move a part into a tree"
            return Line(len(indents), [], Diagnostic(BLOCKS_TOO_DEEP, token.span, hint))
        else:
            indents.append(indent)
        problem = Diagnostic(message, token.span, hint) if message else None
        return Line(len(indents) - 1, [], problem)

    def _settle_text(self, token: Token, line: Line) -> Diagnostic | None:
        """Gives a name or a string its meaning as `token.value`."""
        if token.type == "STRAY" or (
            token.type == "NAME" and not (token.isidentifier() and token.isprintable())
        ):
            return self._stray(token)
        if token.type == "STRING" and line.tokens[0] == "include":
            token.value = token[1:-1].replace("\\", "/")
        elif token.type != "NAME":
            try:
                token.value = _ESCAPE.sub(_unescaped, token[1:-1])
            except (KeyError, ValueError):
                hint = 'write \\\\ for a backslash; the others are \\n \\r \\t \\` \\" and \\u0041'
                return Diagnostic("this text has an escape that is not known", token.span, hint)
        if token.type == "STRING":
            return None
        token.type = "NAME"
        if not 0 < len(token.value) <= MAX_NAME_LENGTH:
            return Diagnostic(f"a name has from 1 to {MAX_NAME_LENGTH:,} characters", token.span)
        return None

    def _stray(self, token: Token) -> Diagnostic:
        at, char = next(
            (at, char)
            for at, char in enumerate(token)
            if not (char.isprintable() and (("_" if at else "") + char).isidentifier())
        )
        shown = f"'{char}' " if char.isprintable() else ""
        name = unicodedata.name(char, "a control character").lower()
        usual = (
            "put a name that has it in backticks" if shown else "delete it; it is invisible in most editors"
        )
        span = token.span
        return Diagnostic(
            f"unexpected character {shown}(U+{ord(char):04X}, {name})",
            span._replace(column=span.column + at, length=1),
            _STRAY_HINTS.get(char, usual),
        )


def _unescaped(match: re.Match[str]) -> str:
    if len(match[1]) == 1:
        return _ESCAPED[match[1]]
    code = int(match[1][1:], 16)
    if 0xD800 <= code < 0xE000 or code > 0x10FFFF:
        raise ValueError(match[0])
    return chr(code)
