"""Text to cells: CSV, TSV and their like, and Weka's ARFF. The text is UTF-8, as polars takes it."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np
import polars as pl

from treegen.arrays import Array
from treegen.tables.cells import Cells, Source
from treegen.tables.frames import POLARS_FAILURES, coded, raw_column
from treegen.tables.grid import Grid, Layout, find_layout, having
from treegen.tables.header import SEARCHED_ROWS, extent
from treegen.tables.names import matched
from treegen.tables.numbers import BOOLS, FEW_NUMBERS, DecimalMark
from treegen.tables.rows import read_rows
from treegen.tables.table import MAX_COLUMNS

_SEPARATORS = "\t;|,"  # where two fit equally, the one that is less likely within a cell comes first
_ROW = rb'(?:[^"\n]++|"[^"]*+")*+\n'
_QUOTED = rb'"[^"]*+"'
_VECTOR = rb"[(\[<] *(?:\w+=)?[-+]?(?:[\d.]|[Ii]nf|NaN|nan)[-+\w.]*+[, ][-+\w.,= ]*+[)\]>]"
_AXES = rb"\( *[xX] *, *[yY](?: *, *[zZwW])* *\)"
_TOP_ROWS, _LONG_TEXT, _MOST_STRAY_COLUMNS = 200, 2**20, 3
# Short rows are padded to the longest, so one runaway line could fill the memory.
_MOST_CELLS_PER_BYTE, _SPARE_CELLS = 16, 2**22
_ARFF_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ATTRIBUTE = rf"(?im)^[ \t]*@attribute\s+({_ARFF_QUOTED}|[^\s{{]+)\s*(.*)"
_UNLIKE_CSV = rf"(?<![^\s,])(?:{_ARFF_QUOTED}|%.*)|(?<=[^\s,]) *\t[ \t]*(?=[^\s,%])"


def read_arff(text: bytes, source: Source) -> Cells:
    """It is CSV under a list of attributes."""
    head, *rest = re.split(r"(?im)^[ \t]*@data\b", re.sub(r"\r\n?", "\n", text.decode()), maxsplit=1)
    attributes, line = re.findall(_ATTRIBUTE, head), head.count("\n") + 1
    if not (rest and attributes):
        raise source.error("this ARFF file needs @attribute lines, and then @data")
    if sparse := re.search(r"(?m)^[ \t]*\{", rest[0]):
        line += rest[0].count("\n", 0, sparse.start())
        raise source.error(
            "sparse ARFF rows cannot be read", line, "save it through Weka's SparseToNonSparse"
        )
    # The names take the place of @data, so that each row keeps its line.
    rows = "\n" * (line - 1) + ",".join(each for each, _ in attributes) + rest[0]
    options = replace(source.options, separator=",", decimal=".", header_row=line, data_row=line + 1)
    cells = read_text(re.sub(_UNLIKE_CSV, _as_csv, rows).encode(), source._replace(options=options))
    nominal = {each.strip("'\"") for each, kind in attributes if re.match(r"(?i)\{\W*\d|string", kind)}
    columns = [raw._replace(stored_as="category") if raw.name in nominal else raw for raw in cells.columns]
    return cells._replace(columns=columns)


def _as_csv(found: re.Match[str]) -> str:
    cell = re.sub(r"\\(\W)", r"\1", found[0][1:-1]).replace('"', '""')
    return "," if found[0].isspace() else "" if found[0].startswith("%") else f'"{cell}"'


def read_text(text: bytes, source: Source) -> Cells:
    """Of a long text only the top is split, until that has shown which columns hold numbers."""
    options = source.options
    start = options.header_row or 1
    sample = text[: 20_000 * start].removeprefix(BOM_UTF8).splitlines()[start - 1 :][: 2 * SEARCHED_ROWS]
    separator = options.separator or _separator(sample)
    rows = max(start, options.data_row or 0) + _TOP_ROWS
    top = re.match(rb"\s*+(?:%b){%d}" % (_ROW, rows), text) if _LONG_TEXT < len(text) > rows else None
    grid = _split(top[0] if top else text, source, separator, sample)
    layout = find_layout(grid, source)
    if top:
        grid = _split_typed(text, grid, layout, source) or _split(text, source, separator, sample)
    return read_rows(grid, layout, source)


def _split(text: bytes, source: Source, separator: str, sample: list[bytes]) -> Grid:
    text = _as_strict_csv(text, separator.encode(), sample)
    lines, widths = _measured(text, separator.encode())
    width = int(widths.max())
    if width > MAX_COLUMNS or width * len(widths) > _MOST_CELLS_PER_BYTE * len(text) + _SPARE_CELLS:
        limit = f"the limit is {MAX_COLUMNS:,} columns" if width > MAX_COLUMNS else "far more than the others"
        raise source.error(f"this line has {width:,} cells: {limit}", lines[widths.argmax()])
    try:  # nothing is cut: truncating only lets rows be wider than a title above them
        frame = _parsed(text, [pl.String] * width, separator=separator, truncate_ragged_lines=True)
    except POLARS_FAILURES:
        text.decode()  # the likeliest cause, which the caller reports
        raise source.error("cannot read this file as CSV", hint="check its quotes") from None
    return Grid(frame, lines[: frame.height], widths[: frame.height], separator, not text.endswith(b"\n"))


def _split_typed(text: bytes, top: Grid, layout: Layout, source: Source) -> Grid | None:
    """The rows of data, with their values parsed directly. None if they are not all regular."""
    is_data, separator = top.lines >= layout.start, top.separator
    labels = matched(source.labels, layout.names).values()
    columns = top.frame.filter(is_data).get_columns()[: top.widths[is_data].max(initial=extent(layout.names))]
    types = [
        pl.String if name in labels else _type_of(cells, layout.decimal)
        for name, cells in zip(chain(layout.names, repeat("")), columns, strict=False)
    ]
    parsed = partial(_parsed, text, skip_lines=layout.start - 1)
    for _ in range(1 + _MOST_STRAY_COLUMNS):
        try:
            frame = parsed(types, separator=separator, decimal_comma=separator != "," and b"." not in text)
            break
        except POLARS_FAILURES as failure:
            if not (misfit := re.search(r"` at column '(\d+)'", str(failure))):
                return None
            types[int(misfit[1])] = pl.String
    else:
        return None
    with ThreadPoolExecutor() as pool:
        frame = pl.DataFrame(pool.map(coded, frame))
    if having('["\n\r\0\ufeff]', frame, np.ones(frame.height, bool)).any():  # the text needs mending
        return None
    widths = np.full(frame.height, frame.width, np.int16)
    if (gaps := frame.to_series(-1).is_null()).any():  # these rows may be short
        rows = parsed([pl.String], separator="\0", quote_char=None).to_series().filter(gaps).fill_null("")
        widths[gaps] = _measured((rows + "\n").str.join().item().encode(), separator.encode())[1]
    lines = np.arange(layout.start, layout.start + frame.height, dtype=np.uint32)
    texts = partial(parsed, [pl.String] * frame.width, separator=separator)
    return Grid(frame, lines, widths, separator, not text.endswith(b"\n"), texts=texts)


def _type_of(cells: pl.Series, decimal: DecimalMark) -> type[pl.DataType]:
    """By the top of a column. A few fractions may be versions, and so stay text."""
    distinct = set(map(str.lower, filter(None, cells.to_list())))
    numbers = raw_column("", cells, decimal).numbers()
    if not distinct or not numbers or np.isnan(numbers.values).sum() > cells.null_count():
        return pl.Boolean if distinct and distinct <= BOOLS.keys() else pl.String
    if numbers.kind == "int":
        return pl.Int32 if max(map(len, distinct)) < 8 else pl.Int64
    return pl.Float64 if len(distinct) > FEW_NUMBERS else pl.String


def _parsed(text: bytes, types: Sequence[type[pl.DataType]], **more: Any) -> pl.DataFrame:
    schema = {str(at): type for at, type in enumerate(types)}
    return pl.read_csv(
        text, has_header=False, schema=schema, missing_columns="insert", raise_if_empty=False, **more
    )


def _measured(text: bytes, separator: bytes) -> tuple[Array, Array]:
    """Each row's line and number of cells. Polars tells neither: it pads short rows and counts no lines."""
    kept = text.translate(None, bytes(set(range(256)) - set(separator + b'"\n')))
    marks = np.frombuffer(kept if text.endswith(b"\n") else kept + b"\n", np.uint8)
    ends = np.flatnonzero(marks == ord("\n"))
    lines = np.arange(len(ends)) + 1
    if b'"' in text:
        quotes = marks == ord('"')
        within = np.logical_xor.accumulate(quotes) | quotes
        lines = lines[np.append(True, ~within[ends[:-1]])]
        ends = np.flatnonzero(marks[~within] == ord("\n"))
    return lines, np.diff(ends, prepend=-1)


def _separator(sample: list[bytes]) -> str:
    """Of the marks in most lines, the one that a line such as the header has alone, or the steadiest."""
    bare = re.sub(rb"%b|%b|%b|\[\{.*\}\]" % (_QUOTED, _VECTOR, _AXES), b"0", b"\n".join(sample))
    lines = [line for line in bare.decode("latin-1").split("\n") if line.strip()]
    lines = [line for line in lines if line[0] != "#"] or lines or [""]
    marks = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in lines) >= len(lines)]
    words, share = Counter(len(re.findall("[^ ]+", line)) for line in lines).most_common(1)[0]
    has_number = any(re.search(r"(^| )-?[\d.,]+(e[-+]\d+)?( |$)", line) for line in lines)
    is_spaced = share >= 0.8 * len(lines) and words > (1 if has_number else 2)
    if is_spaced and not any(mark in line for mark in _SEPARATORS for line in lines[: 1 + (marks != [","])]):
        return " "

    def fit(mark: str) -> tuple[int, int]:
        alone = [line for line in lines if not any(other in line for other in marks if other != mark)]
        counts = Counter(line.count(mark) for line in lines if mark in line)
        return sum(line.count(mark) for line in alone), max(counts.values(), default=0)

    return max(marks or [mark for mark in reversed(_SEPARATORS) if mark.encode() in bare] or ",", key=fit)


def _as_strict_csv(text: bytes, separator: bytes, sample: list[bytes]) -> bytes:
    """Mends what people write and polars refuses."""
    for mark in (BOM_UTF8, b"\0"):  # joined files have several of the one, and a crash leaves the other
        text = text.replace(mark, b"") if mark[0] in text else text
    if separator == b" ":
        text = text.removeprefix(b"# ")  # as numpy's savetxt starts its header
    if separator in b", ":
        text = _with_quoted_vectors(text, separator, sample)
    if separator == b" " and len({line.count(b" ") for line in sample if line}) > 1:  # aligned columns
        text = re.sub(rb"(?m)(%b)|^ +| +(?=\r?$)|( ) +" % _QUOTED, rb"\1\2", text)
    if b'"' in text:
        text = _strictly_quoted(text, separator)
    if b"\r" not in text or not (b'"' in text or re.search(rb"\r(?!\n)", text)):
        return text
    parts = text.replace(b"\r\n", b"\n").split(b'"')  # a lone carriage return within quotes is in its cell
    parts[::2] = [part.replace(b"\r", b"\n") for part in parts[::2]]
    return b'"'.join(parts)


def _with_quoted_vectors(text: bytes, separator: bytes, sample: list[bytes]) -> bytes:
    """Unity's `(1.0, 2.0)` is one cell, unless the line above it has a name for each part."""
    start, end = rb"(?<![^%b\r\n]) *+" % separator, rb"(?= *(?:%b|\r?$))" % separator
    cell = re.compile(rb"(?m)%b(\w*+%b|[\w ]*+%b)%b" % (start, _VECTOR, _AXES, end))
    first = next((at for at, line in enumerate(sample) if cell.search(re.sub(_QUOTED, b"0", line))), None)
    if first is None:
        return text
    parts = re.split(b"(%b)" % _QUOTED, text)
    counts = [line.count(separator) for line in (sample[first - 1], cell.sub(b"0", sample[first]))]
    if first and counts[1] < counts[0] == sample[first].count(separator):
        parts[::2] = [cell.sub(lambda found: found[1].strip(b"()[]<>"), part) for part in parts[::2]]
    else:
        parts[::2] = [b'"'.join(cell.split(part)) for part in parts[::2]]
    return b"".join(parts)


def _strictly_quoted(text: bytes, separator: bytes) -> bytes:
    """Requotes cells like `5" gun` and a padded `"a, b"`."""
    inside = rb"[^%b\r\n]" % re.escape(separator)
    strict = re.compile(rb'(?:[^"]*+(?<!%b)(?:"[^"]*+")++(?!%b))*+[^"]*+' % (inside, inside))
    loose = re.compile(rb' *+((?:"[^"]*+")++) *?(?!%b)|%b*' % (inside, inside))
    pieces, done = [], 0
    while (sound := strict.match(text, done)) and sound.end() < len(text):
        start = max(done, *(text.rfind(end, done, sound.end()) + 1 for end in (separator, b"\r", b"\n")))
        cell = loose.match(text, start)
        assert cell is not None
        pieces += [text[done:start], cell[1] or b'"%b"' % cell[0].replace(b'"', b'""')]
        done = cell.end()
    return b"".join([*pieces, text[done:]])
