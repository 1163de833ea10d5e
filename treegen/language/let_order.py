"""Puts lets in an order in which each can be typed: source order, but with each before its first use."""

from collections.abc import Iterator

from treegen import ir
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import type_text
from treegen.language.grammar import Syntax
from treegen.language.includes import Declaration, first_token
from treegen.language.names import Node, is_name
from treegen.language.scope import Scope
from treegen.language.tokens import Token

_NOT_ENUMS = {"NUMBER", "MINUS", "TRUE", "FALSE"}


def in_order_of_use(lets: list[Declaration], scope: Scope) -> Iterator[Declaration]:
    named = {let.name: let for let in lets}
    names_used = _Uses(lets, scope).of
    started: set[int] = set()
    for first in lets:
        path = {} if id(first) in started else {id(first): (first, names_used(first))}
        while path:
            let, names = next(reversed(path.values()))
            started.add(id(let))
            name = next(names, None)
            if name is None:
                path.popitem()
                yield let
            elif (used := named.get(name.value)) and id(used) in path:
                scope.unusable.add(name.value)
                scope.problems.append(_cycle(name, bool(used.syntax.children[1]), scope))
            elif used and id(used) not in started:
                path[id(used)] = (used, names_used(used))


def _cycle(name: Token, is_function: bool, scope: Scope) -> Diagnostic:
    if is_function:
        hint = "go through a list with count, sum, min or max"
        return Diagnostic(f"'{name.value}' calls itself", name.span, hint)
    hint = "a value that builds on its own past is a 'state'"
    if owners := scope.owners(name.value):
        hint = f"if you mean the member, write {type_text(owners[0])}.{name}"
    return Diagnostic(f"let '{name.value}' depends on itself", name.span, hint)


class _Uses:
    def __init__(self, lets: list[Declaration], scope: Scope) -> None:
        self.members = scope.member_names
        self.actions = scope.members[ir.ACTION]
        self.functions = {let.name for let in lets if let.syntax.children[1]}

    def of(self, let: Declaration) -> Iterator[Token]:
        """The names in a let that may be those of other lets."""
        _, declared, value = let.syntax.children
        parameters = {each.children[0].value for each in declared.children} if declared else set()
        pending: list[Node | None] = [value]
        while pending:
            node = pending.pop()
            if isinstance(node, Syntax):
                if self._calls_a_let(node):
                    yield node.children[1]
                pending += reversed(self._operands(node))
            elif node is not None and node.type == "NAME" and node.value not in parameters:
                yield node

    def _calls_a_let(self, node: Syntax) -> bool:
        return node.data == "function" and not node.children[0] and node.children[1].value in self.functions

    def _operands(self, node: Syntax) -> list[Node]:
        match node.data, node.children:
            case (("qualified" | "built_in"), _):
                return []
            case "count", [*_, where]:
                return [where]
            case "fold", [_, value, *_, where]:
                return [value, where]
            case "function", [dot, name, *operands]:
                if name.value in ("since", "index") and not self._calls_a_let(node) and is_name(operands[0]):
                    is_action = operands[0].value in self.actions and not dot
                    return [] if is_action or name.value == "index" else operands
                return operands
            case "compare", [left, op, right]:
                if op not in ("==", "!=") or {first_token(left).type, first_token(right).type} & _NOT_ENUMS:
                    return node.children
            case kind, _ if kind != "in":
                return node.children
        # In `let quiet = noise == quiet` the second word is a member.
        return [each for each in node.children if not (is_name(each) and each.value in self.members)]
