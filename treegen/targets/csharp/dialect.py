"""The core as C#.

A method returns its action and rule packed in a long, or 0 if it falls through. That stays in a register,
which is several times as fast as building a struct at each leaf, on Mono above all.
"""

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import replace

from treegen import core, ir
from treegen.core import building as make
from treegen.targets.csharp.literals import double_literal, float_literal, summary
from treegen.targets.csharp.memory import MemoryLayout
from treegen.targets.csharp.names import KEYWORDS, CSharpNames
from treegen.targets.emitter import code
from treegen.targets.emitter.code import AND, ATOM, OR, SIGN, Code
from treegen.targets.emitter.planning import Traits
from treegen.targets.emitter.sharing import DECISION, FRAME, INPUTS, MEMORY, PARAMS
from treegen.targets.emitter.typed import Typed
from treegen.targets.identifiers import Scope, camel, pascal
from treegen.targets.layout import INDENT, WIDTH, listed

_WHOLES = {
    INPUTS: ("in", "Inputs", "inputs"),
    PARAMS: ("in", "Params", "parameters"),
    MEMORY: ("ref", "Memory", "memory"),
    FRAME: ("ref", "Scratch", "scratch"),
    DECISION: ("ref", "Decision", "decision"),
}
_INLINED = "[MethodImpl(MethodImplOptions.AggressiveInlining)]"
_LARGEST_INLINED = 60  # statements
_HOLDS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def zero_passes(compare: core.Compare) -> bool:
    """Whether it may hold with 0 on its left."""
    bound = make.number(compare.right)
    return bound is None or _HOLDS[compare.op](0, bound)


def was_set(inputs: str, name: str) -> str:
    return f"{inputs}.has{name} || {inputs}.m_{name} != 0f"


class CSharp(Typed):
    # The .NET JIT stops optimising a method at about 1,000 splits, and IL2CPP builds large ones slowly.
    TRAITS = Traits(is_typed=True, largest_procedure=800, largest_expression=300)
    LENGTH, WALK = "Length", ("long", "0")

    def __init__(self, program: core.Program, names: CSharpNames) -> None:
        self.names = names
        self.memory = MemoryLayout(program, names)
        self.tested_enums: dict[core.Type, None] = {}
        # For each `float?` input, which is a property: a slot that stands for the field behind it.
        self.field_behind = {
            slot: replace(slot) for slot in program.inputs.values() if slot.optional and slot.type is ir.FLOAT
        }
        self._fields = set(self.field_behind.values())
        helpers = code.Helpers("csharp/helpers.txt", r"static \w+ (\w+)")
        super().__init__(program, helpers, names.class_scope)

    # Names and types

    def procedure_name(self, words: str) -> str:
        return pascal(words)

    def local_name(self, slot: core.Slot) -> str:
        return _WHOLES[slot][2] if slot in _WHOLES else camel(slot.name)

    def new_scope(self) -> Scope:
        return self.names.class_scope.inner([*KEYWORDS, *self.names.in_methods, *self.names.lists.values()])

    def place(self, slot: core.Slot) -> str:
        names = self.names
        if slot.home == "input":
            return (
                names.lists[slot.name]
                if slot.type is core.LIST
                else f"inputs.{'m_' * (slot in self._fields)}{names.inputs[slot.name]}"
            )
        if slot.home == "param":
            return f"parameters.m_{names.params[slot.name]}"
        if slot.home == "memory":
            return f"memory.{self.memory.value[slot]}"
        if slot.home == "dt":
            return "dt"
        return "decision." + (
            "Action" if slot is self.program.action else names.arguments.get(slot.name, "Value")
        )

    def type(self, type: core.Type, optional: bool = False) -> str:
        if type is core.ITEM or type in self.memory.arms:
            return "int"
        if isinstance(type, core.Machine):
            return "double"
        return self.names.type(type, optional and type is not ir.ACTION)

    def parameter(self, slot: core.Slot) -> str:
        if slot in _WHOLES:
            return " ".join(_WHOLES[slot])
        if slot.type is core.LIST:
            record = self.names.records[self.brain.record_of[slot.name].name]
            return f"ReadOnlySpan<{record}> {self.place(slot)}"
        return self.declaration(slot) + (self.own_name(slot) if slot.home == "local" else self.place(slot))

    def argument(self, slot: core.Slot) -> str:
        return " ".join(_WHOLES[slot][::2]) if slot in _WHOLES else self.variable(slot)

    def field_name(self, record: str, field: str) -> str:
        return self.names.fields[record][field]

    # Expressions

    def constant(self, constant: core.Constant) -> Code:
        value, type = constant.value, constant.type
        if type is core.ITEM:
            return code.atom("-1")
        if type in self.memory.arms:
            return Code(self.memory.arms[type][value] if isinstance(value, str) else "0")
        if isinstance(value, str):
            assert not isinstance(type, core.Machine)
            return Code(self.names.member(type, value))
        if type is ir.BOOL or type is ir.INT:
            return code.atom(str(value).lower())
        return code.atom(
            (float_literal if type is ir.FLOAT else double_literal)(math.nan if value is None else value)
        )

    def built_in(self, name: str, arguments: Sequence[Code]) -> Code:
        return self.helpers.call(f"_{pascal(name)}", *arguments)

    def cast(self, type: str, value: Code) -> Code:
        return Code(f"({type}){value.at(ATOM)}", SIGN)

    def or_nan(self, optional: Code) -> Code:
        return Code(f"{optional.at(ATOM)} ?? double.NaN", code.CONDITIONAL)

    def unwrapped(self, optional: Code, type: core.Type) -> Code:
        return self.cast(self.type(type), optional)

    def _started(self, expr: core.Expr) -> Code | None:
        """For a memory slot whose being known is a field of its own."""
        flag = self.memory.flag.get(expr.slot) if isinstance(expr, core.Load) else None
        return Code(f"memory.{flag}") if flag else None

    def is_unknown(self, operand: core.Expr, *, negated: bool) -> Code:
        value, type, started = self.value(operand), operand.type, self._started(operand)
        if type is core.ITEM:
            return code.comparison(value, ">=" if negated else "<", Code("0"))
        if type in (ir.FLOAT, core.DOUBLE) and not started:
            if isinstance(operand, core.Value):  # Mono does not inline IsNaN
                return self.comparison(value, "==", value, negated=not negated)
            test = code.call(f"{self.type(type)}.IsNaN", value)
            return self.negation(test) if negated else test
        if type in self.program.enums:  # an edit may have removed what the memory holds
            self.tested_enums[type] = None
            known = code.call(self.memory.arm_tests.get(type, "IsKnown"), value)
            known = code.joined(AND, "&&", [started, known]) if started else known
        else:
            known = started or Code(f"{value.at(ATOM)}.HasValue")
        return known if negated else self.negation(known)

    def compare(self, compare: core.Compare, *, negated: bool) -> Code:
        if isinstance(compare.left, core.Load) and compare.left.slot in self.field_behind:
            test = self._compare_field(compare.left.slot, compare)
            return self.negation(test) if negated else test
        started = self._started(compare.left) or self._started(compare.right)
        if not started or compare.left.type is not ir.ACTION:
            return super().compare(compare, negated=negated)
        equal = code.joined(AND, "&&", [super().compare(compare, negated=False), started])
        return self.negation(equal) if negated else equal

    def _compare_field(self, slot: core.Slot, compare: core.Compare) -> Code:
        """A property is slow on Mono. An input that was left out holds 0, which matters only if 0 passes."""
        field = core.Load(self.field_behind[slot])
        test = super().compare(core.Compare(compare.op, field, compare.right), negated=False)
        if not zero_passes(compare):
            return test
        self.is_obscure = True
        return code.joined(AND, "&&", [test, Code(was_set("inputs", self.names.inputs[slot.name]), OR)])

    # Statements

    def assign(self, slot: core.Slot, value: core.Expr, indent: str) -> list[str]:
        lines = super().assign(slot, value, indent)
        is_increase = isinstance(value, core.Apply)
        flag = self.memory.flag.get(slot)
        return [*lines, f"{indent}memory.{flag} = true;"] if flag and not is_increase else lines

    def invoke(self, call: Code, *, decides: bool) -> Iterable[str]:
        return (
            [f"return {call.text};"]
            if decides
            else [f"if ((result = {call.text}) != 0)", f"{INDENT}return result;"]
        )

    def returned(self, action: Code | None, rule: int) -> str:
        return f"(long){action.text} << 32 | {rule}" if action else str(rule)

    def procedure(
        self, name: str, parameters: Sequence[core.Slot], source: core.Function | core.Routine
    ) -> tuple[list[str], list[str]]:
        opening = f"private static {self.returned_type(source)} {name}("
        head = [
            *summary(source.doc),
            *([_INLINED] if self._is_worth_inlining(source) else []),
            *listed(opening, list(map(self.parameter, parameters)), ")", WIDTH),
            "{",
            *([f"{INDENT}long result;"] if self.may_fall_through(source.body) else []),
        ]
        return head, self.closing(source)

    def _is_worth_inlining(self, source: core.Function | core.Routine) -> bool:
        """A small walk, which then keeps its decision in registers, or a function that is a short formula."""
        if isinstance(source, core.Function):
            nodes = list(core.subexpressions(source.value))
            calls = any(isinstance(each, core.Call) for each in nodes)
            return not source.body and not calls and len(nodes) <= _LARGEST_INLINED
        return source.name == ir.DECIDE and sum(1 for _ in core.walk(source.body)) <= _LARGEST_INLINED
