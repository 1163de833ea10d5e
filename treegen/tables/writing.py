"""Writes decisions as CSV that is safe to open in a spreadsheet."""

from collections.abc import Iterator

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Decisions
from treegen.ir import RESULT
from treegen.ir.labels import csv_cell

_ROWS_AT_A_TIME = 100_000


def decisions_csv(decisions: Decisions) -> Iterator[str]:
    """The header, and then many lines at a time."""
    brain = decisions.brain
    if brain.returns_float:
        names = ["value", "rule"]
        columns = [_cells(decisions.arguments[RESULT], ir.FLOAT, brain)]
    else:
        names = [_apart("action", brain), *brain.arguments, _apart("rule", brain)]
        columns = [np.array([csv_cell(name) for name in brain.action_named], object)[decisions.action]]
        columns += [_cells(decisions.arguments[name], type, brain) for name, type in brain.arguments.items()]
    columns.append(np.array([f"{rule}\n" for rule in range(len(brain.rules) + 1)], object)[decisions.rule])
    yield ",".join(map(csv_cell, names)) + "\n"
    for start in range(0, len(decisions.rule), _ROWS_AT_A_TIME):
        part = [column[start : start + _ROWS_AT_A_TIME].tolist() for column in columns]
        yield "".join(map(",".join, zip(*part, strict=True)))


def _apart(name: str, brain: ir.Brain) -> str:
    while name in brain.arguments:
        name += "_"
    return name


def _cells(values: Array, type: ir.Type, brain: ir.Brain) -> Array:
    # By their bits, so that -0.0 stays apart from 0.0.
    bits, codes = np.unique(values.view(np.int64), return_inverse=True)
    distinct = bits.view(np.float64)
    if type is ir.FLOAT:
        texts = ["" if text == "nan" else text for text in map(str, distinct.astype(np.float32))]
    elif type is ir.INT:
        texts = [str(int(number)) for number in distinct.tolist()]
    elif type is ir.BOOL:
        texts = ["true" if number else "false" for number in distinct]
    else:
        names = {number: name for name, number in brain.numbers[type].items()}
        texts = [csv_cell(names[int(number)]) for number in distinct]
    cells: Array = np.array(texts, object)[codes]
    return cells
