"""The search for thresholds: the neighbouring values of one number between which something changes.

A line is one situation in which one number varies. Wherever two neighbours among the values tried on it gave
different digests, more are tried between them, until none is left. Expressions are only ever evaluated, never
rearranged, so lets, rounding, timers and rankings need no algebra.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treegen import core, ir, reference
from treegen.arrays import Array
from treegen.batch.floats import LARGEST_FLOAT32, floats_at, places_of
from treegen.batch.memory import from_reference
from treegen.batch.plans import plan_of
from treegen.batch.watching import Sight, Watched, WatchedMachine, mixed
from treegen.core.caching import once_for_each_brain
from treegen.ir.numbers import INT_MAX, INT_MIN

_PIECES = 16  # into which a gap is cut

watched_of = once_for_each_brain(lambda brain: Watched(plan_of(brain)))


class Trials(NamedTuple):
    """Values on any number of lines: in order of their lines, and along each."""

    lines: Array
    values: Array
    follows: Array  # whether the gap between each and the one before it is still to be searched

    def narrowed(self, digests: Array, is_float: Array, origins: Array, most: int) -> tuple[Array, "Trials"]:
        """The position of the lower of each two that part at a threshold, and what to try next.

        `is_float` and `origins` go by line. On each, only the `most` gaps nearest its origin are pursued.
        """
        lines, values, follows = self
        gaps = np.flatnonzero(follows[1:] & (digests[1:] != digests[:-1]))
        floats = is_float[lines[gaps]]
        low, high = (np.where(floats, places_of(values[at]), values[at]) for at in (gaps, gaps + 1))
        origin = origins[lines[gaps]]
        distance = np.maximum(values[gaps] - origin, origin - values[gaps + 1])
        wide = np.flatnonzero(high - low > 1)
        wide = wide[np.lexsort((distance[wide], lines[gaps[wide]]))]
        on = lines[gaps[wide]]
        wide = np.sort(wide[np.arange(len(on)) - on.searchsorted(on) < most])
        places = np.floor(low[wide, None] + np.outer((high - low)[wide], np.linspace(0, 1, _PIECES + 1)))
        tried = np.where(floats[wide, None], floats_at(places.astype(np.int64)), places)
        gap, piece = np.nonzero(np.diff(places, prepend=np.nan) != 0)
        return gaps[high - low == 1], Trials(lines[gaps[wide]][gap], tried[gap, piece], piece > 0)


def first_trials(type: ir.Type, landmarks: list[float], others: list[float]) -> Array:
    """Sorted values to start a line with: the type's ends, 0, landmarks with their neighbours, others."""
    low, high = (-LARGEST_FLOAT32, LARGEST_FLOAT32) if type is ir.FLOAT else (INT_MIN, INT_MAX)
    marks, steps = np.array(landmarks, np.float64), np.array([[-1], [0], [1]])
    near = floats_at(places_of(marks) + steps) if type is ir.FLOAT else marks + steps
    values = np.clip([low, 0, high, *others, *near.ravel()], low, high)
    values = values[~np.isnan(values)]
    return np.unique((values.astype(np.float32) if type is ir.FLOAT else np.floor(values)) + np.float64(0))


def thresholds(
    brain: ir.Brain,
    values: reference.Values,
    memory: reference.Memory,
    dt: float,
    varied: Sequence[str | tuple[str, int, str]],
    most: int = 64,
) -> list[list[float]]:
    """For each number, the sorted values on both sides of each place where something that is tested changes.

    A number is an input, a param, a state, or a list's item's field. Of the places that are not constants in
    the rules, at least the `most` nearest to the present value are found.
    """
    watched, row = watched_of(brain), _columns(brain, values)
    slots = {slot.name: slot for slot in watched.plan.program.memory}
    states = {slot.owner: slot for slot in slots.values() if slot.role == "state"}
    # Memory goes by its slots here, whose names may be those of inputs.
    row |= {slots[name]: column for name, column in from_reference(brain, [memory]).items()}
    places, types = list[tuple[str | core.Slot, tuple[int, ...]]](), list[ir.Type]()
    for each in varied:
        if isinstance(each, str):
            places.append((states.get(each, each), ()))
            types.append(brain.values[each].type)
        else:
            places.append((f"{each[0]}.{each[2]}", (each[1],)))
            types.append(
                next(field.type for field in brain.record_of[each[0]].fields if field.name == each[2])
            )
    origins = np.nan_to_num([row[key][(0, *item)] for key, item in places])

    def digests(trials: Trials) -> Array:
        size = len(trials.values)
        rows, seen = (
            {key: np.repeat(column, size, axis=0) for key, column in row.items()},
            np.zeros(size, np.uint64),
        )
        for line, (key, item) in enumerate(places):
            rows[key][(trials.lines == line, *item)] = trials.values[trials.lines == line]

        def watch(sight: Sight) -> None:
            seen[sight.rows] = mixed(seen[sight.rows], sight.digest())

        columns = {key: column for key, column in rows.items() if isinstance(key, str)}
        WatchedMachine(
            watched, columns, size, {name: rows[slots[name]] for name in slots}, dt, watch
        ).decide()
        return seen

    found: list[set[float]] = [set() for _ in varied]
    with np.errstate(all="ignore"):
        steps = np.outer([-1, 1], 2.0 ** np.arange(-20, 64)).ravel()
        first = [
            first_trials(
                type, watched.landmarks.get(each if isinstance(each, str) else each[2], []), [x, *(x + steps)]
            )
            for each, type, x in zip(varied, types, origins, strict=True)
        ]
        lines = np.repeat(np.arange(len(first)), list(map(len, first))) if first else np.zeros(0, np.intp)
        trials = Trials(lines, np.concatenate([[], *first]), np.diff(lines, prepend=-1) == 0)
        is_float = np.array([type is ir.FLOAT for type in types])
        while len(trials.values):
            lower, following = trials.narrowed(digests(trials), is_float, origins, most)
            for at in lower.tolist():
                found[trials.lines[at]].update(trials.values[at : at + 2].tolist())
            trials = following
    return list(map(sorted, found))


def _columns(brain: ir.Brain, values: reference.Values) -> dict[str | core.Slot, Array]:
    """One row."""
    declared: tuple[ir.Input | ir.Param, ...] = (*brain.inputs, *brain.params)
    columns = {each.name: [values.get(each.name, brain.starting_value(each))] for each in declared}
    for name, record in brain.record_of.items():
        items = values.get(name, ())
        columns[name] = [len(items)]
        for field in record.fields:
            columns[f"{name}.{field.name}"] = [
                [each.get(field.name, brain.starting_value(field)) for each in items]
            ]
    return {name: np.array(column, np.float64) for name, column in columns.items()}
