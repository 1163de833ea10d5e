"""Finds thresholds exactly, by sorting a node's values."""

from collections.abc import Sequence

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Bins
from treegen.learn.trees.questions import Cut, Question, Unknown
from treegen.learn.trees.scoring import TIE, Scorer
from treegen.learn.trees.splits import Split, Subset, Window, cut_between

_CELLS_AT_A_TIME = 2**15


class SortedScan:
    """Every cut of one node on some axes. A line has those that send unknowns second, then first."""

    def __init__(
        self, bins: Bins, scorer: Scorer, subset: Subset, axes: Sequence[int], values: Array
    ) -> None:
        """`values` has a line for each axis."""
        self._bins, self._scorer, self.subset = bins, scorer, subset
        self._lines = {axis: line for line, axis in enumerate(axes)}
        self.best = np.empty(len(axes))
        self._found = np.empty((len(axes), 4))  # the values beside the cut, its first weight, unknowns' side
        step = max(1, _CELLS_AT_A_TIME // (len(subset.rows) * scorer.channels))
        for start in range(0, len(axes), step):
            self._scan(slice(start, start + step), values[start : start + step])

    def _scan(self, part: slice, values: Array) -> None:
        scorer, rows = self._scorer, self.subset.rows
        order = values.argsort(axis=1)
        lines = np.arange(len(values))
        values = np.sort(values, axis=1)  # quicker than fetching them in that order
        left = scorer.each_row(rows.take(order[:, :-1]))
        left.cumsum(axis=2, out=left)
        allowed = values[:, :-1] < values[:, 1:]
        total = self.subset.total[None, :, None]
        if np.isnan(values[:, -1]).any():
            known = ~np.isnan(values)
            last_known = known[:, :-1] & ~known[:, 1:]
            unknown = total[:, :, 0] - left[lines, :, last_known.argmax(axis=1)]
            left = np.concatenate([left, left + unknown[:, :, None]], axis=2)
            allowed = np.concatenate([allowed | last_known, allowed & ~known[:, -1:]], axis=1)
        gains = scorer.gains(left, total)
        np.putmask(gains, ~allowed, -1.0)
        self.best[part] = best = gains.max(axis=1)
        first = (gains >= np.maximum(best - TIE * scorer.scale(self.subset.node), 0)[:, None]).argmax(axis=1)
        side, at = np.divmod(first, len(rows) - 1)
        found = self._found[part].T
        found[:] = values[lines, at], values[lines, at + 1], scorer.weight(left[lines, :, first]), side

    def __contains__(self, axis: int) -> bool:
        return axis in self._lines

    def split(self, axis: int) -> Split:
        line, term = self._lines[axis], self._bins.axes[axis].term
        low, high, weight, side = self._found[line].tolist()
        question: Question = Unknown(term, negated=True)
        if high == high:
            question = cut_between(self._bins.features, term, low, high, bool(side))
        whole = int(self._scorer.weight(self.subset.total[None])[0])
        return Split(float(self.best[line]), axis, question, (weight, whole - weight))


def sharpen(bins: Bins, scorer: Scorer, rough: Sequence[tuple[Subset, Split]]) -> list[Split]:
    """The best cut inside each split's window. The windows are laid end to end and scanned together."""
    windows = [(subset, split, split.window) for subset, split in rough if split.window]
    if not windows:
        return [split for _, split in rough]
    rows, values = zip(*(_inside(bins, *each) for each in windows), strict=True)
    sizes = np.array([len(each) for each in rows])
    ends = sizes.cumsum()
    starts = ends - sizes
    left = scorer.each_row(np.concatenate(rows)[None])
    befores = np.array([window.before for _, _, window in windows]).T
    afters = befores + np.add.reduceat(left[0], starts, axis=1)
    befores[:, 1:] -= afters[:, :-1]
    left[0][:, starts] += befores
    totals = np.array([subset.total for subset, _, _ in windows]).T.repeat(sizes, axis=1)
    gains = scorer.gains(left.cumsum(axis=2, out=left), totals[None])[0]
    line = np.concatenate(values)
    np.putmask(gains[:-1], line[:-1] == line[1:], -1.0)
    gains[ends - 1] = -1.0
    bests = np.maximum.reduceat(gains, starts)
    least = np.maximum(bests - [TIE * scorer.scale(subset.node) for subset, _, _ in windows], 0)
    good = np.flatnonzero(gains >= least.repeat(sizes))
    firsts = good[good.searchsorted(starts)]
    found = zip(bests.tolist(), line[firsts].tolist(), line[firsts + 1].tolist(), strict=True)
    return [_with_cut(bins, split, *next(found)) if split.window else split for _, split in rough]


def _inside(bins: Bins, subset: Subset, split: Split, window: Window) -> tuple[Array, Array]:
    """The rows in a window and their values, in rising order."""
    codes = bins.columns[split.axis].take(subset.rows)
    codes -= window.first  # which wraps the lower ones round to the top
    rows = subset.rows.compress(codes <= window.last - window.first)
    values = split.question.term.values(bins.features, rows)
    order = values.argsort()
    return rows.take(order), values.take(order)


def _with_cut(bins: Bins, split: Split, gain: float, low: float, high: float) -> Split:
    assert isinstance(split.question, Cut)
    cut = cut_between(bins.features, split.question.term, low, high, split.question.or_unknown)
    return Split(gain, split.axis, cut, split.weights)
