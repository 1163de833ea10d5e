"""Resolves the names in an expression's syntax, and types it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeGuard

from lark import Token

from treegen import ir
from treegen.diagnostics import Diagnostic, TreegenError, did_you_mean, error, listing
from treegen.ir.limits import MAX_EXPRESSION_DEPTH
from treegen.ir.notation import name_text, type_text
from treegen.ir.numbers import INT_MAX, INT_MIN, LARGEST_EXACT_INT, to_float32
from treegen.ir.validation import fits, not_a_condition, type_mistake
from treegen.language.grammar import Syntax
from treegen.language.sources import File
from treegen.language.syntax import MOST_ERRORS

Node = Syntax | Token
_FUNCTIONS = ("abs", "min", "max", "since")
_TOO_DEEP = f"an expression may nest at most {MAX_EXPRESSION_DEPTH} deep: that is the limit"


class Scope:
    """The names that are declared so far, and the mistakes found so far."""

    def __init__(self) -> None:
        self.values: dict[str, ir.Type] = {}
        self.members: dict[ir.Type, dict[str, int]] = {ir.ACTION: {}}
        self.unusable: set[str] = set()  # declared values, to be passed over in silence if they failed
        self.problems: list[Diagnostic] = []

    @contextmanager
    def noting_mistakes(self) -> Iterator[None]:
        """Leaves the `with` block at a mistake, and carries on after it."""
        try:
            yield
        except TreegenError as failure:
            self.problems += failure.diagnostics
            if len(self.problems) >= MOST_ERRORS:
                raise TreegenError(*self.problems[:MOST_ERRORS]) from None

    def owners(self, member: str) -> list[ir.Type]:
        return [type for type, members in self.members.items() if member in members]


class Expressions:
    def __init__(self, scope: Scope, file: File) -> None:
        self.scope = scope
        self.file = file

    def mistake(self, message: str, node: Node, hint: str = "") -> TreegenError:
        return error(message, self.file.span(node), hint)

    def condition(self, node: Node) -> ir.Expr:
        expr = self.lower(node)
        if expr.type is not ir.BOOL:
            raise TreegenError(not_a_condition(expr, self.file.span(node)))
        return expr

    def literal(self, node: Node, wanted: ir.Type | None = None) -> ir.Literal:
        """A value that is written out, so a member wins over an input of the same name."""
        if _is_name(node) and wanted and node.value in self.scope.members.get(wanted, ()):
            return ir.Literal(node.value, wanted)
        try:
            expr = self.lower(node, wanted)
        except TreegenError as failure:
            if failure.diagnostics:
                raise
            expr = None  # it names a value that is declared further on
        if not isinstance(expr, ir.Literal):
            raise self.mistake("only a number, true, false or a member can stand here", node)
        return expr

    def constant(self, node: Node, type: ir.Type) -> ir.Literal:
        """A literal that is stored as a value of this type."""
        literal = self.literal(node, type)
        if not fits(literal.type, type):
            raise self.mistake(f"expected {type_text(type)}, but found {type_text(literal.type)}", node)
        if type is ir.INT and not INT_MIN <= int(literal.value) <= INT_MAX:
            raise self.mistake("this number does not fit in an int, which has 32 bits", node)
        return ir.Literal(to_float32(float(literal.value)), type) if type is ir.FLOAT else literal

    def action(self, name: Node) -> str:
        actions = self.scope.members[ir.ACTION]
        if not _is_name(name):
            raise self.mistake("expected the name of an action", name)
        if name.value not in actions:
            raise self.mistake(f"there is no action '{name.value}'", name, did_you_mean(name.value, actions))
        return str(name.value)

    def lower(self, node: Node, wanted: ir.Type | None = None, depth: int = 1) -> ir.Expr:
        """`wanted` is only a clue for a bare member: the caller checks the type."""
        if depth > MAX_EXPRESSION_DEPTH:
            raise self.mistake(_TOO_DEEP, node, "name a part of it with 'let'")
        if isinstance(node, Token):
            return self._word(node, wanted)
        expr = self._compound(node, depth + 1)
        if mistake := type_mistake(expr):
            operator = node.children[1] if node.data in ("compare", "arithmetic") else node
            raise self.mistake(mistake, operator, self._type_hint(expr))
        return expr

    def _compound(self, node: Syntax, depth: int) -> ir.Expr:
        match node.data, node.children:
            case "compare", [left, op, right]:
                return ir.Compare(op.value, *self._pair(left, right, depth))
            case "arithmetic", [left, op, right]:
                return ir.Arithmetic(op.value, self.lower(left, None, depth), self.lower(right, None, depth))
            case "logic", children:
                return ir.Logic(children[1].value, tuple([self.lower(c, None, depth) for c in children[::2]]))
            case "not", [_, operand]:
                return ir.Not(self.lower(operand, None, depth))
            case "plus", [_, number]:
                return self._number(number)
            case "minus", [_, operand]:
                return _negated(self.lower(operand, None, depth - isinstance(operand, Token)))
            case "in", [subject, negated, _, *options]:
                among = self._among(subject, options, depth + bool(negated))
                return ir.Not(among) if negated else among
            case "is", [subject, _, negated, word]:
                known = (word == "known") != bool(negated)
                test = ir.IsUnknown(self.lower(subject, None, depth + known))
                return ir.Not(test) if known else test
            case "qualified", [owner, member]:
                return self._qualified(owner, member)
        return self._function(node.children[0], node.children[1:], depth)

    def _word(self, token: Token, wanted: ir.Type | None) -> ir.Expr:
        match token.type:
            case "NAME":
                return self._name(token, wanted)
            case "NUMBER":
                return self._number(token)
            case "TRUE" | "FALSE":
                return ir.Literal(token == "true", ir.BOOL)
            case "UNKNOWN":
                raise self.mistake("'unknown' is not a value here", token, "test for it with 'x is unknown'")
        if token == "current" and not self.scope.members[ir.ACTION]:
            raise self.mistake("'current' is an action, and this brain has none", token)
        return ir.Current() if token == "current" else ir.Timer(None)

    def _number(self, token: Token) -> ir.Literal:
        if token.isdigit():
            if len(token) > 20 or int(token) > LARGEST_EXACT_INT:
                raise self.mistake(
                    "this integer is too large to be exact", token, "add '.0' to make it a float"
                )
            return ir.Literal(int(token), ir.INT)
        if math.isinf(value := to_float32(float(token))):
            raise self.mistake("this number is too large for a 32-bit float", token, "the largest is 3.4e38")
        return ir.Literal(value, ir.FLOAT)

    def _name(self, token: Token, wanted: ir.Type | None) -> ir.Expr:
        name, scope = token.value, self.scope
        type = scope.values.get(name)
        if wanted and type != wanted and name in scope.members.get(wanted, ()):
            return ir.Literal(name, wanted)
        if type:
            return ir.Ref(name, type)
        if name in scope.unusable:
            raise TreegenError
        if wanted and name in ("_", "default"):
            raise self.mistake(f"there is no value '{name}'", token, "the last arm of a match may be 'else'")
        if wanted in scope.members:
            raise self._no_member(token, wanted)
        owners = scope.owners(name)
        if len(owners) == 1 and isinstance(owners[0], ir.EnumType):
            return ir.Literal(name, owners[0])
        hint = did_you_mean(name, [*scope.values, "true", "false", "current", "elapsed"])
        if name in ("dt", "time"):
            hint = "time is read through 'elapsed' and 'since(action)'"
        elif owners == [ir.ACTION]:
            hint = f"it is an action: ask with current == {name_text(name)}, or since({name_text(name)})"
        elif owners:
            hint = "say which: " + " or ".join(f"{type_text(owner)}.{name_text(name)}" for owner in owners)
        raise self.mistake(f"there is no input, param or let '{name}'", token, hint)

    def _no_member(self, token: Token, owner: ir.Type) -> TreegenError:
        members = self.scope.members[owner]
        what = "there is no action" if owner is ir.ACTION else f"{type_text(owner)} has no member"
        hint = did_you_mean(token.value, members) or f"choose from {listing(map(name_text, members))}"
        return self.mistake(f"{what} '{token.value}'", token, hint)

    def _qualified(self, owner: Token, member: Token) -> ir.Literal:
        type: ir.Type = ir.EnumType(owner.value)
        if owner.value in ("action", "Action") and member.value not in self.scope.members.get(type, ()):
            type = ir.ACTION
        if type not in self.scope.members:
            enums = [each.name for each in self.scope.members if isinstance(each, ir.EnumType)]
            hint = did_you_mean(owner.value, enums) or "a name with a dot in it goes in backticks"
            raise self.mistake(f"there is no enum '{owner.value}'", owner, hint)
        if member.value not in self.scope.members[type]:
            raise self._no_member(member, type)
        return ir.Literal(member.value, type)

    def _pair(self, left: Node, right: Node, depth: int) -> tuple[ir.Expr, ir.Expr]:
        """Both sides of a comparison. The side that cannot be a bare member goes first, to type the other."""
        values = self.scope.values
        if _is_name(left) and not isinstance(values.get(left.value), ir.EnumType):
            right_has_type = not _is_name(right) or right.value in values
            if right_has_type and self.scope.owners(left.value):
                second = self.lower(right, None, depth)
                return self.lower(left, second.type, depth), second
        first = self.lower(left, None, depth)
        return first, self.lower(right, first.type, depth)

    def _among(self, subject: Node, nodes: list[Node], depth: int) -> ir.Expr:
        operand = self.lower(subject, None, depth)
        options = [self.lower(node, operand.type, depth) for node in nodes]
        for node, option in zip(nodes, options, strict=True):
            if mistake := type_mistake(comparison := ir.Compare("==", operand, option)):
                raise self.mistake(mistake, node, self._type_hint(comparison))
        if len(literals := [each for each in options if isinstance(each, ir.Literal)]) == len(options):
            return ir.In(operand, tuple(literals))
        if operand.type is ir.BOOL or depth >= MAX_EXPRESSION_DEPTH:
            raise self.mistake("write this with '==' and 'or'", subject)
        tests = tuple(ir.Compare("==", operand, option) for option in options)
        return ir.Logic("or", tests) if len(tests) > 1 else tests[0]

    def _function(self, name: Token, nodes: list[Node], depth: int) -> ir.Expr:
        if name.value not in _FUNCTIONS:
            hint = did_you_mean(name.value, _FUNCTIONS) or f"the functions are {listing(_FUNCTIONS)}"
            raise self.mistake(f"there is no function '{name.value}'", name, hint)
        if (len(nodes) == 1) != (name.value in ("abs", "since")):
            raise self.mistake(
                f"'{name.value}' takes {'two or more values' if len(nodes) == 1 else 'one value'}", name
            )
        if name.value == "since":
            return ir.Timer(self.action(nodes[0]))
        result, *others = [self.lower(node, None, depth + max(len(nodes) - 2, 0)) for node in nodes]
        for other in others:
            result = ir.Apply(name.value, (result, other))
            if mistake := type_mistake(result):
                raise self.mistake(mistake, name)
        return result if others else ir.Apply("abs", (result,))

    def _type_hint(self, expr: ir.Expr) -> str:
        for operand in ir.operands(expr):
            if isinstance(operand.type, ir.EnumType):
                members = listing(map(name_text, self.scope.members[operand.type]))
                return f"compare it by '==', '!=' or 'in' with: {members}"
        return ""


def _is_name(node: Node) -> TypeGuard[Token]:
    return isinstance(node, Token) and node.type == "NAME"


def _negated(operand: ir.Expr) -> ir.Expr:
    if isinstance(operand, ir.Literal) and operand.type in ir.NUMERIC and not isinstance(operand.value, str):
        return ir.Literal(-operand.value, operand.type)
    return ir.Negate(operand)
