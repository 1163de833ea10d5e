"""Resolves the blocks of trees. A part with a mistake gets a stand-in, and checking goes on."""

from collections.abc import Collection
from typing import Any

from treegen import ir
from treegen.diagnostics import TreegenError, listing
from treegen.ir.limits import MAX_BLOCK_DEPTH
from treegen.ir.notation import name_text
from treegen.ir.validation import BLOCKS_TOO_DEEP
from treegen.language.expressions import Expressions
from treegen.language.grammar import Syntax
from treegen.language.names import Node
from treegen.language.tokens import Token

_SOME_CONDITION = ir.Literal(True, ir.BOOL)
_SOME_NUMBER = ir.Literal(1, ir.INT)


class Statements:
    def __init__(self, expressions: Expressions, declared: ir.Brain, trees: Collection[str]) -> None:
        self.expressions = expressions
        self.file = expressions.file
        self.mistake = expressions.mistake
        self.noting_mistakes = expressions.scope.noting_mistakes
        self.declared = declared  # the brain so far, with no trees yet
        self.trees = trees

    def block(self, body: Syntax, depth: int = 1) -> ir.Block:
        statements: list[ir.Statement] = []
        for node in body.children:
            statement = None
            with self.noting_mistakes():
                if depth > MAX_BLOCK_DEPTH:
                    raise self.mistake(BLOCKS_TOO_DEEP, node, "use 'elif', or move a part into a tree")
                statement = self._statement(node, depth)
            statements.append(statement or self._some_result())
        return tuple(statements)

    def _some_result(self) -> ir.Statement:
        if not self.declared.actions:
            return ir.Return(_SOME_NUMBER)
        action = self.declared.action_named[self.declared.actions[0].name]
        return ir.Act(action.name, tuple(self.declared.blank(each.type) for each in action.arguments))

    def _statement(self, node: Syntax, depth: int) -> ir.Statement:
        place = self.file.place(node.first)
        match node.data, node.children:
            case "simple", [result, then]:
                return self._simple(result, then, place)
            case "if", parts:
                branches = []
                for part in parts:
                    condition = None if part.data == "else" else self._condition(part.children[1])
                    branches.append(ir.Branch(condition, self._body(part, depth), span=part.span))
                return ir.If(tuple(branches), **place)
            case "match", [_, subject_node, *parts]:
                subject = self.expressions.resolve(subject_node)
                arms = []
                for part in parts:
                    arms.append(
                        ir.Arm(self._listed(part, subject.type), self._body(part, depth), span=part.span)
                    )
                return ir.Match(subject, tuple(arms), self.declared.is_exhaustive(subject, arms), **place)
            case "choose", [_, period, *parts]:
                return ir.Choose(self._options(parts, depth), self._number(period), **place)
            case "best", [_, *parts]:
                return ir.Best(self._options(parts, depth), **place)
            case "pick", [_, item, _, list, where, order, score, body]:
                inner = Statements(self.expressions.with_item(item, list), self.declared, self.trees)
                guard, measure = inner._condition(where), inner._number(score)
                how: Any = order.value if order else "first"
                return ir.Pick(
                    item.value, list.value, inner.block(body, depth + 1), guard, how, measure, **place
                )
        steps = []
        for part in node.children[1:]:
            clause = dict(zip(part.children[:-1:2], part.children[1::2], strict=False))
            until, seconds = self._condition(clause.get("until")), self._number(clause.get("for"))
            steps.append(ir.Step(self._body(part, depth), until, seconds, span=part.span))
        return ir.Sequence(tuple(steps), **place)

    def _simple(self, node: Syntax, then: Syntax | None, place: dict[str, Any]) -> ir.Statement:
        token, actions = node.first, self.declared.action_named
        match node.data, node.children:
            case "call", [name, *passed] if name.value in actions:
                values = self._arguments(name, passed)
                return ir.Act(name.value, values, **self._rule(token, then), **place)
            case "keep", _:
                return ir.Keep(**self._rule(token, then), **place)
            case "return", [_, Token() as name] if name.value in actions:
                hint = f"an action decides by its name alone: {name_text(name.value)}"
                raise self.mistake("'return' is for a brain that returns a float", token, hint)
            case "return", [_, value]:
                return ir.Return(self.expressions.resolve(value), **self._rule(token, then), **place)
            case "built_in_call", [_, name] if name.value != "pass":
                raise self.mistake(f"there is no built-in statement '{name.value}'", name, "drop the dot")
        name, *passed = node.children[1:] if node.data == "built_in_call" else node.children
        is_pass = node.data == "built_in_call" or (name.value == "pass" and "pass" not in self.trees)
        statement = ir.Pass(**place) if is_pass else ir.Call(self._tree(name), **place)
        what = "'pass' decides nothing" if is_pass else f"'{name.value}' is a tree"
        if passed:
            raise self.mistake(f"{what}, so it takes no arguments", passed[0])
        if then:
            hint = "put 'then' on a rule that decides, or give the state a 'next'"
            raise self.mistake(f"{what}, so it takes no 'then'", then, hint)
        return statement

    def _rule(self, token: Token, then: Syntax | None) -> dict[str, Any]:
        number = next(self.expressions.scope.rule_numbers)
        return {"then": self._then(then) if then else (), "number": number, "note": self.file.note(token)}

    def _then(self, then: Syntax) -> tuple[ir.Assignment, ...]:
        assignments = []
        for name, node in (each.children for each in then.children[1:]):
            with self.noting_mistakes():
                value = self.expressions.resolve(
                    node, state_named(name, self.expressions, self.declared).type
                )
                assignments.append(ir.Assignment(name.value, value, span=name.span))
        return tuple(assignments)

    def _options(self, parts: list[Syntax], depth: int) -> tuple[ir.Option, ...]:
        options = []
        for part in parts:
            weight, guard = self._number(part.children[0]), self._condition(part.children[1])
            assert weight is not None
            options.append(ir.Option(weight, self._body(part, depth), guard, span=part.span))
        return tuple(options)

    def _body(self, part: Syntax, depth: int) -> ir.Block:
        body = part.children[-1]
        self.file.pass_doc_on(part, body.children[0])
        return self.block(body, depth + 1)

    def _condition(self, node: Node | None) -> ir.Expr | None:
        with self.noting_mistakes():
            return None if node is None else self.expressions.condition(node)
        return _SOME_CONDITION

    def _number(self, node: Node | None) -> ir.Expr | None:
        with self.noting_mistakes():
            return None if node is None else self.expressions.resolve(node)
        return _SOME_NUMBER

    def _listed(self, arm: Syntax, type: ir.Type) -> tuple[ir.Literal, ...]:
        if arm.data != "else":
            with self.noting_mistakes():
                return tuple(self.expressions.literal(node, type) for node in arm.children[:-1])
        return ()

    def _tree(self, name: Token) -> str:
        if name.value not in self.trees:
            hint = self.expressions.nearest(name, [*self.declared.action_named, *self.trees, "keep", "pass"])
            if name.value in ("continue", "break", "nothing", "skip"):
                hint = "write 'pass' to decide nothing here and go on"
            elif name.value in ("best", "sequence"):
                hint = f"write '{name.value}:' on a line of its own, with its arms indented below"
            hint = hint or f"declare it with 'action {name_text(name.value)}'"
            raise self.mistake(f"there is no action or tree '{name.value}'", name, hint)
        self.expressions.use(name, "statement")
        return str(name.value)

    def _arguments(self, name: Token, passed: list[Syntax]) -> tuple[ir.Expr, ...]:
        action = self.declared.action_named[self.expressions.action(name)]
        given = by_argument(action, passed, self.expressions)
        values = []
        for argument in action.arguments:
            if argument.name not in given:
                hint = f"write {name_text(action.name)}({name_text(argument.name)}: ...)"
                raise self.mistake(f"'{action.name}' needs its argument '{argument.name}'", name, hint)
            values.append(self.expressions.resolve(given[argument.name][1], argument.type))
        return tuple(values)


def by_argument(
    action: ir.Action, passed: list[Syntax], names: Expressions
) -> dict[str, tuple[ir.Type, Node]]:
    types = {each.name: each.type for each in action.arguments}
    given: dict[str, tuple[ir.Type, Node]] = {}
    for name, node in (each.children for each in passed):
        if name.value not in types:
            hint = names.nearest(name, types) or f"it takes {listing(types) or 'none'}"
            raise names.mistake(f"'{action.name}' has no argument '{name.value}'", name, hint)
        if name.value in given:
            raise names.mistake(f"argument '{name.value}' is given twice", name)
        names.use(name, "argument")
        given[name.value] = (types[name.value], node)
    return given


def state_named(name: Token, names: Expressions, declared: ir.Brain) -> ir.State:
    """The state that a `then` names."""
    found = declared.values.get(name.value)
    if isinstance(found, ir.State):
        names.use(name, "value")
        return found
    hint = f"declare it: state {name_text(name.value)}: int = 0"
    if found or name.value in names.scope.lists:
        kind = (
            "a let" if isinstance(found, ir.Let) else "a param" if isinstance(found, ir.Param) else "an input"
        )
        hint = "what the rules change is declared with 'state', as in state ammo: int = 6"
        raise names.mistake(f"'{name.value}' is {kind}, and 'then' sets only states", name, hint)
    if name.value in names.scope.unusable:
        raise TreegenError
    hint = names.nearest(name, [state.name for state in declared.states]) or hint
    raise names.mistake(f"there is no state '{name.value}'", name, hint)
