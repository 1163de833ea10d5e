"""Moves each threshold to the roundest number that the data cannot tell from the best one."""

import heapq
import math
from collections.abc import Iterator
from itertools import chain, count

import numpy as np

from treegen.arrays import Array
from treegen.ir import Comparison
from treegen.learn.trees.linear import is_flag, round_numbers, roundest
from treegen.learn.trees.moves import subtree_losses
from treegen.learn.trees.questions import Cut, Features, Term, divide
from treegen.learn.trees.splits import cut_between
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import TreeNode

_NEAREST_ROWS = 8000
_MOST_DOUBT = 2.7  # in squared standard errors: a one-sided test at 5%
_OPS: tuple[Comparison, ...] = ("<", "<=")


def round_thresholds(splitter: Splitter, root: TreeNode, rows: Array, may_move_rows: bool) -> None:
    """Nodes with more rows go first, and later ones prefer a threshold that is already in use."""
    features, fixed = splitter.bins.features, splitter.settings.cuts or {}
    used: dict[Term, list[float]] = {}
    arrivals = count()
    pending = [(0, 0, root, rows)]
    while pending:
        _, _, node, rows = heapq.heappop(pending)
        if node.question is None or not len(rows):
            continue
        cut = node.question
        if isinstance(cut, Cut) and cut.op not in ("==", "!="):
            if cut.op in (">", ">="):
                node.question = cut = cut.opposite()
                node.children = node.children[::-1]
            column = features[cut.term.feature]
            if column.kind != "bool" and not cut.term.others and is_flag(column.values):
                node.question = Cut(cut.term, "!=", 1, True) if cut.or_unknown else Cut(cut.term, "==", 0)
            elif cut.term.feature not in fixed and column.kind != "bool":
                taken = used.setdefault(cut.term, [])
                if may_move_rows:
                    node.question = rounded = _roundest(splitter, node, cut, rows, taken)
                if not (may_move_rows and _big_enough(splitter, node, rows)):
                    node.question = rounded = _roundest_in_gap(features, cut, rows, taken)
                if rounded.value not in taken:
                    taken.append(rounded.value)
        for child, reaching in zip(node.children, divide(node.question, features, rows), strict=True):
            heapq.heappush(pending, (-len(reaching), next(arrivals) + 1, child, reaching))


def round_values(root: TreeNode) -> None:
    """Each mean moves by up to a third of its standard error."""
    for node in root.walk():
        node.value = roundest(node.value, node.spread / math.sqrt(node.count) / 3)


def _big_enough(splitter: Splitter, root: TreeNode, rows: Array) -> bool:
    settings = splitter.settings
    return (settings.min_samples_leaf, settings.min_samples_split) <= (1, 2) or all(
        len(reaching) >= (settings.min_samples_split if node.children else settings.min_samples_leaf)
        for node, reaching in root.route(splitter.bins.features, rows)
    )


class _Evidence:
    """What sorted rows say of each place for a cut. A place is the number of them that go first."""

    def __init__(self, first: Array, second: Array, places: Array, now: int) -> None:
        """`first` and `second` are each row's loss in either branch."""
        change = first - second
        self._costs, self._variances = (np.append(0.0, each.cumsum()) for each in (change, change * change))
        self._slack = 1e-9 * float(np.abs(change).max())
        ties = places[self._costs[places] <= self._costs[places].min() + self._slack]
        self.best = int(ties[np.abs(ties - now).argmin()])
        # The noisier the rows, the more of them another cut may get wrong.
        self._typical = float(self._variances[-1] / (np.abs(change).sum() or 1.0)) or 1.0
        noise = (first[: self.best].sum() + second[self.best :].sum()) / len(change) / self._typical
        self._doubt = min(_MOST_DOUBT, 8 * math.sqrt(max(noise, 0.0)))

    def allows(self, places: Array, is_zero: bool = False) -> Array:
        """Zero is so often the true threshold that it takes more to rule it out."""
        doubt = self._doubt * (2 if is_zero and self._doubt == _MOST_DOUBT else 1)
        variance = np.abs(self._variances[places] - self._variances[self.best]) + self._typical**2 / 8
        extra = self._costs[places] - self._costs[self.best] - self._slack
        allowed: Array = (extra <= np.sqrt(doubt * variance)) & (places > 0) & (places < len(self._costs) - 1)
        return allowed


def _roundest(splitter: Splitter, node: TreeNode, cut: Cut, rows: Array, used: list[float]) -> Cut:
    features = splitter.bins.features
    values = cut.term.values(features, rows).astype(np.float64)
    order = _nearest(values, cut.value)
    values, rows = values[order], rows[order]
    places = np.flatnonzero(values[:-1] < values[1:]) + 1
    if not len(places):
        return cut

    def place(each: Cut) -> int:
        return int(values.searchsorted(each.value, "right" if each.op == "<=" else "left"))

    first, second = (subtree_losses(splitter, child, rows) for child in node.children)
    evidence = _Evidence(first, second, places, place(cut))
    low, high = values[evidence.best - 1 : evidence.best + 1].tolist()
    for candidates in _candidates(features, cut, low, high, used):
        reached = np.array([place(each) for each in candidates], np.intp)
        allowed = evidence.allows(reached, is_zero=not any(each.value for each in candidates))
        if allowed.any():
            return candidates[np.where(allowed, np.abs(reached - evidence.best), len(rows)).argmin()]
    return cut_between(features, cut.term, low, high, cut.or_unknown)


def _roundest_in_gap(features: Features, cut: Cut, rows: Array, used: list[float]) -> Cut:
    """One that sends every row the same way."""
    values = cut.term.values(features, rows).astype(np.float64)
    is_first = values <= cut.value if cut.op == "<=" else values < cut.value
    below, above = values[is_first], values[~is_first & (values == values)]
    if not (len(below) and len(above)):
        return cut
    low, high = float(below.max()), float(above.min())
    for each in chain.from_iterable(_candidates(features, cut, low, high, used)):
        if low <= each.value < high if each.op == "<=" else low < each.value <= high:
            return each
    return cut


def _candidates(
    features: Features, cut: Cut, low: float, high: float, used: list[float]
) -> Iterator[list[Cut]]:
    """Cuts near the gap between two values: at numbers that are in use, and then at ever less round ones."""
    middle = cut_between(features, cut.term, low, high, cut.or_unknown).value
    gap = high - low if high - low < math.inf else 0.0
    for numbers in chain([used], round_numbers(middle, gap, whole=not cut.term.is_float(features))):
        nearest = sorted(filter(math.isfinite, numbers), key=lambda number: abs(number - middle))[:2]
        yield [Cut(cut.term, op, number, cut.or_unknown) for op in _OPS for number in nearest]


def _nearest(values: Array, threshold: float) -> Array:
    """The positions of the known values, in rising order. Of very many, only those near the threshold."""
    wanted = ~np.isnan(values)
    if len(values) > 2 * _NEAREST_ROWS:
        step = len(values) // 2000
        sample = np.sort(values[::step][wanted[::step]])
        at, reach = int(sample.searchsorted(threshold)), _NEAREST_ROWS // step // 2 + 2
        if at > reach:
            wanted &= values >= sample[at - reach]
        if at + reach < len(sample):
            wanted &= values <= sample[sample > threshold][:reach].max(initial=threshold)
    positions = np.flatnonzero(wanted)
    return positions[values[positions].argsort(kind="stable")]
