import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from tests.check.brute_force import (
    differ_in_some_row,
    ever_differ,
    fired_and_broken,
    fired_and_broken_in_every_row,
)
from tests.strategies import random_brain
from treegen import ir
from treegen.check.claims import settle_claim
from treegen.check.diff import compare
from treegen.check.examples import replayed
from treegen.check.proving.prover import Prover
from treegen.check.proving.reachability import Reachability
from treegen.check.proving.sampling import Sampler
from treegen.check.proving.solver import Deadline, Precision
from treegen.check.proving.timelines import Timeline
from treegen.check.proving.world import World, changed_states, planned

HURRIED, PATIENT = 0.5, 3600  # seconds; soundness holds with any, and exactness needs enough


def assert_check_agrees(brain, exactly):
    fired, broken = (fired_and_broken_in_every_row if exactly else fired_and_broken)(brain)
    seconds = PATIENT if exactly else HURRIED
    prover = Prover(World([planned(brain)]))
    found = Reachability(prover, Deadline(seconds))
    fires = prover.now.flows[0].fires
    dead = {number for number, fact in fires.items() if fact in found.dead} | found.out_of_reach.keys()
    results = [settle_claim(prover, position, seconds) for position in range(len(brain.claims))]
    statuses = [
        "proved" if each.finding and each.finding.code == "empty-claim" else each.status for each in results
    ]
    assert not dead & fired
    assert all(statuses[position] != "proved" for position in broken)
    if exactly:
        assert dead == fires.keys() - fired
        assert statuses == ["broken" if at in broken else "proved" for at in range(len(statuses))]
    return len(dead), statuses


def with_claims_about_states(brain, seed):
    """Few random claims rest on what a memory can come to hold, so these are made to."""
    random = Random(seed)

    def comparison(state):
        value = ir.Ref(state.name, state.type)
        if state.type in ir.NUMERIC:
            return ir.Compare(
                random.choice(["<", ">", "=="]), value, ir.Literal(random.randint(-2, 3), ir.INT)
            )
        return ir.Compare(random.choice(["==", "!="]), value, state.default)

    claims = [ir.Claim(random.choice(brain.actions).name, comparison(state)) for state in brain.states * 2]
    return replace(brain, claims=tuple(claims))


def mutated(brain, seed):
    """The brain with some bodies led by a sibling's, or by `keep`. Often that changes no decision."""
    random = Random(seed)

    def statement(old):
        if not ir.parts(old):
            return old
        parts = [replace(part, body=tuple(map(statement, part.body))) for part in ir.parts(old)]
        if random.random() < 0.6:
            at = random.randrange(len(parts))
            lead = (ir.Keep(),) if brain.has_memory and random.random() < 0.3 else parts[at - 1].body
            parts[at] = replace(parts[at], body=lead + parts[at].body)
        if isinstance(old, ir.Pick):
            return parts[0]
        field = {ir.If: "branches", ir.Match: "arms", ir.Sequence: "steps"}.get(type(old), "options")
        return replace(old, **{field: tuple(parts)})

    trees = tuple(replace(tree, body=tuple(map(statement, tree.body))) for tree in brain.trees)
    return ir.numbered(replace(brain, trees=trees))


def assert_diff_agrees(brain, seed, exactly):
    other = mutated(brain, seed)
    comparison = compare(brain, other, PATIENT if exactly else HURRIED)
    differ = (differ_in_some_row if exactly else ever_differ)(brain, other)
    assert not (differ and comparison.alike)
    if exactly:
        assert (comparison.alike, bool(comparison.example)) == (not differ, differ)
    return comparison.alike


def assert_encoding_allows_what_happens(brain, precision, steps):
    """Samples hide a faulty encoding, so this pins real timelines and asks the solver about them alone."""
    world = World([planned(brain)])
    prover, circuit = Prover(world), world.circuit
    moments = prover.from_fresh(steps if world.has_memory else 1)
    flow = moments[-1].flows[0]

    def has(term, value):
        return circuit.unknown(term) if math.isnan(value) else circuit.among(term, [value])

    for seed, timeline in enumerate(np.stack([prover.rows(moment, [{}], 3) for moment in moments], axis=1)):
        pinned = [
            has(moment.values[place], value)
            for moment, given in zip(moments, timeline, strict=True)
            for place, value in zip(world.domains, given, strict=True)
        ]
        [path] = replayed(world, Timeline(timeline, seed)).turns[-1].paths
        results = [flow.fires[path.decision.rule].reach]
        for slot, term in flow.results[path.decision.rule].items():
            if slot.type not in brain.numbers:
                results.append(has(term, path.decision.arguments[slot.name]))
        for slot, term in flow.remembered.items():
            if slot.role == "state" and slot.type not in brain.numbers:
                results.append(
                    has(term, path.scope.moment.taken(brain.values[slot.owner], path.memory.states))
                )
        literals = [moments[-1].lawful, circuit.all(pinned), *results]
        assert not world.solver.ask(literals, precision, Deadline(0.2)).impossible


@pytest.fixture(params=["sampled", "solver alone"])
def sampling(request, monkeypatch):
    if request.param == "solver alone":
        monkeypatch.setattr(Reachability, "_sample", lambda self: None)
        monkeypatch.setattr(Prover, "_by_playing", lambda *_: None)
        monkeypatch.setattr(Sampler, "aim", lambda self, targets, bold: [{} for _ in targets])


def test_check_is_exact_without_arithmetic_or_memory(sampling):
    brains = (
        random_brain(seed, small=True, memory=False, arithmetic=False, lists=False) for seed in range(40)
    )
    results = [assert_check_agrees(brain, exactly=True) for brain in brains]
    assert sum(dead for dead, _ in results) > 20
    assert {status for _, statuses in results for status in statuses} == {"proved", "broken"}


def test_check_is_sound_with_arithmetic_and_memory(sampling):
    results = [assert_check_agrees(random_brain(seed, small=True), exactly=False) for seed in range(30)]
    assert sum(dead for dead, _ in results) > 20


def test_check_is_sound_about_states():
    brains = {seed: random_brain(seed, small=True) for seed in range(100, 160)}
    statuses = [
        status
        for seed, brain in brains.items()
        if brain.actions and changed_states([brain])
        for status in assert_check_agrees(with_claims_about_states(brain, seed), exactly=False)[1]
    ]
    assert min(statuses.count("proved"), statuses.count("broken")) > 8


def test_diff_is_exact_without_arithmetic_or_memory(sampling):
    brains = (
        random_brain(seed, small=True, memory=False, arithmetic=False, lists=False) for seed in range(30)
    )
    assert {assert_diff_agrees(brain, seed, exactly=True) for seed, brain in enumerate(brains)} == {
        True,
        False,
    }


def test_diff_is_sound_with_arithmetic_and_memory():
    results = {assert_diff_agrees(random_brain(seed, small=True), seed, exactly=False) for seed in range(20)}
    assert results == {True, False}


def test_any_brain_is_alike_to_itself():
    assert all(compare(random_brain(seed), random_brain(seed), PATIENT).alike for seed in range(40))


@pytest.mark.parametrize(
    ("precision", "brains"), [(Precision.ORDER, 40), (Precision.REALS, 25), (Precision.BITS, 6)]
)
def test_each_precision_allows_what_really_happens(precision, brains):
    for seed in range(brains):
        assert_encoding_allows_what_happens(random_brain(seed, small=seed % 2 == 0), precision, steps=3)
