"""Puts a brain's probes together: those that are aimed, and random ones around them."""

import math

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch.narrowing import watched_of
from treegen.verify.probes.dependence import Dependence
from treegen.verify.probes.search import Search
from treegen.verify.probes.space import DT, PAST, Space
from treegen.verify.probes.timelines import Probes

_WANDERING_STEPS, _LONGEST_STREAK, _DRAWS_AT_A_PERIOD = 24, 1000, 8


def make_probes(
    brain: ir.Brain, seed: int = 0, random_rows: int = 10_000, rounds: int = 400, goals_at_once: int = 100_000
) -> Probes:
    """Rows that reach the rules and sit on both sides of the thresholds, and about so many random ones.

    Fewer `rounds` and `goals_at_once` make the search quicker and less thorough.
    """
    with np.errstate(all="ignore"):
        dependence = Dependence(watched_of(brain))
        landmarks = dependence.watched.landmarks
        space = Space(brain, landmarks, np.random.default_rng(seed))
        search = Search(space, dependence)
        search.run(_first_rows(space, max(random_rows // 10, 256)), rounds, goals_at_once)

        examples = np.array(list(search.findings.examples.values()))
        share = random_rows // (6 if brain.has_memory else 2)  # a row comes after a past of a few more
        nearby = space.shaken(space.random.permutation(examples)[np.arange(share) % len(examples)])
        probes = space.probes(np.concatenate([list(search.findings.kept.values()), nearby])[:, None])
        for each in brain.lists:
            probes += _with_long_list(space, examples, each, random_rows)
        if not brain.has_memory:
            return probes + space.probes(space.rows(share)[:, None])
        probes += space.probes(_wandering(space, examples, random_rows // 2 // _WANDERING_STEPS + 1))
        probes += space.probes(_at_periods(space, examples, random_rows))
        streaks = [length for length in landmarks.get("streak", ()) if 0 < length <= _LONGEST_STREAK]
        return probes + space.probes(_lasting(space, examples, int(max(streaks, default=3)) + 3, random_rows))


def _first_rows(space: Space, count: int) -> Array:
    """In a long list of flags only a row that is nearly blank gets far, so some are."""
    blank = np.tile(space.blank_row(), (count // 2, 1))
    return np.concatenate([space.rows(count), space.shaken(blank), blank[:1]])


def _with_long_list(space: Space, examples: Array, listed: ir.ListInput, random_rows: int) -> Probes:
    """Rows in which a list is full, or longer than declared."""
    count = 3 + random_rows // (20 * listed.size)
    probes = space.probes(examples[space.random.integers(len(examples), size=(count, 1))])
    ends = [*np.flatnonzero(probes.seeds >= 0)[1:], len(probes)]
    for at, end in enumerate(ends):
        length = (listed.size, listed.size + 1, listed.size + 9)[at % 3]
        fields = [space.sample(column, length) for column in space.items[listed.name][0]]
        probes.lists[listed.name][end - 1] = np.column_stack(fields)
    return probes


def _wandering(space: Space, examples: Array, count: int) -> Array:
    """Timelines in which the situation often lasts, so that timers run, states move and picks hold."""
    steps = [examples[space.random.integers(len(examples), size=count)]]
    restlessness = space.random.uniform(0, 1, (count, 1))
    while len(steps) < _WANDERING_STEPS:
        elsewhere = space.shaken(examples[space.random.integers(len(examples), size=count)], 0.3)
        steps.append(np.where(space.random.random((count, 1)) < restlessness, elsewhere, steps[-1]))
        steps[-1][:, DT] = space.sample(DT, count)
        is_set = space.random.random((count, 1)) < 0.4
        steps[-1][:, space.states] = np.where(is_set, space.rows(count)[:, space.states], math.nan)
    return np.stack(steps, axis=1)


def _lasting(space: Space, examples: Array, length: int, random_rows: int) -> Array:
    """Timelines in which nothing changes but time, which no search by one step at a time would find."""
    starts = space.random.permutation(examples)[: 1 + random_rows // length // 2]
    timelines = np.repeat(starts[:, None], length, axis=1)
    timelines[:, 1:, [*space.states, PAST]] = math.nan
    return timelines


def _at_periods(space: Space, examples: Array, random_rows: int) -> Array:
    """Timelines that step by just a `choose`'s period, several times, since a draw may pick the same arm."""
    literals = [each.period for each in space.brain.chooses if isinstance(each.period, ir.Literal)]
    periods = [float(each.value) for each in literals if each.value]
    timelines = _lasting(space, examples, _DRAWS_AT_A_PERIOD, random_rows)[: None if periods else 0]
    timelines[:, :, DT] = np.resize(periods, (len(timelines), 1))
    return timelines
