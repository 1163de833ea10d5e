"""Runs small brains on everything that matters to them. It knows nothing of the solver."""

import math

import numpy as np

from treegen import ir
from treegen.batch import Frame, Memory, decide

HALVES = np.arange(-4, 7, dtype=np.float32) / 2
FLOATS = np.concatenate(
    [HALVES, HALVES + 0.125, HALVES + 0.25, HALVES + 0.375, [-2.5, -3, -9, 9, -np.inf, np.inf]]
)


def values_of(brain, declared):
    if declared.type in brain.numbers:
        values = list(brain.numbers[declared.type].values())
    else:
        values = {ir.BOOL: [0, 1], ir.INT: range(-6, 8), ir.FLOAT: FLOATS}[declared.type]
    low, high = declared.range or (-math.inf, math.inf)
    return [v for v in values if low <= v <= high] + [math.nan] * getattr(declared, "optional", False)


def every_row(brain):
    given = [*brain.inputs, *brain.params]
    grids = np.meshgrid(*(values_of(brain, each) for each in given), indexing="ij")
    return {each.name: grid.ravel().astype(float) for each, grid in zip(given, grids, strict=True)}


def decisions(brains, steps=6, players=3000):
    """Yields each brain's frame and decisions: for all rows, or with memory along random timelines."""
    random = np.random.default_rng(0)
    rows = every_row(brains[0])
    size = len(next(iter(rows.values()), [0]))
    asked = frozenset().union(*(b.read_by(claim.condition for claim in b.claims) for b in brains))
    remembers = any(b.has_memory for b in brains) or any(not isinstance(read, ir.Ref) for read in asked)
    count = players if remembers else size
    memories = [Memory.fresh(brain, np.arange(count)) for brain in brains]
    for _ in range(steps if remembers else 1):
        chosen = random.integers(size, size=count) if remembers else slice(None)
        columns = {name: column[chosen] for name, column in rows.items()}
        dt = random.choice([0, 0, 0.25, 0.5, 1, 1.5, 2, 3, 9], count)
        made = []
        for brain, memory in zip(brains, memories, strict=True):
            memory.pass_time(dt)
            frame = Frame(brain, columns, count, memory.take(np.arange(count)))
            made.append((frame, decide(brain, columns, count, memory)))
        yield made


def fired_and_broken(brain):
    """The numbers of the rules that fire, and the positions of the claims that break."""
    fired, broken = set(), set()
    for [(frame, made)] in decisions([brain]):
        fired.update(np.unique(made.rule).tolist())
        for position, claim in enumerate(brain.claims):
            chosen = made.action == list(brain.action_named).index(claim.action)
            if (chosen & (frame.evaluate(claim.condition) == 1)).any():
                broken.add(position)
    return fired, broken


def ever_differ(old, new):
    """For two brains with the same declarations."""
    return any(
        (before.action != after.action).any()
        or not all(np.array_equal(v, after.arguments[n], equal_nan=True) for n, v in before.arguments.items())
        for (_, before), (_, after) in decisions([old, new])
    )
