"""For a language with static types. An unknown float is NaN, an item is its position or -1, an arm or a step
is its key or 0, and any other unknown is an empty optional.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from treegen import core, ir
from treegen.core import building as make
from treegen.ir.numbers import to_float32
from treegen.targets.emitter.code import Code
from treegen.targets.emitter.emitter import Emitter
from treegen.targets.layout import INDENT


class Typed(Emitter, ABC):
    LENGTH: ClassVar[str]  # the member that gives a list's
    WALK: ClassVar[tuple[str, str]]  # the type that a routine returns, and its value for falling through

    @abstractmethod
    def type(self, type: core.Type, optional: bool = False) -> str: ...

    @abstractmethod
    def cast(self, type: str, value: Code) -> Code: ...

    @abstractmethod
    def or_nan(self, optional: Code) -> Code:
        """An optional int as a double."""

    @abstractmethod
    def unwrapped(self, optional: Code, type: core.Type) -> Code:
        """An optional that is known not to be empty."""

    @abstractmethod
    def field_name(self, record: str, field: str) -> str: ...

    @abstractmethod
    def returned(self, action: Code | None, rule: int) -> str:
        """What a walk returns once it has decided."""

    def returned_type(self, source: core.Function | core.Routine) -> str:
        if isinstance(source, core.Routine):
            return self.WALK[0]
        return self.type(source.type, source.type is not ir.BOOL)

    def closing(self, source: core.Function | core.Routine) -> list[str]:
        falls_through = isinstance(source, core.Routine) and source.name not in self.plan.deciding
        return [f"{INDENT}return {self.WALK[1]};", "}"] if falls_through else ["}"]

    def is_optional(self, expr: core.Expr) -> bool:
        if isinstance(expr, core.Load | core.Field):
            slot = expr.slot if isinstance(expr, core.Load) else expr.field
            return self.type(slot.type, slot.optional) != self.type(slot.type)
        if isinstance(expr, core.Select):
            return expr.type not in core.NUMBERS and any(map(self.is_optional, (expr.then, expr.otherwise)))
        return isinstance(expr, core.Call) and isinstance(expr.type, ir.EnumType)

    def field(self, field: core.Field) -> Code:
        assert field.item.list
        name = self.field_name(self.brain.record_of[field.item.list.name].name, field.field.name)
        return Code(f"{self.variable(field.item.list)}[{self.variable(field.item)}].{name}")

    def double(self, expr: core.Expr) -> Code:
        if isinstance(expr, core.Constant):
            return self.constant(core.Constant(expr.value, core.DOUBLE))
        if self.is_optional(expr):
            return self.or_nan(self.value(expr))
        return self.value(expr) if expr.type is core.DOUBLE else self.cast("double", self.value(expr))

    def number(self, expr: core.Expr) -> Code:
        return self.double(expr) if self.is_optional(expr) else self.value(expr)

    def round(self, operand: core.Expr) -> Code:
        return self.cast("float", self.double(operand))

    def stored(self, expr: core.Expr, slot: core.Slot) -> Code:
        if slot.type is core.DOUBLE:
            return self.number(expr)
        is_tested = self.is_optional(expr) and not self.is_optional(core.Load(slot))
        return self.unwrapped(self.value(expr), slot.type) if is_tested else self.value(expr)

    def compare(self, compare: core.Compare, *, negated: bool) -> Code:
        left, right = compare.left, compare.right
        bound = make.number(right)
        if left.type is ir.FLOAT and bound is not None and to_float32(bound) == bound:
            first, second = self.value(left), self.constant(core.Constant(bound, ir.FLOAT))
        elif left.type in core.NUMBERS and (
            # An int would be rounded beside a float, and two empty optionals would be equal.
            {left.type, right.type} == {ir.INT, ir.FLOAT} or self.is_optional(left) or self.is_optional(right)
        ):
            first, second = self.double(left), self.double(right)
        else:
            first, second = self.value(left), self.value(right)
        return self.comparison(first, compare.op, second, negated=negated)

    def declaration(self, slot: core.Slot) -> str:
        return self.type(slot.type, slot.optional) + " "

    def decide(self, decide: core.Decide) -> Iterable[str]:
        for slot, value in decide.results:
            yield from self.assign(slot, value, "")
        action = self.stored(decide.action, self.program.action) if decide.action else None
        yield f"return {self.returned(action, decide.rule.number)};"

    def loop(self, loop: core.Loop) -> Iterable[str]:
        assert loop.item.list
        item = self.own_name(loop.item)
        yield f"for (int {item} = 0; {item} < {self.variable(loop.item.list)}.{self.LENGTH}; {item}++)"
        if loop.position:
            yield f"int {self.own_name(loop.position)} = {item};"
