"""Scores every split that histograms can show, for a batch of nodes at once."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Axis, Bins
from treegen.learn.trees.questions import Among, Cut, Question, Same, Switch, Term, Unknown
from treegen.learn.trees.scoring import Scorer
from treegen.learn.trees.splits import Split, Window, cut_between

Way = Literal["rising", "unknown first", "one value", "sets", "multiway"]
_MOST_VALUES_TO_SINGLE_OUT = 12


class Layout(NamedTuple):
    """The bins of some axes, side by side, in the order in which one way of splitting goes through them."""

    way: Way
    axes: Array
    starts: Array
    bins: Array | None  # None is all of them, as they are
    owners: Array  # for each bin, a position in `axes`
    spans: dict[int, slice]


def layouts(bins: Bins, skipped: Sequence[int], multiway: bool, single_values: bool) -> list[Layout]:
    """In the order that settles a tie on one axis."""
    categories = [at for at, axis in enumerate(bins.axes) if axis.kind == "categories"]
    numbers = sorted(set(range(len(bins.axes))) - {*categories, *skipped})
    ways: dict[Way, list[int]] = {
        "rising": numbers,
        "unknown first": [at for at in numbers if bins.has_unknown[at]],
        "one value": [at for at in numbers if single_values and _has_few_values(bins.axes[at])],
        "multiway" if multiway else "sets": categories,
    }
    return [_layout(bins, way, np.array(axes)) for way, axes in ways.items() if axes]


def _has_few_values(axis: Axis) -> bool:
    return axis.kind == "whole" and not axis.term.others and 2 < axis.width - 1 <= _MOST_VALUES_TO_SINGLE_OUT


def _layout(bins: Bins, way: Way, axes: Array) -> Layout:
    widths = bins.widths[axes]
    starts = widths.cumsum() - widths
    owners = np.arange(len(axes)).repeat(widths)
    within = np.arange(len(owners)) - starts[owners]
    if way == "unknown first":
        within = (within - 1) % widths[owners]
    as_they_are = len(axes) == len(bins.axes) and way != "unknown first"
    spans = dict(zip(axes.tolist(), map(slice, starts.tolist(), (starts + widths).tolist()), strict=True))
    order = None if as_they_are else bins.starts[axes][owners] + within
    return Layout(way, axes, starts, order, owners, spans)


class _View(NamedTuple):
    layout: Layout
    gains: Array  # [node, candidate]
    left: Array  # [node, channel, candidate]
    order: Array | None = None  # of the categories


class HistogramScan:
    def __init__(
        self,
        bins: Bins,
        scorer: Scorer,
        ways: Sequence[Layout],
        histograms: Array,
        totals: Array,
        channels: Array | None,
    ) -> None:
        """`channels` lists those that each node's histogram has, where that is not all of them."""
        self._channels = channels
        if channels is not None:
            totals = np.take_along_axis(totals, channels, axis=1)
        self._bins, self._scorer, self._totals = bins, scorer, totals[:, :, None]
        self._views: list[_View] = []
        self.best = np.full((len(totals), len(bins.axes)), -1.0)
        for layout in ways:
            sums = histograms if layout.bins is None else histograms.take(layout.bins, axis=2)
            for view in self._look(layout, sums):
                self._views.append(view)
                best = np.maximum.reduceat(view.gains, layout.starts, axis=1)
                self.best[:, layout.axes] = np.maximum(self.best[:, layout.axes], best)

    def _look(self, layout: Layout, sums: Array) -> list[_View]:
        scorer, totals = self._scorer, self._totals
        if layout.way == "multiway":
            return [self._multiway(layout, sums)]
        if layout.way == "one value":
            gains = scorer.gains(sums, totals)
            gains[:, layout.starts - 1] = -1.0  # the bins of unknowns
            return [_View(layout, gains, sums)]
        if layout.way != "sets":
            return [self._accumulated(layout, sums.copy() if layout.bins is None else sums)]
        empty = scorer.weight(sums) == 0
        owners = np.broadcast_to(layout.owners.astype(np.min_scalar_type(len(layout.axes))), empty.shape)
        lines = np.arange(0, sums.size, sums.shape[2]).reshape(len(sums), -1, 1)
        orders = (
            np.lexsort((np.where(empty, np.inf, key), owners)) for key in scorer.order_keys(sums, totals)
        )
        return [self._accumulated(layout, sums.take(lines + order[:, None]), order) for order in orders]

    def _accumulated(self, layout: Layout, sums: Array, order: Array | None = None) -> _View:
        # Each axis sums to the node's total, so taking that off restarts the running sum.
        sums[:, :, layout.starts[1:]] -= self._totals
        left = sums.cumsum(axis=2, out=sums)
        return _View(layout, self._scorer.gains(left, self._totals), left, order)

    def _multiway(self, layout: Layout, sums: Array) -> _View:
        weight = self._scorer.weight(sums)
        gain = np.add.reduceat(self._scorer.part(sums, weight, self._totals), layout.starts, axis=1)
        branches = np.add.reduceat(weight > 0, layout.starts, axis=1, dtype=np.intp)
        is_small = (weight > 0) & self._scorer.too_few(sums, weight)
        small = np.logical_or.reduceat(is_small, layout.starts, axis=1)
        return _View(layout, np.where((branches < 2) | small, -1.0, gain.clip(0))[:, layout.owners], sums)

    def split(self, node: int, axis: int, tolerance: float) -> Split:
        """The first split on an axis that is as good as its best."""
        gain = float(self.best[node, axis])
        for view in self._views:
            if span := view.layout.spans.get(axis):
                good = view.gains[node, span] >= max(gain - tolerance, 0.0)
                if good[at := int(good.argmax())]:
                    break
        assert span is not None
        left = view.left[node, :, span]
        weights = self._scorer.weight(left[None])[0]
        cut_on = self._bins.axes[axis]
        if view.layout.way == "multiway":
            return Split(gain, axis, _switch(cut_on.term, weights), weights)
        sides = int(weights[at]), int(weights.sum() if view.layout.way == "one value" else weights[-1])
        question: Question
        window = None
        if view.order is not None:
            question = _set(cut_on, (view.order[node, span] - span.start).tolist(), at + 1)
        elif view.layout.way == "one value":
            question = Cut(cut_on.term, "==", cut_on.edges[at])
        else:
            question, window = self._cut(cut_on, view.layout.way != "rising", left, weights, at)
        if window and self._channels is not None:
            before = np.zeros(self._scorer.channels, np.int64)
            before[self._channels[node]] = window.before
            window = window._replace(before=before)
        return Split(gain, axis, question, (sides[0], sides[1] - sides[0]), window)

    def _cut(
        self, axis: Axis, unknown_first: bool, left: Array, weights: Array, at: int
    ) -> tuple[Question, Window | None]:
        if axis.kind == "same":
            return Same(axis.term), None
        low = at - unknown_first
        high = int(weights.searchsorted(weights[at], side="right")) - unknown_first  # the next with any rows
        if low < 0 or high == axis.width - 1:
            return Unknown(axis.term, negated=not unknown_first), None
        if axis.kind == "cuts":
            return Cut(axis.term, "<", axis.edges[low], unknown_first), None
        if axis.kind == "whole":
            below, above = axis.edges[low], axis.edges[high]
            return cut_between(self._bins.features, axis.term, below, above, unknown_first), None
        before = left[:, at - 1].copy() if at else np.zeros(len(left), np.int64)
        return Cut(axis.term, "<=", np.nan, unknown_first), Window(low, high, before)


def _set(axis: Axis, order: list[int], count: int) -> Question:
    """The first `count` bins of an order."""
    unknown = axis.width - 1
    if unknown not in order[:count]:
        return Among(axis.term, tuple(sorted(order[:count])))
    return Among(axis.term, tuple(sorted(order[count:])), negated=True)


def _switch(term: Term, weights: Array) -> Switch:
    """A group for each category that has rows, and a last one for the rest."""
    present, absent = np.flatnonzero(weights[:-1]).tolist(), np.flatnonzero(weights[:-1] == 0).tolist()
    return Switch(term, (*((each,) for each in present), tuple(absent)))
