"""Plans control flow for every code target, so that no compiler meets deep nesting or a huge method.

A branch that always decides needs no `else`, so the rest of its chain moves out to the same level:

    if a: flee             if a: return flee
    elif b: talk     =>    if b: return talk
    else: patrol           return patrol

What is still too deep or too large becomes a routine of its own. Trees and lets are never inlined, so
the plan grows in step with the brain.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, count
from typing import NamedTuple

from treegen import ir
from treegen.targets.steps import (
    LARGEST_SWITCH,
    Chain,
    Condition,
    Doc,
    Draw,
    Invoke,
    Mark,
    Plan,
    RolledBelow,
    Routine,
    RoutineId,
    Step,
    Switch,
    Unmarked,
)

# Python indents at most 100 deep. Its compiler also recurses into each `elif`, which so counts as some depth.
_DEEPEST = 80
_ELIFS_PER_LEVEL = 8
_LONGEST_CHAIN = 16
_HEAVIEST_EXPRESSION = 100  # a target that limits its routines' size splits larger expressions itself


class _Piece(NamedTuple):
    """Steps that stay together."""

    steps: Sequence[Step]
    size: int = 1  # about one for each test and each result
    depth: float = 0
    decides: bool = False


_Case = tuple[Condition | None, _Piece]


def plan(brain: ir.Brain, *, largest_routine: float, switches: bool) -> Plan:
    return _Planner(brain, largest_routine, switches).run()


class _Planner:
    def __init__(self, brain: ir.Brain, largest: float, switches: bool) -> None:
        self.brain = brain
        self.largest = largest
        self.switches = switches
        self.call_sites = Counter(call.tree for calls in brain.calls.values() for call in calls)
        self.reached = {ir.DECIDE}
        self.parts: dict[str, list[Routine]] = {}
        self.tree = ir.DECIDE
        self.evaluated: list[ir.Expr] = []
        self.subjects: list[ir.Let] = []
        self.subject_names = (name for n in count(1) if (name := f"subject {n}") not in brain.values)
        self.flags: dict[str, None] = {}
        self.draws: list[Draw] = []

    def run(self) -> Plan:
        bodies: dict[str, list[_Piece]] = {}
        for tree in reversed(self.brain.callees_first):
            if tree.name in self.reached:
                self.tree = tree.name
                bodies[tree.name] = self._pieces(tree.body)
        reads = frozenset(
            each.name for each in self.brain.read_by(self.evaluated) if isinstance(each, ir.Ref)
        )
        lets = [*(let for let in self.brain.lets if let.name in reads), *self.subjects]
        bodies[ir.DECIDE][:0] = [_Piece([let], self._weight(let.value)) for let in lets]

        routines = []
        for tree in sorted(self.brain.trees, key=lambda tree: tree.name != ir.DECIDE):
            if tree.name in bodies:
                self.tree = tree.name
                body = self._fitted(bodies[tree.name])
                routines.append(Routine(RoutineId(tree.name), body.steps, body.decides, tree.doc))
                routines += self.parts.get(tree.name, ())
        return Plan(routines, lets, list(self.flags), sorted(self.draws), reads)

    def _pieces(self, block: ir.Block) -> list[_Piece]:
        pieces: list[_Piece] = []
        for statement in block:
            first, *others = self._statement(statement)
            if statement.doc:
                first = first._replace(steps=[Doc(statement.doc), *first.steps])
            pieces += (first, *others)
            if pieces[-1].decides:
                break
        return pieces

    def _statement(self, statement: ir.Statement) -> list[_Piece]:
        if isinstance(statement, ir.Call):
            return [self._call(statement.tree)]
        evaluated = ir.evaluated_by(statement)
        self.evaluated += evaluated
        if isinstance(statement, ir.Act | ir.Return | ir.Keep):
            size = 1 + sum(map(self._weight, evaluated))
            return [_Piece([statement], size, 1, not isinstance(statement, ir.Keep))]
        bodies = [self._nested(self._pieces(part.body)) for part in ir.parts(statement)]
        if isinstance(statement, ir.Choose):
            return self._choose(statement, bodies)
        if isinstance(statement, ir.Match):
            return self._match(statement, bodies)
        return self._branches([branch.condition for branch in statement.branches], bodies)

    def _call(self, tree: str) -> _Piece:
        self.reached.add(tree)
        decides = tree in self.brain.total_trees
        invoke = Invoke(RoutineId(tree), decides)
        if decides or self.call_sites[tree] == 1:
            return _Piece([invoke], 1, 1, decides)
        # A tree that fell through is not walked again in the same decision.
        flag = f"walked {tree}"
        self.flags[flag] = None
        return _Piece([Chain([(Unmarked(flag), [Mark(flag), invoke])])], 3, 2)

    def _choose(self, choose: ir.Choose, bodies: list[_Piece]) -> list[_Piece]:
        *bounds, total = accumulate(float(option.weight.value) for option in choose.options)
        slot = list(map(id, self.brain.chooses)).index(id(choose))
        self.draws.append(Draw(slot, total, choose.period and choose.period.value))
        conditions = [*(RolledBelow(slot, bound) for bound in bounds), None]
        return [_Piece([self.draws[-1]]), *self._branches(conditions, bodies)]

    def _match(self, match: ir.Match, bodies: list[_Piece]) -> list[_Piece]:
        subject = match.subject
        if ir.operands(subject):
            self.subjects.append(ir.Let(next(self.subject_names), subject))
            subject = ir.Ref(self.subjects[-1].name, subject.type)
        conditions = [branch.condition for branch in ir.Match(subject, match.arms, match.exhaustive).branches]
        listed = sum(len(arm.values) for arm in match.arms)
        is_enum = isinstance(subject, ir.Ref) and isinstance(subject.type, ir.EnumType)
        if not (self.switches and is_enum and len(bodies) > 1 and listed <= LARGEST_SWITCH):
            return self._branches(conditions, bodies)
        bodies = self._lightened(bodies)
        arms = [
            (arm.values if condition else (), body.steps, body.decides)
            for arm, condition, body in zip(match.arms, conditions, bodies, strict=True)
        ]
        whole = _joined(bodies)
        decides = conditions[-1] is None and all(body.decides for body in bodies)
        return [_Piece([Switch(subject, arms)], whole.size + listed, whole.depth + 2, decides)]

    def _branches(self, conditions: Sequence[Condition | None], bodies: list[_Piece]) -> list[_Piece]:
        cases = list(zip(conditions, bodies, strict=True))
        pieces = []
        for position, (condition, body) in enumerate(cases):
            if condition is None:
                pieces.append(body)
            elif body.decides:
                pieces.append(self._chain([(condition, body)]))
            else:
                return [*pieces, *self._exclusive(cases[position:])]
        return pieces

    def _exclusive(self, cases: list[_Case]) -> list[_Piece]:
        """Cases that may fall through. A long chain becomes short ones, and a flag skips the later ones."""
        if len(cases) <= _LONGEST_CHAIN:
            return [self._chain(cases)]
        flag = f"took branch {len(self.flags) + 1}"
        self.flags[flag] = None
        mark = _Piece([Mark(flag)])
        cases = [(condition, body if body.decides else _joined([mark, body])) for condition, body in cases]
        pieces = []
        for start in range(0, len(cases), _LONGEST_CHAIN):
            group = cases[start : start + _LONGEST_CHAIN]
            piece = group[0][1] if group[0][0] is None else self._chain(group)
            pieces.append(self._chain([(Unmarked(flag), piece)]) if start else piece)
        return pieces

    def _chain(self, cases: list[_Case]) -> _Piece:
        conditions = [condition for condition, _ in cases]
        bodies = self._lightened([body for _, body in cases])
        return _Piece(
            [Chain([(condition, body.steps) for condition, body in zip(conditions, bodies, strict=True)])],
            sum(map(self._weight, conditions)) + sum(body.size for body in bodies),
            max(body.depth for body in bodies) + 1 + (len(cases) - 1) / _ELIFS_PER_LEVEL,
            conditions[-1] is None and all(body.decides for body in bodies),
        )

    def _weight(self, condition: Condition | None) -> int:
        if isinstance(condition, ir.Logic | ir.Not | ir.In | ir.Arithmetic | ir.Negate | ir.Apply) or (
            isinstance(condition, ir.Compare)
            and (ir.operands(condition.left) or ir.operands(condition.right))
        ):
            return min(1 + sum(1 for _ in ir.subexpressions(condition)) // 3, _HEAVIEST_EXPRESSION)
        return 1

    def _nested(self, pieces: list[_Piece]) -> _Piece:
        """A body that leaves room for the statement around it."""
        body = self._fitted(pieces)
        return self._cut_out(body) if body.size > self.largest / 2 or body.depth >= _DEEPEST else body

    def _lightened(self, bodies: list[_Piece]) -> list[_Piece]:
        if sum(body.size for body in bodies) <= self.largest:
            return bodies
        return [self._cut_out(body) if body.size > 3 else body for body in bodies]

    def _fitted(self, pieces: list[_Piece]) -> _Piece:
        while len(pieces) > 1 and sum(piece.size for piece in pieces) > self.largest:
            groups: list[list[_Piece]] = [[]]
            size = 0
            for piece in pieces:
                if groups[-1] and size + piece.size > self.largest:
                    groups.append([])
                    size = 0
                groups[-1].append(piece)
                size += piece.size
            pieces = [self._cut_out(_joined(group)) for group in groups]
        return _joined(pieces)

    def _cut_out(self, piece: _Piece) -> _Piece:
        parts = self.parts.setdefault(self.tree, [])
        parts.append(Routine(RoutineId(self.tree, len(parts) + 1), piece.steps, piece.decides, ""))
        return _Piece([Invoke(parts[-1].id, piece.decides)], 1, 1, piece.decides)


def _joined(pieces: list[_Piece]) -> _Piece:
    if len(pieces) == 1:
        return pieces[0]
    return _Piece(
        [step for piece in pieces for step in piece.steps],
        sum(piece.size for piece in pieces),
        max(piece.depth for piece in pieces),
        pieces[-1].decides,
    )
