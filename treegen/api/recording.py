"""What a recording holds beside its inputs: memories, params and the decisions that were made.

docs/show.md gives the format.
"""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, error
from treegen.ir.notation import name_text, type_text
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.tables import ReadOptions, Table, bind, match_actions, read_table
from treegen.tables.table import find_column
from treegen.tables.texts import quoted
from treegen.targets.recording import MEMORY_COLUMN, PARAMS_COLUMN, Headers

_ODD_NUMBERS = {None: math.nan, "inf": math.inf, "-inf": -math.inf, "-0": -0.0}


class Results(NamedTuple):
    """The recorded decisions. NaN is a cell that was left empty."""

    labels: tuple[str, ...]  # the brain's actions, then recorded labels that it lacks
    values: Array  # positions in `labels`, or the numbers that the brain returned
    arguments: dict[str, Array]


def read_recording(source: Any, options: ReadOptions, brain: ir.Brain, target: str | None = None) -> Table:
    """A table with the columns that the brain reads, and those of its recorded decisions."""
    result = target or Headers(brain).result
    arguments = [header for _, header in _argument_headers(brain, result)]
    also = [target] if target else []
    return read_table(source, options, brain=brain, also=also, labels=[result, *arguments])


def bind_recording(table: Table, brain: ir.Brain) -> tuple[dict[str, Array], list[Diagnostic]]:
    """As `bind`, with a column for each param that `_params` changes."""
    columns, notices = bind(table, brain)
    if not (changes := param_changes(table, brain)):
        return columns, notices
    # For each row, the position among `changes` of its run's latest, or -1.
    runs = np.zeros(table.size, np.intp) if table.runs is None else table.runs
    by_run = np.argsort(runs, kind="stable")
    own = np.full(table.size, -1)
    own[list(changes)] = np.arange(len(changes))
    is_mark = (own[by_run] >= 0) | (np.diff(runs[by_run], prepend=-1) != 0)
    latest = np.empty_like(own)
    latest[by_run] = own[by_run][np.maximum.accumulate(np.where(is_mark, np.arange(table.size), 0))]
    for param in brain.params:
        if param.name not in columns and any(param.name in each for each in changes.values()):
            default = brain.starting_value(param)
            columns[param.name] = np.array(
                [*(c.get(param.name, default) for c in changes.values()), default]
            )[latest]
    return columns, notices


def recorded_memories(table: Table) -> dict[int, dict[str, Any]]:
    """The saved memory of each row that has one."""
    memories = {}
    for row, saved in _objects(table, MEMORY_COLUMN):
        # Every memory has these two, and a cell that was written by hand may leave them out.
        memories[row] = {"seed": 0.0, "elapsed": 0.0} | saved
        if not (isinstance(seed := memories[row]["seed"], float) and seed.is_integer() and 0 <= seed < 2**32):
            message = f"the seed in column {MEMORY_COLUMN} must be a whole number from 0 to {2**32 - 1}"
            raise error(message, table.place(row))
    return memories


def param_changes(table: Table, brain: ir.Brain) -> dict[int, dict[str, float]]:
    """For each row that gives its run's params, those that the rules still have."""
    changes: dict[int, dict[str, float]] = {}
    for row, saved in _objects(table, PARAMS_COLUMN):
        changes[row] = {}
        for param in (each for each in brain.params if each.name in saved):
            if (number := _number(brain, param.type, saved[param.name])) is None:
                message = (
                    f"param {name_text(param.name)} is declared as {type_text(param.type)}, "
                    f"but was recorded as {json.dumps(saved[param.name], ensure_ascii=False)}"
                )
                raise error(message, table.place(row), f"change it in the column {PARAMS_COLUMN}")
            changes[row][param.name] = number
    return changes


def recorded_results(table: Table, brain: ir.Brain, target: str | None = None) -> Results | None:
    """None where the table has no column of decisions."""
    if not (result := find_column(target or Headers(brain).result, table.columns)):
        return None
    if brain.returns_float:
        return Results((), _typed(table, brain, {result: ir.FLOAT})[result], {})
    positions, labels = match_actions(table.columns[result], brain)
    headers = {
        name: found
        for name, header in _argument_headers(brain, result)
        if (found := find_column(header, table.columns))
    }
    typed = _typed(table, brain, {header: brain.arguments[name] for name, header in headers.items()})
    arguments = {name: typed[header] for name, header in headers.items()}
    return Results(labels, np.where(positions < 0, np.nan, positions), arguments)


def _argument_headers(brain: ir.Brain, result: str) -> list[tuple[str, str]]:
    """Each argument with the headers that it may have. The last that a table has is taken."""
    bare = [
        (name, name) for name in brain.arguments if not find_column(name, [*brain.values, *brain.record_of])
    ]
    return [*bare, *((name, f"{result}.{name}") for name in brain.arguments)]


def _typed(table: Table, brain: ir.Brain, types: dict[str, ir.Type]) -> dict[str, Array]:
    """Binding serves only what rules read, so these rules read just some columns."""
    inputs = tuple(ir.Input(name, type, optional=True) for name, type in types.items())
    body = tuple(ir.If((ir.Branch(ir.IsUnknown(ir.Ref(each.name, each.type)), ()),)) for each in inputs)
    return bind(table, ir.Brain(brain.name, (ir.Tree(ir.DECIDE, body),), brain.enums, inputs))[0]


def _objects(table: Table, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    if not (header := find_column(name, table.extras)):
        return
    cells = table.extras[header].texts()
    parsed: dict[int, dict[str, Any]] = {}
    for row in np.flatnonzero(cells.codes >= 0).tolist():
        code = int(cells.codes[row])
        if not (text := cells.texts[code].strip()):
            continue
        if code not in parsed:
            try:
                parsed[code] = _flat_object(text)
            except (ValueError, RecursionError):
                message = f"column {name} must hold a flat JSON object, and has {quoted(text)}"
                raise error(message, table.place(row), "leave the cell empty to carry on") from None
        yield row, parsed[code]


def _flat_object(text: str) -> dict[str, Any]:
    def number(written: str) -> float | str | None:
        value = float(written)
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)

    saved = json.loads(text, parse_float=number, parse_int=number, parse_constant=number)
    if not isinstance(saved, dict) or any(isinstance(each, dict | list) for each in saved.values()):
        raise ValueError(text)
    return saved


def _number(brain: ir.Brain, type: ir.Type, saved: Any) -> float | None:
    if isinstance(saved, str) and type in brain.numbers:
        return brain.numbers[type].get(saved)
    number = saved if isinstance(saved, bool | float) else _ODD_NUMBERS.get(saved)
    if number is None or isinstance(saved, bool) != (type is ir.BOOL):
        return None
    if type is ir.FLOAT:
        return to_float32(number)
    return (
        float(number) if saved is None or (INT_MIN <= number <= INT_MAX and number == int(number)) else None
    )
