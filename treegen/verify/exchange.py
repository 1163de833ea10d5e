"""The files that a harness reads and writes: little-endian doubles, so that no number passes through text.

The probes start with their count. Each is then, in order:

- a seed for a new NPC, or -1 to go on with the last one;
- `dt`;
- 1 where the params are the defaults, which the harness then leaves out, and otherwise 0;
- each input but the lists, each param, and each state, which the harness sets unless it is NaN;
- for each list, its count and then each field of each item.

A result is its rule, its action's number, its label, each of `Brain.results`, and each state. The label is a
position among the texts that follow the results, each as a length and its UTF-8 bytes. Where a decision
threw, the rule is THREW and the text is the exception. The last number is the bytes that deciding allocated.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.verify.probes import Probes

RULE, ACTION, LABEL, FIRST_ARGUMENT = range(4)
THREW = -1


class Results(NamedTuple):
    rows: Array
    texts: list[str]
    allocated: int = 0

    def differences(self, expected: "Results") -> Array:
        """The positions of the rows that differ. Any NaN equals any other, and 0 is not -0."""
        position = {text: at for at, text in enumerate(expected.texts)}
        renumbered = np.array([position.get(text, -1) for text in self.texts])
        rows = self.rows.copy()
        rows[:, LABEL] = renumbered[rows[:, LABEL].astype(np.intp)]
        same = (rows.view(np.uint64) == expected.rows.view(np.uint64)) | (
            np.isnan(rows) & np.isnan(expected.rows)
        )
        return np.flatnonzero(~same.all(axis=1))


def expected_results(probes: Probes) -> Results:
    brain = probes.brain
    actions = {each.name: (each.number, at) for at, each in enumerate(brain.actions)} or {ir.RESULT: (0, 0)}
    fresh = {state.name: brain.starting_value(state) for state in brain.states}
    rows = np.empty((len(probes), FIRST_ARGUMENT + len(brain.results) + len(fresh)))
    for row, (made, memory) in enumerate(probes.decisions()):
        rows[row] = (
            made.rule,
            *actions[made.action],
            *made.arguments.values(),
            *(fresh | memory.states).values(),
        )
    return Results(_with_rounded_states(rows, brain), list(actions))


def write_probes(path: Path, probes: Probes) -> None:
    table = np.column_stack([probes.seeds, probes.dt, probes.has_default_params(), probes.values])
    numbers = [np.array([len(probes)])]
    for row, *lists in zip(table, *probes.lists.values(), strict=True):
        numbers += (row, *(part for items in lists for part in (np.array([len(items)]), items.ravel())))
    np.concatenate(numbers, dtype="<f8").tofile(path)


def read_results(path: Path, brain: ir.Brain, like: Results) -> Results:
    numbers = np.fromfile(path, "<f8")
    rows, rest = numbers[: like.rows.size].reshape(like.rows.shape), numbers[like.rows.size : -1]
    texts = []
    while len(rest):
        text, rest = rest[1 : int(rest[0]) + 1], rest[int(rest[0]) + 1 :]
        texts.append(text.astype(np.uint8).tobytes().decode("utf-8", "replace"))
    return Results(_with_rounded_states(rows, brain), texts, int(numbers[-1]))


def _with_rounded_states(rows: Array, brain: ir.Brain) -> Array:
    """A float state is compared as the rules see it, since a target may round it when set or when read."""
    floats = [at - len(brain.states) for at, state in enumerate(brain.states) if state.type is ir.FLOAT]
    with np.errstate(over="ignore"):
        rows[:, floats] = rows[:, floats].astype(np.float32)
    return rows
