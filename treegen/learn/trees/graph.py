"""Keeps every split that has been tried on every set of rows, and the best trees that they can make.

A place is a set of rows. It has options, each a question with a place on either side. Dynamic programming
over this graph prunes optimally and picks among the options at the same time.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.questions import Question, divide
from treegen.learn.trees.scoring import TIE
from treegen.learn.trees.splits import Subset
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import TreeNode

_WORK_OF_A_DIVISION = 30_000


class Subtree(NamedTuple):
    """A tree for a place."""

    cost: float  # its loss, with the price of each split
    leaves: int
    place: Place
    question: Question | None = None
    children: tuple[Subtree, ...] = ()

    def walk(self) -> Iterator[Subtree]:
        """Level by level."""
        level = [self]
        while level:
            yield from level
            level = [child for subtree in level for child in subtree.children]

    def to_tree(self) -> TreeNode:
        nodes: dict[Place, TreeNode] = {}
        for subtree in reversed(list(self.walk())):
            node = nodes[subtree.place] = subtree.place.subset.node.as_leaf()
            node.question = subtree.question
            node.children = tuple(nodes[child.place] for child in subtree.children)
        return nodes[self.place]


class Edge(NamedTuple):
    place: Place
    question: Question
    children: tuple[Place, Place]
    price: float


@dataclass(eq=False, slots=True)
class Place:
    subset: Subset
    tag: int
    loss: float
    subtrees: list[Subtree] = field(default_factory=list)  # each larger and cheaper than the one before
    options: dict[Question, Edge | None] = field(default_factory=dict)
    uses: list[Edge] = field(default_factory=list)  # the options that lead here
    examined: bool = False


class Graph:
    def __init__(self, splitter: Splitter, price: float, fees: Array) -> None:
        """A split costs the price of a leaf, and the fee of its axis."""
        self.splitter, self._price = splitter, price
        self._limit = splitter.settings.max_leaves
        self._fees = {axis.term: float(fee) for axis, fee in zip(splitter.bins.axes, fees, strict=True)}
        # A set of rows is known by the sum of their random tags, however it was reached.
        self._tags = np.random.default_rng(0).integers(2**63, size=splitter.bins.size, dtype=np.uint64)
        self._places: dict[tuple[int, int], Place] = {}
        self._stale: dict[Place, dict[int, Edge]] = {}
        self.root = self._place(np.arange(splitter.bins.size), int(self._tags.sum()), 0)
        self.worthwhile = price  # a place that loses no more than this is not worth a split
        self.tolerance = TIE * splitter.scorer.scale(self.root.subset.node)

    def _place(self, rows: Array, tag: int, depth: int) -> Place:
        key = (tag, 0 if self.splitter.settings.max_depth is None else depth)
        if key not in self._places:
            subset = self.splitter.subset(rows, depth)
            place = self._places[key] = Place(subset, tag, self.splitter.scorer.loss(subset.node))
            place.subtrees.append(Subtree(place.loss, 1, place))
        return self._places[key]

    def offer(self, place: Place, question: Question) -> Edge | None:
        """Adds a split, unless the settings forbid it."""
        if question not in place.options:
            place.options[question] = self._option(place, question)
        return place.options[question]

    def _option(self, place: Place, question: Question) -> Edge | None:
        splitter, subset = self.splitter, place.subset
        if not splitter.can_split(subset):
            return None
        splitter.work += _WORK_OF_A_DIVISION + 6 * len(subset.rows)
        yes, no = divide(question, splitter.bins.features, subset.rows)
        if min(len(yes), len(no)) < splitter.settings.min_samples_leaf:
            return None
        tag = int(self._tags.take(yes).sum())
        children = (
            self._place(yes, tag, subset.depth + 1),
            self._place(no, (place.tag - tag) % 2**64, subset.depth + 1),
        )
        option = Edge(place, question, children, self._price + self._fees[question.term])
        for child in children:
            child.uses.append(option)
        self._stale.setdefault(place, {})[id(option)] = option
        return option

    def best(self) -> Subtree:
        """Brings the subtrees up to date, from the places with the fewest rows upwards."""
        queue = [(len(place.subset.rows), place.tag, place.subset.depth, place) for place in self._stale]
        heapq.heapify(queue)
        while queue:
            place = heapq.heappop(queue)[-1]
            if self._improve(place, list(self._stale.pop(place).values())):
                for use in place.uses:
                    if (above := use.place) not in self._stale:
                        heapq.heappush(queue, (len(above.subset.rows), above.tag, above.subset.depth, above))
                    self._stale.setdefault(above, {})[id(use)] = use
        subtrees = self.root.subtrees
        if len(subtrees) >= 4 and subtrees[-1].leaves == self._limit:
            # A new split would have to displace one of the last few.
            saved = (subtrees[-4].cost - subtrees[-1].cost) / (subtrees[-1].leaves - subtrees[-4].leaves)
            self.worthwhile = max(self._price, 0.7 * (self._price + saved))
        return subtrees[-1]

    def _improve(self, place: Place, options: list[Edge]) -> bool:
        by_size = {subtree.leaves: subtree for subtree in place.subtrees}
        limit, tolerance = self._limit or len(place.subset.rows), self.tolerance
        for _, question, (yes, no), price in options:
            for first in yes.subtrees:
                for second in no.subtrees:
                    if (leaves := first.leaves + second.leaves) > limit:
                        break
                    cost = first.cost + second.cost + price
                    if leaves not in by_size or cost < by_size[leaves].cost - tolerance:
                        by_size[leaves] = Subtree(cost, leaves, place, question, (first, second))
        subtrees: list[Subtree] = []
        for leaves in sorted(by_size):
            if not subtrees or by_size[leaves].cost < subtrees[-1].cost - tolerance:
                subtrees.append(by_size[leaves])
        old, place.subtrees = place.subtrees, subtrees if self._limit else subtrees[-1:]
        return list(map(id, old)) != list(map(id, place.subtrees))

    def forget_histograms(self, keep: Subtree) -> None:
        kept = {subtree.place for subtree in keep.walk()}
        for place in self._places.values():
            if place not in kept:
                place.subset.histogram = None
