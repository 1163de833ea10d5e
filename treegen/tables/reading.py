"""Reads any source into a Table: picks the columns that the caller needs, and has each one typed."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, Span, TreegenError, error, listing
from treegen.tables.binding import columns_for, values_read
from treegen.tables.cells import Cells, RawColumn, Source
from treegen.tables.column_types import ColumnReader
from treegen.tables.lists import holds_lists
from treegen.tables.names import column_named, grouped, matched, nearest_column, squeezed
from treegen.tables.numbers import DecimalMark
from treegen.tables.options import ReadOptions
from treegen.tables.sources import read_sources
from treegen.tables.table import DT_COLUMN, MAX_COLUMNS, RUN_COLUMN, Column, Table, notice
from treegen.tables.texts import Texts
from treegen.tables.vectors import split_vectors

_TIMELINE = (RUN_COLUMN, DT_COLUMN)
_DEFAULTS = ReadOptions()
_CELLS_WORTH_THREADS = 1_000_000


def read_table(
    source: Any,
    options: ReadOptions = _DEFAULTS,
    *,
    target: str | Sequence[str] | None = None,
    categorical: Collection[str] = (),
    drop: Collection[str] = (),
    brain: ir.Brain | Sequence[ir.Brain] | None = None,
    also: Collection[str] = (),
    enums: Collection[str] = (),
    lists: Collection[str] = (),
    if_present: Collection[str] = (),
) -> Table:
    """Reads a path, `-`, a data frame, a dict of columns, a list of any of those, or a Table.

    Given a brain or several, it reads only the columns that they use, the `target` and those in `also`,
    and as labels those of `if_present` that the table has.
    `enums` are like `categorical`, but the table need not have them. `lists` are those that a schema takes.
    """
    if isinstance(source, Table):
        columns = source.columns | {c.name: c.as_category() for c in map(source.column, categorical)}
        dropped = {source.column(name).name for name in drop}
        return replace(source, columns={name: c for name, c in columns.items() if name not in dropped})
    targets = [target] if isinstance(target, str) else list(target or ())
    brains = [brain] if isinstance(brain, ir.Brain) else brain or []
    values = [value for each in brains for value in values_read(each)]
    inputs = [value for value in values if not isinstance(value, ir.Param)]
    names = [*categorical, *drop, *targets, *(value.name for value in inputs)]
    labels = [*categorical, *targets, *enums, *if_present, RUN_COLUMN]
    labels += [value.name for value in values if not _is_numeric(value)]
    deciding = bool(brains) and not targets  # so the results must line up with the rows
    empty_rows = deciding and bool(inputs) and all(getattr(value, "optional", True) for value in inputs)
    known = Source(options=options, names=names, labels=labels, deciding=deciding, empty_rows=empty_rows)
    notices = known.notices
    try:
        sources = read_sources(source, known)
        needed = [*names, *also, *(value.name for value in values)] if brains else None
        sources = [_with_parts(each, [*names, *enums], needed) for each in sources]
        assembly = _Assembly(sources, brains, known)
        forced = [*categorical, *matched(enums, assembly.names).values()]
        named = (targets, forced, drop, also, matched(if_present, assembly.names).values())
        table = assembly.table(*map(assembly.find, named))
    except TreegenError as failure:  # what was skipped or guessed may be the cause
        raise TreegenError(*notices, *failure.diagnostics) from None
    for name in [] if brains else table.lists:
        if not matched(lists, [name]):
            hint = "to learn from it, declare it in a --schema, with lets that count or sum it"
            notices.append(notice(f"left out column '{name}', which holds lists", Span(table.name), hint))
    return replace(table, notices=tuple(notices))


def _is_numeric(value: ir.Input | ir.ListInput | ir.Param) -> bool:
    return not isinstance(value, ir.ListInput) and value.type in ir.NUMERIC


def _each(work: Callable[[Any], Any], columns: Sequence[Any], sources: Sequence[Cells]) -> list[Any]:
    """Polars, which holds a file's columns, lets other threads run while it works."""
    if sum(cells.size for cells in sources if cells.line) * len(columns) < _CELLS_WORTH_THREADS:
        return list(map(work, columns))
    with ThreadPoolExecutor() as pool:
        return list(pool.map(work, columns))


def _with_parts(cells: Cells, whole: Collection[str], needed: Collection[str] | None) -> Cells:
    """Vectors are split, unless they are asked for by their own name, or no part of them is `needed`."""
    present = [raw.name for raw in cells.columns]
    kept = set(matched(whole, present).values())
    if needed is not None:
        lacking = {squeezed(name) for name in set(needed) - matched(needed, present).keys()}
        stems = {name: squeezed(name.partition("(")[0]) for name in present}
        kept |= {name for name in present if not any(each.startswith(stems[name]) for each in lacking)}
    if matched(_TIMELINE, present):
        kept |= {name for name in present if name.startswith("_")}
    parts = _each(lambda raw: [raw] if raw.name in kept else split_vectors(raw), cells.columns, [cells])
    if (width := sum(map(len, parts))) > MAX_COLUMNS:
        raise error(f"this table has {width:,} columns: the limit is {MAX_COLUMNS:,}", Span(cells.name))
    return replace(cells, columns=[raw for some in parts for raw in some])


class _Assembly:
    """Joins the sources by column name. A column goes by its spelling in the first source that has it."""

    def __init__(self, sources: Sequence[Cells], brains: Sequence[ir.Brain], known: Source) -> None:
        self.sources, self.brains, self.options, self.notices = sources, brains, known.options, known.notices
        self.name = listing(dict.fromkeys(cells.name for cells in sources), 3)
        *self.starts, self.size = accumulate((cells.size for cells in sources), initial=0)
        self.named = [grouped(cells.columns, lambda raw: raw.name) for cells in sources]
        self.names = list(self.named[0])
        for columns in self.named[1:]:
            shared = set(matched(self.names, columns).values())
            self.names += [name for name in columns if name not in shared]
        self.spellings = [matched(self.names, columns) for columns in self.named]
        self.timeline = matched(_TIMELINE, self.names)
        # A recorder makes no typing mistakes, and a brain knows its own names.
        self.match_case = self.options.match_case or bool(brains) or len(self.timeline) == len(_TIMELINE)

    def find(self, names: Iterable[str]) -> set[str]:
        return {column_named(name, self.names, self.name) for name in names}

    def table(
        self, aims: set[str], forced: set[str], dropped: set[str], also: set[str], labels: set[str]
    ) -> Table:
        numeric = set[str]()
        for brain in self.brains:
            for value, name in columns_for(brain, self.names, self.name):
                (numeric if _is_numeric(value) else labels).add(name)
            (numeric if brain.returns_float else labels).update(aims)
        asked = numeric | labels | aims | forced | also
        free = [name for name in self.names if name not in dropped and name not in self.timeline.values()]
        aside = {name for name in free if name.startswith("_") and self.timeline and name not in asked}
        used = [name for name in free if name in asked or not (self.brains or name in aside)]

        def read(reader: ColumnReader) -> Column:
            if reader.name in forced:
                return reader.categories()
            is_label = reader.name in labels and reader.name not in numeric
            return reader.labels() if is_label else reader.inferred(reader.name in numeric)

        table = Table(self.name, self.size, {}, *self._timelines(dropped), locate=self._locate)
        first = {name: self._reader(name, table, is_target=not self.brains) for name in used if name in aims}
        table = replace(table, columns={name: read(reader) for name, reader in first.items()})
        # Rows with no target are skipped before the rest is typed, unless they pass time or get a decision.
        if len(first) == 1 and not (self.brains or self.timeline) and not table.column(*first).unknown.all():
            table = table.labelled(*first)
        rest = [self._reader(name, table) for name in used if name not in first]
        typed = table.columns | {column.name: column for column in _each(read, rest, self.sources)}
        self.notices += [each for source in (*first.values(), *rest) for each in source.notices]
        self.notices += table.notices
        lists = {name: typed[name] for name in used if holds_lists(typed[name])}
        extras = {name: self._reader(name, table, may_lack=True).labels() for name in sorted(aside)}
        if run := self.timeline.get(RUN_COLUMN):
            extras[RUN_COLUMN] = self._reader(run, table, may_lack=True).labels()
        columns = {name: typed[name] for name in used if name not in lists}
        return replace(table, columns=columns, lists=lists, extras=extras)

    def _locate(self, row: int) -> Span:
        at = bisect_right(self.starts, row) - 1
        return self.sources[at].place(row - self.starts[at])

    def _reader(
        self, name: str, table: Table, is_target: bool = False, may_lack: bool = False
    ) -> ColumnReader:
        parts = []
        for at, cells in enumerate(self.sources):
            if (raw := self._raw(at, name)) is None and not may_lack:
                message = f"there is no column '{name}' here, though another file has one"
                hint = nearest_column(name, self.named[at]) + "\nor leave it out with --drop"
                raise error(message, Span(cells.name), hint)
            parts.append(raw or _blank(name, cells.size))
        return ColumnReader(
            name, parts, table.place, self.match_case, self.options.percent, table.rows, is_target
        )

    def _raw(self, source: int, name: str) -> RawColumn | None:
        if name not in self.spellings[source]:
            return None
        raw, *twins = self.named[source][self.spellings[source][name]]
        if twins:
            cells = self.sources[source]
            positions = [at for at, column in enumerate(cells.columns, 1) if column.name == raw.name]
            message = f"duplicate header: columns {listing(positions)} are each named '{raw.name}'"
            raise error(message, Span(cells.name), "rename or delete one, or leave them all out with --drop")
        return raw

    def _timelines(self, dropped: set[str]) -> tuple[Array | None, Array | None]:
        """Runs of different sources stay apart. With `_dt` alone, a source is one run."""
        kept = {role: name for role, name in self.timeline.items() if name not in dropped}
        run_name, dt_name = kept.get(RUN_COLUMN, ""), kept.get(DT_COLUMN, "")
        if not (run_name or dt_name):
            return None, None
        runs, steps, count = [], [], 0
        for at, cells in enumerate(self.sources):
            run, dt = self._raw(at, run_name), self._raw(at, dt_name)
            if run:
                ids = run.texts().renamed(str.strip)
                codes = Texts(ids.codes + 1, ("", *ids.texts)).compacted().codes  # a blank is a run too
            else:
                codes = np.zeros(cells.size, np.int32) if dt else np.arange(cells.size)
            runs.append(codes + count)
            count += int(codes.max(initial=-1)) + 1
            steps.append(_seconds(dt, cells, self.notices) if dt else np.zeros(cells.size))
        return np.concatenate(runs), np.concatenate(steps) if dt_name else None


def _blank(name: str, size: int) -> RawColumn:
    return RawColumn(name, lambda: Texts(np.full(size, -1), ()), lambda: None, DecimalMark())


def _seconds(raw: RawColumn, cells: Cells, notices: list[Diagnostic]) -> Array:
    reader = ColumnReader(raw.name, [raw], cells.place, match_case=True, notices=notices)
    column = reader.inferred(wants_numbers=True)
    if column.kind == "category":
        raise error(f"column '{raw.name}' must hold seconds as numbers", cells.place(0))
    return column.values
