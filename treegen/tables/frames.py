"""Polars frames, Parquet files, and the columns of every format that polars parses."""

import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial

from treegen.diagnostics import error
from treegen.tables.cells import Cells, RawColumn, Source
from treegen.tables.numbers import FLOAT_SIGN, DecimalMark, Numbers, has_fractions, is_known, is_number
from treegen.tables.records import array_column, number_column, read_json
from treegen.tables.table import Kind
from treegen.tables.texts import EARLY_ROWS, NO_TEXTS, Texts

with warnings.catch_warnings():  # on a processor that it cannot use, polars only warns, and then crashes
    warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
    try:
        import polars as pl
    except RuntimeWarning:
        _UNFIT = "this processor cannot run the usual build of polars, which reads tables"
        raise error(_UNFIT, hint='pip install "polars[rtcompat]"') from None

POLARS_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_FIRST_CELLS, _LONG_JSON = 64, 2**20


def read_frame(frame: pl.DataFrame, source: Source) -> Cells:
    return Cells(source.name, frame.height, [raw for each in frame for raw in _columns(each, source.decimal)])


def read_parquet(data: bytes, source: Source) -> Cells:
    with suppress(*POLARS_FAILURES, OSError):
        return read_frame(pl.read_parquet(data).drop("__index_level_0__", strict=False), source)
    raise source.error("cannot read this file as Parquet: it is damaged or cut short")


def read_any_json(data: bytes, source: Source) -> Cells:
    """Polars is quicker, but takes only strict JSON Lines, and gives a list's items the same fields."""
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    data = data.removeprefix(BOM_UTF8)
    if len(data) > _LONG_JSON and re.match(rb"\{.*\}\n\{", data) and not re.search(rb"\[\s*\{", data):
        with suppress(*POLARS_FAILURES):
            cells = read_frame(pl.read_ndjson(data, infer_schema_length=None), source)
            filled = cache(lambda: [at for at, line in enumerate(data.split(b"\n"), 1) if line.strip()])
            return cells._replace(line=lambda row: filled()[row])
    return read_json(data.decode(), source)


def _columns(cells: pl.Series, decimal: DecimalMark) -> Iterator[RawColumn]:
    name, dtype = cells.name, cells.dtype
    if dtype == pl.Struct:
        for field in cells.struct.unnest():
            yield from _columns(field.alias(f"{name}_{field.name}"), decimal)
    elif dtype == pl.Duration:
        yield from _columns(cells.dt.total_seconds(fractional=True), decimal)
    elif dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        yield array_column(name, cells.to_list(), decimal)
    elif _fits_numpy(cells) or dtype == pl.Boolean:
        yield number_column(name, cache(partial(_stored, cells)))
    else:
        raw = text_column(name, cells.dt.to_string() if dtype.is_temporal() else cells, decimal)
        yield raw._replace(stored_as="category") if dtype in (pl.Categorical, pl.Enum) else raw


def text_column(
    name: str, cells: pl.Series, decimal: DecimalMark, spelled: Callable[[], pl.Series] | None = None
) -> RawColumn:
    """Where `cells` were parsed as numbers already, `spelled` gives their text."""
    texts = cache(lambda: _texts(spelled() if spelled else cells.cast(pl.String)))
    return RawColumn(name, texts, cache(partial(_plain_numbers, cells, decimal)), decimal)


def _texts(cells: pl.Series) -> Texts:
    for rows in (EARLY_ROWS, len(cells)):
        distinct = cells.head(rows).unique(maintain_order=True).drop_nulls()
        if (codes := cells.cast(pl.Enum(distinct), strict=False)).null_count() == cells.null_count():
            break
    return Texts(codes.to_physical().cast(pl.Int32).fill_null(-1).to_numpy(), tuple(distinct.to_list()))


def _stored(cells: pl.Series) -> Numbers:
    kind: Kind = "bool" if cells.dtype == pl.Boolean else "int" if cells.dtype.is_integer() else "float"
    return Numbers(kind, (cells if _fits_numpy(cells) else cells.cast(pl.Float64)).to_numpy())


def _fits_numpy(cells: pl.Series) -> bool:
    is_small_int = cells.dtype.is_integer() and cells.dtype not in (pl.Int128, pl.UInt128)
    return cells.dtype.is_float() or ((is_small_int or cells.dtype == pl.Boolean) and not cells.has_nulls())


def _plain_numbers(cells: pl.Series, decimal: DecimalMark) -> Numbers | None:
    """What `read_numbers` would give, worked out in polars. None where they are written another way."""
    if cells.dtype != pl.String:
        return _stored(cells) if cells.dtype.is_numeric() or cells.dtype == pl.Boolean else None
    if (first := set(filter(None, cells.head(_FIRST_CELLS).to_list()))) and not any(map(is_number, first)):
        return None
    if "." not in "".join(first) and not (integers := cells.cast(pl.Int64, strict=False)).has_nulls():
        return _stored(integers)
    digits = cells
    if decimal.mark == "," or (decimal.doubt_points and not decimal.mark):  # a point may part thousands
        digits = cells.str.replace_many([".", ","], ["!", "." if decimal.mark else "!"])
    floats, words = digits.cast(pl.Float64, strict=False), NO_TEXTS
    if floats.null_count() > cells.null_count():
        floats = digits.str.strip_chars().cast(pl.Float64, strict=False)
        words = _texts(cells.set(floats.is_not_null(), None)).only(is_known)
    values = floats.to_numpy()
    is_float = (
        has_fractions(values[:EARLY_ROWS]) or digits.filter(values == values).str.contains(FLOAT_SIGN).any()
    )
    return (
        None if any(map(is_number, words.texts)) else Numbers("float" if is_float else "int", values, words)
    )
