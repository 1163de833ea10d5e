"""Splits a column of vectors, as engines print them, into a column for each part.

(1.0, 2.0)   float2(1f, 2f)   (1,5, 2,5)   <1, 2>   (X=1.0,Y=2.0)   X=1.0 Y=2.0   {"x": 1, "y": 2}   [1, 2]
"""

import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from treegen.diagnostics import Span, error
from treegen.tables.cells import Cells, RawColumn
from treegen.tables.names import matched, squeezed
from treegen.tables.numbers import DecimalMark, is_gap, is_number, is_rare
from treegen.tables.table import MAX_COLUMNS, TIMELINE

# Python and polars both take these patterns.
_OPEN, _CLOSE = r"(?:[A-Za-z0-9_]*[(\[<{])", r"[)\]>}]"
_PART, _GAP = r"([^ \t\r\n,;=:()\[\]<>{}]+)", r"[ \t\r\n,;]"
_PART_NAME = r'"?([A-Za-z]\w*)"?\s*[=:]'
_VECTOR_START = re.compile(rf"\s*({_OPEN}(?!\s*\{{)|\w+=)")
_RESPELLINGS = (  # a sign of each style, and how its numbers become plain ones
    (r"\d,\d+([,;]? |;)|([,;]? |;)(\w+=)?-?\d+,\d", r"(\d),(\d)", "$1.$2"),
    (r"\df,", r"(\d)f", "$1"),
)
_NAMED_AXES = re.compile(r"(.*?) *\((\w+(?: *, *\w+)+)\)")  # a header such as `Position (x,y,z)`
_FIRST_TEXTS, _ROWS_WORTH_THREADS = 5, 50_000


def with_parts(cells: Cells, whole: Collection[str], needed: Collection[str] | None) -> Cells:
    """Vectors are split, unless they are asked for by their own name, or no part of them is `needed`."""
    present = [raw.name for raw in cells.columns]
    kept = {raw.name for raw in cells.columns if raw.stored_as != "text"}
    kept.update(matched(whole, present).values())
    if needed is not None:
        lacking = {squeezed(name) for name in set(needed) - matched(needed, present).keys()}
        stems = {name: squeezed(name.partition("(")[0]) for name in present if name not in kept}
        kept |= {name for name, stem in stems.items() if not any(each.startswith(stem) for each in lacking)}
    if matched(TIMELINE, present):
        kept |= {name for name in present if name.startswith("_")}
    with ThreadPoolExecutor() as pool:  # polars, which holds a file's columns, lets other threads run
        each = pool.map if cells.locate and cells.size > _ROWS_WORTH_THREADS else map
        parts = list(each(lambda raw: [raw] if raw.name in kept else _split(raw), cells.columns))
    if (width := sum(map(len, parts))) > MAX_COLUMNS:
        raise error(f"this table has {width:,} columns: the limit is {MAX_COLUMNS:,}", Span(cells.name))
    return cells._replace(columns=[raw for some in parts for raw in some])


def _split(raw: RawColumn) -> list[RawColumn]:
    """The parts of a column, or else the column."""
    words = numbers.words if (numbers := raw.numbers()) else raw.texts()
    if not any(map(_VECTOR_START.match, words.texts[:_FIRST_TEXTS])):
        return [raw]
    from treegen.tables.frames import pl, raw_column  # type: ignore[attr-defined]

    cells = raw.texts()
    plain = texts = pl.Series(cells.texts, dtype=pl.String).str.strip_chars()
    for sign, written, meant in _RESPELLINGS:
        plain = plain.str.replace_all(written, meant) if plain.str.contains(sign).any() else plain
    if (first := next(filter(_size, plain.head(_FIRST_TEXTS)), None)) is None:
        return [raw]
    size, names = _size(first), re.findall(_PART_NAME, first)
    inside = f"{_GAP}+".join([f'"?{name}"? *[=:] *{_PART}' for name in names] or [_PART] * size)
    needed = "?" if names else ""
    pattern = f"^{_OPEN}{needed}{_GAP}*{inside}{_GAP}*{_CLOSE}{needed}$"
    parts, rows = plain.str.extract_groups(pattern).struct.unnest(), pl.Series(cells.codes).replace(-1, None)
    fits = parts.to_series().is_not_null().gather(rows)
    odd = sum(not is_gap(text) for text in texts.gather(rows.filter(~fits)))
    if odd and not is_rare(odd, int(fits.sum())):
        return [raw]
    stem, axes = raw.name, [name.lower() for name in names]
    if (header := _NAMED_AXES.fullmatch(stem)) and header[2].count(",") + 1 == size:
        stem, axes = header[1], re.findall(r"\w+", header[2])
    elif not axes and size <= 4 and "[" not in first:
        axes = list("rgba" if first.upper().startswith(("RGB", "COLOR")) else "xyzw")
    # A cell that is no such vector stands in each part, which reports it as a stray.
    columns = zip(axes or range(size), (part.fill_null(texts).gather(rows) for part in parts), strict=False)
    return [raw_column(f"{stem}_{axis}".lstrip(), each, DecimalMark(".", True)) for axis, each in columns]


def _size(text: str) -> int:
    """How many numbers a vector has, or 0 if it is no vector."""
    parts = re.findall(_PART, re.sub(f"^{_OPEN}|{_PART_NAME}", " ", text))
    are_numbers = all(is_number(part) or part == "null" for part in parts)
    fits = len(re.findall(_PART_NAME, text)) in (0, len(parts))
    return len(parts) if are_numbers and fits and (len(parts) > 1 or text.startswith("[")) else 0
