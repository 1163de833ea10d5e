"""Lays a rule file out afresh from its tokens, so that every comment and every spelling stays."""

from itertools import groupby

from treegen.diagnostics import TreegenError
from treegen.language.keywords import ENDS_A_VALUE
from treegen.language.layout import INDENT, Row, joined
from treegen.language.source import Source
from treegen.language.syntax import parse_file
from treegen.language.tokens import Token

_TIGHT_BEFORE = (",", ":", ")", "]", "..", "?")
_TIGHT_AFTER_A_NAME = ("(", "[", ".")
_TIGHT_AFTER = ("(", "[", ".", "..")


def format_rules(text: str, file: str = "<rules>") -> str:
    """Needs only sound syntax, so an included file can be formatted by itself."""
    source = Source(text, file)
    parsed = parse_file(source)
    if parsed.problems:
        raise TreegenError(*parsed.problems)
    code: dict[int, tuple[int, Token, str]] = {}  # by line number: the depth, the first token and the text
    for line in parsed.lines:
        spaced = zip(line.tokens, _spaced(line.tokens), strict=True)
        for number, group in groupby(spaced, lambda pair: pair[0].span.line):
            tokens, texts = zip(*group, strict=True)
            continues = tokens[0] is not line.tokens[0] and tokens[0].type not in ("RPAR", "RSQB")
            code[number] = (line.depth + continues, tokens[0], "".join(texts).lstrip(" "))

    rows: list[Row] = []
    # From the end, since a comment on a line of its own is indented like the code below it.
    depth, column = 0, 1
    for number in range(len(source.lines), 0, -1):
        comment = parsed.comments.get(number)
        if number in code:
            depth, first, words = code[number]
            column = first.span.column
            rows.append(Row(INDENT * depth + words, (comment or "").rstrip()))
        elif comment:
            ends_a_block = comment.span.column > column
            rows.append(Row(INDENT * (depth + ends_a_block) + comment.rstrip()))
        else:
            rows.append(Row())
    return joined(reversed(rows))


def _spaced(tokens: list[Token]) -> list[str]:
    texts = []
    tight = True
    for position, token in enumerate(tokens):
        before = tokens[position - 1].type if position else ""
        tight = tight or token in _TIGHT_BEFORE or (token in _TIGHT_AFTER_A_NAME and before == "NAME")
        texts.append(("" if tight else " ") + token)
        tight = token in _TIGHT_AFTER or (token in ("-", "+") and before not in ENDS_A_VALUE)
    return texts
