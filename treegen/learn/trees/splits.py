"""A node while it grows, and the splits that are found for it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from treegen.arrays import Array
from treegen.ir.numbers import to_float32
from treegen.learn.trees.questions import Cut, Features, Question, Term
from treegen.learn.trees.tree import TreeNode


class Window(NamedTuple):
    """The two coarse bins beside a cut, whose rows are still to be looked at one by one."""

    first: int
    last: int
    before: Array  # the sum of the rows that take the first branch wherever the cut falls


class Split(NamedTuple):
    gain: float
    axis: int
    question: Question  # with a window, its threshold is not yet known
    weights: Array | tuple[int, int]  # of the branches
    window: Window | None = None


@dataclass(eq=False, slots=True)
class Subset:
    """The rows at one node, with their sums and their best split."""

    node: TreeNode
    total: Array
    rows: Array
    depth: int
    barred: tuple[int, ...] = ()  # axes whose split has more branches than the tree has room for
    histogram: Array | None = None
    split: Split | None = None
    children: list[Subset] = field(default_factory=list)


def cut_between(features: Features, term: Term, low: float, high: float, or_unknown: bool) -> Cut:
    """Halfway between two neighbouring values, or on the lower where no number of their type lies between."""
    if low == -math.inf:
        return Cut(term, "<", high if high < math.inf else 0.0, or_unknown)
    middle = to_float32((low + high) / 2) if term.is_float(features) else (low + high) // 2
    return Cut(term, "<=", middle if middle < high else low, or_unknown)
