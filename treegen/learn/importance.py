"""Which inputs a brain's conditions tell recorded outcomes apart by.

Each condition is credited with the impurity (Gini, or squared error) that it removes from the rows that
it is asked of, and the inputs that it reads share the credit equally. It takes one walk of the rules, so it
serves hand-written brains and timelines as it does learned trees.
"""

import numpy as np

from treegen import ir
from treegen.arrays import Array


class Importance:
    """Pass `visit` to the interpreter, then read `shares()`."""

    def __init__(self, brain: ir.Brain, recorded: Array, weights: Array, are_numbers: bool) -> None:
        """`recorded` holds label positions from 0, or numbers. A row of weight 0 does not count."""
        self._brain, self._are_numbers = brain, are_numbers
        self._weights = weights
        if are_numbers:
            self._weighted = (recorded - np.average(recorded, weights=weights)) * weights
        else:
            self._recorded, self._label_count = recorded, int(recorded.max()) + 1
        # By statement and part: the rows' weight, then each label's weight or the sum of the numbers.
        self._totals: dict[tuple[int, int], Array] = {}

    def visit(self, statement: ir.Statement, part: int, rows: Array) -> None:
        if not isinstance(statement, ir.If | ir.Match):
            return
        weights = self._weights[rows]
        if self._are_numbers:
            sums = self._weighted[rows].sum()
        else:
            sums = np.bincount(self._recorded[rows], weights, self._label_count)
        key = id(statement), part
        self._totals[key] = self._totals.get(key, 0) + np.append(weights.sum(), sums)

    def shares(self) -> dict[str, float]:
        """Each input's share, largest first. They add up to 1, unless no condition separates anything."""
        credit = {each.name: 0.0 for each in self._brain.inputs}
        for statement in self._brain.statements:
            asked = self._totals.get((id(statement), -1))
            if asked is None or not isinstance(statement, ir.If | ir.Match):
                continue
            for part, branch in enumerate(statement.branches):
                entered = self._totals.get((id(statement), part))
                if entered is None or branch.condition is None:
                    continue
                reads = self._brain.read_by([branch.condition])
                names = [read.name for read in reads if isinstance(read, ir.Ref) and read.name in credit]
                for name in names:
                    credit[name] += _gain(entered, asked - entered) / len(names)
                asked = asked - entered
        total = sum(credit.values()) or 1.0
        return {name: credit[name] / total for name in sorted(credit, key=lambda name: -credit[name])}


def _gain(first: Array, second: Array) -> float:
    """The fall in squared error, of which Gini is the case of one indicator for each label."""
    weight = first[0] + second[0]
    if min(first[0], second[0]) <= weight * 1e-12:
        return 0.0
    gaps = first[1:] / first[0] - second[1:] / second[0]
    return float(first[0] * second[0] / weight * (gaps @ gaps))
