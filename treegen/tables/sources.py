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

from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.tables.arrays import IN_MEMORY, is_column, read_arrays, read_records
from treegen.tables.cells import Cells, Expected
from treegen.tables.options import ReadOptions

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(rb'\s*(\[\s*(null\s*,\s*)?)?\{\s*"')
_ARFF_START = re.compile(rb"(\s|%[^\r\n]*)*+@relation\s", re.I)


@dataclass(frozen=True)
class FileBytes:
    name: str
    data: bytes


def read_sources(source: Any, options: ReadOptions, expected: Expected) -> list[Cells]:
    if not isinstance(source, list | tuple):
        return [_read_source(source, options, expected)]
    if not source:
        raise error("no table was given")
    if isinstance(source[0], Mapping) and not all(map(is_column, source[0].values())):
        return [read_records(source, IN_MEMORY, options)]
    return [_read_source(each, options, expected) for each in source]


def _read_source(source: Any, options: ReadOptions, expected: Expected) -> Cells:
    if isinstance(source, str | os.PathLike | FileBytes):
        notices: list[Diagnostic] = []
        try:
            cells = _read_file(
                source if isinstance(source, FileBytes) else _loaded(os.fspath(source)),
                options,
                expected,
                notices,
            )
        except TreegenError as failure:  # what was skipped or guessed may be the cause
            raise TreegenError(*notices, *failure.diagnostics) from None
        return replace(cells, notices=notices)
    if isinstance(source, Mapping) or (hasattr(source, "iloc") and source.ndim == 2):
        return read_arrays(source.items(), IN_MEMORY, options)
    if isinstance(source, np.ndarray) and source.dtype.names:
        return read_arrays(((name, source[name]) for name in source.dtype.names), IN_MEMORY, options)
    if (polars := sys.modules.get("polars")) and isinstance(source, polars.DataFrame | polars.LazyFrame):
        from treegen.tables.frames import read_frame

        return read_frame(source.lazy().collect(), IN_MEMORY, options)
    hint = "pass a path, a pandas or polars frame, or a dict of columns by name"
    raise error(f"cannot read a table from a value of type {type(source).__name__}", hint=hint)


def _loaded(path: str) -> FileBytes:
    name = "<stdin>" if path == "-" else path
    try:
        return FileBytes(name, sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
    except OSError as failure:
        raise error(f"cannot read this file: {failure.strerror}", Span(name)) from None


def _read_file(file: FileBytes, options: ReadOptions, expected: Expected, notices: list[Diagnostic]) -> Cells:
    name, data = file.name, file.data
    load_polars()
    from treegen.tables import arff, decoding, delimited, documents, frames, grid

    if data.startswith(b"PAR1") and 0 in data[:64]:
        return frames.read_parquet(data, name, options)
    if data.startswith(_WORKBOOK_STARTS):
        from treegen.tables.workbooks import split_workbook

        sheet = split_workbook(data, name, options, expected.names, notices)
        return grid.read_grid(sheet, options, expected, notices)
    text = decoding.as_utf8(data, name, options.encoding, notices)
    try:
        if _JSON_START.match(text) or name.lower().endswith((".jsonl", ".ndjson", ".json")):
            return documents.read_json(text, name, options, expected.names, notices)
        if _ARFF_START.match(text):
            return arff.read_arff(text.decode(), name, options, expected, notices)
        return grid.read_grid(delimited.split_text(text, name, options), options, expected, notices)
    except UnicodeDecodeError:
        raise decoding.undecodable(text, name, "utf-8") from None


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
