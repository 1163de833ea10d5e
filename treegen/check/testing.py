"""Runs a brain's test blocks in the reference, each on a fresh NPC with seed 0."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, assert_never

from treegen import ir
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import name_text, quoted, value_text
from treegen.ir.numbers import to_float32
from treegen.reference import Item, Memory
from treegen.reference.paths import Path, shown, trace


class Failure(NamedTuple):
    """The first `expect` of a test that did not hold."""

    test: ir.Test
    expect: ir.Expect
    path: Path

    @property
    def expected(self) -> str:
        named = ", ".join(f"{name_text(name)}: {value_text(value)}" for name, value in self.expect.arguments)
        then = {name: value_text(value) for name, value in self.expect.then}
        return value_text(self.expect.result) + (f"({named})" if named else "") + then_text(then)

    @property
    def got(self) -> str:
        return self.path.result + then_text(
            {name: state_text(self.path, name) for name, _ in self.expect.then}
        )

    @property
    def diagnostic(self) -> Diagnostic:
        name = quoted(self.test.name, '"')
        return Diagnostic(
            f"test {name} failed: expected {self.expected}, but got {self.got}", self.expect.span
        )


class Results(NamedTuple):
    failures: list[Failure]
    unreached: list[ir.Act | ir.Return | ir.Keep]  # the rules that made no test's decision


def run_tests(brain: ir.Brain) -> Results:
    failures, reached = [], set()
    for test in brain.tests:
        failure = None
        for expect, path in play(brain, test):
            reached.add(path.decision.rule)
            if failure is None and not _is_met(expect, path):
                failure = Failure(test, expect, path)
        if failure:
            failures.append(failure)
    return Results(failures, [rule for rule in brain.rules if rule.number not in reached])


def play(brain: ir.Brain, test: ir.Test) -> Iterator[tuple[ir.Expect, Path]]:
    """Each `expect` of a test, with the decision that it asked for."""
    values: dict[str, Any] = {}
    memory, dt = Memory(), 0.0
    for step in test.steps:
        match step:
            case ir.Given():
                for name, value in step.values:
                    target: dict[str, Any] = (
                        memory.states if isinstance(brain.values.get(name), ir.State) else values
                    )
                    target[name] = (
                        _items(brain, value) if isinstance(value, ir.Items) else _number(brain, value)
                    )
            case ir.After():
                dt += step.seconds
            case ir.Expect():
                yield step, trace(brain, values, memory, dt)
                dt = 0.0
            case _:
                assert_never(step)


def _number(brain: ir.Brain, value: ir.Literal | None) -> float:
    return math.nan if value is None else float(brain.number_of(value))


def _items(brain: ir.Brain, given: ir.Items) -> list[Item]:
    return [{field: _number(brain, value) for field, value in item} for item in given.items]


def _state(path: Path, name: str) -> float:
    declared = path.brain.values[name]
    assert isinstance(declared, ir.State)
    return path.scope.moment.taken(declared, path.memory.states)


def _is_met(expect: ir.Expect, path: Path) -> bool:
    brain, decision = path.brain, path.decision
    if not brain.returns_float and decision.action != expect.result.value:
        return False

    def equals(got: float, value: ir.Literal | None, type: ir.Type) -> bool:
        wanted = to_float32(_number(brain, value)) if type is ir.FLOAT else _number(brain, value)
        return got == wanted or (math.isnan(got) and math.isnan(wanted))

    results = [(ir.RESULT, expect.result)] if brain.returns_float else expect.arguments
    return all(
        equals(decision.arguments[name], value, brain.results[name]) for name, value in results
    ) and all(equals(_state(path, name), value, brain.values[name].type) for name, value in expect.then)


def state_text(path: Path, name: str) -> str:
    """A state's value once a decision has ended."""
    return shown(path.brain, path.brain.values[name].type, _state(path, name))


def then_text(states: Mapping[str, str]) -> str:
    settings = ", ".join(f"{name_text(name)} = {text}" for name, text in states.items())
    return settings and f" then {settings}"
