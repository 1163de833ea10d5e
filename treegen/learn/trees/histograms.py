"""Sums a node's rows into a histogram, which is where most of the time goes on a long table."""

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.binning import Bins
from treegen.learn.trees.scoring import Scorer

_LONG_TABLE = 50_000


def summed(bins: Bins, scorer: Scorer, rows: Array) -> Array:
    """[channel, bin]"""
    histogram = np.zeros((scorer.channels, bins.width), np.int64)
    starts = bins.starts.astype(np.uint16 if histogram.size < 2**16 else np.uint32)
    # Long pieces pass the interpreter's lock between threads less often, and short ones reuse memory.
    step = (2**18 if bins.size > _LONG_TABLE else 2**15) // len(bins.axes) + 1
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        scorer.add_histogram(histogram, bins.codes.take(some, axis=0) + starts, some)
    return histogram


def summed_for_classes(bins: Bins, scorer: Scorer, rows: Array, classes: Array) -> Array:
    """The same with a channel for each of some classes, which include those of all the rows."""
    [(labels, amounts)] = scorer.entries
    line = np.empty(scorer.channels, np.intp)
    line[classes] = np.arange(len(classes)) * bins.width
    places = bins.codes[rows] + bins.starts + line[np.take(labels, rows), None]
    histogram = np.zeros(len(classes) * bins.width, np.int64)
    np.add.at(histogram, places.ravel(), 1 if amounts is None else amounts.take(rows).repeat(len(bins.axes)))
    return histogram.reshape(len(classes), -1)
