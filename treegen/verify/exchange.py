"""The files that a harness reads and writes: little-endian doubles, so that no number passes through text.

The probes start with their count. Each is then, in order:

- a seed for a new NPC, or -1 to go on with the last one;
- `dt`;
- 1 where the params are the defaults, which the harness then leaves out, and otherwise 0;
- each input but the lists, each param, and each of `slots_set`, which the harness sets unless it is NaN;
- for each list, its count and then each field of each item.

A result is its rule, its action's number, each of `Brain.results`, and each state. After the results come the
bytes that deciding allocated, and then each result's label in UTF-8, ended by the byte 255. Where a decision
threw, the rule is THREW and the label is the exception.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.memory import from_reference
from treegen.verify.probes import Probes

RULE, ACTION, FIRST_ARGUMENT = range(3)
THREW = -1


class Results(NamedTuple):
    rows: Array
    labels: Array
    allocated: int = 0

    def differences(self, expected: "Results") -> Array:
        """The positions of the rows that differ. Any NaN equals any other, and 0 is not -0."""
        ours, theirs = self.rows, expected.rows
        same = (ours.view(np.uint64) == theirs.view(np.uint64)) | (np.isnan(ours) & np.isnan(theirs))
        return np.flatnonzero(~same.all(axis=1) | (self.labels != expected.labels))


def expected_results(probes: Probes) -> Results:
    brain = probes.brain
    actions = brain.numbers[ir.ACTION] or {ir.RESULT: 0}
    fresh = {state.name: brain.starting_value(state) for state in brain.states}
    rows = np.empty((len(probes), FIRST_ARGUMENT + len(brain.results) + len(fresh)))
    labels = np.empty(len(probes), object)
    for row, (made, memory) in enumerate(probes.decisions()):
        rows[row] = (
            made.rule,
            actions[made.action],
            *made.arguments.values(),
            *(fresh | memory.states).values(),
        )
        labels[row] = made.action
    return Results(_with_rounded_states(rows, brain), labels)


def slots_set(program: core.Program, probes: Probes) -> list[core.MemorySlot]:
    """The states and, where some NPCs start from a recorded memory, its other slots."""
    others = [slot for slot in program.memory if slot.role not in ("state", "seed") and probes.memories]
    return [slot for slot in program.memory if slot.role == "state"] + others


def write_probes(path: Path, probes: Probes, slots: list[core.MemorySlot]) -> None:
    recorded = from_reference(probes.brain, list(probes.memories.values()))
    others = np.full((len(slots) - len(probes.brain.states), len(probes)), np.nan)
    for column, slot in zip(others, slots[len(probes.brain.states) :], strict=True):
        column[list(probes.memories)] = recorded[slot.name]
    table = np.column_stack([probes.seeds, probes.dt, probes.has_default_params(), probes.values, others.T])
    numbers = [np.array([len(probes)])]
    for row, *lists in zip(table, *probes.lists.values(), strict=True):
        numbers += (row, *(part for items in lists for part in (np.array([len(items)]), items.ravel())))
    np.concatenate(numbers, dtype="<f8").tofile(path)


def read_results(path: Path, brain: ir.Brain, like: Results) -> Results:
    written = path.read_bytes()
    numbers = np.frombuffer(written, "<f8", like.rows.size + 1).copy()
    labels = [each.decode("utf-8", "replace") for each in written[numbers.nbytes :].split(b"\xff")[:-1]]
    rows = _with_rounded_states(numbers[:-1].reshape(like.rows.shape), brain)
    return Results(rows, np.array(labels, object), int(numbers[-1]))


def _with_rounded_states(rows: Array, brain: ir.Brain) -> Array:
    """A float state is compared as the rules see it, since a target may round it when set or when read."""
    floats = [at - len(brain.states) for at, state in enumerate(brain.states) if state.type is ir.FLOAT]
    with np.errstate(over="ignore"):
        rows[:, floats] = rows[:, floats].astype(np.float32)
    return rows
