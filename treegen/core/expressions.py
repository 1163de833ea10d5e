"""Lowers expressions. A fold becomes a loop that runs before the statement which needs its result.

That loop is put outside every other whose item it does not use, so it is worked out once:

    pick a in allies where a.hp < min(f.hp for f in foes)   =>   for f in foes: ...
                                                                 for a in allies: ...
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias, assert_never

from treegen import ir
from treegen.core import building as make
from treegen.core import nodes as core
from treegen.core.memory import MemorySlots
from treegen.core.nodes import DOUBLE, ITEM, LIST, Constant, Expr, Load, Slot

# Something that must be worked out before it is used: a let, or a `since` of a condition.
Definition: TypeAlias = str | ir.Since

_OPERATIONS = {"//": "floor_divide", "%": "modulo"}
_MIRRORED: dict[ir.Comparison, ir.Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass
class Item:
    slot: Slot
    position: Slot | None = None  # made when `index` first asks for it

    def numbered(self) -> Slot:
        self.position = self.position or Slot(f"{self.slot.name}_index", ir.INT)
        return self.position


@dataclass
class _Level:
    """A block under construction, and the names that come into scope with it."""

    variables: Mapping[ir.Index | ir.Local, Item | Slot]
    statements: list[core.Statement] = field(default_factory=list)
    copies: dict[Slot, Slot] = field(default_factory=dict)
    repeats: bool = False  # it is a loop's or a function's body, so what does not need it goes outside


class Expressions:
    def __init__(self, brain: ir.Brain, memory: MemorySlots, traced: bool) -> None:
        self.brain = brain
        self.memory = memory
        self.traced = traced
        self.inputs = {
            each.name: _declared(each, "input")
            if isinstance(each, ir.Input)
            else Slot(each.name, LIST, "input")
            for each in brain.all_inputs
        }
        self.params = {each.name: Slot(each.name, each.type, "param") for each in brain.params}
        self.fields = {
            record.name: {each.name: _declared(each, "field") for each in record.fields}
            for record in brain.records
        }
        # A state's slot may take its next value early, so the rules read a copy.
        self.states = {each.name: Slot(each.name, each.type) for each in brain.states}
        self.lets = {each.name: local(each.name, each.type) for each in brain.lets}
        self.seconds = Slot("seconds", ir.FLOAT)
        self.needed: list[Definition] = []  # by what has been lowered so far
        self.conditions: dict[int, Expr] = {}
        self._values = self.inputs | self.params | self.states
        self._levels: list[_Level] = []

    @contextmanager
    def block(
        self, variables: Mapping[ir.Index | ir.Local, Item | Slot] | None = None, *, repeats: bool = False
    ) -> Iterator[list[core.Statement]]:
        """Gathers the statements that are added meanwhile."""
        self._levels.append(_Level(variables or {}, repeats=repeats))
        yield self._levels[-1].statements
        self._levels.pop()

    def add(self, *statements: core.Statement) -> None:
        self._levels[-1].statements += statements

    def declare(self, name: str, value: Expr) -> Slot:
        is_condition = value.type is ir.BOOL and not isinstance(value, core.Select)
        slot = Slot(name, value.type, optional=value.type is not ir.INT and not is_condition)
        self.add(core.Declare(slot, value))
        return slot

    def once(self, name: str, value: Expr) -> core.Value:
        """The same value, in a form that costs nothing to use again."""
        return value if isinstance(value, Constant | Load | core.Field) else Load(self.declare(name, value))

    def item(self, name: str, list: str, *, optional: bool = False) -> Item:
        return Item(Slot(name, ITEM, optional=optional, list=self.inputs[list]))

    @contextmanager
    def loop(self, name: str, list: str, where: ir.Expr | None) -> Iterator[Item]:
        """What is added meanwhile is done for each item that passes."""
        item = self.item(name, list)
        variables: dict[ir.Index | ir.Local, Item | Slot] = {ir.Index(name): item}
        with self.block(variables, repeats=True) as body:
            passes = None if where is None else self.condition(where)
            with self.block(variables, repeats=True) as passed:
                yield item
            self.add(*([core.If((core.Case(passes, tuple(passed), where),))] if passes else passed))
        self.add(core.Loop(item.slot, item.position, tuple(body)))

    def condition(self, expr: ir.Expr) -> Expr:
        """True or false, where the expression itself may also be unknown."""
        value = self.exact(expr)
        if isinstance(expr, ir.Field | ir.Local | ir.Conditional) or (
            isinstance(expr, ir.Ref) and expr.name in self.inputs
        ):
            value = core.Compare("==", value, make.TRUE)
        if self.traced:
            self.conditions[id(expr)] = value
        return value

    def rounded(self, expr: ir.Expr) -> Expr:
        """An expression as it is compared."""
        return make.rounded(self.exact(expr)) if expr.type is ir.FLOAT else self.exact(expr)

    def named(self, expr: ir.Expr) -> Expr:
        """An expression as a let gives it."""
        return self.condition(expr) if expr.type is ir.BOOL else self.rounded(expr)

    def exact(self, expr: ir.Expr) -> Expr:
        match expr:
            case ir.Ref(name):
                if name in self._values:
                    return self._given(expr, self._values[name])
                self.needed.append(name)
                return Load(self.lets[name])
            case ir.Literal():
                return make.constant(expr)
            case ir.Compare(op, left, right):
                if isinstance(left, ir.Literal):
                    op, left, right = _MIRRORED.get(op, op), right, left
                return self._compare(op, self.rounded(left), self.rounded(right))
            case ir.Logic(joiner, operands):
                return core.Logic(joiner, tuple([self.condition(each) for each in operands]))
            case ir.Not(operand):
                return core.Not(self.condition(operand))
            case ir.In(operand, options):
                return self.among(self.rounded(operand), options)
            case ir.IsUnknown(operand):
                return core.IsUnknown(self.exact(operand))
            case ir.Arithmetic(sign, left, right):
                return make.apply(_OPERATIONS.get(sign, sign), self.exact(left), self.exact(right))
            case ir.Negate(operand):
                return make.apply("negate", self.exact(operand))
            case ir.Apply(function, arguments):
                lowered = self.rounded if ir.FUNCTIONS[function].rounds else self.exact
                return make.apply(function, *map(lowered, arguments))
            case ir.Conditional(then, condition, otherwise):
                first, second = self.exact(then), self.exact(otherwise)
                type = first.type if first.type == second.type else DOUBLE
                type = DOUBLE if type is ir.INT else type
                return core.Select(self.condition(condition), first, second, type)
            case ir.Local():
                parameter = self._variable(expr)
                assert isinstance(parameter, Slot)
                return Load(parameter)
            case ir.Field(name, field):
                item = self._item(name).slot
                assert item.list
                return core.Field(item, self.fields[self.brain.record_of[item.list.name].name][field])
            case ir.Index(name):
                return Load(self._item(name).numbered())
            case ir.LetCall():
                with self._outside_loops(expr) as was_moved:
                    call = self._call(expr)
                    call = self.once(expr.name, call) if was_moved else call
                return make.rounded(call) if expr.type is ir.FLOAT else call
            case ir.Fold():
                with self._outside_loops(expr):
                    return self._fold(expr)
            case ir.Current():
                return Load(self.memory.last)
            case ir.Streak():
                assert self.memory.streak
                return Load(self.memory.streak)
            case ir.Dt():
                return Load(self.seconds)
            case ir.Timer(None):
                return Load(self.memory.elapsed)
            case ir.Timer() | ir.Since():
                self.needed += [expr] if isinstance(expr, ir.Since) else []
                timer = Load(self.memory.since[expr])
                return core.Select(core.IsUnknown(timer), make.INFINITY, timer, DOUBLE)
            case _:
                assert_never(expr)

    def _given(self, ref: ir.Ref, slot: Slot) -> Expr:
        """A float that the game sets may cost more to read than a local, so a loop reads a copy."""
        if slot.type is not ir.FLOAT or slot.home == "local" or not self._levels[-1].repeats:
            return Load(slot)
        with self._outside_loops(ref):
            copies = self._levels[-1].copies
            if slot not in copies:
                copies[slot] = self.declare(slot.name, Load(slot))
            return Load(copies[slot])

    def among(self, value: Expr, options: tuple[ir.Literal, ...]) -> Expr:
        if len(options) == 1:
            return core.Compare("==", value, make.constant(options[0]))
        return core.Among(self.once("subject", value), tuple(map(make.constant, options)))

    def _compare(self, op: ir.Comparison, left: Expr, right: Expr) -> Expr:
        if op == "!=":
            return core.Not(self._compare("==", left, right))
        if left.type in core.NUMBERS or isinstance(right, Constant):
            return core.Compare(op, left, right)
        left = self.once("compared", left)
        return make.all_of(make.is_known(left), core.Compare(op, left, right))

    def _variable(self, variable: ir.Index | ir.Local) -> Item | Slot:
        return next(
            level.variables[variable] for level in reversed(self._levels) if variable in level.variables
        )

    def _item(self, name: str) -> Item:
        item = self._variable(ir.Index(name))
        assert isinstance(item, Item)
        return item

    @contextmanager
    def _outside_loops(self, expr: ir.Expr) -> Iterator[bool]:
        """Steps out of the loops and the function that an expression does not need. Says if it did."""
        levels, needs = self._levels, ir.free_variables(expr)
        depth = len(levels)
        while levels[depth - 1].repeats and needs.isdisjoint(levels[depth - 1].variables):
            depth -= 1
        self._levels = levels[:depth]
        yield depth < len(levels)
        self._levels = levels

    def _call(self, call: ir.LetCall) -> Expr:
        self.needed.append(call.name)
        let = self.brain.values[call.name]
        assert isinstance(let, ir.Let)
        arguments = [
            make.rounded(self.exact(argument)) if declared.type is ir.FLOAT else self.exact(argument)
            for declared, argument in zip(let.parameters, call.arguments, strict=True)
        ]
        return core.Call(call.name, tuple(arguments), returned_type(let))

    def _fold(self, fold: ir.Fold) -> Expr:
        name = f"{fold.list}_{fold.op}"
        if fold.op in ("count", "sum"):
            total = self.declare(name, make.ZERO)
            with self.loop(fold.item, fold.list, fold.where):
                self.add(make.increase(total, self.exact(fold.value) if fold.value else make.ONE))
            return Load(total)
        assert fold.value
        extreme = self.declare(name, make.INFINITY if fold.op == "min" else Constant(-float("inf"), DOUBLE))
        found = self.declare(f"has_{name}", make.FALSE)
        with self.loop(fold.item, fold.list, fold.where):
            value = self.exact(fold.value)
            self.add(
                core.Assign(extreme, make.apply(fold.op, Load(extreme), value)), core.Assign(found, make.TRUE)
            )
        return core.Select(Load(found), Load(extreme), Constant(None, DOUBLE), DOUBLE)


def local(name: str, type: ir.Type, *, optional: bool = False) -> Slot:
    """The slot of a let or a parameter. An int may be unknown or pass 32 bits, so it is a double."""
    return Slot(name, DOUBLE if type is ir.INT else type, optional=optional or isinstance(type, ir.EnumType))


def returned_type(let: ir.Let) -> core.Type:
    """A function leaves rounding to its caller, which can often compare the result without it."""
    return DOUBLE if let.type in ir.NUMERIC else let.type


def _declared(declared: ir.Input, home: core.Home) -> Slot:
    return Slot(declared.name, declared.type, home, declared.optional)
