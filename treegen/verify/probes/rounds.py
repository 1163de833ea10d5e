"""One round of the search: it runs some rows together, and notes how near each test came to mattering."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from treegen import core
from treegen.arrays import Array
from treegen.batch.selections import Value
from treegen.batch.watching import Sight, WatchedMachine, mixed
from treegen.verify.probes.dependence import Dependence
from treegen.verify.probes.space import DT, Space

MOST_TRIES = 10
PINS_WANTED = 4  # a calculated value may step over its threshold, so it is crossed in several ways


@dataclass(eq=False)
class Goal:
    """One test within a root, which is one of a statement's own expressions."""

    root: int  # its position in `Dependence.roots`
    test: core.Expr
    fewest: float = math.inf  # obstacles, in the rows that it was tried from
    tries: int = 0  # from rows with so few
    apart: float = math.nan  # its two sides, in the best of the rows that reached it last
    outcomes: set[bool] = field(default_factory=set)  # those that it has had with no obstacle
    pins: set[tuple[int, float]] = field(default_factory=set)  # each threshold found: its column and value

    def __post_init__(self) -> None:
        first, *others = core.operands(self.test) or (self.test,)
        is_given = isinstance(first, core.Load) and first.slot.home in ("input", "param")
        self.is_direct = is_given and all(isinstance(each, core.Constant) for each in others)

    @property
    def is_met(self) -> bool:
        return len(self.pins) >= (1 if self.is_direct else PINS_WANTED) and len(self.outcomes) == 2


class Findings:
    """What the rounds have found so far."""

    def __init__(self) -> None:
        self.kept: dict[bytes, Array] = {}
        self.examples: dict[int, Array] = {}  # a row for each rule that has decided
        self.goals: dict[tuple[int, int], Goal] = {}  # by the root and the test's id
        self.finished: set[int] = set()  # the roots whose goals are all met or given up

    def keep(self, row: Array, column: int = 0, values: list[float] | None = None) -> None:
        """Keeps a row, or else copies of it with each of some values in one column."""
        for value in [row[column]] if values is None else values:
            row = row.copy()
            row[column] = value
            self.kept[row.tobytes()] = row


class Round:
    def __init__(
        self,
        space: Space,
        dependence: Dependence,
        findings: Findings,
        rows: Array,
        aimed: list[Goal],
        aims: Array,
    ) -> None:
        """`aims` has each row's position in `aimed`, or -1 for a row that is not meant to try any goal."""
        size = len(rows)
        self.rows = rows
        self.sights = 0
        self.starts: dict[Goal, tuple[float, int]] = {}  # the best row, after its obstacles and a tie-break
        # For each row, digests of what came of its goal's test and root, or 0 if it did not reach them,
        # and of every order in that root and in those that feed it.
        self.tests, self.roots, self.orders = np.zeros((3, size), np.uint64)
        self._dependence, self._findings, self._aims = dependence, findings, aims
        self._random, self._seen = space.random, Counter[int]()
        self._noise = space.random.random(size) / 4
        self._aimed: dict[int, list[tuple[int, Goal]]] = defaultdict(list)  # by their root
        self._feeds: dict[int, Array] = defaultdict(lambda: np.zeros(len(aimed) + 1, np.bool_))
        for at, goal in enumerate(aimed):
            self._aimed[goal.root].append((at, goal))
        for aim, goals in self._aimed.items():
            for root in dependence.needs(dependence.roots[aim]).roots:
                self._feeds[id(root)][[at for at, _ in goals]] = True

        columns, memory = space.columns(rows), space.memory(rows)
        machine = WatchedMachine(dependence.watched, columns, size, memory, rows[:, DT], self._watch)
        rules = machine.decide()
        shuffled = space.random.permutation(size)
        for rule, at in zip(*np.unique(rules[shuffled], return_index=True), strict=True):
            if rule not in findings.examples:
                findings.examples[int(rule)] = rows[shuffled[at]].copy()
                findings.keep(rows[shuffled[at]])
        if memory:
            space.remember(
                rows, {slot: np.broadcast_to(machine.slots[slot], size) for slot in machine.program.memory}
            )

    def _watch(self, sight: Sight) -> None:
        root, feeds = self._dependence.position.get(id(sight.root)), self._feeds.get(id(sight.root))
        if root is None or (root in self._findings.finished and feeds is None):
            return
        self.sights += 1 + len(sight.rows) // 2000  # so many rows take as long as the calls into numpy
        if feeds is not None:
            self._follow_aims(sight, root, feeds)
        self._seen[root] += 1
        # In a loop, the first items and a few of the others give rows enough to start from.
        if root not in self._findings.finished and self._random.random() * self._seen[root] < 2:
            goals, is_finished = self._findings.goals, True
            for test, obstacles in sight.obstacles():
                goal = goals.get((root, id(test))) or goals.setdefault((root, id(test)), Goal(root, test))
                if not goal.is_met and (goal.tries < MOST_TRIES or goal.fewest > 0):
                    self._judge(goal, sight, sight.picked(obstacles))
                    is_finished = False
            if is_finished:
                self._findings.finished.add(root)

    def _follow_aims(self, sight: Sight, root: int, feeds: Array) -> None:
        if not len(fed := np.flatnonzero(feeds[self._aims[sight.rows]])):
            return
        rows, in_window = sight.rows[fed], np.flatnonzero(sight.selection.mask)[fed]

        def mix(digests: Array, own: Array, value: Value) -> None:
            bits = (value[in_window[own]] if value.ndim else value).astype(np.float64).view(np.uint64)
            digests[rows[own]] = mixed(digests[rows[own]], (bits >> np.uint64(32) ^ bits) + np.uint64(1))

        order, aims = sight.digest(), self._aims[rows]
        self.orders[rows] = mixed(self.orders[rows], (order[fed] if order.ndim else order) + np.uint64(1))
        for at, goal in self._aimed.get(root, ()):
            if len(own := np.flatnonzero(aims == at)):
                mix(self.tests, own, sight.outcome(goal.test))
                mix(self.roots, own, sight.value(sight.root))

    def _judge(self, goal: Goal, sight: Sight, obstacles: Array) -> None:
        test = goal.test
        if len(goal.outcomes) < 2:
            holds = sight.picked(sight.outcome(test))
            for outcome in sorted({False, True} - goal.outcomes):
                if (found := (holds == outcome) & (obstacles == 0)).any():
                    goal.outcomes.add(outcome)
                    self._findings.keep(self.rows[sight.rows[found.argmax()]])
        cost = obstacles + self._noise[sight.rows]
        if isinstance(test, core.Compare) and test.left.type in core.NUMBERS and not goal.is_direct:
            # An infinity or an unknown crosses no threshold, and a near miss crosses one soonest. Where
            # the sides are as far apart as last time, it may be that they cannot move.
            apart = sight.picked(abs(sight.value(test.left).astype(np.float64) - sight.value(test.right)))
            is_far = goal.tries % 2 * apart / (apart + 1)
            cost = cost + np.where(apart < np.inf, is_far / 4 + (apart == goal.apart) / 2, 1)
            goal.apart = float(apart[cost.argmin()] if apart.ndim else apart)
        best = int(cost.argmin())
        self.starts[goal] = min(
            self.starts.get(goal, (math.inf, 0)), (float(cost[best]), int(sight.rows[best]))
        )
