"""The path of one decision: each condition that it met, whether that held, and the values that it read."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.batch import Decisions, Frame, Memory, decide
from treegen.batch.memory import blank
from treegen.diagnostics import Span, display_width
from treegen.ir.notation import (
    expression_text,
    name_text,
    number_text,
    options_text,
    statement_text,
    value_text,
)

Values = Mapping[str, float]  # inputs and params as one row of the interpreter's columns

MOST_PATH_LINES = 24  # where a path is one finding among many
_MOST_PADDING = 56
_MOST_VALUES_SHOWN = 12


class Step(NamedTuple):
    statement: ir.Statement
    part: int  # the branch, arm or option; -1 for the statement itself
    text: str  # as in the rules: `if hurt`, `gunshot`, `combat`, `flee`
    held: bool | None  # None where nothing was asked: a call, an `else`, a pick, the deciding rule
    span: Span | None
    depth: int
    values: tuple[tuple[str, str], ...] = ()  # what was read, through lets too: ("health", "20")


@dataclass(frozen=True)
class Path:
    steps: tuple[Step, ...]  # the last is the deciding rule
    decision: Decisions  # of one row

    @property
    def rule(self) -> ir.Rule:
        return self.decision.brain.rules[int(self.decision.rule[0]) - 1]

    def lines(self, most: int | None = None) -> list[str]:
        """A line for each step. Past `most` lines, the middle is left out."""
        steps = self.steps
        skipped = 0 if most is None else max(len(steps) - most, 0)
        head = (len(steps) - skipped) // 3
        steps = steps[:head] + steps[head + skipped :]
        places = [place_text(self.decision.brain, step.span) for step in steps]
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


def starting_values(brain: ir.Brain) -> dict[str, float]:
    """Inputs at 0, false, the first member or unknown, and params at their defaults."""
    inputs = {each.name: math.nan if each.optional else blank(brain, each.type) for each in brain.inputs}
    return inputs | {each.name: float(brain.number_of(each.default)) for each in brain.params}


def one_row(values: Values) -> dict[str, np.ndarray]:
    return {name: np.array([value], np.float64) for name, value in values.items()}


def trace(brain: ir.Brain, values: Values, memory: Memory | None = None, dt: float = 0.0) -> Path:
    """Makes one decision and updates one NPC's memory. What is not given has its starting value."""
    columns = one_row(starting_values(brain) | dict(values))
    memory = memory or Memory.fresh(brain, 0)
    seen = memory.take(np.arange(1))
    seen.pass_time(dt)
    events: list[tuple[ir.Statement, int]] = []
    decision = decide(
        brain, columns, 1, memory, dt, lambda statement, part, _: events.append((statement, part))
    )
    return Path(tuple(_steps(events, Frame(brain, columns, 1, seen))), decision)


def shown(brain: ir.Brain, type: ir.Type, number: float) -> str:
    """One of the interpreter's numbers as rule text: `2.5`, `true`, `gunshot`, `unknown`."""
    if math.isnan(number):
        return "unknown"
    if type in brain.numbers:
        return next((name_text(name) for name, n in brain.numbers[type].items() if n == number), "unknown")
    if type is ir.FLOAT and number == 0 and math.copysign(1, number) < 0:
        return "-0.0"  # `-0` would be read back as the integer 0
    whole = type is not ir.FLOAT and math.isfinite(number)
    return value_text(ir.Literal(int(number) if whole else float(number), type))


def decision_text(decisions: Decisions, row: int = 0) -> str:
    """`investigate(speed: 5)`, or the number where the brain returns one."""
    brain = decisions.brain
    if brain.returns_float:
        return shown(brain, ir.FLOAT, decisions.value[row])
    action = brain.actions[decisions.action[row]]
    arguments = ", ".join(
        f"{name_text(each.name)}: {shown(brain, each.type, decisions.arguments[each.name][row])}"
        for each in action.arguments
    )
    return name_text(action.name) + (f"({arguments})" if arguments else "")


def place_text(brain: ir.Brain, span: Span | None) -> str:
    """`guard.tgen:12`, relative to the brain's own file."""
    return f"{brain.source_file(span)}:{span.line}" if span and span.line else ""


def part_text(brain: ir.Brain, statement: ir.If | ir.Match | ir.Choose, part: int) -> str:
    """The line that opens a branch, an arm or an option, without its colon."""
    if isinstance(statement, ir.Choose):
        return f"arm {part + 1} (weight {number_text(statement.options[part].weight)})"
    if isinstance(statement, ir.Match):
        return options_text(statement.arms[part].values) or "else"
    condition = statement.branches[part].condition
    return "else" if condition is None else f"{'elif' if part else 'if'} {expression_text(condition, brain)}"


def _steps(events: list[tuple[ir.Statement, int]], frame: Frame) -> Iterator[Step]:
    brain = frame.brain
    open_blocks = [(set(map(id, brain.decide.body)), 0)]
    for position, (statement, part) in enumerate(events):
        if part >= 0:
            continue
        while id(statement) not in open_blocks[-1][0]:
            open_blocks.pop()
        depth = open_blocks[-1][1]
        is_last = position == len(events) - 1
        if isinstance(statement, ir.If | ir.Match | ir.Choose):
            entered = -1 if is_last else events[position + 1][1]
            yield from _branching_steps(statement, entered, depth, frame)
            if entered >= 0:
                body = ir.parts(statement)[entered].body
                open_blocks.append((set(map(id, body)), depth + (1 if isinstance(statement, ir.If) else 2)))
            continue
        text, values = statement_text(statement, brain), _read(ir.evaluated_by(statement), frame)
        if isinstance(statement, ir.Call):
            open_blocks.append((set(map(id, brain.tree_named[statement.tree].body)), depth + 1))
        elif isinstance(statement, ir.Keep):
            values = _read((ir.Current(),), frame)
        held = False if isinstance(statement, ir.Keep) and not is_last else None
        yield Step(statement, -1, text, held, statement.span, depth, values)


def _branching_steps(
    statement: ir.If | ir.Match | ir.Choose, entered: int, depth: int, frame: Frame
) -> Iterator[Step]:
    brain = frame.brain
    if isinstance(statement, ir.Choose):
        text = "choose" if statement.period is None else f"choose every {number_text(statement.period)}"
        yield Step(statement, -1, text, None, statement.span, depth)
        span = statement.options[entered].span
        yield Step(statement, entered, part_text(brain, statement, entered), None, span, depth + 1)
        return
    if isinstance(statement, ir.Match):
        text = f"match {expression_text(statement.subject, brain)}"
        yield Step(statement, -1, text, None, statement.span, depth, _read((statement.subject,), frame))
        depth += 1
    for part, branch in enumerate(statement.branches[: entered + 1 or None]):
        condition = branch.condition
        values = _read((condition,), frame) if condition and isinstance(statement, ir.If) else ()
        has_values = isinstance(statement, ir.Match) and statement.arms[part].values
        held = part == entered if condition or has_values else None
        yield Step(statement, part, part_text(brain, statement, part), held, branch.span, depth, values)


def _read(roots: tuple[ir.Expr, ...], frame: Frame) -> tuple[tuple[str, str], ...]:
    """The named values under some expressions, those that are nearest first."""
    brain = frame.brain
    found: dict[ir.Expr, tuple[str, str]] = {}
    pending = list(roots)
    for root in pending:
        for expr in ir.subexpressions(root):
            if isinstance(expr, ir.Ref | ir.Current | ir.Timer) and expr not in found:
                if len(found) >= _MOST_VALUES_SHOWN:
                    return tuple(found.values())
                found[expr] = expression_text(expr, brain), shown(brain, expr.type, frame.evaluate(expr)[0])
                if isinstance(expr, ir.Ref) and isinstance(let := brain.values[expr.name], ir.Let):
                    pending.append(let.value)
    return tuple(found.values())


def _outcome(step: Step) -> str:
    verdict = {True: "yes", False: "no", None: ""}[step.held]
    return f"{verdict:<3}  " + ", ".join(f"{name} = {value}" for name, value in step.values)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - display_width(text))
