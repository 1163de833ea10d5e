"""Leaves that give several numbers, or that compute them: `clamp(-10 * angle - 2 * spin, -2, 2)`.

A controller often pushes as hard as it can. Such a row says only that the formula is at or past its limit,
so it is left out of the fit for as long as that holds. A controller also spends most of its time making tiny
corrections, which squared error alone would ignore. So the loss adds the absolute error, and prefers a leaf
that is exact for most of its rows.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.linear import MOST_TERMS, as_matrix, forward_selection, product, quantities, roundest
from treegen.learn.trees.problem import Problem
from treegen.learn.trees.questions import Features, Formula
from treegen.learn.trees.scoring import Entry, Scorer, fixed_point
from treegen.learn.trees.tree import TreeNode
from treegen.tables.table import Column

_MOST_INPUTS = 24
_ROWS_FOR_A_TERM = 6
_LEAST_GAIN_OF_A_TERM = 0.02  # as a share of the squared error that is left
_EXACT = 3e-6  # in standard deviations: what rounding to 32 bits leaves
_ABSOLUTE = 3.0  # the weight of the absolute error beside the squared one, both in standard deviations
_LOPSIDED = 0.6  # the median error as a share of the mean one, which is 0.85 for plain noise
_PULL_OF_A_SLOPE = 0.7  # less than the constant's, since the slopes of related inputs say the same thing
_STEEPEST = 30  # the slope that is hard to believe, in standard deviations of the target and the input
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

    def row_losses(self, leaf: TreeNode, rows: Array) -> Array:
        raise NotImplementedError


class _Fit(NamedTuple):
    loss: float
    columns: list[int]
    slopes: Array
    constant: float
    weights: Array  # of the rows, in the least squares that gave it


class FormulaError(SquaredErrors):
    """Leaves have a formula for each target, over some inputs or none. Each target counts as much."""

    def __init__(self, problem: Problem, weights: Array | None, min_leaf: int, inputs: Sequence[int]) -> None:
        self._features, self._inputs = problem.features, list(inputs)
        self._numbers = as_matrix(problem.features, self._inputs, problem.size)
        lines = problem.target.reshape(problem.size, -1).T
        self._wanted = lines.astype(np.float32).astype(np.float64, order="C")
        self._ranges = [(float(line.min()), float(line.max())) for line in self._wanted]
        spreads = self._wanted.std(axis=1)
        self._scales = np.where(spreads > 0, spreads, 1.0)
        self._exact = _EXACT * np.maximum(self._scales, np.abs(self._wanted).max(axis=1) / 10)
        # In a sliver of rows, an input hardly varies, and only an absurdly steep slope could use it.
        self._doubts = self._numbers.var(axis=0) / np.square(_STEEPEST * self._scales)[:, None]
        centred = (self._wanted - self._wanted[:, :1]) / self._scales[:, None]
        super().__init__(centred, weights, min_leaf, np.arange(problem.size), problem.size)

    def measure(self, rows: Array) -> tuple[TreeNode, Array]:
        node, total = super().measure(rows)
        some = thinned(rows, _ROWS_TO_FIT) if self._inputs else rows
        node.formulas = tuple(self._formula(self._fit(at, some, _REFITS), at) for at in range(self._count))
        node.impurity = float(self.weighted(self.row_losses(node, rows), rows).sum()) / node.weight
        return node, total

    def row_losses(self, leaf: TreeNode, rows: Array) -> Array:
        losses: Array = _losses(self._residuals(leaf, rows)).sum(axis=0)
        return losses

    def gradients(self, leaf: TreeNode, rows: Array) -> Array:
        """How each row pulls on each constant and slope. A split pays where its branches pull apart."""
        numbers = self._numbers.take(rows, axis=0).T
        numbers = numbers - numbers.mean(axis=1, keepdims=True)
        numbers /= np.sqrt(np.square(numbers).mean(axis=1, keepdims=True)) + 1e-100
        lines = []
        for formula, left in zip(leaf.formulas, self._residuals(leaf, rows), strict=True):
            typical = float(np.abs(left).mean()) + 1e-100
            pulls = left + _ABSOLUTE / 2 * left / (np.abs(left) + typical / 4)
            pulls /= math.sqrt(1 + _ABSOLUTE / 2 / typical)
            used = [self._inputs.index(feature) for feature, _ in formula.terms]
            columns = list(dict.fromkeys([*used, *range(len(numbers))]))[:_MOST_SLOPES_TO_SCAN]
            lines += [pulls[None], numbers[columns] * (pulls * _PULL_OF_A_SLOPE)]
        return np.concatenate(lines)

    def finish(self, root: TreeNode) -> None:
        """Fits each leaf to all its rows and rounds its numbers. Impurities become plain variances."""
        reached = list(root.route(self._features, np.arange(len(self._numbers))))
        leaves = [(node, rows) for node, rows in reached if not node.children]
        for target, (low, high) in enumerate(self._ranges):
            fits = [self._fit(target, rows, 4 * _REFITS) for _, rows in leaves]
            error = sum(fit.loss for fit in fits) / root.weight * self._scales[target]
            reach = min(error, (high - low) / 100) / 2
            limits = (self._limit(target, low, reach), self._limit(target, high, -reach))
            for (leaf, rows), fit in zip(leaves, fits, strict=True):
                formula = self._formula(self._rounded(fit, target, rows), target)
                formula = replace(formula, limits=limits if formula.terms else None)
                leaf.formulas = (*leaf.formulas[:target], formula, *leaf.formulas[target + 1 :])
        for node, rows in reached:
            left = float(np.square(self._residuals(node, rows)).mean(axis=1).sum())
            node.impurity, node.spread = super().measure(rows)[0].impurity, math.sqrt(left) * self._scales[0]
            node.explained = node.weight * max(node.impurity - left, 0.0)

    def _residuals(self, leaf: TreeNode, rows: Array) -> Array:
        """In standard deviations."""
        given = [each.values(self._features, rows) for each in leaf.formulas]
        residuals: Array = self._wanted.take(rows, axis=1) - given
        residuals *= (np.abs(residuals) > self._exact[:, None]) / self._scales[:, None]
        return residuals

    def _formula(self, fit: _Fit, target: int) -> Formula:
        terms = sorted(zip((self._inputs[at] for at in fit.columns), fit.slopes.tolist(), strict=True))
        return Formula(fit.constant, tuple(terms), self._ranges[target] if terms else None)

    def _fit(self, target: int, rows: Array, refits: int) -> _Fit:
        wanted, scale = self._wanted[target].take(rows), self._scales[target]
        low, high = self._ranges[target]
        own = self.weighted(np.ones(len(rows)), rows)
        mean = float(wanted[0] + ((wanted - wanted[0]) * own).sum() / own.sum())
        best = _Fit(float((_losses((wanted - mean) / scale) * own).sum()), [], np.empty(0), mean, own)
        if not self._inputs or not best.loss or len(rows) < 2 * _ROWS_FOR_A_TERM:
            return best
        numbers, inside = self._numbers.take(rows, axis=0), (wanted > low) & (wanted < high)
        weights = own * inside if 2 * _ROWS_FOR_A_TERM <= np.count_nonzero(inside) < len(rows) - 2 else own
        for _ in range(refits):
            columns, slopes, constant = _least_squares(
                numbers, wanted, weights, self._exact[target], self._doubts[target]
            )
            given = np.minimum(np.maximum((numbers[:, columns] * slopes).sum(axis=1) + constant, low), high)
            errors = np.abs(wanted - given) / scale
            loss = float((_losses(errors) * own).sum())
            if loss < best.loss * (1 - _LEAST_GAIN_OF_A_TERM / 4):
                best = _Fit(loss, columns, slopes, constant, weights)
            elif best.columns:
                break
            active = inside | (errors > 0)
            if (count := np.count_nonzero(active)) < _ROWS_FOR_A_TERM:
                break
            middle = float(np.partition(errors.compress(active), count // 2)[count // 2])
            if middle < _LOPSIDED * errors.sum() / count:  # most rows fit far better than the rest
                weights = own * active / np.maximum(errors / max(middle, _EXACT), 1.0)
            elif np.count_nonzero(active != (weights > 0)) > 2:
                weights = own * active
            else:
                break
        return best

    def _limit(self, target: int, end: float, inwards: float) -> float:
        is_common = np.count_nonzero(self._wanted[target] == end) > 2
        return end if is_common else roundest(end + inwards, abs(inwards))

    def _rounded(self, fit: _Fit, target: int, rows: Array) -> _Fit:
        """One weight at a time, so that the others can make up for it."""
        weights, slopes = fit.weights, fit.slopes.copy()
        numbers = self._numbers[rows[:, None], fit.columns]
        errors = self._wanted[target].take(rows) - (numbers * slopes).sum(axis=1) - fit.constant
        slack = float((np.square(errors) * weights).sum())
        slack *= _ROUNDING_SLACK + 1 / len(rows) if fit.columns else 1 / len(rows) / 9
        slack += self._exact[target] ** 2 * weights.sum() * bool(fit.loss)
        means = product(weights[:, None], numbers)[0] / weights.sum()
        leeway = np.linalg.inv(product((numbers - means) * weights[:, None], numbers - means))
        for at in range(len(slopes)):
            number = roundest(slopes[at], math.sqrt(slack * abs(leeway[at, at])))
            shares = leeway[at] / leeway[at, at]
            slopes[at + 1 :] += (number - slopes[at]) * shares[at + 1 :]
            slopes[at], leeway = number, leeway - shares[:, None] * leeway[at]
        constant = roundest(fit.constant + (fit.slopes - slopes) @ means, math.sqrt(slack / weights.sum()))
        columns = [column for column, slope in zip(fit.columns, slopes, strict=True) if slope]
        return _Fit(fit.loss, columns, slopes[slopes != 0], constant, weights)


def _losses(residuals: Array) -> Array:
    sizes: Array = np.abs(residuals)
    sizes *= sizes + _ABSOLUTE
    return sizes


def _least_squares(
    numbers: Array, wanted: Array, weights: Array, exact: float, doubts: Array
) -> tuple[list[int], Array, float]:
    """The few columns that earn a term, their slopes, and the constant."""
    both = np.column_stack([numbers, wanted])
    weight, count = float(weights.sum()), int(np.count_nonzero(weights))
    means = product(weights[:, None], both)[0] / weight
    both -= means
    sums = product(both * weights[:, None], both)
    spread, follows, total = sums[:-1, :-1], sums[-1, :-1], float(sums[-1, -1])
    # Related inputs mislead a greedy choice, so too many are taken, and the weakest are dropped again.
    offered = forward_selection(spread, follows, doubts * (total / weight))
    columns = [column for column, _ in islice(offered, min(2 * MOST_TERMS, count // 3))]
    inverse = np.linalg.inv(spread[columns][:, columns])
    slopes = inverse @ follows[columns]
    left = max(total - float(slopes @ follows[columns]), exact**2 * weight)
    least = max(_LEAST_GAIN_OF_A_TERM, (6 + 2 * math.log(len(means))) / (count + 10))
    kept, most = list(range(len(columns))), min(MOST_TERMS, count // _ROWS_FOR_A_TERM)
    while kept:
        gain, at = min((slopes[at] ** 2 / inverse[at, at], at) for at in kept)
        if len(kept) <= most and gain >= least * (left + gain):
            break
        shares = inverse[at] / inverse[at, at]
        slopes = slopes - shares * slopes[at]
        inverse = inverse - shares[:, None] * inverse[at]
        left += gain
        kept.remove(at)
    columns, slopes = [columns[at] for at in kept], slopes[kept]
    return columns, slopes, float(means[-1] - slopes @ means[columns])


def formula_inputs(features: Features, rough: TreeNode) -> list[int]:
    """A formula of an unknown is unknown, so columns with gaps are left out. A rough tree's come first."""
    used = [at for node in rough.walk() if node.question for at in node.question.term.features]
    whole = [at for at in quantities(features) if is_complete(features[at])]
    return list(dict.fromkeys([*(at for at in used if at in whole), *whole]))[:_MOST_INPUTS]


def is_complete(column: Column) -> bool:
    return bool((np.abs(column.values) < 1e30).all())


def thinned(rows: Array, most: int) -> Array:
    return rows[:: max(len(rows) - 1, 0) // most + 1]
