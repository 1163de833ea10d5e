"""Finds the best split of each node in a batch, and divides nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Bins
from treegen.learn.trees.criteria import entropy
from treegen.learn.trees.histogram_scan import HistogramScan, layouts
from treegen.learn.trees.histograms import summed, summed_for_classes
from treegen.learn.trees.problem import Settings
from treegen.learn.trees.questions import Question, Switch, divide
from treegen.learn.trees.scoring import TIE, Scorer
from treegen.learn.trees.sorted_scan import SortedScan, sharpen
from treegen.learn.trees.splits import Split, Subset
from treegen.learn.trees.threads import THREADS, in_parallel

EXACT_ROWS = 4096  # in a table no longer than this, the greedy algorithms try every threshold
_CELLS_AT_A_TIME = 2**15  # which keeps the temporary arrays in the cache
_BLURRED_BINS = 2
_FEW_ROWS = 32


class NodeScan:
    """What the scans found for one node."""

    def __init__(
        self, subset: Subset, scan: HistogramScan, line: int, exact: SortedScan | None, tolerance: float
    ) -> None:
        self.subset, self.tolerance = subset, tolerance
        self._scan, self._line, self._exact = scan, line, exact
        self.gains: Array = scan.best[line]  # for each axis, or -1 where it has no split

    def split(self, axis: int) -> Split:
        if self._exact is not None and axis in self._exact:
            return self._exact.split(axis)
        return self._scan.split(self._line, axis, self.tolerance)


class Splitter:
    def __init__(
        self, bins: Bins, scorer: Scorer, settings: Settings, penalties: Array | None = None
    ) -> None:
        """An axis must beat the others by its penalty, in units of a node's impurity for each row."""
        self.bins, self.scorer, self.settings, self.penalties = bins, scorer, settings, penalties
        is_plain_c45 = settings.algorithm == "c45" and settings.criterion is None
        self.by_ratio = is_plain_c45 or settings.criterion == "gain-ratio"
        self._coarse = [at for at, axis in enumerate(bins.axes) if axis.kind == "coarse"]
        self._fine = np.array([axis.is_fine for axis in bins.axes])
        is_auto = settings.algorithm == "auto"
        self._sorted = self._coarse if bins.size <= EXACT_ROWS and not is_auto else []
        self._sorted_values = self._values(self._sorted, np.arange(bins.size))
        self._layouts = layouts(bins, self._sorted, settings.algorithm in ("id3", "c45"), is_auto)
        self.work = 0  # in histogram cells filled or scanned: a measure of time that is the same everywhere

    def scored_by(self, scorer: Scorer) -> Splitter:
        other = Splitter.__new__(Splitter)  # a plain one, whatever this is
        vars(other).update(vars(self))
        other.scorer, other.by_ratio, other.work = scorer, False, 0
        return other

    def subset(self, rows: Array, depth: int = 0) -> Subset:
        node, total = self.scorer.measure(rows)
        return Subset(node, total, rows, depth)

    def can_split(self, subset: Subset) -> bool:
        settings = self.settings
        return (
            subset.node.impurity > 0
            and len(subset.rows) >= max(settings.min_samples_split, 2 * settings.min_samples_leaf)
            and (settings.max_depth is None or subset.depth < settings.max_depth)
            and len(self.bins.axes) > 0
        )

    def examine(self, subsets: Sequence[Subset]) -> None:
        """Gives each its best split, if it may have one."""
        for found in self.scan([subset for subset in subsets if self.can_split(subset)]):
            subset = found.subset
            subset.split = self._by_ratio(found) if self.by_ratio else self._by_gain(found)
            if 2 * len(subset.rows) * len(self.bins.axes) < self.scorer.channels * self.bins.width:
                subset.histogram = None  # summing its rows again is as quick as subtracting

    def scan(self, subsets: Sequence[Subset]) -> Iterator[NodeScan]:
        for batch, channels in self._batches(subsets):
            totals = np.array([subset.total for subset in batch])
            order = None
            if channels < self.scorer.channels:
                order = np.argsort(totals == 0, axis=1, kind="stable")[:, :channels]
                histograms = list(map(self._histogram_of_classes, batch, order))
            else:
                histograms = list(map(self._histogram, batch))
            self.work += channels * self.bins.width * len(batch)
            stacked = np.array(histograms)
            scan = HistogramScan(self.bins, self.scorer, self._layouts, stacked, totals, order)
            for line, axes in enumerate(self._to_sort(batch, stacked, scan)):
                subset, exact = batch[line], None
                if axes:
                    rows = subset.rows
                    values = self._sorted_values.take(rows, 1) if self._sorted else self._values(axes, rows)
                    exact = SortedScan(self.bins, self.scorer, subset, axes, values)
                    scan.best[line, axes] = exact.best
                    self.work += 10 * len(axes) * len(subset.rows)
                if subset.barred:
                    scan.best[line, subset.barred] = -1.0
                yield NodeScan(subset, scan, line, exact, TIE * self.scorer.scale(subset.node))

    def _batches(self, subsets: Sequence[Subset]) -> Iterator[tuple[Sequence[Subset], int]]:
        """With each, the channels to scan. Of many classes, a node deep in a tree has only a few."""
        counts = [self.scorer.channels] * len(subsets)
        if self.scorer.has_many_classes:
            subsets = sorted(subsets, key=lambda subset: -np.count_nonzero(subset.total))
            counts = [max(int(np.count_nonzero(subset.total)), 3) for subset in subsets]
        start = 0
        while start < len(subsets):
            step = max(1, 2 * _CELLS_AT_A_TIME // max(counts[start] * self.bins.width, 1))
            yield subsets[start : start + step], counts[start]
            start += step

    def _values(self, axes: list[int], rows: Array) -> Array:
        return np.array([self.bins.axes[axis].term.values(self.bins.features, rows) for axis in axes])

    def _to_sort(self, subsets: Sequence[Subset], histograms: Array, scan: HistogramScan) -> list[list[int]]:
        """For each node, the axes on which the histogram cannot be trusted to show the best cut."""
        if self._sorted or not self._coarse:
            return [self._sorted] * len(subsets)
        filled = np.add.reduceat(histograms.any(axis=1), self.bins.starts, axis=1, dtype=np.uint16)
        blurred = (filled <= _BLURRED_BINS) & self._fine
        axes: list[list[int]] = [[] for _ in subsets]
        for line, axis in np.argwhere(blurred).tolist():
            if len(subsets[line].rows) > _FEW_ROWS:
                axes[line].append(axis)
        stuck = (scan.best.max(axis=1) < 0).tolist()
        return [self._coarse if none else some for none, some in zip(stuck, axes, strict=True)]

    def merits(self, found: NodeScan) -> Array:
        """Gains less penalties, and minus infinity where there is no split."""
        node = found.subset.node
        fees = 0.0 if self.penalties is None else self.penalties * (node.impurity * node.weight / node.count)
        return np.where(found.gains < 0, -np.inf, found.gains - fees)

    def _by_gain(self, found: NodeScan) -> Split | None:
        merits = found.gains if self.penalties is None else self.merits(found)
        best = float(merits[merits.argmax()])
        least = best - found.tolerance
        axis = int((merits >= (max(least, 0.0) if self.penalties is None else least)).argmax())
        return found.split(axis) if found.gains[axis] >= 0 else None

    def _by_ratio(self, found: NodeScan) -> Split | None:
        """As in C4.5, only an axis of at least average gain may win, or a lopsided split always would."""
        possible = found.gains[found.gains >= 0]
        if not len(possible):
            return None
        good = np.flatnonzero(found.gains >= max(possible.mean() - found.tolerance, 0))
        splits = [found.split(axis) for axis in good.tolist()]
        ratios = np.array([gain_ratio(split) for split in splits])
        return splits[int((ratios >= ratios.max() - found.tolerance).argmax())]

    def sharpen(self, rough: Sequence[tuple[Subset, Split]]) -> list[Split]:
        return sharpen(self.bins, self.scorer, rough)

    def expand(self, subsets: Sequence[Subset]) -> None:
        """Divides each by its split, and examines the children."""
        rough = [(subset, subset.split) for subset in subsets if subset.split]
        jobs = sorted(zip(rough, self.sharpen(rough), strict=True), key=lambda job: -len(job[0][0].rows))
        cells = sum(len(subset.rows) for subset in subsets) * len(self.bins.axes)
        in_parallel(lambda job: self._divide(*job[0], job[1].question, len(subsets) == 1), jobs, cells)
        self.examine([child for subset in subsets for child in subset.children])

    def _divide(self, subset: Subset, rough: Split, question: Question, alone: bool) -> None:
        subset.split = Split(rough.gain, rough.axis, question, rough.weights)
        rows = subset.rows
        parts = divide(question, self.bins.features, rows)
        subset.children = [self.subset(part, subset.depth + 1) for part in parts if len(part)]
        self.hand_down(subset, subset.children, alone)
        subset.histogram, subset.rows = None, rows if isinstance(question, Switch) else rows[:0].copy()

    def hand_down(self, parent: Subset, children: Sequence[Subset], alone: bool = True) -> None:
        """Gives the largest child its histogram by subtraction."""
        *others, largest = sorted(children, key=lambda child: len(child.rows))
        if parent.histogram is not None and largest.histogram is None and self.can_split(largest):
            rest = parent.histogram
            for child in others:
                rest = rest - self._histogram(child, alone)
            largest.histogram = rest

    def _histogram_of_classes(self, subset: Subset, classes: Array) -> Array:
        if subset.histogram is None and len(subset.rows) <= self.scorer.channels:
            self.work += len(subset.rows) * len(self.bins.axes)
            return summed_for_classes(self.bins, self.scorer, subset.rows, classes)
        return self._histogram(subset).take(classes, axis=0)

    def _histogram(self, subset: Subset, alone: bool = True) -> Array:
        if subset.histogram is None:
            cells = len(subset.rows) * len(self.bins.axes) * bool(self._layouts)
            self.work += cells
            if alone and cells > 32 * _CELLS_AT_A_TIME:
                parts = np.array_split(subset.rows, THREADS)
                sums = in_parallel(partial(summed, self.bins, self.scorer), parts, cells)
                subset.histogram = np.sum(sums, axis=0)
            else:
                subset.histogram = summed(self.bins, self.scorer, subset.rows if cells else subset.rows[:0])
        return subset.histogram


def gain_ratio(split: Split) -> float:
    return split.gain / (entropy(np.array(split.weights, np.float64)) or 1.0)
