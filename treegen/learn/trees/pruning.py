"""Cuts a grown tree back."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.scoring import TIE, Scorer
from treegen.learn.trees.tree import FittedTree, TreeNode

_CONFIDENCE = 0.25
_NORMAL_QUANTILE = 0.6744897501960817  # with that much above it


def prune_pessimistically(root: TreeNode) -> None:
    """C4.5's pruning: a subtree goes unless an upper bound on its errors beats the bound for a leaf."""
    errors: dict[TreeNode, float] = {}
    for node in reversed(list(root.walk())):
        errors[node] = _most_errors(node.count, node.count * (1 - float(node.shares.max())))
        if node.children:
            below = sum(errors[child] for child in node.children)
            if errors[node] <= below + 0.1:
                node.make_leaf()
            else:
                errors[node] = below


def _most_errors(rows: int, errors: float) -> float:
    """The upper confidence limit of a binomial: exact for no errors, and Wilson's from one error up."""
    if not rows:
        return 0.0
    if errors < 1:
        with_none: float = rows * (1 - _CONFIDENCE ** (1 / rows))
        return with_none + errors * (_most_errors(rows, 1) - with_none)
    if errors + 0.5 >= rows:
        return rows
    rate, z = (errors + 0.5) / rows, _NORMAL_QUANTILE
    margin = z * math.sqrt(rate * (1 - rate) / rows + (z / rows / 2) ** 2)
    return rows * (rate + z * z / rows / 2 + margin) / (1 + z * z / rows)


def leaves_by_alpha(root: TreeNode, scorer: Scorer, alphas: Array) -> Array:
    """Cost-complexity pruning at each alpha for a leaf: [node, alpha] says if it is then a leaf.

    The nodes are in the order of `walk`.
    """
    nodes = list(root.walk())
    line = {node: at for at, node in enumerate(nodes)}
    costs = np.array([scorer.loss(node) for node in nodes])[:, None] + alphas
    stops = np.ones(costs.shape, np.bool_)
    inner = [(line[node], [line[child] for child in node.children]) for node in nodes if node.children]
    for at, children in reversed(inner):
        split = sum(costs[child] for child in children)
        stops[at] = costs[at] <= split + TIE * scorer.scale(nodes[at])
        costs[at] = np.minimum(costs[at], split)
    reached = np.ones_like(stops)
    for at, children in inner:
        reached[children] = reached[at] > stops[at]
    return reached & stops


def prune_at_alpha(root: TreeNode, scorer: Scorer, alpha: float) -> None:
    is_leaf = leaves_by_alpha(root, scorer, np.array([alpha]))[:, 0]
    for node, stops in zip(list(root.walk()), is_leaf.tolist(), strict=True):
        if stops:
            node.make_leaf()


def cut_back(tree: FittedTree, leaves: int) -> FittedTree:
    """A copy with at most so many leaves. Splits that pay best, alone or with those below them, stay."""
    sizes, left = tree.root.sizes(), dict[TreeNode, float]()
    for node in sizes:  # children come first
        left[node] = sum(left[child] for child in node.children) if node.children else node.total_impurity

    @cache
    def worth(node: TreeNode) -> float:
        alone = node.total_impurity - sum(child.total_impurity for child in node.children)
        return max(alone, (node.total_impurity - left[node]) / (sizes[node] - 1))

    root = tree.root.as_leaf()
    copies, room = {tree.root: root}, leaves - 1
    while fitting := [node for node in copies if 0 < len(node.children) <= room + 1]:
        node = max(fitting, key=worth)
        copy = copies.pop(node)
        copy.question, copy.children = node.question, tuple(child.as_leaf() for child in node.children)
        copies.update(zip(node.children, copy.children, strict=True))
        room -= len(node.children) - 1
    return replace(tree, root=root)
