"""Reads any source into a Table: picks the columns that the caller needs, and has each one typed."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Span, TreegenError, error, listing
from treegen.tables.arrays import array_column
from treegen.tables.binding import columns_for, values_read
from treegen.tables.cells import Cells, RawColumn, Source
from treegen.tables.column_types import ColumnReader
from treegen.tables.lists import holds_lists
from treegen.tables.names import column_named, grouped, matched, nearest_column
from treegen.tables.options import ReadOptions
from treegen.tables.sources import read_sources
from treegen.tables.table import DT_COLUMN, RUN_COLUMN, TIMELINE, Column, Table
from treegen.tables.texts import Texts
from treegen.tables.vectors import with_parts


def read_table(
    source: Any,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    *,
    target: str | None = None,
    categorical: Collection[str] = (),
    drop: Collection[str] = (),
    brain: ir.Brain | Sequence[ir.Brain] | None = None,
    also: Collection[str] = (),
    labels: Collection[str] = (),
) -> Table:
    """Reads a path, `-`, a data frame, a dict of columns, a list of any of those, or a Table.

    Given a brain or several, it reads only the columns that they use, the `target` and those in `also`.
    `labels` are like `categorical`, but the table need not have them.
    """
    if isinstance(source, Table):
        columns = source.columns | {c.name: c.as_category() for c in map(source.column, categorical)}
        dropped = {source.column(name).name for name in drop}
        return replace(source, columns={name: c for name, c in columns.items() if name not in dropped})
    targets, brains = [target] if target else [], [brain] if isinstance(brain, ir.Brain) else brain or []
    values = [value for each in brains for value in values_read(each)]
    inputs = [value for value in values if not isinstance(value, ir.Param)]
    names = [*categorical, *drop, *targets, *(value.name for value in inputs)]
    spelled = [*categorical, *targets, *labels, RUN_COLUMN, *(v.name for v in values if not _is_numeric(v))]
    deciding = bool(brains) and not targets  # so the results must line up with the rows
    empty_rows = deciding and bool(inputs) and all(getattr(value, "optional", True) for value in inputs)
    known = Source(options, [], names, spelled, deciding, empty_rows)
    try:
        needed = [*names, *also, *(value.name for value in values)] if brains else None
        sources = [with_parts(each, [*names, *labels], needed) for each in read_sources(source, known)]
        assembly = _Assembly(sources, brains, known)
        named = (targets, categorical, drop, also, matched(labels, assembly.names).values())
        return assembly.table(*map(assembly.find, named))
    except TreegenError as failure:  # what was skipped or guessed may be the cause
        raise TreegenError(*known.notices, *failure.diagnostics) from None


def _is_numeric(value: ir.Input | ir.ListInput | ir.Param) -> bool:
    return not isinstance(value, ir.ListInput) and value.type in ir.NUMERIC


class _Assembly:
    """Joins the sources by column name. A column goes by its spelling in the first source that has it."""

    def __init__(self, sources: Sequence[Cells], brains: Sequence[ir.Brain], known: Source) -> None:
        self.sources, self.brains = sources, brains
        self.name = listing(dict.fromkeys(cells.name for cells in sources), 3)
        *self.starts, self.size = accumulate((cells.size for cells in sources), initial=0)
        self.names: dict[str, dict[int, list[RawColumn]]] = {}  # by each source that has the name
        for at, cells in enumerate(sources):
            columns = grouped(cells.columns, lambda raw: raw.name)
            earlier = {own: name for name, own in matched(self.names, columns).items()}
            for name, alike in columns.items():
                self.names.setdefault(earlier.get(name, name), {})[at] = alike
        self.timeline = matched(TIMELINE, self.names)
        # A recorder makes no typing mistakes, and a brain knows its own names.
        is_exact = bool(brains) or len(self.timeline) == len(TIMELINE)
        self.known = known._replace(options=replace(known.options, match_case=True)) if is_exact else known

    def find(self, names: Iterable[str]) -> set[str]:
        return {column_named(name, self.names, self.name) for name in names}

    def table(
        self, aims: set[str], forced: set[str], drop: set[str], also: set[str], labels: set[str]
    ) -> Table:
        numeric = set[str]()
        for brain in self.brains:
            for value, name in columns_for(brain, self.names, self.name):
                (numeric if _is_numeric(value) else labels).add(name)
            (numeric if brain.returns_float else labels).update(aims)
        asked = numeric | labels | aims | forced | also
        free = [name for name in self.names if name not in drop and name not in self.timeline.values()]
        aside = {name: name for name in sorted(set(free) - asked) if self.timeline and name.startswith("_")}
        used = [name for name in free if name in asked or not (self.brains or name in aside)]
        table = Table(self.name, self.size, {}, *self._timelines(drop), locate=self._locate)

        def read(name: str) -> Column:
            source, is_target = self.known._replace(locate=table.place), name in aims and not self.brains
            reader = ColumnReader(name, self._parts(name), source, table.rows, is_target)
            if name in forced or (name in labels and not self.brains):
                return reader.categories()
            return reader.labels() if name in labels - numeric else reader.inferred(name in numeric)

        first = {name: read(name) for name in used if name in aims}
        table = replace(table, columns=first)
        # Rows with no target are skipped before the rest is typed, unless they pass time or get a decision.
        if first and not (self.brains or self.timeline) and not table.column(*first).unknown.all():
            table = table.labelled(*first)
        typed = {name: table.columns.get(name) or read(name) for name in used}
        lists = {name: typed.pop(name) for name in used if holds_lists(typed[name])}
        aside |= {role: name for role, name in self.timeline.items() if role == RUN_COLUMN}
        quiet = self.known._replace(notices=[])
        extras = {
            role: ColumnReader(name, self._parts(name, may_lack=True), quiet).labels()
            for role, name in aside.items()
        }
        notices = (*self.known.notices, *table.notices)
        return replace(table, columns=typed, lists=lists, extras=extras, notices=notices)

    def _locate(self, row: int) -> Span:
        at = bisect_right(self.starts, row) - 1
        return self.sources[at].place(row - self.starts[at])

    def _parts(self, name: str, may_lack: bool = False) -> list[RawColumn]:
        parts = []
        for at, cells in enumerate(self.sources):
            if (raw := self._raw(at, name)) is None and not may_lack:
                message = f"there is no column '{name}' here, though another file has one"
                hint = nearest_column(name, [each.name for each in cells.columns])
                raise error(message, Span(cells.name), f"{hint}\nor leave it out with --drop")
            parts.append(raw or array_column(name, [None] * cells.size, self.known.decimal))
        return parts

    def _raw(self, source: int, name: str) -> RawColumn | None:
        alike, cells = self.names.get(name, {}).get(source, []), self.sources[source]
        if len(alike) > 1:
            positions = [at for at, column in enumerate(cells.columns, 1) if column.name == alike[0].name]
            message = f"duplicate header: columns {listing(positions)} are each named '{alike[0].name}'"
            raise error(message, Span(cells.name), "rename or delete one, or leave them all out with --drop")
        return alike[0] if alike else None

    def _timelines(self, dropped: set[str]) -> tuple[Array | None, Array | None]:
        """Runs of different sources stay apart. With `_dt` alone, a source is one run."""
        if not (kept := {role: name for role, name in self.timeline.items() if name not in dropped}):
            return None, None
        runs, steps, count = [], [], 0
        for at, cells in enumerate(self.sources):
            run, dt = (self._raw(at, kept.get(role, "")) for role in TIMELINE)
            if run:
                ids = run.texts().renamed(str.strip)
                codes = Texts(ids.codes + 1, ("", *ids.texts)).compacted().codes  # a blank is a run too
            else:
                codes = np.zeros(cells.size, np.int32) if dt else np.arange(cells.size)
            runs.append(codes + count)
            count += int(codes.max(initial=-1)) + 1
            steps.append(self._seconds(dt, cells) if dt else np.zeros(cells.size))
        return np.concatenate(runs), np.concatenate(steps) if DT_COLUMN in kept else None

    def _seconds(self, raw: RawColumn, cells: Cells) -> Array:
        source = self.known._replace(locate=cells.place)
        column = ColumnReader(raw.name, [raw], source).inferred(wants_numbers=True)
        if column.kind == "category":
            raise source.error(f"column '{raw.name}' must hold seconds as numbers")
        return column.values
