"""Tables in memory: arrays, lists and pandas frames. They need numpy alone."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from treegen.arrays import Array
from treegen.diagnostics import counted
from treegen.tables.cells import Cells, RawColumn, Source
from treegen.tables.numbers import DecimalMark, Numbers
from treegen.tables.table import Kind
from treegen.tables.texts import Texts, factorized, texts_by_code, texts_of_numbers

_KINDS: dict[str, Kind] = {"b": "bool", "i": "int", "u": "int", "f": "float"}
_HASH_BITS, _ROWS_IN_CACHE = 16, 16_384


def read_arrays(columns: Iterable[tuple[object, Any]], source: Source) -> Cells:
    found, size, decimal = list[RawColumn](), 0, source.decimal
    for name, cells in columns:
        is_ready = isinstance(cells, list | tuple | range) or hasattr(cells, "factorize")
        if not is_ready and (cells := np.asanyarray(cells)).ndim != 1:
            raise source.error(f"column '{name}' must be a list or a one-dimensional array")
        if found and len(cells) != size:
            count = counted(len(cells), "value")
            raise source.error(f"column '{name}' has {count}, but '{found[0].name}' has {size:,}")
        size, is_masked = len(cells), hasattr(type(cells), "filled")
        found.append(array_column(str(name), cells.tolist() if is_masked else cells, decimal))
    return Cells(source.name, size, found)


def array_column(name: str, cells: Any, decimal: DecimalMark) -> RawColumn:
    dtype = getattr(cells, "dtype", np.dtype(object))
    if dtype.kind == "m":
        return array_column(name, np.asarray(cells / np.timedelta64(1, "s"), np.float64), decimal)
    if isinstance(dtype, np.dtype) and (kind := _KINDS.get(dtype.kind)):
        numbers = Numbers(kind, np.asarray(getattr(cells, "values", cells)))
        return RawColumn(name, partial(texts_of_numbers, *numbers[:2]), lambda: numbers, decimal, "number")
    raw = RawColumn(name, cache(partial(_texts, cells)), cache(partial(_numbers, cells)), decimal)
    return raw._replace(stored_as="category") if str(dtype) == "category" else raw


def _texts(cells: Any) -> Texts:
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind == "U" and cells.itemsize and len(cells) > _ROWS_IN_CACHE // 8:
            return _fixed_width_texts(np.ascontiguousarray(cells))
        cells = cells.tolist()
    try:
        codes, distinct = cells.factorize() if hasattr(cells, "factorize") else factorized(cells)
    except TypeError:  # lists have no hash
        codes, distinct = np.arange(len(cells)), cells
    return texts_by_code(codes, map(cell_text, distinct))


def _fixed_width_texts(values: Array) -> Texts:
    """Hashes in numpy, and makes Python strings only of one row for each hash and of clashes."""
    characters = values.view(np.uint32).reshape(len(values), -1)
    weights = np.cumprod(np.full(characters.shape[1], 0x9E3779B1, np.uint32), dtype=np.uint32)
    slots = (np.einsum("ij,j->i", characters, weights) >> (32 - _HASH_BITS)).astype(np.intp)
    example = np.full(2**_HASH_BITS, -1)
    example[slots] = np.arange(len(values))
    examples = example[example >= 0]
    codes = (np.cumsum(example >= 0) - 1).take(slots)
    texts, expected = values[examples].tolist(), characters[examples]
    for start in range(0, len(values), _ROWS_IN_CACHE):
        part = slice(start, start + _ROWS_IN_CACHE)
        if (differs := expected.take(codes[part], axis=0) != characters[part]).any():
            clashes = start + np.flatnonzero(differs.any(axis=1))
            codes[clashes] = len(texts) + np.arange(len(clashes))
            texts += values[clashes].tolist()
    return texts_by_code(codes, texts)


def cell_text(value: Any) -> str | None:
    if isinstance(value, list | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=lambda v: getattr(v, "tolist", v.__str__)())
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None) or value != value:
        return None
    # JSON can spell half of a surrogate pair, which no file can hold.
    text = value if isinstance(value, bytes) else str(value).encode(errors="replace")
    return text.decode(errors="backslashreplace")


def _numbers(cells: Any) -> Numbers | None:
    if hasattr(cells, "factorize"):  # pandas has types of its own, for numbers with gaps
        kind = _KINDS.get(cells.dtype.kind)
        return kind and Numbers(kind, cells.to_numpy(np.float64, na_value=np.nan))
    types = set() if len(cells) and isinstance(cells[0], str) else set(map(type, cells)) - {type(None)}
    kinds = {_KINDS.get(np.dtype(each).kind) for each in types}
    try:
        kind = "float" if kinds == {"int", "float"} else kinds.pop() if len(kinds) == 1 else None
        return kind and Numbers(kind, np.array(cells, np.float64))
    except OverflowError:
        return None


def columns_of(records: Sequence[Mapping[Any, Any]], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """`{"at": {"x": 1}}` gives a column `at_x`, beside any other of that name."""
    for key in dict.fromkeys(chain.from_iterable(records)):
        cells = [record.get(key) for record in records]
        if has_objects := dict in map(type, cells):
            yield from columns_of([cell if type(cell) is dict else {} for cell in cells], f"{prefix}{key}_")
            cells = [None if type(cell) is dict else cell for cell in cells]
        if not has_objects or any(cell is not None for cell in cells):
            yield f"{prefix}{key}", cells
