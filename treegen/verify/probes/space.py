"""Everything that one decision depends on, as a row of numbers that a search can change.

A row is the inputs, the params, the states that the game sets, each list's count and room for its items,
`dt`, and a position in `Space.pasts`.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.memory import Memory, fresh_memory
from treegen.batch.plans import plan_of
from treegen.batch.watching import mixed
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.verify.probes.numbers import assorted, outsider
from treegen.verify.probes.timelines import CONTINUES, Probes, Settable, is_optional, settable

DT, PAST = -2, -1

_POOL_SIZE = 512
_MOST_ITEMS = 6
_FRESH_NPCS, _NEW_PASTS = 64, 32
_EDGE_SEEDS = (0, 1, 2**31, 2**32 - 1)
_FRAME_TIMES = (0.0, 1 / 60, 0.1, 0.25, 0.5, 1.0)


class Past(NamedTuple):
    seed: int
    rows: tuple[Array, ...]


class Space:
    def __init__(
        self, brain: ir.Brain, landmarks: Mapping[str, list[float]], random: np.random.Generator
    ) -> None:
        """`landmarks` has the constants that each value or field is compared with, and under "" the times."""
        self.brain = brain
        self.random = random
        self.declared: list[Settable | None] = list(settable(brain))  # by column
        self.position = {each.name: at for at, each in enumerate(settable(brain))}
        self.params = [self.position[each.name] for each in brain.params]
        self.states = [self.position[each.name] for each in brain.states]
        self.items: dict[str, Array] = {}  # for each list, its columns as a matrix of items by fields
        pools = [self._pool(each, landmarks) for each in settable(brain)]
        for each in brain.lists:
            fields, room = brain.record_of[each.name].fields, min(each.size + 1, _MOST_ITEMS)
            self.position[each.name] = len(pools)
            self.items[each.name] = len(pools) + 1 + np.arange(room * len(fields)).reshape(room, -1)
            self.declared += [None, *fields * room]
            pools += [np.arange(_POOL_SIZE) % (room + 1), *[self._pool(f, landmarks) for f in fields] * room]
        times = assorted(
            ir.FLOAT, [time / n for time in landmarks.get("", ()) for n in (1, 2)], _POOL_SIZE, random
        )
        times[: _POOL_SIZE // 2] = random.choice(_FRAME_TIMES, _POOL_SIZE // 2)
        self._pools = np.column_stack([*pools, times, np.zeros(_POOL_SIZE)])
        self.declared += [ir.Input("", ir.FLOAT), None]
        seeds = [*_EDGE_SEEDS, *random.integers(2**32, size=_FRESH_NPCS - len(_EDGE_SEEDS)).tolist()]
        self.pasts = [Past(seed, ()) for seed in seeds]
        self._memory = fresh_memory(brain, seeds)  # after each past
        self._kinds = np.zeros(0, np.uint64)  # a digest of each of those memories

    def unknowns(self, declared: Settable) -> list[float]:
        """The ways in which a game can pass an unknown."""
        if isinstance(declared, ir.State):
            return []
        found = [math.nan] if declared.type is ir.FLOAT or is_optional(declared) else []
        return [*found, outsider(self.brain, declared.type)] if declared.type in self.brain.numbers else found

    def sample(self, column: int, size: int) -> Array:
        if column == PAST:
            among = self.random.choice(
                [len(_EDGE_SEEDS), _FRESH_NPCS, len(self.pasts)], size, p=[0.1, 0.15, 0.75]
            )
            return self.random.integers(among).astype(np.float64)
        return self._pools[:, column].take(self.random.integers(_POOL_SIZE, size=size))

    def rows(self, size: int) -> Array:
        """Random rows. Half leave every param at its default, and many have items that tie."""
        chance = self.random.random
        rows = np.take_along_axis(
            self._pools, self.random.integers(_POOL_SIZE, size=(size, len(self.declared))), 0
        )
        rows[:, PAST] = self.sample(PAST, size)
        rows[:, self.states] = np.where(
            chance((size, len(self.states))) < 0.3, rows[:, self.states], math.nan
        )
        for items in self.items.values():
            for earlier, later in pairwise(items):
                rows[:, later] = np.where(chance((size, len(later))) < 0.2, rows[:, earlier], rows[:, later])
        rows[::2] = self.untuned(rows[::2])
        return rows

    def untuned(self, rows: Array) -> Array:
        """One row or many, with the params at their defaults."""
        rows = rows.copy()
        rows[..., self.params] = [self.brain.number_of(each.default) for each in self.brain.params]
        return rows

    def blank_row(self) -> Array:
        blanks = [self.brain.number_of(self.brain.blank(each.type)) if each else 0 for each in self.declared]
        row = self.untuned(np.array(blanks, np.float64))
        row[self.states] = math.nan
        return row

    def shaken(self, rows: Array, most_changed: float = 0.5) -> Array:
        """Rows with some of their columns drawn anew."""
        shares = self.random.uniform(0, most_changed, (len(rows), 1))
        return np.where(self.random.random(rows.shape) < shares, self.rows(len(rows)), rows)

    def columns(self, rows: Array) -> dict[str, Array]:
        columns = {name: rows[:, at] for name, at in self.position.items()}
        for name, items in self.items.items():
            for at, field in enumerate(self.brain.record_of[name].fields):
                columns[f"{name}.{field.name}"] = rows[:, items[:, at]]
        return columns

    def memory(self, rows: Array) -> Memory:
        """What each row's NPC remembers, once the game has set its states."""
        memory = {name: column.take(rows[:, PAST].astype(np.intp)) for name, column in self._memory.items()}
        for slot in plan_of(self.brain).program.memory:
            if slot.role == "state":
                given = rows[:, self.position[slot.owner]]
                given = given.astype(np.float32) if slot.type is ir.FLOAT else given
                memory[slot.name] = np.where(np.isnan(given), memory[slot.name], given)
        return memory

    def remember(self, rows: Array, after: Mapping[core.MemorySlot, Array]) -> None:
        """Lets later rows go on from some of those that leave a kind of memory that no past has left."""
        kinds = np.zeros(len(rows), np.uint64)
        for slot, values in after.items():
            if slot.role not in ("seed", "argument"):
                kind = np.sign(values, dtype=np.float64) if slot.type in core.NUMBERS else values
                kinds = mixed(kinds, np.where(np.isnan(kind), -2, kind).astype(np.int64).view(np.uint64))
        shuffled = self.random.permutation(len(rows))
        firsts = shuffled[np.sort(np.unique(kinds[shuffled], return_index=True)[1])]
        chosen = firsts[~np.isin(kinds[firsts], self._kinds)][:_NEW_PASTS]
        self._kinds = np.append(self._kinds, kinds[chosen])
        for row in rows[chosen]:
            seed, earlier = self.pasts[int(row[PAST])]
            self.pasts.append(Past(seed, (*earlier, row)))
        self._memory = {slot.name: np.append(self._memory[slot.name], after[slot][chosen]) for slot in after}

    def probes(self, timelines: Array) -> Probes:
        """Timelines of equal length, each after the past of its first row."""
        played: list[Array] = []
        seeds: list[int] = []
        for timeline in timelines:
            seed, earlier = self.pasts[int(timeline[0, PAST])]
            played += (*earlier, *timeline)
            seeds += [seed, *[CONTINUES] * (len(earlier) + len(timeline) - 1)]
        rows = np.reshape(played, (-1, len(self.declared)))
        rows[:, [each is None or each.type is not ir.FLOAT for each in self.declared]] += 0.0  # no -0 there
        lists = {
            name: [row.take(items[: int(row[self.position[name]])]) for row in rows]
            for name, items in self.items.items()
        }
        values = rows[:, : len(settable(self.brain))]
        return Probes(self.brain, values, lists, rows[:, DT], np.array(seeds, np.int64))

    def _pool(self, declared: Settable, landmarks: Mapping[str, list[float]]) -> Array:
        unknowns = self.unknowns(declared)
        if declared.type in ir.NUMERIC:
            default = [] if isinstance(declared, ir.Input) else [self.brain.number_of(declared.default)]
            marks = [*landmarks.get(declared.name, ()), *default, *(declared.range or ())]
            pool = assorted(declared.type, marks, _POOL_SIZE, self.random)
        else:
            numbers = list(self.brain.numbers.get(declared.type, {"false": 0, "true": 1}).values())
            pool = self.random.choice(np.array(numbers, np.float64), _POOL_SIZE)
            if declared.type is not ir.BOOL and unknowns:
                unknowns += [INT_MIN, INT_MAX, min(max(numbers) + 1, INT_MAX), max(min(numbers) - 1, INT_MIN)]
        if unknowns:
            pool[: _POOL_SIZE // 12] = np.resize(unknowns, _POOL_SIZE // 12)
        return pool
