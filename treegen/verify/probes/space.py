"""Everything that one decision depends on, as a row of numbers that a search can change."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Decisions, Frame, Memory, Visitor, decide
from treegen.batch.memory import blank
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.verify.probes.numbers import assorted, beside, outsider
from treegen.verify.probes.timelines import CONTINUES, Probes, is_optional, settable

# A row is the inputs, the params, `dt`, and a position in `Space.pasts`.
DT, PAST = -2, -1

_POOL_SIZE = 512
_FRESH_NPCS = 64
_EDGE_SEEDS = (0, 1, 2**31, 2**32 - 1)
_FRAME_TIMES = (0.0, 1 / 60, 0.1, 0.25, 0.5, 1.0)


class Sweep(NamedTuple):
    """One row, with each of several values in one of its columns."""

    row: Array
    column: int
    values: Array


def swept_rows(sweeps: list[Sweep]) -> Array:
    starts, columns, values = zip(*sweeps, strict=True)
    counts = list(map(len, values))
    rows = np.repeat(starts, counts, axis=0)
    rows[np.arange(len(rows)), np.repeat(columns, counts)] = np.concatenate(values)
    return rows


class Past(NamedTuple):
    seed: int
    rows: tuple[Array, ...]


class Space:
    def __init__(self, brain: ir.Brain, random: np.random.Generator) -> None:
        self.brain = brain
        self.random = random
        self.declared = settable(brain)
        self.position = {each.name: at for at, each in enumerate(self.declared)}
        seeds = [*_EDGE_SEEDS, *random.integers(2**32, size=_FRESH_NPCS - len(_EDGE_SEEDS)).tolist()]
        self.pasts = [Past(seed, ()) for seed in seeds]
        self._memory = Memory.fresh(brain, seeds)  # after each past
        landmarks = _landmarks(brain)
        pools = [self._pool(each, landmarks[each.name]) for each in self.declared]
        self._pools = np.column_stack([*pools, self._dt_pool(landmarks[""]), np.zeros(_POOL_SIZE)])

    def type(self, column: int) -> ir.Type:
        return ir.FLOAT if column == DT else self.declared[column].type

    def unknowns(self, column: int) -> list[float]:
        """The ways in which a game can pass an unknown."""
        type = self.type(column)
        found = [math.nan] if type is ir.FLOAT or is_optional(self.declared[column]) else []
        return [*found, outsider(self.brain, type)] if isinstance(type, ir.EnumType) else found

    def sample(self, column: int, size: int) -> Array:
        if column == PAST:
            among = np.where(self.random.random(size) < 0.25, _FRESH_NPCS, len(self.pasts))
            return self.random.integers(among).astype(np.float64)
        return self._pools[:, column].take(self.random.integers(_POOL_SIZE, size=size))

    def rows(self, size: int) -> Array:
        """Random rows. Half leave every param at its default."""
        picks = self.random.integers(_POOL_SIZE, size=(size, self._pools.shape[1]))
        rows = np.take_along_axis(self._pools, picks, axis=0)
        rows[:, PAST] = self.sample(PAST, size)
        rows[::2] = self.untuned(rows[::2])
        return rows

    def untuned(self, rows: Array) -> Array:
        """One row or many, with the params at their defaults."""
        rows = rows.copy()
        rows[..., len(self.brain.inputs) : DT] = [self.brain.number_of(p.default) for p in self.brain.params]
        return rows

    def blank_row(self) -> Array:
        inputs = [blank(self.brain, each.type) for each in self.brain.inputs]
        return self.untuned(np.pad(inputs, (0, len(self.brain.params) + 2)))

    def shaken(self, rows: Array, most_changed: float = 0.5) -> Array:
        """Rows with some of their columns drawn anew."""
        shares = self.random.uniform(0, most_changed, (len(rows), 1))
        return np.where(self.random.random(rows.shape) < shares, self.rows(len(rows)), rows)

    def holds(self, condition: ir.Expr, sweep: Sweep, reads_memory: bool) -> Array:
        size = len(sweep.values)
        columns = _SweptColumns(self.position, sweep)
        memory = None
        if reads_memory:
            memory = self._memory.take(np.broadcast_to(columns.at(PAST), size).astype(np.intp))
            memory.pass_time(columns.at(DT))
        held: Array = Frame(self.brain, columns, size, memory).evaluate(condition) == 1
        return held

    def decide(self, rows: Array, visit: Visitor | None = None) -> tuple[Decisions, Memory | None]:
        """The decision of each row, and the memory that it leaves."""
        memory = self._memory.take(rows[:, PAST].astype(np.intp)) if self.brain.has_memory else None
        columns = {name: rows[:, at] for name, at in self.position.items()}
        return decide(self.brain, columns, len(rows), memory, rows[:, DT], visit), memory

    def remember(self, rows: Array, after: Memory) -> None:
        """Lets later rows go on from these."""
        for row in rows:
            seed, earlier = self.pasts[int(row[PAST])]
            self.pasts.append(Past(seed, (*earlier, row)))
        joined = {}
        for field in fields(Memory):
            old, new = getattr(self._memory, field.name), getattr(after, field.name)
            is_named = isinstance(old, dict)
            joined[field.name] = (
                {k: np.hstack([old[k], new[k]]) for k in old} if is_named else np.hstack([old, new])
            )
        self._memory = Memory(**joined)  # type: ignore[arg-type]

    def probes(self, timelines: Array) -> Probes:
        """Timelines of equal length, each after the past of its first row."""
        if not self.brain.has_memory:
            rows = timelines.reshape(-1, timelines.shape[-1])
            return Probes(self.brain, rows[:, :DT], np.zeros(len(rows)), np.zeros(len(rows), np.int64))
        played: list[Array] = []
        seeds: list[int] = []
        for timeline in timelines:
            seed, earlier = self.pasts[int(timeline[0, PAST])]
            played += (*earlier, *timeline)
            seeds += [seed, *[CONTINUES] * (len(earlier) + len(timeline) - 1)]
        rows = np.reshape(played, (-1, timelines.shape[-1]))
        return Probes(self.brain, rows[:, :DT], rows[:, DT], np.array(seeds, np.int64))

    def _pool(self, declared: ir.Input | ir.Param, landmarks: list[float]) -> Array:
        unknowns = self.unknowns(self.position[declared.name])
        if declared.type in ir.NUMERIC:
            pool = assorted(declared.type, [*landmarks, *(declared.range or ())], _POOL_SIZE, self.random)
        elif declared.type is ir.BOOL:
            pool = self.random.choice([0.0, 1.0], _POOL_SIZE)
        else:
            numbers = list(self.brain.numbers[declared.type].values())
            pool = self.random.choice(np.array(numbers, np.float64), _POOL_SIZE)
            unknowns += [INT_MIN, INT_MAX, min(max(numbers) + 1, INT_MAX), max(min(numbers) - 1, INT_MIN)]
        if unknowns:
            pool[: _POOL_SIZE // 12] = np.resize(unknowns, _POOL_SIZE // 12)
        return pool

    def _dt_pool(self, landmarks: list[float]) -> Array:
        periods = [choose.period for choose in self.brain.chooses if choose.period]
        times = [near for time in {*landmarks, *periods} for near in (*beside(time, ir.FLOAT), time / 2)]
        pool = assorted(ir.FLOAT, sorted(times), _POOL_SIZE, self.random)
        pool[: _POOL_SIZE // 2] = self.random.choice(_FRAME_TIMES, _POOL_SIZE // 2)
        return pool


class _SweptColumns(Mapping[str, Array]):
    """Each column that is not swept has a single entry, which numpy broadcasts."""

    def __init__(self, position: dict[str, int], sweep: Sweep) -> None:
        self._position = position
        self._sweep = sweep

    def at(self, column: int) -> Array:
        return self._sweep.values if column == self._sweep.column else self._sweep.row[column, None]

    def __getitem__(self, name: str) -> Array:
        return self.at(self._position[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._position)

    def __len__(self) -> int:
        return len(self._position)


def _landmarks(brain: ir.Brain) -> dict[str, list[float]]:
    """The constants that each value is compared with. Those of the timers are under the empty name."""
    found = defaultdict(list, {param.name: [brain.number_of(param.default)] for param in brain.params})
    evaluated = [expr for statement in brain.statements for expr in ir.evaluated_by(statement)]
    for expr in ir.subexpressions(*evaluated, *(let.value for let in brain.lets)):
        if isinstance(expr, ir.Compare | ir.In):
            operands = ir.operands(expr)
            constants = [brain.number_of(each) for each in operands if isinstance(each, ir.Literal)]
            for each in operands[:2]:
                if isinstance(each, ir.Ref | ir.Timer):
                    found[each.name if isinstance(each, ir.Ref) else ""] += constants
    return found
