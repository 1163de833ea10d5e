"""What a rule file declares at its top level."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from treegen.ir.expressions import Expr, Literal, Type
from treegen.ir.statements import Block, Node

DECIDE = ""  # the name of the `decide` block among the trees; no user's name is empty

Range: TypeAlias = tuple[float, float]  # ends included; ints for an int, 32-bit floats for a float
Settings: TypeAlias = tuple[tuple[str, Literal | None], ...]  # values by name; None is unknown


@dataclass(frozen=True, slots=True)
class Member(Node):
    name: str
    number: int


@dataclass(frozen=True, slots=True)
class Enum(Node):
    name: str
    members: tuple[Member, ...]


@dataclass(frozen=True, slots=True)
class Input(Node):
    """One value that the game passes: on its own, or as a field of a record."""

    name: str
    type: Type
    optional: bool = False
    range: Range | None = None


@dataclass(frozen=True, slots=True)
class Record(Node):
    name: str
    fields: tuple[Input, ...]


@dataclass(frozen=True, slots=True)
class ListInput(Node):
    name: str
    record: str
    size: int  # the most items that the tools assume; generated code takes any number
    position: int  # among all the inputs, from 0


@dataclass(frozen=True, slots=True)
class Param(Node):
    name: str
    type: Type
    default: Literal  # of the param's own type
    range: Range | None = None


@dataclass(frozen=True, slots=True)
class State(Node):
    name: str
    type: Type
    default: Literal  # what it starts at
    range: Range | None = None
    next: Expr | None = None


@dataclass(frozen=True, slots=True)
class Let(Node):
    """With parameters, it is a function."""

    name: str
    value: Expr
    parameters: tuple[Argument, ...] = ()

    @property
    def type(self) -> Type:
        return self.value.type


@dataclass(frozen=True, slots=True)
class Argument(Node):
    """Actions share an argument by its name, so one name has one type throughout a brain."""

    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Action(Node):
    name: str
    number: int
    arguments: tuple[Argument, ...] = ()


@dataclass(frozen=True, slots=True)
class Tree(Node):
    name: str
    body: Block


@dataclass(frozen=True, slots=True)
class Items:
    """A list as a test gives it. A field that an item leaves out has its starting value."""

    items: tuple[Settings, ...]


@dataclass(frozen=True, slots=True)
class Given(Node):
    values: tuple[tuple[str, Literal | Items | None], ...]  # inputs, params and states; None is unknown


@dataclass(frozen=True, slots=True)
class After(Node):
    seconds: float


@dataclass(frozen=True, slots=True)
class Expect(Node):
    result: Literal  # an action, or a float where the brain returns one
    arguments: Settings = ()  # only a float can be unknown
    then: Settings = ()  # states, once the decision has ended


@dataclass(frozen=True, slots=True)
class Test(Node):
    name: str
    steps: tuple[Given | After | Expect, ...]


@dataclass(frozen=True, slots=True)
class Claim(Node):
    """`never action when condition`. With no `when`, the condition is `true`."""

    action: str
    condition: Expr
