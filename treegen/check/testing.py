"""Runs a brain's test blocks. They go through the interpreter together, as NPCs that all have seed 0."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.batch import Decisions, Memory, decide
from treegen.batch.memory import RESULT
from treegen.ir.notation import name_text, value_text
from treegen.ir.numbers import to_float32
from treegen.reference.paths import Path, decision_text, starting_values, trace


class _Expectation(NamedTuple):
    test: int
    expect: ir.Expect
    values: dict[str, float]
    dt: float


@dataclass(frozen=True)
class Failure:
    """The first `expect` of a test that did not hold."""

    test: ir.Test
    expect: ir.Expect
    got: str
    _brain: ir.Brain
    _asked: _Expectation
    _memory: Memory

    @property
    def expected(self) -> str:
        named = ", ".join(f"{name_text(name)}: {value_text(value)}" for name, value in self.expect.arguments)
        return value_text(self.expect.result) + (f"({named})" if named else "")

    def path(self) -> Path:
        return trace(self._brain, self._asked.values, self._memory.take(np.arange(1)), self._asked.dt)


class Results(NamedTuple):
    failures: list[Failure]
    unreached: list[ir.Act | ir.Return | ir.Keep]  # the rules that made no test's decision


def run_tests(brain: ir.Brain) -> Results:
    rounds: dict[int, list[_Expectation]] = {}
    for position, test in enumerate(brain.tests):
        for turn, expectation in enumerate(_expectations(brain, position, test)):
            rounds.setdefault(turn if brain.has_memory else 0, []).append(expectation)
    failures: dict[int, Failure] = {}
    reached: set[int] = set()
    playing = np.arange(len(brain.tests))
    memory = Memory.fresh(brain, np.zeros_like(playing))
    for asked in rounds.values():
        tests = np.array([each.test for each in asked])
        rows = np.searchsorted(playing, tests)
        playing, before, memory = tests, memory.take(rows), memory.take(rows)
        columns = {name: np.array([each.values[name] for each in asked]) for name in asked[0].values}
        decisions = decide(brain, columns, len(asked), memory, [each.dt for each in asked])
        reached.update(decisions.rule.tolist())
        for row, each in enumerate(asked):
            if each.test not in failures and not _is_met(each.expect, decisions, row):
                got, its_memory = decision_text(decisions, row), before.take(np.array([row]))
                failures[each.test] = Failure(
                    brain.tests[each.test], each.expect, got, brain, each, its_memory
                )
    unreached = [rule for rule in brain.rules if rule.number not in reached]
    return Results([failures[position] for position in sorted(failures)], unreached)


def _expectations(brain: ir.Brain, position: int, test: ir.Test) -> Iterator[_Expectation]:
    values, dt = starting_values(brain), 0.0
    for step in test.steps:
        match step:
            case ir.Given():
                values = values | {name: _number(brain, value) for name, value in step.values}
            case ir.After():
                dt += step.seconds
            case ir.Expect():
                yield _Expectation(position, step, values, dt)
                dt = 0.0


def _number(brain: ir.Brain, value: ir.Literal | None) -> float:
    return math.nan if value is None else float(brain.number_of(value))


def _is_met(expect: ir.Expect, decisions: Decisions, row: int) -> bool:
    brain = decisions.brain
    if not brain.returns_float and brain.actions[decisions.action[row]].name != expect.result.value:
        return False
    for name, value in [(RESULT, expect.result)] if brain.returns_float else expect.arguments:
        got, wanted = decisions.arguments[name][row], _number(brain, value)
        if brain.arguments.get(name, ir.FLOAT) is ir.FLOAT:
            wanted = to_float32(wanted)
        if got != wanted and not (math.isnan(got) and math.isnan(wanted)):
            return False
    return True
