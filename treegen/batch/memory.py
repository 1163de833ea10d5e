"""The memory of many NPCs, and the other forms that one NPC's memory takes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from treegen import core, ir, reference
from treegen.arrays import Array
from treegen.batch.plans import plan_of
from treegen.core.memory import MemorySlots

Memory = dict[str, Array]  # a column of 64-bit floats for each of the core's memory slots, by its name
Saved = Mapping[str, Any]  # as core/memory.py describes it


def fresh_memory(brain: ir.Brain, seeds: ArrayLike) -> Memory:
    """One NPC for each seed."""
    plan, seeds = plan_of(brain), np.asarray(seeds, np.float64) % 2**32
    return {
        slot.name: seeds if slot.role == "seed" else np.full(len(seeds), plan.number(slot.initial), float)
        for slot in plan.program.memory
    }


def from_saved(brain: ir.Brain, memories: Sequence[Saved]) -> Memory:
    """Memories that code generated from this very brain has saved."""
    program = plan_of(brain).program
    columns = {}
    for slot in program.memory:
        values = [saved[slot.name] for saved in memories]
        numbers = program.enums.get(slot.type)
        columns[slot.name] = np.array(values if numbers is None else list(map(numbers.get, values)), float)
    return columns


def from_reference(brain: ir.Brain, memories: Sequence[reference.Memory]) -> Memory:
    columns = fresh_memory(brain, [memory.seed for memory in memories])
    slots = MemorySlots(brain, brain.reads)
    for row, memory in enumerate(memories if columns else ()):
        for slot, number in _numbers(brain, slots, memory):
            if slot is not None:
                columns[slot.name][row] = number
    return columns


def _numbers(
    brain: ir.Brain, slots: MemorySlots, memory: reference.Memory
) -> Iterator[tuple[core.Slot | None, float]]:
    if memory.current is not None:
        yield slots.last, 1 if brain.returns_float else brain.action_named[memory.current].number
    yield from ((slots.elapsed, memory.elapsed), (slots.streak, memory.streak))
    yield from ((slots.arguments[name], value) for name, value in memory.arguments.items())
    yield from ((slots.since.get(timer), age) for timer, age in memory.since.items())
    yield from ((slots.states[name], value) for name, value in memory.states.items())
    for id, (part, age) in memory.held.items():
        if id in slots.parts:
            yield slots.parts[id], list(slots.enums[slots.parts[id].type].values())[part]
            yield slots.ages.get(id), age


def to_reference(brain: ir.Brain, columns: Memory, row: int) -> reference.Memory:
    if not columns:
        return reference.Memory()
    slots = MemorySlots(brain, brain.reads)

    def number(slot: core.Slot | None) -> float:
        return float(columns[slot.name][row]) if slot else 0.0

    actions = {1: ir.RESULT} if brain.returns_float else {each.number: each.name for each in brain.actions}
    return reference.Memory(
        seed=int(number(slots.seed)),
        current=next((name for each, name in actions.items() if each == number(slots.last)), None),
        arguments={name: number(slot) for name, slot in slots.arguments.items()},
        elapsed=number(slots.elapsed),
        streak=int(number(slots.streak)),
        since={timer: number(slot) for timer, slot in slots.since.items() if not math.isnan(number(slot))},
        held={
            id: reference.Held(part, number(slots.ages.get(id)))
            for id, slot in slots.parts.items()
            for part, each in enumerate(slots.enums[slot.type].values())
            if each == number(slot)
        },
        states={name: number(slot) for name, slot in slots.states.items()},
    )
