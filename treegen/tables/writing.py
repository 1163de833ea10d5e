"""Writes decisions as CSV that is safe to open in a spreadsheet."""

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Decisions
from treegen.ir.labels import csv_cell
from treegen.tables.frames import pl  # type: ignore[attr-defined]


def decisions_csv(decisions: Decisions) -> str:
    brain = decisions.brain
    if brain.returns_float:
        columns = {"value": _cells(decisions.arguments[ir.RESULT], ir.FLOAT, brain)}
    else:
        actions = pl.Series(map(csv_cell, brain.action_named), dtype=pl.String)
        columns = {_apart("action", brain): actions.gather(decisions.action)}
        for name, type in brain.arguments.items():
            columns[csv_cell(name)] = _cells(decisions.arguments[name], type, brain)
    columns[_apart("rule", brain)] = pl.Series(decisions.rule)
    return pl.DataFrame(columns).write_csv(quote_style="never")


def _apart(name: str, brain: ir.Brain) -> str:
    return _apart(name + "_", brain) if name in brain.arguments else name


def _cells(values: Array, type: ir.Type, brain: ir.Brain) -> pl.Series:
    cells = pl.Series(values, nan_to_null=True)
    if not isinstance(type, ir.EnumType):
        return cells.cast({ir.FLOAT: pl.Float32, ir.INT: pl.Int64, ir.BOOL: pl.Boolean}[type])
    names = {number: csv_cell(name) for name, number in brain.numbers[type].items()}
    return cells.cast(pl.Int64).replace_strict(names, return_dtype=pl.String)
