"""Finds the table in a grid of cells, from a text file or a worksheet, and says which rows it left out."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from itertools import compress, filterfalse, pairwise, takewhile
from typing import NamedTuple

import numpy as np
import polars as pl

from treegen.arrays import Array
from treegen.diagnostics import counted
from treegen.tables import header
from treegen.tables.cells import Cells, Source
from treegen.tables.frames import text_column
from treegen.tables.header import HEADING, Row, Rows, extent, is_word
from treegen.tables.names import folded, tidied
from treegen.tables.numbers import DecimalMark, decimal_mark, is_gap, is_number, is_rare

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|---")  # as pandas and Unreal write it
_MARKED_DATA = re.compile(r"#([0-9a-f]{6}|[0-9a-f]{8}|fff|(?=.*\d)[0-9a-f]{3}|\d*)", re.I)
# Python and polars both take these patterns.
_MARK, _WORD, _WHOLE = r"^\s*(#|//|/\*|```|--+\s*[^-\s]|;+\s*\w)", r"^\s*[^\W\d]", r"^\s*-?\d+\s*$"
_FILLED, _VALUE = r"\S", r"(?i)^[\W\d_]*\d[\W\d_]*$|^(true|false)$"
_END = r"(?i)^[\W_]*(end([ _]of[ _]\w+)?|eof|结束|終了)[\W_]*$|^[-=*_~]{3,}$"
_TOTAL = r"(?i)^\W*((grand |sub-? ?)?totals?|sum|summe|gesamt|[合总總小累][计計]|汇总|总和|합계)\W*$"
_SUMMARY = _TOTAL + r"|^\W*(average|avg|mean|median|m(in|ax)(imum)?|count|平均[值数]?|最[大小]值|평균)\W*$"
_SPLIT = "decimal commas have split some numbers in two"
_UNLIKELY, _VERY_UNLIKELY = 1 / 4, 1 / 20


class Grid(NamedTuple):
    """Rows of cells, blank ones too."""

    frame: pl.DataFrame
    lines: Array
    widths: Array  # how many cells each row was written with
    separator: str = ""  # a workbook has none
    ends_in_mid_line: bool = False
    number_cells: Collection[int] = ()  # the columns in which a workbook stores numbers
    texts: Callable[[], pl.DataFrame] | None = None  # where `frame` holds numbers: every cell as text


class Layout(NamedTuple):
    """What the top of a grid shows."""

    names: Sequence[str]
    headers: Rows  # the names as they were written, and any further header rows
    start: int  # the first line of data
    first_rows: Rows
    decimal: DecimalMark


def find_layout(grid: Grid, source: Source) -> Layout:
    options = source.options
    searched = header.SEARCHED_ROWS + max(options.header_row or 0, options.data_row or 0)
    if not len(filled := np.flatnonzero(_having(_FILLED, grid.frame, grid.lines > 0))[:searched]):
        raise source.error("this table is empty")
    top = list(map(Row, grid.lines[filled].tolist(), map(_tidied, grid.frame[filled].rows())))
    headers, start = header.find_header(top, source)
    line, names = headers[0]
    names = names[: max(grid.widths[grid.lines == line].sum(), extent(names))]
    rows = [row.cells for row in top if row.line >= start]
    typed_in = (cells for at, cells in enumerate(zip(*rows, strict=True)) if at not in grid.number_cells)
    decimal = source.decimal if options.decimal else decimal_mark(typed_in, grid.separator)
    return Layout(names, [row.cells for row in headers], start, rows, decimal)


def read_rows(grid: Grid, layout: Layout, source: Source) -> Cells:
    body = _Body(grid, layout, source)
    if not source.options.keep_marked:
        body.skip_marked_rows()
    body.skip_other_headers()
    body.skip_totals()
    if grid.separator:
        body.keep_empty_rows()
        body.skip_shifted_rows()
        body.skip_short_rows()
    body.skip_overlong_rows()
    return body.cells()


def _tidied(cells: Iterable[object]) -> list[str]:
    return ["" if cell is None else tidied(str(cell)) for cell in cells]


def _having(pattern: str, columns: Iterable[pl.Series], among: Array) -> Array:
    """Those rows in which some cell matches, with 0 for any parsed value. Each column is asked of fewer."""
    left, takes_values = among.copy(), re.search(pattern, "0")
    for column in sorted(columns, key=lambda column: column.dtype == pl.String):
        if column.dtype == pl.String and left.any():
            left[left] = ~column.filter(left).str.contains(pattern).fill_null(False).to_numpy()
        elif takes_values and left.any():
            left &= column.has_nulls() and column.is_null().to_numpy()
    return np.logical_and(among, ~left)


class _Body:
    """Narrows down which rows are data."""

    def __init__(self, grid: Grid, layout: Layout, source: Source) -> None:
        self.grid, self.source, self.columns = grid, source, grid.frame.get_columns()
        self.names, self.headers, start, self.first_rows, self.decimal = layout
        self.typed = header.value_columns(self.first_rows[:9])
        self.within = (grid.lines >= start) & (grid.lines <= (source.options.last_row or sys.maxsize))
        self.kept = _having(_FILLED, self.columns, self.within)

    def _cells(self, row: int | np.integer) -> list[str]:
        return _tidied(self.grid.frame.row(int(row)))

    def _skip(self, rows: Sequence[int] | Array, noun: str, why: str = "", hint: str = "") -> None:
        if len(rows):
            self.kept[rows] = self.within[rows] = False
            self.source.note(f"skipped {counted(len(rows), noun)}{why}", self.grid.lines[rows[0]], hint)

    def skip_other_headers(self) -> None:
        """A logger that appends to its file writes the header again. Another header starts another table."""
        known = [[folded(cell) for cell in cells[: extent(cells)]] for cells in self.headers]
        wordy = self.kept & ~_having(_VALUE, self.columns, self.kept)
        # Where most rows stand apart, a blank line means nothing.
        blank = self.within & ~self.kept
        after_blank = np.append(False, blank[:-1]) & (self.kept.sum() > blank.sum() + 1)
        after_blank[1:] |= after_blank[:-1].copy()  # a title may stand between
        signs = self._signs_of_headers(wordy) + after_blank
        suspects = wordy & ((signs > 0) | bool(self.typed))
        suspects[np.flatnonzero(wordy)[-1:]] = True  # it may mark the end
        at = next((at for at, name in enumerate(self.names) if name), 0)
        if self.columns[at].dtype == pl.String:
            starts = [*self.names, *(cells[at] for cells in self.headers)]
            suspects |= self.columns[at].str.strip_chars().is_in(starts).fill_null(False).to_numpy()
        rows, stop = np.flatnonzero(suspects & self.kept), self.source.options.last_row
        by_role: dict[str, list[int]] = {"repeat": [], "marker": []}

        @cache  # a column of numbers may have a great many rows of `NA`
        def role(written: tuple[object, ...], signs: int) -> str:
            cells = _tidied(written)
            if [folded(cell) for cell in cells[: extent(cells)]] in known:
                return "repeat"
            if not self.source.options.keep_marked and self._is_a_marker(cells):
                return "marker"
            return "header" if not stop and self._is_like_a_header(cells, signs) else "data"

        for row, written in zip(rows.tolist(), self.grid.frame[rows].iter_rows(), strict=True):
            if (found := role(written, int(signs[row]))) in by_role:
                by_role[found].append(row)
            elif found == "header" and self.kept[:row].any():
                later = np.flatnonzero(self.kept[row + 1 :])
                below = extent(self._cells(row + 1 + later[0])) if len(later) else 0
                if extent(written) >= below > 1 or set(self.names) == set(written):
                    self._end_above(row, after_blank[row])
                    break
        self._skip(by_role["repeat"], "row", " repeating the header")
        self._skip(by_role["marker"], "marker row", hint="--keep-marked reads such rows as data")

    def _is_a_marker(self, cells: list[str]) -> bool:
        """One word that no data has: an `END`, or any that is written in every column, numeric ones too."""
        word = max(cells)
        if not set(cells) <= {word, ""} or any(word in row and row != cells for row in self.first_rows):
            return False
        is_across = self.typed and cells.count(word) >= extent(self.names) and is_word(word)
        return len(self.names) > 1 and bool(re.match(_END, word) or (is_across and not self.source.deciding))

    def _signs_of_headers(self, wordy: Array) -> Array:
        """A header's words occur once in their columns, which is rare among numbers and categories."""
        new, opens, chance = wordy[self.kept], np.True_, 1.0
        for column in self.columns:
            if new.any() and column.dtype == pl.String:
                cells = column.filter(self.kept)
                new &= (once := (cells.is_unique() | cells.is_null()).to_numpy())
                opens &= (cells.is_first_distinct() | cells.is_null()).to_numpy()
                chance *= once.mean()
        found = np.zeros_like(wordy)
        if self.typed or not new.any():
            found[self.kept] = new
            return found.astype(np.int8)
        if new[0] and chance < _VERY_UNLIKELY and not self.source.options.data_row:
            line = self.grid.lines[self.kept][0]
            hint = f"--data-row {line + 1} skips it, and --data-row {line} reads it as data"
            raise self.source.error("this row is like no other, and may be a second header row", line, hint)
        found[self.kept] = new & np.roll(opens, -1)  # in a table of words, the next row must be new too
        signs = np.sum([_having(HEADING, [each], found) for each in self.columns], axis=0)
        signs += found & (chance < _UNLIKELY)
        last = np.flatnonzero(wordy)[-1]  # values in every row below, and in none above, mark a table
        signs[last] += 2 * (found[last] and np.array_equal(wordy[:last], self.kept[:last]))
        return np.asarray(signs)

    def _is_like_a_header(self, cells: list[str], signs: int) -> bool:
        """It takes two signs, and no word that the first rows have as a category."""
        words = {at: cell for at, cell in enumerate(cells) if is_word(cell)}
        signs += len(set(map(folded, words.values())) & set(map(folded, self.names)))
        signs += any(word in self.names[at : at + 1] for at, word in words.items())
        signs += len(self.typed & words.keys()) if self.typed else extent(cells) != extent(self.names)
        above = takewhile(lambda other: other != cells, self.first_rows)
        recurs = any(word in other[at : at + 1] for other in above for at, word in words.items())
        return signs > 1 and len(set(words.values())) > 1 and not (recurs or re.match(_MARK, cells[0]))

    def _end_above(self, row: int, after_blank: bool) -> None:
        line, last = self.grid.lines[[row, -1]]
        choices = f"--header-row {line} reads the second table, and --last-row {last} takes it for more rows"
        if not after_blank:
            hint = f"--last-row {line - 1} ends the table above it, {choices}"
            raise self.source.error("a second header row names other columns than the first", line, hint)
        message = f"skipped a second table of {counted(int(self.kept[row + 1 :].sum()), 'row')}"
        self.source.note(message, line, choices)
        while self.within[row - 1] and row > 1 and sum(map(bool, self._cells(row - 1))) < 2:  # its title
            row -= 1
        self.kept[row:] = self.within[row:] = False

    def skip_totals(self) -> None:
        decimal = self.decimal
        """Rows that sum up the others. `total` or `Max` may also be a category or a name."""
        lines = self.grid.lines[self.kept]
        if len(lines) < 3 or lines[-1] == self.source.options.last_row:
            return
        last, as_data = (
            int(self.grid.lines.searchsorted(lines[-1])),
            f"--last-row {lines[-1]} keeps every row",
        )
        doubted = None
        for at, column in enumerate(self.columns[:2]):
            labelled = _having(_VALUE, self.columns, _having(_SUMMARY, [column], self.kept))
            if not (labelled.any() and (others := self.kept & ~labelled).any()):
                continue
            worded = _having(_WORD, self.columns[:at] + self.columns[at + 1 :], self.kept)
            rows, are_totals = np.flatnonzero(labelled), _having(_TOTAL, [column], labelled).any()
            at_end, are_bare = not others[rows[0] :].any(), not worded[rows].any()
            # Of these three signs, it takes two.
            if (
                are_bare
                and sum([are_totals, at_end, worded[others].all() or (are_totals and at in self.typed)]) > 1
            ):
                self._skip(rows, "row", " of totals or averages", as_data)
            elif at_end and (are_totals or are_bare):
                doubted = self.grid.lines[rows[0]]
        if not doubted and self.kept[last] and self._adds_up(cells := self._cells(last), decimal):
            if all(cells[: extent(self.names)]):
                doubted = lines[-1]
            else:
                self._skip([last], "row", " of totals", as_data)
        if doubted:
            hint = f"--last-row {lines[lines < doubted][-1]} ends the table above it, and {as_data}"
            raise self.source.error("this row may be data, or may sum up those above", doubted, hint)

    def _adds_up(self, last: list[str], decimal: DecimalMark) -> bool:
        """Whether each number of the last row is its column's sum, and two of them exceed all above."""
        greatest = 0
        for column in compress(self.columns, map(is_number, last)):
            numbers = text_column("", column.filter(self.kept), decimal).numbers()
            if not numbers or not np.isclose(np.nansum(numbers.values[:-1]), numbers.values[-1], 1e-3):
                return False
            greatest += np.nanmax(numbers.values[:-1], initial=0) < numbers.values[-1]
        return greatest > 1 and self.kept.sum() > 3

    def skip_marked_rows(self) -> None:
        """Comments, and rows that are switched off as in code. Colours, ranks and map tiles are data."""
        first = self.columns[0]
        if first.dtype != pl.String or not (marked := _having(_MARK, [first], self.kept)).any():
            return
        marks = first.filter(marked).str.strip_chars()
        plain = first.filter(self.kept & ~marked).fill_null("").str.strip_chars().unique().to_list()
        others = {cell for cell in plain if not is_gap(cell)}
        # Beside numbers or in a column of their own, marks can be nothing else.
        certain = all(map(is_number, others)) and bool(others or (plain and self.names[0][:1] in "#"))
        are_tags = not others or (2 * len(marks) > self.kept.sum() and marks.is_duplicated().any())

        def is_off(cell: str) -> bool:
            is_plainly_off = certain or cell.startswith("##") or cell.lstrip("#/*-; ") in others
            return not is_gap(cell) and (is_plainly_off or not (are_tags or _MARKED_DATA.fullmatch(cell)))

        off = first.str.strip_chars().is_in(list(filter(is_off, marks.unique()))).fill_null(False).to_numpy()
        lone = ~_having(_FILLED, self.columns[1:], marked) & (len(self.names) > 1)
        self._skip(np.flatnonzero(marked & lone), "comment line")
        hint = "--keep-marked reads such rows as data"
        self._skip(np.flatnonzero(marked & off & ~lone), "row", " marked with #, //, -- or the like", hint)

    def keep_empty_rows(self) -> None:
        """Empty rows that are data: `""`, as programs write a lone unknown, and those that are expected."""
        width, widths = len(self.names), self.grid.widths
        if width == 1:
            self.kept |= self.within & (self.columns[0].cast(pl.String) == "").fill_null(False).to_numpy()
        if not self.source.deciding:
            return
        empty = np.flatnonzero(self.within & ~self.kept & (widths == width))
        if width == 1 or not self.source.empty_rows:  # spreadsheets and people leave empty rows at the end
            empty = empty[empty < np.flatnonzero(self.kept).max(initial=0)]
        if self.source.empty_rows:
            self.kept[empty] = True
        else:
            self._skip(empty, "empty row", ", so later results move up", "write ? in a row of unknowns")

    def skip_short_rows(self) -> None:
        grid, width, count = self.grid, extent(self.names), int(self.kept.sum())
        short = np.flatnonzero(self.kept & (grid.widths < width))
        # Some programs leave off empty last cells.
        habit = len(short) > 1 and not is_rare(len(short), count - len(short))
        may_be_cut = grid.ends_in_mid_line and count > 1 and self.kept[-1]
        if may_be_cut and (self._ends_in_half_a_word(width) or (grid.widths[-1] < width and not habit)):
            self._skip([-1], "row", ": the last line is cut short")
        if len(short := short[self.kept[short]]):
            message = f"{counted(len(short), 'row has', 'rows have')} fewer cells than the header's {width}"
            if grid.separator == " ":
                message, hint = f"{message}, and spaces do not show which are blank", "write ? in those cells"
                raise self.source.error(message, grid.lines[short[0]], hint)
            hint = f"check whether {_SPLIT}" if self._may_be_split(np.argmax(grid.widths * self.kept)) else ""
            self.source.note(f"{message}, so the last columns are unknown there", grid.lines[short[0]], hint)

    def _ends_in_half_a_word(self, width: int) -> bool:
        """Whether the last cell is a new `pat` in a column that has had `patrol` more than once."""
        last = self._cells(-1)[width - 1]
        if not last or is_number(last) or self.columns[width - 1].dtype != pl.String:
            return False
        start, earlier = last.removeprefix('"'), self.columns[width - 1].head(-1).str.strip_chars()
        endings = earlier.filter(earlier.str.starts_with(start)).str.slice(len(start))
        if start != last:
            return len(endings) > 0 and not (earlier == last).any()
        cut = endings.filter(endings.str.contains(r"^[\p{Ll}\p{Lo}]"))
        return bool(cut.is_duplicated().any()) and not (endings == "").any()

    def skip_shifted_rows(self) -> None:
        """Where the header has a column to spare, a row with `17,5` for one number is not too long for it."""
        widths = self.grid.widths[self.kept]
        least, most = widths.min(initial=len(self.names)), widths.max(initial=0)
        if least >= most or self.grid.separator != "," or self.source.options.decimal == ".":
            return
        wider, narrower = self.kept & (self.grid.widths > least), self.kept & (self.grid.widths < most)
        shifted = _having(_WHOLE, self.columns[extent(self.names) : len(self.names)], wider)
        for at, column in enumerate(self.columns[1 : len(self.names)], 1):
            words = column.filter(_having(_WORD, [column], narrower)).unique().to_list()
            if words := list(filterfalse(is_gap, words)):  # digits in their place push them to the right
                digits = _having(_WHOLE, [column], _having(_WHOLE, [self.columns[at - 1]], wider))
                later = (each.filter(digits).cast(pl.String) for each in self.columns[at + 1 :])
                shifted |= digits & any(each.is_in(words).any() for each in later)
        if len(rows := np.flatnonzero(shifted)) and self._may_be_split(rows[0]):
            self._skip_misfits(rows, "cells under the wrong names")

    def skip_overlong_rows(self) -> None:
        width = len(self.names)
        if len(rows := np.flatnonzero(_having(_FILLED, self.columns[width:], self.kept))):
            self._skip_misfits(rows, f"more cells than the header's {width}")

    def _may_be_split(self, row: int | np.integer) -> bool:
        cells = self._cells(row)
        pairs = sum(a.lstrip("-").isdigit() and b.isdigit() for a, b in pairwise(cells))
        return self.grid.separator == "," and pairs >= max(1, extent(cells) - len(self.names))

    def _skip_misfits(self, rows: Array, fault: str) -> None:
        message, separator = f"{counted(len(rows), 'row has', 'rows have')} {fault}", self.grid.separator
        hint = f"put quotes round a cell that holds {separator!r}, name every column, or pass --separator"
        if self._may_be_split(rows[0]):
            message += f", probably because {_SPLIT}"
            hint = "write numbers with a point (in C#, CultureInfo.InvariantCulture), or put ; between cells"
            if extent(self._cells(rows[0])) <= len(self.names):
                hint += "\nif no number is split, --decimal . reads the cells where they stand"
        if self.source.deciding or not is_rare(len(rows), int(self.kept.sum()) - len(rows)):
            raise self.source.error(message, self.grid.lines[rows[0]], hint)
        self.kept[rows] = False
        self.source.note(f"{message}: skipped", self.grid.lines[rows[0]], hint)

    def cells(self) -> Cells:
        grid, decimal, rows, columns = self.grid, self.decimal, np.flatnonzero(self.kept), []
        unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        frame = grid.frame.slice(rows[0], len(rows)) if unbroken else grid.frame[rows]
        spelled = cache(lambda: grid.texts()[rows] if grid.texts else frame)
        beside_numbers = decimal if decimal.stated else DecimalMark(".", commas="lists")
        for at, (name, cells) in enumerate(zip(self.names, frame, strict=False)):
            if not (_INDEX_NAME.fullmatch(name) or (not at and name[0] == "#" and cells.is_null().all())):
                name = name if at else name.removeprefix("# ")  # as numpy's savetxt writes it
                mark = beside_numbers if at in grid.number_cells else decimal
                texts = None if cells.dtype == pl.String else partial(lambda at: spelled()[:, at], at)
                columns.append(text_column(name, cells, mark, texts))
            elif len(held := rows[_having(_FILLED, [cells], rows >= 0)]) and (
                at or not cells.is_unique().all()
            ):
                message = f"left out column {at + 1}, which has values but no name"
                hint = f"check whether {_SPLIT}" if at and self._may_be_split(held[0]) else ""
                self.source.note(message, grid.lines[held[0]], hint)
        return Cells(self.source.name, len(rows), columns, lambda row: int(grid.lines[rows[row]]))
