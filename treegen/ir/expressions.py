"""Types and typed expressions. docs/language.md gives their meaning, under "Numbers"."""

from __future__ import annotations

import enum
import typing
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias, assert_never

from treegen.diagnostics import Span
from treegen.ir.functions import FUNCTIONS


class Primitive(enum.Enum):
    FLOAT = "float"
    INT = "int"
    BOOL = "bool"
    ACTION = "action"  # only `current` and the actions that it is compared with


FLOAT, INT, BOOL, ACTION = Primitive.FLOAT, Primitive.INT, Primitive.BOOL, Primitive.ACTION
NUMERIC = (FLOAT, INT)


class EnumType(NamedTuple):
    """Refers to a declared enum by name, so that renumbering one leaves every expression as it is."""

    name: str


Type: TypeAlias = Primitive | EnumType
Comparison: TypeAlias = typing.Literal["==", "!=", "<", "<=", ">", ">="]
Operator: TypeAlias = typing.Literal["+", "-", "*", "/", "//", "%"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Located:
    """Anything with a place in a rule file. Equality ignores the place."""

    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Literal(Located):
    """A float already rounded to 32 bits, an exact int, a bool, or the name of a member or an action."""

    value: float | str
    type: Type


@dataclass(frozen=True, slots=True)
class Ref(Located):
    """An input, a param, a state or a let with no parameters: `Brain.values[name]` says which."""

    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Local(Located):
    """A parameter of the let that holds this expression."""

    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Field(Located):
    """`a.hp`, where `a` is the item of the nearest `pick` or fold that gives it that name."""

    item: str
    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Index(Located):
    item: str
    type: ClassVar[Type] = INT


@dataclass(frozen=True, slots=True)
class Current(Located):
    type: ClassVar[Type] = ACTION


@dataclass(frozen=True, slots=True)
class Streak(Located):
    type: ClassVar[Type] = INT


@dataclass(frozen=True, slots=True)
class Dt(Located):
    type: ClassVar[Type] = FLOAT


@dataclass(frozen=True, slots=True)
class Timer(Located):
    """`since(action)`, or `elapsed` where there is no action."""

    action: str | None
    type: ClassVar[Type] = FLOAT


@dataclass(frozen=True, slots=True)
class Since(Located):
    """`since(condition)`. Every decision samples it, so it uses no item or parameter from around it."""

    condition: Expr
    type: ClassVar[Type] = FLOAT


@dataclass(frozen=True, slots=True)
class Negate(Located):
    """It never holds a literal: the sign is folded into the number."""

    operand: Expr

    @property
    def type(self) -> Type:
        return self.operand.type


@dataclass(frozen=True, slots=True)
class Arithmetic(Located):
    op: Operator
    left: Expr
    right: Expr

    @property
    def type(self) -> Type:
        return FLOAT if self.op == "/" else _widest((self.right, self.left))


@dataclass(frozen=True, slots=True)
class Apply(Located):
    """A built-in function, with as many arguments as its arity in `FUNCTIONS`."""

    function: str
    arguments: tuple[Expr, ...]

    @property
    def type(self) -> Type:
        result = FUNCTIONS[self.function].result
        return _widest(self.arguments) if result == "widest" else Primitive(result)


@dataclass(frozen=True, slots=True)
class LetCall(Located):
    """A call of a let that has parameters."""

    name: str
    arguments: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True, slots=True)
class Conditional(Located):
    """`then if condition else otherwise`. An unknown passes through it."""

    then: Expr
    condition: Expr
    otherwise: Expr

    @property
    def type(self) -> Type:
        first = self.then.type
        return self.otherwise.type if first is INT else first


@dataclass(frozen=True, slots=True)
class Fold(Located):
    """`sum(value for item in list where ...)`. Only `count` has no value."""

    op: typing.Literal["count", "sum", "min", "max"]
    item: str
    list: str
    value: Expr | None = None
    where: Expr | None = None

    @property
    def type(self) -> Type:
        return INT if self.value is None else self.value.type


@dataclass(frozen=True, slots=True)
class Compare(Located):
    op: Comparison
    left: Expr
    right: Expr
    type: ClassVar[Type] = BOOL


@dataclass(frozen=True, slots=True)
class In(Located):
    """`x not in (...)` is `Not(In(...))`."""

    operand: Expr
    options: tuple[Literal, ...]
    type: ClassVar[Type] = BOOL


@dataclass(frozen=True, slots=True)
class IsUnknown(Located):
    """`x is known` is `Not(IsUnknown(x))`."""

    operand: Expr
    type: ClassVar[Type] = BOOL


@dataclass(frozen=True, slots=True)
class Not(Located):
    operand: Expr
    type: ClassVar[Type] = BOOL


@dataclass(frozen=True, slots=True)
class Logic(Located):
    """Two or more operands."""

    op: typing.Literal["and", "or"]
    operands: tuple[Expr, ...]
    type: ClassVar[Type] = BOOL


Remembered: TypeAlias = Current | Streak | Dt | Timer | Since
Value: TypeAlias = Literal | Ref | Local | Field | Index | Remembered
Calculation: TypeAlias = Negate | Arithmetic | Apply | LetCall | Conditional | Fold
Predicate: TypeAlias = Compare | In | IsUnknown | Not | Logic
Expr: TypeAlias = Value | Calculation | Predicate


def _widest(numbers: Iterable[Expr]) -> Type:
    for number in numbers:
        if number.type is not INT:
            return FLOAT
    return INT


def present(*exprs: Expr | None) -> tuple[Expr, ...]:
    return tuple([expr for expr in exprs if expr is not None])


def operands(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Ref() | Literal() | Local() | Field() | Index() | Current() | Streak() | Dt() | Timer():
            return ()
        case Compare() | Arithmetic():
            return (expr.left, expr.right)
        case Logic():
            return expr.operands
        case In():
            return (expr.operand, *expr.options)
        case Negate() | IsUnknown() | Not():
            return (expr.operand,)
        case Apply() | LetCall():
            return expr.arguments
        case Conditional():
            return (expr.then, expr.condition, expr.otherwise)
        case Fold():
            return present(expr.value, expr.where)
        case Since():
            return (expr.condition,)
        case _:
            assert_never(expr)


def subexpressions(*roots: Expr) -> Iterator[Expr]:
    """Every node under the roots, parents first and left to right. It does not enter lets."""
    pending = list(reversed(roots))
    while pending:
        expr = pending.pop()
        yield expr
        pending += reversed(operands(expr))


def free_variables(expr: Expr) -> set[Index | Local]:
    """The items, each as its `Index`, and the parameters that an expression takes from around it."""
    if isinstance(expr, Field | Index):
        return {Index(expr.item)}
    if isinstance(expr, Local):
        return {expr}
    found = set[Index | Local]().union(*map(free_variables, operands(expr)))
    return found - {Index(expr.item)} if isinstance(expr, Fold) else found
