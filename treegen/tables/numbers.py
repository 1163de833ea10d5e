"""Numbers as people write them: `+0.4`, `1,5`, `1.234,5`, `1 200` and full-width digits."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.ir.numbers import LARGEST_EXACT_INT
from treegen.tables.table import Kind
from treegen.tables.texts import Texts

UNKNOWN = frozenset({"", "?", "？", "<null>"})
BOOLS = {"true": 1.0, "false": 0.0}
TIME = re.compile(r"(-?)(?:(\d+)[:：](?=\d\d[:：]))?(\d+)[:：]([0-5]\d(?:[.,]\d+)?)", re.A)
FEW_NUMBERS = 30  # a column with no more may hold labels, such as slots or versions
# Among numbers these mean "no value". Among words they are categories like any other.
_NO_VALUE = re.compile(
    r"n\.?/?a\.?|[<(\[]?(na|(object[#:])?null|freed object)[>)\]]?|nan|-?nan\(ind\)|none|nil|undefined"
    r"|unknown|missing|[-–—]+|#[a-z/0]+[!?]|#n/a",
    re.I,
)

_RARE_SHARE = 0.05
_FEWEST_BESIDE_A_SLIP = 3

_TO_ASCII = str.maketrans("０１２３４５６７８９＋－−．，\xa0\u202f\u2009’", "0123456789+--.,   '")
_SPECIAL = re.compile(r"[+-]?(inf|infinity|∞|nan)", re.I)
_INTEGER = re.compile(r"[+-]?[0-9]+")
_COMMA_LIST = re.compile(r"\s*[0-9]+(,[0-9]+)+\s*")
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_WRITTEN = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?[0-9])"
        rf"(?:[1-9][0-9]{{0,2}}(?P<group>[{other} '])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*|[0-9]*)"
        rf"(?P<fraction>(?:[{mark}][0-9]*)?(?:[eE][+-]?[0-9]+)?)"
    )
    for mark, other in (".,", ",.")
}


class DecimalMark(NamedTuple):
    """What is known of a file's way with numbers."""

    mark: str = ""  # as the user stated it or the file's first rows show it
    stated: bool = False
    doubt_points: bool = False  # `;` between cells suggests a country where 1.234 is over a thousand
    # Whether `14,15` is known to be a fraction, or stands beside a workbook's numbers and so is none.
    commas: Literal["fractions", "unclear", "lists"] = "unclear"


class Numbers(NamedTuple):
    """A column's cells read as numbers."""

    kind: Kind
    values: Array  # NaN where a cell is unknown or a word
    words: Texts | None = None  # the cells that are neither numbers nor unknown
    ambiguous: Texts | None = None  # cells such as 1,234 that nothing settles


class _Reading(NamedTuple):
    value: float
    whole: bool


def with_gaps(kind: Kind, floats: Array) -> Numbers | None:
    """A column that had to become 64-bit floats to hold NaN, unless that may have changed a long id."""
    return None if kind == "int" and (abs(floats) >= LARGEST_EXACT_INT).any() else Numbers(kind, floats)


def is_number(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None or bool(_readings(text, ".,"))


def is_rare(odd: int, usual: int) -> bool:
    """Whether some cells or rows are few enough among the others to be slips."""
    return usual >= _FEWEST_BESIDE_A_SLIP and odd <= max(1, _RARE_SHARE * (odd + usual))


def is_gap(text: str) -> bool:
    """Whether a cell among numbers stands for no value."""
    return text.strip() in UNKNOWN or _NO_VALUE.fullmatch(text.strip()) is not None


def decimal_mark(columns: Iterable[Sequence[str]], stated: str | None, separator: str = "") -> DecimalMark:
    """The mark that the fractions of most columns can only be using."""
    if stated:
        return DecimalMark(stated, stated=True, commas="fractions")
    votes = Counter[str]()
    for cells in columns:
        readings = (_readings(cell, ".,") for cell in cells if "." in cell or "," in cell)
        marks = (mark for each in readings if len(each) == 1 for mark in each if not each[mark].whole)
        # A few commas among whole numbers are as likely to part lists.
        if (mark := next(marks, "")) != "," or separator == ";" or not _has_few_commas(cells):
            votes.update(mark)
    mark = max(".,", key=votes.__getitem__) if votes else ""
    if mark == "," and separator == ",":  # too weak here to make 1.234 a thousand
        return DecimalMark("." if votes["."] else "", doubt_points=True, commas="fractions")
    return DecimalMark(mark, False, separator == ";", "fractions" if votes[","] else "unclear")


def _has_few_commas(cells: Sequence[str]) -> bool:
    return 2 * sum("," in cell for cell in cells) < sum(map(is_number, cells))


def read_numbers(cells: Texts, decimal: DecimalMark) -> Numbers:
    """Each cell has the one value that it can have, or else the one that its neighbours' mark gives it."""
    readings = [_readings(text, decimal.mark if decimal.stated else ".,") for text in cells.texts]
    lists = [
        bool(each and _COMMA_LIST.fullmatch(text)) for each, text in zip(readings, cells.texts, strict=True)
    ]
    if any(lists) and decimal.commas != "fractions":
        few = _has_few_commas(list(compress(cells.texts, readings)))
        if decimal.commas == "lists" and few:
            readings = [{} if listed else each for each, listed in zip(readings, lists, strict=True)]
        elif decimal.commas == "lists" or (few and _may_be_list(readings, lists)):
            return Numbers("float", cells.spread(np.zeros(len(lists)), np.nan), None, cells.only(lists))
    marks = {mark for each in readings if len(each) == 1 for mark in each} | set(decimal.mark)
    unclear = [len(set(each.values())) > 1 for each in readings]
    if not marks and not decimal.doubt_points:
        marks = {"."} if not any("," in text for text in compress(cells.texts, unclear)) else set()
    mark = min(marks, default=".")
    chosen = [each.get(mark) or next(iter(each.values()), None) for each in readings]
    words = [not each and text.strip() not in UNKNOWN for each, text in zip(chosen, cells.texts, strict=True)]
    return Numbers(
        "int" if all(each.whole for each in chosen if each) else "float",
        cells.spread([each.value if each else np.nan for each in chosen], np.nan),
        cells.only(words),
        cells.only(unclear) if len(marks) != 1 else None,
    )


def _may_be_list(readings: Sequence[dict[str, _Reading]], lists: Sequence[bool]) -> bool:
    """Whether a column's only fractions are cells such as `14,15`, which cannot be thousands."""
    fractions = [bool(each) and not any(reading.whole for reading in each.values()) for each in readings]
    return any(fractions) and all(compress(lists, fractions))


def _readings(text: str, marks: str) -> dict[str, _Reading]:
    """A text's value under each decimal mark that it fits."""
    text = (text if text.isascii() else text.translate(_TO_ASCII)).strip()
    if _INTEGER.fullmatch(text):
        return dict.fromkeys(marks, _Reading(float(text), True))
    if _SPECIAL.fullmatch(text):
        value = float(text.replace("∞", "inf"))
        return dict.fromkeys(marks, _Reading(value, whole=value != value))  # a gap makes no column float
    readings = {}
    for mark in marks:
        if match := _WRITTEN[mark].fullmatch(text):
            digits = text.replace(match["group"], "") if match["group"] else text
            readings[mark] = _Reading(float(digits.replace(",", ".")), not match["fraction"])
    return readings
