"""Tables that are in memory as numpy arrays, lists or pandas frames. This module needs numpy alone."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from treegen.arrays import Array
from treegen.diagnostics import counted
from treegen.tables.cells import Cells, RawColumn, Source
from treegen.tables.numbers import DecimalMark, Numbers, decimal_mark, with_gaps
from treegen.tables.table import Kind
from treegen.tables.texts import Texts, factorized, texts_by_code, texts_of, texts_of_numbers

_KINDS: dict[str, Kind] = {"b": "bool", "i": "int", "u": "int", "f": "float"}

_HASH_BITS = 16
_ROWS_IN_CACHE = 16_384


def read_arrays(columns: Iterable[tuple[object, Any]], source: Source) -> Cells:
    named = [(str(name), _sequence(str(name), values, source)) for name, values in columns]
    size, decimal = len(named[0][1]) if named else 0, decimal_mark((), source.options.decimal)
    for name, values in named:
        if len(values) != size:
            message = f"column '{name}' has {counted(len(values), 'value')}, but '{named[0][0]}' has {size:,}"
            raise source.error(message)
    return Cells(source.name, size, [array_column(name, values, decimal) for name, values in named])


def read_records(records: Sequence[Mapping[Any, Any]], source: Source) -> Cells:
    rows = list(map(flattened, records))
    names = dict.fromkeys(name for row in rows for name in row)
    # A null in the place of an object is no column of its own.
    objects = {name for record in records for name in record if type(record[name]) is dict}
    columns = ((joined(name), [row.get(name) for row in rows]) for name in names)
    kept = (each for each in columns if each[0] not in objects or any(v is not None for v in each[1]))
    return read_arrays(kept, source)


def flattened(record: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """`{"position": {"x": 1}}` gives the key `("position", "x")`, which cannot replace a `position_x`."""
    if dict not in map(type, record.values()):
        return record
    flat: dict[Any, Any] = {}
    for name, value in record.items():
        if type(value) is dict:
            flat |= {(name, joined(key)): part for key, part in flattened(value).items()}
        else:
            flat[name] = value
    return flat


def joined(key: object) -> str:
    return "_".join(map(str, key)) if isinstance(key, tuple) else str(key)


def stored_numbers(name: str, numbers: Callable[[], Numbers]) -> RawColumn:
    """A column that its source has typed already."""
    return RawColumn(
        name, lambda: texts_of_numbers(numbers().values, numbers().kind), numbers, DecimalMark(), "number"
    )


def _sequence(name: str, values: Any, source: Source) -> Any:
    if isinstance(values, list | tuple | range) or hasattr(values, "factorize"):
        return values
    array = np.asanyarray(values)
    if array.ndim != 1:
        raise source.error(f"column '{name}' must be a list or a one-dimensional array")
    return array.tolist() if np.ma.isMaskedArray(array) else array


def array_column(name: str, values: Any, decimal: DecimalMark) -> RawColumn:
    if getattr(getattr(values, "dtype", None), "kind", "") == "m":
        values = np.asarray(values / np.timedelta64(1, "s"), np.float64)
    dtype: Any = getattr(values, "dtype", None)
    kind = _KINDS.get(getattr(dtype, "kind", ""))
    if kind and isinstance(dtype, np.dtype):
        return stored_numbers(name, partial(Numbers, kind, np.asarray(values)))
    texts = cache(partial(_texts, values))
    if not hasattr(values, "factorize"):
        return RawColumn(name, texts, cache(partial(_python_numbers, values)), decimal)

    def nullable() -> Numbers | None:
        return with_gaps(kind, values.to_numpy(np.float64, na_value=np.nan)) if kind else None

    return RawColumn(name, texts, nullable, decimal, "category" if str(dtype) == "category" else "text")


def _texts(values: Any) -> Texts:
    if isinstance(values, np.ndarray):
        if values.dtype.kind == "U" and values.itemsize and len(values) > _ROWS_IN_CACHE // 8:
            return _fixed_width_texts(np.ascontiguousarray(values))
        values = values.tolist()
    try:
        codes, distinct = values.factorize() if hasattr(values, "factorize") else factorized(values)
    except TypeError:  # lists have no hash
        return texts_of(map(cell_text, values))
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


def _python_numbers(values: Any) -> Numbers | None:
    if not len(values) or isinstance(values[0], str):
        return None
    types = set(map(type, values)) - {type(None)}
    if not types or not all(issubclass(each, int | float | np.integer | np.floating) for each in types):
        return None
    if bool in types:
        return Numbers("bool", np.array(values, np.float64)) if len(types) == 1 else None
    try:
        numbers = np.array(values, np.float64)
    except OverflowError:
        return None
    has_floats = any(issubclass(each, float | np.floating) for each in types)
    return with_gaps("float" if has_floats else "int", numbers)


def cell_text(value: Any) -> str | None:
    if isinstance(value, list | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=lambda v: getattr(v, "tolist", v.__str__)())
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None) or value != value:
        return None
    # JSON can spell half of a surrogate pair, which no file can hold.
    text = value if isinstance(value, bytes) else str(value).encode(errors="replace")
    return text.decode(errors="backslashreplace")
