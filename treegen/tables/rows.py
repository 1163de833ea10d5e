"""Picks the rows of a grid that are data, and says which it left out."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import compress, filterfalse, pairwise, takewhile
from math import isclose

import numpy as np
import polars as pl

from treegen.arrays import Array
from treegen.diagnostics import counted
from treegen.tables import header
from treegen.tables.cells import CUT_SHORT, Cells, Source
from treegen.tables.frames import raw_column
from treegen.tables.grid import FILLED, Grid, Layout, having, is_text, tidied_row
from treegen.tables.header import HEADING, extent
from treegen.tables.names import folded
from treegen.tables.numbers import DecimalMark, is_gap, is_number, is_rare, is_word

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|---")  # as pandas and Unreal write it
_MARKED_DATA = re.compile(r"#([0-9a-f]{6}|[0-9a-f]{8}|(.)\2\2|(?=.*\d)[0-9a-f]{3}|\d*)", re.I)
# Python and polars both take these patterns.
_MARK, _WORD, _WHOLE = r"^\s*(#|//|/\*|```|--+\s*[^-\s]|;+\s*\w)", r"^\s*[^\W\d]", r"^\s*-?\d+\s*$"
_VALUE = r"(?i)^[\W\d_]*\d[\W\d_]*$|^(true|false)$"
_END, _RULE = r"(?i)^[\W_]*(end([ _]of[ _]\w+)?|eof|结束|終了)[\W_]*$", r"^[-=*_~]{3,}$"
_TOTAL = r"(?i)^\W*(sum|summe|gesamt|总和)\W*$|(^| )(sub-?)?totals?\W*$|([合总總小累][计計]|汇总|합계)\W*$"
_AVERAGE = r"^\W*(average|avg|mean|median|m(in|ax)(imum)?|count|std(ev)?|平均[值数]?|最[大小]值|평균)\W*$"
_KEEP = "--keep-marked reads such rows as data"
_SPLIT = "decimal commas have split some numbers in two"
_UNLIKELY, _VERY_UNLIKELY = 1 / 4, 1 / 20
_MOST_NAMES_IN_A_PATTERN = 500


def read_rows(grid: Grid, layout: Layout, source: Source) -> Cells:
    body = _Body(grid, layout, source)
    if not source.options.keep_marked:
        body.skip_marked_rows()
    body.skip_repeated_headers()
    if not source.options.last_row:
        body.skip_second_table()
    if not source.options.keep_marked:
        body.skip_markers()
        body.skip_totals()
    if grid.separator:
        body.keep_empty_rows()
        body.skip_shifted_rows()
        body.skip_short_rows()
    body.skip_overlong_rows()
    return body.cells()


class _Body:
    """Narrows down which rows are data. Masks find the few odd rows, and only those are looked at closely."""

    def __init__(self, grid: Grid, layout: Layout, source: Source) -> None:
        self.grid, self.source, self.columns = grid, source, grid.frame.get_columns()
        self.names, self.headers, start, self.first_rows, self.decimal = layout
        self.typed = header.value_columns(self.first_rows[:9])
        self.within = (grid.lines >= start) & (grid.lines <= (source.options.last_row or sys.maxsize))
        self.kept = self.within.copy() if grid.names else having(FILLED, self.columns, self.within)
        self.wordy = self.kept & ~having(_VALUE, self.columns, self.kept)
        # The odd rows: those with no value in a table of values, and those that start as a header does.
        at = next((at for at, name in enumerate(self.names) if name), 0)
        known = [*self.names[:_MOST_NAMES_IN_A_PATTERN], *(cells[at] for cells in self.headers)]
        starts = "|".join(map(pl.escape_regex, known))
        self.odd = having(rf"^\W*({starts})\s*$", filter(is_text, self.columns[at : at + 1]), self.kept)
        self.odd |= self.wordy & bool(self.typed)

    def _cells(self, row: int | np.integer) -> list[str]:
        return tidied_row(self.grid.frame.row(int(row)))

    def _where(self, test: Callable[[list[str]], object], among: Array) -> list[int]:
        answer = cache(lambda row: test(tidied_row(row)))  # there may be a great many rows of `NA`
        rows = np.flatnonzero(among & self.kept)
        return list(compress(rows.tolist(), map(answer, self.grid.frame[rows].iter_rows())))

    def _skip(self, rows: Sequence[int] | Array, noun: str, why: str = "", hint: str = "") -> None:
        if len(rows):
            self.kept[rows] = self.within[rows] = False
            self.source.note(f"skipped {counted(len(rows), noun)}{why}", self.grid.lines[rows[0]], hint)

    def skip_repeated_headers(self) -> None:
        """A logger that appends to its file writes the header again."""
        known = [list(map(folded, cells[: extent(cells)])) for cells in self.headers]
        rows = self._where(lambda cells: list(map(folded, cells[: extent(cells)])) in known, self.odd)
        self._skip(rows, "row", " repeating the header")

    def skip_second_table(self) -> None:
        """It takes two signs to make a row a header."""
        if not (self.wordy & self.kept).any():
            return
        blank = self.within & ~self.kept  # where most rows stand apart, a blank line means nothing
        after_blank = np.append(False, blank[:-1]) & (self.kept.sum() > blank.sum() + 1)
        after_blank[1:] |= after_blank[:-1].copy()  # a title may stand between
        signs = self._signs_in_columns() + after_blank
        for row in self._where(self._has_new_words, self.odd | (self.wordy & (signs > 0))):
            if signs[row] + self._signs_in_row(cells := self._cells(row)) > 1 and self.kept[:row].any():
                below = [extent(self._cells(row + 1 + at)) for at in np.flatnonzero(self.kept[row + 1 :])[:1]]
                if extent(cells) >= sum(below) > 1 or set(self.names) == set(cells):
                    self._end_above(row, after_blank[row])
                    break

    def _has_new_words(self, cells: list[str]) -> bool:
        """Several words, and none that the first rows have as a category."""
        words = {at: cell for at, cell in enumerate(cells) if is_word(cell)}
        above = takewhile(lambda other: other != cells, self.first_rows)
        recurs = any(words.get(at) == cell for row in above for at, cell in enumerate(row))
        return len(set(words.values())) > 1 and not recurs

    def _signs_in_row(self, cells: list[str]) -> int:
        words = {at: cell for at, cell in enumerate(cells) if is_word(cell)}
        signs = len(set(map(folded, words.values())) & set(map(folded, self.names)))
        signs += any(word in self.names[at : at + 1] for at, word in words.items())
        return signs + (len(self.typed & words.keys()) if self.typed else extent(cells) != extent(self.names))

    def _signs_in_columns(self) -> Array:
        """A header's words occur once in their columns, which is rare among numbers and categories."""
        wordy, found = self.wordy & self.kept, np.zeros_like(self.kept)
        new, opens, chance = wordy[self.kept], np.True_, 1.0
        for column in self.columns:
            if new.any() and is_text(column):
                cells = column.filter(self.kept)
                new &= (once := (cells.is_unique() | cells.is_null()).to_numpy())
                opens &= (cells.is_first_distinct() | cells.is_null()).to_numpy()
                chance *= once.mean()
        if self.typed or not new.any():
            found[self.kept] = new
            return found.astype(int)
        if new[0] and chance < _VERY_UNLIKELY and not (self.source.options.data_row or self.grid.names):
            line = self.grid.lines[self.kept][0]
            hint = f"--data-row {line + 1} skips it, and --data-row {line} reads it as data"
            raise self.source.error("this row is like no other, and may be a second header row", line, hint)
        found[self.kept] = new & np.roll(opens, -1)  # in a table of words, the next row must be new too
        signs = np.sum([having(HEADING, [each], found) for each in self.columns], axis=0)
        signs += found & (chance < _UNLIKELY)
        last = np.flatnonzero(wordy)[-1]  # values in every row below, and in none above, mark a table
        signs[last] += 2 * (found[last] and np.array_equal(wordy[:last], self.kept[:last]))
        return np.asarray(signs)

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

    def skip_markers(self) -> None:
        rows = self._where(self._is_a_marker, self.odd | having(f"{_END}|{_RULE}", self.columns, self.wordy))
        self._skip(rows, "marker row", hint=_KEEP)
        ends = [row for row in rows if re.match(_END, max(self._cells(row)))]
        if len(ends) == 1 and self.kept[ends[0] :].any() and not self.source.options.last_row:
            line, last = self.grid.lines[[ends[0], -1]]
            hint = f"--last-row {line} ends the table here, and --last-row {last} reads on"
            raise self.source.error("this row marks an end, but more rows follow", line, hint)

    def _is_a_marker(self, cells: list[str]) -> bool:
        """One word that no data has: an `END`, or any that stands among numbers as a heading."""
        word = max(cells)
        if not set(cells) <= {word, ""} or any(word in row and row != cells for row in self.first_rows):
            return False
        if self.grid.names and not any(cells[at] for at in self.typed):  # a log's event: {"event": "end"}
            return False
        is_across = self.typed and cells.count(word) >= extent(self.names)
        is_heading = (is_across or len(self.typed) > extent(cells) == 1) and not self.source.deciding
        is_marker = (is_heading and is_word(word)) or re.match(f"{_END}|{_RULE}", word)
        return len(self.names) > 1 and bool(is_marker)

    def skip_totals(self) -> None:
        """Rows that sum up the others. `total` or `Max` may also be a category or a name."""
        named = having(_VALUE, self.columns, having(f"{_TOTAL}|{_AVERAGE}", self.columns[:2], self.kept))
        if (count := np.count_nonzero(data := self.kept & ~named)) < 2:
            return
        first, last = data.argmax(), data.tobytes().rindex(True)
        totals = having(_TOTAL, self.columns[:2], named)
        is_category = (named & ~totals)[:last].any()  # an average counts only below all the data
        named = totals if is_category else named
        rows = np.flatnonzero(named) if named.any() else np.array([last])
        cells = self._cells(row := rows[totals[rows].argmax()])
        others = [other for other in self.first_rows[:9] if other != cells]
        by_column = list(zip(cells, *others, strict=False))
        has_gaps = any(is_gap(cell) and not any(map(is_gap, usual[:2])) for cell, *usual in by_column)
        is_odd = has_gaps or any(is_word(cell) and cell not in usual for cell, *usual in by_column)
        if not (named[row] or (is_odd and count > 3)):
            return
        data[row:] &= row < first  # a total sums the rows above it, unless it stands on top
        adds_up = self._sums_in(row, data) + totals[row] > 1
        is_last, is_apart = row >= last, row > first and not self.kept[row - 1]
        is_bare, is_block = named[row] and sum(map(is_word, cells)) == 1, is_last and len(rows) > 1
        signs = sum([named[row], totals[row], is_bare, is_block, has_gaps, is_apart, is_last, 2 * adds_up])
        if signs > 3:
            self._skip(rows, "row", " of totals or averages", _KEEP)
        elif signs == 3 and is_last and (named[row] or adds_up):
            hint = f"--last-row {self.grid.lines[row] - 1} ends the table above it, and {_KEEP}"
            raise self.source.error("this row may sum up those above, or be data", self.grid.lines[row], hint)

    @np.errstate(all="ignore")
    def _sums_in(self, row: int, others: Array) -> int:
        """How many of a row's numbers are the sums of other rows, or 0 unless most are."""
        fits = []
        for column in compress(self.columns, map(is_number, self._cells(row))):
            if numbers := raw_column("", column, self.decimal).numbers():
                parts, total = np.nan_to_num(numbers.values[others]), numbers.values[row]
                slack = 1e-3 if numbers.kind == "float" else 0
                fits.append(isclose(parts.sum(), total, rel_tol=slack) and int(np.count_nonzero(parts)) > 1)
        return sum(fits) if 2 * sum(fits) > len(fits) else 0

    def skip_marked_rows(self) -> None:
        """Comments, and rows that are switched off as in code. Colours, ranks and map tiles are data."""
        first = self.columns[0]
        if not (marked := having(_MARK, [first], self.kept)).any():
            return
        first = first.cast(pl.String).fill_null("").str.strip_chars()
        marks, plain = first.filter(marked), first.filter(self.kept & ~marked).unique().to_list()
        others = set(filterfalse(is_gap, plain))
        # Beside numbers or in a column of their own, marks can be nothing else.
        numbers = sum(map(is_number, others))
        are_numbers = numbers == len(others) or is_rare(len(others) - numbers, numbers)
        certain = are_numbers and bool(others or (plain and self.names[0][:1] in "#"))
        if self.grid.names and not certain:  # programs write JSON, and put no comments in it
            return
        are_tags = not others or (2 * len(marks) > self.kept.sum() and marks.is_duplicated().any())

        def is_off(cell: str) -> bool:
            is_plainly_off = certain or cell.startswith("##") or cell.lstrip("#/*-; ") in others
            return not is_gap(cell) and (is_plainly_off or not (are_tags or _MARKED_DATA.fullmatch(cell)))

        off = first.is_in(list(filter(is_off, marks.unique()))).to_numpy()
        lone = ~having(FILLED, self.columns[1:], marked) & (len(self.names) > 1)
        self._skip(np.flatnonzero(marked & (off | lone)), "row", " marked with #, //, -- or the like", _KEEP)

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
            self.kept[-1] = False
            self.source.note(CUT_SHORT, grid.lines[-1])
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
        if not last or is_number(last):
            return False
        start = last.removeprefix('"')
        earlier = self.columns[width - 1].head(-1).cast(pl.String).str.strip_chars()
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
        shifted = having(_WHOLE, self.columns[extent(self.names) : len(self.names)], wider)
        for at, column in enumerate(self.columns[1 : len(self.names)], 1):
            words = column.filter(having(_WORD, [column], narrower)).unique().to_list()
            if words := list(filterfalse(is_gap, words)):  # digits in their place push them to the right
                digits = having(_WHOLE, [column], having(_WHOLE, [self.columns[at - 1]], wider))
                later = (each.filter(digits).cast(pl.String) for each in self.columns[at + 1 :])
                shifted |= digits & any(each.is_in(words).any() for each in later)
        if len(rows := np.flatnonzero(shifted)) and self._may_be_split(rows[0]):
            self._skip_misfits(rows, "cells under the wrong names")

    def skip_overlong_rows(self) -> None:
        width = len(self.names)
        if len(rows := np.flatnonzero(having(FILLED, self.columns[width:], self.kept))):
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
        grid, source, rows, columns = self.grid, self.source, np.flatnonzero(self.kept), []
        unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        frame = grid.frame.slice(rows[0], len(rows)) if unbroken else grid.frame[rows]
        spelled = cache(lambda: grid.texts()[rows] if grid.texts else frame)
        beside_numbers = self.decimal if self.decimal.stated else DecimalMark(".", commas="lists")
        for at, (name, cells) in enumerate(zip(self.names, frame, strict=False)):
            if not (_INDEX_NAME.fullmatch(name) or (not at and name[0] == "#" and cells.is_null().all())):
                if not (at or grid.names):
                    name = re.sub("^# (?!of )", "", name)  # as numpy's savetxt writes it
                mark = beside_numbers if at in grid.number_cells else self.decimal
                texts = None if is_text(cells) else partial(lambda at: spelled()[:, at], at)
                columns.append(raw_column(name, cells, mark, texts))
                continue
            held = rows[having(FILLED, [cells], rows >= 0)]
            if len(held) and (at or not cells.is_unique().all()):
                message = f"left out column {at + 1}, which has values but no name"
                hint = f"check whether {_SPLIT}" if at and self._may_be_split(held[0]) else ""
                source.note(message, grid.lines[held[0]], hint)
        return Cells(source.name, len(rows), columns, lambda row: source.place(grid.lines[rows[row]]))
