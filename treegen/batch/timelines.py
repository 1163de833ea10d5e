"""Replays recorded timelines, where each row's decision depends on the earlier rows of its run.

They go one row at a time, which the generated Python does far sooner than numpy could.
"""

from collections.abc import Callable, Iterator, Mapping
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
_Call = tuple[tuple[Any, ...], dict[str, Any]]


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
    player = Player(brain, columns, np.arange(size) if runs is None else runs, dt, seed, memories)
    if visit is None:
        return player.decide(np.arange(size))
    return decide(brain, columns, size, player.memories_before(np.arange(size)), seconds, visit)


class Player:
    """Plays the rows of a replay in order, and keeps each run's memory."""

    def __init__(
        self,
        brain: ir.Brain,
        columns: Columns,
        runs: Array,
        dt: Array | None = None,
        seed: int = 0,
        memories: Mapping[int, Saved] | None = None,
    ) -> None:
        self.brain, self.columns, self.runs, self.seed = brain, columns, runs, seed
        self.module, self.names = load_python(brain)
        self.dt = np.zeros(len(runs)) if dt is None else dt
        self.loaded = memories or {}
        self.npcs: dict[int, Any] = {}  # each run's memory

    def decide(self, rows: Array) -> Decisions:
        brain, decide = self.brain, self.module.decide
        results = {name: self.names.arguments.get(name, "value") for name in brain.results}
        fields = [*results.values(), "rule", *(["action"] if brain.keeps and brain.actions else [])]

        def decided(calls: Iterator[_Call]) -> dict[str, Array]:
            made = [decide(*inputs, **options) for inputs, options in calls]
            return {field: np.fromiter(map(attrgetter(field), made), float, len(made)) for field in fields}

        found = self._in_chunks(rows, decided)
        arguments = {name: found[field] for name, field in results.items()}
        return Decisions(brain, found["rule"].astype(np.intp), arguments, found.get("action"))

    def memories_before(self, rows: Array) -> dict[str, Array]:
        """Decides the rows, and gives what was remembered before each."""

        def remembered(calls: Iterator[_Call]) -> dict[str, Array]:
            saved = []
            for inputs, options in calls:
                saved.append(options["memory"].save())
                self.module.decide(*inputs, **options)
            return from_saved(self.brain, saved)

        return self._in_chunks(rows, remembered)

    def memory_before(self, row: int) -> reference.Memory:
        """Plays one row's run up to it, and gives what its NPC remembers before the row's `dt` passes."""
        if len(earlier := np.flatnonzero(self.runs[:row] == self.runs[row])):
            self.decide(earlier)
        return to_reference(self.brain, self.memories_before(np.array([row])), 0)

    def _in_chunks(
        self, rows: Array, play: Callable[[Iterator[_Call]], dict[str, Array]]
    ) -> dict[str, Array]:
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        parts = [play(self._calls(rows[start : start + _ROWS_AT_ONCE])) for start in starts]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _calls(self, rows: Array) -> Iterator[_Call]:
        """The arguments of each row's decision. One dict serves them all, which is quicker."""
        columns = {name: column[rows] for name, column in self.columns.items()}
        given = python_inputs(self.brain, columns, len(rows))
        inputs = zip(*given, strict=True) if given else repeat((), len(rows))
        changes, options = self._params(columns, len(rows)), dict[str, Any]()
        calls = zip(inputs, changes, self._memories(rows), self.dt[rows].tolist(), strict=True)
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
