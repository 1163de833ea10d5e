"""Replaces each value by the number of its bin, so that a node's rows can be summed into a histogram.

A coarse bin only tells the split search where to look: the threshold itself comes from the values.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.questions import Features, Same, Term
from treegen.learn.trees.threads import in_parallel

_BINS = 32
_SAMPLE = 768
_BLOCK = 32768  # rows coded at a time, so that the columns of a row-major matrix are read from the cache
_CELLS = 2**16


class Axis(NamedTuple):
    """One way to look at a term. The last of its bins is for unknowns.

    whole:      a bin for each integer from `edges[0]` up
    cuts:       bins between given edges, which are the only thresholds allowed
    coarse:     bins of about equally many rows
    same:       whether two features are equal
    categories: a bin for each
    """

    term: Term
    kind: Literal["whole", "cuts", "coarse", "same", "categories"]
    width: int
    code: Callable[[slice], Array]
    edges: Sequence[float] = ()
    is_fine: bool = False  # whether it has many more values than bins


class Bins:
    """All axes' bins are numbered in one run, so a histogram is one flat line for each channel."""

    def __init__(self, features: Features, size: int, axes: Sequence[Axis]) -> None:
        self.features, self.size, self.axes = features, size, axes
        self.widths = np.array([axis.width for axis in axes], np.intp)
        self.starts = self.widths.cumsum() - self.widths
        self.width = int(self.widths.sum())
        code_type = np.min_scalar_type(self.widths.max(initial=1) - 1)
        self.codes = np.empty((size, len(axes)), code_type)
        self.columns = np.empty((len(axes), size), code_type)  # the same, an axis to a line
        blocks = [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]
        self.has_unknown = np.any(in_parallel(self._code, blocks, self.codes.size), axis=0)

    def _code(self, rows: slice) -> Array:
        block = self.columns[:, rows]
        with np.errstate(over="ignore", invalid="ignore"):
            for line, axis in zip(block, self.axes, strict=True):
                line[:] = axis.code(rows)
        self.codes[rows] = block.T
        unknown: Array = block.max(axis=1) == self.widths - 1
        return unknown


def feature_axes(features: Features, cuts: Mapping[int, Sequence[float]] | None) -> list[Axis]:
    axes = []
    for position, column in enumerate(features):
        if column.kind == "category":
            axes.append(_categories(features, Term(position)))
        elif cuts and position in cuts and column.kind != "bool":
            axes.append(cuts_axis(features, Term(position), cuts[position]))
        else:
            axes.append(number_axis(features, Term(position)))
    return axes


def same_axis(features: Features, term: Term) -> Axis:
    return Axis(term, "same", 3, lambda rows: Same(term, negated=True).holds(features, rows))


def number_axis(features: Features, term: Term) -> Axis:
    size = len(features[term.feature].values)
    sample = np.sort(term.values(features, slice(0, size, -(-size // _SAMPLE) | 1)).astype(np.float32))
    sample = sample[: sample.searchsorted(np.float32("inf"))]
    if not term.is_float(features) and len(sample) and sample[-1] - sample[0] < _BINS:
        values = term.values(features, slice(None))
        low, high = int(np.fmin.reduce(values)), int(np.fmax.reduce(values))
        if high - low < 2 * _BINS:
            return _whole(features, term, low, high - low + 2)
    return _coarse(features, term, sample)


def _categories(features: Features, term: Term) -> Axis:
    column = features[term.feature]
    width = len(column.categories) + 1
    table = np.arange(width, dtype=np.min_scalar_type(width))  # -1 takes the last
    return Axis(term, "categories", width, lambda rows: table.take(column.values[rows]))


def _whole(features: Features, term: Term, low: int, width: int) -> Axis:
    def code(rows: slice) -> Array:
        offsets: Array = np.fmin(np.subtract(term.values(features, rows), low, dtype=np.float64), width - 1)
        return offsets

    return Axis(term, "whole", width, code, range(low, low + width))


def cuts_axis(features: Features, term: Term, cuts: Sequence[float]) -> Axis:
    edges = np.unique(np.array(cuts, np.float32) if term.is_float(features) else np.ceil(cuts))
    edges = edges[np.isfinite(edges)]
    ends = np.concatenate([edges, [np.nan]])  # which sorts last, and so gives unknowns their own bin

    def code(rows: slice) -> Array:
        return ends.searchsorted(term.values(features, rows), side="right")

    return Axis(term, "cuts", len(edges) + 2, code, edges.tolist())


def _coarse(features: Features, term: Term, sample: Array) -> Axis:
    """The top 16 bits of a value's distance from the median index a table, as a binary search is slow.

    That distance falls as the value rises, is never -0.0, and has 128 cells to each power of two.
    """
    median = sample[len(sample) // 2] if len(sample) and sample[len(sample) // 2] > -np.inf else 0
    centre = np.float32(median) + np.float32(0)

    def cells(values: Array) -> Array:
        found: Array = np.subtract(centre, values, dtype=np.float32).view(np.uint32)
        found >>= 16
        return found

    half = _CELLS // 2
    with np.errstate(over="ignore"):
        sampled = cells(sample).astype(np.intp)
    edges = _edges(np.where(sampled < half, half - 1 - sampled, sampled))
    # In the table, the cells below the median come first and in reverse.
    below, above = np.minimum(edges, half), np.maximum(edges, half)
    numbers = np.arange(len(edges) - 1, dtype=np.uint8)
    counts = np.concatenate([(below[1:] - below[:-1])[::-1], above[1:] - above[:-1]])
    table = np.concatenate([numbers[::-1], numbers]).repeat(counts)
    table[0x7FC0:half] = table[0xFFC0:] = len(edges) - 1  # NaN, of either sign
    is_fine = np.count_nonzero(sample[1:] != sample[:-1]) > _BINS

    def code(rows: slice) -> Array:
        return table.take(cells(term.values(features, rows)))

    return Axis(term, "coarse", len(edges), code, is_fine=bool(is_fine))


def _edges(ranks: Array) -> Array:
    """The first cell of each bin, and the end of the last. Values that the sample missed get bins too."""
    # A common value counts for little more than a bin, which leaves the other bins to the rest.
    for _ in range(2):
        most = len(ranks) // _BINS + 1
        ranks = np.concatenate([ranks[:most], ranks[most:][ranks[most:] != ranks[:-most]]])
    inner = ranks[1:][ranks[1:] != ranks[:-1]]
    if len(inner) >= _BINS:
        inner = ranks[np.arange(1, _BINS) * len(ranks) // _BINS]
    return np.array(sorted({0, *ranks[:1].tolist(), *inner.tolist(), *(ranks[-1:] + 1).tolist(), _CELLS}))
