"""What a user can say about a file, where the file itself leaves it open."""

from dataclasses import dataclass

from treegen.diagnostics import error

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    separator: str | None = None  # a character, or its name: "tab"
    decimal: str | None = None  # "." or ","
    percent: int | None = None  # the number that 100% is: 1 or 100
    header_row: int | None = None  # the header's line, from 1
    data_row: int | None = None  # the first line of data, where more header rows follow the names
    last_row: int | None = None  # the last line of data
    no_header: bool = False  # the columns are column_1, column_2 and so on
    keep_marked: bool = False  # totals, and rows marked with #, //, -- or END, are data
    sheet: str | int | None = None  # a name, or a position from 1
    match_case: bool = False  # keep categories apart that differ only in letter case

    def __post_init__(self) -> None:
        if self.separator is not None:
            separator = _SEPARATOR_NAMES.get(self.separator.lower(), self.separator)
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
                raise error(f"the separator must be one ASCII character or 'tab', not {self.separator!r}")
            object.__setattr__(self, "separator", separator)
        if self.decimal not in (None, ".", ","):
            raise error(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        if self.percent not in (None, 1, 100):
            raise error(f"percent is the number that 100% stands for, 1 or 100, not {self.percent!r}")
        if any(line is not None and line < 1 for line in (self.header_row, self.data_row, self.last_row)):
            raise error("rows count from 1")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, UnicodeError):
                hint = "some are utf-8, utf-16, gbk, big5, shift-jis and cp1252"
                raise error(f"there is no text encoding '{self.encoding}'", hint=hint) from None
