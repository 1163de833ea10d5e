"""The files that a harness reads and writes: little-endian doubles, so that no number passes through text.

A probe is its seed, its `dt`, a flag, and then the inputs and params. The flag is 1 where the params are the
defaults, which the harness then leaves out.

A result is its rule, its action's number, its label, and then the arguments or the value. The label is a
position among the texts that follow the results, each as a length and its UTF-16 units. Where a decision
threw, the rule is THREW and the text is the exception. The last number is the bytes that deciding allocated.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.batch import Decisions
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


def expected_results(decisions: Decisions) -> Results:
    actions = decisions.brain.actions
    numbers = np.array([action.number for action in actions] or [0], np.float64)
    columns = [decisions.rule, numbers[decisions.action], decisions.action, *decisions.arguments.values()]
    return Results(np.column_stack(columns), [action.name for action in actions] or [""])


def write_probes(path: Path, probes: Probes) -> None:
    np.column_stack([probes.seeds, probes.dt, probes.has_default_params(), probes.values]).astype(
        "<f8"
    ).tofile(path)


def read_results(path: Path, like: Results) -> Results:
    numbers = np.fromfile(path, "<f8")
    rows, rest = numbers[: like.rows.size].reshape(like.rows.shape), numbers[like.rows.size : -1]
    texts = []
    while len(rest):
        units, rest = rest[1 : int(rest[0]) + 1], rest[int(rest[0]) + 1 :]
        texts.append(units.astype("<u2").tobytes().decode("utf-16-le", "replace"))
    return Results(rows, texts, int(numbers[-1]))
