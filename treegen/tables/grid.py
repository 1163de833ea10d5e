"""Finds the table in a grid of cells, from a text file or a worksheet, and says which rows it left out."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise, takewhile

import numpy as np
import polars as pl

from treegen.arrays import Array
from treegen.diagnostics import counted
from treegen.tables.cells import Cells, Source
from treegen.tables.frames import text_column
from treegen.tables.header import SEARCHED_ROWS, Header, Row, extent, find_header, is_word, value_columns
from treegen.tables.names import folded, matched, tidied
from treegen.tables.numbers import BOOLS, FEW_NUMBERS, DecimalMark, decimal_mark, is_gap, is_number, is_rare

Types = list[type[pl.DataType]]

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|---")  # as pandas and Unreal write it
_MARK, _FILLED, _VALUE = r"^\s*(#|//|```)", r"\S", r"(?i)^[^\p{L}]*\d[^\p{L}]*$|^(true|false)$"
_MARKED_DATA = re.compile(r"#([0-9a-f]{6}|[0-9a-f]{8}|fff|(?=.*\d)[0-9a-f]{3}|\d*)", re.I)


@dataclass(frozen=True)
class Grid:
    """Rows of cells, blank ones too. A workbook has no separator, widths or cut line."""

    frame: pl.DataFrame
    lines: Array
    separator: str = ""
    widths: Array | None = None  # how many cells each row was written with
    ends_in_mid_line: bool = False
    number_cells: Collection[int] = ()  # the columns in which a workbook stores numbers
    # Where this is only the top of a text: all of it from some line on, given the types of its columns.
    whole: Callable[[int, Types], Grid] | None = None
    texts: Callable[[], pl.DataFrame] | None = None  # where `frame` holds numbers: every cell as text


def read_grid(grid: Grid, source: Source) -> Cells:
    options = source.options
    stated = max(options.header_row or 0, options.data_row or 0)
    filled = np.flatnonzero(_having(_FILLED, grid.frame, grid.lines > 0))[: stated + SEARCHED_ROWS]
    if not len(filled):
        raise source.error("this table is empty")
    top = list(map(Row, grid.lines[filled].tolist(), map(_tidied, grid.frame[filled].rows())))
    header = find_header(top, source)
    line, names = header.rows[0]
    written = grid.widths[grid.lines == line].sum() if grid.widths is not None and line else len(names)
    names = names[: max(written, extent(names))]
    first_rows = [row for row in top if row.line >= header.data_line]
    columns = enumerate(zip(*(row.cells for row in first_rows), strict=True))
    typed_in = (cells for at, cells in columns if at not in grid.number_cells)
    decimal = decimal_mark(typed_in, options.decimal, grid.separator)
    if grid.whole:
        labels = matched(source.labels, names).values()
        below = zip(names, grid.frame.filter(grid.lines >= header.data_line), strict=False)
        types = [pl.String if name in labels else _parsed_as(cells, decimal) for name, cells in below]
        grid = grid.whole(header.data_line, types)

    body = _Body(grid, names, header.data_line, source)
    body.skip_other_headers(header, first_rows)
    if not options.keep_marked:
        body.skip_marked_rows()
    body.keep_empty_rows()
    body.skip_short_rows()
    body.skip_overlong_rows()
    return body.cells(decimal)


def _parsed_as(cells: pl.Series, decimal: DecimalMark) -> type[pl.DataType]:
    """By the top of a column. A few fractions may be versions, and so stay text."""
    text = "\n".join(distinct := {cell for cell in cells.to_list() if cell}) + "\n"
    if distinct and {cell.lower() for cell in distinct} <= BOOLS.keys():
        return pl.Boolean
    for digits, type in ((7, pl.Int32), (18, pl.Int64)):
        if re.fullmatch(rf"(?: *-?[0-9]{{1,{digits}}}\n)+", text):
            return type
    mark = decimal.mark or ("" if decimal.doubt_points else ".")
    is_plain = mark and re.fullmatch(rf"(?: *-?[0-9]++(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?\n)+", text)
    return pl.Float64 if is_plain and len(distinct) > FEW_NUMBERS else pl.String


def _tidied(cells: Iterable[object]) -> list[str]:
    return ["" if cell is None else tidied(str(cell)) for cell in cells]


def _having(pattern: str, columns: Iterable[pl.Series], among: Array) -> Array:
    """Those rows in which some cell is a parsed number or matches. Each column is asked of fewer rows."""
    left = among.copy()
    for column in sorted(columns, key=lambda column: column.dtype == pl.String):
        if left.any() and column.null_count() < len(column):
            cells = column.filter(left)
            found = cells.str.contains(pattern) if cells.dtype == pl.String else cells.is_not_null()
            left[left] = ~found.fill_null(False).to_numpy()
    return np.logical_and(among, ~left)


class _Body:
    """Narrows down which rows are data."""

    def __init__(self, grid: Grid, names: Sequence[str], first: int, source: Source) -> None:
        self.grid, self.names, self.source, self.columns = grid, names, source, grid.frame.get_columns()
        self.within = (grid.lines >= first) & (grid.lines <= (source.options.last_row or np.inf))
        self.kept = _having(_FILLED, self.columns, self.within)

    def _note(self, message: str, row: int | np.integer, hint: str = "") -> None:
        self.source.note(message, self.grid.lines[row], hint)

    def _cells(self, row: int | np.integer) -> list[str]:
        return _tidied(self.grid.frame.row(int(row)))

    def _skip(self, rows: Sequence[int] | Array, noun: str, why: str = "", hint: str = "") -> None:
        if len(rows):
            self.kept[rows] = self.within[rows] = False
            self._note(f"skipped {counted(len(rows), noun)}{why}", rows[0], hint)

    def skip_other_headers(self, header: Header, first_rows: Sequence[Row]) -> None:
        """A logger that appends to its file writes the header again. Another header starts another table."""
        known = [[folded(cell) for cell in row.cells[: extent(row.cells)]] for row in header.rows]
        typed = value_columns([row.cells for row in first_rows[:9]])
        # Where most rows stand apart, a blank line means nothing.
        blank = self.within & ~self.kept
        after_blank = np.append(False, blank[:-1]) & (self.kept.sum() > blank.sum() + 1)
        after_blank[1:] |= after_blank[:-1].copy()  # a title may stand between
        suspects = ~_having(_VALUE, self.columns, self.kept) & (after_blank | bool(typed))
        at = next((at for at, name in enumerate(self.names) if name), 0)
        if self.columns[at].dtype == pl.String:
            starts = [*self.names, *(row.cells[at] for row in header.rows)]
            suspects |= self.columns[at].str.strip_chars().is_in(starts).fill_null(False).to_numpy()
        rows, repeats = np.flatnonzero(suspects & self.kept), []
        unheard = self._unheard_of(typed) if len(rows) else np.zeros_like(blank)

        @cache  # a column of numbers may have a great many rows of `NA`
        def role(written: tuple[object, ...], signs: int) -> str:
            cells = _tidied(written)
            if [folded(cell) for cell in cells[: extent(cells)]] in known:
                return "repeat"
            return "header" if self._is_like_a_header(cells, typed, first_rows, signs) else "data"

        for row, written in zip(rows.tolist(), self.grid.frame[rows].iter_rows(), strict=True):
            if (found := role(written, int(after_blank[row]) + int(unheard[row]))) == "repeat":
                repeats.append(row)
            elif found == "header" and not self.source.options.last_row and self.kept[:row].any():
                later = np.flatnonzero(self.kept[row + 1 :])
                below = extent(self._cells(row + 1 + later[0])) if len(later) else 0
                if extent(written) >= below > 1 or set(self.names) == set(written):
                    self._end_above(row, after_blank[row])
                    break
        self._skip(repeats, "row", " repeating the header")

    def _unheard_of(self, typed: set[int]) -> Array:
        """The rows of words that occur nowhere else, in a table with two columns of numbers or categories."""
        once = {
            at: each.is_unique().to_numpy() for at, each in enumerate(self.columns) if each.dtype == pl.String
        }
        recurring = {at for at in once if at < len(self.names) and once[at][self.kept].mean() < 0.5}
        plain = [once[at] for at in typed | recurring if at in once]
        return np.logical_and(np.all(plain, axis=0), self.kept & (len(plain) > 1))

    def _is_like_a_header(
        self, cells: list[str], typed: set[int], first_rows: Sequence[Row], signs: int
    ) -> bool:
        """It takes two signs, and no word that the first rows have as a category."""
        words = {at: cell for at, cell in enumerate(cells) if is_word(cell)}
        shared = len(set(map(folded, words.values())) & set(map(folded, self.names)))
        shared += any(word in self.names[at : at + 1] for at, word in words.items())
        other_width = not typed and extent(cells) != extent(self.names)
        if len(typed & words.keys()) + shared + signs + other_width < 2 or re.match(_MARK, cells[0]):
            return False
        above = takewhile(lambda other: other != cells, (row.cells for row in first_rows))
        recurs = any(word in other[at : at + 1] for other in above for at, word in words.items())
        return len(set(words.values())) > 1 and not recurs

    def _end_above(self, header: int, after_blank: bool) -> None:
        line = int(self.grid.lines[header])
        if not after_blank:
            hint = f"--last-row {line - 1} reads the rows above it, and --header-row {line} those below it"
            raise self.source.error("a second header row names other columns than the first", line, hint)
        end = header
        while self.within[end - 1] and end > 1 and sum(map(bool, self._cells(end - 1))) < 2:  # its title
            end -= 1
        message = f"skipped a second table of {counted(int(self.kept[header + 1 :].sum()), 'row')}"
        hint = f"--header-row {line} reads it, and --last-row {self.grid.lines[-1]} takes it for more rows"
        self._note(message, header, hint)
        self.kept[end:] = self.within[end:] = False

    def skip_marked_rows(self) -> None:
        """Comments, and rows that are switched off by a # or //. Colours, ranks and map tiles are data."""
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
            is_plainly_off = certain or cell.startswith("##") or cell.lstrip("#/ ") in others
            return not is_gap(cell) and (is_plainly_off or not (are_tags or _MARKED_DATA.fullmatch(cell)))

        off = first.str.strip_chars().is_in(list(filter(is_off, marks.unique()))).fill_null(False).to_numpy()
        lone = ~_having(_FILLED, self.columns[1:], marked) & (len(self.names) > 1)
        self._skip(np.flatnonzero(marked & lone), "comment line")
        hint = "--keep-marked reads such rows as data"
        self._skip(np.flatnonzero(marked & off & ~lone), "row", " marked with # or //", hint)

    def keep_empty_rows(self) -> None:
        """Empty rows that are data: `""`, as programs write a lone unknown, and those that are expected."""
        width, widths = len(self.names), self.grid.widths
        if width == 1:
            self.kept |= self.within & (self.columns[0].cast(pl.String) == "").fill_null(False).to_numpy()
        if not self.source.deciding or widths is None:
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
        if grid.widths is None or not count:
            return
        short = np.flatnonzero(self.kept & (grid.widths < width))
        # Some programs leave off empty last cells.
        habit = len(short) > 1 and not is_rare(len(short), count - len(short))
        may_be_cut = grid.ends_in_mid_line and self.kept[-1] and count > 1
        if may_be_cut and (self._ends_in_half_a_word(width) or (grid.widths[-1] < width and not habit)):
            self._skip([-1], "row", ": the last line is cut short")
        if len(short := short[self.kept[short]]):
            message = f"{counted(len(short), 'row has', 'rows have')} fewer cells than the header's {width}"
            self._note(f"{message}, so the last columns are unknown there", short[0])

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

    def skip_overlong_rows(self) -> None:
        width, separator = len(self.names), self.grid.separator
        if not len(rows := np.flatnonzero(_having(_FILLED, self.columns[width:], self.kept))):
            return
        message = f"{counted(len(rows), 'row has', 'rows have')} more cells than the header's {width}"
        hint = f"put quotes round a cell that holds {separator!r}, name every column, or pass --separator"
        cells = self._cells(rows[0])
        split = [a for a, b in pairwise(cells) if a.lstrip("-").isdigit() and b.isdigit()]
        if separator == "," and len(split) >= extent(cells) - width:
            message += ", probably because decimal commas have split some numbers in two"
            hint = "write numbers with a point (in C#, CultureInfo.InvariantCulture), or put ; between cells"
        if self.source.deciding or not is_rare(len(rows), int(self.kept.sum()) - len(rows)):
            raise self.source.error(message, self.grid.lines[rows[0]], hint)
        self.kept[rows] = False
        self._note(f"{message}: skipped", rows[0], hint)

    def cells(self, decimal: DecimalMark) -> Cells:
        grid, rows = self.grid, np.flatnonzero(self.kept)

        def narrowed(frame: pl.DataFrame) -> pl.DataFrame:
            unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
            return frame.slice(rows[0], len(rows)) if unbroken else frame.filter(self.kept)

        spelled, columns = cache(lambda: narrowed(grid.texts() if grid.texts else grid.frame)), []
        beside_numbers = decimal if decimal.stated else DecimalMark(".", commas="lists")
        for at, (name, cells) in enumerate(zip(self.names, narrowed(grid.frame), strict=False)):
            if not (_INDEX_NAME.fullmatch(name) or (not at and name[0] == "#" and cells.is_null().all())):
                name = name if at else name.removeprefix("# ")  # as numpy's savetxt writes it
                mark = beside_numbers if at in grid.number_cells else decimal
                columns.append(text_column(name, cells, mark, partial(lambda at: spelled()[:, at], at)))
            elif (filled := _having(_FILLED, [cells], rows >= 0)).any() and (
                at or not cells.is_unique().all()
            ):
                self._note(f"left out column {at + 1}, which has values but no name", rows[filled.argmax()])
        return Cells(self.source.name, len(rows), columns, lambda row: int(grid.lines[rows[row]]))
