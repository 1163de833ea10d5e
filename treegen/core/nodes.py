"""The nodes of the core. Expressions have no effects and cannot fail, so they may be evaluated at any time.

A machine that runs it needs only 64-bit floats: NaN is unknown, a bool is 0 or 1, a member is its number in
`Program.enums`, and an item is its position.
"""

from __future__ import annotations

import enum
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeAlias, TypeVar, assert_never, dataclass_transform

from treegen import ir


class Machine(enum.Enum):
    DOUBLE = "double"  # the result of arithmetic, on ints too
    ITEM = "item"  # one item of a list
    LIST = "list"


DOUBLE, ITEM, LIST = Machine.DOUBLE, Machine.ITEM, Machine.LIST

# A value of type `ir.FLOAT` or `ir.INT` always fits in 32 bits.
Type: TypeAlias = ir.Type | Machine
NUMBERS = (ir.FLOAT, ir.INT, DOUBLE)

Comparison: TypeAlias = typing.Literal["==", "<", "<=", ">", ">="]
Home: TypeAlias = typing.Literal["input", "param", "field", "dt", "memory", "result", "local"]
Role: TypeAlias = typing.Literal[
    "seed", "has_decided", "current", "elapsed", "streak", "argument", "since", "part", "age", "state"
]


_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True)
def _node(cls: type[_Class]) -> type[_Class]:
    """A dataclass that mypy keeps frozen. To freeze it at run time too triples the time to make a node."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works one out, slowly
    return dataclass(slots=True, unsafe_hash=True)(cls)


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    """A place that holds a value. Two locals may have one name, and are still two slots.

    What a game sets is taken as its type says: a float is rounded, and a number outside an enum is unknown.
    Where the game's language allows it, any input or field may be unknown, whether it is `optional` or not.
    """

    name: str
    type: Type
    home: Home = "local"
    optional: bool = False  # it is meant to hold an unknown at times, as any float or double may
    doc: str = ""
    list: Slot | None = None  # the list that an item is from


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class MemorySlot(Slot):
    """See core/memory.py. An optional one is unknown when fresh. Only its own increase then takes it."""

    role: Role
    initial: Constant
    owner: str = ""  # the state or argument that it holds, or the `part` slot that it is the age of
    statement: ir.Choose | ir.Sequence | None = None


@_node
class Constant:
    value: float | str | None  # a number, a bool, a member's name, or None for unknown
    type: Type


@_node
class Load:
    slot: Slot

    @property
    def type(self) -> Type:
        return self.slot.type


@_node
class Field:
    """The item is never unknown."""

    item: Slot
    field: Slot

    @property
    def type(self) -> Type:
        return self.field.type


@_node
class Apply:
    """IEEE 754's `+ - * /` or `negate`, `floor_divide`, `modulo`, or a name in `ir.FUNCTIONS`.

    `floor_divide(a, b)` is `floor(a / b)`, or unknown where b is 0. `modulo(a, b)` is a less b times that.
    `floor` never gives -0.
    """

    op: str
    arguments: tuple[Expr, ...]
    type: ClassVar[Type] = DOUBLE


@_node
class Round:
    """To the nearest 32-bit float."""

    operand: Expr
    type: ClassVar[Type] = ir.FLOAT


@_node
class Saturate:
    """A whole number as the nearest 32-bit int. An unknown gives 0, and so does -0."""

    operand: Expr
    type: ClassVar[Type] = ir.INT


@_node
class Select:
    condition: Expr
    then: Expr
    otherwise: Expr
    type: Type  # each side has this type, or is a number that it holds exactly


@_node
class Call:
    function: str
    arguments: tuple[Expr, ...]
    type: Type


@_node
class Compare:
    """Exact, and false where a side is unknown. Of two bools or members, at least one is known."""

    op: Comparison
    left: Expr
    right: Expr
    type: ClassVar[Type] = ir.BOOL


@_node
class Among:
    operand: Load | Field | Constant
    options: tuple[Constant, ...]  # two or more
    type: ClassVar[Type] = ir.BOOL


@_node
class IsUnknown:
    operand: Expr
    type: ClassVar[Type] = ir.BOOL


@_node
class Not:
    """Like `Logic`, `Select` and `Case`, it is only ever given a condition that is known."""

    operand: Expr
    type: ClassVar[Type] = ir.BOOL


@_node
class Logic:
    op: typing.Literal["and", "or"]
    operands: tuple[Expr, ...]
    type: ClassVar[Type] = ir.BOOL


Value: TypeAlias = Constant | Load | Field
Expr: TypeAlias = Value | Apply | Round | Saturate | Select | Call | Compare | Among | IsUnknown | Not | Logic


@_node
class Declare:
    """Gives a local its first value. All that uses it comes later in this block, or is called there."""

    slot: Slot
    value: Expr
    source: ir.Expr | None = None  # the expression of the let that it is


@_node
class Assign:
    """Changes a local or a memory slot at once. Rules that must go on seeing the old value read a copy."""

    slot: Slot
    value: Expr


@_node
class Draw:
    """Declares a local as the next random number, from 0 up to 1, and moves the seed on."""

    slot: Slot


@_node
class Case:
    condition: Expr | None  # None for `else`
    body: Block
    source: ir.Expr | None = None  # the condition as the rules have it


@_node
class If:
    cases: tuple[Case, ...]


@_node
class Loop:
    """Goes through the list of `item`. Its body works out values, and never decides, draws or invokes."""

    item: Slot
    position: Slot | None
    body: Block


@_node
class Break:
    pass


@_node
class Invoke:
    """Runs a routine, which may decide. One that has already fallen through in this decision is skipped."""

    routine: str


@_node
class Decide:
    """Fills the result slots, with blanks for those not listed. Then `Program.finish` ends the decision."""

    rule: ir.Rule
    action: Expr | None  # None where the brain returns a float
    results: tuple[tuple[Slot, Expr], ...]


@_node
class Comment:
    text: str


@_node
class Visit:
    """In a traced program: the decision reaches a statement (part -1), or enters one of its parts."""

    statement: ir.Statement
    part: int = -1
    item: Slot | None = None  # the one that a `pick` enters with


@_node
class Score:
    """In a traced program: an arm's or item's score or weight. One that is left out has none, or weight 0."""

    statement: ir.Statement
    position: Expr
    value: Expr


Statement: TypeAlias = Declare | Assign | Draw | If | Loop | Break | Invoke | Decide | Comment | Visit | Score
Block: TypeAlias = tuple[Statement, ...]


@_node
class Function:
    """It changes nothing but its own locals."""

    name: str
    parameters: tuple[Slot, ...]
    body: Block
    value: Expr
    type: Type
    doc: str = ""


@_node
class Routine:
    """A tree. Like a function, it may read the locals of `decide`'s outermost block, but not set them."""

    name: str
    body: Block
    doc: str = ""


@dataclass(frozen=True)
class Program:
    brain: ir.Brain
    enums: Mapping[Type, Mapping[str, int]]  # the brain's, its actions, and the parts of each held statement
    inputs: Mapping[str, Slot]  # with the lists, in declared order
    params: Mapping[str, Slot]
    fields: Mapping[str, Mapping[str, Slot]]  # by record
    dt: Slot  # as the game passes it: any float
    memory: tuple[MemorySlot, ...]
    action: Slot
    results: Mapping[str, Slot]  # one for each of `Brain.results`
    functions: Mapping[str, Function]  # each after those that it calls
    routines: Mapping[str, Routine]  # likewise, so `ir.DECIDE` is the last. It always decides.
    finish: Block  # reads only the results and the memory
    claims: tuple[Slot, ...] = ()  # in a program for proofs: the local that holds each claim's condition
    # In a traced program: each condition of the rules and each part of one, by its `id`, as it was lowered.
    conditions: Mapping[int, Expr] = field(default_factory=dict)


def operands(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Load() | Constant() | Field():
            return ()
        case Compare():
            return (expr.left, expr.right)
        case Logic():
            return expr.operands
        case Apply() | Call():
            return expr.arguments
        case Round() | Saturate() | IsUnknown() | Not():
            return (expr.operand,)
        case Among():
            return (expr.operand, *expr.options)
        case Select():
            return (expr.condition, expr.then, expr.otherwise)
        case _:
            assert_never(expr)


def with_operands(expr: Expr, new: list[Expr]) -> Expr:
    match expr:
        case Load() | Constant() | Field() | Among():
            return expr
        case Compare():
            return Compare(expr.op, *new)
        case Logic():
            return Logic(expr.op, tuple(new))
        case Apply() | Call():
            return replace(expr, arguments=tuple(new))
        case Round() | Saturate() | IsUnknown() | Not():
            return replace(expr, operand=new[0])
        case Select():
            return Select(new[0], new[1], new[2], expr.type)
        case _:
            assert_never(expr)


def subexpressions(*roots: Expr) -> Iterator[Expr]:
    pending = list(roots)
    while pending:
        expr = pending.pop()
        yield expr
        pending += operands(expr)


def evaluated_by(statement: Statement) -> tuple[Expr, ...]:
    """The expressions that a statement itself evaluates, leaving out those of its bodies."""
    match statement:
        case If():
            return tuple([case.condition for case in statement.cases if case.condition is not None])
        case Decide():
            values = [value for _, value in statement.results]
            return (statement.action, *values) if statement.action else tuple(values)
        case Declare() | Assign():
            return (statement.value,)
        case Score():
            return (statement.position, statement.value)
        case Draw() | Loop() | Break() | Invoke() | Comment() | Visit():
            return ()
        case _:
            assert_never(statement)


def walk(block: Block) -> Iterator[Statement]:
    """Every statement in and below a block, in order. It does not enter routines or functions."""
    pending = list(reversed(block))
    while pending:
        statement = pending.pop()
        yield statement
        if isinstance(statement, If):
            for case in reversed(statement.cases):
                pending += reversed(case.body)
        elif isinstance(statement, Loop):
            pending += reversed(statement.body)
