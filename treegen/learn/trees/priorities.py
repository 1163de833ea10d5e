"""Rewrites a tree as a list of priorities, where that is much shorter.

A rule with two conditions, `flee when hurt and near`, makes a tree repeat all later rules below each
of the two ways to miss it. A list states them once, since a miss falls through.
"""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.questions import All, Features, Switch, YesOrNo
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import recounted, settled
from treegen.learn.trees.tree import TreeNode

_LEAVES = range(5, 97)
_MOST_RULES_FOR_EACH_LEAF = 0.75
_MOST_NOISE = 0.3  # with more of the loss left than this, the rows do not come from rules
_STRAYS = 2  # noisy rows that a rule may lose


class _Rule(NamedTuple):
    questions: tuple[YesOrNo, ...]
    leaf: TreeNode


def as_priorities(splitter: Splitter, root: TreeNode, labels: Array) -> TreeNode:
    """The tree itself, unless a list has far fewer results, fewer comparisons and hardly more loss."""
    leaves, rows = root.leaves(), np.arange(len(labels))
    if leaves not in _LEAVES or _loss(splitter, root) > _MOST_NOISE * splitter.scorer.loss(root):
        return root
    rules = _Lister(splitter.bins.features, root, labels).rules(int(leaves * _MOST_RULES_FOR_EACH_LEAF))
    if not rules or sum(len(rule.questions) for rule in rules) >= leaves:
        return root
    chain = rules[-1].leaf
    for questions, leaf in reversed(rules[:-1]):
        chain, rest = root.as_leaf(), chain
        chain.question, chain.children = All(questions) if questions[1:] else questions[0], (leaf, rest)
    chain = recounted(splitter, chain, rows)
    # In noise, each further leaf of the tree is expected to have put a row right by luck.
    loss = _loss(splitter, root)
    return chain if _loss(splitter, chain) <= loss + min(leaves - len(rules), loss / 10) else root


def _loss(splitter: Splitter, root: TreeNode) -> float:
    return sum(splitter.scorer.loss(node) for node in root.walk() if not node.children)


def _bits(marks: Array) -> int:
    """A set of rows."""
    return int.from_bytes(np.packbits(marks).tobytes())


class _Lister:
    def __init__(self, features: Features, root: TreeNode, labels: Array) -> None:
        rows = np.arange(len(labels))
        self._everyone = _bits(np.ones(len(rows), np.bool_))
        self._passing: dict[YesOrNo, int] = {}
        self._paths: list[_Rule] = []
        pending = [_Rule((), root)]
        while pending:
            above, node = path = pending.pop()
            if node.question is None:
                self._paths.append(path)
                continue
            assert not isinstance(node.question, Switch | All)
            for question, child in zip((node.question, node.question.opposite()), node.children, strict=True):
                question = settled(question, features, rows)
                if question not in self._passing:
                    self._passing[question] = _bits(question.holds(features, rows))
                pending.append(_Rule((*above, question), child))
        self._of_class: dict[float, int] = {}
        for questions, leaf in self._paths:
            self._of_class[leaf.value] = self._of_class.get(leaf.value, 0) | self._caught(
                questions, self._everyone
            )
        self._labelled = {label: _bits(labels == label) for label in self._of_class}
        self._right = sum(self._labelled[label] & self._of_class[label] for label in self._of_class)
        self._strays = 0 if self._right == self._everyone else _STRAYS

    def _caught(self, questions: tuple[YesOrNo, ...], rows: int) -> int:
        for question in questions:
            rows &= self._passing[question]
        return rows

    def rules(self, most: int) -> list[_Rule]:
        """Each next rule is the one that comes nearest to finishing a class. None, if that takes too many."""
        rules: list[_Rule] = []
        left = self._everyone
        while len(rules) < most:
            offers = [self._widened(path, left) for path in self._paths if self._caught(path.questions, left)]
            rules.append(max(offers, key=lambda rule: self._merit(rule, left)))
            if not rules[-1].questions:
                return rules
            left &= ~self._caught(rules[-1].questions, left)
        return []

    def _merit(self, rule: _Rule, left: int) -> tuple[bool, float, int]:
        wanted = self._of_class[rule.leaf.value] & left
        share = self._caught(rule.questions, wanted).bit_count() / wanted.bit_count()
        return not rule.questions, round(share, 1), -len(rule.questions)

    def _widened(self, rule: _Rule, left: int) -> _Rule:
        """A path without each question that makes next to no difference to the number of errors."""
        questions, fitting = rule.questions, self._labelled[rule.leaf.value]
        gains, losses = left & fitting & ~self._right, left & ~fitting & self._right

        def is_safe(kept: tuple[YesOrNo, ...]) -> bool:
            caught = self._caught(kept, left)
            return (caught & losses).bit_count() - (caught & gains).bit_count() <= self._strays

        while safe := list(filter(is_safe, combinations(questions, len(questions) - 1) if questions else ())):
            questions = max(safe, key=lambda kept: self._caught(kept, left & fitting).bit_count())
        return _Rule(questions, rule.leaf)
