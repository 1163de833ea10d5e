"""Leaves that give several numbers, or that compute them: `clamp(-10 * angle - 2 * spin, -2, 2)`.

A controller often pushes as hard as it can. Such a row says only that the formula is at or past its limit,
so it is left out of the fit for as long as that holds.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.linear import as_matrix, forward_selection, product, quantities, roundest
from treegen.learn.trees.problem import Problem
from treegen.learn.trees.questions import Features, Formula
from treegen.learn.trees.scoring import Entry, Scorer, fixed_point
from treegen.learn.trees.tree import TreeNode

_MOST_INPUTS = 24
_ROWS_FOR_A_TERM = 6
_LEAST_GAIN_OF_A_TERM = 0.02  # as a share of the squared error that is left
_EXACT = 1e-11  # as a share of the variance: what rounding to 32 bits leaves
_REFITS = 4
_ROWS_TO_FIT = 1500
_MOST_SLOPES_TO_SCAN = 6
_ROUNDING_SLACK = 0.01  # the share of its squared error that a leaf gives up for each round number


class SquaredErrors(Scorer):
    """The sum of the squared errors of several numbers, as far as the search for splits needs it."""

    def __init__(self, lines: Array, weights: Array | None, min_leaf: int, rows: Array, size: int) -> None:
        """Each line has a centred number for each of `rows`, and no other rows may be asked about."""
        super().__init__(weights, 1 + len(lines), min_leaf)
        self._count = len(lines)
        self._targets = np.empty((len(lines), size), np.int64)
        self._targets[:, rows], self._target_unit = fixed_point(self.weighted(lines, rows))
        self.entries += [Entry(0, self.amounts), *(Entry(*each) for each in enumerate(self._targets, 1))]

    def weight(self, sums: Array) -> Array:
        return sums[:, 0]

    def part(self, sums: Array, weight: Array, total: Array) -> Array:
        numbers = slice(1, 1 + self._count)
        deviations = sums[:, numbers] - weight[:, None] * (total[:, numbers] / total[:, :1])
        squares: Array = np.einsum("ncm,ncm->nm", deviations, deviations)
        squares *= self.unit / self._target_unit**2 / (weight + 1e-100)
        return squares

    def order_keys(self, sums: Array, total: Array) -> list[Array]:
        return [sums[:, 1 + at] / np.maximum(sums[:, 0], 1) for at in range(min(self._count, 4))]

    def measure(self, rows: Array) -> tuple[TreeNode, Array]:
        weight = len(rows) if self.amounts is None else int(self.amounts.take(rows).sum())
        targets = self._targets.take(rows, axis=1)
        total = np.array([weight, *targets.sum(axis=1), len(rows)][: self.channels], np.int64)
        variance = float((targets / self._target_unit).var(axis=1).sum())
        return TreeNode(len(rows), weight / self.unit, 0.0, np.empty(0), variance), total

    def scale(self, node: TreeNode) -> float:
        return node.total_impurity

    def loss(self, leaf: TreeNode) -> float:
        return leaf.total_impurity

    def row_losses(self, leaf: TreeNode, rows: Array) -> Array:
        raise NotImplementedError


class _Fit(NamedTuple):
    error: float
    columns: list[int]
    slopes: Array
    constant: float
    active: Array  # marks the rows that it was fitted to


class FormulaError(SquaredErrors):
    """Leaves have a formula for each target, over some inputs or none. Each target counts as much."""

    def __init__(
        self, problem: Problem, weights: Array | None, min_leaf: int, inputs: Sequence[int] = ()
    ) -> None:
        self._features, self.inputs = problem.features, list(inputs)
        self._numbers = as_matrix(problem.features, self.inputs, problem.size)
        self._wanted = (
            problem.target.reshape(problem.size, -1).T.astype(np.float32).astype(np.float64, order="C")
        )
        self._ranges = [(float(line.min()), float(line.max())) for line in self._wanted]
        spreads = self._wanted.std(axis=1)
        # The losses of one target stay in its own units, to be compared with those of plain leaves.
        self._scales = np.where(spreads > 0, spreads, 1.0) if len(spreads) > 1 else np.ones(1)
        self._exact = _EXACT * (np.square(spreads) + np.square(self._wanted).mean(axis=1) / 100)
        centred = (self._wanted - self._wanted[:, :1]) / self._scales[:, None]
        super().__init__(centred, weights, min_leaf, np.arange(problem.size), problem.size)

    def measure(self, rows: Array) -> tuple[TreeNode, Array]:
        node, total = super().measure(rows)
        some = thinned(rows, _ROWS_TO_FIT) if self.inputs else rows
        numbers = self._numbers.take(some, axis=0)
        node.formulas = tuple(self._formula(self._fit(at, some, numbers), at) for at in range(self._count))
        errors = self.weighted(np.square(self._residuals(node, rows)), rows).sum(axis=1) / node.weight
        node.impurity = float(errors[errors * np.square(self._scales) > self._exact].sum())
        node.spread = math.sqrt(node.impurity) if self._count == 1 else math.nan
        return node, total

    def row_losses(self, leaf: TreeNode, rows: Array) -> Array:
        losses: Array = np.square(self._residuals(leaf, rows)).sum(axis=0)
        return losses

    def _residuals(self, leaf: TreeNode, rows: Array) -> Array:
        given = [formula.values(self._features, rows) for formula in leaf.formulas]
        residuals: Array = (self._wanted.take(rows, axis=1) - given) / self._scales[:, None]
        return residuals

    def _formula(self, fit: _Fit, target: int) -> Formula:
        terms = sorted(zip((self.inputs[at] for at in fit.columns), fit.slopes.tolist(), strict=True))
        return Formula(fit.constant, tuple(terms), self._ranges[target] if terms else None)

    def _fit(self, target: int, rows: Array, numbers: Array) -> _Fit:
        wanted, (low, high) = self._wanted[target].take(rows), self._ranges[target]
        weights = self.weighted(np.ones(len(rows)), rows)
        mean = float(wanted[0] + ((wanted - wanted[0]) * weights).sum() / weights.sum())
        best = _Fit(float((np.square(wanted - mean) * weights).sum()), [], np.empty(0), mean, weights > 0)
        if not self.inputs or not best.error or len(rows) < 2 * _ROWS_FOR_A_TERM:
            return best
        active = (wanted > low) & (wanted < high)
        inside = np.count_nonzero(active)
        if inside < 2 * _ROWS_FOR_A_TERM or inside >= len(rows) - 2:
            active = best.active
        for _ in range(_REFITS):
            columns, slopes, constant = _least_squares(numbers, wanted, weights * active, self._exact[target])
            given = np.minimum(np.maximum((numbers[:, columns] * slopes).sum(axis=1) + constant, low), high)
            error = float((np.square(wanted - given) * weights).sum())
            if error < best.error * (1 - _LEAST_GAIN_OF_A_TERM):
                best = _Fit(error, columns, slopes, constant, active)
            elif best.columns:
                break
            before, active = active, (given != wanted) | ((wanted > low) & (wanted < high))
            if np.count_nonzero(active != before) <= 2 or np.count_nonzero(active) < _ROWS_FOR_A_TERM:
                break
        return best

    def gradients(self, leaf: TreeNode, rows: Array) -> Array:
        """How each row pulls on each constant and slope. A split pays where its branches pull apart."""
        numbers = self._numbers.take(rows, axis=0).T
        numbers = numbers - numbers.mean(axis=1, keepdims=True)
        numbers /= np.sqrt(np.square(numbers).mean(axis=1, keepdims=True)) + 1e-100
        residuals = self._residuals(leaf, rows)
        lines = [residuals]
        for formula, left in zip(leaf.formulas, residuals, strict=True):
            used = [self.inputs.index(feature) for feature, _ in formula.terms]
            columns = list(dict.fromkeys([*used, *range(len(numbers))]))[:_MOST_SLOPES_TO_SCAN]
            lines.append(numbers[columns] * left / 2)
        return np.concatenate(lines)

    def round_formulas(self, root: TreeNode) -> None:
        """Rounds one weight at a time, and lets the others make up for it."""
        leaves = [
            each for each in root.route(self._features, np.arange(len(self._numbers))) if not each[0].children
        ]
        for node, rows in root.route(self._features, np.arange(len(self._numbers))):
            left, node.impurity = node.impurity, super().measure(rows)[0].impurity
            node.explained = node.weight * max(node.impurity - left, 0.0)
        for target, (low, high) in enumerate(self._ranges):
            fits = [self._fit(target, rows, self._numbers.take(rows, axis=0)) for _, rows in leaves]
            reach = min(math.sqrt(sum(fit.error for fit in fits) / root.weight), (high - low) / 100) / 2
            limits = (self._limit(target, low, reach), self._limit(target, high, -reach))
            for (leaf, rows), fit in zip(leaves, fits, strict=True):
                formula = self._formula(self._rounded(fit, target, rows), target)
                formula = replace(formula, limits=limits if formula.terms else None)
                leaf.formulas = (*leaf.formulas[:target], formula, *leaf.formulas[target + 1 :])

    def _limit(self, target: int, end: float, inwards: float) -> float:
        is_common = np.count_nonzero(self._wanted[target] == end) > 2
        return end if is_common else roundest(end + inwards, abs(inwards))

    def _rounded(self, fit: _Fit, target: int, rows: Array) -> _Fit:
        slack = fit.error * (_ROUNDING_SLACK + 1 / len(rows) if fit.columns else 1 / len(rows) / 9)
        slack += self._exact[target] * len(rows) * bool(fit.error)
        rows = rows[fit.active]
        weights = self.weighted(np.ones(len(rows)), rows)
        numbers = self._numbers[rows[:, None], fit.columns]
        means = np.average(numbers, axis=0, weights=weights) if fit.columns else np.empty(0)
        slopes = fit.slopes.copy()
        leeway = np.linalg.inv(product((numbers - means) * weights[:, None], numbers - means))
        for at in range(len(slopes)):
            number = roundest(slopes[at], math.sqrt(slack * abs(leeway[at, at])))
            shares = leeway[at] / leeway[at, at]
            slopes[at + 1 :] += (number - slopes[at]) * shares[at + 1 :]
            slopes[at], leeway = number, leeway - shares[:, None] * leeway[at]
        constant = roundest(fit.constant + (fit.slopes - slopes) @ means, math.sqrt(slack / weights.sum()))
        columns = [column for column, slope in zip(fit.columns, slopes, strict=True) if slope]
        return _Fit(fit.error, columns, slopes[slopes != 0], constant, fit.active)


def _least_squares(
    numbers: Array, wanted: Array, weights: Array, exact: float
) -> tuple[list[int], Array, float]:
    """The few columns that earn a term, their slopes, and the constant."""
    both = np.column_stack([numbers, wanted])
    weight, count = float(weights.sum()), np.count_nonzero(weights)
    means = product(weights[:, None], both)[0] / weight
    both -= means
    sums = product(both * weights[:, None], both)
    left, columns = float(sums[-1, -1]), list[int]()
    least = max(_LEAST_GAIN_OF_A_TERM, (6 + 2 * math.log(len(means))) / (count + 10))
    for column, gain in forward_selection(sums[:-1, :-1], sums[-1, :-1]):
        if gain < least * left or left <= exact * weight or count < _ROWS_FOR_A_TERM * (len(columns) + 1):
            break
        columns.append(column)
        left -= gain
    slopes = np.linalg.solve(sums[columns][:, columns], sums[-1, columns])
    return columns, slopes, float(means[-1] - slopes @ means[columns])


def formula_inputs(features: Features, rough: TreeNode) -> list[int]:
    """A formula of an unknown is unknown, so columns with gaps are left out. A rough tree's come first."""
    used = [at for node in rough.walk() if node.question for at in node.question.term.features]
    whole = [at for at in quantities(features) if (np.abs(features[at].values) < 1e30).all()]
    return list(dict.fromkeys([*(at for at in used if at in whole), *whole]))[:_MOST_INPUTS]


def thinned(rows: Array, most: int) -> Array:
    return rows[:: (len(rows) - 1) // most + 1]
