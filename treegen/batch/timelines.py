"""Replays recorded timelines, where each row's decision depends on the earlier rows of its run.

One row at a time would waste numpy. But an NPC mostly carries on as it was, so its memory can be guessed for
the next rows, and those decided at once. They count up to the first that leaves another memory than the one
guessed for the row after it. A bad guess costs time, and never changes a result.
"""

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch.decisions import Decisions, decide
from treegen.batch.memory import Memory, blank_arguments, seconds
from treegen.batch.values import Columns
from treegen.batch.walker import Visitor

_ROWS_AT_ONCE = 4096


def replay(
    brain: ir.Brain,
    columns: Columns,
    size: int,
    runs: Array | None = None,
    dt: Array | None = None,
    seed: int = 0,
    visit: Visitor | None = None,
    seeds: Array | None = None,
) -> Decisions:
    """Decides every row. `runs` numbers each row's NPC from 0. NPC n has `seeds[n]`, or else `seed + n`.

    The runs may be interleaved. With no `runs`, each row is an NPC of its own.
    """
    if not brain.has_memory or not size:
        return decide(brain, columns, size, visit=visit)
    runs = np.arange(size) if runs is None else runs
    player = _Player(brain, columns, np.zeros(size) if dt is None else seconds(dt), visit)
    by_run = np.argsort(runs, kind="stable")
    lengths = np.bincount(runs)
    playing = np.flatnonzero(lengths)
    ends = np.cumsum(lengths)[playing]
    memory = Memory.fresh(brain, playing + seed % 2**32 if seeds is None else seeds[playing])
    player.play_out(by_run, ends - lengths[playing], ends, memory)
    return player.decisions


def memory_after(brain: ir.Brain, columns: Columns, rows: Array, dt: Array, memory: Memory) -> Memory:
    """What one NPC remembers once it has decided some rows, one after the other."""
    if not brain.has_memory or not len(rows):
        return memory
    player = _Player(brain, columns, seconds(dt), None)
    return player.play_out(rows, np.array([0]), np.array([len(rows)]), memory)


class _Player:
    def __init__(self, brain: ir.Brain, columns: Columns, dt: Array, visit: Visitor | None) -> None:
        self.brain = brain
        self.columns = columns
        self.dt = dt
        self.visit = visit
        self.actions = np.zeros(len(dt), np.intp)
        self.decisions = Decisions(
            brain, np.zeros(len(dt), np.intp), blank_arguments(brain, len(dt)), self.actions
        )

    def play_out(self, rows: Array, cursors: Array, ends: Array, memory: Memory) -> Memory:
        """Plays `rows[cursor:end]` for each NPC, and gives the memory of those that finish last."""
        reach = 1
        while True:
            ahead = np.minimum(cursors[:, None] + np.arange(reach), ends[:, None] - 1)
            played, memory = self._play(rows[ahead], memory, ends - cursors)
            if not (still := cursors + played < ends).any():
                return memory
            cursors, ends, memory = (cursors + played)[still], ends[still], memory.take(still)
            reach = max(1, min(max(2 * int(played.max()), reach * 3 // 4), _ROWS_AT_ONCE // len(played)))

    def _play(self, ahead: Array, memory: Memory, rows_left: Array) -> tuple[Array, Memory]:
        """Given the next rows of each NPC, gives how many of them it got through, and its memory then."""
        npcs, reach = ahead.shape
        rows = ahead.ravel()
        guessed = _carrying_on(memory, self.dt[ahead])
        after = guessed.take(np.arange(len(rows)))
        visits: list[tuple[ir.Statement, int, Array]] = []
        now = {name: column[rows] for name, column in self.columns.items()}
        made = decide(
            self.brain,
            now,
            len(rows),
            after,
            self.dt[rows],
            self.visit and (lambda *seen: visits.append(seen)),
        )
        if not self.brain.keeps:
            after.arguments = guessed.arguments  # nothing reads them, so they cannot spoil a guess
        played = np.minimum(_first_surprise(guessed, after, reach) + 1, rows_left)
        counts = (np.arange(reach) < played[:, None]).ravel()
        done = rows[counts]
        self.decisions.rule[done] = made.rule[counts]
        self.actions[done] = made.action[counts]
        for name, values in made.arguments.items():
            self.decisions.arguments[name][done] = values[counts]
        for statement, part, among in visits:
            if self.visit and len(among := among[counts[among]]):
                self.visit(statement, part, rows[among])
        return played, after.take(np.arange(npcs) * reach + played - 1)


def _carrying_on(memory: Memory, dt: Array) -> Memory:
    """The memory before each of the next rows, if nothing but time changes."""
    npcs, reach = dt.shape
    guessed = memory.take(np.repeat(np.arange(npcs), reach))

    def running(timers: Array) -> Array:
        # `cumsum` adds from left to right, so it rounds as the timers do.
        steps = np.empty((*timers.shape, reach))
        steps[..., 0], steps[..., 1:] = timers, dt[:, :-1]
        return steps.cumsum(axis=-1).reshape(*timers.shape[:-1], npcs * reach)

    guessed.elapsed, guessed.ages = running(memory.elapsed), running(memory.ages)
    for action, timer in memory.since.items():
        guessed.since[action] = np.where(guessed.since[action] == 0, 0.0, running(timer))
    return guessed


def _first_surprise(guessed: Memory, after: Memory, reach: int) -> Array:
    """For each NPC, the first row that left a memory other than the next guess, or else the last row."""
    size = len(guessed.current)
    surprising = np.zeros(size, np.bool_)
    for guess, left in zip(guessed.arrays(), after.arrays(), strict=True):
        if guess.dtype.kind == "f":  # by their bits, so that NaN equals NaN
            guess, left = guess.view(np.int64), left.view(np.int64)
        differs = guess[..., 1:] != left[..., :-1]
        surprising[:-1] |= differs if differs.ndim == 1 else differs.any(axis=0)
    surprising[reach - 1 :: reach] = True
    first: Array = surprising.reshape(-1, reach).argmax(axis=1)
    return first
