"""A whole brain, and the facts about it that every later stage needs."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import count
from typing import TypeVar, assert_never

from treegen.diagnostics import Span
from treegen.ir.declarations import (
    DECIDE,
    Action,
    Claim,
    Enum,
    Input,
    Let,
    ListInput,
    Param,
    Record,
    State,
    Test,
    Tree,
)
from treegen.ir.expressions import (
    ACTION,
    BOOL,
    FLOAT,
    Current,
    Dt,
    EnumType,
    Expr,
    LetCall,
    Literal,
    Ref,
    Remembered,
    Since,
    Streak,
    Timer,
    Type,
    subexpressions,
)
from treegen.ir.statements import (
    Act,
    Arm,
    Best,
    Block,
    Call,
    Choose,
    If,
    Keep,
    Match,
    Part,
    Pass,
    Pick,
    Return,
    Sequence,
    Statement,
    evaluated_by,
    parts,
    walk,
)

RESULT = ""  # among the arguments, the name of the number that a `returns float` brain gives

_READS = (Ref, Current, Streak, Dt, Timer, Since)
_Part = TypeVar("_Part", bound=Part)


@dataclass(frozen=True)
class Brain:
    """One NPC's decision function. A brain with no actions returns a float."""

    name: str
    trees: tuple[Tree, ...]  # in source order; the one named DECIDE is where a decision starts
    enums: tuple[Enum, ...] = ()
    inputs: tuple[Input, ...] = ()  # all but the lists
    params: tuple[Param, ...] = ()
    actions: tuple[Action, ...] = ()
    lets: tuple[Let, ...] = ()  # each after those that it uses
    tests: tuple[Test, ...] = ()
    claims: tuple[Claim, ...] = ()
    records: tuple[Record, ...] = ()
    lists: tuple[ListInput, ...] = ()
    states: tuple[State, ...] = ()
    doc: str = ""
    span: Span | None = field(default=None, compare=False, repr=False)

    @property
    def returns_float(self) -> bool:
        return not self.actions

    @property
    def decide(self) -> Tree:
        return self.tree_named[DECIDE]

    @cached_property
    def tree_named(self) -> dict[str, Tree]:
        return {tree.name: tree for tree in self.trees}

    @cached_property
    def enum_named(self) -> dict[str, Enum]:
        return {enum.name: enum for enum in self.enums}

    @cached_property
    def action_named(self) -> dict[str, Action]:
        return {action.name: action for action in self.actions}

    @cached_property
    def values(self) -> dict[str, Input | Param | State | Let]:
        declared: tuple[Input | Param | State | Let, ...] = (
            *self.inputs,
            *self.params,
            *self.states,
            *self.lets,
        )
        return {value.name: value for value in declared}

    @cached_property
    def parameter_names(self) -> frozenset[str]:
        return frozenset(parameter.name for let in self.lets for parameter in let.parameters)

    @cached_property
    def record_of(self) -> dict[str, Record]:
        """The record of each list, by the list's name."""
        named = {record.name: record for record in self.records}
        return {each.name: named[each.record] for each in self.lists}

    @cached_property
    def all_inputs(self) -> tuple[Input | ListInput, ...]:
        """The inputs and the lists, in declared order."""
        merged: list[Input | ListInput] = list(self.inputs)
        for each in self.lists:
            merged.insert(each.position, each)
        return tuple(merged)

    @cached_property
    def numbers(self) -> dict[Type, dict[str, int]]:
        """For each enum type and for ACTION: the number of each name, in declared order."""
        numbers: dict[Type, dict[str, int]] = {
            ACTION: {action.name: action.number for action in self.actions}
        }
        for enum in self.enums:
            numbers[EnumType(enum.name)] = {member.name: member.number for member in enum.members}
        return numbers

    def number_of(self, literal: Literal) -> float:
        """A literal as the number that a game passes for it."""
        return self.numbers[literal.type][literal.value] if isinstance(literal.value, str) else literal.value

    @cached_property
    def arguments(self) -> dict[str, Type]:
        """The arguments of all actions. A decision carries every one of them."""
        return {argument.name: argument.type for action in self.actions for argument in action.arguments}

    @property
    def results(self) -> dict[str, Type]:
        """What a decision carries beside its action: the arguments, or the float that the brain returns."""
        return {RESULT: FLOAT} if self.returns_float else self.arguments

    def blank(self, type: Type) -> Literal:
        """0, false or the first member: it stands for an argument that is unknown or missing."""
        return Literal(next(iter(self.numbers[type])) if type in self.numbers else 0, type)

    def starting_value(self, declared: Input | Param | State) -> float:
        """What a value is in the tools until it is set: its default, unknown, or the nearest to blank."""
        if not isinstance(declared, Input):
            return float(self.number_of(declared.default))
        if declared.optional:
            return math.nan
        low, high = declared.range or (-math.inf, math.inf)
        return float(min(max(self.number_of(self.blank(declared.type)), low), high))

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(statement for tree in self.trees for statement in walk(tree.body))

    def id_of(self, statement: Statement) -> int:
        """A statement's position in `statements`, which is the same in every stage and every runtime."""
        return self._ids[id(statement)]

    @cached_property
    def _ids(self) -> dict[int, int]:
        return {id(statement): position for position, statement in enumerate(self.statements)}

    @cached_property
    def rules(self) -> tuple[Act | Return | Keep, ...]:
        """Rule number n is `rules[n - 1]`."""
        return tuple(each for each in self.statements if isinstance(each, Act | Return | Keep))

    @cached_property
    def chooses(self) -> tuple[Choose, ...]:
        return tuple(each for each in self.statements if isinstance(each, Choose))

    @cached_property
    def reads(self) -> frozenset[Ref | Remembered]:
        """What the trees and the states' `next` read, directly or through lets."""
        in_trees = [expr for statement in self.statements for expr in evaluated_by(statement)]
        return self.read_by([*in_trees, *(state.next for state in self.states if state.next)])

    @cached_property
    def reads_with_claims(self) -> frozenset[Ref | Remembered]:
        return self.reads | self.read_by(claim.condition for claim in self.claims)

    def read_by(self, roots: Iterable[Expr]) -> frozenset[Ref | Remembered]:
        """What some expressions read, directly or through lets. A let that is called counts as a `Ref`."""
        found: set[Ref | Remembered] = set()
        pending = list(roots)
        while pending:
            for expr in subexpressions(pending.pop()):
                read = Ref(expr.name, expr.type) if isinstance(expr, LetCall) else expr
                if isinstance(read, _READS) and read not in found:
                    found.add(read)
                    if isinstance(read, Ref) and isinstance(let := self.values[read.name], Let):
                        pending.append(let.value)
        return frozenset(found)

    def uses(self, value: Input | Param | State | Let) -> bool:
        return value.name in self._names_read

    @cached_property
    def _names_read(self) -> frozenset[str]:
        return frozenset(read.name for read in self.reads if isinstance(read, Ref))

    @cached_property
    def keeps(self) -> bool:
        return any(isinstance(rule, Keep) for rule in self.rules)

    @cached_property
    def has_memory(self) -> bool:
        remembers = bool(self.states) or any(map(_remembers, self.statements))
        return remembers or any(not isinstance(read, Ref) for read in self.reads)

    @cached_property
    def calls(self) -> dict[str, list[Call]]:
        """The calls in each tree."""
        return {
            tree.name: [each for each in walk(tree.body) if isinstance(each, Call)] for tree in self.trees
        }

    @cached_property
    def callees_first(self) -> tuple[Tree, ...]:
        """The trees, each after those that it calls. Raises `graphlib.CycleError` where one calls itself."""
        graph = {name: [call.tree for call in calls] for name, calls in self.calls.items()}
        return tuple(self.tree_named[name] for name in TopologicalSorter(graph).static_order())

    def trees_called_from(self, root: str) -> set[str]:
        """A tree's name, and those of the trees that it calls, directly or not."""
        called = {root}
        for tree in reversed(self.callees_first):
            if tree.name in called:
                called.update(call.tree for call in self.calls[tree.name])
        return called

    @cached_property
    def total_trees(self) -> frozenset[str]:
        """The trees that decide on every path."""
        total: set[str] = set()
        for tree in self.callees_first:
            if any(_always_decides(statement, total) for statement in tree.body):
                total.add(tree.name)
        return frozenset(total)

    def always_decides(self, *block: Statement) -> bool:
        """Judged by shape alone, whatever the conditions are. `keep` may always fall through."""
        return any(_always_decides(statement, self.total_trees) for statement in block)

    def is_exhaustive(self, subject: Expr, arms: Iterable[Arm]) -> bool:
        """Whether arms with no `else` list every value of an enum or bool that is declared without `?`."""
        declared = self.values.get(subject.name) if isinstance(subject, Ref) else None
        if (
            declared is None
            or isinstance(declared, Let)
            or (isinstance(declared, Input) and declared.optional)
        ):
            return False
        listed = [{value.value for value in arm.values} for arm in arms]
        possible = (False, True) if subject.type is BOOL else self.numbers.get(subject.type)
        return possible is not None and all(listed) and set[float | str]().union(*listed) == set(possible)

    def source_file(self, span: Span | None) -> str:
        """A span's file as generated code names it: relative to the brain's own file, with `/`."""
        if span is None or self.span is None:
            return ""
        try:
            return os.path.relpath(span.file, os.path.dirname(self.span.file) or ".").replace(os.sep, "/")
        except ValueError:  # it is on another Windows drive
            return os.path.basename(span.file)


def _remembers(statement: Statement) -> bool:
    match statement:
        case If() | Act() | Return() | Call() | Pass() | Match() | Best():
            return False
        case Keep() | Choose() | Sequence():
            return True
        case Pick():
            return statement.order == "weighted"
        case _:
            assert_never(statement)


def _always_decides(statement: Statement, total_trees: frozenset[str] | set[str]) -> bool:
    match statement:
        case Act() | Return():
            return True
        case Keep() | Pass() | Pick() | Sequence():
            return False
        case Call():
            return statement.tree in total_trees
        case If():
            enters_one = statement.branches[-1].condition is None
        case Match():
            enters_one = statement.exhaustive or not statement.arms[-1].values
        case Choose() | Best():
            enters_one = any(option.is_sure for option in statement.options)
        case _:
            assert_never(statement)
    if not enters_one:
        return False
    for part in parts(statement):
        for inner in reversed(part.body):
            if _always_decides(inner, total_trees):
                break
        else:
            return False
    return True


def numbered(brain: Brain) -> Brain:
    """Completes a brain that was put together in code: rule numbers and `exhaustive`.

    Every statement is made anew, so that each has an id of its own.
    """
    rule_numbers = count(1)

    def block(statements: Block) -> Block:
        return tuple(map(statement, statements))

    def renewed(old: tuple[_Part, ...]) -> tuple[_Part, ...]:
        return tuple([replace(part, body=block(part.body)) for part in old])

    def statement(old: Statement) -> Statement:
        match old:
            case If():
                return replace(old, branches=renewed(old.branches))
            case Act() | Return() | Keep():
                return replace(old, number=next(rule_numbers))
            case Match():
                return replace(
                    old, arms=renewed(old.arms), exhaustive=brain.is_exhaustive(old.subject, old.arms)
                )
            case Choose() | Best():
                return replace(old, options=renewed(old.options))
            case Pick():
                return replace(old, body=block(old.body))
            case Sequence():
                return replace(old, steps=renewed(old.steps))
            case Call() | Pass():
                return replace(old)
            case _:
                assert_never(old)

    return replace(brain, trees=tuple(replace(tree, body=block(tree.body)) for tree in brain.trees))
