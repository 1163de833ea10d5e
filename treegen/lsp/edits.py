"""Changes to the text: renaming, mending a misspelt name, and pinning numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, error
from treegen.ir.notation import name_text
from treegen.language import Symbol
from treegen.language.syntax import MOST_ERRORS, ParsedFile
from treegen.lsp.symbols import Place, mentions, parsed_file, references, unresolved
from treegen.lsp.workspace import Snapshot, Workspace, identity

_MEANT = re.compile(r"did you mean '(.*)'\?", re.DOTALL)


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: list[Edit]
    mends: Diagnostic | None = None


def rename(workspace: Workspace, path: str, place: Place, name: str) -> list[Edit]:
    """Raises a TreegenError rather than change what any rule means."""
    found, holders = references(workspace, path, place)
    if not found:
        raise error("there is no name here that the rules declare")
    old, name = found[0].symbol.name, name.strip()
    is_quoted = len(name) > 1 and name[0] == name[-1] == "`"
    edits = [Edit(each.span, name if is_quoted else name_text(name)) for each in found]
    changed = _applied(edits, holders)
    for before in holders:
        for token, symbols in unresolved(before):
            if token.value == old and len(symbols) > 1:
                raise error(
                    f"mend the mistake at or above {token.span} first: it hides which '{old}' that is"
                )
        if len(before.analysis.diagnostics) >= MOST_ERRORS or None in before.texts.values():
            raise error(f"mend {before.path} first: some of it cannot be read")
        after = workspace.trial(before.path, changed)
        if len(after.analysis.diagnostics) > len(before.analysis.diagnostics):
            known = {each.message for each in before.analysis.diagnostics}
            new = next((each for each in after.analysis.diagnostics if each.message not in known), None)
            raise error(f"'{name}' cannot be its name" + (f": {new.message}" if new else ""))
        if _ties(before) != _ties(after):
            raise error(f"'{name}' already has a meaning in {before.path}")
    return edits


def _applied(edits: list[Edit], snapshots: list[Snapshot]) -> dict[str, str]:
    """The text of each file after the edits, by its identity."""
    sources = [parsed.source for snapshot in snapshots for parsed in snapshot.analysis.files]
    lines = {identity(source.file): list(source.lines) for source in sources}
    for span, text in reversed(edits):
        rows, start = lines[identity(span.file)], span.column - 1
        row = rows[span.line - 1]
        rows[span.line - 1] = row[:start] + text + row[start + span.length :]
    return {file: "\n".join(rows) for file, rows in lines.items()}


def _ties(snapshot: Snapshot) -> list[int]:
    """Which mentions name the same thing, whatever it is called."""
    numbers: dict[Symbol, int] = {}
    in_order = sorted(mentions(snapshot), key=lambda each: each.span[:3])
    return [numbers.setdefault(each.symbol, len(numbers)) for each in in_order]


def fixes(workspace: Workspace, path: str, lines: range) -> list[Fix]:
    snapshots = list(workspace.snapshots(path))
    found = [fix for snapshot in snapshots for fix in _respellings(snapshot, path, lines)]
    # A part's actions may have another number in each brain, and one pin would change the others.
    pins = [[(fix.title, _key(fix), fix) for fix in _pinnings(each, path, lines)] for each in snapshots]
    for title, key, fix in pins[0]:
        if all(any((title, key) == other[:2] for other in others) for others in pins):
            found.append(fix)
    return list({(fix.title, _key(fix)): fix for fix in found}.values())


def _key(fix: Fix) -> tuple[tuple[Place, str], ...]:
    return tuple((Place.of(span), text) for span, text in fix.edits)


def _respellings(snapshot: Snapshot, path: str, lines: range) -> Iterator[Fix]:
    declared = {each.symbol.name for each in snapshot.analysis.mentions}
    for problem in snapshot.analysis.diagnostics:
        span, meant = problem.span, _MEANT.fullmatch(problem.hint)
        if not (meant and span and span.line in lines and identity(span.file) == identity(path)):
            continue
        text = name_text(meant[1]) if meant[1] in declared else meant[1]
        parsed = parsed_file(snapshot, identity(path))
        if parsed and problem in parsed.problems:  # the misspelt keyword starts the line
            line = next(each for each in reversed(parsed.lines) if each.tokens[0].span.line <= span.line)
            span, text = line.tokens[0].span, meant[1]
        yield Fix(f"Change to {text}", [Edit(span, text)], problem)


def _pinnings(snapshot: Snapshot, path: str, lines: range) -> Iterator[Fix]:
    brain, parsed = snapshot.analysis.brain, parsed_file(snapshot, identity(path))
    if parsed is None or any(each.problems for each in snapshot.analysis.files):
        return  # a broken line may hold a name, which the later numbers count

    def is_here(each: ir.Node) -> bool:
        return bool(each.span and each.span.file == parsed.source.file)

    def is_chosen(*nodes: ir.Node) -> bool:
        return any(each.span and each.span.line in lines for each in filter(is_here, nodes))

    groups: list[tuple[str, tuple[ir.Member | ir.Action, ...]]] = [
        (name_text(enum.name), enum.members) for enum in brain.enums if is_chosen(enum, *enum.members)
    ]
    groups += [("the actions", brain.actions)] if is_chosen(*brain.actions) else []
    for title, numbered in groups:
        numbers = {each.span: each.number for each in numbered}
        if edits := [Edit(end, f" = {numbers[name]}") for name, end in _unpinned(parsed) if name in numbers]:
            yield Fix(f"Pin the numbers of {title}", edits)


def _unpinned(parsed: ParsedFile) -> Iterator[tuple[Span, Span]]:
    """Each name that no `=` follows, with the place for one: after the name, or after its arguments."""
    for line in parsed.lines:
        tokens, texts = line.tokens, list(map(str, line.tokens))
        for at, name in enumerate(tokens):
            last = texts.index(")", at) if texts[at + 1 : at + 2] == ["("] else at
            if name.type == "NAME" and texts[last + 1 : last + 2] != ["="]:
                end = tokens[last].span
                yield name.span, end._replace(column=end.column + end.length, length=0)
