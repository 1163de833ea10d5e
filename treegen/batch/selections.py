"""Sets of rows on their way down a tree.

Comparing a whole column and masking it costs a tenth as much per row as gathering some of it. So a set stays
a mask over its frame while it is dense, and gets a narrower frame once it has become sparse.
"""

from __future__ import annotations

from functools import reduce

import numpy as np

from treegen.arrays import Array
from treegen.batch.values import Frame, Value

# A narrower frame must save enough to pay for its few calls into numpy.
_ROWS_WORTH_DROPPING = 12_000
_SPARSE = 1 / 4  # below a tenth, `nonzero` changes to a method that is slower here


class Selection:
    __slots__ = ("count", "frame", "ledger", "mask", "rules")

    def __init__(
        self, frame: Frame, mask: Array, count: int, rules: Array, ledger: list[tuple[Array, Array]]
    ) -> None:
        self.frame = frame
        self.mask = mask
        self.count = count
        self.rules = rules  # the number of the rule that decided each row of the frame, or 0
        self.ledger = ledger  # the rows and the `rules` of each narrowed frame, oldest first

    @classmethod
    def everything(cls, frame: Frame, ledger: list[tuple[Array, Array]]) -> Selection:
        rules = np.zeros(frame.size, np.min_scalar_type(len(frame.brain.rules)))
        if frame.rows is not None:
            ledger.append((frame.rows, rules))
        return cls(frame, np.ones(frame.size, np.bool_), frame.size, rules, ledger)

    @property
    def rows(self) -> Array:
        """Positions in the whole frame."""
        chosen = self.mask.nonzero()[0]
        return chosen if self.frame.rows is None else self.frame.rows.take(chosen)

    def of_rows(self, rows: Array) -> Selection:
        return Selection.everything(self.frame.narrowed(rows), self.ledger)

    def compact(self) -> Selection:
        size = self.frame.size
        is_sparse = size - self.count >= _ROWS_WORTH_DROPPING and self.count < size * _SPARSE
        return self.of_rows(self.rows) if is_sparse else self

    def split(self, holds: Value) -> tuple[Selection | None, Selection | None]:
        """The rows where something holds, and the others. None stands for no rows."""
        mask = self.mask & holds
        count = int(np.count_nonzero(mask))
        if count == 0 or count == self.count:
            return (self, None) if count else (None, self)
        return (
            Selection(self.frame, mask, count, self.rules, self.ledger),
            Selection(self.frame, self.mask ^ mask, self.count - count, self.rules, self.ledger),
        )

    def decide_by(self, rule: int | Array) -> None:
        # Arithmetic has no branches to mispredict, unlike assigning through a mask.
        self.rules += self.mask.view(np.uint8) * np.asarray(rule, self.rules.dtype)

    def gathered_rules(self) -> Array:
        """Each row's rule, once the walk that began with this selection is over."""
        for rows, rules in self.ledger:
            self.rules[rows] = rules
        return self.rules


def union(selections: list[Selection | None]) -> Selection | None:
    parts = [each for each in selections if each]
    if len(parts) < 2:
        return parts[0] if parts else None
    first = parts[0]
    if any(each.frame is not first.frame for each in parts):
        return first.of_rows(np.concatenate([each.rows for each in parts]))
    mask = reduce(np.logical_or, (each.mask for each in parts))
    return Selection(first.frame, mask, sum(each.count for each in parts), first.rules, first.ledger)
