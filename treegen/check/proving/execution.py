"""Runs the core on terms instead of numbers: both sides of each branch, and each loop unrolled.

A routine is run once however often it is invoked, on the memory as it was before the first call. That is
right because the lowering changes a slot which a routine reads only in that routine, or just before deciding.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, assert_never

from treegen import core, ir
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.terms import ANYTHING, Bounds, Term
from treegen.check.proving.world import Memory, Place, Side
from treegen.ir.numbers import INT_MAX, INT_MIN

_MOST_REPEATS = 4096  # of loops within loops; past it, what the inner one works out is unconstrained

Value = Term | int  # a condition that is known is a literal


class Way(NamedTuple):
    part: int  # of the statement in the rules, or -1
    test: int | None  # given that no earlier way was taken; None for `else`
    steps: list["Step"]


class Fork(NamedTuple):
    statement: ir.Statement
    ways: list[Way]
    passes: list[tuple[int, int]]  # for each part: that it does not decide, given that no earlier one did


class Invocation(NamedTuple):
    statement: ir.Statement
    routine: str
    passes: list[tuple[int, int]]


class End(NamedTuple):
    rule: ir.Rule
    results: dict[core.Slot, Term]  # with the action


class Effect(NamedTuple):
    """A store to memory, or with no slot a statement's draw."""

    guard: int
    statement: ir.Statement | None
    slot: core.Slot | None
    term: Term


Step = Fork | Invocation | End | Effect


class Execution:
    def __init__(self, side: Side, given: Mapping[Place, Term], memory: Memory) -> None:
        self.side = side
        self.circuit = side.circuit
        self.routines: dict[str, list[Step]] = {}
        self.literals: dict[int, set[int]] = defaultdict(set)  # that each condition came to, by its `id`
        self._given = given
        self._values: dict[core.Slot, Value] = dict([*side.received(given).items(), *memory.items()])
        self._before: dict[core.Slot, Value | None] = {}  # of what this branch changed; None if it is its own
        self._falls: dict[str, int] = {}
        self._calls: dict[tuple[object, ...], Value] = {}
        self._visited: ir.Statement | None = None
        self._broken: core.Slot | None = None  # whether the innermost loop has been left
        self._repeats = 1

    def run(self, block: core.Block, starting: Mapping[core.Slot, Term]) -> Memory:
        """The memory after a block that decides nothing."""
        self._values.update(starting)
        self._block(block)
        return {slot: self.number(core.Load(slot)) for slot in self.side.keys}

    def decide(self) -> None:
        steps = self.routines[ir.DECIDE] = []
        for statement in self.side.deciding:
            if len(self.side.program.routines) > len(self.routines):
                self._prepare(statement)
            steps += self._block((statement,))[0]

    def holds(self, expr: core.Expr) -> int:
        value = self._value(expr)
        return value if isinstance(value, int) else self.circuit.among(value, [1])

    def number(self, expr: core.Expr) -> Term:
        return self._term(self._value(expr))

    def _prepare(self, statement: core.Statement) -> None:
        """Runs the routines that a statement leads to. Calls nest too deeply to do so on meeting them."""
        program, visited = self.side.program, self._visited
        pending = [each.routine for each in core.walk((statement,)) if isinstance(each, core.Invoke)]
        while pending:
            name = pending.pop()
            if name in self.routines:
                continue
            if first := [call.tree for call in program.brain.calls[name] if call.tree not in self.routines]:
                pending += [name, *first]
            else:
                self.routines[name], self._falls[name], _ = self._aside(program.routines[name].body)
        self._visited = visited

    def _block(self, block: core.Block) -> tuple[list[Step], int]:
        """Also gives the literal for falling through it."""
        steps: list[Step] = []
        falls: list[int] = []
        broken = self._broken and self._values[self._broken]
        for position, statement in enumerate(block):
            if self._broken and self._values[self._broken] != broken:
                self._branches([-self.holds(core.Load(self._broken))], [block[position:]])
                break
            match statement:
                case core.Visit():
                    self._visited = statement.statement
                case core.If(cases):
                    tests = [self.holds(case.condition) if case.condition else None for case in cases]
                    steps += (made := self._branches(tests, [case.body for case in cases]))
                    falls += [
                        literal for each in made if isinstance(each, Fork) for _, literal in each.passes
                    ]
                case core.Decide(rule, action, results):
                    results += ((self.side.program.action, action),) if action else ()
                    steps.append(End(rule, {slot: self.number(value) for slot, value in results}))
                    falls.append(FALSE)
                case core.Declare(slot, value):
                    self._declare(slot, self._value(value))
                case core.Assign(slot, value):
                    self._assign(slot, self._value(value))
                    if slot.home == "memory":
                        steps.append(Effect(TRUE, None, slot, self.number(core.Load(slot))))
                case core.Invoke(routine):
                    assert self._visited
                    falls.append(self._falls[routine])
                    steps.append(Invocation(self._visited, routine, [(-1, falls[-1])]))
                case core.Draw(slot):
                    bits = self._given[self.side.draws[id(self._visited)]]
                    self._declare(slot, self.circuit.apply("*", bits, self.circuit.constant(2.0**-32)))
                    steps.append(Effect(TRUE, self._visited, None, bits))
                case core.Loop():
                    self._loop(statement)
                case core.Break():
                    assert self._broken
                    self._assign(self._broken, TRUE)
                case core.Comment() | core.Score():
                    pass
                case _:
                    assert_never(statement)
        return steps, self.circuit.all(falls)

    def _declare(self, slot: core.Slot, value: Value) -> None:
        self._before[slot], self._values[slot] = None, value

    def _assign(self, slot: core.Slot, value: Value) -> None:
        self._before.setdefault(slot, self._values[slot])
        self._values[slot] = value

    def _aside(self, block: core.Block) -> tuple[list[Step], int, dict[core.Slot, Value]]:
        """Runs a block, and takes back what it changed."""
        outer, self._before = self._before, {}
        steps, falls = self._block(block)
        changed = {}
        for slot, value in self._before.items():
            if value is not None:
                changed[slot], self._values[slot] = self._values[slot], value
        self._before = outer
        return steps, falls, changed

    def _branches(self, tests: Sequence[int | None], bodies: Sequence[core.Block]) -> Sequence[Step]:
        circuit, statement = self.circuit, self._visited
        ways, passes, changes, open = [], [], [], TRUE
        for test, body in zip(tests, bodies, strict=True):
            steps, falls, changed = self._aside(body)
            ways.append(Way(body[0].part if body and isinstance(body[0], core.Visit) else -1, test, steps))
            passes.append((ways[-1].part, -circuit.both(open, test or TRUE, -falls)))
            if falls != FALSE:
                open = circuit.both(open, -(test or TRUE))
            changes.append(changed if falls != FALSE else {})
        is_fork = any(way.part >= 0 or not all(isinstance(s, Effect) for s in way.steps) for way in ways)
        effects: list[Step] = []
        options: dict[core.Slot, list[tuple[int, Value]]] = defaultdict(list)
        untaken = TRUE
        for way, changed in zip(ways, changes, strict=True) if any(changes) or not is_fork else ():
            taken, untaken = (circuit.both(untaken, sign * (way.test or TRUE)) for sign in (1, -1))
            for slot, value in changed.items():
                options[slot].append((taken, value))
            for step in () if is_fork else way.steps:
                assert isinstance(step, Effect)
                effects.append(step._replace(guard=circuit.both(taken, step.guard)))
        for slot, values in options.items():
            self._assign(slot, self._merged(values, self._values[slot]))
        return [Fork(statement, ways, passes)] if is_fork and statement else effects

    def _merged(self, options: list[tuple[int, Value]], otherwise: Value) -> Value:
        circuit = self.circuit
        literals = [circuit.both(guard, value) for guard, value in options if isinstance(value, int)]
        if isinstance(otherwise, int) and len(literals) == len(options):
            return circuit.any([*literals, circuit.all([otherwise, *(-guard for guard, _ in options)])])
        terms, last = [(guard, self._term(value)) for guard, value in options], self._term(otherwise)
        return circuit.select(terms, last) if terms[1:] else circuit.either(*terms[0], last)

    def _loop(self, loop: core.Loop) -> None:
        assert loop.item.list
        circuit, length = self.circuit, self._given[Place(loop.item.list.name)]
        size, outer = int(length.bounds.high), (self._broken, self._repeats)
        if self._repeats * size > _MOST_REPEATS:
            inner = {each.slot for each in core.walk(loop.body) if isinstance(each, core.Declare)}
            for each in core.walk(loop.body):
                if isinstance(each, core.Assign) and each.slot not in inner:
                    bounds = Bounds(0, size - 1, True) if each.slot.list else ANYTHING
                    self._assign(each.slot, circuit.variable(bounds, whole=bool(each.slot.list)))
            return
        self._broken, self._repeats = core.Slot("broken", ir.BOOL), self._repeats * size
        self._declare(self._broken, FALSE)
        for position in range(size):
            self._values[loop.item] = self._values[loop.position or loop.item] = circuit.constant(position)
            goes_on = circuit.both(-circuit.at_most(length, position), -self.holds(core.Load(self._broken)))
            self._branches([goes_on], [loop.body])
        self._broken, self._repeats = outer

    def _term(self, value: Value) -> Term:
        circuit = self.circuit
        return circuit.either(value, *map(circuit.constant, (1, 0))) if isinstance(value, int) else value

    def _value(self, expr: core.Expr) -> Value:
        circuit = self.circuit
        match expr:
            case core.Load():
                return self._values[expr.slot]
            case core.Constant():
                if expr.type is ir.BOOL and expr.value is not None:
                    return TRUE if expr.value else FALSE
                return circuit.constant(self.side.code(expr))
            case core.Compare(op, left, right):
                first, second = self.number(left), self.number(right)
                compare = circuit.equal if op == "==" else circuit.not_more if "=" in op else circuit.less
                literal = compare(second, first) if ">" in op else compare(first, second)
            case core.Logic(joiner, operands):
                literal = (circuit.all if joiner == "and" else circuit.any)(list(map(self.holds, operands)))
            case core.Not():
                literal = -self.holds(expr.operand)
            case core.Among():
                literal = circuit.among(self.number(expr.operand), map(self.side.code, expr.options))
            case core.IsUnknown():
                literal = circuit.unknown(self.number(expr.operand))
            case core.Round():
                return circuit.apply("round", self.number(expr.operand))
            case core.Apply():
                return self._applied(expr.op, *map(self.number, expr.arguments))
            case core.Select(condition, then, otherwise):
                return self._merged([(self.holds(condition), self._value(then))], self._value(otherwise))
            case core.Saturate():
                return self._saturated(self.number(expr.operand))
            case core.Field():
                return self._field(expr)
            case core.Call():
                return self._call(self.side.program.functions[expr.function], expr.arguments)
            case _:
                assert_never(expr)
        self.literals[id(expr)].add(literal)
        return literal

    def _applied(self, op: str, *terms: Term) -> Term:
        circuit, apply = self.circuit, self._applied
        if op == "-":
            return apply("+", terms[0], apply("negate", terms[1]))
        if op == "clamp":
            return apply("min", apply("max", *terms[:2]), terms[2])
        if op in ("floor_divide", "modulo") and max(term.bounds.magnitude for term in terms) > 2**52:
            by_zero, unknown = circuit.among(terms[1], [0]), circuit.constant(math.nan)
            quotient = circuit.either(by_zero, unknown, apply("floor", apply("/", *terms)))
            return apply("-", terms[0], apply("*", quotient, terms[1])) if op == "modulo" else quotient
        return circuit.apply(op, *terms)

    def _saturated(self, term: Term) -> Term:
        circuit, zero = self.circuit, self.circuit.constant(0)
        if term.bounds.low < INT_MIN or term.bounds.high > INT_MAX:
            term = self._applied("clamp", term, circuit.constant(INT_MIN), circuit.constant(INT_MAX))
        term = term if term.plus_zero else circuit.apply("+", term, zero)
        return circuit.either(circuit.unknown(term), zero, term)

    def _field(self, field: core.Field) -> Term:
        assert field.item.list
        item, name = self.number(core.Load(field.item)), field.item.list.name
        positions = range(int(item.bounds.low), int(item.bounds.high) + 1) if item.bounds.high >= 0 else [0]
        *options, (_, last) = [
            (self.circuit.among(item, [at]), self.side.taken(self._given, Place(name, at, field.field.name)))
            for at in positions
        ]
        return self.circuit.select(options, last)

    def _call(self, function: core.Function, arguments: tuple[core.Expr, ...]) -> Value:
        values = list(map(self._value, arguments))
        if (key := (function.name, *values)) not in self._calls:
            self._values.update(zip(function.parameters, values, strict=True))
            self._block(function.body)
            self._calls[key] = self._value(function.value)
        return self._calls[key]
