"""What must hold for one decision to come to each place in a brain. Each tree is gone through once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from treegen import ir
from treegen.batch.memory import RESULT
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.meaning import Meaning
from treegen.check.proving.terms import Term
from treegen.check.proving.world import State, World

Branching = ir.If | ir.Match | ir.Choose
Options = list[tuple[int, Term]]  # a result where each literal holds; no two hold together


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


class Flow(Meaning):
    def __init__(self, world: World, side: int, values: Mapping[str, Term], state: State) -> None:
        super().__init__(world, world.brains[side], values, state)
        self.slots = world.slots[side]
        self.facts: list[Fact] = []  # parents first
        self.fires: dict[int, Fact] = {}  # by rule number; the rules of a tree that is never called have none
        self.entered: dict[tuple[int, int], Fact] = {}  # by a statement's id and a part
        self.failed: dict[tuple[int, int], Fact] = {}
        self.obstacles: dict[tuple[int, int], list[Fact]] = defaultdict(list)
        self.calls: dict[str, list[Fact]] = defaultdict(list)  # by tree
        self.reached: dict[object, int] = {}  # by slot
        self._has_decided = -self.circuit.unknown(state.current)
        self._tests: dict[int, list[int]] = {}
        self._passes: dict[int, list[tuple[int, int]]] = {}
        self._falls: dict[str, int] = {}
        for tree in self.brain.callees_first:
            self._falls[tree.name] = self._falls_through(tree.body)
        for tree in reversed(self.brain.callees_first):
            calls = self.calls[tree.name]
            if len(calls) == 1:
                self._walk(tree.body, calls[0])
            elif calls or tree.name == ir.DECIDE:
                reach = self.circuit.any(call.reach for call in calls) if calls else TRUE
                self.facts.append(
                    start := Fact(None, reach, reach, calls[0].statement if calls else None, -1)
                )
                start.calls = calls
                self._walk(tree.body, start)

    def firing(self) -> Iterator[tuple[ir.Act | ir.Return | ir.Keep, int]]:
        return ((self.brain.rules[number - 1], fact.reach) for number, fact in self.fires.items())

    def chooses(self, action: str) -> int:
        """That a rule names this action. `keep` does not count."""
        return self.circuit.any(self._by_action.get(action, ()))

    def doing(self, action: str) -> int:
        return self.circuit.among(self.state.current, [self.world.actions[action]])

    def decides(self, action: str) -> int:
        return self.circuit.any((self.chooses(action), self.circuit.both(self.keeps, self.doing(action))))

    def given_by(self, rule: ir.Act | ir.Return | ir.Keep) -> Iterator[tuple[str, Term]]:
        """A rule's arguments by name."""
        if isinstance(rule, ir.Return):
            yield RESULT, self.passed(rule.value, ir.FLOAT)
        elif isinstance(rule, ir.Act):
            declared = self.brain.action_named[rule.action].arguments
            for argument, value in zip(declared, rule.arguments, strict=True):
                yield argument.name, self.passed(value, argument.type)

    @cached_property
    def keeps(self) -> int:
        return self.circuit.any(literal for rule, literal in self.firing() if isinstance(rule, ir.Keep))

    @cached_property
    def arguments(self) -> dict[str, Options]:
        """What the rules that fire give for each argument."""
        found: dict[str, Options] = defaultdict(list)
        for rule, literal in self.firing():
            for name, term in self.given_by(rule):
                found[name].append((literal, term))
        return found

    def next_state(self, dt: Term, draws: Mapping[object, Term]) -> State:
        """The memory as the next decision sees it."""
        circuit, state, zero = self.circuit, self.state, self.circuit.constant(0)
        named = [
            (self.chooses(action), circuit.constant(code)) for action, code in self.world.actions.items()
        ]
        stays = circuit.any(
            circuit.both(self.decides(action), self.doing(action)) for action in self.world.actions
        )

        def timer(reset: int, value: Term) -> Term:
            return circuit.either(reset, dt, circuit.binary("+", value, dt))

        def remembered(name: str) -> Term:
            given = self.arguments.get(name, [])
            return circuit.select([*given, (-circuit.any(g for g, _ in given), state.arguments[name])])

        picks, ages = dict(state.picks), dict(state.ages)
        for choose in self.brain.chooses:
            slot = self.slots[choose.slot]
            held, age = self.reached.get(slot, FALSE), circuit.binary("+", ages[slot], dt)
            if choose.period is not None:
                held = circuit.both(held, circuit.less(age, circuit.constant(choose.period)))
            picks[slot] = circuit.either(held, picks[slot], draws[slot])
            ages[slot] = circuit.either(held, age, zero)
        return State(
            current=circuit.select([*named, (self.keeps, state.current)]),
            elapsed=timer(-stays, state.elapsed),
            since={action: timer(self.chooses(action), since) for action, since in state.since.items()},
            arguments={name: remembered(name) for name in state.arguments},
            picks=picks,
            ages=ages,
        )

    @cached_property
    def _by_action(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for rule, literal in self.firing():
            if not isinstance(rule, ir.Keep):
                found[rule.action if isinstance(rule, ir.Act) else RESULT].append(literal)
        return found

    def _falls_through(self, block: ir.Block) -> int:
        literals = []
        for statement in block:
            if isinstance(statement, Branching):
                passes = self._branches_pass(statement)
            elif isinstance(statement, ir.Call):
                passes = [(-1, self._falls[statement.tree])]
            else:
                passes = [(-1, -self._has_decided if isinstance(statement, ir.Keep) else FALSE)]
            self._passes[id(statement)] = passes
            literals += [literal for _, literal in passes]
        return self.circuit.all(literals)

    def _branches_pass(self, statement: Branching) -> list[tuple[int, int]]:
        """For each part: that it does not decide, given that the earlier parts did not."""
        circuit = self.circuit
        if isinstance(statement, ir.Choose):
            pick = self.state.picks[self.slots[statement.slot]]
            tests = [circuit.at_most(pick, part) for part in range(len(statement.options))]
        else:
            tests = [self.holds(b.condition) if b.condition else TRUE for b in statement.branches]
        self._tests[id(statement)] = tests
        passes, untaken = [], TRUE
        for position, (part, test) in enumerate(zip(ir.parts(statement), tests, strict=True)):
            falls = self._falls_through(part.body)
            passes.append((position, -circuit.both(untaken, test, -falls)))
            if falls != FALSE:
                untaken = circuit.both(untaken, -test)
        return passes

    def _walk(self, block: ir.Block, fact: Fact) -> None:
        for position, statement in enumerate(block, 1):
            if isinstance(statement, Branching):
                self._walk_branches(statement, fact)
            elif isinstance(statement, ir.Call):
                self.calls[statement.tree].append(self._fact(fact, TRUE, statement, -1))
            elif isinstance(statement, ir.Keep):
                self.fires[statement.number] = self._fact(fact, self._has_decided, statement, -1)
            else:
                self.fires[statement.number] = fact
            if position < len(block):
                for part, literal in self._passes[id(statement)]:
                    fact = self._obstacle(fact, literal, statement, part)

    def _walk_branches(self, statement: Branching, fact: Fact) -> None:
        if isinstance(statement, ir.Choose):
            self.reached[self.slots[statement.slot]] = fact.reach
        tests = self._tests[id(statement)]
        for position, (part, test) in enumerate(zip(ir.parts(statement), tests, strict=True)):
            key = id(statement), position
            self.entered[key] = self._fact(fact, test, statement, position)
            self._walk(part.body, self.entered[key])
            if position < len(tests) - 1 or (isinstance(part, ir.Branch) and part.condition):
                self.failed[key] = fact = self._obstacle(fact, -test, statement, position)

    def _fact(self, parent: Fact, literal: int, statement: ir.Statement, part: int) -> Fact:
        self.facts.append(Fact(parent, literal, self.circuit.both(parent.reach, literal), statement, part))
        return self.facts[-1]

    def _obstacle(self, parent: Fact, literal: int, statement: ir.Statement, part: int) -> Fact:
        fact = self._fact(parent, literal, statement, part)
        fact.entry = parent.entry
        self.obstacles[id(statement), part].append(fact)
        return fact
