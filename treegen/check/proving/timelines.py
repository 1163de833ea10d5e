"""Runs of decisions from a fresh NPC: playing them in the interpreter, and making one short and plain."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Decisions, Frame, Memory, Visitor, decide
from treegen.check.proving.world import DT, Domain, World
from treegen.ir.numbers import float32_text, to_float32

# In statements visited, or as many thousand values copied. With a clock, examples would vary by machine.
_WORK_FOR_SHRINKING = 100_000
_FOR_INFINITY = (1e3, 1e9, to_float32(3e38))


class Made(NamedTuple):
    """What one brain saw and decided."""

    frame: Frame
    decisions: Decisions


Judge = Callable[[list[Made]], Array]  # which NPCs show what is looked for, given each brain's decisions


class Timeline(NamedTuple):
    values: Array  # by decision, then by name in `World.domains`
    seed: int


def play(world: World, values: Array, seeds: Array, visit: Visitor | None = None) -> Iterator[list[Made]]:
    """`values` goes by NPC, then as in a timeline."""
    size = len(values)
    memories = [Memory.fresh(brain, seeds) for brain in world.brains]
    for step in values.transpose(1, 2, 0):
        rows = dict(zip(world.domains, step, strict=True))
        made = []
        for brain, memory in zip(world.brains, memories, strict=True):
            columns = world.columns(brain, rows)
            memory.pass_time(rows.get(DT, 0.0))
            frame = Frame(brain, columns, size, memory.take(np.arange(size)))
            made.append(Made(frame, decide(brain, columns, size, memory, visit=visit)))
        yield made


def first_found(
    world: World, values: Array, seeds: Array, judge: Judge, visit: Visitor | None = None
) -> Timeline | None:
    for step, made in enumerate(play(world, values, seeds, visit), 1):
        if (found := judge(made)).any():
            return Timeline(values[found.argmax(), :step], int(seeds[found.argmax()]))
    return None


def shrunk(world: World, timeline: Timeline, judge: Judge) -> Timeline:
    """A timeline that still ends in what the judge looks for, with few steps and round numbers."""
    work = 0

    def count(*_: object) -> None:
        nonlocal work
        work += 1

    domains = list(world.domains.values())
    for edits in (_fewer_steps, _usual_values, _steady_values, _fewer_steps, _round_values):
        while work < _WORK_FOR_SHRINKING and (tried := list(edits(timeline.values, domains))):
            # Seed 0 comes first, since it is that of a test block.
            seeds = np.repeat(sorted({0, timeline.seed}), len(tried))
            better = first_found(world, np.array(tried * (len(seeds) // len(tried))), seeds, judge, count)
            work += len(seeds) * timeline.values.size // 1000
            if better is None:
                break
            timeline = better
    return timeline


def _fewer_steps(values: Array, domains: list[Domain]) -> Iterator[Array]:
    for step in range(len(values) - 1):
        shorter = np.delete(values, step, axis=0)
        yield shorter
        longer_wait = shorter.copy()
        longer_wait[step, -1] = to_float32(shorter[step, -1] + values[step, -1])  # DT is the last
        yield longer_wait


def _usual_values(values: Array, domains: list[Domain]) -> Iterator[Array]:
    usual = np.array([domain.usual for domain in domains])
    unusual = np.flatnonzero(~_same(values, usual).all(axis=0))
    # Params come first, so that an example at the defaults is preferred. Many at once saves rounds.
    unusual = np.array(sorted(unusual, key=lambda column: not domains[column].is_param), np.intp)
    sizes = [len(unusual) >> halvings for halvings in range(len(unusual).bit_length())]
    groups = [group for size in sizes for group in (unusual[:size], unusual[-size:])]
    for columns in (*groups, *unusual[:, None]):
        edited = values.copy()
        edited[:, columns] = usual[columns]
        yield edited


def _steady_values(values: Array, domains: list[Domain]) -> Iterator[Array]:
    for column in np.flatnonzero(~_same(values, values[-1]).all(axis=0)):
        edited = values.copy()
        edited[:, column] = values[-1, column]
        yield edited
    for step, column in zip(*np.nonzero(~_same(values[1:], values[:-1])), strict=True):
        edited = values.copy()
        edited[step + 1, column] = values[step, column]
        yield edited


def _round_values(values: Array, domains: list[Domain]) -> Iterator[Array]:
    for large in _FOR_INFINITY if np.isinf(values).any() else ():
        yield np.where(np.isinf(values), np.copysign(large, values), values)
    for column, domain in enumerate(domains):
        known = values[~np.isnan(values[:, column]), column]
        for value in np.unique(known).tolist() if domain.type in ir.NUMERIC else ():
            for simpler in _simpler_numbers(value, domain):
                edited = values.copy()
                edited[values[:, column] == value, column] = simpler
                yield edited


def _simpler_numbers(value: float, domain: Domain) -> list[float]:
    numbers = {0.0, *(sign * 10.0**power for sign in (1, -1) for power in (0, 1, 2, 3, 6, 9))}
    if math.isfinite(value):
        scales = [10.0**power for power in range(-4 if domain.type is ir.FLOAT else 0, 4)]
        numbers |= {
            to_float32(way(value / scale) * scale) for scale in scales for way in (math.floor, math.ceil)
        }
    lawful = (number for number in numbers if domain.bounds.has(number) and value != domain.usual)
    return sorted((number for number in lawful if _clutter(number) < _clutter(value)), key=_clutter)


def _clutter(number: float) -> tuple[int, float]:
    return len(float32_text(to_float32(number))) if math.isfinite(number) else 99, abs(number)


def _same(first: Array, second: Array) -> Array:
    same: Array = (first == second) | (np.isnan(first) & np.isnan(second))
    return same
