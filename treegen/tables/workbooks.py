"""A worksheet as a grid of text."""

import io
import re
from contextlib import suppress
from datetime import timedelta
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from treegen.diagnostics import counted, did_you_mean, listing
from treegen.ir.numbers import LARGEST_EXACT_INT
from treegen.tables.cells import Cells, Source
from treegen.tables.grid import Grid, find_layout
from treegen.tables.header import SEARCHED_ROWS
from treegen.tables.names import matched
from treegen.tables.rows import read_rows

_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]*))?')


def read_workbook(data: bytes, source: Source) -> Cells:
    has_merges = b"opendocument" not in data[:100]  # calamine cannot list those of an .ods file
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _chosen_sheet(book, source, has_merges)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False) if sheet.height else []
    except CalamineError:
        hint = "it may be damaged, locked with a password, or past the limit of 100 million cells"
        raise source.error("cannot read this file as a workbook", hint=hint) from None
    if unsaved := _unsaved_formulas(data, book.sheet_names.index(sheet.name)):
        formulas = counted(len(unsaved), "formula has", "formulas have")
        hint = "open the workbook in a spreadsheet program, and save it"
        source.note(f"{formulas} no saved result, and will be read as unknown", unsaved[0][0] + 1, hint)
    for top, left in unsaved:
        if top < len(rows) and left < len(rows[top]):
            rows[top][left] = ""
    # A cell that is merged down a column speaks for each of its rows.
    for (top, left), (bottom, _) in (has_merges and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    columns, mark = list(zip(*rows, strict=True)), source.options.decimal or "."
    texts = [pl.Series([_text(cell, mark) for cell in cells], dtype=pl.String) for cells in columns]
    numeric = {at for at, cells in enumerate(columns) if _sets_the_mark(cells)}
    grid = Grid(pl.DataFrame(texts), np.arange(len(rows)) + 1, number_cells=numeric)
    return read_rows(grid, find_layout(grid, source), source)


def _sets_the_mark(cells: tuple[Any, ...]) -> bool:
    """Number cells are spelled with a point. Beside whole ones, the text `2.247` may still be thousands."""
    numbers = [cell for cell in cells if type(cell) is float]
    points = (re.search(r"\d\.\d{3}\b", cell) for cell in cells if type(cell) is str)
    return bool(numbers) and not (any(points) and all(map(float.is_integer, numbers)))


def _chosen_sheet(book: CalamineWorkbook, source: Source, merges: bool) -> CalamineSheet:
    """Unless it is named, the first visible sheet with a wanted name, or else the first with cells."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if (named := source.options.sheet) is not None:
        names = [each.name for each in sheets]
        by_name = matched([named], names).get(named) if isinstance(named, str) else None
        if not (name := by_name or {str(at): name for at, name in enumerate(names, 1)}.get(str(named))):
            hint = did_you_mean(str(named), names) or f"the sheets are {listing(names)}"
            raise source.error(f"there is no sheet '{named}'", hint=hint)
        return book.get_sheet_by_name(name, load_merged_cells=merges)
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    loaded = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in visible)
    filled = (sheet for sheet in loaded if sheet.height)
    if (first := next(filled, None)) is None:
        raise source.error("this workbook is empty")

    def is_wanted(sheet: CalamineSheet) -> bool:
        top = {str(cell) for row in sheet.to_python(nrows=SEARCHED_ROWS) for cell in row}
        return not source.names or bool(matched(source.names, top))

    chosen = first if is_wanted(first) else next(filter(is_wanted, filled), first)
    if others := [name for name in visible if name != chosen.name]:
        source.note(f"read the sheet '{chosen.name}'", hint=f"--sheet picks another: {listing(others)}")
    return chosen


def _unsaved_formulas(data: bytes, sheet: int) -> list[tuple[int, int]]:
    """Their rows and columns. Scripts that write workbooks, numbering sheets in order, compute nothing:
    they leave each result out, or write 0 and ask the spreadsheet to compute them all."""
    with suppress(BadZipFile, KeyError), ZipFile(io.BytesIO(data)) as files:
        xml = files.read(f"xl/worksheets/sheet{sheet + 1}.xml")
        formulas = _FORMULA.findall(xml) if b"</f>" in xml else []
        recomputes = b"fullCalcOnLoad" in files.read("xl/workbook.xml")
        zeros = recomputes and all(each[3] == b"0" for each in formulas)
        return [
            (int(row) - 1, sum((letter - 64) * 26**at for at, letter in enumerate(reversed(column))) - 1)
            for column, row, attributes, value in formulas
            if zeros or not (value or b't="' in attributes.replace(b't="n"', b""))
        ]
    return []


def _text(cell: object, mark: str) -> str | None:
    """Every digit of a number is kept. A workbook does not tell 3 from 3.0, so that is an int."""
    if not isinstance(cell, float):
        return _text(cell.total_seconds(), mark) if isinstance(cell, timedelta) else str(cell) or None
    is_whole = cell.is_integer() and abs(cell) < LARGEST_EXACT_INT
    return str(int(cell)) if is_whole else repr(cell).replace(".", mark)
