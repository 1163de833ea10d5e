"""For each input, the nearest value that gives another decision while all else stays as it is.

A number is searched along the line of all its 32-bit values. The decision can only change where a comparison
does, so the search narrows each gap between tried values across which something changed: a comparison, or
the sign of any part of one. The parts are what find a narrow window such as `abs(x - 37) < 0.01`. The
interpreter decides every value that is tried, so whatever is reported is true.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Columns, Decisions, Frame, decide
from treegen.batch.floats import LARGEST_FLOAT32, floats_at, places_of
from treegen.ir.notation import name_text
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.reference.paths import decision_text
from treegen.views.explain.situation import Situation

_ENDS: dict[ir.Type, tuple[float, float]] = {
    ir.INT: (INT_MIN, INT_MAX),
    ir.FLOAT: (-LARGEST_FLOAT32, LARGEST_FLOAT32),
}
_PIECES_OF_A_GAP, _GAPS_A_ROUND, _MOST_ROUNDS = 32, 64, 64


class Change(NamedTuple):
    input: ir.Input
    value: float
    decision: str
    rule: int
    size: float  # as a share of the input's range or of its value; 1 where it is not a number


def smallest_changes(situation: Situation, decided: Decisions, asked: list[ir.Expr]) -> list[Change]:
    """The smallest first. Only an input that the `asked` conditions read can change the decision."""
    brain = situation.brain
    reads = brain.read_by(asked)
    inputs = [each for each in brain.inputs if ir.Ref(each.name, each.type) in reads]
    trials = _Trials(situation, decided)
    lines = [_Line(each, situation.values[each.name]) for each in inputs if each.type in ir.NUMERIC]
    found = _search(trials, lines)
    listed = {each: _listed_values(brain, each) for each in inputs if each not in found}
    for each, (decisions, differs, start) in zip(listed, trials.run(listed), strict=True):
        if differs.any():
            found[each] = _change(each, listed[each], decisions, start, int(differs.argmax()), 1.0)
    return sorted((found[each] for each in inputs if each in found), key=lambda change: change.size)


def result_text(decisions: Decisions, row: int = 0) -> str:
    """A kept decision is shown without its arguments, since `current=` does not say what they were."""
    brain = decisions.brain
    if brain.actions and isinstance(brain.rules[decisions.rule[row] - 1], ir.Keep):
        return name_text(brain.actions[decisions.action[row]].name)
    return decision_text(decisions, row)


def _listed_values(brain: ir.Brain, input: ir.Input) -> Array:
    values = [] if input.type in ir.NUMERIC else brain.numbers.get(input.type, {"": 0, "true": 1}).values()
    return np.array([*values, *[math.nan] * input.optional], np.float64)


def _change(input: ir.Input, values: Array, decisions: Decisions, start: int, at: int, size: float) -> Change:
    return Change(
        input, float(values[at]), result_text(decisions, start + at), int(decisions.rule[start + at]), size
    )


class _Trials:
    """Decides the situation again with other values, and notes what the rules that it meets depend on."""

    def __init__(self, situation: Situation, decided: Decisions) -> None:
        self.brain = situation.brain
        self.situation = situation
        self.decided = decided
        # For each input: the expressions that read it, and the constants that each is compared with.
        self.watched: dict[str, dict[ir.Expr, set[float]]] = defaultdict(lambda: defaultdict(set))
        self._met: set[int] = set()
        self._inputs_of: dict[str, set[str]] = {each.name: {each.name} for each in self.brain.inputs}
        for let in self.brain.lets:
            self._inputs_of[let.name] = self._inputs_under(let.value)

    def run(self, tried: dict[ir.Input, Array]) -> Iterator[tuple[Decisions, Array, int]]:
        """For each input: all the decisions, which of its own differ, and where its own start."""
        columns, size = self.columns(tried)
        memory = self.situation.memory.take(np.zeros(size, np.intp))
        made = decide(self.brain, columns, size, memory, visit=self._meet)
        if self.brain.returns_float:
            # Within one rule the least change moves the result a little, which would explain nothing.
            same = (made.value == self.decided.value) | (np.isnan(made.value) & np.isnan(self.decided.value))
            differs = (made.rule != self.decided.rule) & ~same
        else:
            differs = made.action != self.decided.action
        start = 0
        for values in tried.values():
            yield made, differs[start : start + len(values)], start
            start += len(values)

    def columns(self, tried: dict[ir.Input, Array]) -> tuple[Columns, int]:
        size, start = sum(map(len, tried.values())), 0
        columns = {name: np.broadcast_to(value, size) for name, value in self.situation.values.items()}
        for input, values in tried.items():
            columns[input.name] = column = columns[input.name].copy()
            column[start : start + len(values)] = values
            start += len(values)
        return columns, size

    def changing_gaps(self, input: ir.Input, values: Array) -> Array:
        """For each two neighbouring values, whether anything that is watched differs between them."""
        columns, size = self.columns({input: values})
        frame = Frame(self.brain, columns, size, self.situation.memory.take(np.zeros(size, np.intp)))
        changing = np.zeros(size - 1, np.bool_)
        for expr, constants in self.watched[input.name].items():
            results, marks = frame.evaluate(expr), np.array([*sorted(constants), np.nan])
            changing |= (
                np.diff(np.searchsorted(marks, results) + np.searchsorted(marks, results, "right")) != 0
            )
        return changing

    def _meet(self, statement: ir.Statement, part: int, _: Array) -> None:
        if id(statement) in self._met or not isinstance(statement, ir.If | ir.Match):
            return
        self._met.add(id(statement))
        pending = [branch.condition for branch in statement.branches if branch.condition]
        while pending:
            for expr in ir.subexpressions(pending.pop()):
                self._watch(expr)
                let = self.brain.values[expr.name] if isinstance(expr, ir.Ref) else None
                if isinstance(let, ir.Let) and id(let) not in self._met:
                    self._met.add(id(let))
                    pending.append(let.value)

    def _watch(self, expr: ir.Expr) -> None:
        watched: list[tuple[ir.Expr, float]] = []
        match expr:
            case ir.Compare(_, side, ir.Literal() as constant) | ir.Compare(
                _, ir.Literal() as constant, side
            ):
                watched = [(side, self.brain.number_of(constant))]
            case ir.In(side, options):
                watched = [(side, self.brain.number_of(option)) for option in options]
            case ir.Compare(_, left, right) | ir.Arithmetic("min" | "max", left, right) if (
                left.type in ir.NUMERIC
            ):
                watched = [(ir.Compare("<", left, right), 1), (ir.Compare(">", left, right), 1)]
            case ir.Arithmetic("*" | "/") | ir.Unary("abs") | ir.IsUnknown():
                watched = [(operand, 0) for operand in ir.operands(expr)]
        for each, number in watched:
            for name in self._inputs_under(each):
                self.watched[name][each].add(number)

    def _inputs_under(self, expr: ir.Expr) -> set[str]:
        names = (each.name for each in ir.subexpressions(expr) if isinstance(each, ir.Ref))
        return set().union(*(self._inputs_of.get(name, ()) for name in names))


class _Line:
    """The values of one input that have been tried, as places along the line of all its values."""

    def __init__(self, input: ir.Input, value: float) -> None:
        self.input = input
        self.is_unknown = math.isnan(value)
        low, high = input.range or _ENDS[input.type]
        self.value = float(np.clip(0, low, high) if self.is_unknown else np.clip(value, *_ENDS[ir.FLOAT]))
        self.scale = (high - low if input.range else abs(self.value)) or 1.0
        self.low, self.origin, self.high = self.places_of(
            [min(low, self.value), self.value, max(high, self.value)]
        )
        steps = np.outer([-1, 1], 2.0 ** np.arange(-20, 64)).ravel()
        self.places = np.array([self.low, self.origin, self.high])
        self.add(self.places_of([0, *(self.value + steps)]))

    def places_of(self, values: list[float]) -> Array:
        inside = np.clip(values, *_ENDS[self.input.type])
        return inside.astype(np.int64) if self.input.type is ir.INT else places_of(inside)

    @property
    def values(self) -> Array:
        return self.places.astype(np.float64) if self.input.type is ir.INT else floats_at(self.places)

    def add(self, places: Array) -> None:
        self.places = np.union1d(self.places, places[(places >= self.low) & (places <= self.high)])

    def narrow(self, trials: _Trials, reach: float) -> bool:
        """Tries more values in the nearest gaps that matter, and returns whether there were any."""
        values = self.values
        nearness = np.minimum(abs(values[:-1] - self.value), abs(values[1:] - self.value))
        is_open = (np.diff(self.places) > 1) & (nearness <= reach) & trials.changing_gaps(self.input, values)
        gaps = np.flatnonzero(is_open)
        gaps = gaps[np.argsort(nearness[gaps])[:_GAPS_A_ROUND]]
        starts, lengths = self.places[gaps], np.diff(self.places)[gaps]
        self.add((starts[:, None] + np.outer(lengths, range(_PIECES_OF_A_GAP)) // _PIECES_OF_A_GAP).ravel())
        # A plain threshold needs no search.
        constants = trials.watched[self.input.name].get(ir.Ref(self.input.name, self.input.type), ())
        self.add(np.add.outer(self.places_of(list(constants)), [-1, 0, 1]).ravel())
        return len(gaps) > 0


def _search(trials: _Trials, lines: list[_Line]) -> dict[ir.Input, Change]:
    found = {}
    for _ in range(_MOST_ROUNDS):
        tried = {line.input: line.values for line in lines}
        unfinished = []
        for line, (decisions, differs, start) in zip(lines, list(trials.run(tried)), strict=True):
            values = tried[line.input]
            distances = np.where(differs, abs(values - line.value), math.inf)
            # Near zero, neighbouring floats can be equally far away once the distance is rounded.
            nearest = int(np.lexsort((abs(line.places - line.origin), distances))[0])
            if differs.any():
                size = 1.0 if line.is_unknown else distances[nearest] / line.scale
                found[line.input] = _change(line.input, values, decisions, start, nearest, size)
            if line.narrow(trials, distances[nearest]):
                unfinished.append(line)
        if not (lines := unfinished):
            break
    return found
