"""Gives a table's columns to a brain, typed by the brain's declarations and not by the table."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple, NoReturn

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, Span, counted, did_you_mean, error, listing
from treegen.ir.notation import type_text
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.tables.cells import Source
from treegen.tables.lists import read_items
from treegen.tables.names import columns_hint, folded, grouped, matched, tidied
from treegen.tables.numbers import BOOLS, is_gap, is_known, is_number, is_rare, looked_up, read_numbers
from treegen.tables.options import ReadOptions
from treegen.tables.table import Column, Table
from treegen.tables.texts import Texts, factorized, quoted

_TRUTH = {
    **BOOLS,
    **dict.fromkeys(("1", "1.0", "yes", "y", "t", "on", "是", "真", "wahr", "vrai"), 1.0),
    **dict.fromkeys(("0", "0.0", "no", "n", "f", "off", "否", "假", "falsch", "faux"), 0.0),
}
_WORD_BREAK = re.compile(r"(?<=[^\W\d])[ _-](?=\w)")  # not that of `A-` or `1-2`
_Scalar = ir.Input | ir.Param
_MOST_HINTS, _ROWS_IN_CACHE = 5, 4096


@np.errstate(over="ignore")
def bind(table: Table, brain: ir.Brain) -> tuple[dict[str, Array], list[Diagnostic]]:
    """A column for each input that the rules read, and for each param that the table sets.

    A list `allies` gives each row's number of items, and `allies.hp` has a row of values for each of those.
    """
    present, columns = table.extras | table.lists | table.columns, {}
    source = Source(ReadOptions(match_case=True), [], name=table.name, locate=table.place)
    found = columns_for(brain, present, table.name)
    declared = (present[name] for value, name in found if getattr(value, "type", None) is ir.FLOAT)
    floats = _as_float32([column for column in declared if column.kind != "category"], table.size)
    for value, name in found:
        column = floats.get(name) or present[name]
        if not isinstance(value, ir.ListInput):
            columns[value.name] = _Binder(value, column, brain, source).values()
            continue
        record, read = brain.record_of[value.name], _fields_read(brain)[value.name]
        fields = [field for field in record.fields if field.name in read]
        columns[value.name], items, by_item = read_items(column, record, fields, source)
        filled = np.arange(columns[value.name].max(initial=0)) < columns[value.name][:, None]
        for field, cells in zip(fields, items, strict=True):
            columns[f"{value.name}.{field.name}"] = padded = np.full(filled.shape, np.nan)
            padded[filled] = _Binder(field, cells, brain, by_item).values()
    return columns, source.notices


def _as_float32(columns: Sequence[Column], size: int) -> dict[str, Column]:
    """Views of a matrix are copied some rows of every column at a time, so that it is read only once."""
    step = size + 1 if all(each.values.flags.c_contiguous for each in columns) else _ROWS_IN_CACHE
    columns = [each for each in columns if each.values.dtype != np.float32 or step <= size]
    pairs = list(zip(columns, np.empty((len(columns), size), np.float32), strict=True))
    for start in range(0, size, step):
        for column, copy in pairs:
            copy[start : start + step] = column.values[start : start + step]
    return {column.name: Column(column.name, "float", copy) for column, copy in pairs}


def values_read(brain: ir.Brain) -> list[_Scalar | ir.ListInput]:
    scalars: tuple[_Scalar, ...] = (*brain.inputs, *brain.params)
    lists = (each for each in brain.lists if each.name in _fields_read(brain))
    return [*filter(brain.uses, scalars), *lists]


def _fields_read(brain: ir.Brain) -> dict[str, set[str]]:
    from treegen.batch.plans import traced_plan_of  # slow to load, and only lists need it

    return traced_plan_of(brain).fields_read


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
    found, known = _by_name(cells.texts, numbers, "Action"), cells.only(is_known).texts
    if not found and len(numbered := _by_number(known, numbers)) == len(known):
        found = numbered
    labels = [found.get(text) or (tidied(text) if is_known(text) else None) for text in cells.texts]
    positions, names = factorized([*brain.action_named, *labels])
    return cells.spread(positions[len(brain.actions) :], -1, np.intp), names


def _by_name(texts: Sequence[str], names: Collection[str], type_name: str) -> dict[str, str]:
    """The member or action that each text means, ever more loosely. A loose match must be the only one."""

    def as_code(text: str) -> str:
        """Games log `RaiseAlarm` or `Action.RAISE_ALARM` for `raise_alarm`."""
        return _WORD_BREAK.sub("", folded(text).removeprefix(folded(type_name) + "."))

    found = {text: text for text in texts if text in names}
    for key in (tidied, folded, _as_value, as_code):
        if seeking := [text for text in texts if text not in found]:
            alike = grouped(names, key)
            found |= {text: some[0] for text in seeking if len(some := alike.get(key(text), [])) == 1}
    return found


def _by_number(texts: Sequence[str], numbers: Mapping[str, int]) -> dict[str, str]:
    """Games log `(int)noise` too. Where some name starts like a number, a number is a new category."""
    has_numeric_names = any(re.match(r"[-+]*\d", name) for name in numbers)
    if has_numeric_names or not all(map(is_number, filter(is_known, texts))):
        return {}
    named = {_as_value(str(number)): name for name, number in numbers.items()}
    return {text: name for text in texts if (name := named.get(_as_value(text)))}


def _as_value(text: str) -> str:
    """One spelling for `7`, `007` and `7.0`, for `1` and `true`, and for `'=a` and `=a`."""
    text = folded(text).removeprefix("'")
    with suppress(InvalidOperation, OverflowError):
        number = Decimal(BOOLS.get(text, text))
        if number.is_finite() and abs(number.adjusted()) < 100:
            return str(number.as_integer_ratio())
    return text


class _Binder(NamedTuple):
    value: _Scalar
    column: Column
    brain: ir.Brain
    source: Source

    def values(self) -> Array:
        value, unseen = self.value, np.False_
        if isinstance(value.type, ir.EnumType):
            values, unseen = self._members()
        elif value.type is ir.FLOAT:
            values = np.ascontiguousarray(self._numbers(), np.float32)
        else:
            values = self._bools() if value.type is ir.BOOL else self._ints()
        if getattr(value, "optional", False) or not np.isnan(values.min(initial=0)):
            return values
        if isinstance(value, ir.Param):
            return np.where(np.isnan(values), self.brain.number_of(value.default), values)
        if len(gaps := np.flatnonzero(np.isnan(values) & ~unseen)):
            message = (
                f"'{self.column.name}' is unknown in {counted(len(gaps), 'row')}, though its input has no '?'"
            )
            self.source.note(message, gaps[0], "a comparison with an unknown is false")
        return values

    def _members(self) -> tuple[Array, Any]:
        """Each row's member number, and the rows whose category is no member."""
        numbers, cells, name = self.brain.numbers[self.value.type], self.column.texts(), self.column.name
        names = _by_name(cells.texts, numbers, type_text(self.value.type))
        if not names and (names := _by_number(cells.texts, numbers)):
            said = listing((f"{number} is {member}" for member, number in numbers.items()), 5)
            self.source._replace(locate=None).note(f"column '{name}' holds members' numbers: {said}")
        _, values, strange, _ = looked_up(cells, {text: numbers[member] for text, member in names.items()})
        if not (strange and (strange := strange.compacted())):
            return values, np.False_
        unseen = strange.codes >= 0
        hint = did_you_mean(strange.texts[0].strip(), numbers) or f"it knows {listing(numbers)}"
        message = f"column '{name}' has a category that the brain has never seen in "
        message += f"{counted(int(unseen.sum()), 'row')}: {listing(map(quoted, strange.texts), 5)}"
        if isinstance(self.value, ir.Param):
            raise self.source.error(message, strange.first()[0], hint)
        self.source.note(f"{message}, read as unknown", strange.first()[0], hint)
        return values, unseen

    def _bools(self) -> Array:
        if self.column.kind == "bool":
            return self.column.values
        _, values, words, _ = looked_up(self._cells(), _TRUTH, key=folded)
        if words:
            row, word = words.first()
            if self.column.kind != "category" or not is_rare((words.codes >= 0).sum(), (values >= 0).sum()):
                self._refuse(words, "write true or false")
            self.source.note(
                f"{word} in column '{self.column.name}' is not a bool, so it is read as unknown", row
            )
        return values

    def _numbers(self) -> Array:
        if self.column.kind != "category":
            return self.column.values
        _, values, words, ambiguous = read_numbers(self._cells(), self.source.decimal)
        if words or ambiguous:
            self._refuse(words or ambiguous, "write a number, or leave the cell empty")
        return values

    def _ints(self) -> Array:
        if self.column.kind == "int":
            return self.column.values
        values = self._numbers().astype(np.float64)
        if (wrong := (values > np.floor(values)) | (values < INT_MIN) | (values > INT_MAX)).any():
            why = "round the column, or" if abs(values[wrong][0]) < INT_MAX else "an int has 32 bits:"
            codes, texts = self.column.texts()
            self._refuse(
                Texts(np.where(wrong, codes, -1), texts), f"{why} declare '{self.value.name}' as a float"
            )
        return values

    def _cells(self) -> Texts:
        return self.column.texts().compacted().only(lambda text: not is_gap(text))

    def _refuse(self, cells: Texts, hint: str) -> NoReturn:
        row, cell = cells.first()
        declared = "an int" if self.value.type is ir.INT else f"a {type_text(self.value.type)}"
        raise self.source.error(
            f"'{self.value.name}' is {declared}, but column '{self.column.name}' has {cell}", row, hint
        )
