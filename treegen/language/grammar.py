"""Lark's parser for the grammar. Building its tables is a quarter of a small build, so they are kept.

They lie beside this module's bytecode, where only those who could change the code can change them.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import lark

from treegen.diagnostics import Span
from treegen.resources import resource_folder


class Syntax:
    """A node of the parse tree. The grammar's rule of this name says what its children are."""

    __slots__ = ("children", "data")

    def __init__(self, data: str, children: list[Any]) -> None:
        self.data = data
        self.children = children

    @property
    def first(self) -> Any:
        """Its first token."""
        node = self
        while isinstance(node, Syntax):
            node = node.children[0] or node.children[1]
        return node

    @property
    def span(self) -> Span:
        """That of its first token."""
        span: Span = self.first.span
        return span


class _Comments:
    """As a post-lexer, it has Lark keep the terminals that no rule mentions."""

    always_accept = ("COMMENT", "QUOTED_NAME", "STRAY")

    def process(self, stream: Iterator[lark.Token]) -> Iterator[lark.Token]:
        return stream


@cache
def parser() -> lark.Lark:
    grammar = (resource_folder("grammars") / "treegen.lark").read_text(encoding="utf-8")
    key = zlib.crc32((grammar + lark.__version__).encode() + Path(__file__).read_bytes())
    return kept_parser(grammar, Path(cache_from_source(__file__)).with_suffix(f".{key:08x}.tables"))


def kept_parser(grammar: str, tables: Path) -> lark.Lark:
    with suppress(Exception), tables.open("rb") as file:  # a damaged pickle may raise anything
        return lark.Lark.load(file)
    built = lark.Lark(grammar, parser="lalr", lexer="basic", postlex=_Comments(), tree_class=Syntax)
    with suppress(OSError):  # the installation may be read-only
        tables.parent.mkdir(exist_ok=True)
        staged = tables.with_suffix(f".{os.getpid()}")
        try:
            with staged.open("wb") as output:
                built.save(output)
            staged.replace(tables)
        finally:
            staged.unlink(missing_ok=True)
    return built
