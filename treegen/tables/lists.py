"""Lists of records. A cell holds one as a JSON array of objects: `[{"id": 7, "hp": 0.2}]`."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import TreegenError, counted, did_you_mean, error, listing
from treegen.ir.limits import MAX_LIST_ITEMS
from treegen.tables.arrays import array_column, columns_of
from treegen.tables.cells import Source
from treegen.tables.column_types import ColumnReader
from treegen.tables.names import matched
from treegen.tables.numbers import is_gap
from treegen.tables.table import Column
from treegen.tables.texts import quoted


def holds_lists(column: Column) -> bool:
    known = (text for text in column.categories if not is_gap(text) and text != "[]")
    return bool(re.match(r"\[\s*\{", next(known, "[{" if "[]" in column.categories else "")))


def read_items(
    column: Column, record: ir.Record, fields: Sequence[ir.Input], source: Source
) -> tuple[Array, list[Column], Source]:
    """Each row's number of items, a column of all the items for each field, and where each item is from."""
    cells, declared = column.texts().compacted(), [field.name for field in record.fields]

    @cache
    def keys_among(keys: tuple[str, ...]) -> list[str]:
        """An item may have other fields, and leave out those with a `?`, unless that looks like a slip."""
        found = matched(declared, keys)
        spare = [key for key in keys if key not in found.values()]
        for field in fields:
            if keys.count(found.get(field.name)) > 1:
                raise error(f"has both a nested and a flat '{field.name}'", hint="rename or delete one")
            near = next((key for key in spare if did_you_mean(key, [field.name])), None)
            if field.name not in found and (near or not field.optional):
                hint = (
                    f"is {quoted(near)} a misspelling of it?"
                    if near
                    else f"a {record.name} has {listing(declared)}"
                )
                raise error(f"has no field '{field.name}'", hint=hint)
        return [found.get(field.name, "") for field in fields]

    lists: list[list[list[Any]]] = [[] for _ in cells.texts]
    for code, text in enumerate(cells.texts):
        subject = "the list"
        try:
            for number, item in enumerate(_parsed(text), 1):
                subject = f"item {number}"
                if not isinstance(item, dict):
                    raise error("is not an object", hint=f'write an item as {{"{declared[0]}": ...}}')
                keys, values = tuple(map(str, item)), list(item.values())
                if dict in map(type, values):
                    flat = list(columns_of([item]))
                    keys, values = tuple(key for key, _ in flat), [value for _, [value] in flat]
                lists[code].append(list(map(dict(zip(keys, values, strict=True)).get, keys_among(keys))))
        except TreegenError as failure:
            (message, _, hint, _), row = failure.diagnostics[0], int((cells.codes == code).argmax())
            raise source.error(f"{subject} in column '{column.name}' {message}", row, hint) from None
    counts = cells.spread([len(items) for items in lists], 0, np.int32)
    items = [item for code in cells.codes[cells.codes >= 0].tolist() for item in lists[code]]
    owners, columns = np.repeat(np.arange(len(counts)), counts), []
    by_item = source._replace(locate=lambda item: source.place(owners[item]))
    for at, field in enumerate(fields):
        raw = array_column(f"{column.name}.{field.name}", [item[at] for item in items], source.decimal)
        reader = ColumnReader(raw.name, [raw], by_item)
        columns.append(reader.inferred(True) if field.type in ir.NUMERIC else reader.labels())
    return counts, columns, by_item


def _parsed(text: str) -> list[Any]:
    items: Any = [] if is_gap(text) else None
    for parse in (json.loads, ast.literal_eval):  # pandas saves a list as Python prints it
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            items = parse(text.strip()) if items is None else items
    if not isinstance(items, list):
        hint = 'write it as JSON, such as [{"hp": 0.5}], or [] for no items'
        raise error(f"is not an array of objects: {quoted(text)}", hint=hint)
    if len(items) > MAX_LIST_ITEMS:
        raise error(f"has {counted(len(items), 'item')}: the limit is {MAX_LIST_ITEMS:,}")
    return items
