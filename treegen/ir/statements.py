"""Statements. The first statement of a block to reach a result decides; the others fall through."""

from __future__ import annotations

import typing
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, assert_never

from treegen.ir.expressions import Expr, In, Literal, Located, present


@dataclass(frozen=True, slots=True, kw_only=True)
class Node(Located):
    """A declaration or a statement."""

    doc: str = ""  # its `##` lines, joined by newlines


@dataclass(frozen=True, slots=True)
class Assignment(Located):
    """One `state = value` of a `then`."""

    state: str
    value: Expr


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule(Node):
    """A statement that gives a result."""

    then: tuple[Assignment, ...] = ()
    number: int = 0  # from 1, in source order; `numbered` fills it in
    note: str = field(default="", compare=False)  # the `#` comment that ends its line


@dataclass(frozen=True, slots=True)
class Act(Rule):
    action: str
    arguments: tuple[Expr, ...] = ()  # in the order of the action's declaration


@dataclass(frozen=True, slots=True)
class Return(Rule):
    value: Expr


@dataclass(frozen=True, slots=True)
class Keep(Rule):
    pass


@dataclass(frozen=True, slots=True)
class Call(Node):
    """A tree does not see the items of the picks around its call."""

    tree: str


@dataclass(frozen=True, slots=True)
class Pass(Node):
    pass


@dataclass(frozen=True, slots=True)
class Branch(Located):
    """One `if`, `elif` or `else`. The last has no condition."""

    condition: Expr | None
    body: Block


@dataclass(frozen=True, slots=True)
class If(Node):
    """Enters the first branch that holds. If that body falls through, so does the whole statement."""

    branches: tuple[Branch, ...]


@dataclass(frozen=True, slots=True)
class Arm(Located):
    """One arm of a `match`. `else` lists no values."""

    values: tuple[Literal, ...]
    body: Block


@dataclass(frozen=True, slots=True)
class Match(Node):
    subject: Expr
    arms: tuple[Arm, ...]
    exhaustive: bool = False  # no `else`, but the last arm serves as one: see `Brain.is_exhaustive`

    @property
    def branches(self) -> tuple[Branch, ...]:
        """The same statement as an if/elif chain."""
        return tuple(
            Branch(
                None
                if not arm.values or (self.exhaustive and position == len(self.arms))
                else In(self.subject, arm.values),
                arm.body,
                span=arm.span,
            )
            for position, arm in enumerate(self.arms, 1)
        )


@dataclass(frozen=True, slots=True)
class Option(Located):
    """One arm of a `choose` or of a `best`, where its weight is its score."""

    weight: Expr
    body: Block
    guard: Expr | None = None

    @property
    def is_sure(self) -> bool:
        """Whether it is never left out. A literal weight of a `choose` is above 0."""
        return self.guard is None and isinstance(self.weight, Literal)


@dataclass(frozen=True, slots=True)
class Choose(Node):
    options: tuple[Option, ...]
    period: Expr | None = None  # with none, the pick is held as long as each decision comes here


@dataclass(frozen=True, slots=True)
class Best(Node):
    options: tuple[Option, ...]


@dataclass(frozen=True, slots=True)
class Pick(Node):
    """It is its own only part. It has a score unless its order is "first"."""

    item: str
    list: str
    body: Block
    where: Expr | None = None
    order: typing.Literal["first", "lowest", "highest", "weighted"] = "first"
    score: Expr | None = None


@dataclass(frozen=True, slots=True)
class Step(Located):
    """One step of a `sequence`. With neither a condition nor seconds, it is `once`."""

    body: Block
    until: Expr | None = None
    seconds: Expr | None = None

    @property
    def is_once(self) -> bool:
        return self.until is None and self.seconds is None


@dataclass(frozen=True, slots=True)
class Sequence(Node):
    steps: tuple[Step, ...]


Simple: TypeAlias = Act | Return | Keep | Call | Pass
Compound: TypeAlias = If | Match | Choose | Best | Pick | Sequence
Statement: TypeAlias = Simple | Compound
Part: TypeAlias = Branch | Arm | Option | Pick | Step
Block: TypeAlias = tuple[Statement, ...]


def parts(statement: Statement) -> tuple[Part, ...]:
    """The pieces of a statement that each have a body. A decision enters at most one."""
    match statement:
        case If():
            return statement.branches
        case Act() | Return() | Keep() | Call() | Pass():
            return ()
        case Match():
            return statement.arms
        case Choose() | Best():
            return statement.options
        case Pick():
            return (statement,)
        case Sequence():
            return statement.steps
        case _:
            assert_never(statement)


def walk(block: Block) -> Iterator[Statement]:
    """Every statement in and below a block, in source order. It does not follow calls."""
    pending = list(reversed(block))
    while pending:
        statement = pending.pop()
        yield statement
        for part in reversed(parts(statement)):
            pending += reversed(part.body)


def evaluated_by(statement: Statement) -> tuple[Expr, ...]:
    """The expressions that a statement itself evaluates, leaving out those of its bodies."""
    match statement:
        case Act():
            return statement.arguments + _assigned(statement)
        case If():
            return present(*[branch.condition for branch in statement.branches])
        case Return():
            return (statement.value, *_assigned(statement))
        case Keep():
            return _assigned(statement)
        case Match():
            return (statement.subject,)
        case Choose():
            return present(statement.period) + _weighed(statement.options)
        case Best():
            return _weighed(statement.options)
        case Pick():
            return present(statement.where, statement.score)
        case Sequence():
            return present(*[each for step in statement.steps for each in (step.until, step.seconds)])
        case Call() | Pass():
            return ()
        case _:
            assert_never(statement)


def _assigned(rule: Rule) -> tuple[Expr, ...]:
    return tuple([assignment.value for assignment in rule.then])


def _weighed(options: tuple[Option, ...]) -> tuple[Expr, ...]:
    return present(*[each for option in options for each in (option.weight, option.guard)])
