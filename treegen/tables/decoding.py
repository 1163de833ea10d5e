"""Bytes to text."""

import codecs
import locale
import re

import chardet

from treegen.diagnostics import TreegenError
from treegen.tables.cells import CUT_SHORT, Source
from treegen.tables.texts import quoted

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# chardet takes a few East Asian words for a European alphabet if it may, and any that are far down a file.
# So on an East Asian Windows it may not, and only there is it safe to let it read far.
_LOCAL = {"cp936": "gb18030", "cp932": "cp932", "cp950": "big5", "cp949": "cp949"}
_ELSEWHERE, _FAR = ("cp1252", "big5", "cp949", "cp1251"), 2**24
_HINT = "save it as UTF-8, or name its encoding, as in --encoding gbk"


def as_utf8(data: bytes, source: Source) -> bytes:
    """The text as polars takes it. UTF-8 is checked as it is parsed, which saves a pass over a long file."""
    written = data if 0 in data[:100] else data.rstrip(b"\0")  # a crash can leave zeros at the end
    used = source.options.encoding or _detected(written)
    if used is None and 0 in written:
        message = "this is not a text table, a workbook or a Parquet file"
        raise source.error(message, hint=f"if it is text, {_HINT}")
    used = used or "utf-8"  # a few control characters make chardet take a short text for a binary file
    is_utf8 = used.startswith("utf-8")
    decoder = codecs.getincrementaldecoder(used)()
    try:
        text = decoder.decode(data[data.rfind(b"\n") + 1 :] if is_utf8 else data)
    except UnicodeError:
        raise undecodable(data, source, used) from None
    data = data if is_utf8 else text.encode(errors="replace")
    for stray in (codecs.BOM_UTF8, b"\0"):  # joined files have byte-order marks inside
        data = data.replace(stray, b"") if stray[0] in data else data
    if decoder.getstate()[0]:  # a crash cut the last character in two
        data = data[: data.rfind(b"\n") + 1]
        source.note(CUT_SHORT, data.count(b"\n") + 1)
    if not source.options.encoding and used not in _UNICODE and (foreign := re.search(r"[^\0-\x7f].*", text)):
        message = f"this file is not Unicode, and was read as {used}: {quoted(foreign[0])}"
        source.note(message, text.count("\n", 0, foreign.start()) + 1, f"if that looks wrong, {_HINT}")
    return data


def _detected(data: bytes) -> str | None:
    local = _LOCAL.get(locale.getencoding())
    return chardet.detect(
        data,
        max_bytes=_FAR if local else chardet.DEFAULT_MAX_BYTES,
        include_encodings=(*_UNICODE, "gb18030", "cp932", *([local] if local else _ELSEWHERE)),
        no_match_encoding=local or "cp1252",
        compat_names=False,
    )["encoding"]


def undecodable(data: bytes, source: Source, encoding: str) -> TreegenError:
    line = data.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
    return source.error(f"this line is not {encoding} text", line, _HINT)
