"""Runs the core for many rows, by sending them down the branches together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator
from typing import assert_never

import numpy as np
from numpy.typing import ArrayLike

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.memory import Memory
from treegen.batch.plans import Plan
from treegen.batch.selections import Selection, Value, Window, union
from treegen.batch.values import Columns, Evaluator, truth

# Told of the rows that reach a statement (with -1), and of those that enter its part n (with n).
# For a single row, the calls come in the order of its path.
Visitor = Callable[[ir.Statement, int, Array], None]

# A walk yields each block that it wants run and is sent the rows that fell through it. The nesting of blocks
# times that of calls would overflow Python's stack, so `Machine.run` keeps the walks on a list.
_Walk = Generator[tuple[core.Block, Selection], Selection | None, Selection | None]

# Shared trees can break the rows into ever smaller groups, so one that is walked more often is rehearsed.
_MOST_WALKS = 8


class Machine(Evaluator):
    # Near the leaves, asking every question of more rows than this is quicker than parting them.
    few_rows: float = 200

    def __init__(
        self,
        plan: Plan,
        columns: Columns,
        size: int,
        memory: Memory,
        dt: ArrayLike,
        visit: Visitor | None = None,
    ) -> None:
        super().__init__(plan, columns, size)
        self.program = program = plan.program
        self.slots |= {slot: memory[slot.name] for slot in program.memory}
        self._dt = dt
        self._visit = visit
        self._rule_type = np.min_scalar_type(len(program.brain.rules)).type
        self._inverted = ~np.arange(len(program.brain.rules) + 1, dtype=self._rule_type)
        self._rules: dict[Window, Array] = {}  # the number of the rule that decided each row, or 0
        self._computed: list[tuple[core.Slot, Array, Value]] = []
        self._entered: dict[str, Array] = defaultdict(lambda: np.zeros(size, np.bool_))
        self._walks: Counter[str] = Counter()
        self._falls: dict[str, Array] = {}  # whether each row would fall through a routine
        self._waiting: dict[str, list[Selection | None]] = defaultdict(list)

    def decide(self) -> Array:
        """Gives each row's rule, and fills the result slots and the memory's."""
        program = self.program
        everything = Selection.of(self.size)
        with np.errstate(all="ignore"):
            self.slots[program.dt] = np.asarray(self._dt, np.float32)
            self._waiting[ir.DECIDE].append(everything if self.size else None)
            for routine in reversed(list(program.routines.values())):
                if rows := union(self._waiting.pop(routine.name, [])):
                    self.run(routine.body, rows)
            rules = self._gathered_rules(everything.window)
            for slot in (*program.results.values(), *[program.action] * bool(program.memory)):
                self.slots[slot] = self.plan.results_by_rule[slot].take(rules)
            for slot, at, values in self._computed:
                self.slots[slot][at] = values
            self.run(program.finish, everything)
        return rules

    def ask(self, expr: core.Expr, rows: Selection) -> Value:
        """The value of one of a statement's own expressions."""
        return self.value(expr, rows)

    def call(self, function: core.Function, arguments: list[Value], rows: Selection) -> Value:
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            self.declare(parameter, argument, rows)
        self.run(function.body, rows)
        return self.ask(function.value, rows)

    def run(self, block: core.Block, rows: Selection) -> Selection | None:
        walks = [self._block(block, rows)]
        fallen = None
        while walks:
            try:
                walks.append(self._block(*walks[-1].send(fallen)))
                fallen = None
            except StopIteration as finished:
                walks.pop()
                fallen = finished.value
        return fallen

    def _block(self, block: core.Block, rows: Selection | None) -> _Walk:
        for statement in block:
            if not rows:
                break
            match statement:
                case core.If():
                    rows = yield from self._branch(statement, rows)
                case core.Decide():
                    self._give(statement, rows)
                    return None
                case core.Declare():
                    self.declare(statement.slot, self.ask(statement.value, rows), rows)
                case core.Assign():
                    self.assign(statement.slot, self.ask(statement.value, rows), rows)
                case core.Loop():
                    yield from self._loop(statement, rows)
                case core.Break():
                    return None
                case core.Draw():
                    self._draw(statement.slot, rows)
                case core.Invoke():
                    rows = yield from self._invoke(statement.routine, rows)
                case core.Visit():
                    if self._visit:
                        self._visit(statement.statement, statement.part, rows.rows)
                case core.Comment() | core.Score():
                    pass
                case _:
                    assert_never(statement)
        return rows

    def _give(self, decide: core.Decide, rows: Selection) -> None:
        self._decided(rows, self._rule_type(decide.rule.number))
        for slot, expr in self.plan.results(decide):
            if not isinstance(expr, core.Constant):
                rows = rows.compact()
                self._computed.append((slot, rows.rows, rows.picked(self.ask(expr, rows))))

    def _decided(self, rows: Selection, rule: Value) -> None:
        # Arithmetic has no branches to mispredict, unlike assigning through a mask.
        numbers = rows.mask.view(np.uint8) * rule if rows.size < rows.window.size or not rule.ndim else rule
        if rows.window in self._rules:
            self._rules[rows.window] += numbers
        else:
            self._rules[rows.window] = numbers

    def _gathered_rules(self, whole: Window) -> Array:
        rules = self._rules.pop(whole, np.zeros(self.size, self._rule_type))
        for window, numbers in self._rules.items():
            rules[window.rows] = numbers if numbers.all() else rules[window.rows] + numbers
        return rules.astype(np.intp)

    def _branch(self, statement: core.If, rows: Selection) -> _Walk:
        fallen: list[Selection | None] = []
        left: Selection | None = rows
        plain_from = self.plan.plain_from.get(id(statement))
        for position, case in enumerate(statement.cases):
            if not left:
                break
            entering: Selection | None
            if case.condition is None:
                entering, left = left, None
            else:
                left = left.compact()
                if position == plain_from and left.size > self.few_rows:
                    self._decided(left, ~self._plain_rules(statement.cases[position:], left))
                    return union(fallen)
                entering, left = left.split(truth(self.ask(case.condition, left)))
            if entering:
                fallen.append((yield case.body, entering))
        return union([*fallen, left])

    def _plain_rules(self, cases: tuple[core.Case, ...], rows: Selection) -> Value:
        """The rule of every row of the window in a small plain tree, by arithmetic and with no masks.

        Its bits are inverted, so that an earlier rule has the greater number.
        """
        rules: Value = None
        for case in reversed(cases):
            if isinstance(first := case.body[0], core.Decide):
                rule = self._inverted[first.rule.number]
            else:
                assert isinstance(first, core.If)
                rule = self._plain_rules(first.cases, rows)
            if case.condition is None:
                rules = rule
            elif not rules.ndim and not rule.ndim and rule - rules == 1:
                rules = self.holds(case.condition, rows).view(np.uint8) + rules
            else:
                held = self.holds(case.condition, rows).view(np.uint8)
                rules = np.maximum(held * rule, rules) if rules.ndim else held * (rule - rules) + rules
        return rules

    def _loop(self, loop: core.Loop, rows: Selection) -> _Walk:
        assert loop.item.list
        left: Selection | None = rows
        position = np.float64(0)
        while left and (left := left.split(self.value(core.Load(loop.item.list), left) > position)[0]):
            self.slots[loop.item] = self.slots[loop.position or loop.item] = position
            left = yield loop.body, left
            position += 1
        return None

    def _draw(self, slot: core.Slot, rows: Selection) -> None:
        seed = next(each for each in self.program.memory if each.role == "seed")
        bits = np.atleast_1d(rows.window.own(self.slots[seed])).astype(np.uint32) + np.uint32(0x9E3779B9)
        self.assign(seed, bits.astype(np.float64), rows)
        bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
        bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
        self.declare(slot, (bits ^ (bits >> 16)) / 2.0**32, rows)

    def _invoke(self, routine: str, rows: Selection) -> _Walk:
        """Where it is known which rows will come back, a routine waits, to be run once for all callers."""
        if routine in self.program.brain.total_trees:
            self._waiting[routine].append(rows)
            return None
        again, first = rows.split(rows.window.own(self._entered[routine]))
        if not first:
            return again
        self._entered[routine][first.rows] = True
        self._walks[routine] += 1
        if (
            routine not in self._falls
            and self._walks[routine] > _MOST_WALKS
            and routine in self.plan.forgetful
        ):
            self._rehearse(routine)
        if routine not in self._falls:
            return union([(yield self.program.routines[routine].body, first), again])
        self._waiting[routine].append(first)
        return union([first.split(first.window.own(self._falls[routine]))[0], again])

    def _rehearse(self, wanted: str) -> None:
        """Finds out, on a machine of its own, which of all the rows would fall through a routine."""
        needed = self.program.brain.trees_called_from(wanted)
        for name, routine in self.program.routines.items():
            if name in needed and name not in self._falls:
                memory = {slot.name: self.slots[slot] for slot in self.program.memory}
                aside = Machine(self.plan, self.columns, self.size, memory, self._dt)
                aside.slots, aside._falls = dict(self.slots), self._falls
                fallen = aside.run(routine.body, Selection.of(self.size))
                self._falls[name] = np.zeros(self.size, np.bool_)
                self._falls[name][fallen.rows if fallen else []] = True
