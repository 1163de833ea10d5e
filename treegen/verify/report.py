"""A comparison in words."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from treegen import ir
from treegen.diagnostics import counted, listing
from treegen.ir.notation import name_text
from treegen.ir.numbers import to_float32
from treegen.reference.paths import place_text, shown
from treegen.verify.comparison import Comparison, Outcome
from treegen.verify.exchange import RULE, THREW, Results
from treegen.verify.probes import Probes
from treegen.verify.probes.timelines import CONTINUES, Settable, inputs_and_params

_MOST_EXAMPLES = 3
_MOST_STEPS = 30
_MOST_ITEMS = 40
_FAILURE_LINES = 6  # from each end: a compiler puts the cause first, and Python last


def report(comparison: Comparison, origin: Callable[[int], str] = lambda _: "") -> str:
    """`origin` names the place in a table that a probe came from, if it did."""
    outcomes = comparison.outcomes
    width = max(len(outcome.name) for outcome in outcomes)
    lines = [*_coverage(comparison), *(f"  {each.name:<{width}}  {_verdict(each)}" for each in outcomes)]
    # One fault in C# shows on each of its runtimes, and is told once.
    details: dict[tuple[str, ...], list[str]] = {}
    for outcome in outcomes:
        if outcome.was_run and not outcome.agrees:
            details.setdefault(tuple(_details(comparison, outcome, origin)), []).append(outcome.name)
    for detail, names in details.items():
        lines += ("", f"{', '.join(names)}:", *(f"  {line}" for line in detail))
    return "\n".join([*lines, *[""] * bool(details), _summary(outcomes)])


def _coverage(comparison: Comparison) -> Iterator[str]:
    brain = comparison.probes.brain
    reached = set(np.unique(comparison.expected.rows[:, RULE]).tolist())
    yield (
        f"{name_text(brain.name)}: {counted(len(comparison.probes), 'decision')}, "
        f"reaching {len(reached):,} of {counted(len(brain.rules), 'rule')}"
    )
    if missed := [_rule_text(brain, rule.number) for rule in brain.rules if rule.number not in reached]:
        yield f"Not reached, so not compared: {listing(missed, 5)}"
        yield "`treegen check` tells whether a rule can ever fire."


def _verdict(outcome: Outcome) -> str:
    if not outcome.was_run:
        return f"NOT RUN: {outcome.results}"
    if outcome.differences is None:
        return "FAILED to compile or run"
    return "agrees" if outcome.agrees else f"DIFFERS in {counted(len(outcome.differences), 'decision')}"


def _summary(outcomes: list[Outcome]) -> str:
    ran = [outcome for outcome in outcomes if outcome.was_run]
    if faulty := sum(not outcome.agrees for outcome in ran):
        return f"{faulty} of {len(ran)} did not match the reference. The rules are not at fault."
    if len(ran) == len(outcomes):
        return "No difference from the reference."
    return f"Only {len(ran)} of {len(outcomes)} could be run here. The others are NOT verified."


def _details(comparison: Comparison, outcome: Outcome, origin: Callable[[int], str]) -> Iterator[str]:
    probes, expected, _ = comparison
    if not isinstance(outcome.results, Results) or outcome.differences is None:
        lines = str(outcome.results).splitlines()
        if len(lines) > 2 * _FAILURE_LINES:
            lines[_FAILURE_LINES:-_FAILURE_LINES] = ["..."]
        yield from lines
        return
    # The simplest first: those that come earliest in their timelines, and only one for each rule.
    starts = np.flatnonzero(probes.seeds != CONTINUES)
    steps = outcome.differences - starts[starts.searchsorted(outcome.differences, "right") - 1]
    rows = outcome.differences[np.argsort(steps, kind="stable")]
    firsts = np.sort(np.unique(expected.rows[rows, RULE], return_index=True)[1])
    for row in rows[firsts[:_MOST_EXAMPLES]].tolist():
        yield from _situation(probes, row, origin(row))
        yield f"  reference: {_result_text(probes.brain, expected, row)}"
        yield f"  generated: {_result_text(probes.brain, outcome.results, row)}"


def _situation(probes: Probes, row: int, origin: str) -> Iterator[str]:
    brain = probes.brain
    timeline = probes.timeline(row)
    if origin:
        yield f"at {origin}"
    if brain.has_memory:
        recorded = " and the recorded memory" * (timeline[0] in probes.memories)
        yield f"with seed {probes.seeds[timeline[0]]}{recorded}"
    if len(timeline) > _MOST_STEPS:
        yield f"after {len(timeline) - _MOST_STEPS:,} earlier decisions"
    for step in timeline[-_MOST_STEPS:]:
        given = probes.given(step)
        values = [_setting(brain, each, given) for each in inputs_and_params(brain) if brain.uses(each)]
        for name, record in brain.record_of.items():
            items = (
                ", ".join(_setting(brain, field, item) for field in record.fields) for item in given[name]
            )
            values.append(f"{name_text(name)} = [{listing([f'({item})' for item in items], _MOST_ITEMS)}]")
        values += [_setting(brain, each, given) for each in brain.states if not math.isnan(given[each.name])]
        values += [f"dt = {_exact_text(brain, ir.FLOAT, float(probes.dt[step]))}"] * brain.has_memory
        yield f"given {', '.join(values) or 'any inputs'}"


def _setting(brain: ir.Brain, declared: Settable, values: Mapping[str, float]) -> str:
    return f"{name_text(declared.name)} = {_exact_text(brain, declared.type, values[declared.name])}"


def _result_text(brain: ir.Brain, results: Results, row: int) -> str:
    rule, action, *numbers = results.rows[row].tolist()
    label = results.labels[row]
    if rule == THREW:
        return f"throws {label}"
    if brain.returns_float:
        decision = _exact_text(brain, ir.FLOAT, numbers[0])
    else:
        arguments = ", ".join(
            f"{name_text(name)}: {_exact_text(brain, type, value)}"
            for (name, type), value in zip(brain.arguments.items(), numbers, strict=False)
        )
        decision = name_text(label) + (f"({arguments})" if arguments else "")
        if brain.numbers[ir.ACTION].get(label) != action:
            decision += f" as action number {action:.0f}"
    after = zip(brain.states, numbers[len(brain.results) :], strict=True)
    states = ", ".join(_setting(brain, state, {state.name: value}) for state, value in after)
    return f"{decision}{states and f' then {states}'} by {_rule_text(brain, rule)}"


def _rule_text(brain: ir.Brain, number: float) -> str:
    place = place_text(brain, brain.rules[int(number) - 1].span) if 1 <= number <= len(brain.rules) else ""
    return f"rule {number:.0f}" + (f" ({place})" if place else "")


def _exact_text(brain: ir.Brain, type: ir.Type, number: float) -> str:
    """As in the rules, except for what they cannot say: a double between floats, or no member's number."""
    if math.isnan(number):
        return "unknown"
    if type in brain.numbers and number not in brain.numbers[type].values():
        return f"{number:.0f}"
    is_plain = to_float32(number) == number if type is ir.FLOAT else repr(number + 0.0) == repr(float(number))
    return shown(brain, type, number) if is_plain and math.isfinite(number) else repr(number)
