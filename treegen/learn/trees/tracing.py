"""Scores the candidates at each split of a fitted tree, for people who want to see why it is as it is."""

import numpy as np

from treegen.learn.trees.questions import Question
from treegen.learn.trees.splitter import Splitter, gain_ratio
from treegen.learn.trees.tree import Candidate, SplitTrace, Trace, TreeNode


def explain(splitter: Splitter, root: TreeNode, trace: Trace) -> None:
    paths: dict[TreeNode, tuple[tuple[Question, int], ...]] = {root: ()}
    for node, rows in root.route(splitter.bins.features, np.arange(splitter.bins.size)):
        path = paths.pop(node)
        if node.question is None:
            continue
        paths.update((child, (*path, (node.question, at))) for at, child in enumerate(node.children))
        subset = splitter.subset(rows)
        (found,) = splitter.scan([subset])
        impurity = splitter.scorer.impurity(node)
        candidates = []
        for split in splitter.sharpen(
            [(subset, found.split(at)) for at in np.flatnonzero(found.gains >= 0).tolist()]
        ):
            score = gain_ratio(split) if splitter.by_ratio else split.gain
            after = max(impurity - split.gain / node.weight, 0.0)
            candidates.append(Candidate(split.question, after, score / node.weight))
        trace(SplitTrace(path, node.count, impurity, tuple(candidates), node.question))
