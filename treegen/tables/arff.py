"""Weka's ARFF, which is CSV under a list of attributes."""

import re
from dataclasses import replace

from treegen.tables.cells import Cells, Source
from treegen.tables.delimited import split_text
from treegen.tables.grid import read_grid

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.I | re.M)
_UNLIKE_CSV = re.compile(rf"(?<![^\s,])(?:{_QUOTED}|%.*)|(?<=[^\s,]) *\t[ \t]*(?=[^\s,%])")


def read_arff(text: str, source: Source) -> Cells:
    head, *rest = re.split(r"(?im)^[ \t]*@data\b", re.sub(r"\r\n?", "\n", text), maxsplit=1)
    attributes, line = _ATTRIBUTE.findall(head), head.count("\n") + 1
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
    source = replace(source, options=options)
    cells = read_grid(split_text(_UNLIKE_CSV.sub(_as_csv, rows).encode(), source), source)
    nominal = {each.strip("'\"") for each, kind in attributes if re.match(r"(?i)\{\W*\d|string", kind)}
    columns = [replace(raw, stored_as="category") if raw.name in nominal else raw for raw in cells.columns]
    return replace(cells, columns=columns)


def _as_csv(found: re.Match[str]) -> str:
    cell = re.sub(r"\\(\W)", r"\1", found[0][1:-1]).replace('"', '""')
    return "," if found[0].isspace() else "" if found[0].startswith("%") else f'"{cell}"'
