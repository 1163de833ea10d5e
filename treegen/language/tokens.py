"""Cuts a file into tokens by the grammar's terminals. Lark's own lexer takes four times as long."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from treegen.diagnostics import Span, TreegenError, error
from treegen.ir.limits import MAX_TOKENS_IN_A_LINE
from treegen.ir.notation import RESERVED_WORDS
from treegen.language.grammar import parser
from treegen.language.source import Source


class Token(str):
    """A word or a sign, spelled as in the file but with plain punctuation."""

    __slots__ = ("span", "type", "value")

    type: str  # the grammar's terminal
    value: Any  # the text, or for a name in backticks or a string what it stands for
    span: Span


def stand_in(type: str) -> Token:
    """A token that is in no file."""
    token = Token("1")
    token.type, token.value, token.span = type, "1", Span("", length=0)
    return token


def rows(source: Source) -> Iterator[list[Token]]:
    """The tokens of each line of the file that has any. A soft keyword is a NAME so far."""
    pattern, fixed = _terminals()
    file, new_tuple = source.file, tuple.__new__  # twice as fast as Span(...)
    for number, (plain, typed) in enumerate(zip(source.plain, source.lines, strict=True), 1):
        row: list[Token] = []
        for match in pattern.finditer(plain):
            token = Token(text := match[0])
            token.type = fixed.get(text) or match.lastgroup or ""
            token.value = text
            token.span = new_tuple(Span, (file, number, match.start() + 1, len(text), typed))
            row.append(token)
            if len(row) > MAX_TOKENS_IN_A_LINE:
                raise too_long(row[0])
        if row:
            yield row


def too_long(first: Token) -> TreegenError:
    return error(f"a line may have {MAX_TOKENS_IN_A_LINE:,} words and signs: that is the limit", first.span)


@cache
def _terminals() -> tuple[re.Pattern[str], dict[str, str]]:
    """One pattern for all the terminals, and the types of those whose text is fixed."""
    terminals = sorted(parser().terminals, key=lambda each: (-each.priority, -each.pattern.max_width))
    fixed = {each.pattern.value: each.name for each in terminals if each.pattern.type == "str"}
    choices = [
        f"(?P<{each.name}>{each.pattern.to_regexp()})"
        if each.pattern.type == "re"
        else each.pattern.to_regexp()
        for each in terminals
        if not each.pattern.value.isalpha()
    ]
    pattern = re.compile(rf"(?![ \t\f])(?:{'|'.join(choices)})")
    return pattern, {
        text: name for text, name in fixed.items() if text in RESERVED_WORDS or not text.isalpha()
    }
