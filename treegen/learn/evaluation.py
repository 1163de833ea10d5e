"""Compares any brain's decisions with those recorded in a table."""

from dataclasses import dataclass

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Decisions
from treegen.diagnostics import Diagnostic, Span, counted, error, listing
from treegen.learn.importance import Importance
from treegen.learn.scores import Scores, score_actions, score_numbers
from treegen.tables import Column, Table, match_actions
from treegen.tables.table import MAX_CATEGORIES, find_column


@dataclass(frozen=True)
class Recorded:
    """A target column in a brain's terms."""

    labels: list[str]  # the brain's actions, then recorded labels that it lacks; none for `returns float`
    values: Array  # positions in `labels`, or numbers; 0 where not known
    known: Array
    notices: tuple[Diagnostic, ...]


@dataclass(frozen=True)
class Evaluation:
    scores: Scores
    importance: dict[str, float]  # each input's share, largest first
    notices: tuple[Diagnostic, ...]


def scored_argument(brain: ir.Brain, target: Column) -> str | None:
    """The numeric argument that a column of numbers is named after, as `speed` or `action.speed`."""
    numeric = [name for name, type in brain.arguments.items() if type in ir.NUMERIC]
    return None if target.kind == "category" else find_column(target.name.removeprefix("action."), numeric)


def recorded_outcomes(brain: ir.Brain, table: Table, target: Column) -> Recorded:
    place = Span(table.name)
    notices = []
    if not (brain.returns_float or scored_argument(brain, target)):
        values, labels = match_actions(target, brain)
        known = values >= 0
    elif target.kind == "category":
        raise error(f"the brain gives a number, but column '{target.name}' holds text", place)
    else:
        values, labels = target.values.astype(np.float64), ()
        known = np.abs(values) <= np.finfo(np.float32).max
    if not known.any():
        raise error(f"no row has a value in the target column '{target.name}'", place)
    if strangers := labels[len(brain.actions) :]:
        if len(strangers) > MAX_CATEGORIES or values[known].min() >= len(brain.actions):
            message = f"column '{target.name}' holds {listing(strangers, 5)}, which are not actions"
            raise error(message, place, f"its actions are {listing(brain.action_named)}")
        message = f"the brain has no action for {listing(strangers)}, so those rows count as wrong"
        notices.append(Diagnostic(message, place, severity="notice"))
    if not known.all():
        message = f"skipped {counted(int((~known).sum()), 'row')} with no '{target.name}'"
        notices.append(Diagnostic(message, table.place(int(known.argmin())), severity="notice"))
    return Recorded(list(labels), np.where(known, values, 0), known, tuple(notices))


class Evaluator:
    """Give `visit` to the walk that decides the table. Rows with no target still pass time."""

    def __init__(self, brain: ir.Brain, table: Table, target: Column, weights: Array | None = None) -> None:
        self._place = Span(table.name)
        self._recorded = recorded_outcomes(brain, table, target)
        self._weights, self._argument = weights, scored_argument(brain, target)
        self._mass = self._recorded.known * (1.0 if weights is None else weights)
        if not self._mass.any():
            raise error(f"every row that has a '{target.name}' has the weight 0", self._place)
        self._importance = Importance(brain, self._recorded.values, self._mass, not self._recorded.labels)
        self.visit = self._importance.visit

    def evaluation(self, decisions: Decisions, groups: Array | None = None) -> Evaluation:
        rows = slice(None) if self._mass.all() else np.flatnonzero(self._mass)
        weights, groups = (None if each is None else each[rows] for each in (self._weights, groups))
        labels, recorded = self._recorded.labels, self._recorded.values[rows]
        scores: Scores
        if labels:
            scores = score_actions(labels, recorded, decisions.action[rows], weights, groups)
        elif np.isfinite(decided := decisions.arguments[self._argument or ir.RESULT][rows]).any():
            scores = score_numbers(recorded, decided, weights, groups)
        else:
            raise error("the brain returns an unknown or infinite number for every row", self._place)
        return Evaluation(scores, self._importance.shares(), self._recorded.notices)
