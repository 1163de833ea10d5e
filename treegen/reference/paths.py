"""The path of one decision: each condition that it met, whether that held, and the values that it read."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, assert_never

from treegen import ir
from treegen.diagnostics import Span, display_width
from treegen.ir.notation import expression_text, name_text, part_text, statement_text, value_text
from treegen.reference.deciding import Decision, Event, decide
from treegen.reference.evaluating import Scope, Values
from treegen.reference.memory import Memory

MOST_PATH_LINES = 24  # where a path is one finding among many
_MOST_PADDING = 56
_LEFT_OUT = "left out"
_MOST_VALUES_SHOWN = 12
_NAMED = (
    *(ir.Ref, ir.Field, ir.Index, ir.Fold, ir.LetCall),
    *(ir.Current, ir.Streak, ir.Dt, ir.Timer, ir.Since),
)

Readings = tuple[tuple[str, str], ...]  # ("health", "20")


class Step(NamedTuple):
    statement: ir.Statement
    part: int  # the branch, arm, step or item; -1 for the statement itself
    text: str  # as in the rules: `if hurt`, `gunshot`, `combat`, `flee`
    span: Span | None
    depth: int
    held: bool | None = None  # None where nothing was asked: a call, an `else`, the deciding rule
    values: Readings = ()  # what was read, through lets too
    remark: str = ""  # a candidate's score or chance, or how far a step has come


@dataclass(frozen=True)
class Path:
    decision: Decision
    events: tuple[Event, ...]
    memory: Memory  # once the decision has ended

    @property
    def scope(self) -> Scope:
        """Evaluates an expression as this decision saw it."""
        return self.events[0].scope

    @property
    def brain(self) -> ir.Brain:
        return self.scope.moment.brain

    @property
    def rule(self) -> ir.Rule:
        return self.brain.rules[self.decision.rule - 1]

    @property
    def result(self) -> str:
        return decision_text(self.brain, self.decision)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The last is the deciding rule."""
        steps: list[Step] = []
        indents = [0]  # of each open block
        for event in self.events:
            del indents[event.depth + 1 :]
            steps += _steps(event, indents[-1], self.memory)
            indents.append(steps[-1].depth + 1)
        return tuple(steps)

    def lines(self, most: int | None = None) -> list[str]:
        """A line for each step. Past `most` lines, the middle is left out."""
        steps = self.steps
        skipped = 0 if most is None else max(len(steps) - most, 0)
        head = (len(steps) - skipped) // 3
        steps = steps[:head] + steps[head + skipped :]
        places = [place_text(self.brain, step.span) for step in steps]
        place_width = max(map(display_width, places))
        texts = [
            (f"{_padded(place, place_width)}  " if place_width else "") + "  " * step.depth + step.text
            for place, step in zip(places, steps, strict=True)
        ]
        width = min(max(map(display_width, texts)), place_width + _MOST_PADDING)
        lines = [
            f"{_padded(text, width)}  {_outcome(step)}".rstrip()
            for text, step in zip(texts, steps, strict=True)
        ]
        if skipped:
            lines.insert(head, f"... {skipped:,} more steps")
        return lines


def trace(brain: ir.Brain, values: Values, memory: Memory | None = None, dt: float = 0.0) -> Path:
    """Makes one decision and updates the memory. The steps are worked out when they are asked for."""
    memory = memory or Memory()
    events: list[Event] = []
    decision = decide(brain, dict(values), memory, dt, events.append)
    return Path(decision, tuple(events), memory.copy())


def shown(brain: ir.Brain, type: ir.Type, number: float) -> str:
    """One of the reference's numbers as rule text: `2.5`, `true`, `gunshot`, `unknown`."""
    if math.isnan(number):
        return "unknown"
    if type in brain.numbers:
        return next((name_text(name) for name, n in brain.numbers[type].items() if n == number), "unknown")
    if type is ir.FLOAT and number == 0 and math.copysign(1, number) < 0:
        return "-0.0"  # `-0` would be read back as the integer 0
    whole = type is not ir.FLOAT and math.isfinite(number)
    return value_text(ir.Literal(int(number) if whole else float(number), type))


def decision_text(brain: ir.Brain, decision: Decision) -> str:
    """`investigate(speed: 5)`, or the number where the brain returns one."""
    if brain.returns_float:
        return shown(brain, ir.FLOAT, decision.arguments[ir.RESULT])
    arguments = ", ".join(
        f"{name_text(each.name)}: {shown(brain, each.type, decision.arguments[each.name])}"
        for each in brain.action_named[decision.action].arguments
    )
    return name_text(decision.action) + (f"({arguments})" if arguments else "")


def place_text(brain: ir.Brain, span: Span | None) -> str:
    """`guard.tgen:12`, relative to the brain's own file."""
    return f"{brain.source_file(span)}:{span.line}" if span and span.line else ""


def named_values(brain: ir.Brain, *roots: ir.Expr | None) -> list[ir.Expr]:
    """The values worth showing beside some expressions, through lets too, the nearest first."""
    found: dict[ir.Expr, None] = {}
    # With each expression go the items and parameters that have no one value where it stands.
    pending = [(root, frozenset[ir.Expr]()) for root in ir.present(*roots)]
    entered: set[str] = set()
    for root, unbound in pending:
        for expr, hidden in _within(root, unbound):
            if isinstance(expr, _NAMED) and not (hidden and hidden & ir.free_variables(expr)):
                found[expr] = None
                if len(found) == _MOST_VALUES_SHOWN:
                    return list(found)
            if isinstance(expr, ir.Ref | ir.LetCall) and expr.name not in entered:
                entered.add(expr.name)
                if isinstance(let := brain.values[expr.name], ir.Let):
                    pending.append((let.value, frozenset(ir.Local(p.name, p.type) for p in let.parameters)))
    return list(found)


def _within(root: ir.Expr, unbound: frozenset[ir.Expr]) -> Iterator[tuple[ir.Expr, frozenset[ir.Expr]]]:
    pending = [(root, unbound)]
    while pending:
        expr, unbound = pending.pop()
        yield expr, unbound
        inner = unbound | {ir.Index(expr.item)} if isinstance(expr, ir.Fold) else unbound
        pending += [(operand, inner) for operand in reversed(ir.operands(expr))]


def _read(scope: Scope, *roots: ir.Expr | None) -> Readings:
    brain = scope.moment.brain
    return tuple(
        (expression_text(expr, brain), shown(brain, expr.type, scope.rounded(expr)))
        for expr in named_values(brain, *roots)
    )


def _steps(event: Event, depth: int, after: Memory) -> Iterator[Step]:
    """The part that was entered comes last, so that its body follows it."""
    statement, scope = event.statement, event.scope
    own = Step(statement, -1, statement_text(statement, scope.moment.brain), statement.span, depth)
    match statement:
        case ir.Act() | ir.Return() | ir.Call() | ir.Pass():
            yield own._replace(values=_read(scope, *ir.evaluated_by(statement)))
        case ir.Keep():
            held = False if scope.moment.memory.current is None else None
            yield own._replace(held=held, values=_read(scope, ir.Current(), *ir.evaluated_by(statement)))
        case ir.If():
            yield from _branches(statement, event, depth)
        case ir.Match():
            yield own._replace(values=_read(scope, statement.subject))
            yield from _branches(statement, event, depth + 1)
        case ir.Best():
            yield own
            yield from _entered_last(_options(statement, event, depth + 1))
        case ir.Choose():
            id = scope.moment.brain.id_of(statement)
            held_on = id in after.held and after.held[id] == scope.moment.memory.held.get(id)
            remark = f"drawn {after.held[id].age:g} s ago" if held_on else ""
            yield own._replace(values=_read(scope, statement.period), remark=remark)
            yield from _entered_last(_options(statement, event, depth + 1))
        case ir.Pick():
            yield own._replace(remark="" if event.scores else "the list is empty")
            yield from _entered_last(_items(statement, event, depth + 1))
        case ir.Sequence():
            yield own
            yield from _sequence_steps(statement, event, depth + 1)
        case _:
            assert_never(statement)


def _part(statement: ir.Compound, part: int, event: Event, depth: int) -> Step:
    text = part_text(statement, part, event.scope.moment.brain)
    return Step(statement, part, text, ir.parts(statement)[part].span, depth, part == event.entered)


def _branches(statement: ir.If | ir.Match, event: Event, depth: int) -> Iterator[Step]:
    for part, asked in enumerate(ir.parts(statement)):
        step = _part(statement, part, event, depth)
        if isinstance(asked, ir.Branch) and asked.condition:
            yield step._replace(values=_read(event.scope, asked.condition))
        else:
            yield step if isinstance(asked, ir.Arm) and asked.values else step._replace(held=None)
        if part == event.entered:
            return


def _options(statement: ir.Best | ir.Choose, event: Event, depth: int) -> Iterator[Step]:
    remarks = _standings(event, is_drawn=isinstance(statement, ir.Choose))
    for part, option in enumerate(statement.options):
        values = _read(event.scope, option.weight, option.guard)
        yield _part(statement, part, event, depth)._replace(values=values, remark=remarks[part])


def _items(pick: ir.Pick, event: Event, depth: int) -> Iterator[Step]:
    remarks = _standings(event, is_drawn=pick.order == "weighted")
    for position, scope in enumerate(event.scope.each(pick.item, pick.list)):
        text, is_entered = f"{name_text(pick.list)}[{position}]", position == event.entered
        values = _read(scope, pick.where, pick.score)
        remark = remarks[position] if pick.score else ""
        yield Step(pick, position, text, pick.span, depth, is_entered, values, remark)
        if is_entered and pick.order == "first":
            return


def _standings(event: Event, is_drawn: bool) -> list[str]:
    brain = event.scope.moment.brain
    total = sum(score for score in event.scores if not math.isnan(score))

    def standing(score: float) -> str:
        if math.isnan(score):
            return _LEFT_OUT
        return f"chance {100 * score / total:.3g}%" if is_drawn else f"score {shown(brain, ir.FLOAT, score)}"

    return list(map(standing, event.scores))


def _entered_last(candidates: Iterator[Step]) -> list[Step]:
    """One that competed and lost has no verdict, since `no` would read as a failed condition."""
    ordered = sorted(candidates, key=lambda step: bool(step.held))
    return [
        step if step.held or step.remark in ("", _LEFT_OUT) else step._replace(held=None) for step in ordered
    ]


def _sequence_steps(sequence: ir.Sequence, event: Event, depth: int) -> Iterator[Step]:
    moment = event.scope.moment
    first, age = moment.memory.held.get(moment.brain.id_of(sequence), (0, None))
    for part, step in enumerate(sequence.steps[first:], first):
        running = f"running for {age:g} s" if part == first and age is not None else "starts"
        yield _part(sequence, part, event, depth)._replace(
            held=None,
            values=_read(event.scope, step.until, step.seconds),
            remark=running if part == event.entered else "ended",
        )
        if part == event.entered:
            return


def _outcome(step: Step) -> str:
    verdict = {True: "yes", False: "no", None: ""}[step.held]
    values = ", ".join(f"{name} = {value}" for name, value in step.values)
    return f"{verdict:<3}  " + "; ".join(filter(None, (step.remark, values)))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - display_width(text))
