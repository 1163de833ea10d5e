"""Runs small brains on everything that matters to them. It knows nothing of the solver."""

import math
from random import Random

import numpy as np

from treegen import ir
from treegen.batch import Frame, decide
from treegen.reference import Memory
from treegen.reference.paths import trace

FLOATS = [*(eighths / 8 for eighths in range(-16, 28)), *range(-3, 4), -2.5, -9, 9, -math.inf, math.inf]
WAITS = [0, 0, 0.25, 0.5, 1, 1.5, 2, 3, 9]


def values_of(brain, declared):
    if declared.type in brain.numbers:
        values = list(brain.numbers[declared.type].values())
    else:
        values = {ir.BOOL: [0, 1], ir.INT: range(-6, 8), ir.FLOAT: FLOATS}[declared.type]
    low, high = declared.range or (-math.inf, math.inf)
    return [v for v in values if low <= v <= high] + [math.nan] * getattr(declared, "optional", False)


def every_row(brain):
    """For a brain with no memory and no lists."""
    given = [*brain.inputs, *brain.params]
    grids = np.meshgrid(*(sorted(set(values_of(brain, each))) for each in given), indexing="ij")
    columns = {each.name: grid.ravel().astype(float) for each, grid in zip(given, grids, strict=True)}
    return columns, grids[0].size if given else 1


def fired_and_broken_in_every_row(brain):
    rows = every_row(brain)
    made, actions = decide(brain, *rows), list(brain.action_named)
    return set(made.rule.tolist()), {
        position
        for position, claim in enumerate(brain.claims)
        if (
            (made.action == actions.index(claim.action))
            & (Frame(brain, *rows).evaluate(claim.condition) == 1)
        ).any()
    }


def differ_in_some_row(old, new):
    before, after = (decide(brain, *every_row(old)) for brain in (old, new))
    same = (
        np.array_equal(values, after.arguments[name], equal_nan=True)
        for name, values in before.arguments.items()
    )
    return (before.action != after.action).any() or not all(same)


def random_timelines(brain, players=60, steps=7):
    random = Random(0)

    def drawn(declarations):
        return {each.name: random.choice(values_of(brain, each)) for each in declarations}

    def situation():
        lists = {
            each.name: [drawn(brain.record_of[each.name].fields) for _ in range(random.randint(0, each.size))]
            for each in brain.lists
        }
        return drawn((*brain.inputs, *brain.params)) | lists

    return [[(situation(), random.choice(WAITS)) for _ in range(steps)] for _ in range(players)]


def paths(brain):
    """In the reference, which shares nothing with the core."""
    for seed, timeline in enumerate(random_timelines(brain)):
        memory = Memory(seed)
        for values, dt in timeline:
            yield trace(brain, values, memory, dt)


def fired_and_broken(brain):
    """The numbers of the rules that fire, and the positions of the claims that break."""
    fired, broken = set(), set()
    for path in paths(brain):
        fired.add(path.decision.rule)
        for position, claim in enumerate(brain.claims):
            if path.decision.action == claim.action and path.scope.holds(claim.condition):
                broken.add(position)
    return fired, broken


def ever_differ(old, new):
    """For two brains with the same declarations."""

    def outcome(path):
        states = [path.scope.moment.taken(state, path.memory.states) for state in old.states]
        return path.decision.action, [str(v + 0.0) for v in (*path.decision.arguments.values(), *states)]

    return any(outcome(a) != outcome(b) for a, b in zip(paths(old), paths(new), strict=True))
