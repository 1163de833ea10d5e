"""The scorers: Gini, entropy, squared error, and the one that suits a split to its subtrees."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import mul

import numpy as np

from treegen.arrays import Array
from treegen.learn.trees.formulas import FormulaError
from treegen.learn.trees.problem import FEW_CLASSES, Problem, Settings
from treegen.learn.trees.scoring import Entry, Scorer, fixed_point
from treegen.learn.trees.tree import TreeNode

_CATEGORY_ORDERS = 4
_NO_SHARES = np.empty(0)


def _moments(values: Array, weights: Array | None) -> tuple[float, float]:
    """Mean and variance. Measured from the first value, so that equal values have no variance at all."""
    offsets = values - values[0]
    weight = len(values) if weights is None else float(weights.sum())
    shift = float((offsets if weights is None else offsets * weights).sum()) / weight
    offsets -= shift
    offsets *= offsets
    mean = float(values[0]) + shift
    variance = float((offsets if weights is None else offsets * weights).sum()) / weight
    return (0.0 if mean * mean < 1e-14 * variance else mean), variance  # what is left where values cancel


class Gini(Scorer):
    """For classes, or buckets of `numbers`. `brier_share` blends the loss from errors to Brier's score."""

    def __init__(
        self,
        labels: Array,
        classes: int,
        weights: Array | None,
        min_leaf: int,
        brier_share: float,
        numbers: Array | None = None,
    ) -> None:
        super().__init__(weights, classes, min_leaf)
        self.labels = labels.astype(np.min_scalar_type(classes + 1))
        self.classes, self.brier_share, self.numbers = classes, brier_share, numbers
        self.entries.append(Entry(self.labels, self.amounts))
        self.has_many_classes = self.channels == classes > FEW_CLASSES

    def weight(self, sums: Array) -> Array:
        weight: Array = sums[:, 0] + sums[:, 1] if self.classes == 2 else sums[:, : self.classes].sum(axis=1)
        return weight

    def part(self, sums: Array, weight: Array, total: Array) -> Array:
        shares = total[:, : self.classes] / self.weight(total)[:, None]
        weight = weight.astype(np.float64)
        squares: Array
        if self.classes == 2:  # the two deviate alike
            squares = sums[:, 1] - weight * shares[:, 1]
            squares *= squares
            squares *= 2 / self.unit
        else:
            deviations = weight[:, None] * shares
            deviations -= sums[:, : self.classes]
            squares = np.einsum("ncm,ncm->nm", deviations, deviations) / self.unit
        weight += 1e-100  # in place of 0 / 0
        squares /= weight
        return squares

    def order_keys(self, sums: Array, total: Array) -> list[Array]:
        weight = np.maximum(self.weight(sums), 1)
        if self.classes <= 2:
            return [sums[:, self.classes - 1] / weight]
        heaviest = np.argsort(-total[:, : self.classes, 0], axis=1, kind="stable")[:, :_CATEGORY_ORDERS]
        return [sums[np.arange(len(sums)), labels] / weight for labels in heaviest.T]

    def measure(self, rows: Array) -> tuple[TreeNode, Array]:
        if self.amounts is None and self.classes == 2:
            weight, last = len(rows), np.count_nonzero(self.labels.take(rows))
            total = np.array([weight - last, last], np.int64)
        elif self.amounts is None:
            total, weight = np.bincount(self.labels.take(rows), minlength=self.classes), len(rows)
        else:
            total = np.zeros(self.channels, np.int64)
            np.add.at(total, self.labels.take(rows).astype(np.intp), self.amounts.take(rows))
            weight = int(total.sum())
            total[self.classes :] = len(rows)
        label = self.classes - 1 - int(total[self.classes - 1 :: -1].argmax())
        sums = total[total > 0].tolist() if self.has_many_classes else total.tolist()[: self.classes]
        gini = (weight * weight - sum(map(mul, sums, sums))) / (weight * weight)
        node = TreeNode(len(rows), weight / self.unit, label, total[: self.classes] / weight, gini)
        if self.numbers is not None:
            weights = None if self.weights is None else self.weights.take(rows)
            node.value, variance = _moments(self.numbers.take(rows), weights)
            node.spread = math.sqrt(variance)
        return node, total

    def scale(self, node: TreeNode) -> float:
        return node.weight

    def loss(self, leaf: TreeNode) -> float:
        wrong = 0.0 if self.brier_share == 1 else 1 - float(leaf.shares[int(leaf.value)])
        return leaf.weight * ((1 - self.brier_share) * wrong + self.brier_share * leaf.impurity)

    def row_losses(self, leaf: TreeNode, rows: Array) -> Array:
        if not len(rows):
            return _NO_SHARES
        labels = self.labels.take(rows)
        losses: Array = leaf.shares.take(labels)
        losses *= -2 * self.brier_share
        losses += self.brier_share * (2 - leaf.impurity)  # Brier's score, exactly 0 in a pure leaf
        if self.brier_share < 1:
            np.add(losses, 1 - self.brier_share, out=losses, where=labels != int(leaf.value))
        return losses


def _x_log_x(counts: Array) -> Array:
    floats = np.maximum(counts, 1.0)
    floats *= np.log2(floats)
    return floats


class Entropy(Gini):
    @cached_property
    def _x_log_x(self) -> Callable[[Array], Array]:
        """With no weights, sums are counts of rows, and a table is quicker than a logarithm."""
        if self.weights is not None:
            return _x_log_x
        return partial(_x_log_x(np.arange(len(self.labels) + 1)).take, mode="clip")

    def part(self, sums: Array, weight: Array, total: Array) -> Array:
        whole, x_log_x = self.weight(total), self._x_log_x
        bits = (x_log_x(whole) - x_log_x(total[:, : self.classes]).sum(axis=1)) / whole
        saved: Array = weight * bits - x_log_x(weight) + x_log_x(sums[:, : self.classes]).sum(axis=1)
        return saved / self.unit

    def _both_parts(self, left: Array, weight: Array, rest: Array, total: Array) -> Array:
        gains: Array = self.part(left, weight, total) + self.part(total - left, rest, total)
        return np.maximum(gains, 0.0, out=gains)

    def impurity(self, node: TreeNode) -> float:
        return entropy(node.shares)


def entropy(weights: Array) -> float:
    shares = weights[weights > 0] / weights.sum()
    return abs(float((shares * np.log2(shares)).sum()))


class SquaredError(Scorer):
    def __init__(self, numbers: Array, weights: Array | None, min_leaf: int) -> None:
        super().__init__(weights, 2, min_leaf)
        self.numbers = numbers
        centred = numbers - numbers[0]
        self._targets, self._target_unit = fixed_point(centred if weights is None else centred * weights)
        self.entries += [Entry(0, self.amounts), Entry(1, self._targets)]

    def part(self, sums: Array, weight: Array, total: Array) -> Array:
        weight = weight.astype(np.float64)
        squares: Array = sums[:, 1] - weight * (total[:, 1] / total[:, 0])
        squares *= squares
        squares *= self.unit / self._target_unit**2
        weight += 1e-100  # in place of 0 / 0
        squares /= weight
        return squares

    def order_keys(self, sums: Array, total: Array) -> list[Array]:
        return [sums[:, 1] / np.maximum(sums[:, 0], 1)]

    def measure(self, rows: Array) -> tuple[TreeNode, Array]:
        weight = len(rows) if self.amounts is None else int(self.amounts.take(rows).sum())
        total = np.array([weight, self._targets.take(rows).sum(), len(rows)][: self.channels], np.int64)
        weights = None if self.weights is None else self.weights[rows]
        mean, variance = _moments(self.numbers.take(rows), weights)
        return TreeNode(len(rows), weight / self.unit, mean, _NO_SHARES, variance, math.sqrt(variance)), total

    def row_losses(self, leaf: TreeNode, rows: Array) -> Array:
        losses: Array = np.square(self.numbers.take(rows) - leaf.value)
        return losses


class Preference(SquaredError):
    """Rows each favour one of two branches by some amount. The gain is how far a split obliges them."""

    def __init__(self, amounts: Array) -> None:
        super().__init__(amounts, None, 1)
        self._targets, self._target_unit = fixed_point(amounts)
        self.entries[1] = Entry(1, self._targets)

    def _both_parts(self, left: Array, weight: Array, rest: Array, total: Array) -> Array:
        gains: Array = np.abs(left[:, 1] - total[:, 1] / 2) / self._target_unit
        return gains


def make_scorer(
    problem: Problem, settings: Settings, brier_share: float = 0.0, inputs: Sequence[int] | None = None
) -> Scorer:
    """Weights are scaled to a mean near 1, by a power of two, which keeps their ratios exact.

    `inputs` are those that formulas may read.
    """
    weights, min_leaf = problem.weights, settings.min_samples_leaf
    if weights is not None:
        weights = np.asarray(weights, np.float64)
        weights = np.ldexp(weights, -math.frexp(float(weights.max()))[1])
        weights = np.ldexp(weights, -round(math.log2(weights.mean())))
    criterion = settings.criterion_for(problem)
    kind = Entropy if criterion in ("entropy", "gain-ratio") else Gini
    if problem.classes:
        brier_share = 1.0 if settings.mixed_leaves else brier_share
        return kind(problem.target, len(problem.classes), weights, min_leaf, brier_share)
    if inputs is not None or problem.target.ndim > 1:
        return FormulaError(problem, weights, min_leaf, inputs or ())
    numbers = problem.target.astype(np.float32).astype(np.float64)
    if settings.label_bins is None or criterion == "mse":
        return SquaredError(numbers, weights, min_leaf)
    inner_edges = np.array(settings.label_bins[1:-1], np.float32)
    buckets = np.searchsorted(inner_edges, numbers.astype(np.float32), side="right")
    return kind(buckets, len(inner_edges) + 1, weights, min_leaf, 1.0, numbers)
