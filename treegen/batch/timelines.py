"""Replays recorded timelines, where each row's decision depends on the earlier rows of its run.

They go one row at a time, which the generated Python does far sooner than numpy could.
"""

from collections.abc import Iterator, Mapping
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np

from treegen import ir, reference
from treegen.arrays import Array
from treegen.batch.decisions import Decisions, decide
from treegen.batch.generated import load_python, python_inputs, python_values
from treegen.batch.machine import Visitor
from treegen.batch.memory import Saved, fresh_memory, from_saved, to_reference
from treegen.batch.values import Columns

_ROWS_AT_ONCE = 8192  # as Python's objects


def replay(
    brain: ir.Brain,
    columns: Columns,
    size: int,
    runs: Array | None = None,
    dt: Array | None = None,
    seed: int = 0,
    visit: Visitor | None = None,
    memories: Mapping[int, Saved] | None = None,
) -> Decisions:
    """Decides every row. `runs` numbers each row's NPC from 0, and NPC n has the seed `seed + n`.

    The runs may be interleaved. With no `runs`, each row is an NPC of its own. Before a row that is in
    `memories`, its NPC loads that memory.
    """
    seconds = 0.0 if dt is None else dt
    if not brain.has_memory or not size or (runs is None and not memories):
        memory = fresh_memory(brain, np.arange(size) + seed % 2**32) if brain.has_memory else None
        return decide(brain, columns, size, memory, seconds, visit)
    player = _Player(brain, columns, size, runs, dt, seed, memories)
    if visit is None:
        return player.decide(np.arange(size))
    return decide(brain, columns, size, player.memory_before(np.arange(size)), seconds, visit)


def memory_before(
    brain: ir.Brain,
    columns: Columns,
    size: int,
    runs: Array | None,
    dt: Array | None,
    seed: int,
    memories: Mapping[int, Saved] | None,
    row: int,
) -> reference.Memory:
    """What the NPC of one row of a replay remembers, before that row's `dt` passes."""
    if not brain.has_memory:
        return reference.Memory()
    player = _Player(brain, columns, size, runs, dt, seed, memories)
    player.decide(np.flatnonzero(player.runs[:row] == player.runs[row]))
    return to_reference(brain, player.memory_before(np.array([row])), 0)


class _Player:
    def __init__(
        self,
        brain: ir.Brain,
        columns: Columns,
        size: int,
        runs: Array | None,
        dt: Array | None,
        seed: int,
        memories: Mapping[int, Saved] | None,
    ) -> None:
        self.brain = brain
        self.module, self.names = load_python(brain)
        self.columns = columns
        self.runs = np.arange(size) if runs is None else runs
        self.dt = np.zeros(size) if dt is None else dt
        self.seed = seed
        self.loaded = memories or {}
        self.npcs: dict[int, Any] = {}  # each run's memory

    def decide(self, rows: Array) -> Decisions:
        brain, decide = self.brain, self.module.decide
        results = {name: self.names.arguments.get(name, "value") for name in brain.results}
        found = {field: np.empty(len(rows)) for field in (*results.values(), "rule")}
        found |= {"action": np.empty(len(rows))} if brain.keeps and brain.actions else {}
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            made = [
                decide(*inputs, **options) for inputs, options in self._calls(rows[start:][:_ROWS_AT_ONCE])
            ]
            for field, column in found.items():
                column[start : start + len(made)] = np.fromiter(
                    map(attrgetter(field), made), float, len(made)
                )
        arguments = {name: found[field] for name, field in results.items()}
        return Decisions(brain, found["rule"].astype(np.intp), arguments, found.get("action"))

    def memory_before(self, rows: Array) -> dict[str, Array]:
        """Decides the rows, and gives what was remembered before each."""
        parts = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            saved = []
            for inputs, options in self._calls(rows[start:][:_ROWS_AT_ONCE]):
                saved.append(options["memory"].save())
                self.module.decide(*inputs, **options)
            parts.append(from_saved(self.brain, saved))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _calls(self, rows: Array) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
        """The arguments of each row's decision. One dict serves them all, which is quicker."""
        columns = {name: column[rows] for name, column in self.columns.items()}
        given = python_inputs(self.brain, columns, len(rows))
        inputs = zip(*given, strict=True) if given else repeat((), len(rows))
        options: dict[str, Any] = {}
        calls = zip(
            inputs,
            self._params(columns, len(rows)),
            self._memories(rows),
            self.dt[rows].tolist(),
            strict=True,
        )
        for values, params, memory, dt in calls:
            if params is not None:
                options["params"] = params
            options["memory"], options["dt"] = memory, dt
            yield values, options

    def _params(self, columns: Columns, size: int) -> list[Any]:
        """The params of each row in which they change, and None for the others."""
        found: list[Any] = [None] * size
        if tuned := [each for each in self.brain.params if each.name in columns]:
            bits = np.column_stack([columns[each.name] for each in tuned]).astype(np.float64).view(np.int64)
            changes = np.flatnonzero(np.append(True, (bits[1:] != bits[:-1]).any(axis=1)))
            values = [python_values(each, columns[each.name][changes], len(changes)) for each in tuned]
            fields = [self.names.params[each.name] for each in tuned]
            for row, *given in zip(changes.tolist(), *values, strict=True):
                found[row] = self.module.Params(**dict(zip(fields, given, strict=True)))
        return found

    def _memories(self, rows: Array) -> Iterator[Any]:
        npcs, loaded = self.npcs, self.loaded
        for row, run in zip(rows.tolist(), self.runs[rows].tolist(), strict=True):
            if row in loaded:
                npcs[run] = self.module.Memory(**loaded[row])
            elif run not in npcs:
                npcs[run] = self.module.Memory((self.seed + run) % 2**32)
            yield npcs[run]
