"""Works its way down a brain: rows that reach a condition are changed to sit on each side of it.

The interpreter runs each round's rows together. The rows that get past a condition reach new ones, from which
the next round starts, so a deep rule takes rounds in proportion to its depth and not to its rarity.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.verify.probes.space import Sweep, swept_rows
from treegen.verify.probes.steering import Steering

_TRIES_AT_A_THRESHOLD = 3
_TRIES_AT_A_TIMER = 5  # a timer runs only after the right past, and later rounds have more of those
_TRIES_AT_A_BRANCH = 10
_MOST_VISITS = 3_000_000  # of the interpreter to statements; a bound on work that does not depend on a clock
_MOST_VALUES = 40_000_000
_NEW_PASTS = 48


class _Try(NamedTuple):
    """One sweep in the current round."""

    atom: int
    rows: slice
    can_settle: bool  # a calculated value may step over its threshold, so it gets every try


@dataclass
class _Goal:
    """A branch's condition, what a rule passes on, or a `choose` arm."""

    part: int
    exprs: tuple[ir.Expr, ...]
    is_branch: bool
    start: Array | None = None  # a row that gets this far
    outcomes: set[bool] = field(default_factory=set)
    settled: set[int] = field(default_factory=set)  # the atoms whose sweeps had every outcome
    trying: list[_Try] = field(default_factory=list)
    tries: int = 0
    is_done: bool = False


def _goals(statement: ir.Statement) -> list[_Goal]:
    if isinstance(statement, ir.If | ir.Match):
        conditions = (branch.condition for branch in statement.branches)
        return [_Goal(part, (each,), True) for part, each in enumerate(conditions) if each is not None]
    if isinstance(statement, ir.Choose):
        # As a stand-in for the draw, `current` too is changed by giving the row another past.
        return [_Goal(part, (ir.Current(),), True) for part in range(len(statement.options) - 1)]
    if isinstance(statement, ir.Keep):
        return [_Goal(0, (ir.Current(),), False)]
    exprs = tuple(each for each in ir.evaluated_by(statement) if not isinstance(each, ir.Literal))
    return [_Goal(0, exprs, False)] if exprs else []


class Search:
    def __init__(self, steering: Steering) -> None:
        self.steering = steering
        self.space = space = steering.space
        self.goals = {id(each): goals for each in space.brain.statements if (goals := _goals(each))}
        self.kept: list[Array] = []
        self.examples: dict[int, Array] = {}  # a row for each rule that has decided
        self._started: list[_Goal] = []
        self._given_up: list[_Goal] = []  # the branches that no row has entered, for a later run
        self._visits = 0
        self._tries_at_a_threshold = _TRIES_AT_A_TIMER if space.brain.has_memory else _TRIES_AT_A_THRESHOLD

    def run(self, rows: Array) -> None:
        for goal in self._given_up:
            goal.is_done, goal.tries, goal.trying = False, 0, []
        self._started, self._given_up = self._given_up, []
        while len(rows):
            self._play(rows)
            if self._visits > _MOST_VISITS or sum(each.size for each in self.kept) > _MOST_VALUES:
                return
            self._started = [goal for goal in self._started if not goal.is_done]
            rows = self._next_rows()

    def row_at(self, choose: ir.Choose) -> Array | None:
        return self.goals[id(choose)][0].start if id(choose) in self.goals else None

    def _play(self, rows: Array) -> None:
        events: dict[int, list[tuple[int, Array]]] = defaultdict(list)

        def visit(statement: ir.Statement, part: int, among: Array) -> None:
            self._visits += 1
            events[id(statement)].append((part, among))

        decisions, memory = self.space.decide(rows, visit)
        keep = np.zeros(len(rows), np.bool_)
        taken = np.full(len(rows), -1)  # for one statement at a time: the part that each row took
        for key, seen in events.items():
            if goals := [goal for goal in self.goals.get(key, ()) if not goal.is_done]:
                for part, among in seen:
                    taken[among] = part if part >= 0 else len(self.goals[key])
                reached = np.concatenate([among for part, among in seen if part < 0])
                self._judge(goals, rows, reached[np.argsort(taken[reached])], taken, keep)
                taken[reached] = -1

        shuffled = self.space.random.permutation(len(rows))
        rules, firsts = np.unique(decisions.rule[shuffled], return_index=True)
        for rule, row in zip(rules.tolist(), shuffled[firsts].tolist(), strict=True):
            if rule not in self.examples:
                self.examples[rule], keep[row] = rows[row].copy(), True
        self.kept.append(rows[keep])
        if memory is not None:
            # A past for each action, since conditions ask for those, and for some of the rules.
            by_action = np.unique(decisions.action[shuffled], return_index=True)[1]
            chosen = shuffled[np.union1d(by_action, self.space.random.permutation(firsts)[:_NEW_PASTS])]
            self.space.remember(rows[chosen], memory.take(chosen))

    def _judge(self, goals: list[_Goal], rows: Array, reached: Array, taken: Array, keep: Array) -> None:
        """Notes what a round did for one statement. `reached` is in order of the part that was taken."""
        parts = taken[reached]
        for goal in goals:
            entering, passing = parts.searchsorted((goal.part, goal.part + 1)).tolist()
            if entering == len(reached):
                continue
            if goal.start is None:
                self._started.append(goal)
            # A row that enters the branch is nearest to its thresholds, and any other gives more variety.
            last = passing if entering < passing and goal.tries % 3 else len(reached)
            goal.start = rows[reached[self.space.random.integers(entering, last)]].copy()
            for outcome, first, end in ((True, entering, passing), (False, passing, len(reached))):
                if first < end and outcome not in goal.outcomes:
                    goal.outcomes.add(outcome)
                    keep[reached[first]] = True
            for atom, tried, can_settle in goal.trying:
                arrived, holds = taken[tried] >= goal.part, taken[tried] == goal.part
                keep[tried] |= arrived
                if can_settle and ((0 < holds.sum() < arrived.sum()) if goal.is_branch else arrived.any()):
                    goal.settled.add(atom)

    def _next_rows(self) -> Array:
        sweeps: list[Sweep] = []
        size = 0
        for goal in self._started:
            assert goal.start is not None
            is_stuck = goal.is_branch and len(goal.outcomes) < 2
            most_tries = _TRIES_AT_A_BRANCH if is_stuck else self._tries_at_a_threshold
            is_settled = goal.tries > 0 and all(each.atom in goal.settled for each in goal.trying)
            if is_settled or goal.tries >= most_tries:
                goal.is_done = True
                self._given_up += [goal] * is_stuck
                continue
            goal.tries += 1
            goal.trying = []
            atoms = (found for expr in goal.exprs for found in self.steering.decisive(expr, goal.start))
            for at, (atom, row) in enumerate(atoms):
                for sweep in () if at in goal.settled else self.steering.sweeps(atom, row):
                    rows = slice(size, size := size + len(sweep.values))
                    goal.trying.append(_Try(at, rows, self.steering.is_direct(atom)))
                    sweeps.append(sweep)
        return swept_rows(sweeps) if sweeps else np.empty(0)
