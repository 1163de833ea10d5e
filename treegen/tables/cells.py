"""What every kind of source is reduced to before its columns are typed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.tables.numbers import DecimalMark, Numbers
from treegen.tables.options import ReadOptions
from treegen.tables.table import notice
from treegen.tables.texts import Texts

CUT_SHORT = "skipped 1 row: the last line is cut short"


@dataclass(frozen=True)
class Source:
    """One source as it is read: what the caller knows of it, and what the user is told."""

    name: str = "<data>"
    options: ReadOptions = field(default_factory=ReadOptions)
    names: Collection[str] = ()  # these help to find the sheet and the header
    labels: Collection[str] = ()  # the columns whose spelling will matter, even if they hold numbers
    deciding: bool = False  # whether each row gets a result, which must line up with it
    empty_rows: bool = False  # whether a row of empty cells asks for a decision too
    notices: list[Diagnostic] = field(default_factory=list)

    def note(self, message: str, line: int = 0, hint: str = "") -> None:
        self.notices.append(notice(message, Span(self.name, int(line)), hint))

    def error(self, message: str, line: int = 0, hint: str = "") -> TreegenError:
        return error(message, Span(self.name, int(line)), hint)


@dataclass(frozen=True)
class RawColumn:
    """Nothing is computed until it is asked for, so an unused column costs nothing and cannot fail."""

    name: str
    texts: Callable[[], Texts]
    numbers: Callable[[], Numbers | None]  # a quicker way than through `texts`, if there is one
    decimal: DecimalMark
    stored_as: Literal["text", "number", "category"] = "text"


@dataclass(frozen=True)
class Cells:
    name: str
    size: int
    columns: Sequence[RawColumn]
    line: Callable[[int], int] | None = None  # a row's line in the file

    def place(self, row: int) -> Span:
        return Span(self.name, self.line(row)) if self.line else Span(f"{self.name}[{row}]")
