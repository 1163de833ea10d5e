"""Numbers as people write them: `+0.4`, `1,5`, `1.234,5`, `1 200` and full-width digits."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.tables.table import Kind
from treegen.tables.texts import NO_TEXTS, Texts

UNKNOWN = frozenset({"", "?", "？", "<null>"})
BOOLS = {"true": 1.0, "false": 0.0}
TIME = re.compile(r"(-?)(?:(\d+) days?,? )?(?:(\d+)[:：](?=\d\d[:：]))?(\d+)[:：]([0-5]\d(?:[.,]\d+)?)", re.A)
FEW_NUMBERS = 30  # a column with no more may hold labels, such as slots or versions
FLOAT_SIGN = "[.eEfF]"  # `inf` makes a column float, and `nan` does not
_RARE_SHARE, _FEWEST_BESIDE_A_SLIP = 0.05, 3
# Among numbers these mean "no value". Among words they are categories like any other.
_NO_VALUE = re.compile(
    r"(?i)n\.?/?a\.?|[<(\[]?(na|nil|none|(object[#:])?null|freed object)[>)\]]?|-?nan(\(ind\))?|undefined"
    r"|unknown|missing|\\n|暂?无|[無空]|なし|[-–—]+(:-+)*|#[a-z/0]+[!?]|#n/a"
)
_TO_ASCII = str.maketrans("０１２３４５６７８９＋－−．，\xa0\u202f\u2009’", "0123456789+--.,   '")
_UNMARKED = re.compile(r"(?ai)[+-]?([0-9]+|inf|infinity|∞|nan)")
_PLAIN, _COMMA_LIST = re.compile(r"-?[0-9]+(\.[0-9]+)?"), re.compile(r"\s*-?[0-9]+(,-?[0-9]+)+\s*")
_WHOLE = r"[1-9]\d{0,2}(?P<group>[%s '])\d{3}(?:(?P=group)\d{3})*|\d*"
_WRITTEN = {
    mark: re.compile(rf"(?a)[+-]?(?=[{mark}]?\d)({_WHOLE % other})([{mark}]\d*)?([eE][+-]?\d+)?")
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
    words: Texts = NO_TEXTS  # the cells that are neither numbers nor unknown, if there are any
    ambiguous: Texts = NO_TEXTS  # cells such as 1,234 that nothing settles


def is_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _readings(text))


def is_value(cell: str) -> bool:
    return is_number(cell.strip("()")) or cell.lower() in BOOLS or bool(TIME.fullmatch(cell))


def is_word(cell: str) -> bool:
    """Whether a cell could be a name or a unit. `5more` is data."""
    return not (is_gap(cell) or is_value(cell) or cell[0].isdigit())


def is_rare(odd: int, usual: int) -> bool:
    """Whether some cells or rows are few enough among the others to be slips."""
    return usual >= _FEWEST_BESIDE_A_SLIP and odd <= max(1, _RARE_SHARE * (odd + usual))


def is_known(text: str) -> bool:
    return text.strip() not in UNKNOWN


def is_gap(text: str) -> bool:
    """Whether a cell among numbers stands for no value."""
    return not is_known(text) or _NO_VALUE.fullmatch(text.strip()) is not None


def has_fractions(values: Array) -> bool:
    return bool((values > np.floor(values)).any())


def looked_up(cells: Texts, meanings: Mapping[str, float], key: Callable[[str], str] = str) -> Numbers:
    words = cells.only(lambda text: key(text) not in meanings and is_known(text))
    return Numbers("float", cells.spread([meanings.get(key(text)) for text in cells.texts]), words)


def decimal_mark(columns: Iterable[Sequence[str]], separator: str) -> DecimalMark:
    """The mark that the fractions of most columns can only be using."""
    votes = Counter[str]()
    for cells in columns:
        readings = (_readings(cell) for cell in cells if "." in cell or "," in cell)
        mark = next((min(each) for each in readings if len(each) == 1 and _is_fraction(each)), "")
        # A few commas among whole numbers are as likely to part lists.
        if mark != "," or not (_are_like_lists(cells) or (separator != ";" and _has_few_commas(cells))):
            votes.update(mark)
    mark = max(".,", key=votes.__getitem__) if votes else ""
    if mark == "," and separator == ",":  # too weak here to make 1.234 a thousand
        return DecimalMark(".") if votes["."] else DecimalMark(doubt_points=True, commas="fractions")
    return DecimalMark(mark, False, separator == ";", "fractions" if mark == "," else "unclear")


def read_numbers(cells: Texts, decimal: DecimalMark) -> Numbers:
    """Each cell has the one value that it can have, or else the one that its neighbours' mark gives it."""
    tried, unclear = decimal.mark if decimal.stated else ".,", set[str]()
    readings = {text: found for text in cells.texts if (found := _readings(text, tried))}
    if decimal.commas != "fractions" and (lists := set(filter(_COMMA_LIST.fullmatch, readings))):
        fractions = {text for text, each in readings.items() if _is_fraction(each)}
        are_odd = fractions and fractions <= lists and (decimal.mark == "." or _has_few_commas(readings))
        if decimal.commas == "lists" and _has_few_commas(readings):
            readings = {text: each for text, each in readings.items() if text not in lists}
        elif decimal.commas == "lists" or are_odd or _are_like_lists(cells.texts):
            unclear = lists
    marks = {min(each) for each in readings.values() if len(each) == 1} | set(decimal.mark)
    if len(marks) != 1 and not unclear:
        unclear = {text for text, each in readings.items() if len(set(each.values())) > 1}
        unclear = unclear if marks or decimal.doubt_points or "," in "".join(unclear) else set()
    mark = min(marks, default=".")
    chosen = {text: each.get(mark) or min(each.values()) for text, each in readings.items()}
    kind: Kind = "float" if re.search(FLOAT_SIGN, "".join(chosen.values())) else "int"
    numbers = looked_up(cells, {text: float(plain) for text, plain in chosen.items()})._replace(kind=kind)
    return numbers._replace(ambiguous=cells.only(unclear.__contains__)) if unclear else numbers


def _are_like_lists(cells: Iterable[str]) -> bool:
    """Ids of one length (`101,102`), `3,10` beside `4,2`, or `1,2,3`. No list has a part such as `000`."""
    lists = [cell.strip() for cell in cells if _COMMA_LIST.fullmatch(cell)]
    parts = {part for cell in lists for part in cell.split(",")}
    lengths, ends = set(map(len, parts)), {cell.rpartition(",")[2] for cell in lists}
    are_ids = len(lengths) == 1 and min(lengths) > 2
    count_past_nine = "10" in ends and min(map(len, ends)) == 1
    is_padded = any(re.match(r"0\d", part) for part in parts)
    return not is_padded and (are_ids or count_past_nine or not all(map(is_number, lists)))


def _has_few_commas(cells: Collection[str]) -> bool:
    return 2 * sum("," in cell for cell in cells) < sum(map(is_number, cells))


def _is_fraction(readings: dict[str, str]) -> bool:
    return all(re.search(FLOAT_SIGN, each) for each in readings.values())


def _readings(text: str, marks: str = ".,") -> dict[str, str]:
    """A text as Python would write it, under each decimal mark that it fits."""
    text = (text if text.isascii() else text.translate(_TO_ASCII)).strip()
    if _UNMARKED.fullmatch(text):
        return dict.fromkeys(marks, text.replace("∞", "inf"))
    fits = ((mark, _WRITTEN[mark].fullmatch(text)) for mark in marks)
    return {mark: text.replace(fit["group"] or " ", "").replace(",", ".") for mark, fit in fits if fit}
