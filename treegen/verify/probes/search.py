"""Works its way down a brain: rows that reach a test are changed to sit on each side of it.

For each test, the search takes the row in which the fewest other tests keep that one from mattering, and
varies one number at a time that the test depends on. The rows that come of it get past conditions and reach
new ones, so a deep rule takes rounds in proportion to its depth and not to its rarity. The search runs the
core, but it only chooses inputs: it never judges a decision.
"""

import math
from typing import NamedTuple

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.narrowing import Trials, first_trials
from treegen.verify.probes.dependence import Dependence, Source
from treegen.verify.probes.numbers import across
from treegen.verify.probes.rounds import MOST_TRIES, PINS_WANTED, Findings, Goal, Round
from treegen.verify.probes.space import DT, PAST, Space

_MOST_SOURCES, _MOST_ITEMS, _MOST_GAPS = 3, 3, 3
_SAMPLES = 6
_ESCAPES, _MOST_ESCAPES = 4, 20_000
_MOST_SIGHTS = 120_000  # a bound on work that does not depend on a clock
_VALUES_IN_A_ROUND = 10_000_000


class _Line(NamedTuple):
    goal: Goal
    start: Array
    column: int
    type: ir.Type | None  # None where the values have no order


class Search:
    def __init__(self, space: Space, dependence: Dependence) -> None:
        self.space = space
        self.dependence = dependence
        self.findings = Findings()
        self._lines: list[_Line] = []

    def run(self, rows: Array, rounds: int, goals_at_once: int) -> None:
        aimed: list[Goal] = []
        aims, sights = np.full(len(rows), -1), 0
        trials: list[Trials] = []
        for _ in range(rounds):
            round = Round(self.space, self.dependence, self.findings, rows, aimed, aims)
            trials = [self._narrowed(round, each) for each in trials]
            trials += self._started(round, goals_at_once)
            sights += round.sights
            if not self._lines or sights > _MOST_SIGHTS:
                return
            trials = [Trials(*map(np.concatenate, zip(*trials, strict=True)))]
            rows, aimed, aims = self._rows(trials[0])

    def _rows(self, trials: Trials) -> tuple[Array, list[Goal], Array]:
        """The next round's rows, its goals, and each row's position among those."""
        lines, on = self._lines, trials.lines
        rows = np.array([line.start for line in lines])[on]
        rows[np.arange(len(rows)), np.array([line.column for line in lines])[on]] = trials.values
        position = {goal: at for at, goal in enumerate(dict.fromkeys(line.goal for line in lines))}
        aims = np.array([position[line.goal] for line in lines])[on]
        # What a test needs may send a row to an earlier rule, which a change elsewhere can get it past.
        is_stuck = np.array([len(line.goal.outcomes) < 2 and line.goal.tries > 1 for line in lines])[on]
        stuck = self.space.random.permutation(np.flatnonzero(is_stuck).repeat(_ESCAPES))[:_MOST_ESCAPES]
        rows = np.concatenate([rows, self.space.shaken(rows[stuck], 0.3)])
        return rows, list(position), np.append(aims, np.full(len(stuck), -1))

    def _narrowed(self, round: Round, trials: Trials) -> Trials:
        """Keeps the rows around each threshold that changes its test and root. Gives what to try next."""
        lines = self._lines
        is_float = np.array([line.type is ir.FLOAT for line in lines])
        origins = np.nan_to_num([line.start[line.column] for line in lines])
        lower, following = trials.narrowed(round.orders[: len(trials.lines)], is_float, origins, _MOST_GAPS)
        tests, roots = (digests[np.stack([lower, lower + 1])] for digests in (round.tests, round.roots))
        for at in lower[roots.all(axis=0) & (roots[0] != roots[1]) & (tests[0] != tests[1])].tolist():
            goal, start, column, type = lines[trials.lines[at]]
            low, high = trials.values[at : at + 2].tolist()
            if self.space.random.random() < 0.7:  # the test's other numbers are likely to matter here too
                round.starts[goal] = goal.fewest, at + self.space.random.integers(2)
            if (column, low) not in goal.pins and (goal.is_direct or len(goal.pins) < 2 * PINS_WANTED):
                goal.pins.add((column, low))
                self.findings.keep(start, column, across(low, high, type or ir.INT))
        # A direct test's thresholds were among its first trials.
        wanted = np.array([not (line.goal.is_direct or line.goal.is_met) for line in lines])[following.lines]
        still_open, renumbered = np.unique(following.lines[wanted], return_inverse=True)
        self._lines = [lines[at] for at in still_open]
        return Trials(renumbered, following.values[wanted], following.follows[wanted])

    def _started(self, round: Round, most: int) -> list[Trials]:
        """New lines for the goals that have a better row than before, or that are ready for another try."""
        busy, goals = {line.goal for line in self._lines}, list(round.starts.items())
        trials: list[Trials] = []
        room = _VALUES_IN_A_ROUND // round.rows.shape[1]
        for at in self.space.random.permutation(len(goals)):
            goal, (cost, row) = goals[at]
            if math.floor(cost) < goal.fewest:
                goal.fewest, goal.tries = math.floor(cost), 0
            if (
                goal.is_met
                or goal.tries >= MOST_TRIES
                or (goal.tries and goal in busy and len(goal.outcomes) == 2)
                or min(most, room) <= 0
            ):
                continue
            goal.tries += 1
            most -= 1
            for start, column in self._ways(goal, round.rows[row].copy()):
                values, type = self._values(goal, start, column)
                follows = (np.arange(len(values)) > 0) & (type is not None) & ~np.isnan(values)
                trials.append(Trials(np.full(len(values), len(self._lines)), values, follows))
                self._lines.append(_Line(goal, start, column, type))
                room -= len(values)
        return trials

    def _ways(self, goal: Goal, start: Array) -> list[tuple[Array, int]]:
        """Some rows, each with a column that may change the test's outcome."""
        space, sources = self.space, self.dependence.needs(goal.test).sources
        chosen = [sources[at] for at in space.random.permutation(len(sources))[:_MOST_SOURCES]]
        columns = sorted({column for source in chosen for column in self._columns(source, start)})
        ways = [(start, column) for column in columns]
        if any(isinstance(each, core.Slot) and each.home == "param" for each in sources):
            # Generated code has its own copy of each default, which is a threshold like any other.
            ways += [(space.untuned(start), column) for column in columns if column not in space.params]
        return ways

    def _columns(self, source: Source, row: Array) -> list[int]:
        space = self.space
        if isinstance(source, tuple):
            name, wanted = source
            at = [field.name for field in space.brain.record_of[name].fields].index(wanted)
            present = space.items[name][: int(row[space.position[name]]), at]
            return list(space.random.permutation(present)[:_MOST_ITEMS].tolist())
        if isinstance(source, core.MemorySlot):
            return [space.position[source.owner]] if source.role == "state" else [PAST]
        return [DT if source.home == "dt" else space.position[source.name]]

    def _values(self, goal: Goal, start: Array, column: int) -> tuple[Array, ir.Type | None]:
        """What to try first in a column, and its type if it is a number."""
        space, declared = self.space, self.space.declared[column]
        if declared is None:
            return np.unique(space.sample(column, 3 * _SAMPLES)), None
        constants = [number for _, number in self.dependence.watched.constants(goal.test)]
        odd, type = space.unknowns(declared), declared.type if declared.type in ir.NUMERIC else None
        if type:
            others = [start[column], *space.sample(column, 1 if goal.is_direct else 2 * _SAMPLES)]
            values = first_trials(type, constants, others)
        else:
            members = space.brain.numbers.get(declared.type, {"false": 0, "true": 1}).values()
            odd += [number for number in constants if number in members]
            values = np.unique(space.sample(column, _SAMPLES))
        if goal.fewest == 0 and goal.tries == 1:
            self.findings.keep(start, column, odd)
        if goal.is_direct and not (type and constants):
            goal.pins.add((column, 0))  # it has no threshold to find
        return np.append(values, odd), type
