"""Users' text as it may stand in a comment of any target, and where each rule came from."""

import unicodedata
from collections.abc import Sequence
from functools import cache

from treegen import ir
from treegen.diagnostics import Span
from treegen.ir.notation import number_text
from treegen.targets.layout import indented, rows


def comment_text(text: str) -> str:
    """One line. What a compiler could take for a line break, or what hides text, is spelled out."""
    if text.isprintable():
        return text
    return "".join(
        char
        if char == "\t" or char.isprintable() or unicodedata.category(char) == "Zs"
        else ascii(char)[1:-1]
        for char in text
    )


def quoted(text: str, special: str, byte_format: str) -> str:
    """A string literal in a language whose strings are bytes. What is special gets a backslash."""

    def escaped(char: str) -> str:
        if char.isprintable():
            return "\\" + char if char in special else char
        return "".join(map(byte_format.format, char.encode("utf-8")))

    return '"' + "".join(map(escaped, text)) + '"'


def doc_lines(doc: str) -> list[str]:
    return [comment_text(line).rstrip() for line in doc.split("\n")] if doc else []


def commented(doc: str, mark: str) -> list[str]:
    return [f"{mark} {line}".rstrip() for line in doc_lines(doc)]


def declared_enums(brain: ir.Brain) -> list[tuple[ir.Type, str, Sequence[ir.Member | ir.Action]]]:
    """The type, documentation and members of each enum to declare, with the actions as the last."""
    actions = [(ir.ACTION, "What the brain can decide.", brain.actions)] if brain.actions else []
    return [*((ir.EnumType(each.name), each.doc, each.members) for each in brain.enums), *actions]


def described(value: ir.Input | ir.ListInput | ir.Param | ir.State) -> str:
    """Its documentation, and the range that its author expects."""
    if isinstance(value, ir.ListInput):
        return value.doc
    expected = "Expected from {} to {}.".format(*map(number_text, value.range)) if value.range else ""
    return "\n".join(filter(None, [value.doc, expected]))


class Origins:
    """The places of a brain's rules. In a brain that was made in code, files are empty and lines 0."""

    def __init__(self, brain: ir.Brain) -> None:
        self._brain = brain
        self._file = cache(lambda path: brain.source_file(Span(path)))

    def file(self, span: Span | None) -> str:
        return self._file(span.file) if span else ""

    def of_brain(self) -> str:
        """The words that follow the generated mark."""
        file = self.file(self._brain.span)
        return comment_text(f" from {file}") if file else ""

    def of_rule(self, rule: ir.Rule) -> str:
        """`rule 3, guard.tgen:21`, and the rule's own comment."""
        file = self.file(rule.span)
        place = f", {file}:{rule.span.line}" if rule.span and file else ""
        return comment_text(f"rule {rule.number}{place}" + (f": {rule.note}" if rule.note else ""))

    def lines(self, levels: int = 1) -> str:
        """The line of every rule, as the rows of a list."""
        return indented(rows([rule.span.line if rule.span else 0 for rule in self._brain.rules]), levels)

    def files(self) -> list[tuple[int, str]]:
        """For each run of rules from one file: the number of its last rule, and the file."""
        files = [self.file(rule.span) for rule in self._brain.rules]
        return [
            (number, file) for number, file in enumerate(files, 1) if files[number : number + 1] != [file]
        ]
