"""Sets of rows on their way down a tree.

Comparing a whole column and masking it costs a tenth as much per row as gathering some of it. So a set stays
a mask over its window while it is dense, and gets a narrower window once it has become sparse.
"""

from __future__ import annotations

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from treegen import core
from treegen.arrays import Array

Value = Any  # an array with an entry for each of the rows, or one numpy scalar that stands for them all

# A narrower window must save enough to pay for its few calls into numpy.
_ROWS_WORTH_DROPPING = 12_000
_SPARSE = 1 / 4  # below a tenth, `nonzero` changes to a method that is slower here


class Window:
    """The rows over which expressions are worked out."""

    def __init__(self, size: int, rows: Array | None = None) -> None:
        self.size = size
        self.rows = rows  # positions among all the rows, or None for all of them
        self.given: dict[core.Slot, Value] = {}  # its share of the inputs and params that were read

    def own(self, value: Value) -> Value:
        """This window's share of a value of all the rows."""
        if self.rows is None or value.ndim == 0:
            return value
        # `take` is the quicker, but it would first copy the whole of a strided column.
        return value.take(self.rows, axis=0) if value.flags.c_contiguous else value[self.rows]


class Selection(NamedTuple):
    window: Window
    mask: Array
    size: int

    @classmethod
    def of(cls, size: int, rows: Array | None = None) -> Selection:
        return cls(Window(size, rows), np.ones(size, np.bool_), size)

    @property
    def rows(self) -> Array:
        """Positions among all the rows."""
        chosen = self.mask.nonzero()[0]
        return chosen if self.window.rows is None else self.window.rows.take(chosen)

    def picked(self, value: Value) -> Value:
        """These rows' share of a value of the window."""
        return value[self.mask] if value.ndim and self.size < self.window.size else value

    def compact(self) -> Selection:
        room = self.window.size
        is_sparse = room - self.size >= _ROWS_WORTH_DROPPING and self.size < room * _SPARSE
        return Selection.of(self.size, self.rows) if is_sparse else self

    def split(self, holds: Value) -> tuple[Selection | None, Selection | None]:
        """The rows where something holds, and the others. None stands for no rows."""
        mask = self.mask & holds
        size = int(np.count_nonzero(mask))
        if size == 0 or size == self.size:
            return (self, None) if size else (None, self)
        return Selection(self.window, mask, size), Selection(self.window, self.mask ^ mask, self.size - size)


def union(selections: list[Selection | None]) -> Selection | None:
    parts = [each for each in selections if each]
    if len(parts) < 2:
        return parts[0] if parts else None
    window, size = parts[0].window, sum(each.size for each in parts)
    if any(each.window is not window for each in parts):
        return Selection.of(size, np.concatenate([each.rows for each in parts]))
    return Selection(window, reduce(np.logical_or, (each.mask for each in parts)), size)
