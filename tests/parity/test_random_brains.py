"""Many brains share one program. For a longer run, set TREEGEN_PARITY_BATCHES."""

import math
import typing
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings

import treegen
from tests.parity.agreement import BATCHES, agreed
from tests.strategies import brains, random_brain
from treegen import ir, targets
from treegen.ir.validation import problems, type_mistake
from treegen.targets.cpp.dialect import Cpp
from treegen.targets.csharp.dialect import CSharp
from treegen.targets.js.dialect import JavaScript
from treegen.targets.lua.dialect import Lua
from treegen.verify.exchange import RULE
from treegen.verify.probes import make_probes

BATCH = 50

# With these, a small brain is split up and batched as only a large one would be.
CRAMPED = {
    "emitter.planning._DEEPEST": 4,
    "emitter.planning._LONGEST_CHAIN": 2,
    "emitter.planning._MOST_OPERANDS": 2,
    "emitter.sharing._MOST_PASSED": 1,
    "csharp.batch._FEWEST_SPLITS": 1,
}


def seeded_brains(batch):
    seeds = range(batch * BATCH, (batch + 1) * BATCH)
    return [random_brain(seed, awkward=seed % 4 > 0, gated=seed % 5 != 2) for seed in seeds]


def expressions(brain):
    evaluated = [expr for statement in brain.statements for expr in ir.evaluated_by(statement)]
    evaluated += [state.next for state in brain.states if state.next]
    return list(ir.subexpressions(*evaluated, *(let.value for let in brain.lets if brain.uses(let))))


def assert_parity(made, toolchain):
    batch = [make_probes(brain, seed, 120, rounds=8, goals_at_once=12) for seed, brain in enumerate(made)]
    reached = sum(len(np.unique(each.expected.rows[:, RULE])) for each in agreed(batch, toolchain))
    assert reached > 0.4 * sum(len(brain.rules) for brain in made)  # random conditions leave many dead


@pytest.mark.parametrize("batch", range(BATCHES))
def test_seeded_brains_agree(batch, toolchain, monkeypatch):
    made, roomy = seeded_brains(batch), targets.render
    cramped = set(map(id, made[::2]))

    def render(target, brain, options):
        with pytest.MonkeyPatch.context() as patch:
            if id(brain) in cramped:
                for name, size in CRAMPED.items():
                    module, _, constant = name.rpartition(".")
                    patch.setattr(import_module(f"treegen.targets.{module}"), constant, size)
                for dialect in (CSharp, Cpp, JavaScript, Lua):
                    traits = dialect.TRAITS._replace(largest_procedure=8, largest_expression=8)
                    patch.setattr(
                        dialect, "TRAITS", traits._replace(most_locals=3) if dialect is Lua else traits
                    )
            return roomy(target, brain, options)

    monkeypatch.setattr(targets, "render", render)
    assert_parity(made, toolchain)


def test_brains_from_hypothesis_are_valid_and_agree(toolchain):
    made = []

    @settings(max_examples=10)
    @given(brains(gated=True))
    def collect(brain):
        assert problems(brain) == []
        assert not any(map(type_mistake, expressions(brain)))
        made.append(brain)

    collect()
    assert_parity(made, toolchain)


def test_each_target_goes_on_from_a_recorded_memory(toolchain):
    batch = []
    for brain in [each for each in seeded_brains(0) if each.has_memory][:8]:
        probes = make_probes(brain, random_rows=60, rounds=1)
        # Each timeline starts with what the one before it ended with.
        after = [memory.copy() for _, memory in probes.decisions()]
        memories = {row: after[row - 1] for row in np.flatnonzero(probes.seeds >= 0)[1:].tolist()}
        for row, memory in memories.items():
            memory.seed, memory.states = int(probes.seeds[row]), {}
            memory.arguments = {name: x for name, x in memory.arguments.items() if not math.isnan(x)}
        batch.append(replace(probes, memories=memories))
    agreed(batch, toolchain)


def test_learned_brains_agree_on_every_rule(toolchain):
    random = np.random.default_rng(0)
    hp, ammo, foe = (
        random.normal(50, 20, 1500),
        random.integers(40, size=1500),
        random.integers(12, size=1500),
    )
    score = hp / 20 + ammo % 7 / 3 + foe % 5 + random.normal(size=1500)
    table = {
        "hp": np.where(random.random(1500) < 0.1, np.nan, hp),
        "ammo": ammo,
        "seen": random.random(1500) < score / 10,
        "foe": [f"kind {kind}" if kind else None for kind in foe],
    }
    labels = np.array(["flee", "wait", "fight"])[np.digitize(score, [4.5, 6])]
    made = [
        treegen.train(table | {"y": y}, target="y", algorithm=algorithm, max_leaves=40).ir
        for y, algorithm in [(labels, "id3"), (labels, "c45"), (labels, "cart"), (score, "cart")]
    ]
    comparisons = agreed([make_probes(brain, random_rows=100) for brain in made], toolchain)
    for brain, comparison in zip(made, comparisons, strict=True):
        assert len(np.unique(comparison.expected.rows[:, RULE])) == len(brain.rules) > 16


def test_seeded_brains_use_the_whole_language():
    made = seeded_brains(0) + seeded_brains(1)
    statements = [statement for brain in made for statement in brain.statements]
    exprs = [expr for brain in made for expr in expressions(brain)]

    def kind(type):
        return "enum" if isinstance(type, ir.EnumType) else type.value

    def having(node):
        return [each for each in statements + exprs if isinstance(each, node)]

    assert set(map(type, statements)) == set(typing.get_args(ir.Statement))
    assert set(map(type, exprs)) == set(typing.get_args(ir.Expr))
    assert {each.op for each in having(ir.Compare)} == set(typing.get_args(ir.Comparison))
    assert {(each.op, each.type) for each in having(ir.Arithmetic)} == {
        (op, type) for op in typing.get_args(ir.Operator) for type in ir.NUMERIC
    } - {("/", ir.INT), ("//", ir.FLOAT), ("%", ir.FLOAT)}
    assert {each.function for each in having(ir.Apply)} == set(ir.FUNCTIONS)
    assert {each.op for each in having(ir.Fold)} == {"count", "sum", "min", "max"}
    assert any(
        isinstance(inner, ir.Fold) for f in having(ir.Fold) for inner in ir.subexpressions(*ir.operands(f))
    )
    assert len({(each.order, each.where is None) for each in having(ir.Pick)}) == 8
    assert (
        len({(step.until is None, step.seconds is None) for s in having(ir.Sequence) for step in s.steps})
        == 4
    )
    assert {type(each) for each in having(ir.Rule) if each.then} == {ir.Act, ir.Return, ir.Keep}
    for node in (ir.Choose, ir.Best):
        options = [option for each in having(node) for option in each.options]
        assert len({(isinstance(each.weight, ir.Literal), each.guard is None) for each in options}) == 4
    assert {each.op for each in having(ir.Logic)} == {"and", "or"}
    assert {each.action is None for each in having(ir.Timer)} == {False, True}
    assert {type(each.period) for each in having(ir.Choose)} > {type(None), ir.Literal, ir.Ref}
    assert {each.exhaustive for each in having(ir.Match)} == {False, True}

    types = {"float", "int", "bool", "enum"}
    assert {kind(each.subject.type) for each in having(ir.Match)} == types | {"action"}
    for node in (ir.Conditional, ir.LetCall, ir.Local, ir.Field):
        assert {kind(each.type) for each in having(node)} == types
    assert len({(kind(each.type), each.next is None) for brain in made for each in brain.states}) == 8
    for node in (ir.In, ir.IsUnknown):
        assert {kind(each.operand.type) for each in having(node)} == types | {"action"}
    assert len({(kind(each.type), each.optional) for brain in made for each in brain.inputs}) == 8
    assert {kind(each.type) for brain in made for each in brain.params if brain.uses(each)} == types
    assert {kind(each.type) for brain in made for each in brain.lets if brain.uses(each)} == types
    assert {kind(type) for brain in made for type in brain.arguments.values()} == types
    assert len({(brain.returns_float, brain.keeps) for brain in made}) == 4
    assert len({(brain.has_memory, bool(brain.params)) for brain in made}) == 4
