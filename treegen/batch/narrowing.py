"""The search for thresholds: the neighbouring values of one number between which something changes.

A line is one situation in which one number varies. Wherever two neighbours among the values tried on it gave
different digests, more are tried between them, until none is left. Expressions are only ever evaluated, never
rearranged, so lets, rounding, timers and rankings need no algebra.
"""

from typing import NamedTuple

import numpy as np

from treegen import ir, reference
from treegen.arrays import Array
from treegen.batch.floats import LARGEST_FLOAT32, floats_at, places_of
from treegen.batch.memory import from_reference
from treegen.batch.plans import once_for_each_brain, plan_of
from treegen.batch.watching import Sight, Watched, WatchedMachine, mixed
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
    varied: str | tuple[str, int, str],
    most: int = 64,
) -> list[float]:
    """The sorted values on both sides of each place where something that a decision tests changes.

    What varies is an input, a param, a state, or a list's item's field. The search goes on to its end for at
    least the `most` places nearest to the present value.
    """
    watched, columns = watched_of(brain), _columns(brain, values)
    slots = from_reference(brain, [memory])
    if isinstance(varied, tuple):
        declared = next(each for each in brain.record_of[varied[0]].fields if each.name == varied[2])
        holder, name, at, type = columns, f"{varied[0]}.{varied[2]}", (varied[1],), declared.type
    else:
        states = {slot.owner: slot.name for slot in watched.plan.program.memory if slot.role == "state"}
        holder, name = (slots, states[varied]) if varied in states else (columns, varied)
        at, type = (), brain.values[varied].type  # type: ignore[assignment]
    origin = np.nan_to_num(holder[name][(0, *at)])

    def digests(tried: Array) -> Array:
        found = np.zeros(len(tried), np.uint64)

        def watch(sight: Sight) -> None:
            found[sight.rows] = mixed(found[sight.rows], sight.digest())

        holder[name] = np.repeat(holder[name][:1], len(tried), axis=0)
        holder[name][(slice(None), *at)] = tried
        given, remembered = (
            {
                key: np.broadcast_to(each[: len(tried)], (len(tried), *each.shape[1:]))
                for key, each in of.items()
            }
            for of in (columns, slots)
        )
        WatchedMachine(watched, given, len(tried), remembered, dt, watch).decide()
        return found

    found: set[float] = set()
    with np.errstate(all="ignore"):
        steps = origin + np.outer([-1, 1], 2.0 ** np.arange(-20, 64)).ravel()
        first = first_trials(type, [], [origin, *steps])
        trials = Trials(np.zeros(len(first), np.intp), first, np.ones(len(first), np.bool_))
        while len(tried := trials.values):
            lower, trials = trials.narrowed(digests(tried), np.array([type is ir.FLOAT]), origin[None], most)
            found.update(tried[lower].tolist(), tried[lower + 1].tolist())
    return sorted(found)


def _columns(brain: ir.Brain, values: reference.Values) -> dict[str, Array]:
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
