"""The flags that every command that reads a table shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from treegen.diagnostics import TreegenError

_LINE = click.IntRange(min=1)
_FLAGS: dict[str, dict[str, Any]] = {
    "encoding": {"metavar": "NAME", "help": "The table's text encoding, such as gbk, shift-jis or cp1252."},
    "separator": {"metavar": "CHAR", "help": "What separates cells, such as ';' or tab."},
    "decimal": {
        "type": click.Choice([".", ","]),
        "help": "The decimal mark, which settles what 1,234 means.",
    },
    "percent": {"type": click.Choice([1, 100]), "help": "The number that 100% stands for."},
    "header_row": {"type": _LINE, "metavar": "LINE", "help": "The line that names the columns."},
    "data_row": {"type": _LINE, "metavar": "LINE", "help": "The line where the data starts."},
    "last_row": {"type": _LINE, "metavar": "LINE", "help": "The line where the data ends."},
    "no_header": {"is_flag": True, "help": "The table has no names: call them column_1 and so on."},
    "keep_marked": {"is_flag": True, "help": "Read totals, and rows marked with #, //, -- or END, as data."},
    "sheet": {"metavar": "NAME", "help": "A workbook's sheet, by name or from 1, or a JSON file's list."},
    "match_case": {"is_flag": True, "help": "Keep categories apart that differ only in letter case."},
}


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags, and passes them to the command as one argument, `read_options: ReadOptions`."""

    @wraps(command)
    def gathered(*arguments: Any, **flags: Any) -> None:
        from treegen.tables.options import ReadOptions

        try:
            options = ReadOptions(**{name: flags.pop(name) for name in _FLAGS})
        except TreegenError as failure:
            message, _, hint, _ = failure.diagnostics[0]
            raise click.UsageError(f"{message}; {hint}" if hint else message) from None
        command(*arguments, read_options=options, **flags)

    decorated: Callable[..., None] = gathered
    for name, settings in reversed(_FLAGS.items()):
        decorated = click.option("--" + name.replace("_", "-"), **settings)(decorated)
    return decorated
