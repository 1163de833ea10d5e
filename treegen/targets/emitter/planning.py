"""Shapes a program so that no compiler meets deep nesting, a long chain or a huge procedure.

A branch that always decides needs no `else`, so the rest of its chain moves out to the same level:

    if a: flee             if a: return flee
    elif b: talk     =>    if b: return talk
    else: patrol           return patrol

What is still too deep or too large becomes a procedure of its own. Nothing is ever copied, so the plan grows
in step with the brain.
"""

import math
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar, assert_never

from treegen import core, ir
from treegen.core import building as make
from treegen.targets.emitter.simplifying import Simplifier

# Python indents at most 100 deep. Its compiler also recurses into each `elif`, which so counts as some depth.
_DEEPEST = 80
_ELIFS_PER_LEVEL = 8
_LONGEST_CHAIN = 16
_MOST_OPERANDS = 64
_NODES_PER_TEST = 3

_Operand = TypeVar("_Operand", bound=core.Expr)


class Traits(NamedTuple):
    """What a language needs of a plan."""

    is_typed: bool  # inputs come in a struct, an item is its position, and an int or bool is never unknown
    largest_procedure: float = math.inf  # in about one for each test and each result
    inlines_trees: bool = False  # calls are slow, so a tree that is called from one place goes there
    fills_decision: bool = False  # a rule does so even where it has no results
    has_null_timers: bool = False  # one that has not started is not NaN, so nothing may be added to it
    largest_expression: float = math.inf  # in nodes
    most_locals: float = math.inf


class Plan(NamedTuple):
    """Each comes after those that it calls. An `Invoke` here always runs its routine."""

    functions: dict[str, core.Function]
    routines: dict[str, core.Routine]
    deciding: set[str]  # the routines that never fall through
    finish: core.Block


class _Piece(NamedTuple):
    """Statements that stay together."""

    statements: Sequence[core.Statement]
    size: float = 1
    depth: float = 0
    decides: bool = False


_Case = tuple[core.Case, _Piece]  # a planned condition, and its body


def plan(program: core.Program, traits: Traits) -> Plan:
    return _Planner(program, traits).plan()


class _Planner:
    def __init__(self, program: core.Program, traits: Traits) -> None:
        self.program = program
        self.traits = traits
        self.largest = traits.largest_procedure
        self.simplified = Simplifier(traits.is_typed).simplified
        self.functions: dict[str, core.Function] = {}
        self.routines: dict[str, core.Routine] = {}
        self.deciding: set[str] = set()
        self.calls: dict[str, _Piece] = {}  # what stands for a call of each tree
        self.walked: list[core.Slot] = []
        self.name = ""  # of what is being planned
        self.parts: Counter[str] = Counter()

    def plan(self) -> Plan:
        program = self.program
        for self.name, function in program.functions.items():
            body = _joined(self._pieces(function.body)).statements
            self.functions[self.name] = replace(
                function, body=tuple(body), value=self._expr(function.value)[0]
            )
        sites = Counter(call.tree for name in program.routines for call in program.brain.calls[name])
        for self.name, routine in program.routines.items():
            pieces = self._pieces(routine.body)
            if self.name == ir.DECIDE:
                flags = [_Piece([core.Declare(flag, make.FALSE)]) for flag in self.walked]
                self._routine(self.name, self._fitted([*flags, *pieces]), routine.doc)
            else:
                self.calls[self.name] = self._call(routine, self._fitted(pieces), sites[self.name])
        return Plan(
            self.functions,
            self.routines,
            self.deciding,
            tuple(_joined(self._pieces(program.finish)).statements),
        )

    def _call(self, tree: core.Routine, body: _Piece, sites: int) -> _Piece:
        if sites == 1 and self.traits.inlines_trees:
            title = core.Comment("\n".join(filter(None, [f"tree {tree.name}", tree.doc])))
            return body._replace(statements=[title, *body.statements])
        call = self._routine(tree.name, body, tree.doc)
        # A second walk would fall through again. It matters only if it would draw, or branch out further.
        may_repeat = not any(map(_must_not_repeat, core.walk(tree.body)))
        if sites == 1 or body.decides or may_repeat:
            return call
        self.walked.append(flag := core.Slot(f"walked_{tree.name}", ir.BOOL))
        return _Piece(
            make.when(core.Not(core.Load(flag)), core.Assign(flag, make.TRUE), *call.statements), 3, 2
        )

    def _routine(self, name: str, body: _Piece, doc: str = "") -> _Piece:
        self.routines[name] = core.Routine(name, tuple(body.statements), doc)
        self.deciding |= {name} if body.decides else set()
        return _Piece([core.Invoke(name)], 1, 1, body.decides)

    def _part_name(self, word: str, taken: Container[str]) -> str:
        while True:
            self.parts[self.name] += 1
            if (name := f"{self.name} {word} {self.parts[self.name]}") not in taken:
                return name

    def _pieces(self, block: core.Block) -> list[_Piece]:
        pieces: list[_Piece] = []
        for statement in block:
            pieces += self._statement(statement)
            if pieces and pieces[-1].decides:
                break
        return pieces

    def _statement(self, statement: core.Statement) -> list[_Piece]:
        match statement:
            case core.If():
                return self._branches(statement)
            case core.Decide(rule, action, results):
                planned = [(slot, *self._expr(value)) for slot, value in results]
                decide = (
                    core.Decide(rule, action, tuple([each[:2] for each in planned])) if planned else statement
                )
                return [_Piece([decide], 1 + sum(each[2] for each in planned) / _NODES_PER_TEST, 1, True)]
            case core.Assign(core.MemorySlot(role="since") as timer, core.Apply()) if (
                self.traits.has_null_timers
            ):
                return [_Piece(make.when(make.is_known(core.Load(timer)), statement), 2, 2)]
            case core.Declare() | core.Assign():
                value, nodes = self._expr(statement.value)
                return [_Piece([replace(statement, value=value)], nodes / _NODES_PER_TEST)]
            case core.Invoke(routine):
                return [self.calls[routine]]
            case core.Loop():
                # It stays whole, since a `break` cannot leave a procedure.
                largest, self.largest = self.largest, math.inf
                body = _joined(self._pieces(statement.body))
                self.largest = largest
                return [_Piece([replace(statement, body=tuple(body.statements))], 2, body.depth + 1)]
            case core.Draw() | core.Break() | core.Comment():
                return [_Piece([statement])]
            case core.Visit() | core.Score():
                return []
            case _:
                assert_never(statement)

    def _branches(self, statement: core.If) -> list[_Piece]:
        pieces: list[_Piece] = []
        chained: list[_Case] = []
        for case in statement.cases:
            body = self._nested(self._pieces(case.body))
            if case.condition is None:
                if chained:
                    chained.append((case, body))
                else:
                    pieces.append(body)
                continue
            condition, nodes = self._expr(case.condition)
            planned = (
                core.Case(condition, (), case.source),
                body._replace(size=body.size + nodes / _NODES_PER_TEST),
            )
            if body.decides and not chained:
                pieces.append(self._chain([planned]))
            else:
                chained.append(planned)
        while chained and not chained[-1][1].statements:
            chained.pop()
        return pieces + self._exclusive(chained) if chained else pieces

    def _exclusive(self, cases: list[_Case]) -> list[_Piece]:
        """Cases that may fall through. A long chain becomes short ones, and a flag skips the later ones."""
        if len(cases) <= _LONGEST_CHAIN:
            return [self._chain(cases)]
        flag = core.Slot("took_branch", ir.BOOL)
        mark, unmarked = _Piece([core.Assign(flag, make.TRUE)]), core.Case(core.Not(core.Load(flag)), ())
        cases = [(case, body if body.decides else _joined([mark, body])) for case, body in cases]
        pieces = [_Piece([core.Declare(flag, make.FALSE)])]
        for start in range(0, len(cases), _LONGEST_CHAIN):
            group = cases[start : start + _LONGEST_CHAIN]
            piece = group[0][1] if group[0][0].condition is None else self._chain(group)
            pieces.append(self._chain([(unmarked, piece)]) if start else piece)
        return pieces

    def _chain(self, cases: list[_Case]) -> _Piece:
        if len(cases) > 1 and sum(body.size for _, body in cases) > self.largest:
            cases = [(case, self._cut_out(body) if body.size > 3 else body) for case, body in cases]
        statement = core.If(
            tuple([core.Case(c.condition, tuple(body.statements), c.source) for c, body in cases])
        )
        return _Piece(
            [statement],
            sum([body.size for _, body in cases]),
            max([body.depth for _, body in cases]) + 1 + (len(cases) - 1) / _ELIFS_PER_LEVEL,
            cases[-1][0].condition is None and all(body.decides for _, body in cases),
        )

    def _nested(self, pieces: list[_Piece]) -> _Piece:
        """A body that leaves room for the statement around it."""
        body = self._fitted(pieces)
        return self._cut_out(body) if body.size > self.largest / 2 or body.depth >= _DEEPEST else body

    def _fitted(self, pieces: list[_Piece]) -> _Piece:
        while len(pieces) > 1 and sum([piece.size for piece in pieces]) > self.largest:
            groups: list[list[_Piece]] = [[]]
            size = 0.0
            for piece in pieces:
                if groups[-1] and size + piece.size > self.largest:
                    groups.append([])
                    size = 0
                groups[-1].append(piece)
                size += piece.size
            pieces = [self._cut_out(_joined(group)) for group in groups]
        return _joined(pieces)

    def _cut_out(self, piece: _Piece) -> _Piece:
        return self._routine(self._part_name("part", self.program.routines), piece)

    def _expr(self, expr: core.Expr) -> tuple[core.Expr, int]:
        """An expression ready to write, and about how many nodes it has."""
        match expr:
            case core.Compare(_, core.Load(), core.Constant() as bound) if bound.type is not ir.BOOL:
                return expr, 3  # nearly all of a learned tree
        expr = self.simplified(expr)
        nodes = sum(1 for _ in core.subexpressions(expr))
        return self._split(expr) if nodes > self.traits.largest_expression else (expr, nodes)

    def _split(self, expr: core.Expr) -> tuple[core.Expr, int]:
        """Moves the large parts of an expression into functions, since compilers recurse through it."""
        operands = core.operands(expr)
        if isinstance(expr, core.Among) and len(expr.options) > _MOST_OPERANDS:
            return self._split(
                core.Logic("or", tuple(core.Among(expr.operand, each) for each in _groups(expr.options)))
            )
        if isinstance(expr, core.Logic) and len(operands) > _MOST_OPERANDS:
            return self._split(
                core.Logic(expr.op, tuple(core.Logic(expr.op, each) for each in _groups(operands)))
            )
        split = [self._split(each) for each in operands]
        if sum(nodes for _, nodes in split) > self.traits.largest_expression:
            split = [
                (self._function(each), 1) if nodes > _NODES_PER_TEST else (each, nodes)
                for each, nodes in split
            ]
        return core.with_operands(expr, [each for each, _ in split]), 1 + sum(nodes for _, nodes in split)

    def _function(self, expr: core.Expr) -> core.Expr:
        if expr.type is ir.BOOL and isinstance(expr, core.Select):  # a function's bool is never unknown
            return core.with_operands(expr, [self._function(each) for each in core.operands(expr)])
        if not core.operands(expr):
            return expr
        name = self._part_name("expression", self.program.functions)
        self.functions[name] = core.Function(name, (), (), expr, expr.type)
        return core.Call(name, (), expr.type)


def _groups(operands: tuple[_Operand, ...]) -> list[tuple[_Operand, ...]]:
    return [operands[at : at + _MOST_OPERANDS] for at in range(0, len(operands), _MOST_OPERANDS)]


def _must_not_repeat(statement: core.Statement) -> bool:
    if isinstance(statement, core.Assign):
        return isinstance(statement.slot, core.MemorySlot) and statement.slot.role == "part"
    return isinstance(statement, core.Draw | core.Invoke)


def _joined(pieces: list[_Piece]) -> _Piece:
    if len(pieces) == 1:
        return pieces[0]
    return _Piece(
        [statement for piece in pieces for statement in piece.statements],
        sum([piece.size for piece in pieces]),
        max([piece.depth for piece in pieces], default=0),
        bool(pieces) and pieces[-1].decides,
    )
