"""The values of `current`, `elapsed` and `since` along recorded timelines, as columns to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import replay
from treegen.batch.memory import Saved
from treegen.diagnostics import Diagnostic, Span
from treegen.tables import Column, Table, bind

_MOST_TIMED_ACTIONS = 24

Memories = Mapping[int, Saved]  # a recording's `_memory`, by row


@dataclass(frozen=True)
class Timeline:
    table: Table  # every row, since time passes in those that are not learned from too
    rows: Array  # those that are learned from
    actions: tuple[str, ...]
    memories: Memories

    @property
    def refs(self) -> list[ir.Expr]:
        timed = () if self.table.dt is None else (None, *self.actions[:_MOST_TIMED_ACTIONS])
        return [ir.Current(), *map(ir.Timer, timed)]

    @property
    def notices(self) -> list[Diagnostic]:
        if self.table.dt is not None:
            return []
        message = "the table has no _dt column, so the rules can use current, but not elapsed or since"
        if self.table.runs is None:
            message += "; it has no _run column either, so all its rows are taken as one NPC's"
        return [Diagnostic(message, Span(self.table.name), severity="notice")]

    def columns(self, done: Array) -> list[Column]:
        """One for each of `refs`, for an NPC that did these actions: a position for each row, or else -1."""
        order = np.argsort(self._runs, kind="stable")
        done, runs, steps = done[order], self._runs[order], np.arange(len(order))
        places, memories = np.argsort(order), self._loaded
        is_start = np.append(True, runs[1:] != runs[:-1])
        is_start[places[list(memories)]] = True
        start = np.maximum.accumulate(steps * is_start)

        def last_before(happened: Array) -> Array:
            """The last earlier row since the run began or loaded a memory, or -1."""
            last = np.append(-1, np.maximum.accumulate(np.where(happened, steps, -1))[:-1])
            return np.where(last >= start, last, -1)

        def at_start(values: list[float], fresh: float) -> Array:
            """Of the memory that each row goes on from."""
            by_row = np.full(len(order), fresh)
            by_row[places[list(memories)]] = values
            return by_row.take(start)

        wanted, position = places[self.rows], {name: at for at, name in enumerate(self.actions)}
        first = at_start([position.get(each.get("current", ""), -1) for each in memories.values()], -1)
        last = last_before(done >= 0)
        current = np.where(last < 0, first, done[last])
        columns = [Column("current", "category", current[wanted], self.actions)]
        if self.table.dt is None:
            return columns
        dt = np.nan_to_num(self.table.dt[order].astype(np.float32), posinf=1e9).clip(0)
        clock = dt.cumsum(dtype=np.float64)

        def timer(slot: str, reset: Array) -> Array:
            saved = [
                each[slot] if isinstance(each.get(slot), float) else np.inf for each in memories.values()
            ]
            carried = at_start(saved, np.inf) + (clock - clock[start] + dt[start])
            last = last_before(reset)
            seconds: Array = np.where(last < 0, carried, clock - clock[last])[wanted]
            return seconds

        elapsed = timer("elapsed", (done >= 0) & (done != current))
        columns.append(Column("elapsed", "float", np.where(current[wanted] < 0, 0, elapsed)))
        for at, action in enumerate(self.actions[:_MOST_TIMED_ACTIONS]):
            columns.append(Column(f"since({action})", "float", timer(f"since_{action}", done == at)))
        return columns

    def replayed(self, brain: ir.Brain) -> Array:
        """What a brain does in each row when it has only its own memory to go by."""
        table = self.table
        columns = bind(table, brain)[0]
        return replay(brain, columns, table.size, self._runs, table.dt, memories=self._loaded).action

    @cached_property
    def _loaded(self) -> Memories:
        """A memory in every row would hand a replay the recorded actions, so only the first counts."""
        order = np.argsort(self._runs, kind="stable")
        has_one = np.isin(order, list(self.memories))
        follows_one = np.append(False, has_one[:-1] & (np.diff(self._runs[order]) == 0))
        return {row: self.memories[row] for row in order[has_one & ~follows_one].tolist()}

    @property
    def _runs(self) -> Array:
        return np.zeros(self.table.size, np.intp) if self.table.runs is None else self.table.runs
