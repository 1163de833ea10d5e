"""Picks the reader for a source. Polars is loaded only where it is needed."""

import io
import os
import re
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from treegen.diagnostics import Span, error
from treegen.tables.arrays import columns_of, read_arrays
from treegen.tables.cells import Cells, Source

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = rb'(\xef\xbb\xbf)?\s*(\[\s*(null\s*,\s*)?)?\{\s*"'
_ARFF_START = rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*)*+@relation\s"
_PIECE = 2**23


class FileBytes(NamedTuple):
    name: str
    data: bytes


def read_sources(given: Any, source: Source) -> list[Cells]:
    if isinstance(given, FileBytes) or not isinstance(given, list | tuple):
        return [_read_source(given, source)]
    if not given:
        raise error("no table was given")
    if isinstance(given[0], Mapping) and not all(map(_is_column, given[0].values())):
        return [read_arrays(columns_of(given), source)]
    return [_read_source(each, source) for each in given]


def _is_column(values: Any) -> bool:
    """Whether a dict's value is a column, and not one row's cell or list of records."""
    is_list = isinstance(values, list | tuple)
    return bool(values) and not isinstance(values[0], Mapping) if is_list else np.ndim(values) > 0


def _read_source(given: Any, source: Source) -> Cells:
    if isinstance(given, str | os.PathLike):
        name = "<stdin>" if (path := os.fspath(given)) == "-" else path
        try:
            given = FileBytes(name, sys.stdin.buffer.read() if path == "-" else _contents(Path(path)))
        except OSError as failure:
            raise error(f"cannot read this file: {failure.strerror}", Span(name)) from None
    if isinstance(given, FileBytes):
        return _read_file(given.data, source._replace(name=given.name))
    if isinstance(given, Mapping) or (hasattr(given, "iloc") and given.ndim == 2):
        return read_arrays(given.items(), source)
    if isinstance(given, np.ndarray) and given.dtype.names:
        return read_arrays(((name, given[name]) for name in given.dtype.names), source)
    if (polars := sys.modules.get("polars")) and isinstance(given, polars.DataFrame | polars.LazyFrame):
        from treegen.tables.frames import read_frame

        return read_frame(given.lazy().collect(), source)
    hint = "pass a path, a pandas or polars frame, or a dict of columns by name"
    raise error(f"cannot read a table from a value of type {type(given).__name__}", hint=hint)


def _contents(path: Path) -> bytes:
    """Threads share the copying of a long file. A mapped one would crash if a game truncated it."""
    if (size := path.stat().st_size) <= _PIECE:
        return path.read_bytes()

    def copy(start: int) -> None:
        with path.open("rb") as file:
            file.seek(start)
            file.readinto(memory[start : start + _PIECE])

    contents = io.BytesIO(bytes(size))
    with contents.getbuffer() as memory, ThreadPoolExecutor() as pool:
        list(pool.map(copy, range(0, size, _PIECE)))
    return contents.getvalue()


def _read_file(data: bytes, source: Source) -> Cells:
    from treegen.tables import frames, decoding, delimited, json_files  # noqa: I001 (frames checks polars)

    if data.startswith(b"PAR1") and 0 in data[:64]:
        return frames.read_parquet(data, source)
    if data.startswith(_WORKBOOK_STARTS):
        from treegen.tables.workbooks import read_workbook

        return read_workbook(data, source)
    text = decoding.as_utf8(data, source)
    try:
        if re.match(_JSON_START, text) or source.name.lower().endswith((".jsonl", ".ndjson", ".json")):
            return json_files.read_json(text, source)
        return (delimited.read_arff if re.match(_ARFF_START, text) else delimited.read_text)(text, source)
    except UnicodeDecodeError:
        raise decoding.undecodable(text, source, "utf-8") from None
