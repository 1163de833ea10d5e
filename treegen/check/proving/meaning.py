"""A brain's expressions as terms and literals, to the numeric model that the interpreter follows."""

import math
from collections.abc import Mapping

from treegen import ir
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.terms import Term
from treegen.check.proving.world import State, World
from treegen.ir.numbers import INT_MAX, INT_MIN


class Meaning:
    def __init__(self, world: World, brain: ir.Brain, values: Mapping[str, Term], state: State) -> None:
        self.world = world
        self.circuit = world.circuit
        self.brain = brain
        self.state = state
        self.settled: list[tuple[ir.Expr, bool]] = []  # comparisons that came out the same for all values
        self.joined: dict[int, int] = {}  # the literal of each `and` and `or`, by its id
        self._named: dict[str, Term] = {}
        self._conditions: dict[str, int] = {}
        declared: tuple[ir.Input | ir.Param, ...] = (*brain.inputs, *brain.params)
        for each in declared:
            if each.name in values:
                self._named[each.name] = self._received(each, values[each.name])
            elif isinstance(each, ir.Param):
                self._named[each.name] = self._rounded(each.default)
        read = brain.reads_with_claims
        for let in brain.lets:
            if ir.Ref(let.name, let.type) not in read:
                continue
            if let.type is ir.BOOL:
                self._conditions[let.name] = self.holds(let.value)
            else:
                self._named[let.name] = self._rounded(let.value)

    def holds(self, expr: ir.Expr) -> int:
        circuit = self.circuit
        match expr:
            case ir.Compare(op, left, right):
                literal = self._compared(op, self._rounded(left), self._rounded(right))
            case ir.Logic(joiner, operands):
                join = circuit.all if joiner == "and" else circuit.any
                self.joined[id(expr)] = join(list(map(self.holds, operands)))
                return self.joined[id(expr)]
            case ir.Not(operand):
                return -self.holds(operand)
            case ir.Ref(name) if name in self._conditions:
                return self._conditions[name]
            case ir.In(operand, options):
                literal = circuit.among(self._rounded(operand), map(self.world.code, options))
            case ir.IsUnknown(operand):
                literal = circuit.unknown(self._exact(operand))
            case _:
                return circuit.among(self._exact(expr), [1])
        if literal in (TRUE, FALSE):
            self.settled.append((expr, literal == TRUE))
        return literal

    def passed(self, expr: ir.Expr, type: ir.Type) -> Term:
        """An expression as an argument or a result."""
        circuit = self.circuit
        term = self._exact(expr)
        if type is ir.FLOAT:
            return circuit.rounded(term)
        blank = circuit.constant(next(iter(self.world.member_codes(self.brain, type)), 0))
        unknown = circuit.unknown(term)
        if term.bounds.low < INT_MIN or term.bounds.high > INT_MAX:
            term = circuit.binary("max", term, circuit.constant(INT_MIN))
            term = circuit.binary("min", term, circuit.constant(INT_MAX))
        return circuit.either(unknown, blank, term)

    def _received(self, declared: ir.Input | ir.Param, value: Term) -> Term:
        members = self.world.member_codes(self.brain, declared.type)
        if len(members) < len(self.world.domains[declared.name].members):
            return self.circuit.either(
                self.circuit.among(value, members), value, self.circuit.constant(math.nan)
            )
        return self.circuit.rounded(value) if declared.type is ir.FLOAT else value

    def _compared(self, op: ir.Comparison, left: Term, right: Term) -> int:
        if op in ("==", "!="):
            return self.circuit.equal(left, right) * (1 if op == "==" else -1)
        if op in (">", ">="):
            left, right = right, left
        return (self.circuit.less if op in ("<", ">") else self.circuit.not_more)(left, right)

    def _rounded(self, expr: ir.Expr) -> Term:
        term = self._exact(expr)
        return term if term.single or expr.type is not ir.FLOAT else self.circuit.rounded(term)

    def _exact(self, expr: ir.Expr) -> Term:
        circuit = self.circuit
        match expr:
            case ir.Ref(name) if name in self._named:
                return self._named[name]
            case ir.Literal():
                return circuit.constant(self.world.code(expr))
            case ir.Arithmetic(sign, left, right):
                return circuit.binary(sign, self._exact(left), self._exact(right))
            case ir.Unary(function, operand):
                return circuit.unary("abs" if function == "abs" else "neg", self._exact(operand))
            case ir.Current():
                return self.state.current
            case ir.Timer(action):
                return self.state.elapsed if action is None else self.state.since[action]
        return circuit.either(self.holds(expr), circuit.constant(1), circuit.constant(0))
