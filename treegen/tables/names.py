"""When two spellings mean the same column or category. An exact match always wins."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import TypeVar

from treegen.diagnostics import Span, caseless, did_you_mean, error, listing
from treegen.ir.labels import csv_cell

_Named = TypeVar("_Named")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_WORD_BREAKS = re.compile(r"[ _-]+")


def tidied(text: str) -> str:
    """Without padding or the invisible marks that pasting leaves, and with accents stored the usual way."""
    text = (text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))).strip()
    # An apostrophe that only keeps a spreadsheet from running `=flee` is no part of the label.
    guarded = text.startswith("'") and csv_cell(text[1:]) == csv_cell(text)
    return text[1:] if guarded else text


@lru_cache(4096)  # a game may ask about the same columns in every frame
def folded(text: str) -> str:
    """What is left when letter case, width, spacing and a closing full stop do not count."""
    plain = " ".join(caseless(text).split())
    return plain.rstrip(".。") or plain


@lru_cache(4096)
def squeezed(name: str) -> str:
    """`Sees Player`, `SeesPlayer` and `sees_player` alike. A leading underscore counts, as in `_run`."""
    plain = folded(name)
    return plain[:1] + _WORD_BREAKS.sub("", plain[1:])


def grouped(names: Iterable[_Named], key: Callable[[_Named], str]) -> dict[str, list[_Named]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return dict(groups)


def matched(wanted: Collection[str], present: Collection[str]) -> dict[str, str]:
    """The column for each wanted name that has one. No column serves two names, so `a` and `A` stay apart."""
    exact = set(present)
    found = {name: name for name in wanted if name in exact}
    for key in (folded, squeezed):
        if not (seeking := grouped((name for name in wanted if name not in found), key)):
            break
        free = grouped(exact.difference(found.values()), key)
        for spelling, names in seeking.items():
            if len(names) == len(free.get(spelling, ())) == 1:
                found[names[0]] = free[spelling][0]
    return found


def column_named(name: str, present: Collection[str], table: str) -> str:
    if found := matched([name], present):
        return found[name]
    raise error(f"there is no column '{name}'", Span(table), nearest_column(name, present))


def nearest_column(name: str, present: Collection[str]) -> str:
    if len(several := re.split("[,，]", name)) > 1 and len(matched(several, present)) == len(several):
        return "repeat the option for each column"
    return (len(present) > 1 and did_you_mean(name, present)) or columns_hint(present)


def columns_hint(present: Collection[str]) -> str:
    if len(present) == 1 and "，" in "".join(present):
        return "the header has full-width commas (，), which do not separate cells: replace them with ,"
    if len(present) == 1:
        return f"the only column is {listing(map(repr, present))}; if it should be split, pass --separator"
    return f"the columns are {listing(present, 30)}" if present else ""
