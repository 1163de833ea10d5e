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

from treegen.learn.trees.problem import Array
from treegen.learn.trees.questions import Question, divide
from treegen.learn.trees.scoring import TIE
from treegen.learn.trees.splits import Bud
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import Node

_WORK_OF_A_DIVISION = 30_000


class Plan(NamedTuple):
    """A tree for a place."""

    cost: float  # its loss, with the price of each split
    leaves: int
    place: Place
    question: Question | None = None
    children: tuple[Plan, ...] = ()

    def walk(self) -> Iterator[Plan]:
        """Level by level."""
        level = [self]
        while level:
            yield from level
            level = [child for plan in level for child in plan.children]

    def to_tree(self) -> Node:
        nodes: dict[Place, Node] = {}
        for plan in reversed(list(self.walk())):
            node = nodes[plan.place] = plan.place.bud.node.as_leaf()
            node.question, node.children = plan.question, tuple(nodes[child.place] for child in plan.children)
        return nodes[self.place]


class Option(NamedTuple):
    place: Place
    question: Question
    children: tuple[Place, Place]
    price: float


@dataclass(eq=False, slots=True)
class Place:
    bud: Bud
    tag: int
    loss: float
    plans: list[Plan] = field(default_factory=list)  # each larger and cheaper than the one before
    options: dict[Question, Option | None] = field(default_factory=dict)
    uses: list[Option] = field(default_factory=list)  # the options that lead here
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
        self._stale: dict[Place, dict[int, Option]] = {}
        self.root = self._place(np.arange(splitter.bins.size), int(self._tags.sum()), 0)
        self.worthwhile = price  # a place that loses no more than this is not worth a split
        self.tolerance = TIE * splitter.scorer.scale(self.root.bud.node)

    def _place(self, rows: Array, tag: int, depth: int) -> Place:
        key = (tag, 0 if self.splitter.settings.max_depth is None else depth)
        if key not in self._places:
            bud = self.splitter.bud(rows, depth)
            place = self._places[key] = Place(bud, tag, self.splitter.scorer.loss(bud.node))
            place.plans.append(Plan(place.loss, 1, place))
        return self._places[key]

    def offer(self, place: Place, question: Question) -> Option | None:
        """Adds a split, unless the settings forbid it."""
        if question not in place.options:
            place.options[question] = self._option(place, question)
        return place.options[question]

    def _option(self, place: Place, question: Question) -> Option | None:
        splitter, bud = self.splitter, place.bud
        if not splitter.can_split(bud):
            return None
        splitter.work += _WORK_OF_A_DIVISION + 6 * len(bud.rows)
        yes, no = divide(question, splitter.bins.features, bud.rows)
        if min(len(yes), len(no)) < splitter.settings.min_samples_leaf:
            return None
        tag = int(self._tags.take(yes).sum())
        children = (
            self._place(yes, tag, bud.depth + 1),
            self._place(no, (place.tag - tag) % 2**64, bud.depth + 1),
        )
        option = Option(place, question, children, self._price + self._fees[question.term])
        for child in children:
            child.uses.append(option)
        self._stale.setdefault(place, {})[id(option)] = option
        return option

    def best(self) -> Plan:
        """Brings the plans up to date, from the places with the fewest rows upwards."""
        queue = [(len(place.bud.rows), place.tag, place.bud.depth, place) for place in self._stale]
        heapq.heapify(queue)
        while queue:
            place = heapq.heappop(queue)[-1]
            if self._improve(place, list(self._stale.pop(place).values())):
                for use in place.uses:
                    if (above := use.place) not in self._stale:
                        heapq.heappush(queue, (len(above.bud.rows), above.tag, above.bud.depth, above))
                    self._stale.setdefault(above, {})[id(use)] = use
        plans = self.root.plans
        if len(plans) >= 4 and plans[-1].leaves == self._limit:
            # A new split would have to displace one of the last few.
            saved = (plans[-4].cost - plans[-1].cost) / (plans[-1].leaves - plans[-4].leaves)
            self.worthwhile = max(self._price, 0.7 * (self._price + saved))
        return plans[-1]

    def _improve(self, place: Place, options: list[Option]) -> bool:
        by_size = {plan.leaves: plan for plan in place.plans}
        limit, tolerance = self._limit or len(place.bud.rows), self.tolerance
        for _, question, (yes, no), price in options:
            for first in yes.plans:
                for second in no.plans:
                    if (leaves := first.leaves + second.leaves) > limit:
                        break
                    cost = first.cost + second.cost + price
                    if leaves not in by_size or cost < by_size[leaves].cost - tolerance:
                        by_size[leaves] = Plan(cost, leaves, place, question, (first, second))
        plans: list[Plan] = []
        for leaves in sorted(by_size):
            if not plans or by_size[leaves].cost < plans[-1].cost - tolerance:
                plans.append(by_size[leaves])
        old, place.plans = place.plans, plans if self._limit else plans[-1:]
        return list(map(id, old)) != list(map(id, place.plans))

    def forget_histograms(self, keep: Plan) -> None:
        kept = {plan.place for plan in keep.walk()}
        for place in self._places.values():
            if place not in kept:
                place.bud.histogram = None
