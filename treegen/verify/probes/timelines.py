"""Decisions to be made, in a form that every target can be given."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Columns, Decisions, replay
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.verify.probes.numbers import outsider

CONTINUES = -1


def settable(brain: ir.Brain) -> tuple[ir.Input | ir.Param, ...]:
    return (*brain.inputs, *brain.params)


def is_optional(declared: ir.Input | ir.Param) -> bool:
    return isinstance(declared, ir.Input) and declared.optional


@dataclass(frozen=True)
class Probes:
    """A row for each decision. The rows of one NPC's timeline are adjacent."""

    brain: ir.Brain
    values: Array  # a column for each of `settable(brain)`, in the interpreter's numbers
    dt: Array
    seeds: Array  # a new NPC's seed, or CONTINUES where the row goes on from the one before

    @classmethod
    def from_columns(
        cls, brain: ir.Brain, columns: Columns, size: int, runs: Array | None = None, dt: Array | None = None
    ) -> tuple[Self, Array]:
        """Recorded rows, and where each was in the columns. Rows that no game could pass are left out."""
        values = np.zeros((size, len(settable(brain))))
        possible = np.ones(size, np.bool_)
        for column, declared in zip(values.T, settable(brain), strict=True):
            default = brain.number_of(declared.default) if isinstance(declared, ir.Param) else 0
            column[:] = columns.get(declared.name, default)
            if isinstance(declared.type, ir.EnumType) and not is_optional(declared):
                column[np.isnan(column)] = outsider(brain, declared.type)
            if declared.type is not ir.FLOAT:
                whole = (column == np.rint(column)) & (column >= INT_MIN) & (column <= INT_MAX)
                possible &= whole | (np.isnan(column) & is_optional(declared))
        runs = np.arange(size) if runs is None or not brain.has_memory else runs
        order = np.argsort(runs, kind="stable")
        order = order[possible[order]]
        seeds = np.where(np.diff(runs[order], prepend=-1) != 0, runs[order].astype(np.int64), CONTINUES)
        return cls(brain, values[order], np.zeros(len(order)) if dt is None else dt[order], seeds), order

    def __len__(self) -> int:
        return len(self.dt)

    def __add__(self, other: Self) -> Self:
        pairs = (self.values, other.values), (self.dt, other.dt), (self.seeds, other.seeds)
        return type(self)(self.brain, *map(np.concatenate, pairs))

    def timeline(self, row: int) -> range:
        """The rows that lead up to one, and that row."""
        return range(np.flatnonzero(self.seeds[: row + 1] != CONTINUES)[-1], row + 1)

    def has_default_params(self) -> Array:
        defaults = np.array([self.brain.number_of(param.default) for param in self.brain.params], np.float64)
        params = self.values[:, len(self.brain.inputs) :]
        same: Array = ((params == defaults) & (np.signbit(params) == np.signbit(defaults))).all(axis=1)
        return same

    def decisions(self) -> Decisions:
        """What the interpreter decides."""
        columns = {each.name: self.values[:, at] for at, each in enumerate(settable(self.brain))}
        starts = self.seeds != CONTINUES
        return replay(
            self.brain, columns, len(self), np.cumsum(starts) - 1, self.dt, seeds=self.seeds[starts]
        )
