"""Gives a table's columns to a brain, typed by the brain's declarations and not by the table."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, Span, TreegenError, counted, did_you_mean, error, listing
from treegen.ir.notation import type_text
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.tables.lists import fields_read, read_items
from treegen.tables.names import columns_hint, folded, grouped, matched, tidied
from treegen.tables.numbers import BOOLS, UNKNOWN, DecimalMark, is_gap, is_number, is_rare, read_numbers
from treegen.tables.table import Column, Table, notice
from treegen.tables.texts import quoted, texts_of

_TRUTH = {
    **BOOLS,
    **dict.fromkeys(("1", "1.0", "yes", "y", "t", "on", "是", "真", "wahr", "vrai"), 1.0),
    **dict.fromkeys(("0", "0.0", "no", "n", "f", "off", "否", "假", "falsch", "faux"), 0.0),
}
_WORD_BREAK = re.compile(r"(?<=[^\W\d])[ _-](?=\w)")  # not that of `A-` or `1-2`
_Scalar = ir.Input | ir.Param
_MOST_HINTS = 5
_ROWS_IN_CACHE = 4096


def bind(table: Table, brain: ir.Brain) -> tuple[dict[str, Array], list[Diagnostic]]:
    """A column for each input that the rules read, and for each param that the table sets.

    A list `allies` gives each row's number of items, and `allies.hp` has a row of values for each of those.
    """
    present = table.extras | table.lists | table.columns
    found, binder = columns_for(brain, present, table.name), _Binder(table, brain)
    columns = binder.bound([(v, present[name]) for v, name in found if not isinstance(v, ir.ListInput)])
    for value, name in found:
        if isinstance(value, ir.ListInput):
            fields = fields_read(brain)[value.name]
            counts, items = read_items(table, present[name], brain.record_of[value.name], fields)
            columns[value.name], of_items = counts, _Binder(items, brain)
            filled = np.arange(counts.max(initial=0)) < counts[:, None]
            for field, values in of_items.bound([(f, items.columns[f.name]) for f in fields]).items():
                padded = np.full(filled.shape, np.nan, np.result_type(values, np.float32))
                padded[filled] = values
                columns[f"{value.name}.{field}"] = padded
            binder.notices += [*items.notices, *of_items.notices]
    return columns, binder.notices


def _as_float32(columns: dict[str, Array]) -> dict[str, Array]:
    """Copies some rows of every column at a time: they are often views of one matrix, then read only once."""
    copies = {
        name: np.empty(len(values), np.float32)
        for name, values in columns.items()
        if values.dtype != np.float32 or not values.flags.c_contiguous
    }
    with np.errstate(over="ignore"):
        for start in range(0, max(map(len, copies.values()), default=0), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            for name, copy in copies.items():
                copy[rows] = columns[name][rows]
    return columns | copies


def values_read(brain: ir.Brain) -> list[_Scalar | ir.ListInput]:
    scalars: tuple[_Scalar, ...] = (*brain.inputs, *brain.params)
    lists = fields_read(brain)
    return [*filter(brain.uses, scalars), *(each for each in brain.lists if each.name in lists)]


def columns_for(
    brain: ir.Brain, present: Collection[str], table: str
) -> list[tuple[_Scalar | ir.ListInput, str]]:
    """The column of each input that the rules read, and of each param that has one."""
    declared = [*(each.name for each in brain.all_inputs), *(each.name for each in brain.params)]
    found, read = matched(declared, present), values_read(brain)
    missing = [value.name for value in read if value.name not in found and not isinstance(value, ir.Param)]
    if not missing:
        return [(value, found[value.name]) for value in read if value.name in found]
    spare = [name for name in present if name not in found.values()]
    inputs = "the input" if len(missing) == 1 else "the inputs"
    hints = [f"for '{name}', {hint}" for name in missing[:_MOST_HINTS] if (hint := did_you_mean(name, spare))]
    hint = "\n".join(hints) or columns_hint(present)
    raise error(f"there is no column for {inputs} {listing(map(repr, missing))}", Span(table), hint)


def match_actions(column: Column, brain: ir.Brain) -> tuple[Array, tuple[str, ...]]:
    """Each row's label as a position in the returned names, or -1 where it has none.

    The names are the brain's actions in order, and then any labels that the brain lacks.
    """
    cells = column.texts().compacted()
    numbers = {action.name: action.number for action in brain.actions}
    found = _by_name(cells.texts, numbers, "Action")
    if not any(found):
        numbered = _by_number(cells.texts, numbers)
        if all(name or text.strip() in UNKNOWN for name, text in zip(numbered, cells.texts, strict=True)):
            found = numbered
    labels = [
        name or (None if text.strip() in UNKNOWN else tidied(text))
        for name, text in zip(found, cells.texts, strict=True)
    ]
    named = texts_of([*brain.action_named, *labels])
    return cells.spread(named.codes[len(brain.actions) :], -1, np.intp), named.texts


def _by_name(texts: Sequence[str], names: Collection[str], type_name: str) -> list[str | None]:
    """The member or action that each text means, ever more loosely. A loose match must be the only one."""

    def as_code(text: str) -> str:
        """Games log `RaiseAlarm` or `Action.RAISE_ALARM` for `raise_alarm`."""
        return _WORD_BREAK.sub("", folded(text).removeprefix(folded(type_name) + "."))

    found = {text: text for text in texts if text in names}
    for key in (tidied, folded, _as_value, as_code):
        if seeking := [text for text in texts if text not in found]:
            alike = grouped(names, key)
            found |= {text: some[0] for text in seeking if len(some := alike.get(key(text), [])) == 1}
    return list(map(found.get, texts))


def _by_number(texts: Sequence[str], numbers: Mapping[str, int]) -> list[str | None]:
    """Games log `(int)noise` too. Where some name starts like a number, a number is a new category."""
    numeric = all(is_number(text) or text.strip() in UNKNOWN for text in texts)
    if not numeric or any(name.lstrip("+-")[:1].isdigit() for name in numbers):
        return [None] * len(texts)
    named = {_as_value(str(number)): name for name, number in numbers.items()}
    return [named.get(_as_value(text)) for text in texts]


def _as_value(text: str) -> str:
    """One spelling for `7`, `007` and `7.0`, for `1` and `true`, and for `'=a` and `=a`."""
    text = folded(text).removeprefix("'")
    with suppress(InvalidOperation, OverflowError):
        number = Decimal(BOOLS.get(text, text))
        if number.is_finite() and abs(number.adjusted()) < 100:
            return str(number.as_integer_ratio())
    return text


class _Binder:
    def __init__(self, table: Table, brain: ir.Brain) -> None:
        self.table, self.brain = table, brain
        self.notices: list[Diagnostic] = []

    def bound(self, pairs: Sequence[tuple[_Scalar, Column]]) -> dict[str, Array]:
        floats = _as_float32({v.name: self._numbers(v, column) for v, column in pairs if v.type is ir.FLOAT})
        return {value.name: self._values(value, column, floats) for value, column in pairs}

    def _values(self, value: _Scalar, column: Column, floats: dict[str, Array]) -> Array:
        unseen = None
        if isinstance(value.type, ir.EnumType):
            values, unseen = self._members(value, column)
        elif value.type is ir.BOOL:
            values = self._bools(value, column)
        elif value.type is ir.INT:
            values = self._ints(value, column)
        else:
            values = floats[value.name]
        may_be_unknown = isinstance(value, ir.Input) and value.optional
        if may_be_unknown or values.dtype.kind != "f" or not np.isnan(values.min(initial=0)):
            return values
        gaps = np.isnan(values)
        if isinstance(value, ir.Param):
            return np.where(gaps, self.brain.number_of(value.default), values)
        gaps = gaps if unseen is None else gaps & ~unseen
        if count := int(gaps.sum()):
            message = f"'{column.name}' is unknown in {counted(count, 'row')}, though its input has no '?'"
            hint = "a comparison with an unknown is false"
            self.notices.append(notice(message, self.table.place(int(gaps.argmax())), hint))
        return values

    def _members(self, value: _Scalar, column: Column) -> tuple[Array, Array | None]:
        """Each row's member number, and the rows whose category is no member."""
        numbers, cells = self.brain.numbers[value.type], column.texts()
        names = _by_name(cells.texts, numbers, type_text(value.type))
        if not any(names) and any(names := _by_number(cells.texts, numbers)):
            said = listing((f"{number} is {name}" for name, number in numbers.items()), 5)
            message = f"column '{column.name}' holds members' numbers: {said}"
            self.notices.append(notice(message, Span(self.table.name)))
        values = cells.spread([np.nan if name is None else numbers[name] for name in names], np.nan)
        strange = [
            name is None and text.strip() not in UNKNOWN
            for name, text in zip(names, cells.texts, strict=True)
        ]
        if not any(strange) or not (unseen := cells.spread(strange, False, np.bool_)).any():
            return values, None
        row, _ = cells.first(strange)
        texts = cells.take(unseen).compacted().texts
        hint = did_you_mean(texts[0].strip(), numbers) or f"it knows {listing(numbers)}"
        message = (
            f"column '{column.name}' has a category that the brain has never seen in "
            f"{counted(int(unseen.sum()), 'row')}: {listing(map(quoted, texts), 5)}"
        )
        if isinstance(value, ir.Param):
            raise error(message, self.table.place(row), hint)
        self.notices.append(notice(f"{message}, read as unknown", self.table.place(row), hint))
        return values, unseen

    def _bools(self, value: _Scalar, column: Column) -> Array:
        if column.kind == "bool":
            return column.values
        cells = column.texts()
        values = cells.spread([_TRUTH.get(folded(text), np.nan) for text in cells.texts], np.nan)
        words = cells.renamed(lambda text: None if folded(text) in _TRUTH or is_gap(text) else text)
        if count := int((words.codes >= 0).sum()):
            row, word = words.first()
            if column.kind != "category" or not is_rare(count, int((~np.isnan(values)).sum())):
                raise self._mistyped(value, column, row, word, "write true or false")
            message = f"{word} in column '{column.name}' is not a bool, so it is read as unknown"
            self.notices.append(notice(message, self.table.place(row)))
        return values

    def _numbers(self, value: _Scalar, column: Column) -> Array:
        if column.kind != "category":
            return column.values
        cells = column.texts().renamed(lambda text: None if is_gap(text) else text)
        numbers, hint = read_numbers(cells, DecimalMark()), "write a number, or leave the cell empty"
        for faulty in (numbers.words, numbers.ambiguous):
            if faulty and (faulty.codes >= 0).any():
                raise self._mistyped(value, column, *faulty.first(), hint)
        return numbers.values

    def _ints(self, value: _Scalar, column: Column) -> Array:
        values = self._numbers(value, column)
        if column.kind == "int":
            return values
        values = values.astype(np.float64)
        declare = f"declare '{value.name}' as a float"
        for wrong, hint in (
            (values > np.floor(values), f"round the column, or {declare}"),
            (values != values.clip(INT_MIN, INT_MAX), f"an int has 32 bits: {declare}"),
        ):
            if (wrong := wrong & ~np.isnan(values)).any():
                row = int(wrong.argmax())
                cells = column.texts()
                raise self._mistyped(value, column, row, quoted(cells.texts[cells.codes[row]]), hint)
        return values

    def _mistyped(self, value: _Scalar, column: Column, row: int, cell: str, hint: str) -> TreegenError:
        declared = "an int" if value.type is ir.INT else "a bool" if value.type is ir.BOOL else "a float"
        message = f"'{value.name}' is {declared}, but column '{column.name}' has {cell}"
        return error(message, self.table.place(row), hint)
