"""Lists of records. A cell holds one as a JSON array of objects: `[{"id": 7, "hp": 0.2}]`."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, TreegenError, counted, did_you_mean, error, listing
from treegen.ir.limits import MAX_LIST_ITEMS
from treegen.tables.arrays import array_column, flattened, joined
from treegen.tables.column_types import ColumnReader
from treegen.tables.names import matched
from treegen.tables.numbers import DecimalMark, is_gap
from treegen.tables.table import Column, Table
from treegen.tables.texts import quoted


def holds_lists(column: Column) -> bool:
    known = (text for text in column.categories if not is_gap(text) and text != "[]")
    return bool(re.match(r"\[\s*\{", next(known, "[{" if "[]" in column.categories else "")))


def fields_read(brain: ir.Brain) -> dict[str, list[ir.Input]]:
    """Each list that the rules go through, with the fields that they read of its items."""
    if not brain.lists:
        return {}
    roots = [*_evaluated(brain.statements), *(state.next for state in brain.states if state.next)]
    roots += [let.value for let in brain.lets if brain.uses(let)]
    loops: list[tuple[ir.Pick | ir.Fold, list[ir.Expr]]]
    loops = [(each, _evaluated(ir.walk((each,)))) for each in brain.statements if isinstance(each, ir.Pick)]
    loops += [(each, [each]) for each in ir.subexpressions(*roots) if isinstance(each, ir.Fold)]
    names: dict[str, set[str]] = {}
    for loop, inside in loops:
        fields = (each for each in ir.subexpressions(*inside) if isinstance(each, ir.Field))
        names.setdefault(loop.list, set()).update(each.name for each in fields if each.item == loop.item)
    return {name: [f for f in brain.record_of[name].fields if f.name in read] for name, read in names.items()}


def _evaluated(statements: Iterable[ir.Statement]) -> list[ir.Expr]:
    return [expr for statement in statements for expr in ir.evaluated_by(statement)]


def read_items(
    table: Table, column: Column, record: ir.Record, fields: Sequence[ir.Input]
) -> tuple[Array, Table]:
    """Each row's number of items, and a table of all the items, with a column for each of `fields`."""
    cells, declared = column.texts().compacted(), [field.name for field in record.fields]

    @cache
    def keys_among(keys: tuple[str, ...]) -> list[str | None]:
        """An item may have other fields, and leave out those with a `?`, unless that looks like a slip."""
        found = matched(declared, keys)
        spare = [key for key in keys if key not in found.values()]
        for field in (field for field in fields if field.name not in found):
            if near := next((key for key in spare if did_you_mean(key, [field.name])), None):
                raise error(f"has no field '{field.name}'", hint=f"is {quoted(near)} a misspelling of it?")
            if not field.optional:
                raise error(f"has no field '{field.name}'", hint=f"a {record.name} has {listing(declared)}")
        return [found.get(field.name) for field in fields]

    lists: list[list[list[Any]]] = []
    for code, text in enumerate(cells.texts):
        subject = f"the list in column '{column.name}'"
        try:
            lists.append([])
            for number, item in enumerate(_parsed(text), 1):
                subject = f"item {number} in column '{column.name}'"
                if not isinstance(item, dict):
                    raise error("is not an object", hint=f'write an item as {{"{declared[0]}": ...}}')
                item = {joined(key): value for key, value in flattened(item).items()}
                lists[-1].append([item.get(key) for key in keys_among(tuple(item))])
        except TreegenError as failure:
            message, _, hint, _ = failure.diagnostics[0]
            row = int((cells.codes == code).argmax())
            raise error(f"{subject} {message}", table.place(row), hint) from None
    counts = cells.spread([len(items) for items in lists], 0, np.int32)
    items = [item for code in cells.codes[cells.codes >= 0].tolist() for item in lists[code]]
    owners = replace(table, columns={}, lists={}, extras={}).take(np.repeat(np.arange(table.size), counts))
    columns, notices = {}, list[Diagnostic]()
    for at, field in enumerate(fields):
        raw = array_column(f"{column.name}.{field.name}", [item[at] for item in items], DecimalMark())
        reader = ColumnReader(raw.name, [raw], owners.place, match_case=True, notices=notices)
        is_numeric = field.type in ir.NUMERIC
        columns[field.name] = reader.inferred(wants_numbers=True) if is_numeric else reader.labels()
    return counts, replace(owners, columns=columns, notices=tuple(notices))


def _parsed(text: str) -> list[Any]:
    if is_gap(text):
        return []
    items = None
    for parse in (json.loads, ast.literal_eval):  # pandas saves a list as Python prints it
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            items = parse(text.strip())
            break
    if not isinstance(items, list):
        hint = 'write it as JSON, such as [{"hp": 0.5}], or [] for no items'
        raise error(f"is not an array of objects: {quoted(text)}", hint=hint)
    if len(items) > MAX_LIST_ITEMS:
        raise error(f"has {counted(len(items), 'item')}: the limit is {MAX_LIST_ITEMS:,}")
    return items
