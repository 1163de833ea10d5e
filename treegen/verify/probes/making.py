"""Puts a brain's probes together: those that are aimed, and random ones around them."""

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.verify.probes.chasing import chase
from treegen.verify.probes.numbers import beside
from treegen.verify.probes.search import Search
from treegen.verify.probes.space import DT, Space
from treegen.verify.probes.steering import Steering
from treegen.verify.probes.timelines import Probes

_WANDERING_STEPS, _WAITING_STEPS = 24, 8


def make_probes(brain: ir.Brain, seed: int = 0, random_rows: int = 10_000) -> Probes:
    """Rows that reach the rules and sit on and beside the thresholds, and about so many random ones."""
    with np.errstate(all="ignore"):
        space = Space(brain, np.random.default_rng(seed))
        steering = Steering(space)
        search = Search(steering)
        search.run(_first_rows(space, max(random_rows // 10, 64)))
        if found := chase(steering, search.examples, most_steps=random_rows // 2):
            search.run(np.array(found))

        examples = np.array(list(search.examples.values()))
        half = random_rows // 2
        nearby = space.shaken(examples[np.arange(max(half, len(examples))) % len(examples)])
        probes = space.probes(np.concatenate([*search.kept, nearby])[:, None])
        if not brain.has_memory:
            return probes + space.probes(space.rows(half)[:, None])
        wandering = _wandering(space, examples, half // _WANDERING_STEPS + 1)
        return probes + space.probes(wandering) + space.probes(_waiting(space, search))


def _first_rows(space: Space, count: int) -> Array:
    """In a long list of flags only a row that is nearly blank gets far, so some are."""
    blank = np.tile(space.blank_row(), (count // 2, 1))
    return np.concatenate([space.rows(count), space.shaken(blank), blank[:1]])


def _wandering(space: Space, examples: Array, count: int) -> Array:
    """Timelines in which the situation often lasts, so that timers run and picks hold."""
    steps = [examples[space.random.integers(len(examples), size=count)]]
    restlessness = space.random.uniform(0, 1, (count, 1))
    while len(steps) < _WANDERING_STEPS:
        elsewhere = space.shaken(examples[space.random.integers(len(examples), size=count)], 0.3)
        steps.append(np.where(space.random.random((count, 1)) < restlessness, elsewhere, steps[-1]))
        steps[-1][:, DT] = space.sample(DT, count)
    return np.stack(steps, axis=1)


def _waiting(space: Space, search: Search) -> Array:
    """Timelines that come back to a `choose` after just its period, or a little more or less."""
    timelines = []
    for choose in space.brain.chooses:
        if choose.period is not None and (start := search.row_at(choose)) is not None:
            for dt in beside(choose.period, ir.FLOAT):
                timelines.append(np.tile(start, (_WAITING_STEPS, 1)))
                timelines[-1][1:, DT] = dt
    return np.reshape(timelines, (-1, _WAITING_STEPS, len(space.blank_row())))
