"""Every way through treegen.batch gives what the reference gives, on seeded brains of the whole language."""

import math
from collections import Counter

import numpy as np
import pytest

from tests.strategies import random_brain
from treegen import ir, reference
from treegen.batch import Frame, Player, decide, decisions, machine, replay, selections, timelines
from treegen.batch.memory import from_reference, to_reference
from treegen.verify.probes import make_probes

SEEDS = range(30)
SIZE = 60


class Sample:
    """Some rows of a seeded brain in three interleaved runs, and all that the reference does with them."""

    def __init__(self, seed):
        self.brain = brain = random_brain(seed, small=seed % 3 == 0)
        probes = make_probes(brain, seed, random_rows=SIZE, rounds=1)
        chance = np.random.default_rng(seed)
        self.given = [probes.given(row) for row in np.repeat(chance.integers(len(probes), size=SIZE // 2), 2)]
        self.runs, self.dt = (
            chance.choice(3, SIZE, p=[0.7, 0.2, 0.1]),
            chance.choice([0.1, 1, 0, -1, 4], SIZE),
        )
        self.columns = {
            each.name: np.array([g[each.name] for g in self.given]) for each in (*brain.inputs, *brain.params)
        }
        for name, record in brain.record_of.items():
            self.columns[name] = counts = np.array([len(each[name]) for each in self.given])
            for field in record.fields:
                self.columns[f"{name}.{field.name}"] = column = np.full((SIZE, counts.max()), math.nan)
                for row, each in enumerate(self.given):
                    column[row, : counts[row]] = [item[field.name] for item in each[name]]
        npcs = [reference.Memory(5 + run) for run in range(3)]
        self.before, self.made, self.after, self.visits = [], [], [], Counter()
        for row, given in enumerate(self.given):
            events = []
            self.before.append(npcs[self.runs[row]].copy())
            self.made.append(
                reference.decide(brain, given, npcs[self.runs[row]], self.dt[row], events.append)
            )
            self.after.append(npcs[self.runs[row]].copy())
            for event in events:
                entered = 0 if isinstance(event.statement, ir.Pick) else event.entered
                parts = [-1] if event.entered is None else [-1, entered]
                self.visits.update((id(event.statement), part, row) for part in parts)

    def assert_same(self, made):
        assert made.rule.tolist() == [each.rule for each in self.made]
        names = list(self.brain.action_named) or [ir.RESULT]
        assert [names[at] for at in made.action] == [each.action for each in self.made]
        for name, values in made.arguments.items():
            assert list(map(repr, values.tolist())) == [repr(each.arguments[name]) for each in self.made]


@pytest.fixture(scope="module")
def samples():
    return [Sample(seed) for seed in SEEDS]


@pytest.fixture(params=["as it is", "as for many rows"])
def shortcuts(request, monkeypatch):
    if request.param == "as for many rows":
        monkeypatch.setattr(selections, "_ROWS_WORTH_DROPPING", 1)
        monkeypatch.setattr(selections, "_SPARSE", 0.7)
        monkeypatch.setattr(decisions, "_ROWS_IN_CACHE", 25)
        monkeypatch.setattr(timelines, "_ROWS_AT_ONCE", 25)
        monkeypatch.setattr(machine, "_MOST_WALKS", 0)
        monkeypatch.setattr(machine.Machine, "few_rows", 0)


def test_numpy_decides_and_remembers_as_the_reference(samples, shortcuts):
    for sample in samples:
        memory = from_reference(sample.brain, sample.before)
        sample.assert_same(decide(sample.brain, sample.columns, SIZE, memory, sample.dt))
        for name, wanted in from_reference(sample.brain, sample.after).items():
            if not name.endswith("_age"):  # an age means nothing while its part is not held
                np.testing.assert_array_equal(memory[name], wanted, name)


def test_a_replay_of_interleaved_runs_decides_as_the_reference(samples, shortcuts):
    for sample in samples:
        sample.assert_same(replay(sample.brain, sample.columns, SIZE, sample.runs, sample.dt, seed=5))


def test_a_visitor_sees_the_path_of_the_reference(samples, shortcuts):
    for sample in samples:
        seen = Counter()

        def visit(statement, part, rows, seen=seen):
            seen.update((id(statement), part, row) for row in rows.tolist())

        sample.assert_same(replay(sample.brain, sample.columns, SIZE, sample.runs, sample.dt, 5, visit))
        assert seen == sample.visits


def test_the_memory_before_a_row_is_that_of_the_reference(samples):
    for sample in (each for each in samples if each.brain.has_memory):
        found = Player(sample.brain, sample.columns, sample.runs, sample.dt, 5).memory_before(SIZE - 1)
        wanted = to_reference(sample.brain, from_reference(sample.brain, sample.before), SIZE - 1)
        assert repr(found) == repr(wanted)
        made = reference.decide(sample.brain, sample.given[-1], found, sample.dt[-1])
        assert repr(made) == repr(sample.made[-1])


def test_a_frame_gives_each_let_as_the_reference(samples):
    rows = np.arange(0, SIZE, 3)
    for sample in samples:
        brain = sample.brain
        scopes = [reference.Moment(brain, sample.given[row], reference.Memory(), 0.0).scope for row in rows]
        for let in (each for each in brain.lets if not each.parameters):
            found = Frame(brain, sample.columns, SIZE).narrowed(rows).evaluate(ir.Ref(let.name, let.type))
            np.testing.assert_array_equal(found, [scope.named(let.value) for scope in scopes])
