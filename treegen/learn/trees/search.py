"""Improves on greedy growth, by trying moves at each node of the best tree so far until none helps.

The moves are: the next best feature, with greedy growth below it; the split that best suits the two subtrees
as they are (tree alternating optimisation); and lifting a question or a whole subtree from further down.
"""

import heapq
from dataclasses import dataclass, field
from itertools import count

from treegen.learn.trees.graph import Graph, Place, Subtree
from treegen.learn.trees.moves import Moves
from treegen.learn.trees.problem import Progress
from treegen.learn.trees.tree import TreeNode

MOST_ROWS_TO_SEARCH = 30_000  # at a node
_NODES_AT_A_TIME = 8
_WORK_OF_A_LEAF = 400_000  # of trying every move at a node, for each leaf below it
_PATIENCE = 4  # rounds


@dataclass
class _Rollout:
    """Greedy growth from some places, for a number of splits."""

    fresh: list[Place]
    splits: int
    waiting: list[tuple[float, int, Place]] = field(default_factory=list)


class Search:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._splitter = graph, graph.splitter
        self._moves = Moves(graph)
        self._arrivals = count()

    def start(self, tree: TreeNode | None, leaves: float) -> None:
        """From greedy growth well past the size that is expected, and from a given tree."""
        root, splits = self._graph.root, int(2.5 * leaves) + 8
        rollouts = [_Rollout([root], splits)]
        if tree:
            rollouts.append(_Rollout(self._moves.plant(root, tree), max(splits - tree.leaves(), 8)))
        self._roll_out(rollouts)

    def run(self, work: float, progress: Progress | None) -> Subtree:
        """Until the work is spent or several rounds bring nothing."""
        graph, splitter = self._graph, self._splitter
        best, idle, end = graph.best(), 0, splitter.work + work
        while idle < _PATIENCE and splitter.work < end:
            subtrees = [
                subtree
                for subtree in best.walk()
                if subtree.place.loss > graph.worthwhile
                and len(subtree.place.subset.rows) <= MOST_ROWS_TO_SEARCH
            ]
            while subtrees and splitter.work < end:
                # The top of a large tree is costly, and a whole batch of it would overrun a small budget.
                affordable = int((end - splitter.work) / _WORK_OF_A_LEAF / subtrees[0].leaves)
                count = min(affordable + 1, _NODES_AT_A_TIME)
                batch, subtrees = subtrees[:count], subtrees[count:]
                self._roll_out([_Rollout(*move) for each in batch for move in self._moves.untried(each)])
                if progress:
                    progress("refining", min(1 - (end - splitter.work) / work, 1.0))
            before, best = best, graph.best()
            idle = 0 if best.cost < before.cost else idle + 1
            graph.forget_histograms(best)
        return best

    def _roll_out(self, rollouts: list[_Rollout]) -> None:
        """In step with each other, so that their nodes are examined in batches."""
        while rollouts:
            fresh = dict.fromkeys(place for rollout in rollouts for place in rollout.fresh)
            new = [place for place in fresh if not place.examined and place.loss > self._graph.worthwhile]
            for place in new:
                place.examined = True
            self._splitter.examine([place.subset for place in new])
            due = [(rollout, place) for rollout in rollouts for place in self._due(rollout)]
            splits = self._splitter.sharpen(
                [(place.subset, place.subset.split) for _, place in due if place.subset.split]
            )
            for (rollout, place), split in zip(due, splits, strict=True):
                place.subset.split = split
                if option := self._graph.offer(place, split.question):
                    rollout.fresh += option.children
                    if rollout.splits > 0 and not any(child.examined for child in option.children):
                        self._splitter.hand_down(place.subset, [child.subset for child in option.children])
            rollouts = [each for each in rollouts if each.splits > 0 and (each.fresh or each.waiting)]

    def _due(self, rollout: _Rollout) -> list[Place]:
        """The best third of its leaves."""
        worthwhile, waiting = self._graph.worthwhile, rollout.waiting
        for place in rollout.fresh:
            # A split that gains little may still open the way, as in exclusive or: hence a low bar.
            if place.subset.split and place.loss > worthwhile and place.subset.split.gain >= worthwhile / 5:
                heapq.heappush(waiting, (-place.subset.split.gain, next(self._arrivals), place))
        rollout.fresh = []
        number = min(len(waiting) // 3 + 1, rollout.splits // 3 + 1, len(waiting))
        rollout.splits -= number
        return [heapq.heappop(waiting)[-1] for _ in range(number)]
