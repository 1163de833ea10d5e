"""Learns the arguments of actions, by growing a further tree below each leaf of the tree of actions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.criteria import make_scorer
from treegen.learn.trees.problem import Problem, Settings
from treegen.learn.trees.questions import Formula, read
from treegen.learn.trees.tree import FittedTree, TreeNode
from treegen.tables.table import Column

_FEWEST_ROWS = 8  # with fewer, a leaf learns from all the rows of its action
_MOST_INTS_AS_CHOICES = 8

Fitter = Callable[[Problem, Settings], FittedTree]


def add_arguments(tree: FittedTree, problem: Problem, settings: Settings, fit: Fitter) -> None:
    """Actions come first: arguments get the leaves that are left, in proportion to their rows."""
    spare = (settings.max_leaves or math.inf) - tree.root.leaves()
    grower = _Grower(problem, settings, fit)
    for turn in range(max(map(len, grower.groups))):
        jobs = [
            (leaf, rows, depth, label)
            for leaf, rows, depth in _leaves(tree.root, problem)
            for label in tree.choices(leaf)
            if turn < len(grower.groups[label])
        ]
        rows_left = sum(len(rows) for _, rows, _, _ in jobs) + 1
        for leaf, rows, depth, label in sorted(jobs, key=lambda job: len(job[1])):
            room = math.ceil(spare * (len(rows) + 1) / rows_left) if spare < math.inf else None
            limits = replace(
                settings,
                max_leaves=1 if tree.choices(leaf)[1:] else None if room is None else room + 1,
                max_depth=None if settings.max_depth is None else settings.max_depth - depth,
                criterion=None,
                mixed_leaves=False,
                tuning=None,
            )
            grower.grow(leaf, rows, label, grower.groups[label][turn], limits)
            spare, rows_left = spare - leaf.leaves() + 1, rows_left - len(rows)


def _leaves(root: TreeNode, problem: Problem) -> Iterator[tuple[TreeNode, Array, int]]:
    depths = {root: 0}
    for node, rows in root.route(problem.features, np.arange(problem.size)):
        depths.update(dict.fromkeys(node.children, depths[node] + 1))
        if not node.children:
            yield node, rows, depths[node]


class _Grower:
    def __init__(self, problem: Problem, settings: Settings, fit: Fitter) -> None:
        self._problem, self._fit = problem, fit
        self._scorer = make_scorer(problem, settings)
        self.groups = [self._groups(label, taken) for label, taken in enumerate(problem.takes)]

    def _groups(self, label: int, taken: tuple[int, ...]) -> list[list[int]]:
        """An action's amounts are learned together, after each argument that is a choice among a few."""
        columns, everyone = self._problem.arguments, np.arange(self._problem.size)
        recorded = [at for at in taken if len(self._teaching(everyone, label, [at]))]
        choices = [at for at in recorded if _is_choice(columns[at])]
        amounts = [at for at in recorded if at not in choices]
        together = amounts and len(self._teaching(everyone, label, amounts))
        return [*([at] for at in choices), *([amounts] if together else ([at] for at in amounts))]

    def _teaching(self, rows: Array, label: int, group: list[int]) -> Array:
        """Those of the rows that have this action and these arguments."""
        rows = rows.compress(self._problem.target[rows] == label)
        for column in (self._problem.arguments[at] for at in group):
            values = column.values[rows]
            rows = rows.compress(values >= 0 if column.kind == "category" else np.abs(values) < 1e38)
        return rows

    def grow(self, leaf: TreeNode, reaching: Array, label: int, group: list[int], settings: Settings) -> None:
        problem = self._problem
        rows = self._teaching(reaching, label, group)
        if len(rows) < _FEWEST_ROWS and (not len(rows) or settings.max_leaves == 1):
            rows = self._teaching(np.arange(problem.size), label, group)
            settings = replace(settings, max_leaves=1)
        passed_on = {at: copy for at in group if (copy := self._copy(problem.arguments[at], rows))}
        leaf.arguments = {**(leaf.arguments or {}), **{(label, at): copy for at, copy in passed_on.items()}}
        if not (group := [at for at in group if at not in passed_on]):
            return
        columns = [problem.arguments[at] for at in group]
        below = replace(problem.take(rows), classes=(), arguments=(), takes=())
        values = None
        if _is_choice(columns[0]):
            values, codes = np.unique(columns[0].values[rows], return_inverse=True)
            below = replace(below, target=codes, classes=tuple(map(str, values)))
        else:
            numbers = np.column_stack([column.values[rows] for column in columns]).astype(np.float64)
            below = replace(below, target=numbers if group[1:] else numbers[:, 0])
        root = self._fit(below, settings).root

        known, variance = leaf.arguments, root.impurity or 1.0
        for node, here in list(root.route(problem.features, reaching)):
            formulas = node.formulas or [
                Formula(node.value if values is None else float(values[int(node.value)]))
            ]
            node.arguments = known | {
                (label, at): replace(formula, is_int=column.kind == "int")
                for at, column, formula in zip(group, columns, formulas, strict=True)
            }
            node.count, node.value = len(here), leaf.value
            node.shares = self._scorer.measure(here)[0].shares if len(here) else leaf.shares
            if problem.classes[1:]:  # importance is then about the action alone
                node.impurity, node.weight = leaf.impurity, leaf.weight * len(here) / max(leaf.count, 1)
                node.formulas = ()
            else:
                node.impurity, node.explained = node.impurity / variance, node.explained / variance
        for field in ("question", "children", "arguments", "formulas", "impurity", "explained"):
            setattr(leaf, field, getattr(root, field))

    def _copy(self, argument: Column, rows: Array) -> Formula | None:
        """The input that the argument merely passes on, as in `heal(target: ally)`."""
        wanted = read(argument, rows)
        kinds = ("float", "int") if argument.kind == "float" else (argument.kind,)
        for at, column in enumerate(self._problem.features if wanted.min() < wanted.max() else ()):
            is_alike = column.kind in kinds and column.categories == argument.categories
            if is_alike and len(rows) >= _FEWEST_ROWS and np.array_equal(read(column, rows), wanted):
                return Formula(0.0, ((at, 1.0),))
        return None


def _is_choice(column: Column) -> bool:
    if column.kind == "int":
        return len(np.unique(column.values[~column.unknown])) <= _MOST_INTS_AS_CHOICES
    return column.kind != "float"
