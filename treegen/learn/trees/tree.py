"""A fitted tree, and what it predicts. Nothing here recurses, since a tree may be thousands deep."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.questions import Features, Formula, Question, divide, features_in
from treegen.tables.table import Column

_RAREST_CHOICE = 0.05


@dataclass(eq=False, slots=True)
class TreeNode:
    count: int  # of the training rows that reach it
    weight: float
    value: float  # a class's position, or the mean as a 32-bit float
    shares: Array  # of each class or label bin; empty for other numeric targets
    impurity: float  # Gini, or variance where there are no shares, for each unit of weight
    spread: float = 0.0  # the standard deviation of a numeric target
    question: Question | None = None
    children: tuple[TreeNode, ...] = ()
    formulas: tuple[Formula, ...] = ()  # in place of `value`, one for each numeric target
    explained: float = 0.0  # the impurity that they remove, in all
    arguments: dict[tuple[int, int], Formula] | None = None  # by class and argument

    @property
    def total_impurity(self) -> float:
        return self.weight * self.impurity

    def walk(self) -> Iterator[TreeNode]:
        """This node and those below it, parents first and left to right."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    def route(self, features: Features, rows: Array) -> Iterator[tuple[TreeNode, Array]]:
        """The same, with the rows that reach each. A node may be changed before the walk goes below it."""
        pending = [(self, rows)]
        while pending:
            node, rows = pending.pop()
            yield node, rows
            if node.question is not None:
                pending += zip(node.children[::-1], divide(node.question, features, rows)[::-1], strict=True)

    def leaves(self) -> int:
        return sum(not node.children for node in self.walk())

    def sizes(self) -> dict[TreeNode, int]:
        """The number of leaves at or below each node."""
        sizes: dict[TreeNode, int] = {}
        for node in reversed(list(self.walk())):
            sizes[node] = sum(sizes[child] for child in node.children) or 1
        return sizes

    def as_leaf(self) -> TreeNode:
        leaf = TreeNode(self.count, self.weight, self.value, self.shares, self.impurity, self.spread)
        leaf.formulas = self.formulas
        return leaf

    def make_leaf(self) -> None:
        self.question, self.children = None, ()


@dataclass(frozen=True)
class FittedTree:
    """Its methods take columns of the same order, kinds and categories as those that it was fitted on."""

    root: TreeNode
    features: tuple[Column, ...]  # without their values
    classes: tuple[str, ...]
    mixed_leaves: bool = False

    @property
    def leaves(self) -> list[TreeNode]:
        return [node for node in self.root.walk() if not node.children]

    def __reduce__(self) -> tuple[Callable[..., FittedTree], tuple[object, ...]]:
        """Pickles a flat list of nodes, for the way back from another process."""
        nodes = [(replace(node, children=()), len(node.children)) for node in self.root.walk()]
        return _relinked, (nodes, self.features, self.classes, self.mixed_leaves)

    def choices(self, leaf: TreeNode) -> list[int]:
        """The classes that a leaf may give, the commonest first."""
        common = np.flatnonzero(leaf.shares >= _RAREST_CHOICE).tolist() if self.mixed_leaves else []
        return sorted(common, key=lambda label: -leaf.shares[label]) if common[1:] else [int(leaf.value)]

    @property
    def never_decided(self) -> list[str]:
        decided = {label for leaf in self.leaves for label in self.choices(leaf)}
        return [name for label, name in enumerate(self.classes) if label not in decided]

    def predict(self, features: Features, size: int) -> Array:
        """Positions in `classes`, or 32-bit floats."""
        results = np.empty(size, np.intp if self.classes else np.float32)
        for leaf, rows in self._reached(features, size):
            is_computed = leaf.formulas and not self.classes
            results[rows] = leaf.formulas[0].values(features, rows) if is_computed else leaf.value
        return results

    def predict_argument(self, argument: int, features: Features, size: int) -> Array:
        """NaN where the likeliest action has no such argument, or it was not learned."""
        results = np.full(size, np.nan)
        for leaf, rows in self._reached(features, size):
            if formula := (leaf.arguments or {}).get((int(leaf.value), argument)):
                results[rows] = formula.values(features, rows)
        return results

    @property
    def features_used(self) -> set[int]:
        asked = {at for node in self.root.walk() if node.question for at in features_in(node.question)}
        formulas = [(*leaf.formulas, *(leaf.arguments or {}).values()) for leaf in self.leaves]
        return asked | {at for some in formulas for formula in some for at, _ in formula.terms}

    def _reached(self, features: Features, size: int) -> Iterator[tuple[TreeNode, Array]]:
        return (each for each in self.root.route(features, np.arange(size)) if not each[0].children)

    def importances(self) -> Array:
        """Each feature's share of the impurity that the tree removes. Those in one question share alike."""
        removed = np.zeros(len(self.features))
        for node in self.root.walk():
            if node.question is not None:
                gain = node.total_impurity - sum(child.total_impurity for child in node.children)
                used = features_in(node.question)
                removed[used] += max(gain, 0.0) / len(used)
            elif used := [at for formula in node.formulas for at, _ in formula.terms]:
                np.add.at(removed, used, node.explained / len(used))
        return removed / (removed.sum() or 1.0)


def _relinked(nodes: list[tuple[TreeNode, int]], *rest: Any) -> FittedTree:
    done: list[TreeNode] = []
    for node, children in reversed(nodes):
        node.children = tuple(done.pop() for _ in range(children))
        done.append(node)
    return FittedTree(done.pop(), *rest)


class Candidate(NamedTuple):
    question: Question  # the best on its feature or pair of features
    impurity: float  # after the split, by the criterion (bits for entropy and gain ratio)
    score: float  # the fall in impurity, or the gain ratio


class SplitTrace(NamedTuple):
    """How the candidates scored at one split of the fitted tree."""

    path: tuple[tuple[Question, int], ...]  # each question above the node, with the branch taken
    rows: int
    impurity: float
    candidates: tuple[Candidate, ...]  # in the order of the features
    chosen: Question


Trace: TypeAlias = Callable[[SplitTrace], None]
