"""Reads the `code` of behaviour JSON: expressions in postfix order."""

import math
from dataclasses import dataclass, field
from typing import Any

from treegen import ir
from treegen.behaviour.records import Record, keys
from treegen.ir import limits
from treegen.ir.numbers import LARGEST_EXACT_INT, to_float32
from treegen.ir.validation import type_mistake

_TOKEN = keys("op index type value count")
_ARITHMETIC = keys("+ - * / min max")
_COMPARISONS = keys("== != < <= > >=")
_OPERAND_COUNTS = dict.fromkeys(_ARITHMETIC | _COMPARISONS, 2) | dict.fromkeys(
    keys("negate abs not unknown"), 1
)
_COUNTED = keys("and or in")


@dataclass
class Scope:
    """What code can refer to. `let` grows as the lets are read, so none can use itself or a later one."""

    enums: dict[str, ir.Enum] = field(default_factory=dict)
    actions: tuple[ir.Action, ...] = ()
    values: dict[str, list[ir.Ref]] = field(default_factory=lambda: {"input": [], "parameter": [], "let": []})

    def type_of(self, record: Record) -> ir.Type:
        name = record.get("type", str)
        if name in ("float", "int", "bool"):
            return ir.Primitive(name)
        if name not in self.enums:
            raise record.error(f"there is no type {name[:40]!r}", "type")
        return ir.EnumType(name)

    def expression(self, record: Record) -> ir.Expr:
        return self.expressions(record, 1)[0]

    def literals(self, record: Record, count: int | None = None) -> tuple[ir.Literal, ...]:
        return _literals(record, self.expressions(record, count))

    def expressions(self, record: Record, count: int | None = None) -> list[ir.Expr]:
        stack: list[ir.Expr] = []
        depths: list[int] = []
        for token in record.records("code", _TOKEN):
            op = token.get("op", str)
            if op not in _OPERAND_COUNTS and op not in _COUNTED:
                stack.append(self._operand(token, op))
                depths.append(1)
                continue
            taken = _OPERAND_COUNTS.get(op) or token.get("count", int)
            if not (2 if op in _COUNTED else 1) <= taken <= len(stack):
                raise token.error(f"'{op}' lacks operands")
            stack[-taken:] = [_operation(token, op, stack[-taken:])]
            # `not in` and `is known` are one level in a rule file.
            is_paired = isinstance(made := stack[-1], ir.Not) and isinstance(
                made.operand, ir.In | ir.IsUnknown
            )
            depths[-taken:] = [max(depths[-taken:]) + (not is_paired)]
            if depths[-1] > limits.MAX_EXPRESSION_DEPTH:
                raise token.error(
                    f"expressions may nest at most {limits.MAX_EXPRESSION_DEPTH} deep: that is the limit"
                )
            if mistake := type_mistake(stack[-1]):
                raise token.error(mistake)
        if count is not None and len(stack) != count:
            raise record.error(
                f"the number of values that this code gives must be {count}, not {len(stack)}", "code"
            )
        return stack

    def _operand(self, token: Record, op: str) -> ir.Expr:
        match op:
            case "input" | "parameter" | "let":
                return token.pick(self.values[op], "earlier let" if op == "let" else op)
            case "float" | "int":
                type = ir.Primitive(op)
                return ir.Literal(numbers_of(token, "value", type)[0], type)
            case "true" | "false":
                return ir.Literal(op == "true", ir.BOOL)
            case "member" if isinstance(enum := self.type_of(token), ir.EnumType):
                return ir.Literal(token.pick(self.enums[enum.name].members, "member").name, enum)
            case "action":
                return ir.Literal(token.pick(self.actions, "action").name, ir.ACTION)
            case "since":
                return ir.Timer(token.pick(self.actions, "action").name)
            case "elapsed":
                return ir.Timer(None)
            case "current" if self.actions:
                return ir.Current()
        raise token.error(f"{op[:40]!r} cannot stand in this code", "op")


def numbers_of(record: Record, key: str, type: ir.Type) -> list[float]:
    """The one number of `value` or the two of `range`, as 32-bit floats or as exact ints."""
    kind = float if type is ir.FLOAT else int
    given: list[float] = list(record.items(key, kind)) if key == "range" else [record.get(key, kind)]
    numbers = [to_float32(number) for number in given] if type is ir.FLOAT else given
    for number in numbers:
        if math.isinf(number) if type is ir.FLOAT else abs(number) > LARGEST_EXACT_INT:
            raise record.error(
                f"this number is too large for {'a float' if type is ir.FLOAT else 'an int'}", key
            )
    return numbers


def _literals(record: Record, exprs: list[ir.Expr]) -> tuple[ir.Literal, ...]:
    literals = tuple(expr for expr in exprs if isinstance(expr, ir.Literal))
    if len(literals) < len(exprs):
        raise record.error("only constants can be listed here")
    return literals


def _operation(token: Record, op: Any, operands: list[ir.Expr]) -> ir.Expr:
    first = operands[0]
    match op:
        case "and" | "or":
            return ir.Logic(op, tuple(operands))
        case "in":
            return ir.In(first, _literals(token, operands[1:]))
        case "not":
            return ir.Not(first)
        case "unknown":
            return ir.IsUnknown(first)
        case "negate" if isinstance(first, ir.Literal):
            raise token.error("a constant carries its own sign, and cannot be negated")
        case "negate" | "abs":
            return ir.Negate(first) if op == "negate" else ir.Apply(op, (first,))
        case "min" | "max":
            return ir.Apply(op, tuple(operands))
    return ir.Compare(op, *operands) if op in _COMPARISONS else ir.Arithmetic(op, *operands)
