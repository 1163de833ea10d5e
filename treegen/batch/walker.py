"""Finds the rule that decides each row, by sending the rows down the branches together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator
from functools import cached_property

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch.memory import Memory
from treegen.batch.selections import Selection, union
from treegen.batch.values import Frame, Value

# Told of the rows that reach a statement (with -1), and of those that enter its branch or option n (with n).
# For a single row, the calls come in the order of its path.
Visitor = Callable[[ir.Statement, int, Array], None]

# A walk yields each block that it wants run and is sent the rows that fell through it. The nesting of blocks
# times that of calls would overflow Python's stack, so `Walker._run` keeps the walks on a list.
_Walk = Generator[tuple[ir.Block, Selection], Selection | None, Selection | None]
_RESULTS = (ir.Act, ir.Return)

# Shared trees can break the rows into ever smaller groups. A tree that is walked more often than this is
# worked out once for all rows, unless a `choose` makes it matter which rows really came.
_MOST_WALKS = 8

# Near the leaves, asking every question of many rows is quicker than parting them.
_FEW_RULES, _FEW_ROWS = 24, 200


class Walker:
    def __init__(self, frame: Frame, memory: Memory | None, visit: Visitor | None) -> None:
        self.rules_met: dict[int, ir.Rule] = {}
        self.slots_reached = np.zeros((len(frame.brain.chooses), frame.size), np.bool_)
        self._frame = frame
        self._brain = frame.brain
        self._memory = memory
        self._visit = visit
        self._entered: dict[str, Array] = defaultdict(lambda: np.zeros(frame.size, np.bool_))
        self._walks: Counter[str] = Counter()
        self._outcomes: dict[str, Array] = {}  # each row's rule in a tree, or 0 where it falls through
        self._unvisited: dict[str, list[Array]] = defaultdict(list)  # rows that took such an outcome

    def walk(self) -> Array:
        rules = self._run(self._brain.decide.body)
        for tree in reversed(self._brain.callees_first) if self._unvisited else ():
            if groups := self._unvisited.pop(tree.name, None):
                self._run(tree.body, np.concatenate(groups))
        return rules.astype(np.intp)

    def _run(self, block: ir.Block, only: Array | None = None) -> Array:
        everything = Selection.everything(self._frame, [])
        rows = everything if only is None else everything.of_rows(only)
        walks = [self._block(block, rows if rows.count else None)]
        fallen = None
        while walks:
            try:
                walks.append(self._block(*walks[-1].send(fallen)))
                fallen = None
            except StopIteration as finished:
                walks.pop()
                fallen = finished.value
        return everything.gathered_rules()

    def _block(self, block: ir.Block, rows: Selection | None) -> _Walk:
        for statement in block:
            if not rows:
                break
            if self._visit:
                self._visit(statement, -1, rows.rows)
            match statement:
                case ir.If() | ir.Match():
                    rows = yield from self._branch(statement, rows)
                case ir.Act() | ir.Return():
                    self._give(statement, rows)
                    return None
                case ir.Keep():
                    assert self._memory is not None
                    keeping, rows = rows.split(rows.frame.own(self._memory.current) >= 0)
                    if keeping:
                        self._give(statement, keeping)
                case ir.Choose():
                    rows = yield from self._choose(statement, rows)
                case ir.Call():
                    rows = yield from self._call(statement.tree, rows)
        return rows

    def _give(self, rule: ir.Rule, rows: Selection) -> None:
        self.rules_met[rule.number] = rule
        rows.decide_by(rule.number)

    def _branch(self, statement: ir.If | ir.Match, rows: Selection) -> _Walk:
        fallen: list[Selection | None] = []
        left: Selection | None = rows
        branches = statement.branches
        for position, branch in enumerate(branches):
            if not left:
                break
            entering: Selection | None
            if branch.condition is None:
                entering, left = left, None
            else:
                left = left.compact()
                if (
                    not self._visit
                    and left.count > _FEW_ROWS
                    and _spare(branches[position : position + _FEW_RULES], _FEW_RULES) > 0
                ):
                    left.decide_by(self._picked(branches[position:], left))
                    return union(fallen)
                entering, left = left.split(left.frame.holds(branch.condition))
            if not entering:
                continue
            if self._visit:
                self._visit(statement, position, entering.rows)
            elif isinstance(first := branch.body[0], _RESULTS):
                self._give(first, entering)  # half of all bodies, so they are spared a walk
                continue
            fallen.append((yield branch.body, entering))
        return union([*fallen, left]) if fallen else left

    def _picked(self, branches: tuple[ir.Branch, ...], rows: Selection) -> Value:
        """The rule of every row of the frame in a small plain tree, by arithmetic and with no masks."""
        picked: Value = None
        for branch in reversed(branches):
            if isinstance(first := branch.body[0], ir.If):
                rule = self._picked(first.branches, rows)
            else:
                assert isinstance(first, ir.Rule)
                self.rules_met[first.number] = first
                rule = rows.rules.dtype.type(first.number)
            if branch.condition is None:
                picked = rule
            else:  # a later branch has the greater numbers
                picked = picked - rows.frame.holds(branch.condition).view(np.uint8) * (picked - rule)
        return picked

    def _choose(self, statement: ir.Choose, rows: Selection) -> _Walk:
        assert self._memory is not None
        slot = list(map(id, self._brain.chooses)).index(id(statement))
        at, picks, ages = rows.rows, self._memory.picks[slot], self._memory.ages[slot]
        due = picks[at] < 0
        if statement.period is not None:
            due |= ages[at] >= statement.period.value
        if len(drawing := at[due]):
            sums = np.cumsum([option.weight.value for option in statement.options], dtype=np.float64)
            picks[drawing] = np.searchsorted(sums[:-1], self._memory.draw(drawing) * sums[-1], side="right")
            ages[drawing] = 0.0
        self.slots_reached[slot, at] = True
        fallen = []
        picked = rows.frame.own(picks)
        for position, option in enumerate(statement.options):
            if entering := rows.split(picked == position)[0]:
                if self._visit:
                    self._visit(statement, position, entering.rows)
                fallen.append((yield option.body, entering))
        return union(fallen)

    def _call(self, tree: str, rows: Selection) -> _Walk:
        # A row that comes to a tree again has fallen through it, and does so again with no second walk.
        # So a `choose` draws at most once in a decision, and shared trees cannot take exponential time.
        again, first = rows.split(rows.frame.own(self._entered[tree]))
        if not first:
            return again
        self._entered[tree][first.rows] = True
        self._walks[tree] += 1
        if tree not in self._outcomes and self._walks[tree] > _MOST_WALKS and tree in self._without_chance:
            self._work_out(tree)
        if tree not in self._outcomes:
            return union([(yield self._brain.tree_named[tree].body, first), again])
        if self._visit:
            self._unvisited[tree].append(first.rows)
        outcome = first.frame.own(self._outcomes[tree])
        first.decide_by(outcome)
        return union([first.split(outcome == 0)[0], again])

    def _work_out(self, wanted: str) -> None:
        needed = self._brain.trees_called_from(wanted)
        for tree in self._brain.callees_first:
            if tree.name in needed and tree.name not in self._outcomes:
                aside = Walker(self._frame, self._memory, None)
                aside.rules_met, aside._outcomes = self.rules_met, self._outcomes
                self._outcomes[tree.name] = aside._run(tree.body)

    @cached_property
    def _without_chance(self) -> set[str]:
        found: set[str] = set()
        for tree in self._brain.callees_first:
            draws = any(isinstance(statement, ir.Choose) for statement in ir.walk(tree.body))
            if not draws and all(call.tree in found for call in self._brain.calls[tree.name]):
                found.add(tree.name)
        return found


def _spare(branches: tuple[ir.Branch, ...], rules: int) -> int:
    """What is left of some number of rules by a plain tree of if, else and results. Any other leaves none."""
    if branches[-1].condition is not None:
        return 0
    for branch in branches:
        first = branch.body[0]
        if isinstance(first, _RESULTS):
            rules -= 1
        elif isinstance(first, ir.If):
            rules = _spare(first.branches, rules)
        else:
            return 0
        if rules <= 0:
            return 0
    return rules
