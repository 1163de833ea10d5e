"""What the name at a place stands for, and every place that names the same thing."""

from collections.abc import Iterator
from typing import NamedTuple

from treegen.diagnostics import Span
from treegen.language import Mention, Symbol
from treegen.language.expressions import BUILT_IN_FUNCTIONS
from treegen.language.syntax import ParsedFile
from treegen.language.tokens import Token
from treegen.lsp.workspace import Snapshot, Workspace, identity


class Place(NamedTuple):
    file: str  # its identity
    line: int
    column: int

    @classmethod
    def of(cls, span: Span) -> "Place":
        return cls(identity(span.file), span.line, span.column)


def touches(span: Span, place: Place) -> bool:
    """A cursor just after a word is on it too."""
    is_within = span.line == place.line and span.column <= place.column <= span.column + span.length
    return is_within and identity(span.file) == place.file


def parsed_file(snapshot: Snapshot, file: str) -> ParsedFile | None:
    return next((each for each in snapshot.analysis.files if identity(each.source.file) == file), None)


def mentions(snapshot: Snapshot) -> list[Mention]:
    """Where a mistake kept a name from being resolved, it is taken for the one thing that it could be."""
    guessed = [
        Mention(symbols[0], token.span) for token, symbols in unresolved(snapshot) if len(symbols) == 1
    ]
    return snapshot.analysis.mentions + guessed


def unresolved(snapshot: Snapshot) -> Iterator[tuple[Token, list[Symbol]]]:
    """The names that a mistake kept from being resolved, each with what it may stand for."""
    analysis = snapshot.analysis
    if not analysis.diagnostics:
        return
    resolved = {each.span for each in analysis.mentions}
    declared: dict[str, dict[Symbol, None]] = {}
    for each in analysis.mentions:
        if each.declares:
            declared.setdefault(each.symbol.name, {})[each.symbol] = None
    for parsed in analysis.files:
        for line in parsed.lines:
            if not line.depth or line is parsed.lines[0]:
                top = line.tokens[0]
            for at, token in enumerate(line.tokens):
                if token.type == "NAME" and token.span not in resolved and _may_be_declared(line.tokens, at):
                    follows_dot = at > 0 and line.tokens[at - 1] == "."
                    symbols = declared.get(token.value, ())
                    yield token, [each for each in symbols if _reaches(each, token, top, follows_dot)]


def _may_be_declared(tokens: list[Token], at: int) -> bool:
    is_built_in = tokens[at] in BUILT_IN_FUNCTIONS and tokens[at + 1 : at + 2] == ["("]
    return not is_built_in and tokens[0].type != "BRAIN"


def _reaches(symbol: Symbol, token: Token, top: Token, follows_dot: bool) -> bool:
    if isinstance(owner := symbol.owner, Span):
        is_above = owner.file == token.span.file and top.span.line <= owner.line <= token.span.line
        return is_above and not follows_dot
    return symbol.kind in ("member", "field") or not follows_dot


def mention_at(snapshot: Snapshot, place: Place) -> Mention | None:
    return next((each for each in mentions(snapshot) if touches(each.span, place)), None)


def definitions(workspace: Workspace, path: str, place: Place) -> list[Span]:
    """A name in a part may be declared in each brain that includes it."""
    found: dict[Place, Span] = {}
    for snapshot in workspace.snapshots(path):
        if mention := mention_at(snapshot, place):
            declaring = (each for each in snapshot.analysis.mentions if each.declares)
            found |= {Place.of(each.span): each.span for each in declaring if each.symbol == mention.symbol}
    return list(found.values())


def references(workspace: Workspace, path: str, place: Place) -> tuple[list[Mention], list[Snapshot]]:
    """The mentions of one thing, and the brains that hold them. A shared part ties brains' names together."""
    starts = (mention_at(snapshot, place) for snapshot in workspace.snapshots(path))
    found = {Place.of(each.span): each for each in starts if each}
    holders: dict[str, Snapshot] = {}
    count = 0
    while count < len(found):
        count = len(found)
        files = {each.span.file for each in found.values()}
        for root in {
            identity(root): root for file in sorted(files) for root in workspace.roots(file)
        }.values():
            snapshot = workspace.snapshot(root)
            held = mentions(snapshot)
            if symbols := {each.symbol for each in held if Place.of(each.span) in found}:
                found |= {Place.of(each.span): each for each in held if each.symbol in symbols}
                holders[identity(root)] = snapshot
    return [found[each] for each in sorted(found)], list(holders.values())
