"""Rewrites a tree as a list of priorities, where that is much shorter.

A rule with two conditions, `flee when hurt and near`, makes a tree repeat all later rules below each
of the two ways to miss it. A list states them once, since a miss falls through.
"""

from collections import defaultdict
from itertools import accumulate
from operator import and_
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.questions import All, Features, Switch, YesOrNo
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import refitted, settled
from treegen.learn.trees.tree import TreeNode

_LEAVES = range(5, 97)
_MOST_RULES_FOR_EACH_LEAF = 0.75
_MOST_NOISE = 0.3  # with more of the loss left than this, the rows do not come from rules
_RULES_TO_JUDGE_BY = 3
_PATHS_TO_WIDEN = 16
_STRAYS = 2  # noisy rows that a rule may lose


class _Rule(NamedTuple):
    questions: tuple[YesOrNo, ...]
    leaf: TreeNode


def as_priorities(splitter: Splitter, root: TreeNode, labels: Array) -> TreeNode:
    """The tree itself, unless a list has far fewer results, fewer comparisons and hardly more loss."""
    leaves, rows = root.leaves(), np.arange(len(labels))
    if leaves not in _LEAVES or _loss(splitter, root) > _MOST_NOISE * splitter.scorer.loss(root):
        return root
    rules = _Lister(splitter.bins.features, root, labels).rules(leaves)
    if not rules:
        return root
    chain = rules[-1].leaf
    for questions, leaf in reversed(rules[:-1]):
        chain, rest = root.as_leaf(), chain
        chain.question, chain.children = All(questions) if questions[1:] else questions[0], (leaf, rest)
    chain = refitted(splitter, chain, rows)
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
        self._of_class: dict[float, int] = defaultdict(int)
        for questions, leaf in self._paths:
            self._of_class[leaf.value] |= self._caught(questions, self._everyone)
        self._labelled = {label: _bits(labels == label) for label in self._of_class}
        self._right = sum(self._labelled[label] & self._of_class[label] for label in self._of_class)
        self._strays = 0 if self._right == self._everyone else _STRAYS

    def _caught(self, questions: tuple[YesOrNo, ...], rows: int) -> int:
        for question in questions:
            rows &= self._passing[question]
        return rows

    def rules(self, leaves: int) -> list[_Rule]:
        """Each next rule is the one that comes nearest to finishing a class. None, if the list grows long."""
        rules: list[_Rule] = []
        left, paths, comparisons = self._everyone, self._paths, 0
        while len(rules) < int(leaves * _MOST_RULES_FOR_EACH_LEAF):
            paths = [path for path in paths if self._caught(path.questions, left)]
            paths.sort(key=lambda path: -self._caught(path.questions, left).bit_count())
            widened = (self._widened(path, left) for path in paths[:_PATHS_TO_WIDEN])
            rules.append(max(widened, key=lambda rule: self._merit(rule, left)))
            if not rules[-1].questions:
                return rules
            comparisons += len(rules[-1].questions)
            # A list that is this wordy at its start will not end up shorter than the tree.
            if comparisons >= leaves or (
                len(rules) >= _RULES_TO_JUDGE_BY and comparisons > 2 * (leaves - len(paths)) + 8
            ):
                break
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

        while questions:
            sets = [self._passing[each] for each in questions]
            before = accumulate(sets, and_, initial=left)
            after = list(accumulate(reversed(sets), and_, initial=left))[-2::-1]
            safe = [
                ((caught & fitting).bit_count(), at)
                for at, caught in enumerate(map(and_, before, after))
                if (caught & losses).bit_count() - (caught & gains).bit_count() <= self._strays
            ]
            if not safe:
                break
            at = max(safe)[1]
            questions = questions[:at] + questions[at + 1 :]
        return _Rule(questions, rule.leaf)
