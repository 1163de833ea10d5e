"""Fits each test afresh as a weighted sum, to the rows for which it matters which branch they take.

This is tree alternating optimisation for oblique trees (Carreira-Perpiñán and Tavallali, 2018).
"""

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.moves import preferences
from treegen.learn.trees.pairs import PairFinder
from treegen.learn.trees.questions import Cut, Features, Term
from treegen.learn.trees.splits import cut_between
from treegen.learn.trees.splitter import Splitter
from treegen.learn.trees.tidying import refitted
from treegen.learn.trees.tree import TreeNode

_SWEEPS = 2


def tilted(splitter: Splitter, finder: PairFinder, root: TreeNode, price_of_a_term: float) -> TreeNode:
    features, everyone = splitter.bins.features, np.arange(splitter.bins.size)
    for _ in range(_SWEEPS):
        root = refitted(splitter, root, everyone)
        for node, reaching in root.route(features, everyone):
            if not isinstance(old := node.question, Cut):
                continue
            rows, favour = preferences(splitter, node, reaching)
            if term := finder.best_sum(rows, favour):
                new = _best_cut(features, term, rows, favour)
                gain = favour[new.holds(features, rows)].sum() - favour[old.holds(features, rows)].sum()
                if gain > price_of_a_term * max(len(term.others) - len(old.term.others), 0):
                    node.question = new
    return root


def _best_cut(features: Features, term: Term, rows: Array, favour: Array) -> Cut:
    values = term.values(features, rows)
    order = values.argsort(kind="stable")
    gains = favour[order].cumsum()[:-1] - favour.sum() / 2
    at = np.abs(gains).argmax()
    low, high = values[order[at : at + 2]].tolist()
    cut = cut_between(features, term, low, high, False)
    return cut if gains[at] > 0 else cut.opposite()
