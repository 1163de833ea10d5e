"""Resolves the steps of a `test`."""

from treegen import ir
from treegen.diagnostics import TreegenError
from treegen.ir.notation import name_text
from treegen.ir.validation import may_be_unknown
from treegen.language.expressions import Expressions
from treegen.language.grammar import Syntax
from treegen.language.includes import first_token
from treegen.language.names import Node
from treegen.language.statements import by_argument, state_named
from treegen.language.tokens import Token


class Tests:
    def __init__(self, expressions: Expressions, declared: ir.Brain) -> None:
        self.expressions = expressions
        self.mistake = expressions.mistake
        self.declared = declared

    def test(self, title: Token, nodes: tuple[Syntax, ...]) -> ir.Test:
        place = self.expressions.file.place(title)
        steps: list[ir.Given | ir.After | ir.Expect] = []
        for node in nodes:
            with self.expressions.scope.noting_mistakes():
                steps.append(self._step(node))
        if all(node.data in ("given", "after") for node in nodes):
            raise self.mistake("this test expects nothing", title, "end it with an 'expect' line")
        return ir.Test(title.value, tuple(steps), **place)

    def _step(self, node: Syntax) -> ir.Given | ir.After | ir.Expect:
        place = self.expressions.file.place(first_token(node))
        match node.data, node.children:
            case "given", [_, *settings]:
                return ir.Given(tuple(self._setting(*each.children) for each in settings), **place)
            case "after", [_, seconds]:
                return ir.After(float(self.expressions.constant(seconds, ir.FLOAT).value), **place)
            case "expect_number", [_, minus, number, then] if self.declared.returns_float:
                size = float(self.expressions.constant(number, ir.FLOAT).value)
                return ir.Expect(
                    ir.Literal(-size if minus else size, ir.FLOAT), (), self._then(then), **place
                )
        name, *passed = node.children[1].children if node.data == "expect" else node.children[2:3]
        action = self.declared.action_named[self.expressions.action(name)]
        arguments = tuple(
            (argument, self._value(value, type, type is ir.FLOAT))
            for argument, (type, value) in by_argument(action, passed, self.expressions).items()
        )
        return ir.Expect(
            ir.Literal(action.name, ir.ACTION), arguments, self._then(node.children[-1]), **place
        )

    def _then(self, then: Syntax | None) -> ir.Settings:
        expected: dict[str, ir.Literal | None] = {}
        for name, node in (each.children for each in then.children[1:]) if then else ():
            state = state_named(name, self.expressions, self.declared)
            if state.name in expected:
                raise self.mistake(f"'{state.name}' is expected twice", name)
            expected[state.name] = self._value(node, state.type, False)
        return tuple(expected.items())

    def _setting(self, name: Token, node: Node) -> tuple[str, ir.Literal | ir.Items | None]:
        scope = self.expressions.scope
        declared = self.declared.values.get(name.value)
        if name.value not in scope.lists and (declared is None or isinstance(declared, ir.Let)):
            if declared is None and name.value in scope.unusable:
                raise TreegenError
            settable = [key for key, each in self.declared.values.items() if not isinstance(each, ir.Let)]
            hint = self.expressions.nearest(name, [*settable, *scope.lists])
            if declared or name.value == "dt":
                hint = (
                    "give what the let is worked out from" if declared else "let time pass with 'after 0.1'"
                )
            raise self.mistake(f"there is no input, param or state '{name.value}'", name, hint)
        self.expressions.use(name, "value")
        if declared is None:
            return name.value, self._items(name, node, scope.lists[name.value])
        if isinstance(node, Syntax) and node.data == "items":
            raise self.mistake(f"'{name.value}' is not a list", node)
        return name.value, self._value(node, declared.type, may_be_unknown(declared))

    def _items(self, name: Token, node: Node, record: ir.Record) -> ir.Items:
        if isinstance(node, Token) or node.data != "items":
            fields = ", ".join(f"{name_text(field.name)}: ..." for field in record.fields[:2])
            hint = f"write [] for no items, or [({fields}), ({fields})]"
            raise self.mistake(f"'{name.value}' is a list", node, hint)
        return ir.Items(tuple(self._item(item, record) for item in node.children[1:]))

    def _item(self, item: Syntax, record: ir.Record) -> ir.Settings:
        values: dict[str, ir.Literal | None] = {}
        for name, node in (each.children for each in item.children):
            field = self.expressions.field(name, record)
            if field.name in values:
                raise self.mistake(f"field '{field.name}' is given twice", name)
            values[field.name] = self._value(node, field.type, may_be_unknown(field))
        return tuple(values.items())

    def _value(self, node: Node, type: ir.Type, is_optional: bool) -> ir.Literal | None:
        if not (isinstance(node, Token) and node.type == "UNKNOWN"):
            return self.expressions.constant(node, type)
        if not is_optional:
            hint = "only an input with '?', or a float that is not a state, can"
            raise self.mistake("this cannot be unknown", node, hint)
        return None
