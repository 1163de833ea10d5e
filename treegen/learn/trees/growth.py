"""Greedy growth, best split first. The algorithms differ only in the splitter and in what prunes the tree.

These rules fix `cart`'s tree in a table of up to `EXACT_ROWS` rows. The tests' slow learner follows them.

Gain. A split's gain is the node's weighted impurity less that of its branches. Gains within `TIE` of each
other are equal. A gain of 0 does not stop growth, so exclusive or is learned.

Candidates on a number, in order: each cut from the lowest up, with unknowns in the second branch; the known
rows against the unknown ones; the same cuts with unknowns first. `cut_between` places the threshold.

Candidates on a category: the prefixes, shortest first, of the present categories when sorted by
`Scorer.order_keys`. Equal keys are in declared order, and unknown counts as a last category.

Ties. Each feature offers its first best candidate, and the leftmost best feature wins. Of two leaves with
equal gains, the one that was made earlier is split first. In a leaf, the class that sorts last wins.

`tidying.arrange` then settles where the values go that no row had at a node.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import count, zip_longest

from treegen.arrays import Array
from treegen.ir.numbers import to_float32
from treegen.learn.trees.problem import Progress
from treegen.learn.trees.questions import Switch
from treegen.learn.trees.scoring import TIE
from treegen.learn.trees.splits import Subset
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import TreeNode


class Growth:
    """A tree that can be grown further."""

    def __init__(self, splitter: Splitter, rows: Array, least_loss: float = 0.0) -> None:
        """A node that loses less than `least_loss` is not split, since pruning would undo that."""
        self._splitter, self._least_loss = splitter, least_loss
        self._waiting: list[tuple[float, int, Subset, TreeNode | None]] = []
        self._arrivals = count()
        subset = splitter.subset(rows)
        self.root = subset.node
        self.leaves = 1
        self._settled_rows = 0
        splitter.examine([subset])
        self._queue(subset, None)

    @property
    def finished(self) -> bool:
        return not self._waiting

    def extend(self, max_leaves: float = math.inf, progress: Progress | None = None) -> TreeNode:
        for batch in self.batches(max_leaves):
            self._splitter.expand(batch)
            if progress:
                progress("growing", max(self.leaves / max_leaves, self._settled_rows / self.root.count))
        return self.root

    def batches(self, max_leaves: float) -> Iterator[list[Subset]]:
        """Grows the tree. The caller expands each batch of nodes before it asks for the next."""
        while self._waiting and self.leaves < max_leaves:
            _, _, subset, parent = heapq.heappop(self._waiting)
            if not subset.children:
                yield [subset, *self._likely_next(subset, max_leaves - self.leaves)]
            if self._accept(subset, parent, max_leaves):
                for child in subset.children:
                    self._queue(child, subset.node)
            else:
                assert subset.split is not None
                subset.barred += (subset.split.axis,)
                subset.children = []
                self._splitter.examine([subset])
                self._queue(subset, parent)

    def _queue(self, subset: Subset, parent: TreeNode | None) -> None:
        scorer = self._splitter.scorer
        if subset.split is None or (self._least_loss and scorer.loss(subset.node) < self._least_loss):
            self._settled_rows += len(subset.rows)
            return
        gain = subset.split.gain if subset.split.gain > TIE * scorer.scale(subset.node) else 0.0
        # At 32 bits, gains that differ only by rounding are equal, and the earlier node goes first.
        fraction, exponent = math.frexp(gain)
        priority = math.ldexp(to_float32(fraction), exponent)
        heapq.heappush(self._waiting, (-priority, next(self._arrivals), subset, parent))

    def _likely_next(self, subset: Subset, room: float) -> list[Subset]:
        """Nodes to divide early, since a batch is quicker. They change nothing until their turn."""
        assert subset.split is not None
        if room == math.inf:
            return [other for _, _, other, _ in self._waiting if not other.children]
        near = heapq.nsmallest(int(room) // 2, self._waiting)
        return [other for key, _, other, _ in near if not other.children and -key > subset.split.gain / 4]

    def _accept(self, subset: Subset, parent: TreeNode | None, max_leaves: float) -> bool:
        assert subset.split is not None
        node = subset.node
        before = _correction(parent)
        node.question, node.children = subset.split.question, tuple(child.node for child in subset.children)
        if isinstance(node.question, Switch) and len(node.children) < len(node.question.groups):
            node.children += (_empty_leaf(node),)
        added = len(node.children) - 1 + _correction(node) + _correction(parent) - before
        if self.leaves + added > max_leaves:
            node.make_leaf()
            return False
        self.leaves += added
        return True


def grow_together(splitter: Splitter, growths: Sequence[Growth], max_leaves: float) -> None:
    """In step with each other, since one large batch is quicker than several small ones."""
    for batches in zip_longest(*(growth.batches(max_leaves) for growth in growths)):
        splitter.expand([subset for batch in batches if batch for subset in batch])


def _empty_leaf(parent: TreeNode) -> TreeNode:
    return TreeNode(0, 0.0, parent.value, parent.shares, 0.0, formulas=parent.formulas)


def _result(node: TreeNode) -> object:
    return to_float32(node.value), node.formulas


def _heir(node: TreeNode) -> int | None:
    """The last branch with rows that is a leaf with its parent's prediction."""
    leaves = [at for at, child in enumerate(node.children) if child.count and not child.children]
    alike = [at for at in leaves if _result(node.children[at]) == _result(node)]
    return alike[-1] if alike else None


def _correction(node: TreeNode | None) -> int:
    """The number of leaves that `complete_switch` will add: 1, 0 or -1."""
    if node is None or not isinstance(node.question, Switch):
        return 0
    absent = node.question.groups[-1]
    if node.children[-1].count:
        return int(bool(absent))
    return -int(not absent and _heir(node) is not None)


def complete_switch(node: TreeNode) -> None:
    """While a tree grows, a switch's last branch takes both unknowns and the categories that have no rows.

    Where there were unknowns, those categories get a branch of their own, with the parent's prediction. Where
    there was neither, a leaf that has that prediction anyway serves as the last branch.
    """
    assert isinstance(node.question, Switch)
    arms = list(zip(node.question.groups, node.children, strict=True))
    if _correction(node) > 0:
        arms[-1:] = [(arms[-1][0], _empty_leaf(node)), ((), arms[-1][1])]
    elif _correction(node) < 0 and (heir := _heir(node)) is not None:
        arms[-1] = arms[heir]
        del arms[heir]
    node.question = Switch(node.question.term, tuple(group for group, _ in arms))
    node.children = tuple(child for _, child in arms)
