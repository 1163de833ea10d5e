"""Polars frames, Parquet files, and the columns of every format that polars holds."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial

from treegen.diagnostics import error
from treegen.tables.arrays import array_column
from treegen.tables.cells import Cells, RawColumn, Source
from treegen.tables.numbers import FLOAT_SIGN, DecimalMark, Numbers, has_fractions, is_known, is_number
from treegen.tables.table import Kind
from treegen.tables.texts import EARLY_ROWS, NO_TEXTS, Texts, texts_of_numbers

with warnings.catch_warnings():  # on a processor that it cannot use, polars only warns, and then crashes
    warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
    try:
        import polars as pl
    except RuntimeWarning:
        _UNFIT = "this processor cannot run the usual build of polars, which reads tables"
        raise error(_UNFIT, hint='pip install "polars[rtcompat]"') from None

POLARS_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_FIRST_CELLS = 64


def read_frame(frame: pl.DataFrame, source: Source) -> Cells:
    return Cells(source.name, frame.height, [_stored_column(each, source) for each in flattened(frame)])


def read_parquet(data: bytes, source: Source) -> Cells:
    with suppress(*POLARS_FAILURES, OSError):
        return read_frame(pl.read_parquet(data).drop("__index_level_0__", strict=False), source)
    raise source.error("cannot read this file as Parquet: it is damaged or cut short")


def flattened(columns: Iterable[pl.Series]) -> Iterator[pl.Series]:
    for cells in columns:
        if cells.dtype == pl.Struct:
            yield from flattened(each.alias(f"{cells.name}_{each.name}") for each in cells.struct.unnest())
        elif cells.dtype == pl.Duration:
            yield cells.dt.total_seconds(fractional=True)
        else:
            yield cells.dt.to_string() if cells.dtype.is_temporal() else cells


def _stored_column(cells: pl.Series, source: Source) -> RawColumn:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        return array_column(cells.name, cells.to_list(), source.decimal)
    raw = raw_column(cells.name, cells, source.decimal)
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        return raw._replace(stored_as="number")
    return raw._replace(stored_as="category") if cells.dtype in (pl.Categorical, pl.Enum) else raw


def raw_column(
    name: str, cells: pl.Series, decimal: DecimalMark, spelled: Callable[[], pl.Series] | None = None
) -> RawColumn:
    """Where `cells` were parsed as numbers already, `spelled` gives their text."""
    texts = cache(lambda: _texts(spelled() if spelled else cells))
    return RawColumn(name, texts, cache(partial(_plain_numbers, cells, decimal)), decimal)


def coded(cells: pl.Series, rows: int = EARLY_ROWS) -> pl.Series:
    """Text as an Enum, if its first rows have every category."""
    if cells.dtype != pl.String:
        return cells
    codes = cells.cast(pl.Enum(cells.head(rows).unique(maintain_order=True).drop_nulls()), strict=False)
    return codes if codes.null_count() == cells.null_count() else cells


def _texts(cells: pl.Series) -> Texts:
    if cells.dtype.is_float():
        return texts_of_numbers("float", cells.to_numpy())
    cells = coded(coded(cells if cells.dtype == pl.Enum else cells.cast(pl.String)), len(cells))
    codes = cells.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    return Texts(codes, tuple(cells.dtype.categories.to_list())).compacted()  # type: ignore[attr-defined]


def _stored(cells: pl.Series) -> Numbers:
    kind: Kind = "bool" if cells.dtype == pl.Boolean else "int" if cells.dtype.is_integer() else "float"
    if cells.has_nulls() or cells.dtype in (pl.Int128, pl.UInt128, pl.Decimal):
        cells = cells if cells.dtype.is_float() else cells.cast(pl.Float64)
    return Numbers(kind, cells.to_numpy())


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
    if any(map(is_number, words.texts)):
        return None
    values = floats.to_numpy()
    if has_fractions(values[:EARLY_ROWS]) or digits.filter(values == values).str.contains(FLOAT_SIGN).any():
        return Numbers("float", values, words)
    return Numbers("int", values, words)
