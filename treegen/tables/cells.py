"""What every kind of source is reduced to before its columns are typed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from treegen.diagnostics import Diagnostic
from treegen.tables.numbers import DecimalMark, Numbers
from treegen.tables.texts import Texts

CUT_SHORT = "skipped 1 row: the last line is cut short"


class Expected(NamedTuple):
    """What the caller knows of a file before it is read."""

    names: Collection[str] = ()  # these help to find the sheet and the header
    labels: Collection[str] = ()  # the columns whose spelling will matter, even if they hold numbers
    deciding: bool = False  # whether each row gets a result, which must line up with it
    empty_rows: bool = False  # whether a row of empty cells asks for a decision too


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
    notices: Sequence[Diagnostic] = ()
