"""Expressions as Python. An unknown enum or bool is None, and a number NaN (or None: see entry.py)."""

from collections.abc import Iterable

from treegen import ir
from treegen.targets import code
from treegen.targets.code import ATOM, COMPARISON, NOT, SIGN, SUM, Code
from treegen.targets.identifiers import Scope, as_written, snake, upper_snake
from treegen.targets.python import thresholds
from treegen.targets.python.literals import typed_literal
from treegen.targets.python.names import PythonNames
from treegen.targets.steps import Plan

_LONGEST_TUPLE = 4  # past this, a set is faster
_MOST_TESTED_FOR_NONE = 4


class Expressions:
    """Writes expressions, and notes the constants, helpers and shared values that they need."""

    def __init__(self, brain: ir.Brain, names: PythonNames, plan: Plan) -> None:
        self.brain = brain
        self.names = names
        self.variables = names.inputs | names.locals.name_all((let.name for let in plan.lets), as_written)
        self.timers = Scope().name_all(brain.timed_actions, lambda name: snake(f"since {name}"))
        self.inputs = [each for each in brain.inputs if each.name in plan.reads]
        numbers = sum(each.type in ir.NUMERIC for each in self.inputs)
        self.retries = numbers > _MOST_TESTED_FOR_NONE and not brain.has_memory
        self.holder = ""  # what stands before the name of an input or a let
        self.read: set[str] = set()  # the variables in what has been written
        self.helpers = code.Helpers()
        self.call = self.helpers.call
        self.constants: dict[str, str] = {}  # the name of each, by its value
        self.is_obscure = False  # set when the text no longer shows what the rule says
        self._module = Scope(["_PARAM_TYPES", "_DEFAULT_PARAMS", "_RULE_FILES", "_RULE_LINES"])

    def constant(self, words: str, value: str) -> str:
        """A module-level name for a value. It is faster to reach than an attribute of an enum."""
        if value not in self.constants:
            self.constants[value] = self._module.claim(f"_{words}")
        return self.constants[value]

    def member(self, type: ir.Type, name: str) -> str:
        words = f"{upper_snake(self.names.type(type))}_{self.names.members[type][name]}"
        return self.constant(words, self.names.member(type, name))

    def lookup(self, type: ir.Type) -> str:
        """What finds an enum's member from a member, a number or a label."""
        self.helpers.add("_Lookup")
        return self.constant(f"AS_{upper_snake(self.names.type(type))}", f"_Lookup({self.names.type(type)})")

    def condition(self, expr: ir.Expr) -> Code:
        """Something that is truthy just when the expression is true."""
        match expr:
            case ir.Compare():
                return self._compare(*code.literal_last(expr))
            case ir.Logic() if opposite := code.or_unknown(expr):
                self.is_obscure = True
                return self._against(opposite.left, opposite.op, opposite.right, negated=True)
            case ir.Logic(joiner, operands):
                return code.joined(joiner, [self.condition(operand) for operand in operands])
            case ir.Not(operand):
                return _negated(self.condition(operand))
            case ir.In(operand, options):
                return self._among(operand, options)
            case ir.IsUnknown(operand):
                return self._is_unknown(operand)
        return self._atom(expr)

    def named(self, expr: ir.Expr) -> Code:
        """The value of a let."""
        if expr.type is ir.BOOL:
            return self.condition(expr)
        return self._wide(expr) if expr.type is ir.INT else self._rounded(expr)

    def passed(self, expr: ir.Expr, type: ir.Type) -> str:
        """An argument or a result."""
        if isinstance(expr, ir.Literal):
            # An input may hide an enum's own name, so a member is reached through its constant.
            is_member = isinstance(expr.value, str)
            return self._atom(expr).text if is_member else typed_literal(expr, type, self.names)
        if type is ir.BOOL:
            return f"bool({self.condition(expr).text})"
        if type is ir.INT:
            return self.call("_int32", self._exact(expr)).text
        if type is ir.FLOAT:
            is_int = expr.type is ir.INT
            return (self.call("_float32", self._exact(expr)) if is_int else self._rounded(expr)).text
        value, first = self._atom(expr).text, self._atom(code.blank(self.brain, type)).text
        return f"{first} if {value} is None else {value}"

    def _compare(self, left: ir.Expr, op: ir.Comparison, right: ir.Expr) -> Code:
        if left.type not in ir.NUMERIC:
            return self._equal(left, right, op == "==")
        if isinstance(right, ir.Literal):
            return self._against(left, "==" if op == "!=" else op, right, negated=op == "!=")
        if self.retries and op in ("==", "!=") and left.type is ir.INT and self._is_input(right):
            return code.comparison(self._wide(left), op, self._rounded(right))  # None equals None
        return code.comparison(self._rounded(left), op, self._rounded(right))

    def _against(self, left: ir.Expr, op: ir.Comparison, right: ir.Expr, *, negated: bool) -> Code:
        """A number beside a literal, which is most of what a tree does. It calls nothing."""
        assert isinstance(right, ir.Literal)
        value = self._exact(left)
        if left.type is ir.FLOAT and self._needs_rounding(left):
            self.is_obscure = True
            test = Code(thresholds.compared(value.at(SUM), op, self.brain.number_of(right)), COMPARISON)
        elif negated and op == "==":
            return code.comparison(value, "!=", self._atom(right))
        else:
            test = code.comparison(value, op, self._atom(right))
        return _negated(test) if negated else test

    def _equal(self, left: ir.Expr, right: ir.Expr, wanted: bool) -> Code:
        """For enums, actions and bools."""
        if isinstance(right, ir.Literal) and left.type is ir.BOOL and not self._may_be_none(left):
            return self.condition(left) if bool(right.value) == wanted else _negated(self.condition(left))
        # A memory that was loaded from JSON holds its action as a plain number.
        same, differs = ("==", "!=") if left.type is ir.ACTION else ("is", "is not")
        first, second = self._choice(left), self._choice(right)
        if not (self._may_be_none(left) and self._may_be_none(right)):
            return code.comparison(first, same if wanted else differs, second)
        known = Code(f"{first.text} is not None", COMPARISON)
        equal = code.joined("and", [known, code.comparison(first, same, second)])
        return equal if wanted else _negated(equal)

    def _among(self, operand: ir.Expr, options: Iterable[ir.Literal]) -> Code:
        first, *others = options
        if not others:
            return self._compare(operand, "==", first)
        listed = ", ".join([self._atom(option).text for option in (first, *others)])
        if operand.type in ir.NUMERIC:
            value, group = self._rounded(operand), f"{{{listed}}}"
        elif len(others) < _LONGEST_TUPLE:
            value, group = self._choice(operand), f"({listed})"
        else:
            self.is_obscure = True
            value, group = self._choice(operand), self.constant("GROUP", f"frozenset([{listed}])")
        return Code(f"{value.at(SUM)} in {group}", COMPARISON)

    def _is_unknown(self, operand: ir.Expr) -> Code:
        if operand.type not in ir.NUMERIC:
            if not self._may_be_none(operand):
                return Code("False")
            return Code(f"{self._atom(operand).text} is None", COMPARISON)
        if not isinstance(operand, ir.Ref):
            return self.call("_math.isnan", self._wide(operand))
        self.is_obscure = True
        value = self._atom(operand).text
        is_none = [Code(f"{value} is None", COMPARISON)] if self.retries and self._is_input(operand) else []
        return code.joined("or", [*is_none, Code(f"{value} != {value}", COMPARISON)])

    def _may_be_none(self, expr: ir.Expr) -> bool:
        return self._is_input(expr) if expr.type is ir.BOOL else not isinstance(expr, ir.Literal)

    def _choice(self, expr: ir.Expr) -> Code:
        """Exactly True, False, a member or None."""
        if expr.type is not ir.BOOL or isinstance(expr, ir.Literal) or self._may_be_none(expr):
            return self._atom(expr)
        return Code(f"bool({self.condition(expr).text})")

    def _is_input(self, expr: ir.Expr) -> bool:
        return isinstance(expr, ir.Ref) and expr.name in self.names.inputs

    def _needs_rounding(self, expr: ir.Expr) -> bool:
        return not isinstance(expr, ir.Literal | ir.Ref) or self._is_input(expr)

    def _rounded(self, expr: ir.Expr) -> Code:
        if expr.type is ir.FLOAT and self._needs_rounding(expr):
            return self.call("_float32", self._exact(expr))
        return self._exact(expr)

    def _exact(self, expr: ir.Expr) -> Code:
        """A number that may be of any type the game passed, and that nothing has rounded yet."""
        return self._atom(expr) if isinstance(expr, ir.Literal | ir.Ref) else self._wide(expr)

    def _wide(self, expr: ir.Expr) -> Code:
        """A Python float. Python's ints have no -0, and numpy's scalars would work in their own widths."""
        match expr:
            case ir.Apply("min" | "max" as function, (left, right)):
                return self.call(f"_{function}", self._wide(left), self._wide(right))
            case ir.Arithmetic("/", left, right) if not (isinstance(right, ir.Literal) and right.value):
                return self.call("_divide", self._wide(left), self._wide(right))
            case ir.Arithmetic(sign, left, right):
                return code.arithmetic(self._wide(left), sign, self._wide(right))
            case ir.Apply("abs", (operand,)):
                return self.call("abs", self._wide(operand))
            case ir.Negate(operand):
                return Code(f"-{self._wide(operand).at(ATOM)}", SIGN)
            case ir.Literal(value):
                return code.number(repr(float(value)))
            case ir.Timer(None):
                return Code("memory.elapsed")
            case ir.Timer(str(action)):
                return self.call("_since", Code(f"memory.{self.timers[action]}"))
        if self._is_input(expr):
            return self.call("_float32" if expr.type is ir.FLOAT else "float", self._exact(expr))
        is_int_param = isinstance(expr, ir.Ref) and expr.name in self.names.params and expr.type is ir.INT
        return self.call("float", self._atom(expr)) if is_int_param else self._atom(expr)

    def _atom(self, expr: ir.Expr) -> Code:
        match expr:
            case ir.Ref(name) if name in self.names.params:
                return Code(f"params.{self.names.params[name]}")
            case ir.Ref(name):
                self.read.add(self.variables[name])
                return Code(self.holder + self.variables[name])
            case ir.Literal(str(name), type):
                return Code(self.member(type, name))
            case ir.Literal(value, type):
                return code.number(repr(bool(value) if type is ir.BOOL else value))
        assert isinstance(expr, ir.Current)
        return Code("memory.current")


def _negated(condition: Code) -> Code:
    return Code(f"not {condition.at(ATOM)}", NOT)
