"""Plain greedy growth as treegen/learn/trees/growth.py states it, one row and one candidate at a time."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass
class Node:
    rows: list
    depth: int
    gain: float = -1.0
    feature: int = 0
    goes_first: object = None
    children: tuple = ()

    def leaves(self):
        return sum(child.leaves() for child in self.children) or 1


class SlowLearner:
    def __init__(self, problem, settings):
        self.problem, self.settings = problem, settings
        self.columns = [cells(column) for column in problem.features]
        self.target = problem.target.tolist()
        self.weights = [1] * problem.size if problem.weights is None else problem.weights.tolist()
        self.root = self.examine([row for row in range(problem.size) if self.weights[row]], 0)
        waiting = [self.root]
        while self.root.leaves() < (settings.max_leaves or math.inf):
            node = max(waiting, key=lambda node: np.float32(node.gain))
            if node.gain < 0:
                break
            parts = self.parts(node.rows, node.feature, node.goes_first)
            node.children = tuple(self.examine(part, node.depth + 1) for part in parts)
            waiting = [other for other in waiting if other is not node] + list(node.children)

    def weight(self, rows):
        return sum(self.weights[row] for row in rows)

    def mean(self, rows):
        return sum(self.weights[row] * self.target[row] for row in rows) / self.weight(rows)

    def by_class(self, rows):
        weights = Counter()
        for row in rows:
            weights[self.target[row]] += self.weights[row]
        return weights

    def impurity(self, rows):
        if not self.problem.classes:
            mean = self.mean(rows)
            return sum(self.weights[row] * (self.target[row] - mean) ** 2 for row in rows)
        weight = self.weight(rows)
        if self.settings.criterion == "entropy":
            return -sum(each * math.log2(each / weight) for each in self.by_class(rows).values())
        return weight - sum(each * each for each in self.by_class(rows).values()) / weight

    def parts(self, rows, feature, goes_first):
        column = self.columns[feature]
        return [[row for row in rows if goes_first(column[row]) == side] for side in (True, False)]

    def examine(self, rows, depth):
        node, settings = Node(rows, depth), self.settings
        is_pure = len({self.target[row] for row in rows}) == 1
        if is_pure or depth == settings.max_depth or len(rows) < settings.min_samples_split:
            return node
        impurity = self.impurity(rows)
        tie = 1e-10 * (self.weight(rows) if self.problem.classes else impurity)
        scored = []
        for feature, column in enumerate(self.problem.features):
            for goes_first in (self.sets if column.kind == "category" else self.cuts)(feature, rows):
                parts = self.parts(rows, feature, goes_first)
                if min(map(len, parts)) >= settings.min_samples_leaf:
                    scored.append((impurity - sum(map(self.impurity, parts)), feature, goes_first))
        if scored:
            best = max(gain for gain, _, _ in scored)
            _, node.feature, node.goes_first = next(each for each in scored if each[0] >= best - tie)
            node.gain = best if best > tie else 0.0
        return node

    def cuts(self, feature, rows):
        values = {self.columns[feature][row] for row in rows}
        limits = []
        for low, high in pairwise(sorted(values - {None})):
            is_float = self.problem.features[feature].kind == "float"
            middle = float(np.float32((low + high) / 2)) if is_float else (low + high) // 2
            limits.append(middle if middle < high else low)
        yield from (lambda x, t=t: x is not None and x <= t for t in limits)
        if None in values:
            yield lambda x: x is not None
            yield from (lambda x, t=t: x is None or x <= t for t in limits)

    def sets(self, feature, rows):
        groups = {}
        for row in rows:
            groups.setdefault(self.columns[feature][row], []).append(row)
        declared = sorted(groups, key=lambda value: math.inf if value is None else value)
        classes, weights = range(len(self.problem.classes)), self.by_class(rows)
        labels = classes[-1:] if len(classes) == 2 else sorted(classes, key=lambda label: -weights[label])[:4]
        keys = [lambda part, at=at: self.by_class(part)[at] / self.weight(part) for at in labels] or [
            self.mean
        ]
        for key in keys:
            order = sorted(declared, key=lambda value, key=key: key(groups[value]))
            yield from (set(order[:count]).__contains__ for count in range(1, len(order)))

    def predict(self, features, size):
        columns = [cells(column) for column in features]
        return [self.predict_row([column[row] for column in columns]) for row in range(size)]

    def predict_row(self, values):
        node = self.root
        while node.children:
            node = node.children[not self.takes_first(node, values[node.feature])]
        if not self.problem.classes:
            return self.mean(node.rows)
        return max((weight, label) for label, weight in self.by_class(node.rows).items())[1]

    def takes_first(self, node, value):
        kind = self.problem.features[node.feature].kind
        seen = [{self.columns[node.feature][row] for row in child.rows} for child in node.children]
        if value in seen[0] | seen[1] or (value is not None and kind != "category"):
            return node.goes_first(value)
        if {None} in seen:
            return None not in seen[0]
        if None in seen[0] | seen[1]:
            return node.goes_first(None)
        if kind == "bool":
            return True
        first, second = (
            (len(values) if kind == "category" else 0, child.leaves(), len(child.rows))
            for values, child in zip(seen, node.children, strict=True)
        )
        return first > second


def cells(column):
    if column.kind == "category":
        return [None if value < 0 else value for value in column.values.tolist()]
    values = column.values.astype(np.float32 if column.kind == "float" else np.float64)
    return [None if math.isnan(value) else value for value in values.tolist()]
