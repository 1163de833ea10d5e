"""Resolves names and numbers at one place in the rules. A brain's own name wins over a built-in one."""

import math
from collections.abc import Iterable, Mapping
from copy import copy
from typing import NamedTuple, Self, TypeGuard

from treegen import ir
from treegen.diagnostics import Span, TreegenError, did_you_mean, error, listing
from treegen.ir.notation import name_text, type_text
from treegen.ir.numbers import LARGEST_EXACT_INT, to_float32
from treegen.language.grammar import Syntax
from treegen.language.includes import File
from treegen.language.scope import Kind, Scope
from treegen.language.tokens import Token

Node = Syntax | Token
BUILT_IN_VALUES: dict[str, type[ir.Dt | ir.Streak]] = {"dt": ir.Dt, "streak": ir.Streak}


class Item(NamedTuple):
    record: ir.Record
    span: Span


class Names:
    def __init__(self, scope: Scope, file: File) -> None:
        self.scope = scope
        self.file = file
        self.items: Mapping[str, Item] = {}
        self.parameters: Mapping[str, ir.Argument] = {}

    def mistake(self, message: str, node: Node, hint: str = "") -> TreegenError:
        return error(message, node.span, hint)

    def nearest(self, name: Token, candidates: Iterable[str]) -> str:
        return did_you_mean(name.value, candidates) if self.scope.gives_hints else ""

    def use(self, name: Token, kind: Kind, owner: str | Span = "", declares: bool = False) -> None:
        self.scope.names.append((name, kind, owner, declares))

    def declare(self, name: Token, kind: Kind, owner: str | Span = "") -> None:
        self.use(name, kind, owner, declares=True)

    def with_item(self, item: Token, list: Token) -> Self:
        """The place inside a `pick` or a fold."""
        lists, span = self.scope.lists, item.span
        self.declare(item, "item", span)
        if list.value not in lists:
            if list.value in self.scope.unusable and list.value not in self.scope.values:
                raise TreegenError
            hint = f"the lists are {listing(lists)}" if lists else "declare one: input allies: Unit[8]"
            known = list.value in self.scope.values
            message = f"'{list.value}' is not a list" if known else f"there is no list '{list.value}'"
            raise self.mistake(message, list, self.nearest(list, lists) or hint)
        self.use(list, "value")
        inner = copy(self)
        inner.items = {**self.items, item.value: Item(lists[list.value], span)}
        return inner

    def item(self, name: Node) -> str:
        if not is_name(name):
            raise self.mistake("expected the item of a 'pick' or a fold", name)
        if name.value not in self.items:
            hint = self.nearest(name, self.items) or _ITEMS_REACH
            raise self.mistake(f"there is no item '{name.value}' here", name, hint)
        self.use(name, "item", self.items[name.value].span)
        return str(name.value)

    def action(self, name: Node) -> str:
        actions = self.scope.members[ir.ACTION]
        if not is_name(name):
            raise self.mistake("expected the name of an action", name)
        if name.value not in actions:
            raise self.mistake(f"there is no action '{name.value}'", name, self.nearest(name, actions))
        self.use(name, "statement")
        return str(name.value)

    def member(self, name: Token, type: ir.Type) -> ir.Literal:
        members = self.scope.members[type]
        if name.value not in members:
            what = "there is no action" if type is ir.ACTION else f"{type_text(type)} has no member"
            hint = self.nearest(name, members) or f"choose from {listing(map(name_text, members))}"
            raise self.mistake(f"{what} '{name.value}'", name, hint)
        if isinstance(type, ir.EnumType):
            self.use(name, "member", type.name)
        else:
            self.use(name, "statement")
        return ir.Literal(name.value, type, span=name.span)

    def field(self, name: Token, record: ir.Record) -> ir.Input:
        for field in record.fields:
            if field.name == name.value:
                self.use(name, "field", record.name)
                return field
        fields = [field.name for field in record.fields]
        hint = self.nearest(name, fields) or f"its fields are {listing(map(name_text, fields))}"
        raise self.mistake(f"{name_text(record.name)} has no field '{name.value}'", name, hint)

    def type_of(self, name: str) -> ir.Type | None:
        return self.parameters[name].type if name in self.parameters else self.scope.values.get(name)

    def word(self, token: Token, wanted: ir.Type | None) -> ir.Expr:
        span = token.span
        match token.type:
            case "NAME":
                return self._name(token, wanted, span)
            case "NUMBER":
                return self._number(token, span)
            case "TRUE" | "FALSE":
                return ir.Literal(token == "true", ir.BOOL, span=span)
            case "UNKNOWN":
                raise self.mistake("'unknown' is not a value here", token, "test for it with 'x is unknown'")
        if token == "current" and not self.scope.members[ir.ACTION]:
            raise self.mistake("'current' is an action, and this brain has none", token)
        return ir.Current(span=span) if token == "current" else ir.Timer(None, span=span)

    def qualified(self, owner: Token, name: Token, span: Span) -> ir.Expr:
        """`a.hp`, `Noise.quiet` or `action.flee`."""
        members = self.scope.members
        type: ir.Type = ir.EnumType(owner.value)
        if owner.value in ("action", "Action") and name.value not in members.get(type, ()):
            type = ir.ACTION
        if owner.value in self.items and name.value not in members.get(type, ()):
            field = self.field(name, self.items[self.item(owner)].record)
            return ir.Field(owner.value, field.name, field.type, span=span)
        if type not in members:
            raise self._no_owner(owner, name)
        if type is not ir.ACTION:
            self.use(owner, "type")
        return ir.Literal(self.member(name, type).value, type, span=span)

    def _no_owner(self, owner: Token, name: Token) -> TreegenError:
        scope = self.scope
        if owner.value in scope.lists:
            return self._list_as_value(owner)
        if owner.value in scope.records:
            hint = f"read a field from an item: pick a in ..., and then a.{name_text(name.value)}"
            return self.mistake(f"'{owner.value}' is a record, which has no value itself", owner, hint)
        if any(field.name == name.value for record in scope.records.values() for field in record.fields):
            hint = self.nearest(owner, self.items) or _ITEMS_REACH
            return self.mistake(f"there is no item '{owner.value}' here", owner, hint)
        hint = self.nearest(owner, scope.enums) or "a name with a dot in it goes in backticks"
        return self.mistake(f"there is no enum '{owner.value}'", owner, hint)

    def _number(self, token: Token, span: Span) -> ir.Literal:
        if token.isdigit():
            if len(token) > 20 or int(token) > LARGEST_EXACT_INT:
                raise error("this integer is too large to be exact", span, "add '.0' to make it a float")
            return ir.Literal(int(token), ir.INT, span=span)
        if math.isinf(value := to_float32(float(token))):
            raise error("this number is too large for a 32-bit float", span, "the largest is 3.4e38")
        return ir.Literal(value, ir.FLOAT, span=span)

    def _name(self, token: Token, wanted: ir.Type | None, span: Span) -> ir.Expr:
        name, scope = token.value, self.scope
        type = self.type_of(name)
        if wanted and type != wanted and name in scope.members.get(wanted, ()):
            return self.member(token, wanted)
        if name in self.parameters:
            self.use(token, "parameter", self.parameters[name].span or "")
            return ir.Local(name, self.parameters[name].type, span=span)
        if type:
            self.use(token, "value")
            return ir.Ref(name, type, span=span)
        if name in scope.unusable or name in self.items:
            raise self._not_a_value(token)
        if wanted and name in ("_", "default"):
            raise self.mistake(f"there is no value '{name}'", token, "the last arm of a match may be 'else'")
        if wanted in scope.members:
            return self.member(token, wanted)
        owners = scope.owners(name)
        if len(owners) == 1 and isinstance(owners[0], ir.EnumType):
            return self.member(token, owners[0])
        if name in BUILT_IN_VALUES and name not in scope.lets:
            return BUILT_IN_VALUES[name](span=span)
        raise self.mistake(f"there is no value '{name}'", token, self._value_hint(token, owners))

    def _not_a_value(self, token: Token) -> TreegenError:
        name, text = token.value, name_text(token.value)
        if name in self.items:
            fields = [f"{text}.{name_text(field.name)}" for field in self.items[name].record.fields]
            return self.mistake(
                f"'{name}' is a whole item, not a value", token, f"write {listing(fields)} or index({text})"
            )
        self.use(token, "value")
        if name in self.scope.lists:
            return self._list_as_value(token)
        if name in self.scope.functions:
            listed = ", ".join(name_text(each.name) for each in self.scope.functions[name].parameters)
            return self.mistake(f"'{name}' is a function", token, f"call it: {text}({listed})")
        return TreegenError()

    def _list_as_value(self, token: Token) -> TreegenError:
        text = name_text(token.value)
        hint = f"count its items with count(a in {text}), or take one with 'pick a in {text}:'"
        return self.mistake(f"'{token.value}' is a list, not a value", token, hint)

    def _value_hint(self, token: Token, owners: list[ir.Type]) -> str:
        name, text = token.value, name_text(token.value)
        for item, (record, _) in self.items.items():
            if any(field.name == name for field in record.fields):
                return f"a field is read from its item: {name_text(item)}.{text}"
        if name == "time":
            return "time is read through 'dt', 'elapsed' and 'since(...)'"
        if owners == [ir.ACTION]:
            return f"it is an action: ask with current == {text}, or since({text})"
        if owners:
            return "say which: " + " or ".join(f"{type_text(owner)}.{text}" for owner in owners)
        built_in = ("true", "false", "current", "elapsed", "streak")
        return self.nearest(token, [*self.parameters, *self.scope.values, *built_in])


_ITEMS_REACH = "an item has its name only inside its own 'pick' or fold, and not in the trees called there"


def is_name(node: Node) -> TypeGuard[Token]:
    return isinstance(node, Token) and node.type == "NAME"
