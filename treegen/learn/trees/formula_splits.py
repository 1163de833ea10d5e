"""Finds splits for a tree whose leaves are formulas, in what each node's own formulas leave unexplained."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.formulas import FormulaError, SquaredErrors, thinned
from treegen.learn.trees.splits import Split, Subset
from treegen.learn.trees.splitter import NodeScan, Splitter

_ROWS_TO_SCAN = 800
_WORK_OF_A_FIT = 40_000


class FormulaSplitter(Splitter):
    scorer: FormulaError

    def subset(self, rows: Array, depth: int = 0) -> Subset:
        self.work += _WORK_OF_A_FIT + 40 * len(rows)
        return super().subset(rows, depth)

    def scan(self, subsets: Sequence[Subset]) -> Iterator[NodeScan]:
        for subset in subsets:
            rows = thinned(subset.rows, _ROWS_TO_SCAN)
            lines = self.scorer.gradients(subset.node, rows)
            fewest = math.ceil(self.scorer.min_leaf * len(rows) / len(subset.rows))
            chooser = self.scored_by(SquaredErrors(lines, self.scorer.weights, fewest, rows, self.bins.size))
            (found,) = chooser.scan([chooser.subset(rows)])
            self.work += 4 * _WORK_OF_A_FIT + chooser.work
            yield _GradientScan(subset, found, chooser, len(subset.rows) / len(rows))


class _GradientScan(NodeScan):
    """Its splits are sharpened at once, since only this node's own scorer can do that."""

    def __init__(self, subset: Subset, found: NodeScan, chooser: Splitter, step: float) -> None:
        self.subset, self.tolerance, self._found, self._chooser = subset, found.tolerance, found, chooser
        self.gains = np.where(found.gains < 0, -1.0, found.gains * step)

    def split(self, axis: int) -> Split:
        (split,) = self._chooser.sharpen([(self._found.subset, self._found.split(axis))])
        return split._replace(gain=float(self.gains[axis]))
