"""How much each row counts, and which rows belong together."""

import numpy as np

from treegen.arrays import Array
from treegen.diagnostics import Span, error
from treegen.tables.table import DT_COLUMN, RUN_COLUMN, Column, Table, find_column


def row_weights(table: Table, name: str | None) -> Array | None:
    if name is None:
        return None
    column = (
        Column(name, "float", table.dt) if name == DT_COLUMN and table.dt is not None else table.column(name)
    )
    if column.kind == "category":
        raise error(f"weights must be numbers, and column '{column.name}' holds text", Span(table.name))
    weights = column.values.astype(np.float64)
    if not (usable := np.isfinite(weights) & (weights >= 0)).all():
        message = f"the weight in column '{column.name}' must be a number of 0 or more"
        raise error(message, table.place(int(usable.argmin())))
    if not weights.any():
        raise error(f"every weight in column '{column.name}' is 0", Span(table.name))
    return weights


def balanced(classes: Array, weights: Array | None) -> Array:
    """Weights under which every class weighs the same, and all rows together as much as before."""
    totals = np.bincount(classes, weights)
    factors: Array = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    return factors[classes] * (1.0 if weights is None else weights)


def row_groups(table: Table, name: str | None) -> tuple[str | None, Array | None]:
    """The column whose groups are held out whole, and each row's group. By default, a log's runs."""
    if name is None or (table.runs is not None and find_column(name, [RUN_COLUMN])):
        several = table.runs is not None and table.runs.min() < table.runs.max()
        return (RUN_COLUMN, table.runs) if several or name else (None, None)
    column = table.column(name)
    if (gaps := column.unknown).any():
        raise error(f"this row has no '{column.name}', and so no group", table.place(int(gaps.argmax())))
    return column.name, np.unique(column.values, return_inverse=True)[1]
