"""Follows `include`s, and hands each declaration its file and its comments."""

import os
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.ir.limits import MAX_INCLUDE_DEPTH
from treegen.language.grammar import Syntax
from treegen.language.keywords import DECLARATION_WORDS
from treegen.language.source import Source, refuse_oversize
from treegen.language.syntax import MOST_ERRORS, ParsedFile, parse_file
from treegen.language.tokens import Token

Reader = Callable[[str], str]  # the text of a file, or an OSError


class File:
    """Places and comments for the tokens of one file."""

    def __init__(self, parsed: ParsedFile) -> None:
        self._source = parsed.source
        self.identity = _identity(parsed.source.file)
        self.included: set[str] = set()  # the identities of the files that it brings in, directly or not
        self._docs: dict[int, list[str]] = {}
        self._notes: dict[int, str] = {}
        code_lines = (
            sorted({token.span.line for line in parsed.lines for token in line.tokens})
            if parsed.comments
            else []
        )
        for line, comment in parsed.comments.items():
            if not comment.startswith("##") or comment.startswith("###"):
                self._notes[line] = comment[1:].strip()
            elif (at := bisect_left(code_lines, line)) < len(code_lines):
                self._docs.setdefault(code_lines[at], []).append(comment[2:].removeprefix(" ").rstrip())

    def extent(self, node: Syntax) -> Span:
        last = node.children[-1] or node.children[-2]
        while isinstance(last, Syntax):
            last = last.children[-1] or last.children[-2]
        return self._source.extent(node.first.span, last.span)

    def place(self, token: Token) -> dict[str, Any]:
        """The `span` and `doc` of the node that a token starts. A line's doc goes to the first to ask."""
        return {"span": token.span, "doc": "\n".join(self._docs.pop(token.span.line, ()))}

    def note(self, token: Token) -> str:
        return self._notes.get(token.span.line, "")

    def pass_doc_on(self, header: Syntax | Token, statement: Syntax) -> None:
        """An `elif`, an `else` and an arm hold no doc, so theirs goes to the first statement below them."""
        if doc := self._docs.pop(first_token(header).span.line, None):
            self._docs.setdefault(first_token(statement).span.line, [])[:0] = doc


class Declaration(NamedTuple):
    syntax: Syntax
    file: File

    @property
    def name(self) -> str:
        return str(first_token(self.syntax).value)


def first_token(node: Syntax | Token) -> Token:
    return node if isinstance(node, Token) else node.first


class Reading:
    """A file's declarations, with those of each included file in the place of its first `include`."""

    def __init__(self, text: str, path: str, read: Reader | None) -> None:
        self.declarations: list[Declaration] = []
        self.files: list[ParsedFile] = []
        self.problems: list[Diagnostic] = []
        self._read = read
        self._seen: dict[str, File] = {}
        self._size = self._lines = 0
        self._lacks_a_file = False
        try:
            self._add(text, path, ())
        except TreegenError as failure:
            self.problems += failure.diagnostics

    def unrelated(self, mistakes: list[Diagnostic]) -> list[Diagnostic]:
        """Those mistakes in names and types that cannot be the result of what could not be read."""
        if self._lacks_a_file or len(self.problems) >= MOST_ERRORS:
            return []
        lost = {""}  # a stand-in has no text
        for parsed in self.files:
            broken, in_rules = set(map(id, parsed.broken)), False
            for line in parsed.lines:
                if not line.depth:
                    in_rules = line.tokens[0].type in ("DECIDE", "TREE", "TEST") and id(line) not in broken
                if id(line) in broken and (not in_rules or line.tokens[0] in DECLARATION_WORDS):
                    if any(token.type in ("STRAY", "STRING") for token in line.tokens):
                        return []  # it may be an `include`, or hold a name that was not read as one
                    lost.update(line.tokens)
        return [each for each in mistakes if each.span and _marked_text(each.span) not in lost]

    def _add(self, text: str, path: str, including: tuple[str, ...]) -> None:
        self._size += len(text)
        self._lines += text.count("\n")
        refuse_oversize(self._size, self._lines, path)
        self.files.append(parsed := parse_file(Source(text, path)))
        self.problems += parsed.problems
        file = File(parsed)
        self._seen[file.identity] = file
        for syntax in parsed.declarations:
            if syntax.data != "include":
                self.declarations.append(Declaration(syntax, file))
                continue
            try:
                other = self._include(first_token(syntax).value, syntax.span, (*including, file.identity))
                file.included |= {other.identity, *other.included}
            except TreegenError as failure:
                self.problems += failure.diagnostics
                self._lacks_a_file = True

    def _include(self, name: str, span: Span, including: tuple[str, ...]) -> File:
        if self._read is None or "\0" in name:
            raise error(f"cannot include '{name}' from here", span, "load the rules from a file")
        path = included_path(name, span.file)
        if _identity(path) in including:
            raise error(f"'{name}' includes itself", span, "a file may not be among those that it brings in")
        if len(including) > MAX_INCLUDE_DEPTH:
            raise error(f"includes may nest at most {MAX_INCLUDE_DEPTH} deep: that is the limit", span)
        if _identity(path) not in self._seen:
            try:
                text = self._read(path)
            except OSError as failure:
                hint = "the path is taken from the folder of the file that includes it"
                raise error(f"cannot read '{name}': {failure.strerror}", span, hint) from failure
            self._add(text, path, including)
        return self._seen[_identity(path)]


def included_path(name: str, including: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(including), name))


def _marked_text(span: Span) -> str:
    return span.text[span.column - 1 : span.column - 1 + span.length]


def _identity(path: str) -> str:
    return os.path.normcase(os.path.abspath(path))
