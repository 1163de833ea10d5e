"""The values of `current`, `elapsed` and `since` along recorded timelines, as columns to learn from."""

from dataclasses import dataclass

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import replay
from treegen.diagnostics import Diagnostic, Span
from treegen.tables import Column, Table, bind

_MOST_TIMED_ACTIONS = 24


@dataclass(frozen=True)
class Timeline:
    table: Table  # every row, since time passes in those that are not learned from too
    rows: Array  # those that are learned from
    actions: tuple[str, ...]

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
        run_start = np.maximum.accumulate(steps * np.append(True, runs[1:] != runs[:-1]))

        def last_before(happened: Array) -> Array:
            """The last earlier row of the same run, or -1."""
            last = np.append(-1, np.maximum.accumulate(np.where(happened, steps, -1))[:-1])
            return np.where(last >= run_start, last, -1)

        wanted = np.argsort(order)[self.rows]
        current = np.append(done, -1)[last_before(done >= 0)]
        columns = [Column("current", "category", current[wanted], self.actions)]
        if self.table.dt is not None:
            clock = (
                np.nan_to_num(self.table.dt[order].astype(np.float32), posinf=1e9)
                .clip(0)
                .cumsum(dtype=np.float64)
            )
            changed = last_before((done >= 0) & (done != current))
            columns.append(
                Column("elapsed", "float", np.where(changed < 0, 0, clock - clock[changed])[wanted])
            )
            for position, action in enumerate(self.actions[:_MOST_TIMED_ACTIONS]):
                last = last_before(done == position)
                columns.append(
                    Column(
                        f"since({action})", "float", np.where(last < 0, np.inf, clock - clock[last])[wanted]
                    )
                )
        return columns

    def replayed(self, brain: ir.Brain) -> Array:
        """What a brain does in each row when it has only its own memory to go by."""
        table = self.table
        return replay(brain, bind(table, brain)[0], table.size, self._runs, table.dt).action

    @property
    def _runs(self) -> Array:
        return np.zeros(self.table.size, np.intp) if self.table.runs is None else self.table.runs
