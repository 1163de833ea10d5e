"""What every kind of source is reduced to before its columns are typed."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple

from treegen.diagnostics import Diagnostic, Span, TreegenError, error
from treegen.tables.numbers import DecimalMark, Numbers
from treegen.tables.options import ReadOptions
from treegen.tables.texts import Texts

CUT_SHORT = "skipped 1 row: the last line is cut short"


class Source(NamedTuple):
    """A source as it is read: what the caller knows of it, and what the user is told."""

    options: ReadOptions
    notices: list[Diagnostic]
    names: Collection[str] = ()  # these help to find the sheet and the header
    labels: Collection[str] = ()  # the columns whose spelling will matter, even if they hold numbers
    deciding: bool = False  # whether each row gets a result, which must line up with it
    empty_rows: bool = False  # whether a row of empty cells asks for a decision too
    name: str = "<data>"
    locate: Callable[[int], Span] | None = None  # where messages are about rows, and not lines

    @property
    def decimal(self) -> DecimalMark:
        mark = self.options.decimal
        return DecimalMark(mark, stated=True, commas="fractions") if mark else DecimalMark()

    def place(self, at: int) -> Span:
        return self.locate(int(at)) if self.locate else Span(self.name, int(at))

    def note(self, message: str, at: int = 0, hint: str = "") -> None:
        self.notices.append(Diagnostic(message, self.place(at), hint, "notice"))

    def error(self, message: str, at: int = 0, hint: str = "") -> TreegenError:
        return error(message, self.place(at), hint)


class RawColumn(NamedTuple):
    """Nothing is computed until it is asked for, so an unused column costs nothing and cannot fail."""

    name: str
    texts: Callable[[], Texts]
    numbers: Callable[[], Numbers | None]  # a quicker way than through `texts`, if there is one
    decimal: DecimalMark
    stored_as: Literal["text", "number", "category"] = "text"


class Cells(NamedTuple):
    name: str
    size: int
    columns: Sequence[RawColumn]
    locate: Callable[[int], Span] | None = None  # a row's place in its file

    def place(self, row: int) -> Span:
        return self.locate(row) if self.locate else Span(f"{self.name}[{row}]")
