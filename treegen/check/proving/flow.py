"""What must hold for one decision to come to each place in a brain, and what it gives and remembers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import assert_never

from treegen import core, ir
from treegen.check.proving.circuit import FALSE, TRUE, Options
from treegen.check.proving.execution import Effect, End, Execution, Fork, Invocation, Step
from treegen.check.proving.terms import Term
from treegen.check.proving.world import Memory, Place, Side


class Fact:
    """One thing that holds on the way to a place. With its ancestors, it is all that does.

    An obstacle says that an earlier branch or statement did not take the decision. Any other fact enters a
    branch or a tree. A tree with several calls starts a new line of facts, whose first lists the calls.
    """

    __slots__ = ("calls", "depth", "entry", "jump", "literal", "parent", "part", "reach", "statement")

    def __init__(
        self, parent: Fact | None, literal: int, reach: int, statement: ir.Statement | None, part: int
    ) -> None:
        self.parent = parent
        self.literal = literal
        self.reach = reach  # the literal for this and all its ancestors
        self.statement = statement
        self.part = part
        self.calls: list[Fact] = []
        self.entry: Fact = self  # the nearest that is no obstacle
        self.depth: int = parent.depth + 1 if parent else 0
        self.jump: Fact = parent or self  # Myers's skew-binary pointer: any ancestor is log(depth) hops away
        if parent and parent.depth - parent.jump.depth == parent.jump.depth - parent.jump.jump.depth:
            self.jump = parent.jump.jump

    @property
    def is_obstacle(self) -> bool:
        return self.entry is not self

    def line(self) -> list[Fact]:
        """This and its ancestors, nearest first."""
        facts = [self]
        while parent := facts[-1].parent:
            facts.append(parent)
        return facts

    def entries(self) -> list[Fact]:
        facts = [self.entry]
        while parent := facts[-1].parent:
            facts.append(parent.entry)
        return facts

    def follows(self, other: Fact) -> bool:
        fact = self
        while fact.depth > other.depth and fact.parent:
            fact = fact.jump if fact.jump.depth >= other.depth else fact.parent
        return fact is other


class Flow:
    """One decision, on a memory to which its time has already been added."""

    def __init__(self, side: Side, given: Mapping[Place, Term], memory: Memory) -> None:
        self.side = side
        self.circuit = side.circuit
        self.brain = side.brain
        self.memory = memory
        self.facts: list[Fact] = []  # parents first
        self.fires: dict[int, Fact] = {}  # by rule number; the rules of a tree that is never called have none
        self.entered: dict[tuple[int, int], Fact] = {}  # by a statement's id and a part
        self.failed: dict[tuple[int, int], Fact] = {}
        self.obstacles: dict[tuple[int, int], list[Fact]] = defaultdict(list)
        self.calls: dict[str, list[Fact]] = defaultdict(list)  # by tree
        self.draws: dict[Place, tuple[int, Fact]] = {}  # when each is made, and where
        self.results: dict[int, dict[core.Slot, Term]] = {}  # by rule number
        self._stores: dict[core.Slot, Options] = defaultdict(list)  # of several that hold, the last counts
        self._execution = Execution(side, given, memory)
        self._execution.decide()
        for name in reversed(list(side.program.routines)):
            calls, steps = self.calls[name], self._execution.routines[name]
            if len(calls) == 1:
                self._walk(steps, calls[0])
            else:
                reach = self.circuit.any(call.reach for call in calls) if calls else TRUE
                start = Fact(None, reach, reach, calls[0].statement if calls else None, -1)
                start.calls = calls
                self.facts.append(start)
                self._walk(steps, start)

    def claimed(self, position: int) -> int:
        """That a claim's condition holds."""
        return self._execution.holds(core.Load(self.side.program.claims[position]))

    def literals(self, condition: ir.Expr) -> set[int]:
        """What a condition of the rules comes to. In a loop, that may differ from item to item."""
        return self._execution.literals.get(id(self.side.program.conditions.get(id(condition))), set())

    def given(self, result: core.Slot) -> Options:
        """The action or an argument, from the rules that give it."""
        return [(self.fires[n].reach, each[result]) for n, each in self.results.items() if result in each]

    def decides(self, action: str) -> int:
        circuit, code = self.circuit, self.side.world.actions[action]
        ways = circuit.by_term(self.given(self.side.program.action))
        return circuit.any(circuit.both(when, circuit.among(term, [code])) for term, when in ways.items())

    @cached_property
    def remembered(self) -> Memory:
        """The memory once the decision has ended."""
        circuit, program = self.circuit, self.side.program
        actions = self.given(program.action)
        slots = {program.action: circuit.select(actions, actions[-1][1])} if actions else {}
        for name, slot in program.results.items():
            blank = self.brain.blank(self.brain.results[name])
            slots[slot] = circuit.select(self.given(slot), circuit.constant(self.side.code(blank)))
        for slot, before in self.memory.items():
            options, later = [], FALSE
            for literal, term in reversed(self._stores[slot]):
                options.append((circuit.both(literal, -later), term))
                later = circuit.any((later, literal))
            slots[slot] = circuit.select(options, before)
        return self._execution.run(program.finish, slots)

    def _walk(self, steps: list[Step], fact: Fact) -> None:
        for position, step in enumerate(steps, 1):
            match step:
                case Fork(statement, _, passes):
                    self._walk_ways(step, fact)
                case End(rule, results):
                    assert isinstance(rule, ir.Act | ir.Return | ir.Keep)
                    self.fires[rule.number], self.results[rule.number] = fact, results
                    statement, passes = rule, [(-1, FALSE)]
                case Invocation(statement, routine, passes):
                    self.calls[routine].append(self._fact(fact, TRUE, statement, -1))
                case Effect(guard, drawer, slot, term):
                    literal = self.circuit.both(fact.reach, guard)
                    if slot:
                        self._stores[slot].append((literal, term))
                    else:
                        self.draws[self.side.draws[id(drawer)]] = literal, fact
                    continue
                case _:
                    assert_never(step)
            for part, literal in passes if position < len(steps) else ():
                fact = self._obstacle(fact, literal, statement, part)

    def _walk_ways(self, fork: Fork, fact: Fact) -> None:
        for position, (part, test, steps) in enumerate(fork.ways, 1):
            key = id(fork.statement), part
            self.entered[key] = self._fact(fact, test or TRUE, fork.statement, part)
            self._walk(steps, self.entered[key])
            if test and isinstance(fork.statement, ir.If):
                self.failed[key] = fact = self._obstacle(fact, -test, fork.statement, part)
            elif test and position < len(fork.ways):
                fact = self._obstacle(fact, -test, fork.statement, part)

    def _fact(self, parent: Fact, literal: int, statement: ir.Statement, part: int) -> Fact:
        self.facts.append(Fact(parent, literal, self.circuit.both(parent.reach, literal), statement, part))
        return self.facts[-1]

    def _obstacle(self, parent: Fact, literal: int, statement: ir.Statement, part: int) -> Fact:
        fact = self._fact(parent, literal, statement, part)
        fact.entry = parent.entry
        self.obstacles[id(statement), part].append(fact)
        return fact
