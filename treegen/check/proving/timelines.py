"""Runs of decisions from a fresh NPC: playing many at once, and making one short and plain."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch import Decisions, Visitor
from treegen.batch.machine import Machine
from treegen.check.proving.solver import Deadline
from treegen.check.proving.world import DT, Domain, Place, Side, World
from treegen.ir.numbers import float32_text, to_float32

# In statements visited, or as many thousand values copied. With a clock, examples would vary by machine.
_WORK_FOR_SHRINKING = 100_000
_MOST_VALUES_TRIED = 2**22  # in one round
_FOR_INFINITY = (1e3, 1e9, to_float32(3e38))


class Made(NamedTuple):
    """What one brain saw and decided."""

    decisions: Decisions
    slots: Mapping[core.Slot, Array]  # a single value may stand for a whole column


Judge = Callable[[list[Made]], Array]  # which NPCs show what is looked for, given each brain's decisions


class Timeline(NamedTuple):
    values: Array  # by decision, then as in `World.domains`
    seed: int


def decide(
    side: Side, given: Mapping[Place, Array], size: int, memory: dict[str, Array], visit: Visitor | None
) -> Made:
    """Makes one decision for each row, and updates the memory."""
    columns, program = {}, side.program
    for place, values in given.items():
        declared = side.declared(place)
        numbers = side.numbers(declared.type, values) if declared else values
        if place.item >= 0:
            if not place.item:
                columns[f"{place.name}.{place.field}"] = np.empty(
                    (size, int(side.world.domains[Place(place.name)].bounds.high))
                )
            columns[f"{place.name}.{place.field}"][:, place.item] = numbers
        elif isinstance(declared, ir.State):
            memory[side.states[place.name].name] = numbers
        else:
            columns[place.name] = numbers
    machine = Machine(side.plan, columns, size, memory, given.get(DT, 0.0), visit)
    rules, slots = machine.decide(), machine.slots
    memory |= {slot.name: np.full(size, slots[slot], np.float64) for slot in program.memory}
    arguments = {name: slots[slot] for name, slot in program.results.items()}
    return Made(
        Decisions(side.brain, rules, arguments, slots[program.action] if side.brain.keeps else None), slots
    )


def fresh_memory(side: Side, seeds: Array) -> dict[str, Array]:
    return {
        slot.name: np.full(
            len(seeds), seeds if slot.role == "seed" else side.plan.number(slot.initial), float
        )
        for slot in side.program.memory
    }


def play(world: World, values: Array, seeds: Array, visit: Visitor | None = None) -> Iterator[list[Made]]:
    """`values` goes by NPC, then as in a timeline."""
    memories = [(side, fresh_memory(side, seeds)) for side in world.sides]
    for step in values.transpose(1, 2, 0):
        given = dict(zip(world.domains, step, strict=True))
        yield [decide(side, given, len(values), memory, visit) for side, memory in memories]


def first_found(
    world: World,
    values: Array,
    seeds: Array,
    judge: Judge,
    visit: Visitor | None = None,
    deadline: Deadline | None = None,
) -> Timeline | None:
    for step, made in enumerate(play(world, values, seeds, visit), 1):
        if (found := judge(made)).any():
            return Timeline(values[found.argmax(), :step], int(seeds[found.argmax()]))
        if deadline and not deadline.left:
            break
    return None


def shrunk(world: World, timeline: Timeline, judge: Judge) -> Timeline:
    """A timeline that still ends in what the judge looks for, with few steps and round numbers."""
    work = 0

    def count(*_: object) -> None:
        nonlocal work
        work += 1

    shorter = (_fewer_steps, _fewer_items)
    for edits in (*shorter, _usual_values, _steady_values, *shorter, _round_values):
        while work < _WORK_FOR_SHRINKING:
            most = _MOST_VALUES_TRIED // (timeline.values.size + 1) + 1
            if not (tried := list(islice(edits(timeline.values, world), most))):
                break
            # Seed 0 comes first, since it is that of a test block.
            seeds = np.repeat(sorted({0, timeline.seed}), len(tried))
            better = first_found(world, np.array(tried * (len(seeds) // len(tried))), seeds, judge, count)
            work += len(seeds) * timeline.values.size // 1000
            if better is None:
                break
            timeline = better
    return timeline


def _fewer_steps(values: Array, world: World) -> Iterator[Array]:
    """Each leaves out a run of steps, and is padded to one step less than before."""
    for count in (len(values) >> halvings for halvings in range(1, len(values).bit_length())):
        for step in range(0, len(values) - count, count):
            order = [*range(step), *range(step + count, len(values)), *[-1] * (count - 1)]
            yield values[order]
            longer_wait = values[order]
            longer_wait[step, -1] = to_float32(sum(values[step : step + count + 1, -1]))  # DT is the last
            yield longer_wait


def _fewer_items(values: Array, world: World) -> Iterator[Array]:
    places = list(world.domains)
    for length, (listed, domain) in enumerate(world.domains.items()):
        if domain.type is not core.LIST:
            continue
        fields = [at for at, place in enumerate(places) if place.name == listed.name and place.item >= 0]
        cells = np.array(sorted(fields, key=lambda at: (places[at].field, places[at].item)), np.intp)
        cells = cells.reshape(-1, int(domain.bounds.high))  # by field, then by item
        longest = int(values[:, length].max())
        for count in (longest >> halvings for halvings in range(longest.bit_length())):
            for first in range(0, longest, count):
                edited = values.copy()
                edited[:, length] -= np.clip(values[:, length] - first, 0, count)
                edited[:, cells[:, first:]] = np.roll(values[:, cells[:, first:]], -count, axis=-1)
                yield edited


def _matters(values: Array, world: World) -> Array:
    """Which columns are not past the end of their list in every step."""
    longest = dict(zip(world.domains, values.max(axis=0), strict=True))
    return np.array(
        [place.item < 0 or place.item < longest[Place(place.name)] for place in world.domains], bool
    )


def _usual_values(values: Array, world: World) -> Iterator[Array]:
    domains = list(world.domains.values())
    usual = np.array([domain.usual for domain in domains])
    unusual = np.flatnonzero(~_same(values, usual).all(axis=0) & _matters(values, world))
    # Settings come first, so that an example at the defaults is preferred. Many at once saves rounds.
    unusual = np.array(sorted(unusual, key=lambda column: not domains[column].is_setting), np.intp)
    sizes = [len(unusual) >> halvings for halvings in range(len(unusual).bit_length())]
    groups = [group for size in sizes for group in (unusual[:size], unusual[-size:])]
    for columns in (*groups, *unusual[:, None]):
        edited = values.copy()
        edited[:, columns] = usual[columns]
        yield edited


def _steady_values(values: Array, world: World) -> Iterator[Array]:
    changes = ~_same(values[1:], values[:-1]) & _matters(values, world)
    for column in np.flatnonzero(changes.any(axis=0)):
        for steady in values[[-1, 0], column]:
            edited = values.copy()
            edited[:, column] = steady
            yield edited
    for step, column in zip(*np.nonzero(changes), strict=True):
        edited = values.copy()
        edited[step + 1, column] = values[step, column]
        yield edited


def _round_values(values: Array, world: World) -> Iterator[Array]:
    if world.has_memory and values[0, -1]:  # time before the first decision seldom matters
        edited = values.copy()
        edited[0, -1] = 0
        yield edited
    for large in _FOR_INFINITY if np.isinf(values).any() else ():
        yield np.where(np.isinf(values), np.copysign(large, values), values)
    for column, (domain, matters) in enumerate(
        zip(world.domains.values(), _matters(values, world), strict=True)
    ):
        known = values[~np.isnan(values[:, column]), column]
        for value in np.unique(known).tolist() if matters and domain.type in ir.NUMERIC else ():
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
