"""Ways to change one node of a tree. Each adds options to the graph, and gives places to grow from."""

from collections.abc import Iterator

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.criteria import Preference
from treegen.learn.trees.graph import Graph, Place, Subtree
from treegen.learn.trees.questions import All, Question, Switch, divide
from treegen.learn.trees.splits import Split
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tree import TreeNode

_ALTERNATIVES = 10
_WORK_OF_ROUTING_A_LEAF = 20_000


class Moves:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._splitter = graph, graph.splitter
        self._alternatives: dict[Place, list[Split]] = {}
        self._lifted: set[tuple[Place, Question | None, int]] = set()
        self._refitted: dict[Place, float] = {}

    def untried(self, subtree: Subtree) -> Iterator[tuple[list[Place], int]]:
        """With each, the number of splits that growth is allowed."""
        place = subtree.place
        if not self._splitter.can_split(place.subset):
            return
        if (question := self._alternative(place)) and (option := self._graph.offer(place, question)):
            self._splitter.hand_down(place.subset, [child.subset for child in option.children])
            yield list(option.children), 3 * subtree.leaves // 2 + 1
        for tree in self._rearranged(subtree):
            yield self.plant(place, tree), subtree.leaves // 3 + 1

    def _rearranged(self, subtree: Subtree) -> Iterator[Subtree]:
        if subtree.children and self._refitted.get(subtree.place) != subtree.cost:
            self._refitted[subtree.place] = subtree.cost
            if question := self._refit(subtree):
                yield subtree._replace(question=question)
            yield from (child for child in subtree.children if child.children)
        for lower in subtree.walk():
            key = (subtree.place, lower.question, subtree.leaves)
            if lower.question and lower.question != subtree.question and key not in self._lifted:
                self._lifted.add(key)
                # On one side of the lifted question, this node's own may no longer be needed.
                for below in (subtree, *(child for child in subtree.children if child.children)):
                    yield subtree._replace(question=lower.question, children=(below, below))
                break

    def _alternative(self, place: Place) -> Question | None:
        """The best split on the best axis that has not been tried here."""
        splitter = self._splitter
        if place not in self._alternatives:
            (found,) = splitter.scan([place.subset])
            ranked = np.argsort(-splitter.merits(found), kind="stable")[:_ALTERNATIVES].tolist()
            self._alternatives[place] = [found.split(axis) for axis in ranked[::-1] if found.gains[axis] >= 0]
        while self._alternatives[place]:
            question = splitter.sharpen([(place.subset, self._alternatives[place].pop())])[0].question
            if question not in place.options:
                return question
        return None

    def _refit(self, subtree: Subtree) -> Question | None:
        """The question that best sends rows to the subtree that serves them better."""
        splitter = self._splitter
        caring, favour = preferences(splitter, subtree.to_tree(), subtree.place.subset.rows)
        if len(caring) < 2:
            return None
        amounts = np.zeros(splitter.bins.size)
        amounts[caring] = favour
        chooser = splitter.scored_by(Preference(amounts))
        subset = chooser.subset(caring)
        chooser.examine([subset])
        splitter.work += chooser.work + _WORK_OF_ROUTING_A_LEAF * subtree.leaves
        if subset.split is None:
            return None
        question = chooser.sharpen([(subset, subset.split)])[0].question
        assert not isinstance(question, Switch | All)
        yes, no = divide(question, splitter.bins.features, caring)
        return question if amounts[yes].sum() >= amounts[no].sum() else question.opposite()

    def plant(self, place: Place, tree: Subtree | TreeNode) -> list[Place]:
        """Offers a tree's questions on other rows, and gives the places that are then its leaves."""
        leaves = []
        pending = [(place, tree)]
        while pending:
            place, tree = pending.pop()
            if tree.question is None or place.loss <= self._graph.worthwhile:
                leaves.append(place)
            elif option := self._graph.offer(place, tree.question):
                pending += zip(option.children, tree.children, strict=True)
            else:
                yes, no = divide(tree.question, self._splitter.bins.features, place.subset.rows)
                pending.append((place, tree.children[len(no) > len(yes)]))
        return leaves


def subtree_losses(splitter: Splitter, root: TreeNode, rows: Array) -> Array:
    """The weighted loss of each row, were it sent to this subtree."""
    losses = np.empty(splitter.bins.size)
    for node, reaching in root.route(splitter.bins.features, rows):
        if not node.children:
            losses[reaching] = splitter.scorer.row_losses(node, reaching)
    return splitter.scorer.weighted(losses.take(rows), rows)


def preferences(splitter: Splitter, node: TreeNode, rows: Array) -> tuple[Array, Array]:
    """The rows for which it matters which branch they take, and how much better each does in the first."""
    first, second = (subtree_losses(splitter, child, rows) for child in node.children)
    favour = second - first
    cares = np.abs(favour) > np.abs(favour).mean() / 5
    return rows.compress(cares), favour.compress(cares)
