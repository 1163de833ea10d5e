"""Expressions as C#. Arithmetic is in doubles, where an unknown is NaN."""

from collections.abc import Sequence

from treegen import ir
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.targets import code
from treegen.targets.code import ATOM, OR, SIGN, Code
from treegen.targets.csharp.literals import double_literal, float_literal, typed_literal
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.identifiers import pascal
from treegen.targets.steps import Plan

# Compilers and JITs recurse through a long expression, and stop optimising a long method.
_LONGEST_TEXT = 3000
_MOST_OPERANDS = 64
_LONGEST_REPEATED_TEXT = 60


class Expressions:
    """Writes expressions, and notes the helpers and extra methods that they need."""

    def __init__(self, brain: ir.Brain, names: CSharpNames, plan: Plan) -> None:
        self.brain = brain
        self.names = names
        scratch = names.scope("Scratch")
        self.lets = scratch.name_all((let.name for let in plan.lets), pascal)
        self.flags = scratch.name_all(plan.flags, pascal)
        self.timers = names.scope().name_all(brain.timed_actions, lambda name: pascal(f"since {name}"))
        self.helpers = code.Helpers()
        self.call = self.helpers.call
        self.tested_enums: set[ir.Type] = set()
        self.parts: list[tuple[str, str, str]] = []  # type, name and body of each expression cut out
        self.context = [
            "in Inputs inputs",
            *(["in Params parameters"] if brain.params else []),
            *(["ref Memory memory"] if brain.has_memory else []),
            *(["ref Scratch scratch"] if self.lets or self.flags else []),
            *(["ref Decision decision"] if brain.returns_float or brain.arguments else []),
        ]
        self.arguments = ", ".join(" ".join(each.split()[::2]) for each in self.context)

    def condition(self, expr: ir.Expr) -> Code:
        match expr:
            case ir.Compare():
                return self._short("bool", self._compare(*code.literal_last(expr)))
            case ir.Logic() if opposite := code.or_unknown(expr):
                return _negated(self.condition(opposite))
            case ir.Logic(joiner, operands):
                return self._joined(
                    "&&" if joiner == "and" else "||", [self.condition(each) for each in operands]
                )
            case ir.Not(operand):
                return _negated(self.condition(operand))
            case ir.In(operand, options):
                return self._among(operand, options)
            case ir.IsUnknown(operand):
                return self._is_unknown(operand)
            case ir.Literal():
                return self.call("AsWritten", self.atom(expr))
        if code.may_be_unknown(self.brain, expr):
            return code.comparison(self.atom(expr), "==", Code("true"))
        return self.atom(expr)

    def let_type(self, let: ir.Let) -> str:
        """An int may be unknown or pass 32 bits, so it is held in a double."""
        return "double" if let.type is ir.INT else self.names.type(let.type, let.type is not ir.BOOL)

    def named(self, expr: ir.Expr) -> str:
        """The value of a let."""
        if expr.type is ir.BOOL:
            return self.passed(expr, ir.BOOL)
        return (self._number(expr) if expr.type is ir.INT else self._value(expr)).text

    def passed(self, expr: ir.Expr, type: ir.Type) -> str:
        """An argument or a result."""
        if isinstance(expr, ir.Literal):
            value = min(max(expr.value, INT_MIN), INT_MAX) if type is ir.INT else expr.value
            return typed_literal(ir.Literal(value, type), self.names)
        if type is ir.BOOL:
            return self.condition(expr).text
        if type is ir.FLOAT:
            return self._value(expr).text if expr.type is ir.FLOAT else f"(float){self._wide(expr).at(ATOM)}"
        if type is ir.INT:
            return (
                self.atom(expr) if self._is_int(expr) else self.call("Saturated", self._number(expr))
            ).text
        first = self.atom(code.blank(self.brain, type)).text
        return f"{self._is_known(expr).text} ? ({self.names.type(type)}){self.atom(expr).text} : {first}"

    def atom(self, expr: ir.Expr) -> Code:
        match expr:
            case ir.Ref(name) if name in self.names.inputs:
                return Code(f"inputs.{self.names.inputs[name]}")
            case ir.Ref(name) if name in self.names.params:
                return Code(f"parameters.{self.names.params[name]}")
            case ir.Ref(name):
                return Code(f"scratch.{self.lets[name]}")
            case ir.Literal(value, ir.INT) if not INT_MIN <= int(value) <= INT_MAX:
                return code.number(double_literal(int(value)))
            case ir.Literal():
                return code.number(typed_literal(expr, self.names))
        assert isinstance(expr, ir.Current)
        return Code("memory.Current")

    def _compare(self, left: ir.Expr, op: ir.Comparison, right: ir.Expr, first: Code | None = None) -> Code:
        first = first or self._value(left)
        second = self._value(right)
        if left.type in ir.NUMERIC:
            first, second = self._alike(left, first, right, second)
        if first == second or (_is_constant(right) and _is_constant(left)):
            first = self.call("AsWritten", first)
        known = self._guard(left, right)
        if known is None:
            return code.comparison(first, op, second)
        equal = code.joined("&&", [known, code.comparison(first, "==", second)])
        return equal if op == "==" else _negated(equal)

    def _alike(self, left: ir.Expr, first: Code, right: ir.Expr, second: Code) -> tuple[Code, Code]:
        """C# would compare an int with a float by rounding the int, and calls two nulls equal."""
        if isinstance(right, ir.Literal) and left.type is ir.FLOAT:
            value = self.brain.number_of(right)
            return first, code.number(
                (float_literal if to_float32(value) == value else double_literal)(value)
            )
        if left.type is ir.FLOAT and right.type is ir.FLOAT:
            return first, second
        if left.type is right.type and not code.may_be_unknown(self.brain, right):
            return first, second
        return self._widened(left, first), self._widened(right, second)

    def _widened(self, expr: ir.Expr, value: Code) -> Code:
        return self._wide(expr) if expr.type is ir.INT and isinstance(expr, ir.Ref | ir.Literal) else value

    def _guard(self, left: ir.Expr, right: ir.Expr) -> Code | None:
        """What else must hold for two enums, actions or bools to be equal."""
        if isinstance(left, ir.Current):
            return self._is_known(left)
        if left.type in ir.NUMERIC or isinstance(right, ir.Literal):
            return None
        if left.type is ir.BOOL and not all(code.may_be_unknown(self.brain, each) for each in (left, right)):
            return None
        return self._is_known(left)

    def _among(self, operand: ir.Expr, options: Sequence[ir.Literal]) -> Code:
        value = self._value(operand)
        if len(options) > 1 and ir.operands(operand) and len(value.text) > _LONGEST_REPEATED_TEXT:
            value = self._cut_out(
                "double" if operand.type is ir.INT else self.names.type(operand.type), value
            )
        return self._joined("||", [self._compare(operand, "==", option, value) for option in options])

    def _is_unknown(self, operand: ir.Expr) -> Code:
        if operand.type in ir.NUMERIC:
            is_float = isinstance(operand, ir.Ref) and operand.type is ir.FLOAT
            return self.call("float.IsNaN" if is_float else "double.IsNaN", self._number(operand))
        if isinstance(operand, ir.Literal) or (
            operand.type is ir.BOOL and not code.may_be_unknown(self.brain, operand)
        ):
            return self.call("AsWritten", Code("false"))
        return _negated(self._is_known(operand))

    def _is_known(self, expr: ir.Expr) -> Code:
        if isinstance(expr, ir.Current):
            return Code("memory.HasDecided")
        if expr.type is ir.BOOL:
            return Code(f"{self.atom(expr).text}.HasValue")
        self.tested_enums.add(expr.type)
        return self.call("IsKnown", self.atom(expr))

    def _value(self, expr: ir.Expr) -> Code:
        """An expression as it is compared: a float is rounded, and what is declared with `?` may be null."""
        if isinstance(expr, ir.Ref | ir.Literal | ir.Current):
            return self.atom(expr)
        if expr.type is ir.BOOL:
            return self.condition(expr)
        wide = self._wide(expr)
        return Code(f"(float){wide.at(ATOM)}", SIGN) if expr.type is ir.FLOAT else wide

    def _is_int(self, expr: ir.Expr) -> bool:
        """Whether C# holds it in a plain int."""
        is_field = isinstance(expr, ir.Ref) and expr.name not in self.lets
        return is_field and expr.type is ir.INT and not code.may_be_unknown(self.brain, expr)

    def _number(self, expr: ir.Expr) -> Code:
        """An int, a float or a double: C# widens any of them exactly where it meets a double."""
        is_nullable = expr.type is ir.INT and code.may_be_unknown(self.brain, expr)
        return (
            self.atom(expr) if isinstance(expr, ir.Ref | ir.Literal) and not is_nullable else self._wide(expr)
        )

    def _wide(self, expr: ir.Expr) -> Code:
        """A double."""
        match expr:
            case ir.Apply("min" | "max" as function, (left, right)):
                return self._short(
                    "double", self.call(function.title(), self._number(left), self._number(right))
                )
            case ir.Arithmetic(sign, left, right):
                return self._short("double", code.arithmetic(self._wide(left), sign, self._number(right)))
            case ir.Apply("abs", (operand,)):
                return self.call("Abs", self._number(operand))
            case ir.Negate(operand):
                return Code(f"-{self._wide(operand).at(ATOM)}", SIGN)
            case ir.Literal():
                return code.number(double_literal(self.brain.number_of(expr)))
            case ir.Timer(None):
                return Code("memory.Elapsed")
            case ir.Timer(str(action)):
                return self.call("Since", Code(f"in memory.{self.timers[action]}"))
        field = self.atom(expr)
        if expr.type is ir.FLOAT or self._is_int(expr):
            return Code(f"(double){field.text}", SIGN)
        return Code(f"{field.text} ?? double.NaN", OR) if code.may_be_unknown(self.brain, expr) else field

    def _joined(self, joiner: str, operands: list[Code]) -> Code:
        while len(operands) > _MOST_OPERANDS:
            groups = (operands[at : at + _MOST_OPERANDS] for at in range(0, len(operands), _MOST_OPERANDS))
            operands = [self._cut_out("bool", code.joined(joiner, group)) for group in groups]
        return self._short("bool", code.joined(joiner, operands))

    def _short(self, type: str, value: Code) -> Code:
        return self._cut_out(type, value) if len(value.text) > _LONGEST_TEXT else value

    def _cut_out(self, type: str, value: Code) -> Code:
        name = self.names.class_scope.claim(f"Expression{len(self.parts) + 1}")
        self.parts.append((type, name, value.text))
        return Code(f"{name}({self.arguments})")


def _negated(condition: Code) -> Code:
    return Code(f"!{condition.at(ATOM)}", SIGN)


def _is_constant(expr: ir.Expr) -> bool:
    if isinstance(expr, ir.Ref | ir.Literal):
        return isinstance(expr, ir.Literal)
    return not any(isinstance(each, ir.Ref | ir.Current | ir.Timer) for each in ir.subexpressions(expr))
