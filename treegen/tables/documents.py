"""JSON Lines, and JSON documents that hold rows."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl

from treegen.diagnostics import Span, error, listing
from treegen.tables.arrays import read_arrays, read_records
from treegen.tables.cells import CUT_SHORT, Cells, Source
from treegen.tables.frames import POLARS_FAILURES, read_frame
from treegen.tables.names import matched

_VALUE_START = re.compile(r"[^\s,]")
_WORTH_POLARS = 2**20


def read_json(data: bytes, source: Source) -> Cells:
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    # Polars is quicker, but takes only strict JSON Lines, and gives all of a list's items the same fields.
    if len(data) > _WORTH_POLARS and re.match(rb"\{.*\}\n\{", data) and not re.search(rb"\[\s*\{", data):
        with suppress(*POLARS_FAILURES):
            cells = read_frame(pl.read_ndjson(data, infer_schema_length=None), source)
            filled = cache(lambda: [at for at, line in enumerate(data.split(b"\n"), 1) if line.strip()])
            return replace(cells, line=lambda row: filled()[row])
    values = list(_values(data.decode(), source))
    is_lines = source.name.lower().endswith((".jsonl", ".ndjson"))
    if len(values) == 1 and (isinstance(values[0][1], list) or not is_lines):
        line, document = values[0]
        if isinstance(document, dict) and not matched(source.names, document):
            document = _unwrapped(document, source)
        if isinstance(document, dict) and all(isinstance(each, list) for each in document.values()):
            return read_arrays(document.items(), source)
        values = [(0, each) for each in document] if isinstance(document, list) else [(line, document)]
    rows = [(line, row) for line, row in values if row is not None]  # RPG Maker's lists start with a null
    if not rows:
        raise source.error("this table is empty")
    for at, (line, row) in enumerate(values):
        if not isinstance(row, dict | None):
            place = Span(source.name, line) if line else Span(f"{source.name}[{at}]")
            raise error("this row is not a JSON object", place, 'a row names its values, as in {"hp": 10}')
    cells = read_records([row for _, row in rows], source)
    return replace(cells, line=lambda row: rows[row][0]) if rows[0][0] else cells


def _values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a text, with its line."""
    decode, line, start, end = json.JSONDecoder(strict=False).raw_decode, 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decode(text, start)
        except (ValueError, RecursionError) as failure:
            if end and "\n" not in text[start:]:
                source.note(CUT_SHORT, line)
                return
            place = Span(source.name, getattr(failure, "lineno", line), getattr(failure, "colno", 0))
            hint = "look for a missing quote, comma or bracket. JSON has no comments or trailing commas"
            raise error("this is not valid JSON", place, hint) from None
        yield line, value


def _unwrapped(document: dict[str, Any], source: Source) -> Any:
    """The rows of `{"Items": [...]}`, which is how Unity writes a list, or of `{"orc": {...}, ...}`."""
    lists, key = dict(_row_lists(document)), source.options.sheet
    if not lists:
        keyed = len(document) > 1 and all(isinstance(each, dict) for each in document.values())
        return list(document.values()) if keyed else document
    likely = [path for path, rows in lists.items() if matched(source.names, rows[-1])] or list(lists)
    if (key is None and len(likely) > 1) or (key is not None and key not in lists):
        message = "this file holds several lists of rows" if key is None else f"there is no list '{key}'"
        raise source.error(message, hint=f"--sheet picks one: {listing(lists)}")
    path = likely[0] if key is None else str(key)
    if len(document) > 1 and key is None:
        source.note(f"read the rows under '{path}', and nothing else")
    return lists[path]


def _row_lists(document: dict[str, Any], path: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _row_lists(value, f"{path}{key}.")
        elif isinstance(value, list) and value and isinstance(value[-1], dict):
            yield path + key, value
