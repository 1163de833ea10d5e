"""Polars frames, Parquet files, and the columns of every format that polars parses."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import polars as pl

from treegen.tables.arrays import cell_text, stored_numbers
from treegen.tables.cells import Cells, RawColumn, Source
from treegen.tables.numbers import UNKNOWN, DecimalMark, Numbers, decimal_mark, is_number, with_gaps
from treegen.tables.table import Kind
from treegen.tables.texts import Texts, texts_of

POLARS_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)

_FIRST_CELLS, _EARLY_ROWS = 64, 4096


def read_frame(frame: pl.DataFrame, source: Source) -> Cells:
    decimal = decimal_mark((), source.options.decimal)
    columns = [_column(part, decimal) for each in frame for part in _flattened(each)]
    return Cells(source.name, frame.height, columns)


def read_parquet(data: bytes, source: Source) -> Cells:
    try:
        frame = pl.read_parquet(data)
    except (*POLARS_FAILURES, OSError):
        raise source.error("cannot read this file as Parquet: it is damaged or cut short") from None
    return read_frame(frame.drop("__index_level_0__", strict=False), source)


def _flattened(series: pl.Series) -> Iterator[pl.Series]:
    """`{"position": {"x": 1}}` gives the column `position_x`."""
    if series.dtype == pl.Struct:
        for field in series.struct.unnest():
            yield from _flattened(field.alias(f"{series.name}_{field.name}"))
    else:
        yield series


def _column(series: pl.Series, decimal: DecimalMark) -> RawColumn:
    if series.dtype == pl.Duration:
        series = series.dt.total_seconds(fractional=True)
    name, dtype = series.name, series.dtype
    if dtype == pl.String:
        return text_column(name, series, decimal)
    is_exact = dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128) and not series.has_nulls()
    if is_exact or dtype == pl.Boolean or dtype.is_float():
        return stored_numbers(name, partial(_stored, series))

    @cache
    def texts() -> Texts:
        if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
            return texts_of(map(cell_text, series.to_list()))
        return _texts(series.dt.to_string() if dtype.is_temporal() else series.cast(pl.String))

    def numbers() -> Numbers | None:
        kind: Kind = "int" if dtype.is_integer() else "float"
        return with_gaps(kind, series.cast(pl.Float64).to_numpy()) if dtype.is_numeric() else None

    stored_as_category = dtype in (pl.Categorical, pl.Enum)
    return RawColumn(name, texts, numbers, decimal, "category" if stored_as_category else "text")


def _stored(series: pl.Series) -> Numbers:
    kind: Kind = "bool" if series.dtype == pl.Boolean else "float" if series.dtype.is_float() else "int"
    needs_nan = series.has_nulls() and not series.dtype.is_float()
    return Numbers(kind, (series.cast(pl.Float64) if needs_nan else series).to_numpy())


def text_column(
    name: str, cells: pl.Series, decimal: DecimalMark, spelled: Callable[[], pl.Series] | None = None
) -> RawColumn:
    """Where `cells` were parsed as numbers already, `spelled` gives their text."""
    texts = cache(lambda: _texts(spelled() if spelled and cells.dtype != pl.String else cells))
    return RawColumn(name, texts, cache(partial(_plain_numbers, cells, decimal)), decimal)


def _texts(cells: pl.Series) -> Texts:
    for rows in (_EARLY_ROWS, len(cells)):  # the early rows of most columns have all their texts
        distinct = cells.head(rows).unique(maintain_order=True).drop_nulls()
        if rows < len(cells) and 2 * len(distinct) > rows:
            continue
        if (codes := cells.cast(pl.Enum(distinct), strict=False)).null_count() == cells.null_count():
            break
    return Texts(codes.to_physical().cast(pl.Int32).fill_null(-1).to_numpy(), tuple(distinct.to_list()))


def _plain_numbers(cells: pl.Series, decimal: DecimalMark) -> Numbers | None:
    """What `read_numbers` would give, worked out in polars. None where they are written another way."""
    if cells.dtype != pl.String:
        return _stored(cells)
    first = [cell for cell in cells.head(_FIRST_CELLS).to_list() if cell]
    if first and not any(map(is_number, set(first))):
        return None
    together = "".join(first)
    digits = cells = cells if together.split() == [together] else cells.str.strip_chars()
    if "." not in together and "," not in together:
        integers = cells.cast(pl.Int64, strict=False)
        if integers.null_count() == cells.null_count():
            return _stored(integers)
    if decimal.mark == ",":
        if cells.str.contains(".", literal=True).any():
            return None
        digits = cells.str.replace(",", ".", literal=True)
    elif decimal.doubt_points and not decimal.mark:
        return None
    floats, words = digits.cast(pl.Float64, strict=False), None
    if floats.null_count() > cells.null_count():
        words = _texts(cells.set(floats.is_not_null(), None))
        words = words.renamed(lambda text: None if text.strip() in UNKNOWN else text)
        if any(map(is_number, words.texts)):
            return None
    values = floats.to_numpy()
    whole = not (values > np.floor(values)).any() and (
        digits.cast(pl.Int128, strict=False).null_count() == np.isnan(values).sum()
    )
    return Numbers("int" if whole else "float", values, words if words and words.texts else None)
