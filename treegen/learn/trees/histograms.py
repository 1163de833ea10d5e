"""Sums a node's rows into a histogram, which is where most of the time goes on a long table."""

from collections.abc import Iterator

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Bins
from treegen.learn.trees.scoring import Scorer

_LONG_TABLE = 50_000
_MOST_JOINT_CELLS = 2**17  # which still fit in the cache


def summed(bins: Bins, scorer: Scorer, rows: Array) -> Array:
    """[channel, bin]"""
    side = bins.widest
    cells = scorer.channels * bins.codes.shape[1] // 2 * side * side
    if cells <= _MOST_JOINT_CELLS and len(rows) * len(bins.axes) > 3 * cells and side < 256:
        return _two_axes_at_a_time(bins, scorer, rows)
    histogram = np.zeros((scorer.channels, bins.width), np.int64)
    starts = bins.starts.astype(_index_type(histogram))
    for codes, some in _pieces(bins, rows):
        scorer.add_histogram(histogram, codes[:, : len(starts)] + starts, some)
    return histogram


def summed_for_classes(bins: Bins, scorer: Scorer, rows: Array, classes: Array) -> Array:
    """The same with a channel for each of some classes, which include those of all the rows."""
    [(labels, amounts)] = scorer.entries
    line = np.empty(scorer.channels, np.intp)
    line[classes] = np.arange(len(classes)) * bins.width
    places = bins.codes[rows, : len(bins.axes)] + bins.starts + line[np.take(labels, rows), None]
    histogram = np.zeros(len(classes) * bins.width, np.int64)
    np.add.at(histogram, places.ravel(), 1 if amounts is None else amounts.take(rows).repeat(len(bins.axes)))
    return histogram.reshape(len(classes), -1)


def _two_axes_at_a_time(bins: Bins, scorer: Scorer, rows: Array) -> Array:
    """Half as many additions, into a square for each two axes. Its two margins are their histograms."""
    side, pairs = bins.widest, bins.codes.shape[1] // 2
    squares = np.zeros((scorer.channels, pairs * side * side), np.int64)
    starts = np.arange(0, squares.shape[1], side * side, dtype=_index_type(squares))
    for codes, some in _pieces(bins, rows):
        both = codes.view("<u2")  # first + 256 * second, which becomes first + side * second
        both -= (both >> 8) * (256 - side)
        scorer.add_histogram(squares, both + starts, some)
    squares = squares.reshape(-1, pairs, side, side)
    margins = np.stack([np.einsum("cpsf->cpf", squares), np.einsum("cpsf->cps", squares)], axis=2)
    is_a_bin = np.arange(side) < bins.widths[:, None]
    return margins.reshape(scorer.channels, -1).take(np.flatnonzero(is_a_bin), axis=1)


def _index_type(histogram: Array) -> type[np.uint16 | np.uint32]:
    return np.uint16 if histogram.size < 2**16 else np.uint32


def _pieces(bins: Bins, rows: Array) -> Iterator[tuple[Array, Array]]:
    """Long pieces pass the interpreter's lock between threads less often, and short ones reuse memory."""
    step = (2**18 if bins.size > _LONG_TABLE else 2**15) // len(bins.axes) + 1
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        yield bins.codes.take(some, axis=0), some
