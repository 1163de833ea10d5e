"""Sums rows up, and scores splits from the sums.

A sum has one channel for each class, or a weight and a weighted target. Sums are 64-bit integers, with
weights and targets in fixed point. So they are exact in any order, a child's can be had by subtraction, and
numpy accumulates them much faster than floats. In a batch, sums are indexed [node, channel, candidate].
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.tree import TreeNode

TIE = 1e-10  # gains this close, as a share of `Scorer.scale`, are equal


class Entry(NamedTuple):
    """What each row adds to a sum: an amount (or 1) in a channel (its own, or the same for all)."""

    channel: Array | int
    amounts: Array | None


def fixed_point(numbers: Array) -> tuple[Array, float]:
    """Integers whose sum cannot overflow, and the power of two that they were scaled by."""
    unit = math.ldexp(1.0, min(60 - math.frexp(float(np.abs(numbers).sum()))[1], 400))
    return np.rint(numbers * unit).astype(np.int64), unit


class Scorer(ABC):
    has_many_classes = False  # if so, the channels that a node lacks may be left out of its sums

    def __init__(self, weights: Array | None, channels: int, min_leaf: int) -> None:
        self.weights, self.min_leaf = weights, min_leaf
        self.channels = channels
        self.entries: list[Entry] = []
        self.amounts, self.unit = None, 1.0
        if weights is not None:
            amounts, self.unit = fixed_point(weights)
            self.amounts = np.maximum(amounts, 1)
        self._counts_apart = weights is not None and min_leaf > 1
        if self._counts_apart:
            self.entries.append(Entry(channels, None))
            self.channels += 1

    def weight(self, sums: Array) -> Array:
        return sums[:, 0]

    @abstractmethod
    def part(self, sums: Array, weight: Array, total: Array) -> Array:
        """What one branch adds to the gain of a split."""

    @abstractmethod
    def order_keys(self, sums: Array, total: Array) -> list[Array]:
        """Orders of categories, the best set of which is likely to lie at one end of one."""

    @abstractmethod
    def measure(self, rows: Array) -> tuple[TreeNode, Array]:
        """A leaf for some rows, and their sum."""

    def loss(self, leaf: TreeNode) -> float:
        """What pruning minimises."""
        return leaf.total_impurity

    @abstractmethod
    def row_losses(self, leaf: TreeNode, rows: Array) -> Array:
        """The same for each of any rows, before weighting."""

    def scale(self, node: TreeNode) -> float:
        return node.total_impurity

    def impurity(self, node: TreeNode) -> float:
        """By the criterion."""
        return node.impurity

    def too_few(self, sums: Array, weight: Array) -> Array:
        few: Array = (sums[:, -1] if self._counts_apart else weight) < self.min_leaf
        return few

    def gains(self, left: Array, total: Array) -> Array:
        """The fall in weighted impurity for each candidate first branch, or -1 where it is not allowed."""
        weight = self.weight(left)
        rest = self.weight(total) - weight
        gains = self._both_parts(left, weight, rest, total)
        other = total - left if self._counts_apart else left
        np.putmask(gains, self.too_few(left, weight) | self.too_few(other, rest), -1.0)
        return gains

    def _both_parts(self, left: Array, weight: Array, rest: Array, total: Array) -> Array:
        # For squared deviations, the second branch's part is the first's times weight / rest.
        gains = self.part(left, weight, total)
        gains *= self.weight(total) / np.maximum(rest, 1)
        return gains

    def add_histogram(self, out: Array, bins: Array, rows: Array) -> None:
        """Adds rows to out[channel, bin]. Each has a line of `bins`, of a type that can index `out`."""
        plain = None
        for channel, amounts in self.entries:
            if isinstance(channel, int):
                plain = bins.astype(np.intp).ravel() if plain is None else plain
                into, places = out[channel], plain
            else:
                shift = np.multiply(channel.take(rows), out.shape[1], dtype=bins.dtype)
                into, places = out.ravel(), (bins + shift[:, None]).astype(np.intp).ravel()
            # Quicker than bincount, which first looks through the places for their range.
            np.add.at(into, places, 1 if amounts is None else amounts.take(rows).repeat(bins.shape[1]))

    def each_row(self, rows: Array) -> Array:
        """Sums of single rows: rows[line, position] gives [line, channel, position]."""
        sums = np.zeros((len(rows), self.channels, rows.shape[1]), np.int64)
        for channel, amounts in self.entries:
            if isinstance(channel, int):
                sums[:, channel] = 1 if amounts is None else amounts.take(rows)
            else:
                marks = channel.take(rows)[:, None] == np.arange(self.channels, dtype=channel.dtype)[:, None]
                sums += marks if amounts is None else marks * amounts.take(rows)[:, None]
        return sums

    def weighted(self, losses: Array, rows: Array) -> Array:
        return losses if self.weights is None else losses * self.weights.take(rows)
