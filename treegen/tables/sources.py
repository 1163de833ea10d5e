"""Picks the reader for a source. Polars is loaded only where it is needed."""

import os
import re
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from treegen.diagnostics import Span, error
from treegen.tables.arrays import read_arrays, read_records
from treegen.tables.cells import Cells, Source

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(rb'\s*(\[\s*(null\s*,\s*)?)?\{\s*"')
_ARFF_START = re.compile(rb"(\s|%[^\r\n]*)*+@relation\s", re.I)


@dataclass(frozen=True)
class FileBytes:
    name: str
    data: bytes


def read_sources(given: Any, source: Source) -> list[Cells]:
    if not isinstance(given, list | tuple):
        return [_read_source(given, source)]
    if not given:
        raise error("no table was given")
    if isinstance(given[0], Mapping) and not all(map(_is_column, given[0].values())):
        return [read_records(given, source)]
    return [_read_source(each, source) for each in given]


def _is_column(values: Any) -> bool:
    """Whether a dict's value is a column, and not one row's cell or list of records."""
    if isinstance(values, list | tuple):
        return bool(values) and not isinstance(values[0], Mapping)
    return np.ndim(values) > 0


def _read_source(given: Any, source: Source) -> Cells:
    if isinstance(given, str | os.PathLike):
        given = _loaded(os.fspath(given))
    if isinstance(given, FileBytes):
        return _read_file(given.data, replace(source, name=given.name))
    if isinstance(given, Mapping) or (hasattr(given, "iloc") and given.ndim == 2):
        return read_arrays(given.items(), source)
    if isinstance(given, np.ndarray) and given.dtype.names:
        return read_arrays(((name, given[name]) for name in given.dtype.names), source)
    if (polars := sys.modules.get("polars")) and isinstance(given, polars.DataFrame | polars.LazyFrame):
        from treegen.tables.frames import read_frame

        return read_frame(given.lazy().collect(), source)
    hint = "pass a path, a pandas or polars frame, or a dict of columns by name"
    raise error(f"cannot read a table from a value of type {type(given).__name__}", hint=hint)


def _loaded(path: str) -> FileBytes:
    name = "<stdin>" if path == "-" else path
    try:
        return FileBytes(name, sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
    except OSError as failure:
        raise error(f"cannot read this file: {failure.strerror}", Span(name)) from None


def _read_file(data: bytes, source: Source) -> Cells:
    load_polars()
    from treegen.tables import arff, decoding, delimited, documents, frames, grid

    if data.startswith(b"PAR1") and 0 in data[:64]:
        return frames.read_parquet(data, source)
    if data.startswith(_WORKBOOK_STARTS):
        from treegen.tables.workbooks import split_workbook

        return grid.read_grid(split_workbook(data, source), source)
    text = decoding.as_utf8(data, source)
    try:
        if _JSON_START.match(text) or source.name.lower().endswith((".jsonl", ".ndjson", ".json")):
            return documents.read_json(text, source)
        if _ARFF_START.match(text):
            return arff.read_arff(text.decode(), source)
        return grid.read_grid(delimited.split_text(text, source), source)
    except UnicodeDecodeError:
        raise decoding.undecodable(text, source, "utf-8") from None


def load_polars() -> None:
    """On a processor that its usual build cannot use, polars only warns, and then crashes."""
    if "polars" not in sys.modules:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
            try:
                import_module("polars")
            except RuntimeWarning:
                message = "this processor cannot run the usual build of polars, which reads tables"
                raise error(message, hint='pip install "polars[rtcompat]"') from None
