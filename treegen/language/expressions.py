"""Resolves the names in an expression's syntax, and types it."""

from treegen import ir
from treegen.diagnostics import Span, TreegenError, counted, listing
from treegen.ir.limits import MAX_EXPRESSION_DEPTH
from treegen.ir.notation import name_text, type_text
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.ir.type_checking import TOO_DEEP, fits, not_a_condition, type_mistake
from treegen.language.grammar import Syntax
from treegen.language.names import BUILT_IN_VALUES, Names, Node, is_name
from treegen.language.tokens import Token

FOLDS = ("count", "sum", "min", "max")
BUILT_IN_FUNCTIONS = (*ir.FUNCTIONS, "since", "count", "sum", "index")
_NO_SUCH_MATHS = "maths libraries disagree in the last bit, so work it out in the game and pass it in"
_FUNCTION_HINTS = {
    **dict.fromkeys(("exp", "log", "sin", "cos", "tan", "atan2"), _NO_SUCH_MATHS),
    **dict.fromkeys(("len", "length", "size"), "write count(a in allies)"),
    **dict.fromkeys(("random", "rand"), "chance comes from 'choose' and 'pick ... weighted'"),
    "any": "write count(a in allies where ...) > 0",
    "all": "write count(a in allies where not ...) == 0",
    "int": "write floor(x)",
    "round": "write floor(x + 0.5)",
    "ceil": "write -floor(-x)",
    "pow": "there are no powers: write x * x",
}


class Expressions(Names):
    def condition(self, node: Node, depth: int = 1) -> ir.Expr:
        expr = self.resolve(node, None, depth)
        if expr.type is not ir.BOOL:
            raise TreegenError(not_a_condition(expr, expr.span))
        return expr

    def literal(self, node: Node, wanted: ir.Type | None = None) -> ir.Literal:
        """A value that is written out, so a member wins over an input of the same name."""
        if is_name(node) and wanted and node.value in self.scope.members.get(wanted, ()):
            return self.member(node, wanted)
        try:
            expr = self.resolve(node, wanted)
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
        if type is ir.FLOAT:
            return ir.Literal(to_float32(float(literal.value)), type, span=literal.span)
        return literal

    def resolve(self, node: Node, wanted: ir.Type | None = None, depth: int = 1) -> ir.Expr:
        """`wanted` is only a clue for a bare member: the caller checks the type."""
        if depth > MAX_EXPRESSION_DEPTH:
            raise self.mistake(TOO_DEEP, node, "name a part of it with 'let'")
        if isinstance(node, Token):
            return self.word(node, wanted)
        expr = self._compound(node, wanted, depth + 1)
        if mistake := type_mistake(expr):
            operator = node.children[1] if node.data in ("compare", "arithmetic", "conditional") else node
            raise self.mistake(mistake, operator, self._type_hint(expr))
        return expr

    def _compound(self, node: Syntax, wanted: ir.Type | None, depth: int) -> ir.Expr:
        resolve, span = self.resolve, self.file.extent(node)
        match node.data, node.children:
            case "compare", [left, op, right]:
                return ir.Compare(op.value, *self._pair(left, right, None, depth), span=span)
            case "arithmetic", [left, op, right]:
                first, second = resolve(left, None, depth), resolve(right, None, depth)
                return ir.Arithmetic(op.value, first, second, span=span)
            case "logic", children:
                operands = tuple([resolve(each, None, depth) for each in children[::2]])
                return ir.Logic(children[1].value, operands, span=span)
            case "not", [_, operand]:
                return ir.Not(resolve(operand, None, depth), span=span)
            case "plus", [_, number]:
                return self.word(number, None)
            case "minus", [_, operand]:
                return _negated(resolve(operand, None, depth - isinstance(operand, Token)), span)
            case "in", [subject, negated, _, *options]:
                among = self._among(subject, options, span, depth + bool(negated))
                return ir.Not(among, span=span) if negated else among
            case "is", [subject, _, negated, word]:
                known = (word == "known") != bool(negated)
                test = ir.IsUnknown(resolve(subject, None, depth + known), span=span)
                return ir.Not(test, span=span) if known else test
            case "conditional", [left, _, condition, _, right]:
                first, second = self._pair(left, right, wanted, depth)
                return ir.Conditional(first, self.condition(condition, depth), second, span=span)
            case "qualified", [owner, name]:
                return self.qualified(owner, name, span)
            case "count", [name, item, list, where]:
                return self._fold(name, None, item, list, where, span, depth)
            case "fold", [name, value, _, item, _, list, where]:
                return self._fold(name, value, item, list, where, span, depth)
            case "built_in", [_, name]:
                if name.value not in BUILT_IN_VALUES:
                    raise self.mistake(f"there is no built-in value '{name.value}'", name, "drop the dot")
                return BUILT_IN_VALUES[name.value](span=span)
            case "function", [None, name, *nodes] if name.value in self.scope.functions:
                return self._let_call(name, nodes, span, depth)
        dot, name, *nodes = node.children
        return self._function(name, nodes, bool(dot), span, depth)

    def _pair(self, left: Node, right: Node, wanted: ir.Type | None, depth: int) -> tuple[ir.Expr, ir.Expr]:
        """Two values of one type. The one that cannot be a bare member goes first, to type the other."""
        if not wanted and is_name(left) and left.value in self.scope.member_names:
            right_has_type = not is_name(right) or self.type_of(right.value)
            if right_has_type and not isinstance(self.type_of(left.value), ir.EnumType):
                second = self.resolve(right, None, depth)
                return self.resolve(left, second.type, depth), second
        first = self.resolve(left, wanted, depth)
        return first, self.resolve(right, first.type, depth)

    def _among(self, subject: Node, nodes: list[Node], span: Span, depth: int) -> ir.Expr:
        operand = self.resolve(subject, None, depth)
        options = [self.resolve(node, operand.type, depth) for node in nodes]
        tests = tuple(ir.Compare("==", operand, option, span=span) for option in options)
        for node, test in zip(nodes, tests, strict=True):
            if mistake := type_mistake(test):
                raise self.mistake(mistake, node, self._type_hint(test))
        if len(literals := [each for each in options if isinstance(each, ir.Literal)]) == len(options):
            return ir.In(operand, tuple(literals), span=span)
        # Each test repeats the operand, so one such `in` inside another would double the size at each level.
        is_nested = any(isinstance(each, ir.Logic) for each in ir.subexpressions(operand))
        if is_nested or operand.type is ir.BOOL or depth >= MAX_EXPRESSION_DEPTH:
            raise self.mistake("write this with '==' and 'or'", subject)
        return ir.Logic("or", tests, span=span) if len(tests) > 1 else tests[0]

    def _fold(
        self,
        name: Token,
        value: Node | None,
        item: Token,
        list: Token,
        where: Node | None,
        span: Span,
        depth: int,
    ) -> ir.Fold:
        if name.value not in FOLDS:
            hint = _FUNCTION_HINTS.get(name.value) or self.nearest(name, FOLDS) or f"use {listing(FOLDS)}"
            raise self.mistake(f"'{name.value}' cannot go through a list", name, hint)
        if (value is None) != (name.value == "count"):
            raise self._misused_fold(name, name_text(item.value), name_text(list.value))
        inner = self.with_item(item, list)
        each = None if value is None else inner.resolve(value, None, depth)
        condition = None if where is None else inner.condition(where, depth)
        return ir.Fold(name.value, item.value, list.value, each, condition, span=span)

    def _misused_fold(self, name: Token, item: str, list: str) -> TreegenError:
        if name.value == "count":
            hint = f"write count({item} in {list}), or count({item} in {list} where ...)"
            return self.mistake("'count' takes an item and its list", name, hint)
        hint = f"write {name.value}(... for {item} in {list})"
        return self.mistake(f"'{name.value}' takes a number for each item of a list", name, hint)

    def _let_call(self, name: Token, nodes: list[Node], span: Span, depth: int) -> ir.LetCall:
        let = self.scope.functions[name.value]
        self.use(name, "value")
        if len(nodes) != len(let.parameters):
            listed = ", ".join(name_text(each.name) for each in let.parameters)
            message = f"'{let.name}' takes {counted(len(let.parameters), 'value')}, not {len(nodes)}"
            raise self.mistake(message, name, f"write {name_text(let.name)}({listed})")
        values = [
            self.resolve(node, each.type, depth) for node, each in zip(nodes, let.parameters, strict=True)
        ]
        return ir.LetCall(let.name, tuple(values), let.type, span=span)

    def _function(self, name: Token, nodes: list[Node], dotted: bool, span: Span, depth: int) -> ir.Expr:
        if name.value not in BUILT_IN_FUNCTIONS:
            raise self._no_function(name)
        if name.value in ("count", "sum"):
            raise self._misused_fold(name, "a", name_text(next(iter(self.scope.lists), "allies")))
        function = ir.FUNCTIONS.get(name.value)
        arity, repeats = (function.arity, function.repeats) if function else (1, False)
        if len(nodes) < arity or (len(nodes) > arity and not repeats):
            takes = "two or more values" if repeats else "one value" if arity == 1 else f"{arity} values"
            raise self.mistake(f"'{name.value}' takes {takes}", name)
        if name.value == "index":
            return ir.Index(self.item(nodes[0]), span=span)
        if name.value == "since":
            return self._since(nodes[0], dotted, span, depth)
        values = [self.resolve(node, None, depth + len(nodes) - arity) for node in nodes]
        result = ir.Apply(name.value, tuple(values[:arity]), span=span)
        for other in values[arity:]:
            if mistake := type_mistake(result):
                raise self.mistake(mistake, name)
            result = ir.Apply(name.value, (result, other), span=span)
        return result

    def _no_function(self, name: Token) -> TreegenError:
        if name.value in self.scope.values:
            return self.mistake(f"'{name.value}' is not a function", name, "write its name alone")
        if name.value in self.scope.unusable:
            return self._not_a_value(name)
        functions = [*self.scope.functions, *BUILT_IN_FUNCTIONS]
        hint = _FUNCTION_HINTS.get(name.value) or self.nearest(name, functions)
        return self.mistake(
            f"there is no function '{name.value}'", name, hint or f"the functions are {listing(functions)}"
        )

    def _since(self, node: Node, dotted: bool, span: Span, depth: int) -> ir.Expr:
        if is_name(node):
            actions, is_value = self.scope.members[ir.ACTION], self.type_of(node.value) is not None
            if node.value in actions and not (dotted and is_value):
                return ir.Timer(self.action(node), span=span)
            if not is_value and node.value not in self.scope.unusable:
                conditions = [name for name, type in self.scope.values.items() if type is ir.BOOL]
                hint = self.nearest(node, [*actions, *conditions])
                raise self.mistake(f"there is no action or condition '{node.value}'", node, hint)
        expr = self.resolve(node, None, depth)
        if isinstance(expr, ir.Literal) and expr.type is ir.ACTION:
            return ir.Timer(str(expr.value), span=span)
        return ir.Since(expr, span=span)

    def _type_hint(self, expr: ir.Expr) -> str:
        types = [operand.type for operand in ir.operands(expr)]
        if isinstance(expr, ir.Arithmetic | ir.Fold) and ir.BOOL in types[:2]:
            return "turn a condition into a number with (1 if ... else 0)"
        if isinstance(expr, ir.Arithmetic) and expr.op in ("//", "%") and ir.FLOAT in types:
            return "floor(x) makes an int of a float"
        for type in types:
            if isinstance(type, ir.EnumType) and not isinstance(expr, ir.Conditional):
                members = listing(map(name_text, self.scope.members[type]))
                return f"compare it by '==', '!=' or 'in' with: {members}"
        return ""


def _negated(operand: ir.Expr, span: Span) -> ir.Expr:
    if isinstance(operand, ir.Literal) and operand.type in ir.NUMERIC and not isinstance(operand.value, str):
        return ir.Literal(-operand.value, operand.type, span=span)
    return ir.Negate(operand, span=span)
