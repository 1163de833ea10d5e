"""Finds the header among a sheet's first rows, below any title and above any rows of units or types."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice, pairwise
from typing import NamedTuple

from treegen.diagnostics import counted, listing
from treegen.tables.cells import Source
from treegen.tables.names import folded, matched
from treegen.tables.numbers import is_gap, is_value, is_word

SEARCHED_ROWS = 50

_MOST_PLAIN_HEADERS = 4  # below the names, with no types among them
_NUMERIC_TYPE = (
    r"(u?int|u?long|short|byte|float|double|number|continuous|bool|boolean|整数|整型|浮点型?|布尔型?)\d*\??"
)
_OTHER_TYPE = r"(f?string|str|fname|f?text|enum|discrete|vector\d|字符串|文本|枚举)(\[\]|\?|[#<(:].*)*"
_TYPE = rf"(?i)^({_NUMERIC_TYPE}(\[\])*|{_OTHER_TYPE}|(list|array|map)[<,:].*)$"
# How the names and descriptions of columns end. Python and polars both take this pattern.
HEADING = (
    r"(?i)(^| )(name|id|type|kind|desc|description)$|(名称|名字|名前|类型|種類|种类|编号|描述|说明|备注|ID)$"
)
# What sets a header apart, if no cell below has it: those, a mark for server or client, a script, a sentence.
_STYLES = (HEADING, _TYPE, "^(cs|c/s|client|server)$", "^[ -~]+$", "[^\0-ɏ]", " .* |[的，（]")

Rows = Sequence[Sequence[str]]


class Row(NamedTuple):
    line: int  # 0 for the names that a format gives
    cells: Sequence[str]  # stripped, and as many as the widest row has


def find_header(rows: Sequence[Row], source: Source) -> tuple[Sequence[Row], int]:
    """The names and any further header rows, among rows that are not blank, and the first line of data."""
    sheet, lines, options = _Sheet(rows), [row.line for row in rows], source.options
    if options.no_header:
        start = options.data_row or 1
        width = max((extent(row.cells) for row in rows if row.line >= start), default=1)
        return [Row(0, [f"column_{at + 1}" for at in range(width)])], start
    if options.header_row and options.header_row not in lines:
        raise source.error(f"--header-row names line {options.header_row}, which holds no cells")
    if options.header_row:
        at = lines.index(options.header_row)
    else:
        at = 0 if sheet.is_json else _chosen(sheet, lines, source)
    if options.data_row and options.data_row <= lines[at]:
        raise source.error(f"--data-row must come after the header, which is line {lines[at]}")
    start = options.data_row or lines[sheet.data_after(at) - 1] + 1
    if at and not options.header_row:
        message = f"took this line as the header, and skipped {counted(at, 'line')} above it"
        source.note(message, lines[at], "--header-row picks another")
    if more := [line for line in lines[at + 1 :] if line < start]:
        # The first table may hold words alone, above another that holds numbers.
        is_apart = len(more) > 1 and more[-1] - more[-2] > 1 and start in lines
        is_long = len(more) > _MOST_PLAIN_HEADERS and not any(map(_names_types, sheet.rows))
        if (is_apart or is_long) and not (options.data_row or sheet.has_marks):
            hint = f"--data-row {more[0]} reads them as data, and --data-row {start} skips them"
            raise source.error(f"the lines from here to {more[-1]} may be header rows or data", more[0], hint)
        what = "a second header row" if len(more) == 1 else f"more header rows (lines {listing(more)})"
        hint = f"--header-row {more[0]} takes the names from it, and --data-row {more[0]} reads it as data"
        source.note(f"skipped {what}", more[0], hint)
    return rows[at : at + 1 + len(more)], start


class _Sheet:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows, self.is_json = [row.cells for row in rows], not rows[0].line
        # Luban and GameFramework keep the first column for a # beside each row that is not data.
        self.has_marks = {row[0][:1] for row in self.rows} == {"#", ""}
        # Titles and headers are at the top, so the lower half shows what the columns hold.
        lower = [row for row in self.rows[(len(rows) + 1) // 2 :] if not (self.has_marks and row[0])]
        columns = list(zip(*lower, strict=True))
        self.used = [at for at, column in enumerate(columns) if 2 * sum(map(bool, column)) >= len(lower)]
        self.typed = value_columns(lower)
        for row in filter(_names_types, self.rows):
            self.typed |= {at for at, cell in enumerate(row) if re.fullmatch(_NUMERIC_TYPE, cell.lower())}

    def likeliest_header(self) -> int:
        """The first row that fills the columns, unless that is data and a row above fills most of them."""
        needed = self.used[1:] or self.used  # an index column has no name
        filled = [sum(bool(row[at]) for at in needed) for row in self.rows]
        fullest = filled.index(max(filled))
        if not fullest or not self.is_data(fullest):
            return fullest
        above = [at for at in range(fullest) if not self.is_data(at)]
        return max(reversed(above), key=lambda at: sum(map(bool, self.rows[at])), default=0)

    def data_after(self, header: int) -> int:
        below = range(header + 1, len(self.rows))
        # Whatever stands between the names and a row of types soon after is no data either.
        types = [at for at in below[:3] if _names_types(self.rows[at]) and not self._recurring(at)]
        rest = range(max(types, default=header) + 1, len(self.rows))
        return next((at for at in rest if not self._describes_columns(at, header)), len(self.rows))

    def is_data(self, position: int) -> bool:
        row = self.rows[position]
        if typed := [row[at] for at in self.typed if row[at]]:
            return 2 * sum(map(is_value, typed)) > len(typed)
        return 2 * self._recurring(position) > sum(map(bool, row))

    def _describes_columns(self, position: int, header: int) -> bool:
        """Units, descriptions or other names: words where the rows below have numbers, or other words."""
        row = self.rows[position]
        filled = [cell for cell in row if cell]
        if self.has_marks:
            return bool(row[0])
        if all(set(cell) <= {"-", ":"} for cell in filled):
            return len(filled[0]) > 2 or (len(filled) < len(row) and bool(self.typed))
        if self._differs_in_style(position, self.rows[header]):
            return True
        skips_numbers = self.typed and not any(row[at] for at in self.typed)
        is_flags = skips_numbers and _names_types(self.rows[position - 1])  # as Orange marks its target
        if any(map(is_value, filled)) or not (is_flags or any(is_word(row[at]) for at in self.typed)):
            return False
        # A second header row recurs only below the first.
        again = (above for above, other in pairwise(self.rows[position:]) if other == row)
        return not self._recurring(position) and all(above == self.rows[position - 1] for above in again)

    def _differs_in_style(self, position: int, names: Sequence[str]) -> bool:
        """Whether most of a row's words repeat their column's name, or have a style that its data lacks."""
        row, below = self.rows[position], self.rows[position + 1 :]
        after_types = _names_types(self.rows[position - 1])
        may_be_data = self.is_json or len(below) < 3 or any(map(is_value, row)) or self._recurring(position)
        if may_be_data and not after_types:
            return False
        odd = []
        for cell, name, *data in zip(row, names, *below[min(2, len(below) // 3) :], strict=True):
            repeats_name = f"^(?!no|无).*{re.escape(folded(name))}"  # `no_enemy` is a kind of enemy
            styles = [*_STYLES, *[" "] * after_types, *[repeats_name] * (len(name) > 1)]
            own = [style for style in styles if is_word(cell) and re.search(style, folded(cell))]
            if cell and any(data):
                odd.append(any(not any(re.search(style, folded(each)) for each in data) for style in own))
        return 2 * sum(odd) > len(odd) and (after_types or len(odd) > 1)

    def _recurring(self, position: int) -> int:
        """How many of a row's words recur down their columns, as categories do and names do not."""
        row = self.rows[position]
        below = [other for other in self.rows[position + 1 :] if other != row]
        # Another header row may share a name with this one.
        data = [other for other in below if not self.typed or any(is_value(other[at]) for at in self.typed)]
        words = (at for at, cell in enumerate(row) if cell.strip("?？") and not is_value(cell))
        return sum(
            any(other[at] == row[at] for other in (below if at in self.typed else data)) for at in words
        )


def _chosen(sheet: _Sheet, lines: Sequence[int], source: Source) -> int:
    position = sheet.likeliest_header()
    data = sheet.data_after(position)
    # A title can be as wide as the header, but a blank line below it gives it away.
    spaced = [at for at in range(position + 1, min(data + 1, len(lines))) if lines[at] > lines[at - 1] + 1]
    if spaced and spaced[-1] < data:
        position = spaced[-1]
    # ##var is Luban's mark for the names.
    named = [len(matched([*source.names, "##var"], row)) for row in sheet.rows[:data]]
    best = named.index(max(named))
    if named[best] > named[position] or (named[best] and best < position and sheet.is_data(best + 1)):
        return best
    if not named[position] and sheet.is_data(position) and not _counts_up(sheet.rows[position]):
        line = lines[position]
        hint = f"--no-header calls the columns column_1 and so on. For names, pass --header-row {line}"
        raise source.error("this table has no header: its first row looks like data", line, hint)
    return position


def value_columns(rows: Rows) -> set[int]:
    """The columns of numbers or bools."""
    known = (list(islice(filterfalse(is_gap, column), 9)) for column in zip(*rows, strict=True))
    return {at for at, cells in enumerate(known) if 2 * sum(map(is_value, cells)) > len(cells)}


def _names_types(row: Sequence[str]) -> bool:
    types = (bool(re.match(_TYPE, cell)) for cell in row)
    return not any(map(is_value, row)) and sum(types) > max(1, sum(map(bool, row)) / 2)


def _counts_up(cells: Sequence[str]) -> bool:
    """Names such as 0, 1, 2 or 2023, 2024, 2025."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if len(numbers) != sum(map(is_value, cells)) or len(numbers) < 2 or 0 < numbers[0] <= 1900:
        return False
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def extent(cells: Sequence[object]) -> int:
    """How many cells there are, up to the last that is filled."""
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)
