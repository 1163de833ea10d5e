"""Reads tables as people save them. Every format goes through the same three stages:

    bytes to cells     sources: decoding, delimited, workbooks, json_files, frames, arrays
    find the table     grid, header, rows (Parquet and data in memory are tables already)
    type its columns   reading: vectors, column_types, numbers. For a brain: binding, lists

Names are loaded when first used, so that a command can take `ReadOptions` without loading numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from treegen.tables.options import ReadOptions

__all__ = ["Column", "ReadOptions", "Table", "bind", "match_actions", "read_table"]

if TYPE_CHECKING:
    from treegen.tables.binding import bind, match_actions
    from treegen.tables.reading import read_table
    from treegen.tables.table import Column, Table
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "table" if name.istitle() else "reading" if name == "read_table" else "binding"
        return getattr(import_module(f"{__name__}.{module}"), name)
