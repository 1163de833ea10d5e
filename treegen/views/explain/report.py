"""An explanation as text."""

import math

from treegen import ir
from treegen.diagnostics import counted, listing
from treegen.ir.notation import name_text
from treegen.ir.numbers import next_float32, to_float32
from treegen.reference.paths import Path, place_text, shown
from treegen.views.explain.changes import Change, smallest_changes
from treegen.views.explain.situation import Situation

_MOST_STEPS, _MOST_CHANGES, _MOST_DEFAULTS = 200, 8, 24


def explanation(situation: Situation) -> str:
    path = situation.trace()
    blocks = [
        [f"Decision: {path.result}  ({_rule_text(path)})", *_new_states(path)],
        ["Why:", *(f"  {line}" for line in path.lines(_MOST_STEPS))],
        _defaults(situation, path),
        _changes(situation, path),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _rule_text(path: Path) -> str:
    return ", ".join(filter(None, [f"rule {path.rule.number}", place_text(path.brain, path.rule.span)]))


def _new_states(path: Path) -> list[str]:
    brain, moment = path.brain, path.scope.moment
    changed = []
    for state in brain.states:
        before = shown(brain, state.type, moment.named[state.name])
        after = shown(brain, state.type, moment.taken(state, path.memory.states))
        if after != before:
            changed.append(f"{name_text(state.name)} = {after} (was {before})")
    return [f"Then: {', '.join(changed)}"] if changed else []


def _defaults(situation: Situation, path: Path) -> list[str]:
    brain = situation.brain
    taken = [f"{name_text(name)} = []" for name in brain.record_of if name not in situation.values]
    action = brain.action_named.get(path.decision.action) if isinstance(path.rule, ir.Keep) else None
    kept = {each.name: path.decision.arguments[each.name] for each in action.arguments} if action else {}
    for setting in (each for each in situation.settings() if each.name not in situation.given):
        if setting.kept in kept:
            taken.append(f"{setting.name} = {shown(brain, setting.type, kept[setting.kept])}")
        elif setting.read and setting.read in brain.reads:
            taken.append(f"{setting.name} = {shown(brain, setting.type, path.scope.rounded(setting.read))}")
    return ["Not given, so left at their defaults:", f"  {listing(taken, _MOST_DEFAULTS)}"] if taken else []


def _changes(situation: Situation, path: Path) -> list[str]:
    changes = smallest_changes(situation, path)
    if not changes:
        return ["No change of one input was found that decides otherwise."]
    smallest, *others = (f"  {_change_text(change)}" for change in changes[:_MOST_CHANGES])
    if len(changes) > _MOST_CHANGES:
        others.append(f"  and {counted(len(changes) - _MOST_CHANGES, 'more input')}")
    heading = "The smallest change of one input that decides otherwise:"
    return [heading, smallest, *(["Other inputs that could:", *others] if others else [])]


def _change_text(change: Change) -> str:
    brain, type = change.path.brain, change.varied.declared.type
    before, after = (shown(brain, type, each) for each in (change.before, change.after))
    notes = [*(_beside_a_round_number(brain, change.after) if type is ir.FLOAT else []), f"now {before}"]
    outcome = f"{change.path.result}  ({_rule_text(change.path)})"
    return f"{change.varied.name} = {after} ({'; '.join(notes)}) gives {outcome}"


def _beside_a_round_number(brain: ir.Brain, value: float) -> list[str]:
    """24.999998 is easier to take in as `just under 25`."""
    rounded = to_float32(float(f"{value:.5g}")) if abs(value) > 1e-40 else 0.0
    if math.isnan(value) or rounded == value or next_float32(value, rounded) != rounded:
        return []
    return [f"just {'under' if value < rounded else 'over'} {shown(brain, ir.FLOAT, rounded)}"]
