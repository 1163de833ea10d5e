"""The rules that expressions obey: their names, their types and their size."""

import math
from collections.abc import Mapping
from typing import NamedTuple, assert_never

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.ir import limits
from treegen.ir.notation import name_text, type_text
from treegen.ir.numbers import LARGEST_EXACT_INT, to_float32

TOO_DEEP = f"an expression may nest at most {limits.MAX_EXPRESSION_DEPTH} deep: that is the limit"
_COMMON_LEAVES = (ir.Ref, ir.Literal)


class Malformed(TreegenError):
    """A fault that rule text cannot have, such as a name that refers to nothing."""


def require(holds: object, message: str, span: Span | None) -> None:
    if not holds:
        raise Malformed(Diagnostic(message, span))


def comparable(first: ir.Type, second: ir.Type) -> bool:
    return first == second or (first in ir.NUMERIC and second in ir.NUMERIC)


def fits(given: ir.Type, wanted: ir.Type) -> bool:
    return given == wanted or (given is ir.INT and wanted is ir.FLOAT)


def misfit(what: str, wanted: ir.Type, given: ir.Type, span: Span | None) -> Diagnostic:
    hint = (
        "floor(x) makes an int of a float, and // divides ints"
        if (wanted, given) == (ir.INT, ir.FLOAT)
        else ""
    )
    return Diagnostic(f"{what} is {type_text(wanted)}, not {type_text(given)}", span, hint)


def not_a_condition(expr: ir.Expr, span: Span | None) -> Diagnostic:
    return Diagnostic(f"a condition must be true or false, not {type_text(expr.type)}", span, "compare it")


def type_mistake(expr: ir.Expr) -> str:
    """What is wrong with the types of one node's operands, given that they are sound. Empty if nothing is."""
    match expr:
        case ir.Compare() if expr.op not in ("==", "!="):
            return _needs(expr.op, "numbers", ir.NUMERIC, expr.left, expr.right)
        case ir.Logic():
            return _needs(expr.op, "conditions", (ir.BOOL,), *expr.operands)
        case ir.Compare() | ir.In():
            first, *others = ir.operands(expr)
            for other in others:
                if not comparable(first.type, other.type):
                    return f"cannot compare {type_text(first.type)} with {type_text(other.type)}"
            return ""
        case ir.Arithmetic():
            what, types = ("ints", (ir.INT,)) if expr.op in ("//", "%") else ("numbers", ir.NUMERIC)
            return _needs(expr.op, what, types, expr.left, expr.right)
        case ir.Negate():
            return _needs("-", "numbers", ir.NUMERIC, expr.operand)
        case ir.Apply():
            return _needs(expr.function, "numbers", ir.NUMERIC, *expr.arguments)
        case ir.Not():
            return _needs("not", "conditions", (ir.BOOL,), expr.operand)
        case ir.Since():
            return _needs("since", "an action or a condition", (ir.BOOL,), expr.condition)
        case ir.Fold():
            of_value = _needs(expr.op, "numbers", ir.NUMERIC, *ir.present(expr.value))
            return of_value or _needs("where", "a condition", (ir.BOOL,), *ir.present(expr.where))
        case ir.Conditional():
            return _branch_mistake(expr) or _needs("if", "a condition", (ir.BOOL,), expr.condition)
        case ir.Literal() | ir.Ref() | ir.Local() | ir.Field() | ir.Index() | ir.LetCall() | ir.IsUnknown():
            return ""
        case ir.Current() | ir.Streak() | ir.Dt() | ir.Timer():
            return ""
        case _:
            assert_never(expr)


def _needs(word: str, what: str, types: tuple[ir.Type, ...], *operands: ir.Expr) -> str:
    for operand in operands:
        if operand.type not in types:
            return f"'{word}' needs {what}, not {type_text(operand.type)}"
    return ""


def _branch_mistake(expr: ir.Conditional) -> str:
    first, second = expr.then.type, expr.otherwise.type
    if not comparable(first, second):
        return f"'if' and 'else' must give one type, not {type_text(first)} and {type_text(second)}"
    return "'if' and 'else' in an expression cannot give an action" if first is ir.ACTION else ""


class Context(NamedTuple):
    """What has a name at one place, beside the brain's values."""

    items: Mapping[str, ir.Record] = {}
    parameters: Mapping[str, ir.Type] = {}
    loops: int = 0  # the passes over a list that are under way


class Cost(NamedTuple):
    """Of an expression, with the functions that it calls written out."""

    depth: int = 0
    size: int = 0
    loops: int = 0  # the most passes over a list that are under way at once


class TypeChecker:
    """Each method raises a TreegenError at the first mistake. Lets are checked first, and in order."""

    def __init__(self, brain: ir.Brain) -> None:
        self.brain = brain
        self._lets: dict[str, Cost] = {}
        self._deepest = self._size = self._called = self._loops = 0
        self._span: Span | None = None

    def let(self, let: ir.Let) -> None:
        parameters = {each.name: each.type for each in let.parameters}
        self.check(let.value, Context({}, parameters), let.span)
        if let.type is ir.ACTION:
            raise error("a let cannot hold an action", let.span, "name a comparison: current == ...")
        self._lets[let.name] = Cost(self._deepest, self._size + self._called, self._loops)

    def check(self, expr: ir.Expr, context: Context, span: Span | None) -> None:
        """`span` stands in where the expression has none."""
        self._deepest = self._size = self._called = self._loops = 0
        self._span = span
        self._visit(expr, context, 1)

    def literal(self, literal: ir.Literal, span: Span | None) -> None:
        value, type = literal.value, literal.type
        if isinstance(value, str):
            is_sound = value in self.brain.numbers.get(type, ())
        elif type is ir.FLOAT:
            is_sound = math.isfinite(value) and to_float32(value) == value
        elif type is ir.INT:
            is_sound = abs(value) <= LARGEST_EXACT_INT and value == int(value)
        else:
            is_sound = type is ir.BOOL and value in (0, 1)
        if not is_sound:
            raise Malformed(Diagnostic(f"{value!r} is not a value of {type_text(type)}", span))

    def with_item(self, context: Context, item: str, of: str, span: Span | None) -> Context:
        require(of in self.brain.record_of, f"there is no list '{of}'", span)
        record = self.brain.record_of[of]
        namesakes: list[ir.Type] = [ir.EnumType(item), *([ir.ACTION] if item in ("action", "Action") else [])]
        for field in record.fields:
            if any(field.name in self.brain.numbers.get(type, ()) for type in namesakes):
                message = f"{name_text(item)}.{name_text(field.name)} would have two meanings here"
                raise error(message, span, "give the item another name")
        return context._replace(items={**context.items, item: record})

    def _visit(self, expr: ir.Expr, context: Context, depth: int) -> None:
        span = expr.span or self._span
        self._size += 1
        if depth > self._deepest:
            self._deepest = depth
            if depth > limits.MAX_EXPRESSION_DEPTH:
                raise error(TOO_DEEP, span, "name a part of it with 'let'")
        if isinstance(expr, _COMMON_LEAVES):
            self._check_names(expr, context, depth, span)
            return
        if isinstance(expr, ir.Fold):
            context = self.with_item(context, expr.item, expr.list, span)._replace(loops=context.loops + 1)
            self._note_loops(context.loops, span)
        for operand in ir.operands(expr):
            self._visit(operand, context, depth + 1)
        self._check_names(expr, context, depth, span)
        if mistake := type_mistake(expr):
            raise error(mistake, span)

    def _check_names(self, expr: ir.Expr, context: Context, depth: int, span: Span | None) -> None:
        brain = self.brain
        match expr:
            case ir.Ref():
                if expr.name in context.parameters or not self._is_declared(expr.name, expr.type, 0):
                    raise Malformed(
                        Diagnostic(f"there is no {type_text(expr.type)} '{expr.name}' here", span)
                    )
            case ir.Literal():
                self.literal(expr, span)
            case ir.Compare() | ir.Arithmetic() | ir.Not() | ir.Negate() | ir.IsUnknown() | ir.Conditional():
                pass
            case ir.Logic():
                require(len(expr.operands) > 1, "'and' and 'or' join two or more conditions", span)
            case ir.In():
                are_literals = all(isinstance(option, ir.Literal) for option in expr.options)
                require(expr.options and are_literals, "'in' needs one or more literals", span)
            case ir.Local(name):
                require(
                    context.parameters.get(name) == expr.type, f"there is no parameter '{name}' here", span
                )
            case ir.Field(item, name):
                fields = context.items[item].fields if item in context.items else ()
                exists = any(each.name == name and each.type == expr.type for each in fields)
                require(exists, f"there is no {type_text(expr.type)} '{item}.{name}' here", span)
            case ir.Index(item):
                require(item in context.items, f"there is no item '{item}' here", span)
            case ir.Apply(name, arguments):
                exists = name in ir.FUNCTIONS and ir.FUNCTIONS[name].arity == len(arguments)
                require(exists, f"there is no function '{name}' of {len(arguments)} values", span)
            case ir.LetCall():
                self._check_call(expr, context, depth, span)
            case ir.Fold():
                require((expr.value is None) == (expr.op == "count"), "only 'count' has no value", span)
            case ir.Since():
                _check_since(expr, span)
            case ir.Current():
                require(brain.actions, "'current' is an action, and this brain has none", span)
            case ir.Timer(action):
                require(
                    action is None or action in brain.action_named, f"there is no action '{action}'", span
                )
            case ir.Streak() | ir.Dt():
                pass
            case _:
                assert_never(expr)

    def _is_declared(self, name: str, type: ir.Type, parameters: int) -> bool:
        declared = self.brain.values.get(name)
        if isinstance(declared, ir.Let):
            return name in self._lets and len(declared.parameters) == parameters and declared.type == type
        return declared is not None and not parameters and declared.type == type

    def _check_call(self, call: ir.LetCall, context: Context, depth: int, span: Span | None) -> None:
        exists = call.arguments and self._is_declared(call.name, call.type, len(call.arguments))
        require(exists, f"there is no such function '{call.name}' before this", span)
        let, cost = self.brain.values[call.name], self._lets[call.name]
        assert isinstance(let, ir.Let)
        for declared, given in zip(let.parameters, call.arguments, strict=True):
            if not fits(given.type, declared.type):
                what = f"parameter '{declared.name}'"
                raise TreegenError(misfit(what, declared.type, given.type, given.span or span))
        self._deepest = max(self._deepest, depth + cost.depth)
        self._called += cost.size
        if self._deepest > limits.MAX_EXPRESSION_DEPTH:
            raise error(TOO_DEEP, span, "the functions that it calls count too")
        if self._called > limits.MAX_CALLED_SIZE:
            most = f"{limits.MAX_CALLED_SIZE:,} values and operators"
            message = f"the calls in an expression may work through at most {most}: that is the limit"
            raise error(message, span, "a let with no parameters is worked out only once")
        self._note_loops(context.loops + cost.loops, span)

    def _note_loops(self, loops: int, span: Span | None) -> None:
        self._loops = max(self._loops, loops)
        if loops > limits.MAX_LOOP_DEPTH:
            message = f"passes over lists may nest at most {limits.MAX_LOOP_DEPTH} deep: that is the limit"
            raise error(message, span, "name a fold that uses no item from around it with 'let'")


def _check_since(since: ir.Since, span: Span | None) -> None:
    outer = [each.item if isinstance(each, ir.Index) else each.name for each in ir.free_variables(since)]
    if outer:
        hint = (
            "it has one timer, which every decision updates: ask of a whole list, as in since(count(...) > 0)"
        )
        raise error(f"'since' cannot use '{min(outer)}', which has a value only here", span, hint)
