"""Bytes to text."""

import codecs
import re

import chardet

from treegen.diagnostics import TreegenError
from treegen.tables.cells import CUT_SHORT, Source
from treegen.tables.texts import quoted

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# A few words can score much the same in several encodings. The earlier one is then the likelier.
_KNOWN = (*_UNICODE, "cp932", "cp949", "gb18030", "cp1252", "big5hkscs", "cp1251")
_MUCH_THE_SAME, _BY_CHANCE = 2 / 3, 0.005
_HINT = "save it as UTF-8, or name its encoding, as in --encoding gbk"


def as_utf8(data: bytes, source: Source) -> bytes:
    """The text as polars takes it. UTF-8 is checked as it is parsed, which saves a pass over a long file."""
    used = source.options.encoding or _detected(data, source)
    decoder = codecs.getincrementaldecoder(used)()
    try:
        if used.startswith("utf-8"):
            decoder.decode(data[data.rfind(b"\n") + 1 :])
        else:
            data = decoder.decode(data).encode(errors="replace")
    except UnicodeError:
        raise undecodable(data, source, used) from None
    data = data.rstrip(b"\0")
    if decoder.getstate()[0]:  # a crash cut the last character in two
        data = data[: data.rfind(b"\n") + 1]
        source.note(CUT_SHORT, data.count(b"\n") + 1)
    if not source.options.encoding and used not in _UNICODE and (foreign := re.search(rb"[^\0-~].*", data)):
        message = f"this file is not Unicode, and was read as {used}: {quoted(foreign[0].decode())}"
        source.note(message, data.count(b"\n", 0, foreign.start()) + 1, f"if that looks wrong, {_HINT}")
    return data


def _detected(data: bytes, source: Source) -> str:
    written = data if 0 in data[:100] else data.rstrip(b"\0")  # a crash can leave zeros at the end
    guesses = chardet.detect_all(written, ignore_threshold=True, include_encodings=_KNOWN, compat_names=False)
    if guesses[0]["encoding"] is None and 0 in written:
        raise source.error("this is not a text table, a workbook or a Parquet file", 0, f"if it is, {_HINT}")
    least = max(guesses[0]["confidence"] * _MUCH_THE_SAME, _BY_CHANCE)
    if not (likely := [each["encoding"] or "ascii" for each in guesses if each["confidence"] >= least]):
        raise source.error("this file is not Unicode, and has too few words to show its encoding", 0, _HINT)
    return min(likely, key=_KNOWN.index).replace("ascii", "utf-8")


def undecodable(data: bytes, source: Source, encoding: str) -> TreegenError:
    line = data.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
    return source.error(f"this line is not {encoding} text", line, _HINT)
