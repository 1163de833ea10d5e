"""Turns declarations into a brain: types first, then values, then the trees that use them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, listing
from treegen.ir.notation import name_text
from treegen.language.expressions import Expressions
from treegen.language.grammar import Syntax
from treegen.language.includes import Declaration, File
from treegen.language.let_order import in_order_of_use
from treegen.language.names import Node
from treegen.language.scope import Scope
from treegen.language.statements import Statements
from treegen.language.tests import Tests
from treegen.language.tokens import Token

_T = TypeVar("_T")
PRIMITIVES = {type.value: type for type in (ir.FLOAT, ir.INT, ir.BOOL)}


class Declarations:
    def __init__(self, declarations: list[Declaration], scope: Scope) -> None:
        self.scope = scope
        self.by_kind: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in declarations:
            kind = declaration.syntax.data
            self.by_kind[kind].append(declaration)
            if kind in ("tree", "decide"):
                self.by_kind["block"].append(declaration)
            elif kind in ("input", "param", "state"):
                scope.unusable.add(declaration.name)
        self._record_names = {each.name for each in self.by_kind["record"]}

    def brain(self, start: Span) -> ir.Brain:
        headers = self._each("brain", lambda context, name: (name.value, context.file.place(name)))
        name, place = headers[0] if headers else ("", {"span": start})
        enums, records = self._each("enum", self._enum), self._each("record", self._record)
        actions = tuple(action for line in self._each("actions", self._actions) for action in line)
        all_inputs = self._each("input", self._input)
        inputs = tuple(each for each in all_inputs if isinstance(each, ir.Input))
        lists = [
            replace(each, position=at) for at, each in enumerate(all_inputs) if isinstance(each, ir.ListInput)
        ]
        params = self._with_variants(self._each("param", self._param))
        started = self._each("state", self._state)
        lets = self._lets()
        states = tuple(self._with_next(*each) for each in started)
        declared = ir.Brain(
            name, (), enums, inputs, params, actions, lets, (), (), records, tuple(lists), states, **place
        )
        names = {tree.name for tree in self.by_kind["tree"]}

        def tree(context: Expressions, name: Token, body: Syntax) -> ir.Tree:
            place = context.file.place(name)
            if name.type != "DECIDE":
                context.declare(name, "statement")
            block = Statements(context, declared, names).block(body)
            return ir.Tree(ir.DECIDE if name.type == "DECIDE" else name.value, block, **place)

        trees = self._each("block", tree)
        tests = self._each("test", lambda context, title, *steps: Tests(context, declared).test(title, steps))
        return replace(declared, trees=trees, tests=tests, claims=self._each("claim", _claim))

    def _each(self, kind: str, make: Callable[..., _T]) -> tuple[_T, ...]:
        made = []
        for syntax, file in self.by_kind[kind]:
            with self.scope.noting_mistakes():
                made.append(make(Expressions(self.scope, file), *syntax.children))
        return tuple(made)

    def outline_problems(self, declared: ir.Brain, start: Span) -> Iterator[Diagnostic]:
        included = "a file with only declarations and trees is used through the file that includes it"
        if not self.by_kind["brain"]:
            yield Diagnostic("this file has no 'brain' line", start, f"start with 'brain Name'; {included}")
        for syntax, _ in self.by_kind["brain"][1:]:
            yield Diagnostic("a second 'brain' line", syntax.span, "an included file has none")
        if not self.by_kind["decide"]:
            yield Diagnostic("this brain has no 'decide' block", declared.span, "a decision starts there")
        for returns in self.by_kind["returns"]:
            span = returns.syntax.span
            if returns.name != "float":
                yield Diagnostic("a brain can only return a float", span, "write 'returns float'")
            elif declared.actions:
                yield Diagnostic("a brain has actions or returns a float, not both", span)
        if not self.by_kind["returns"] and not self.by_kind["actions"] and self.by_kind["decide"]:
            hint = "declare them with 'action name', or say 'returns float'"
            yield Diagnostic("this brain has no actions", declared.span, hint)

    def _enum(self, context: Expressions, name: Token, *nodes: Syntax) -> ir.Enum:
        place = context.file.place(name)
        context.declare(name, "type")
        numbers = self.scope.members[ir.EnumType(name.value)] = {}
        members = []
        for member, pin in (node.children for node in nodes):
            context.declare(member, "member", name.value)
            number = self._number(context, member, pin, numbers)
            members.append(ir.Member(member.value, number, **context.file.place(member)))
        return ir.Enum(name.value, tuple(members), **place)

    def _record(self, context: Expressions, name: Token, *nodes: Syntax) -> ir.Record:
        place = context.file.place(name)
        context.declare(name, "type")
        fields = []
        for field, type, size, optional, ends in (node.children for node in nodes):
            context.declare(field, "field", name.value)
            with self.scope.noting_mistakes():
                if size:
                    raise context.mistake("a field cannot be a list", size, "declare the list as an input")
                fields.append(_scalar(context, field, self._type(context, type, "a field"), optional, ends))
        record = ir.Record(name.value, tuple(fields), **place)
        if len(fields) == len(nodes):  # or else each use of the missing field would be reported too
            self.scope.records[name.value] = record
        return record

    def _actions(self, context: Expressions, *nodes: Syntax) -> list[ir.Action]:
        actions = []
        for name, declared, pin in (node.children for node in nodes):
            place = context.file.place(name)
            context.declare(name, "statement")
            arguments = []
            for argument, type in (each.children for each in (declared.children if declared else ())):
                context.declare(argument, "argument")
                with self.scope.noting_mistakes():
                    type = self._type(context, type, "an argument")
                    arguments.append(ir.Argument(argument.value, type, **context.file.place(argument)))
            number = self._number(context, name, pin, self.scope.members[ir.ACTION])
            actions.append(ir.Action(name.value, number, tuple(arguments), **place))
        return actions

    def _number(self, context: Expressions, name: Token, pin: Node | None, earlier: dict[str, int]) -> int:
        number = next(reversed(earlier.values()), -1) + 1
        if pin is not None:
            with self.scope.noting_mistakes():
                number = int(context.constant(pin, ir.INT).value)
        earlier.pop(name.value, None)
        earlier[name.value] = number
        self.scope.member_names.add(name.value)
        return number

    def _type(self, context: Expressions, name: Token, what: str) -> ir.Type:
        if name.value in PRIMITIVES:
            return PRIMITIVES[name.value]
        if ir.EnumType(name.value) in self.scope.members:
            context.use(name, "type")
            return ir.EnumType(name.value)
        if name.value in self._record_names:
            hint = "use float, int, bool or an enum, one for each field that it needs"
            if what == "an input":
                hint = f"records come in lists: {name_text(name.value)}[8] is a list of up to 8"
            raise context.mistake(f"{what} cannot be a record", name, hint)
        types = [*PRIMITIVES, *self.scope.enums]
        hint = context.nearest(name, types) or f"the types are {listing(types)}; 'enum' declares more"
        raise context.mistake(f"there is no type '{name.value}'", name, hint)

    def _input(
        self, context: Expressions, name: Token, type_name: Token, size: Syntax | None, *rest: Any
    ) -> ir.Input | ir.ListInput:
        context.declare(name, "value")
        if size is None:
            type = self.scope.values[name.value] = self._type(context, type_name, "an input")
            return _scalar(context, name, type, *rest)
        if type_name.value not in self._record_names:
            hint = "a list holds records: declare one with 'record', even for a single field"
            hint = context.nearest(type_name, self._record_names) or hint
            raise context.mistake(f"there is no record '{type_name.value}'", type_name, hint)
        context.use(type_name, "type")
        if type_name.value not in self.scope.records:
            raise TreegenError
        self.scope.lists[name.value] = self.scope.records[type_name.value]
        if extra := rest[0] or rest[1]:
            raise context.mistake(
                "a list has no '?' and no range", extra, "its fields may, and it may be empty"
            )
        most = int(context.constant(size.children[0], ir.INT).value)
        return ir.ListInput(name.value, type_name.value, most, 0, **context.file.place(name))

    def _stored(
        self, context: Expressions, what: str, name: Token, node: Syntax
    ) -> tuple[str, ir.Type, ir.Literal, ir.Range | None]:
        """What a param and a state have in common."""
        context.declare(name, "value")
        type_name, optional, *rest = node.children
        type = self.scope.values[name.value] = self._type(context, type_name, what)
        if optional:
            raise context.mistake(f"{what} is never unknown", optional, "only inputs and fields take a '?'")
        ends = next((node for node in rest if not isinstance(node, Token) and node.data == "range"), None)
        default = context.constant(next(node for node in rest if node is not ends), type)
        return name.value, type, default, _range(context, ends, type)

    def _param(self, context: Expressions, name: Token, node: Syntax) -> ir.Param:
        return ir.Param(*self._stored(context, "a param", name, node), **context.file.place(name))

    def _state(
        self, context: Expressions, name: Token, node: Syntax, next: Node | None
    ) -> tuple[ir.State, Expressions, Node | None]:
        return (
            ir.State(*self._stored(context, "a state", name, node), **context.file.place(name)),
            context,
            next,
        )

    def _with_next(self, state: ir.State, context: Expressions, node: Node | None) -> ir.State:
        if node is not None:
            with self.scope.noting_mistakes():
                return replace(state, next=context.resolve(node, state.type))
        return state

    def _with_variants(self, params: tuple[ir.Param, ...]) -> tuple[ir.Param, ...]:
        """Of the files that give a param another default, the one that includes the others wins."""
        named = {param.name: param for param in params}
        variants: dict[str, list[tuple[File, Token, ir.Literal]]] = defaultdict(list)

        def variant(context: Expressions, name: Token, node: Node) -> None:
            default = context.constant(node, self._varied(context, name, named).type)
            variants[name.value].append((context.file, name, default))

        self._each("variant", variant)
        defaults = {}
        for name, given in variants.items():
            (file, _, default), *others = sorted(given, key=lambda each: -len(each[0].included))
            defaults[name] = default
            for other, token, _ in others:
                if other.identity not in file.included:
                    hint = f"the other one is at {default.span}; one in a file that includes both would win"
                    message = f"'{name}' is given another default twice"
                    self.scope.problems.append(Diagnostic(message, token.span, hint))
        return tuple(
            replace(each, default=defaults[each.name]) if each.name in defaults else each for each in params
        )

    def _varied(self, context: Expressions, name: Token, params: dict[str, ir.Param]) -> ir.Param:
        if name.value not in params:
            if any(each.name == name.value for each in self.by_kind["param"]):
                raise TreegenError
            hint = f"a new param needs a type: param {name_text(name.value)}: float = ..."
            message = f"no included file has a param '{name.value}'"
            raise context.mistake(message, name, context.nearest(name, params) or hint)
        context.use(name, "value")
        span = params[name.value].span
        if span and span.file == name.span.file:
            hint = f"change its default on line {span.line}"
            raise context.mistake(
                f"'{name.value}' is declared in this file, not in an included one", name, hint
            )
        return params[name.value]

    def _lets(self) -> tuple[ir.Let, ...]:
        lets = []
        self.scope.lets = {let.name for let in self.by_kind["let"]}
        for syntax, file in in_order_of_use(self.by_kind["let"], self.scope):
            with self.scope.noting_mistakes():
                lets.append(let := self._let(Expressions(self.scope, file), *syntax.children))
                if let.parameters:
                    self.scope.functions.setdefault(let.name, let)
                else:
                    self.scope.values.setdefault(let.name, let.type)
            self.scope.unusable.add(syntax.first.value)
        return tuple(lets)

    def _let(self, context: Expressions, name: Token, declared: Syntax | None, node: Node) -> ir.Let:
        place = context.file.place(name)
        context.declare(name, "value")
        parameters = []
        for token, type in (each.children for each in (declared.children if declared else ())):
            context.declare(token, "parameter", token.span)
            type = self._type(context, type, "a parameter")
            parameters.append(ir.Argument(token.value, type, **context.file.place(token)))
        context.parameters = {each.name: each for each in parameters}
        return ir.Let(name.value, context.resolve(node), tuple(parameters), **place)


def _scalar(
    context: Expressions, name: Token, type: ir.Type, optional: Token | None, ends: Syntax | None
) -> ir.Input:
    return ir.Input(name.value, type, bool(optional), _range(context, ends, type), **context.file.place(name))


def _range(context: Expressions, ends: Syntax | None, type: ir.Type) -> ir.Range | None:
    if ends is None:
        return None
    if type not in ir.NUMERIC:
        raise context.mistake("only a float or an int has a range", ends)
    low, high = (context.constant(end, type).value for end in ends.children)
    assert not isinstance(low, str) and not isinstance(high, str)
    return low, high


def _claim(context: Expressions, action: Token, when: Node | None) -> ir.Claim:
    condition = ir.Literal(True, ir.BOOL) if when is None else context.condition(when)
    return ir.Claim(context.action(action), condition, **context.file.place(action))
