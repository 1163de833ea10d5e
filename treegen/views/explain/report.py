"""An explanation as text."""

import math
from collections.abc import Iterator

import numpy as np

from treegen import ir
from treegen.batch import Frame
from treegen.diagnostics import counted, listing
from treegen.ir.notation import name_text
from treegen.ir.numbers import next_float32, to_float32
from treegen.reference.paths import Path, one_row, place_text, shown, trace
from treegen.views.explain.changes import Change, result_text, smallest_changes
from treegen.views.explain.situation import Situation

_MOST_STEPS, _MOST_CHANGES, _MOST_DEFAULTS = 200, 8, 24


def explanation(situation: Situation) -> str:
    brain = situation.brain
    path = trace(brain, situation.values, situation.memory.take(np.arange(1)))
    blocks = [
        [f"Decision: {result_text(path.decision)}  ({_rule_text(brain, path.rule.number)})"],
        ["Why:", *(f"  {line}" for line in path.lines(_MOST_STEPS))],
        _defaults(situation),
        _changes(situation, path),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _rule_text(brain: ir.Brain, number: int) -> str:
    return ", ".join(filter(None, [f"rule {number}", place_text(brain, brain.rules[number - 1].span)]))


def _defaults(situation: Situation) -> list[str]:
    brain = situation.brain
    frame = Frame(brain, one_row(situation.values), 1, situation.memory)
    taken = [
        f"{name} = {shown(brain, setting.type, frame.evaluate(setting)[0])}"
        for name, setting in situation.settings.items()
        if setting not in situation.given and setting in brain.reads
    ]
    return ["Not given, so left at their defaults:", f"  {listing(taken, _MOST_DEFAULTS)}"] if taken else []


def _asked(path: Path) -> Iterator[ir.Expr]:
    for statement, part, *_ in path.steps:
        if isinstance(statement, ir.Match) and part < 0:
            yield statement.subject
        elif isinstance(statement, ir.If) and (condition := statement.branches[part].condition):
            yield condition


def _changes(situation: Situation, path: Path) -> list[str]:
    changes = smallest_changes(situation, path.decision, list(_asked(path)))
    if not changes:
        return ["No change of one input was found that decides otherwise."]
    smallest, *others = (f"  {_change_text(situation, change)}" for change in changes[:_MOST_CHANGES])
    if len(changes) > _MOST_CHANGES:
        others.append(f"  and {counted(len(changes) - _MOST_CHANGES, 'more input')}")
    heading = "The smallest change of one input that decides otherwise:"
    return [heading, smallest, *(["Other inputs that could:", *others] if others else [])]


def _change_text(situation: Situation, change: Change) -> str:
    brain, input = situation.brain, change.input
    before, after = (shown(brain, input.type, each) for each in (situation.values[input.name], change.value))
    notes = [
        *(_beside_a_round_number(brain, change.value) if input.type is ir.FLOAT else []),
        f"now {before}",
    ]
    outcome = f"{change.decision}  ({_rule_text(brain, change.rule)})"
    return f"{name_text(input.name)} = {after} ({'; '.join(notes)}) gives {outcome}"


def _beside_a_round_number(brain: ir.Brain, value: float) -> list[str]:
    """24.999998 is easier to take in as `just under 25`."""
    rounded = to_float32(float(f"{value:.5g}")) if abs(value) > 1e-40 else 0.0
    if math.isnan(value) or rounded == value or next_float32(value, rounded) != rounded:
        return []
    return [f"just {'under' if value < rounded else 'over'} {shown(brain, ir.FLOAT, rounded)}"]
