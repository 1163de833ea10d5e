"""The core as Lua, for 5.1, 5.4 and LuaJIT. An unknown number is NaN, and any other unknown is nil."""

import re
from collections.abc import Iterable, Sequence

from treegen import core, ir
from treegen.targets.comments import quoted
from treegen.targets.emitter import code
from treegen.targets.emitter.code import ATOM, OR, SIGN, SUM, Code
from treegen.targets.emitter.planning import Traits
from treegen.targets.emitter.rounding import LateRounding
from treegen.targets.emitter.scripted import Scripted
from treegen.targets.identifiers import Scope, in_ascii, snake
from treegen.targets.layout import listed

_KEYWORDS = """
    and break do else elseif end false for function global goto if in local nil not or repeat return then true
    until while
"""
_IN_TEMPLATE = """
    AS DEFAULTS INF INPUTS LIST M NAN PARAMS RULES TRUTH _ENV at call decision dt error inputs memory
    next now pairs params
"""


def argument_names(brain: ir.Brain) -> dict[str, str]:
    return Scope(["action", "rule"]).name_all(brain.arguments, str)


def string_literal(text: str) -> str:
    return quoted(text, '"\\', "\\{:03d}")


class Lua(Scripted, LateRounding):
    # A function may have 200 locals and nest 200 deep, and LuaJIT jumps over at most 32,767 instructions.
    TRAITS = Traits(
        is_typed=False,
        largest_procedure=400,
        inlines_trees=True,
        has_null_timers=True,
        largest_expression=60,
        most_locals=60,
    )
    COMMENT, END, AND, OR, UNEQUAL, INCREASE = "--", "", "and", "or", "~=", ""
    IF, ELSE_IF, OPEN, CLOSE, END_IF = ("if ", " then"), ("elseif ", " then"), "", "", "end"
    NULL, NAN, INFINITY = "nil", "NAN", "INF"
    VARIABLE, FUNCTION, READY_MADE = "local", (")", "end"), "RULES[{}]"

    def __init__(self, program: core.Program) -> None:
        self.arguments = argument_names(program.brain)
        super().__init__(program, code.Helpers("lua/helpers.txt", r"local function (\w+)"), Scope())
        self.helpers.use("round")  # the template calls these
        if program.memory:
            self.helpers.use("saturate")

    def procedure_name(self, words: str) -> str:
        """They are in one table, since a function may use only 60 of the locals around it."""
        return f"call.{Scope(_KEYWORDS.split()).claim(in_ascii(snake(words)))}"

    def local_name(self, slot: core.Slot) -> str:
        return in_ascii(super().local_name(slot))

    def new_scope(self) -> Scope:
        return Scope([*_KEYWORDS.split(), *_IN_TEMPLATE.split(), *self.helpers.names(), "xor"])

    def string(self, text: str) -> str:
        return string_literal(text)

    def is_plain_key(self, name: str) -> bool:
        return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)) and name not in _KEYWORDS.split()

    def result(self, name: str) -> str:
        return self.member("decision", self.arguments.get(name, "value"))

    def list_check(self, record: str) -> str:
        return self.member("LIST", record)

    def new_frame(self) -> list[str]:
        """With all its keys. LuaJIT can lose the second of two stores to a key that a new table lacked."""
        return listed("local now = {", [f"{name} = false" for name in self.framed.values()], "}")

    def taken(self, slot: core.Slot, given: str) -> Code:
        """A float is rounded only where that can matter."""
        return Code(f"{given} or NAN") if slot.type is ir.FLOAT else super().taken(slot, given)

    def unrounded(self, expr: core.Expr) -> Code | None:
        return super().unrounded(core.Load(self.copies[expr]) if expr in self.copies else expr)

    def converted(self, value: str, type: core.Type) -> Code:
        if type in ir.NUMERIC:
            number = Code(f"{value} or NAN", OR)
            return code.call("round", number) if type is ir.FLOAT else number
        table = self.member("AS", type.name) if isinstance(type, ir.EnumType) else "TRUTH"
        return Code(f"{table}[{value}]")

    def constant(self, constant: core.Constant) -> Code:
        # Lua 5.1 would take every other 0 in the function for this one.
        is_minus_zero = isinstance(constant.value, float) and repr(constant.value) == "-0.0"
        return Code("-1 / INF", code.PRODUCT) if is_minus_zero else super().constant(constant)

    def double(self, expr: core.Expr) -> Code:
        """Lua 5.4 has integers, which wrap and have no -0."""
        if expr.type is not ir.INT:
            return self.value(expr)
        if isinstance(expr, core.Constant):
            return self.constant(core.Constant(expr.value, core.DOUBLE))
        return Code(f"{self.value(expr).at(SUM)} + 0.0", SUM)

    def arithmetic(self, left: core.Expr, sign: str, right: core.Expr) -> Code:
        first = self.double(left)
        if isinstance(left, core.Constant) and isinstance(right, core.Constant) and sign in "*/":
            first = self.helpers.call("unfolded", first)
        return code.arithmetic(first, sign, self.double(right))

    def built_in(self, name: str, arguments: Sequence[Code]) -> Code:
        return self.helpers.call(name, *arguments)

    def negation(self, condition: Code) -> Code:
        return code.composed(SIGN, condition.bracketed(ATOM, "not "))

    def select(self, condition: Code, then: Code, otherwise: Code, type: core.Type) -> Code:
        if type not in core.NUMBERS:  # `and` and `or` would skip a false or a nil
            return self.helpers.call("either", condition, then, otherwise)
        return code.composed(
            OR,
            condition.bracketed(code.AND),
            then.bracketed(code.NOT, "and "),
            otherwise.bracketed(OR, "or "),
        )

    def is_unknown(self, operand: core.Expr, *, negated: bool) -> Code:
        if self.may_be_null(operand):
            return self.comparison(self.value(operand), "==", Code("nil"), negated=negated)
        value = self.unrounded(operand) or self.value(operand)
        if isinstance(operand, core.Value):
            self.is_obscure = True
            return self.comparison(value, "==", value, negated=not negated)
        test = self.helpers.call("is_nan", value)
        return self.negation(test) if negated else test

    def declaration(self, slot: core.Slot) -> str:
        return "local "

    def loop(self, loop: core.Loop) -> Iterable[str]:
        assert loop.item.list
        item, items = self.own_name(loop.item), self.variable(loop.item.list)
        yield f"for at = 1, #{items} do"
        yield f"local {item} = {items}[at]"
        if loop.position:
            yield f"local {self.own_name(loop.position)} = at - 1"
        yield from self.taking_fields(loop)

    def returning(self, decision: str) -> str:
        """A call is slow, so `decide` leaves its rules by `break`, and then updates the memory itself."""
        return f"decision = {decision} break" if self.is_root else f"return {decision}"

    def invoke(self, call: Code, *, decides: bool) -> Iterable[str]:
        if decides:
            return [self.returning(call.text)]
        leave = "break" if self.is_root else "return decision"
        return [f"decision = {call.text}", f"if decision then {leave} end"]

    def decision(self, rule: int, action: core.Expr | None, results: dict[str, Code]) -> list[str]:
        fields = [
            f"{self.key(self.arguments.get(name, 'value'))} = {value.text}" for name, value in results.items()
        ]
        return [*([f"action = {self.value(action).text}"] if action else []), f"rule = {rule}", *fields]
