"""Works its way down a brain: rows that reach a test are changed to sit on each side of it.

Each round runs its rows together and watches every test. For each, it takes the row in which the fewest other
tests keep that one from mattering, and varies one number at a time that the test depends on. The rows that
come of it get past conditions and reach new ones, so a deep rule takes rounds in proportion to its depth and
not to its rarity. The search runs the core, but it only chooses inputs: it never judges a decision.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.narrowing import Trials, first_trials
from treegen.batch.watching import Sight, WatchedMachine, mixed
from treegen.verify.probes.dependence import Dependence, Source
from treegen.verify.probes.numbers import across
from treegen.verify.probes.space import DT, PAST, Space

_MOST_TRIES = 8
_PINS_WANTED = 4  # a calculated value may step over its threshold, so it is crossed in several ways
_MOST_SOURCES, _MOST_ITEMS, _MOST_GAPS = 3, 3, 3
_SAMPLES = 6
_NEW_PASTS = 32
_MOST_SIGHTS = 400_000  # a bound on work that does not depend on a clock
_VALUES_IN_A_ROUND = 10_000_000


@dataclass
class _Goal:
    """One test, as a part of one statement's expression."""

    root: int  # its position in `Search.roots`
    test: core.Expr
    is_direct: bool  # it compares a value that the game gives with constants
    fewest: float = math.inf  # obstacles, in the rows that it was tried from
    start: tuple[float, int] | None = None  # this round's best row, after its obstacles and a tie-break
    outcomes: set[bool] = field(default_factory=set)  # those that it has had with no obstacle
    tries: int = 0
    pins: int = 0  # the thresholds that were found for it

    @property
    def is_done(self) -> bool:
        return self.pins >= (1 if self.is_direct else _PINS_WANTED) and len(self.outcomes) == 2


class _Line(NamedTuple):
    goal: _Goal
    start: Array
    column: int
    type: ir.Type | None  # None where the values have no order


class Search:
    def __init__(self, space: Space, dependence: Dependence) -> None:
        self.space = space
        self.dependence = dependence
        self.roots = dependence.roots
        self.kept: dict[bytes, Array] = {}
        self.examples: dict[int, Array] = {}  # a row for each rule that has decided
        self._position = {id(root): at for at, root in enumerate(self.roots)}
        self._goals: dict[int, dict[int, _Goal]] = {}  # by the root, and then by the test's id
        self._finished: set[int] = set()  # the roots that need no more watching for their own sake
        self._pinned: set[tuple[int, int, float]] = set()
        self._memories: set[int] = set()  # a digest of each kind of memory that a past leaves
        self._sights = 0

    def run(self, rows: Array, rounds: int) -> None:
        lines: list[_Line] = []
        trials = Trials(np.zeros(0, np.intp), np.zeros(0), np.zeros(0, np.bool_))
        for _ in range(rounds):
            round = _Round(self, rows, lines, trials)
            self._sights += round.sights
            if lines:
                trials = self._narrow(round, lines, trials)
            open, renumbered = np.unique(trials.lines, return_inverse=True)
            lines, parts = [lines[at] for at in open], [trials._replace(lines=renumbered)]
            busy, size = {id(line.goal) for line in lines}, len(trials.values)
            for goal in round.started:
                for line, values in (
                    self._lines(goal, rows, id(goal) in busy)
                    if size * rows.shape[1] < _VALUES_IN_A_ROUND
                    else ()
                ):
                    follows = (np.arange(len(values)) > 0) & (line.type is not None)
                    parts.append(Trials(np.full(len(values), len(lines)), values, follows))
                    lines.append(line)
                    size += len(values)
                goal.start = None
            if not lines or self._sights > _MOST_SIGHTS:
                return
            trials = Trials(*map(np.concatenate, zip(*parts, strict=True)))
            rows = np.array([line.start for line in lines])[trials.lines]
            rows[np.arange(len(rows)), np.array([line.column for line in lines])[trials.lines]] = (
                trials.values
            )

    def keep(self, row: Array, column: int = 0, values: list[float] | None = None) -> None:
        """Keeps a row, or else copies of it with each of some values in one column."""
        for value in [row[column]] if values is None else values:
            row = row.copy()
            row[column] = value
            self.kept[row.tobytes()] = row

    def _narrow(self, round: "_Round", lines: list[_Line], trials: Trials) -> Trials:
        """Keeps the rows around each threshold that changes its line's root, and gives what to try next."""
        both_reach = np.append(False, round.reached[1:] & round.reached[:-1])
        is_direct = np.array([line.goal.is_direct for line in lines])[trials.lines]
        trials = trials._replace(follows=trials.follows & (both_reach | ~is_direct))
        is_float = np.array([line.type is ir.FLOAT for line in lines])
        origins = np.nan_to_num([line.start[line.column] for line in lines])
        lower, following = trials.narrowed(round.digests, is_float, origins, _MOST_GAPS)
        for at in lower[both_reach[lower + 1] & (round.results[lower] != round.results[lower + 1])].tolist():
            goal, start, column, type = lines[trials.lines[at]]
            low, high = trials.values[at : at + 2].tolist()
            if (goal.root, column, low) not in self._pinned and (
                goal.is_direct or goal.pins < 4 * _PINS_WANTED
            ):
                self._pinned.add((goal.root, column, low))
                self.keep(start, column, across(low, high, type or ir.INT))
            goal.pins += 1
        wanted = ~np.array([line.goal.is_direct for line in lines])[following.lines]
        return Trials(*(each[wanted] for each in following))

    def _lines(self, goal: _Goal, rows: Array, is_busy: bool) -> list[tuple[_Line, Array]]:
        assert goal.start
        space, obstacles, start = self.space, math.floor(goal.start[0]), rows[goal.start[1]].copy()
        if obstacles < goal.fewest:
            goal.fewest, goal.tries = obstacles, 0
        elif is_busy or goal.tries >= _MOST_TRIES:
            return []
        if goal.is_done:
            return []
        goal.tries += 1
        sources = self.dependence.needs(goal.test).sources
        chosen = [sources[at] for at in space.random.permutation(len(sources))[:_MOST_SOURCES]]
        columns = {column for source in chosen for column in self._columns(source, start)}
        starts = [(start, column) for column in sorted(columns)]
        if goal.tries < 3 and any(isinstance(each, core.Slot) and each.home == "param" for each in sources):
            # Generated code has its own copy of each default, which is a threshold like any other.
            starts += [(space.untuned(start), column) for column in sorted(columns - {*space.params})]
        return [self._line(goal, *each) for each in starts]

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

    def _line(self, goal: _Goal, start: Array, column: int) -> tuple[_Line, Array]:
        space, declared = self.space, self.space.declared[column]
        if declared is None:
            return _Line(goal, start, column, None), np.unique(space.sample(column, 3 * _SAMPLES))
        constants = [number for _, number in self.dependence.watched.constants(goal.test)]
        unknowns = space.unknowns(declared)
        if declared.type in ir.NUMERIC:
            others = [start[column], *space.sample(column, 1 if goal.is_direct else 2 * _SAMPLES)]
            line, values = (
                _Line(goal, start, column, declared.type),
                first_trials(declared.type, constants, others),
            )
        else:
            members = space.brain.numbers.get(declared.type, {"false": 0, "true": 1}).values()
            listed = [number for number in constants if number in members]
            line, values = (
                _Line(goal, start, column, None),
                np.unique([*listed, *space.sample(column, _SAMPLES)]),
            )
        if goal.fewest == 0 and goal.tries == 1:
            self.keep(start, column, unknowns if line.type else [*listed, *unknowns])
        goal.pins += goal.is_direct and (not line.type or not constants)
        return line, np.append(values, unknowns)

    def goals(self, root: int, test: core.Expr) -> _Goal:
        goals = self._goals.setdefault(root, {})
        if id(test) not in goals:
            first, *others = core.operands(test) or (test,)
            is_given = isinstance(first, core.Load) and first.slot.home in ("input", "param")
            goals[id(test)] = _Goal(
                root, test, is_given and all(isinstance(o, core.Constant) for o in others)
            )
        return goals[id(test)]


class _Round:
    """Runs some rows, and notes what they did."""

    def __init__(self, search: Search, rows: Array, lines: list[_Line], trials: Trials) -> None:
        self.search = search
        self.rows = rows
        self.sights = 0
        self.started: list[_Goal] = []
        space, size = search.space, len(rows)
        # For each row of a line: what its root and all that feeds it saw, and what the root came to.
        self.digests, self.results = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
        self.reached = np.zeros(size, np.bool_)
        self._aims = (
            np.array([line.goal.root for line in lines])[trials.lines] if lines else np.full(size, -1)
        )
        self._noise = space.random.random(size) / 2
        self._watchers: dict[int, list[int]] = defaultdict(list)  # the aims that each root feeds
        for aim in {line.goal.root for line in lines}:
            for root in search.dependence.needs(search.roots[aim]).roots:
                self._watchers[id(root)].append(aim)
        watched, memory = search.dependence.watched, space.memory(rows)
        machine = WatchedMachine(watched, space.columns(rows), size, memory, rows[:, DT], self._watch)
        rules = machine.decide()
        shuffled = space.random.permutation(size)
        for rule, at in zip(*np.unique(rules[shuffled], return_index=True), strict=True):
            if rule not in search.examples:
                search.examples[int(rule)] = rows[shuffled[at]].copy()
                search.keep(rows[shuffled[at]])
        if memory:
            self._add_pasts(
                {slot: np.broadcast_to(machine.slots[slot], size) for slot in watched.plan.program.memory},
                shuffled,
            )

    def _watch(self, sight: Sight) -> None:
        search = self.search
        root, aims = search._position.get(id(sight.root)), self._watchers.get(id(sight.root))
        if root is None or (root in search._finished and not aims):
            return
        self.sights += 1
        at = sight.rows.rows
        if aims:
            is_fed = np.zeros(len(search.roots) + 1, np.bool_)
            is_fed[aims] = True
            fed, own = is_fed[self._aims[at]], self._aims[at] == root
            self.digests[at[fed]] = mixed(self.digests[at], sight.digest() + np.uint64(1))[fed]
            if own.any():
                bits = sight.rows.picked(sight.value(sight.root)).astype(np.float64).view(np.uint64)
                self.results[at[own]] = mixed(self.results[at], bits >> np.uint64(20) ^ bits)[own]
                self.reached[at[own]] = True
        if root not in search._finished:
            is_finished = True
            for test, obstacles in sight.obstacles():
                goal = search.goals(root, test)
                if not goal.is_done and (goal.tries < _MOST_TRIES or goal.fewest > 0):
                    self._judge(goal, sight, at, sight.rows.picked(obstacles))
                    is_finished = False
            if is_finished:
                search._finished.add(root)

    def _judge(self, goal: _Goal, sight: Sight, at: Array, obstacles: Array) -> None:
        test, picked = goal.test, sight.rows.picked
        if len(goal.outcomes) < 2:
            value = picked(sight.value(test))
            holds = (
                value == picked(sight.value(test.arguments[0]))
                if isinstance(test, core.Apply)
                else value != 0
            )
            for outcome in {False, True} - goal.outcomes:
                if (found := (holds == outcome) & (obstacles == 0)).any():
                    goal.outcomes.add(outcome)
                    self.search.keep(self.rows[at[found.argmax()]])
        cost = obstacles + self._noise[at]
        if isinstance(test, core.Compare) and test.left.type in core.NUMBERS and not goal.is_direct:
            # An infinity or an unknown crosses no threshold, and a near miss crosses one soonest.
            apart = abs(picked(sight.value(test.left)).astype(np.float64) - picked(sight.value(test.right)))
            cost = cost + np.where(apart < np.inf, goal.tries % 2 * apart / (2 * apart + 2), 1)
        best = int(cost.argmin())
        if goal.start is None:
            self.started.append(goal)
        goal.start = min(goal.start or (math.inf, 0), (float(cost[best]), int(at[best])))

    def _add_pasts(self, memory: dict[core.MemorySlot, Array], shuffled: Array) -> None:
        """Adds a past for some of the kinds of memory that none has left yet."""
        kinds = np.zeros(len(shuffled), np.uint64)
        for slot, values in memory.items():
            if slot.role not in ("seed", "argument"):
                kind = np.sign(values) if slot.type in core.NUMBERS else values
                kinds = mixed(
                    kinds, np.nan_to_num(kind.astype(np.float64), nan=-1).astype(np.int64).view(np.uint64)
                )
        digests, firsts = np.unique(kinds[shuffled], return_index=True)
        new = [at for at in np.argsort(firsts).tolist() if int(digests[at]) not in self.search._memories][
            :_NEW_PASTS
        ]
        self.search._memories.update(digests[new].tolist())
        chosen = shuffled[firsts[new]]
        self.search.space.remember(
            self.rows[chosen], {slot: values[chosen] for slot, values in memory.items()}
        )
