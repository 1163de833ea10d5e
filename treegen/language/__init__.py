"""The rule language: text to IR, and IR to text."""

from dataclasses import dataclass
from functools import cached_property

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.ir.validation import problems
from treegen.language.declarations import Declarations
from treegen.language.expressions import Expressions
from treegen.language.includes import Reader, Reading
from treegen.language.printer import print_brain, print_fragment
from treegen.language.scope import Mention, Scope, Symbol
from treegen.language.syntax import MOST_ERRORS, ParsedFile

__all__ = [
    "Analysis",
    "Mention",
    "Symbol",
    "analyse",
    "parse",
    "parse_expression",
    "print_brain",
    "print_fragment",
]


@dataclass(frozen=True)
class Analysis:
    brain: ir.Brain  # as much as could be made; it is fit to decide with only if there are no diagnostics
    diagnostics: list[Diagnostic]
    files: list[ParsedFile]  # the first one, and those that it includes
    _scope: Scope

    @cached_property
    def mentions(self) -> list[Mention]:
        """Where each name is declared and used."""
        return [
            Mention(Symbol(kind, name.value, owner), name.span, declares)
            for name, kind, owner, declares in self._scope.names
        ]


def parse(
    text: str, file: str = "<rules>", read: Reader | None = None, *, declarations_only: bool = False
) -> ir.Brain:
    """Raises a TreegenError with every mistake that it finds. `read` gives the text of an included file.

    With `declarations_only`, the text need not be a whole brain, and the result is not fit to decide with.
    """
    analysis = analyse(text, file, read, declarations_only=declarations_only)
    if analysis.diagnostics:
        raise TreegenError(*analysis.diagnostics)
    return analysis.brain


def analyse(
    text: str, file: str = "<rules>", read: Reader | None = None, *, declarations_only: bool = False
) -> Analysis:
    """Like `parse`, but it carries on past mistakes, as an editor needs."""
    scope = Scope()
    start = Span(file, 1, 1)
    reading = Reading(text, file, read)
    declarations = Declarations(reading.declarations, scope)
    brain = declarations.brain(start)
    if reading.problems:
        found = reading.problems + reading.unrelated(scope.problems)
    else:
        outline = [] if declarations_only else list(declarations.outline_problems(brain, start))
        unfinished = declarations_only or ir.DECIDE not in brain.tree_named
        found = (
            scope.problems + outline + problems(brain, unfinished=unfinished, partial=bool(scope.problems))
        )
    assert found or not scope.has_skipped, "a part of the rules was left out in silence"
    in_order = sorted(dict.fromkeys(found), key=lambda each: (each.span or start)[:3])
    return Analysis(brain, in_order[:MOST_ERRORS], reading.files, scope)


def parse_expression(text: str, brain: ir.Brain, file: str = "<expression>") -> ir.Expr:
    """One expression over a brain's values."""
    opening = "let _ = "
    scope = Scope()
    scope.functions = {let.name: let for let in brain.lets if let.parameters}
    scope.values = {name: value.type for name, value in brain.values.items() if name not in scope.functions}
    scope.members, scope.lists = brain.numbers, brain.record_of
    scope.member_names = {name for members in brain.numbers.values() for name in members}
    scope.unusable = {*scope.functions, *scope.lists}
    if "\n" in text or "\r" in text:
        raise error("an expression takes one line", Span(file, 1, 1))
    reading = Reading(opening + text, file, None)
    scope.problems = reading.problems
    for syntax, parsed in reading.declarations:
        with scope.noting_mistakes():
            return Expressions(scope, parsed).resolve(syntax.children[-1])
    moved = (
        each._replace(
            span=each.span and each.span._replace(column=each.span.column - len(opening), text=text)
        )
        for each in scope.problems
    )
    raise TreegenError(*moved)
