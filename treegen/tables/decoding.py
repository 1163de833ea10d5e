"""Bytes to text."""

import codecs
import locale
import os
import re

import chardet

from treegen.diagnostics import TreegenError
from treegen.tables.cells import CUT_SHORT, Source
from treegen.tables.texts import quoted

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# chardet takes a few East Asian words for a European alphabet if it may, and any that are far down a file.
# So for a user whose code page or language is East Asian it may not, and only then is it safe to read far.
_LOCAL = {"cp936": "gb18030", "cp932": "cp932", "cp950": "big5", "cp949": "cp949"}
_LOCAL |= {"zh_CN": "gb18030", "ja_JP": "cp932", "zh_TW": "big5", "zh_HK": "big5", "ko_KR": "cp949"}
_ELSEWHERE, _FAR = ("cp1252", "big5", "cp949", "cp1251"), 2**24
_PIECE = 2**16  # as Python's text, a whole long file would take several times its size
_HINT = "save it as UTF-8, or name its encoding, as in --encoding gbk"


def as_utf8(data: bytes, source: Source) -> bytes:
    """The text as polars takes it. UTF-8 is checked as it is parsed, which saves a pass over a long file."""
    written = data if 0 in data[:100] else data.rstrip(b"\0")  # a crash can leave zeros at the end
    if (used := source.options.encoding or _detected(written)) is None and 0 in written:
        message = "this is not a text table, a workbook or a Parquet file"
        raise source.error(message, hint=f"if it is text, {_HINT}")
    used = used or "utf-8"  # a few control characters make chardet take a short text for a binary file
    decoder = codecs.getincrementaldecoder(used)()
    try:
        if used.startswith("utf-8"):
            decoder.decode(data[data.rfind(b"\n") + 1 :])
        else:
            pieces = (decoder.decode(data[at : at + _PIECE]) for at in range(0, len(data), _PIECE))
            data = b"".join(piece.encode(errors="replace") for piece in pieces)
    except UnicodeError:
        raise undecodable(data, source, used) from None
    for stray in (codecs.BOM_UTF8, b"\0"):  # joined files have byte-order marks inside
        data = data.replace(stray, b"") if stray[0] in data else data
    if decoder.getstate()[0]:  # a crash cut the last character in two
        data = data[: data.rfind(b"\n") + 1]
        source.note(CUT_SHORT, data.count(b"\n") + 1)
    if not source.options.encoding and used not in _UNICODE and (foreign := re.search(rb"[^\0-~].*", data)):
        message = f"this file is not Unicode, and was read as {used}: {quoted(foreign[0].decode())}"
        source.note(message, data.count(b"\n", 0, foreign.start()) + 1, f"if that looks wrong, {_HINT}")
    return data


def _detected(data: bytes) -> str | None:
    local = _LOCAL.get(locale.getencoding()) or _LOCAL.get(os.environ.get("LANG", "")[:5])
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
