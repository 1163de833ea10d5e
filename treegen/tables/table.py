"""A table whose columns have been typed. This module needs numpy alone."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, Span, counted, error
from treegen.tables.names import column_named, matched
from treegen.tables.texts import Texts, texts_of_numbers

TIMELINE = RUN_COLUMN, DT_COLUMN = "_run", "_dt"
MAX_COLUMNS = 10_000
MAX_CATEGORIES = 1000  # in a column that is trained on; reading sets no limit

Kind = Literal["float", "int", "bool", "category"]


@dataclass(frozen=True)
class Column:
    """Numbers and bools are any numeric array, with NaN for unknown, so that a caller's array needs no copy.

    A category holds integer positions in `categories`, with -1 for unknown.
    """

    name: str
    kind: Kind
    values: Array
    categories: tuple[str, ...] = ()  # in order of first appearance
    spelling: Callable[[], Texts] | None = field(default=None, compare=False, repr=False)

    @property
    def unknown(self) -> Array:
        return self.values < 0 if self.kind == "category" else np.isnan(self.values)

    def texts(self) -> Texts:
        """The cells as they were written, before any typing."""
        if self.spelling:
            return self.spelling()
        if self.kind == "category":
            return Texts(self.values, self.categories)
        return texts_of_numbers(self.kind, self.values)

    def as_category(self) -> "Column":
        """The column as labels. Numbers keep their text, such as `007`, and bools are `true` and `false`."""
        if self.kind == "category":
            return self
        codes, texts = texts_of_numbers("bool", self.values) if self.kind == "bool" else self.texts()
        labels = Texts(np.where(self.unknown, -1, codes), texts).compacted()
        labels = labels.renamed(str.strip).without_twin_numbers()
        return replace(self, kind="category", values=labels.codes, categories=labels.texts)

    def take(self, rows: Array) -> "Column":
        """Categories keep their positions, even those that no row has any more."""
        spelling = self.spelling
        return replace(self, values=self.values[rows], spelling=spelling and (lambda: spelling().take(rows)))


@dataclass(frozen=True)
class Table:
    name: str  # for messages
    size: int
    columns: dict[str, Column]  # in the file's order, without `_run` and `_dt`
    runs: Array | None = None  # each row's timeline, numbered from 0 in order of first appearance
    dt: Array | None = None
    notices: tuple[Diagnostic, ...] = ()
    locate: Callable[[int], Span] | None = None  # the place of a row as it was read
    rows: Array | None = None  # those that are left, where some were taken
    lists: dict[str, Column] = field(default_factory=dict)  # the columns whose cells are lists of records
    extras: dict[str, Column] = field(default_factory=dict)  # a recording's other columns that start with _

    def column(self, name: str) -> Column:
        """The column that a user means by a name, in any letter case."""
        columns = self.extras | self.columns
        if listed := find_column(name, self.lists):
            raise error(f"column '{listed}' holds lists, not single values", Span(self.name))
        return columns[column_named(name, columns, self.name)]

    def place(self, row: int) -> Span:
        """The file and line of a row, which counts from 0."""
        row = int(row if self.rows is None else self.rows[row])
        return self.locate(row) if self.locate else Span(f"{self.name}[{row}]")

    def take(self, rows: Array) -> "Table":
        """Some rows, by position or by mask. Runs keep their numbers, and so their seeds."""
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return replace(
            self,
            size=len(rows),
            columns={name: column.take(rows) for name, column in self.columns.items()},
            lists={name: column.take(rows) for name, column in self.lists.items()},
            extras={name: column.take(rows) for name, column in self.extras.items()},
            runs=None if self.runs is None else self.runs[rows],
            dt=None if self.dt is None else self.dt[rows],
            rows=rows if self.rows is None else self.rows[rows],
        )

    def labelled(self, target: str) -> "Table":
        """The rows that have a target. A notice counts the others."""
        column = self.column(target)
        if not self.size:
            raise error("this table has a header but no rows", Span(self.name))
        if (gaps := column.unknown).all():
            raise error(f"no row has a value in the target column '{column.name}'", Span(self.name))
        if not gaps.any():
            return self
        message = f"skipped {counted(int(gaps.sum()), 'row')} with no '{column.name}'"
        skipped = Diagnostic(message, self.place(int(gaps.argmax())), severity="notice")
        return replace(self.take(~gaps), notices=(*self.notices, skipped))


def find_column(name: str, names: Collection[str]) -> str | None:
    """The same name, or else the only one that differs just in letter case or spacing."""
    return matched([name], names).get(name)
