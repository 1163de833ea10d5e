"""Decisions to be made, in a form that every target can be given."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from treegen import ir, reference
from treegen.arrays import Array
from treegen.batch import Columns
from treegen.batch.generated import load_python
from treegen.batch.memory import Saved, from_saved, to_reference
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.verify.probes.numbers import outsider

CONTINUES = -1

Settable = ir.Input | ir.Param | ir.State


def inputs_and_params(brain: ir.Brain) -> tuple[ir.Input | ir.Param, ...]:
    return (*brain.inputs, *brain.params)


def settable(brain: ir.Brain) -> tuple[Settable, ...]:
    return (*inputs_and_params(brain), *brain.states)


def is_optional(declared: Settable) -> bool:
    return isinstance(declared, ir.Input) and declared.optional


@dataclass(frozen=True)
class Probes:
    """A row for each decision. The rows of one NPC's timeline are adjacent."""

    brain: ir.Brain
    values: Array  # a column for each of `settable(brain)`; a state that the game leaves alone is NaN
    lists: dict[str, list[Array]]  # for each row, a matrix of items by fields
    dt: Array
    seeds: Array  # a new NPC's seed, or CONTINUES where the row goes on from the one before
    memories: dict[int, reference.Memory] = field(default_factory=dict)  # of the new NPCs that are not fresh

    @classmethod
    def from_columns(
        cls,
        brain: ir.Brain,
        columns: Columns,
        size: int,
        runs: Array | None = None,
        dt: Array | None = None,
        saved: Mapping[int, Saved] | None = None,
    ) -> tuple[Self, Array]:
        """Recorded rows, and where each was in the columns. Rows that no game could pass are left out."""
        values = np.full((size, len(settable(brain))), math.nan)
        possible = np.ones(size, np.bool_)
        for column, declared in zip(values.T, inputs_and_params(brain), strict=False):
            possible &= _filled(column, columns.get(declared.name), declared, brain)
        lists = {}
        for name, record in brain.record_of.items():
            counts = columns.get(name, np.zeros(size)).astype(np.intp)
            items = np.zeros((size, counts.max(initial=0), len(record.fields)))
            for at, each in enumerate(record.fields):
                given = columns.get(f"{name}.{each.name}")
                fits = _filled(
                    items[..., at], None if given is None else given[:, : items.shape[1]], each, brain
                )
                possible &= (fits | (np.arange(items.shape[1]) >= counts[:, None])).all(axis=1)
            lists[name] = [each[:count] for each, count in zip(items, counts.tolist(), strict=True)]
        runs = np.arange(size) if runs is None or not brain.has_memory else runs
        order = np.argsort(runs, kind="stable")
        order = order[possible[order]]
        seeds = np.where(np.diff(runs[order], prepend=-1) != 0, runs[order].astype(np.int64), CONTINUES)
        lists = {name: [each[row] for row in order] for name, each in lists.items()}
        values, memories = values[order], {}
        if saved and brain.has_memory:
            memories = {
                at: _loaded(brain, saved[row]) for at, row in enumerate(order.tolist()) if row in saved
            }
        for at, memory in memories.items():
            seeds[at] = memory.seed
            values[at, len(inputs_and_params(brain)) :] = [memory.states[each.name] for each in brain.states]
        dt = np.zeros(len(order)) if dt is None else dt[order]
        return cls(brain, values, lists, dt, seeds, memories), order

    def __len__(self) -> int:
        return len(self.dt)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.brain,
            np.concatenate([self.values, other.values]),
            {name: rows + other.lists[name] for name, rows in self.lists.items()},
            np.concatenate([self.dt, other.dt]),
            np.concatenate([self.seeds, other.seeds]),
            self.memories | {len(self) + row: memory for row, memory in other.memories.items()},
        )

    def timeline(self, row: int) -> range:
        """The rows that lead up to one, and that row."""
        return range(np.flatnonzero(self.seeds[: row + 1] != CONTINUES)[-1], row + 1)

    def has_default_params(self) -> Array:
        defaults = np.array([self.brain.number_of(param.default) for param in self.brain.params], np.float64)
        params = self.values[:, len(self.brain.inputs) :][:, : len(defaults)]
        same: Array = ((params == defaults) & (np.signbit(params) == np.signbit(defaults))).all(axis=1)
        return same

    def given(self, row: int) -> dict[str, Any]:
        """One row as the reference takes it, with the states beside the inputs."""
        found = {
            each.name: x for each, x in zip(settable(self.brain), self.values[row].tolist(), strict=True)
        }
        for name, record in self.brain.record_of.items():
            fields = [each.name for each in record.fields]
            found[name] = [dict(zip(fields, item, strict=True)) for item in self.lists[name][row].tolist()]
        return found

    def decisions(self) -> Iterator[tuple[reference.Decision, reference.Memory]]:
        """What the reference decides in each row, with the NPC's memory as it is then."""
        brain, memory = self.brain, reference.Memory()
        for row, (seed, dt) in enumerate(zip(self.seeds.tolist(), self.dt.tolist(), strict=True)):
            given = self.given(row)
            if seed != CONTINUES:
                memory = self.memories[row].copy() if row in self.memories else reference.Memory(seed)
            memory.states |= {s.name: given[s.name] for s in brain.states if not math.isnan(given[s.name])}
            yield reference.decide(brain, given, memory, dt), memory


def _loaded(brain: ir.Brain, saved: Saved) -> reference.Memory:
    """A memory that any rules saved, as these rules take it."""
    module, _ = load_python(brain)
    memory = to_reference(brain, from_saved(brain, [module.Memory(**saved).save()]), 0)
    # A harness cannot be told to set an unknown.
    memory.arguments = {name: x for name, x in memory.arguments.items() if not math.isnan(x)}
    return memory


def _filled(column: Array, given: Array | None, declared: ir.Input | ir.Param, brain: ir.Brain) -> Array:
    """Fills a column, and says which of its values a game could pass."""
    column[:] = brain.starting_value(declared) if given is None else given
    if isinstance(declared.type, ir.EnumType) and not is_optional(declared):
        column[np.isnan(column)] = outsider(brain, declared.type)
    if declared.type is not ir.FLOAT:
        column += 0.0  # only a float has a -0
    whole = (column == np.rint(column)) & (column >= INT_MIN) & (column <= INT_MAX)
    fits: Array = whole | (np.isnan(column) & is_optional(declared)) | (declared.type is ir.FLOAT)
    return fits
