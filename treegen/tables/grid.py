"""A grid of cells, from text, JSON or a worksheet, and the layout that its top shows."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from treegen.arrays import Array
from treegen.tables import header
from treegen.tables.cells import Source
from treegen.tables.header import Row, Rows, extent
from treegen.tables.names import tidied
from treegen.tables.numbers import DecimalMark, decimal_mark

FILLED = r"\S"


class Grid(NamedTuple):
    """Rows of cells, blank ones too."""

    frame: pl.DataFrame
    lines: Array
    widths: Array = np.empty(0)  # how many cells each line of text was written with
    separator: str = ""
    ends_in_mid_line: bool = False
    number_cells: Collection[int] = ()  # the columns in which numbers are stored as numbers
    names: Sequence[str] = ()  # where the format gives them
    texts: Callable[[], pl.DataFrame] | None = None  # where `frame` holds numbers: every cell as text


class Layout(NamedTuple):
    """What the top of a grid shows."""

    names: Sequence[str]
    headers: Rows  # the names as they were written, and any further header rows
    start: int  # the first line of data
    first_rows: Rows
    decimal: DecimalMark


def find_layout(grid: Grid, source: Source) -> Layout:
    options = source.options
    searched = header.SEARCHED_ROWS + max(options.header_row or 0, options.data_row or 0)
    filled = np.flatnonzero(having(FILLED, grid.frame, grid.lines > 0))[:searched]
    top = [Row(0, tidied_row(grid.names))] if grid.names else []
    top += map(Row, grid.lines[filled].tolist(), map(tidied_row, grid.frame[filled].rows()))
    if not top:
        raise source.error("this table is empty")
    headers, start = header.find_header(top, source)
    line, names = headers[0]
    if grid.separator:
        names = names[: max(grid.widths[grid.lines == line].sum(), extent(names))]
    rows = [row.cells for row in top if row.line >= start]
    typed_in = (cells for at, cells in enumerate(zip(*rows, strict=True)) if at not in grid.number_cells)
    decimal = source.decimal if options.decimal else decimal_mark(typed_in, grid.separator)
    return Layout(names, [row.cells for row in headers], start, rows, decimal)


def tidied_row(cells: Iterable[object]) -> list[str]:
    return ["" if cell is None else tidied(str(cell)) for cell in cells]


def is_text(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Enum)


def having(pattern: str, columns: Iterable[pl.Series], among: Array) -> Array:
    """Those rows in which some cell matches, with 0 for any parsed value. Each column is asked of fewer."""
    left = among.copy()
    for column in sorted(columns, key=is_text):
        if not left.any():
            break
        if column.dtype == pl.String:
            left[left] = ~column.filter(left).str.contains(pattern).fill_null(False).to_numpy()
        elif isinstance(column.dtype, pl.Enum):
            if (found := column.dtype.categories.str.contains(pattern)).any():
                left &= ~found.gather(column.to_physical()).fill_null(False).to_numpy()
        elif re.search(pattern, "0"):
            left = left & column.is_null().to_numpy() if column.has_nulls() else np.zeros_like(left)
    return np.logical_xor(among, left)
