"""Tells columns that merely identify rows from real inputs.

Values alone cannot tell a row counter from a sweep of distances 1, 2, 3. So numbers are left out only where
their name agrees, and a doubtful column stays, with a warning if the rules come to use it.
"""

import re

import numpy as np

from treegen.arrays import Array
from treegen.learn.names import words
from treegen.tables.table import Column

_ID_WORDS = frozenset({"id", "uid", "uuid", "guid", "serial"})
_ID_ENDINGS = ("Id", "编号", "編號", "序号", "序號", "番号", "번호")
_NAME_ENDINGS = ("name", "名字", "名称", "姓名", "名前")
_COUNTER_WORDS = frozenset(
    {"index", "idx", "row", "rownum", "record", "sample", "frame", "tick", "timestamp"}
)
_NUMBER_WORDS = frozenset({"no", "nr", "num", "number"})
_FEWEST_ROWS = 3
_FEWEST_UNIQUE_TEXTS = 8  # a shorter table may well list each real category once
_FEWEST_UNIQUE_NUMBERS = 1000
_MOST_NAMED_TIMES = 24  # the hours of a game's day may be real categories
_MOMENT = re.compile(r"(\d+:\d\d|\d+[-/.年]\d+[-/.月]\d+)[-+/:.,\d\sTZAPM日]*")
_SAMPLE_ROWS, _GLANCE_ROWS = 20_000, 1000


def why_identifier(column: Column) -> str:
    """Why a column surely identifies rows, or nothing."""
    if column.kind == "category":
        distinct, known = len(column.categories), np.count_nonzero(column.values >= 0)
        named = _named_id(column.name) or column.name.casefold().endswith(_NAME_ENDINGS)
        if distinct == known >= (_FEWEST_ROWS if named else _FEWEST_UNIQUE_TEXTS):
            return "each row has its own value"
        if distinct > known / 2 + _FEWEST_UNIQUE_TEXTS:
            return "most rows have their own value"
        if distinct > _MOST_NAMED_TIMES and all(map(_MOMENT.fullmatch, column.categories)):
            return "it holds dates or times"
    elif _is_clock(column):
        return "it holds dates or times"
    elif _named_id(column.name) or _named_counter(column.name):
        values = _sample(column)
        if _rises(values):
            return "it rises from row to row"
        if _named_id(column.name) and _are_whole(values) and len(np.unique(values)) > 0.9 * len(values):
            return "each row has its own number"
    return ""


def why_doubtful(column: Column) -> str:
    """Why a column might identify rows or groups of them, or nothing."""
    if _named_id(column.name):
        return "is named like an identifier"
    if column.kind == "category":
        unique = len(column.categories) == len(column.values) >= _FEWEST_ROWS
        return "has another value in each row" if unique else ""
    values = _sample(column)
    if len(values) < _FEWEST_UNIQUE_TEXTS:
        return ""
    # A counter may run down, but a fraction that keeps falling is more often a height or a distance.
    if _rises(values) or (_are_whole(values) and _rises(values[::-1])):
        return "follows the order of the rows"
    if _are_whole(values) and len(np.unique(values)) == len(values):
        gapless = values.max() - values.min() < len(values)
        if gapless or len(values) >= _FEWEST_UNIQUE_NUMBERS:
            return "has another whole number in each row"
    return ""


def _is_clock(column: Column) -> bool:
    """Times of day are read as seconds. Unlike durations, they follow the order of the rows."""
    values = column.values[:_GLANCE_ROWS]
    falls, rises = np.count_nonzero(values[1:] < values[:-1]), np.count_nonzero(values[1:] > values[:-1])
    if column.spelling is None or falls >= rises / 10:
        return False
    written = column.texts().texts
    return len(written) > _MOST_NAMED_TIMES and any(text.count(":") == 2 for text in written[:2])


def _words(name: str) -> list[str]:
    return [word.casefold() for word in words(name)]


def _named_id(name: str) -> bool:
    parts = _words(name)
    at_an_end = not _ID_WORDS.isdisjoint([*parts[:1], *parts[-1:]])
    return at_an_end or name.endswith(_ID_ENDINGS)


def _named_counter(name: str) -> bool:
    parts = _words(name)
    return (
        name == "#"
        or parts[:1] == ["unnamed"]
        or (bool(parts) and set(parts) <= _COUNTER_WORDS | _NUMBER_WORDS)
    )


def _sample(column: Column) -> Array:
    values = column.values[:_SAMPLE_ROWS].astype(np.float64)
    return values[np.isfinite(values)]


def _rises(values: Array) -> bool:
    """Nearly always, since a counter starts again in each file or match."""
    return len(values) >= _FEWEST_ROWS and bool(np.mean(values[1:] > values[:-1]) >= 0.9)


def _are_whole(values: Array) -> bool:
    return len(values) >= _FEWEST_ROWS and bool((values == np.floor(values)).all())
