"""What a table says about a brain as a whole, arranged for the page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from treegen.ir.notation import statement_text
from treegen.views.page.controls import Spread
from treegen.views.pictures.view import View

if TYPE_CHECKING:
    from treegen.learn.scores import Scores

_MOST_LABELS_IN_THE_MATRIX, _MOST_WORST_RULES = 20, 20


class Report(NamedTuple):
    scores: Scores
    importance: Mapping[str, float]
    spreads: Mapping[str, Spread]
    rows: Sequence[int]  # that each rule decided, by its number
    errors: Sequence[float]  # each rule's mistakes or, where the brain returns a number, its squared error


class RuleEntry(NamedTuple):
    number: int
    text: str
    place: str


def matrix_labels(view: View) -> list[int]:
    """Positions of the labels in the confusion matrix: all of them, or else the commonest."""
    if view.evidence is None or view.brain.returns_float:
        return []
    total = view.evidence.total
    by_rows = sorted(range(len(view.evidence.labels)), key=lambda label: -total[label])
    return sorted(by_rows[:_MOST_LABELS_IN_THE_MATRIX])


def worst_rules(view: View, report: Report) -> list[RuleEntry]:
    erring = [number for number, error in enumerate(report.errors) if error]
    erring.sort(key=lambda number: -report.errors[number])
    return [_entry(view, number) for number in erring[:_MOST_WORST_RULES]]


def unreached_rules(view: View) -> list[RuleEntry]:
    assert view.evidence
    mixes = view.evidence.mixes
    return [_entry(view, rule.number) for rule in view.brain.rules if not mixes.get((id(rule), -1))]


def _entry(view: View, number: int) -> RuleEntry:
    rule = view.brain.rules[number - 1]
    return RuleEntry(number, statement_text(rule, view.brain), view.place(rule.span))
