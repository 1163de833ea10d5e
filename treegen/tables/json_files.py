"""JSON and JSON Lines as a grid. An export from a spreadsheet keeps its rows of types and totals."""

import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from treegen.diagnostics import Span, error, listing
from treegen.tables.arrays import cell_text, columns_of, read_arrays
from treegen.tables.cells import CUT_SHORT, Cells, Source
from treegen.tables.frames import POLARS_FAILURES, flattened
from treegen.tables.grid import Grid, find_layout
from treegen.tables.names import matched
from treegen.tables.rows import read_rows
from treegen.tables.texts import EARLY_ROWS

_VALUE_START = re.compile(r"[^\s,\0\ufeff]")
_LONG_JSON = 2**20


def read_json(data: bytes, source: Source) -> Cells:
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    data = data.removeprefix(BOM_UTF8)
    # Polars is quicker, but takes only strict JSON Lines, and gives a list's items the same fields.
    if len(data) > _LONG_JSON and re.match(rb"\{.*\}\n\{", data) and not re.search(rb"\[\s*\{", data):
        with suppress(*POLARS_FAILURES):
            columns = list(flattened(pl.read_ndjson(data, infer_schema_length=None)))
            lines = [line for line, text in enumerate(io.BytesIO(data), 1) if not text.isspace()]
            return _table([(each.name, each) for each in columns], lines, source)
    values = list(_values(data.decode(), source))
    is_lines = source.name.lower().endswith((".jsonl", ".ndjson"))
    if len(values) == 1 and (isinstance(values[0][1], list) or not is_lines):
        document, name = _unwrapped(values[0][1], source), source.name
        if isinstance(document, dict) and all(isinstance(each, list) for each in document.values()):
            return read_arrays(document.items(), source)
        if isinstance(document, list):  # it may be all on one line, so rows go by their positions
            values = list(enumerate(document, 1))
            source = source._replace(locate=lambda at: Span(f"{name}[{at - 1}]" if at else name))
    rows = [(line, row) for line, row in values if row is not None]  # RPG Maker's lists start with a null
    for line, row in rows:
        if not isinstance(row, dict):
            raise source.error("this row is not a JSON object", line, 'a row is written like {"hp": 10}')
    return _table(list(columns_of([row for _, row in rows])), [line for line, _ in rows], source)


def _table(columns: Sequence[tuple[str, Any]], lines: Sequence[int], source: Source) -> Cells:
    mark = source.options.decimal or "."
    frame = pl.DataFrame({str(at): _series(cells, mark) for at, (_, cells) in enumerate(columns)})
    types = (set(map(type, cells[:EARLY_ROWS])) for _, cells in columns)
    numeric = [at for at, each in enumerate(types) if each & {int, float}]
    names = [cell_text(name) or "" for name, _ in columns]
    grid = Grid(frame, np.array(lines[: frame.height]), number_cells=numeric, names=names)
    source = source._replace(options=replace(source.options, header_row=None, no_header=False))
    return read_rows(grid, find_layout(grid, source), source)


def _series(cells: list[Any] | pl.Series, mark: str) -> pl.Series:
    """Plain values stay as they are, and lists and mixtures become text."""
    if isinstance(cells, pl.Series):
        return _series(cells.to_list(), mark) if cells.dtype.is_nested() else cells
    types = set(map(type, cells)) - {type(None)}
    if types == {int, float}:  # the floats may all be in rows that get skipped
        texts = pl.Series(cells, dtype=pl.String, strict=False).replace("NaN", None)
        return texts.str.replace(".", mark, literal=True)
    if types in ({bool}, {int}, {float}, {str}):
        with suppress(OverflowError, TypeError, UnicodeError):
            return pl.Series(cells).fill_nan(None) if float in types else pl.Series(cells)
    return pl.Series(map(cell_text, cells), dtype=pl.String)


def _values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a text, with its line."""
    decode, line, start, end = json.JSONDecoder(strict=False).raw_decode, 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decode(text, start)
        except (ValueError, RecursionError) as failure:
            if end and "\n" not in text[start:]:
                return source.note(CUT_SHORT, line)
            place = Span(source.name, getattr(failure, "lineno", line), getattr(failure, "colno", 0))
            hint = "look for a missing quote, comma or bracket. JSON has no comments or trailing commas"
            raise error("this is not valid JSON", place, hint) from None
        yield line, value


def _unwrapped(document: Any, source: Source) -> Any:
    """The rows of `{"Items": [...]}`, which is how Unity writes a list, or of `{"orc": {...}, ...}`."""
    if not isinstance(document, dict) or matched(source.names, document):
        return document
    lists, key = dict(_row_lists(document)), source.options.sheet
    if not lists:
        keyed = len(document) > 1 and all(isinstance(each, dict) for each in document.values())
        return list(document.values()) if keyed else document
    likely = [path for path, rows in lists.items() if matched(source.names, rows[-1])] or list(lists)
    if (key is None and len(likely) > 1) or (key is not None and key not in lists):
        message = "this file holds several lists of rows" if key is None else f"there is no list '{key}'"
        raise source.error(message, hint=f"--sheet picks one: {listing(lists)}")
    if len(document) > 1 and key is None:
        source.note(f"read the rows under '{likely[0]}', and nothing else")
    return lists[likely[0] if key is None else str(key)]


def _row_lists(document: dict[str, Any], path: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _row_lists(value, f"{path}{key}.")
        elif isinstance(value, list) and value and isinstance(value[-1], dict):
            yield path + key, value
