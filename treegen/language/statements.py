"""Lowers the blocks of trees and tests. A part with a mistake gets a stand-in, and checking goes on."""

from collections.abc import Collection

from lark import Token

from treegen import ir
from treegen.diagnostics import did_you_mean, listing
from treegen.ir.limits import MAX_BLOCK_DEPTH
from treegen.ir.notation import name_text, type_text
from treegen.ir.validation import fits
from treegen.language.expressions import Expressions, Node
from treegen.language.grammar import Syntax
from treegen.language.lines import TOO_DEEP
from treegen.language.sources import first_token

_SOME_CONDITION = ir.Ref("...", ir.BOOL)


class Statements:
    def __init__(self, expressions: Expressions, declared: ir.Brain, trees: Collection[str]) -> None:
        self.expressions = expressions
        self.file = expressions.file
        self.noting_mistakes = expressions.scope.noting_mistakes
        self.declared = declared  # the brain so far, with no trees yet
        self.trees = trees

    def block(self, body: Syntax, depth: int = 1) -> ir.Block:
        statements: list[ir.Statement] = []
        for node in body.children:
            statement = None
            with self.noting_mistakes():
                if depth > MAX_BLOCK_DEPTH:
                    raise self.expressions.mistake(TOO_DEEP, node, "use 'elif', or move a part into a tree")
                statement = self._statement(node, depth)
            statements.append(statement or self._some_result())
        return tuple(statements)

    def test(self, title: Token, nodes: list[Syntax]) -> ir.Test:
        place = self.file.place(title)
        steps: list[ir.Given | ir.After | ir.Expect] = []
        for node in nodes:
            with self.noting_mistakes():
                steps.append(self._step(node))
        if all(node.data in ("given", "after") for node in nodes):
            raise self.expressions.mistake("this test expects nothing", title, "end it with an 'expect' line")
        return ir.Test(title.value, tuple(steps), **place)

    def _some_result(self) -> ir.Statement:
        actions = self.declared.actions
        return ir.Act(actions[0].name) if actions else ir.Return(ir.Literal(0, ir.INT))

    def _statement(self, node: Syntax, depth: int) -> ir.Statement:
        token = first_token(node)
        place = self.file.place(token)
        match node.data, node.children:
            case "call", [name, *passed] if name.value in self.declared.action_named:
                values = self._arguments(name, passed)
                return ir.Act(name.value, values, note=self.file.note(token), **place)
            case "call", [name, *passed]:
                return ir.Call(self._tree(name, passed), **place)
            case "keep", _:
                return ir.Keep(note=self.file.note(token), **place)
            case "return", [_, Token() as name] if name.value in self.declared.action_named:
                hint = f"an action decides by its name alone: {name_text(name.value)}"
                raise self.expressions.mistake("'return' is for a brain that returns a float", token, hint)
            case "return", [_, value]:
                return ir.Return(self.expressions.lower(value), note=self.file.note(token), **place)
            case "if", parts:
                branches = []
                for part in parts:
                    condition = None if part.data == "else" else self._condition(part.children[1])
                    branches.append(ir.Branch(condition, self._body(part, depth), span=self.file.span(part)))
                return ir.If(tuple(branches), **place)
            case "match", [_, subject_node, *parts]:
                subject = self.expressions.lower(subject_node)
                arms = []
                for part in parts:
                    listed = self._listed(part, subject.type)
                    arms.append(ir.Arm(listed, self._body(part, depth), span=self.file.span(part)))
                return ir.Match(subject, tuple(arms), **place)
        _, every, *parts = node.children
        period = None if every is None else self.expressions.constant(every, ir.FLOAT)
        options = []
        for part in parts:
            options.append(
                ir.Option(self._weight(part.children[0]), self._body(part, depth), span=self.file.span(part))
            )
        return ir.Choose(tuple(options), period, **place)

    def _body(self, part: Syntax, depth: int) -> ir.Block:
        body = part.children[-1]
        self.file.pass_doc_on(part, body.children[0])
        return self.block(body, depth + 1)

    def _condition(self, node: Node) -> ir.Expr:
        with self.noting_mistakes():
            return self.expressions.condition(node)
        return _SOME_CONDITION

    def _listed(self, arm: Syntax, type: ir.Type) -> tuple[ir.Literal, ...]:
        if arm.data != "else":
            with self.noting_mistakes():
                return tuple(self.expressions.literal(node, type) for node in arm.children[:-1])
        return ()

    def _weight(self, node: Node) -> ir.Expr:
        weight = self.expressions.literal(node)
        if isinstance(weight.value, str) or weight.type is ir.BOOL:
            raise self.expressions.mistake("a weight is a positive number", node)
        return weight

    def _tree(self, name: Token, passed: list[Syntax]) -> str:
        if name.value not in self.trees:
            hint = did_you_mean(name.value, [*self.declared.action_named, *self.trees, "keep"])
            if name.value in ("pass", "continue", "break"):
                hint = "leave out a branch that has nothing to decide"
            hint = hint or f"declare it with 'action {name_text(name.value)}'"
            raise self.expressions.mistake(f"there is no action or tree '{name.value}'", name, hint)
        if passed:
            raise self.expressions.mistake(f"'{name.value}' is a tree, which takes no arguments", passed[0])
        return str(name.value)

    def _arguments(self, action: Token, passed: list[Syntax]) -> tuple[ir.Expr, ...]:
        given = self._by_argument(action, passed)
        values = []
        for argument in self.declared.action_named[action.value].arguments:
            if argument.name not in given:
                hint = f"write {name_text(action.value)}({name_text(argument.name)}: ...)"
                raise self.expressions.mistake(
                    f"'{action.value}' needs its argument '{argument.name}'", action, hint
                )
            node = given[argument.name][1]
            values.append(value := self.expressions.lower(node, argument.type))
            if not fits(value.type, argument.type):
                wanted, found = type_text(argument.type), type_text(value.type)
                raise self.expressions.mistake(f"argument '{argument.name}' is {wanted}, not {found}", node)
        return tuple(values)

    def _by_argument(self, action: Token, passed: list[Syntax]) -> dict[str, tuple[ir.Type, Node]]:
        types = {each.name: each.type for each in self.declared.action_named[action.value].arguments}
        given: dict[str, tuple[ir.Type, Node]] = {}
        for name, node in (each.children for each in passed):
            if name.value not in types:
                hint = did_you_mean(name.value, types) or f"it takes {listing(types) or 'none'}"
                raise self.expressions.mistake(f"'{action.value}' has no argument '{name.value}'", name, hint)
            if name.value in given:
                raise self.expressions.mistake(f"argument '{name.value}' is given twice", name)
            given[name.value] = (types[name.value], node)
        return given

    def _step(self, node: Syntax) -> ir.Given | ir.After | ir.Expect:
        place = self.file.place(first_token(node))
        match node.data, node.children:
            case "given", [_, *settings]:
                return ir.Given(tuple(self._setting(*each.children) for each in settings), **place)
            case "after", [_, seconds]:
                if (passing := float(self.expressions.constant(seconds, ir.FLOAT).value)) < 0:
                    raise self.expressions.mistake("time cannot run backwards", seconds)
                return ir.After(passing, **place)
            case "expect_number", [_, minus, number] if self.declared.returns_float:
                size = float(self.expressions.constant(number, ir.FLOAT).value)
                return ir.Expect(ir.Literal(-size if minus else size, ir.FLOAT), **place)
        name, *passed = node.children[1].children if node.data == "expect" else node.children[2:]
        action = ir.Literal(self.expressions.action(name), ir.ACTION)
        arguments = tuple(
            (argument, self._value(value, type, type is ir.FLOAT))
            for argument, (type, value) in self._by_argument(name, passed).items()
        )
        return ir.Expect(action, arguments, **place)

    def _setting(self, name: Token, node: Node) -> tuple[str, ir.Literal | None]:
        declared = self.declared.values.get(name.value)
        if not isinstance(declared, ir.Input | ir.Param):
            settable = (key for key, each in self.declared.values.items() if not isinstance(each, ir.Let))
            hint = did_you_mean(name.value, settable)
            raise self.expressions.mistake(f"there is no input or param '{name.value}'", name, hint)
        optional = isinstance(declared, ir.Input) and declared.optional
        return name.value, self._value(node, declared.type, optional or declared.type is ir.FLOAT)

    def _value(self, node: Node, type: ir.Type, may_be_unknown: bool) -> ir.Literal | None:
        if not (isinstance(node, Token) and node.type == "UNKNOWN"):
            return self.expressions.constant(node, type)
        if not may_be_unknown:
            raise self.expressions.mistake(
                "this cannot be unknown", node, "only a float or an input with '?' can"
            )
        return None
