"""Splits a column of vectors, as engines print them, into a column for each part.

(1.0, 2.0)   Vector2(1, 2)   (1,5, 2,5)   <1, 2>   (X=1.0,Y=2.0)   X=1.0 Y=2.0   {"x": 1, "y": 2}   [1, 2]
"""

import re

from treegen.tables.cells import RawColumn
from treegen.tables.numbers import DecimalMark, is_gap, is_number, is_rare
from treegen.tables.sources import load_polars

_VECTOR = r"^\s*(?:\w*[(\[<{](.*)[)\]>}]|(\w+=.*))\s*$"
_PART_NAME, _PART = r'"?([A-Za-z]\w*)"?\s*[=:]', r"[^\s,;]+"
_OPEN, _NUMBER, _CLOSE = r"(?:[[:word:]]*[(\[<{])", r"([^ \t\n,;=:)\]>}]+)", r"[)\]>}]"
_GAP = "[[:space:],;]"
_DECIMAL_COMMAS = r"\d,\d+([,;]? |;)|([,;]? |;)(\w+=)?-?\d+,\d"
_NAMED_AXES = re.compile(r"(.*?) *\((\w+(?: *, *\w+)+)\)")  # a header such as `Position (x,y,z)`
_FIRST_TEXTS = 5


def split_vectors(raw: RawColumn) -> list[RawColumn]:
    """The parts of a column, or else the column."""
    if raw.stored_as != "text" or ((numbers := raw.numbers()) and not numbers.words):
        return [raw]
    cells = raw.texts()
    first = next(filter(_parts, cells.texts[:_FIRST_TEXTS]), None)
    if first is None:
        return [raw]
    load_polars()
    import polars as pl

    from treegen.tables.frames import text_column

    size, names = len(_parts(first)), re.findall(_PART_NAME, first)
    texts = pl.Series(cells.texts, dtype=pl.String)
    pointed = (
        texts.str.replace_all(r"(\d),(\d)", "$1.$2") if texts.str.contains(_DECIMAL_COMMAS).any() else texts
    )
    each = [f'"?{name}"? *[=:] *{_NUMBER}' for name in names] or [_NUMBER] * size
    brackets = "?" if names else ""
    shape = f"^{_OPEN}{brackets}{_GAP}*{f'{_GAP}+'.join(each)}{_GAP}*{_CLOSE}{brackets}$"
    parts = pointed.str.strip_chars().str.extract_groups(shape).struct.unnest()
    fits = parts.to_series().is_not_null()
    counts = cells.counts()
    odd = sum(counts[at] for at in (~fits).arg_true() if not is_gap(cells.texts[at]))
    if odd and not is_rare(odd, counts[fits.to_numpy()].sum()):
        return [raw]
    stem, axes = raw.name, [name.lower() for name in names]
    if (header := _NAMED_AXES.fullmatch(stem)) and header[2].count(",") + 1 == size:
        stem, axes = header[1], re.findall(r"\w+", header[2])
    elif not axes and size <= 4 and "[" not in first:
        axes = list("rgba" if first.lstrip().upper().startswith(("RGB", "COLOR")) else "xyzw")
    rows = pl.Series(cells.codes).replace(-1, None)
    # A cell that is no such vector stands in each part, which reports it as a stray.
    columns = (part.fill_null(texts).gather(rows) for part in parts)
    labels = (f"{stem}_{axis}".lstrip() for axis in axes or range(size))
    return [text_column(*each, DecimalMark(".", stated=True)) for each in zip(labels, columns, strict=False)]


def _parts(text: str) -> list[str]:
    """The numbers of a vector, or none."""
    inside = "".join(found.groups("")) if (found := re.match(_VECTOR, text)) else ""
    if re.search(_DECIMAL_COMMAS, inside):
        inside = re.sub(r"(\d),(\d)", r"\1.\2", inside)
    parts = re.findall(_PART, re.sub(_PART_NAME, " ", inside))
    is_vector = len(parts) > 1 or (text.startswith("[") and "." in text)
    fits = len(re.findall(_PART_NAME, text)) in (0, len(parts))
    return parts if is_vector and fits and all(is_number(part) or part == "null" for part in parts) else []
