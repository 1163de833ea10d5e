"""What a tree is learned from, and the settings that say how."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from treegen.arrays import Array
from treegen.learn.trees.tree import FittedTree
from treegen.tables.table import Column

Algorithm: TypeAlias = Literal["auto", "id3", "c45", "cart"]
Criterion: TypeAlias = Literal["gini", "entropy", "gain-ratio", "mse"]
Progress: TypeAlias = Callable[[str, float], None]  # told a stage, and the share of it that is done

FEW_CLASSES = 6
_USUAL_CRITERION: dict[Algorithm, Criterion] = {"id3": "entropy", "c45": "gain-ratio"}


@dataclass(frozen=True)
class Problem:
    """One row or more. Two category columns may be compared where their `categories` are equal."""

    features: tuple[Column, ...]
    target: Array  # positions in `classes`, or else finite numbers: one for each row, or a line
    classes: tuple[str, ...] = ()  # sorted, since a tie goes to the last
    weights: Array | None = None  # finite and not negative, with some above 0
    groups: Array | None = None  # integers from 0; the rows of a group are held out together
    arguments: tuple[Column, ...] = ()  # of the actions; unknown where a row has none
    takes: tuple[tuple[int, ...], ...] = ()  # for each class, positions in `arguments`

    @property
    def size(self) -> int:
        return len(self.target)

    def take(self, rows: Array) -> Problem:
        return Problem(
            tuple(replace(column, values=column.values[rows], spelling=None) for column in self.features),
            self.target[rows],
            self.classes,
            None if self.weights is None else self.weights[rows],
            None if self.groups is None else self.groups[rows],
            tuple(replace(column, values=column.values[rows], spelling=None) for column in self.arguments),
            self.takes,
        )


class Size(NamedTuple):
    """What cross-validation found."""

    alpha: float  # the loss that a leaf must save
    leaves: float  # that greedy trees have when they are pruned at that alpha
    noise: float  # the least held-out loss for each row
    baseline: float  # the same for a single leaf
    exact_leaves: int  # the most that a tree which gets every row right may have, and be preferred


class Tuning(NamedTuple):
    """The hyperparameters of `auto`."""

    size: Size
    has_pairs: bool
    inputs: list[int] | None  # those that formulas may read


@dataclass(frozen=True)
class Settings:
    algorithm: Algorithm = "auto"
    criterion: Criterion | None = None  # None is the algorithm's own
    max_leaves: int | None = None
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    label_bins: tuple[float, ...] | None = None  # rising edges of the buckets that score a numeric target
    cuts: Mapping[int, Sequence[float]] | None = None  # by feature: the only t allowed in `x < t`
    mixed_leaves: bool = False  # learn the mix of classes, and write mixed leaves as `choose`
    pairs: bool = True  # whether a test may read several inputs
    effort: float = 1.0  # the share of the usual work that `auto` spends
    start: FittedTree | None = None  # from like rows: `auto` also tries its questions
    tuning: Tuning | None = None  # from like rows: `auto` need not cross-validate again

    def criterion_for(self, problem: Problem) -> Criterion:
        if not problem.classes and self.label_bins is None:
            return "mse"
        # Gini splits one class off at a time, where entropy halves them, and so has more rows for each test.
        has_many_classes = self.algorithm == "auto" and len(problem.classes) > FEW_CLASSES
        return self.criterion or _USUAL_CRITERION.get(
            self.algorithm, "entropy" if has_many_classes else "gini"
        )
