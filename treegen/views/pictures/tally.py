"""Counts recorded rows through every branch, by watching the interpreter decide them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Columns, Decisions, Frame, Visitor
from treegen.views.pictures.flow import Mix
from treegen.views.pictures.view import Evidence, Histogram, Label

_MOST_HISTOGRAMS, _BARS = 63, 24
_NUMBER_RANGES = 5


class Rows(NamedTuple):
    """A table as a brain sees it."""

    columns: Columns
    target: str
    labels: Sequence[str]  # none where the target is a number
    recorded: Array  # positions in `labels`, or numbers
    known: Array  # the rows that have a target


def gather(
    brain: ir.Brain, rows: Rows, replay: Callable[[Visitor], Decisions], also: Visitor | None = None
) -> tuple[Evidence, Decisions]:
    """`replay` decides the rows. A first run, which `also` sees, finds their rules and the busiest `if`s."""
    traffic = Counter[int]()

    def measure(statement: ir.Statement, part: int, among: Array) -> None:
        if part < 0 and isinstance(statement, ir.If):
            traffic[id(statement)] += len(among)
        if also:
            also(statement, part, among)

    decisions = replay(measure)
    rules = decisions.rule
    labels, codes = _coded(rows)
    busiest = [key for key, _ in traffic.most_common(_MOST_HISTOGRAMS)]
    tally = _Tally(rules, np.where(rows.known, codes, len(labels)), len(labels), busiest)
    replay(tally.visit)
    tally.count_calls(brain)
    mixes = {key: tally.mix(counts) for key, counts in tally.counts.items()}
    total = tally.mix(tally.count(np.arange(len(rules))))
    histograms = _histograms(tally, Frame(brain, rows.columns, len(rules)))
    return Evidence(rows.target, labels, total, mixes, histograms), decisions


def errors_by_rule(rows: Rows, decisions: Decisions) -> tuple[list[int], list[float]]:
    """By each rule's number: its rows, and its mistakes or, for a number, its squared error."""
    if rows.labels:
        errors = decisions.action != rows.recorded
    else:
        errors = np.nan_to_num(decisions.value - rows.recorded, posinf=0, neginf=0) ** 2
    rules, size = decisions.rule[rows.known], len(decisions.brain.rules) + 1
    return np.bincount(rules, minlength=size).tolist(), np.bincount(rules, errors[rows.known], size).tolist()


def _coded(rows: Rows) -> tuple[list[Label], Array]:
    """Numbers become a few labels too: themselves, or ranges with about as many rows in each."""
    if rows.labels:
        return [Label(text, text) for text in rows.labels], rows.recorded
    numbers = rows.recorded[rows.known]
    distinct = np.unique(numbers)
    if len(distinct) <= _NUMBER_RANGES + 2:
        return [Label(f"{each:.7g}", float(each)) for each in distinct], np.searchsorted(
            distinct, rows.recorded
        )
    starts = np.unique(np.quantile(numbers, np.arange(_NUMBER_RANGES) / _NUMBER_RANGES, method="lower"))
    if len(starts) == 1:
        starts = distinct[:2]
    labels = []
    for start, end in pairwise([*starts, math.inf]):
        inside = numbers[(numbers >= start) & (numbers < end)]
        ends = dict.fromkeys(f"{each:.4g}" for each in (inside.min(), inside.max()))
        labels.append(Label(" to ".join(ends), float(inside.mean())))
    return labels, np.searchsorted(starts, rows.recorded, side="right") - 1


class _Tally:
    def __init__(self, rules: Array, codes: Array, labels: int, busiest: list[int]) -> None:
        self.rules = rules
        self.codes = codes  # rows with no target have one past the last label
        self.labels = labels
        self.counts: dict[tuple[int, int], Array] = {}
        self.charted: dict[int, ir.If | None] = dict.fromkeys(busiest)
        self.rows: dict[tuple[int, int], list[Array]] = defaultdict(list)

    def visit(self, statement: ir.Statement, part: int, rows: Array) -> None:
        self._add(statement, part, rows)
        if isinstance(statement, ir.Call):
            self.rows[id(statement), part].append(rows)
        elif isinstance(statement, ir.Rule):
            self._add(statement, 0, rows[self.rules[rows] == statement.number])
        elif isinstance(statement, ir.If) and id(statement) in self.charted:
            self.charted[id(statement)] = statement
            self.rows[id(statement), part].append(rows)

    def count_calls(self, brain: ir.Brain) -> None:
        """A call decides those of its rows that its tree decides, by a rule or by a call of its own."""
        decided_by: dict[str, Array] = {}
        for tree in brain.callees_first:
            own = [each.number for each in ir.walk(tree.body) if isinstance(each, ir.Rule)]
            decided_by[tree.name] = decided = np.isin(self.rules, own)
            for call in brain.calls[tree.name]:
                for rows in self.rows.pop((id(call), -1), ()):
                    rows = rows[decided_by[call.tree][rows]]
                    decided[rows] = True
                    self._add(call, 0, rows)

    def count(self, rows: Array) -> Array:
        return np.bincount(self.codes[rows], minlength=self.labels + 1)

    def mix(self, counts: Array) -> Mix:
        return Counter({label: rows for label, rows in enumerate(counts[: self.labels].tolist()) if rows})

    def _add(self, statement: ir.Statement, part: int, rows: Array) -> None:
        key = id(statement), part
        self.counts[key] = self.counts.get(key, 0) + self.count(rows)


def _histograms(tally: _Tally, frame: Frame) -> dict[tuple[int, int], Histogram]:
    histograms: dict[tuple[int, int], Histogram] = {}
    for key, statement in tally.charted.items():
        assert statement is not None
        asked = np.concatenate(tally.rows[key, -1])
        asked = asked[tally.codes[asked] < tally.labels]
        for part, branch in enumerate(statement.branches[: 2 * _MOST_HISTOGRAMS - len(histograms)]):
            if histogram := _histogram(tally, frame, branch.condition, asked):
                histograms[key, part] = histogram
            if entered := tally.rows.get((key, part)):
                asked = asked[~np.isin(asked, np.concatenate(entered))]
    return histograms


def _histogram(tally: _Tally, frame: Frame, condition: ir.Expr | None, rows: Array) -> Histogram | None:
    compared = _compared(condition, frame.brain)
    if compared is None:
        return None
    with np.errstate(all="ignore"):
        values = frame.narrowed(rows).evaluate(compared[0])
    rows, values, threshold = rows[np.isfinite(values)], values[np.isfinite(values)], compared[1]
    if len(rows) < 2:
        return None
    # A few far-out rows would squeeze the rest into one bar, so they join the bars at the ends.
    low, high = np.quantile(values, [0.002, 0.998], method="nearest").tolist()
    low, high = min(low, threshold), max(high, threshold)
    if low == high:
        return None
    bars, reach = _BARS, 0.0
    if high - low < _BARS and (values == values.round()).all():
        low, high, reach = math.floor(low), math.ceil(high), 0.5
        bars = int(high - low) + 1
        if threshold == round(threshold):
            threshold += 0.5 if compared[2] in ("<=", ">") else -0.5
    places = (values - low + reach) / (high - low + 2 * reach)
    which = np.clip(places * bars, 0, bars - 1).astype(np.intp)
    mixes = [tally.mix(tally.count(rows[which == bar])) for bar in range(bars)]
    return Histogram(low, high, (threshold - low + reach) / (high - low + 2 * reach), mixes)


def _compared(condition: ir.Expr | None, brain: ir.Brain) -> tuple[ir.Expr, float, str] | None:
    """The number, the constant and the sign in a condition such as `x < 3` or `x < 3 or x is unknown`."""
    match condition:
        case ir.Not(inner) | ir.Logic(_, (inner, ir.IsUnknown()) | (ir.IsUnknown(), inner)):
            return _compared(inner, brain)
        case ir.Compare("<" | "<=" | ">" | ">=" as sign, left, ir.Literal() as right):
            return (left, brain.number_of(right), sign) if _is_of_the_row(left, brain) else None
    return None


def _is_of_the_row(expr: ir.Expr, brain: ir.Brain) -> bool:
    """Whether a row alone gives its value, with no memory and no item."""
    return not ir.free_variables(expr) and all(
        isinstance(read, ir.Ref) and not isinstance(brain.values[read.name], ir.State)
        for read in brain.read_by([expr])
    )
