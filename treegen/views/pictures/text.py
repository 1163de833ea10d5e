"""Users' text in a picture: what is shown of it, how wide it is, and where it breaks."""

import math
import re
import unicodedata
from functools import cache

from treegen.ir.notation import quoted

# Arial, Helvetica and Liberation Sans share their widths, and nearly every system has one of them.
FONTS = (
    "Arial, Helvetica, 'Liberation Sans', 'Microsoft YaHei', 'PingFang SC', 'Noto Sans CJK SC', sans-serif"
)

# Characters by their width, in hundredths of the font's size. The rest of ASCII is as wide as a digit.
_REGULAR = {
    19: "'",
    22: "ijl",
    28: " !,./:;I[\\]ft|",
    33: '()-`r{}"',
    39: "*",
    50: "Jcksvxyz^",
    58: "+<=>~",
    61: "FTZ",
    67: "&ABEKPSVXY",
    72: "CDHNRUw",
    78: "GOQ",
    83: "Mm",
    89: "%",
    94: "W",
    102: "@",
}
_BOLD = {
    28: " ',./I\\ijl|",
    33: "!()-:;[]`ft",
    39: "*r{}",
    50: 'z"',
    58: "+<=>^~",
    61: "?FLTZbdghnopqu",
    67: "EPSVXY",
    72: "&ABCDHKNRU",
    78: "GOQw",
    83: "M",
    89: "%m",
    94: "W",
    98: "@",
}
_DIGIT, _CAPITAL, _IDEOGRAPH, _EMOJI = 56, 72, 100, 125
_CLAUSES = re.compile(r"(?<= )(?=and |or )|(?<=, )")
_ROOM_FOR_ONE_NAME = 1.6
_WORD = re.compile(r"\S+\s*|\s+")


def visible(text: str) -> str:
    """The text as it was written, with escapes only for what cannot be seen or would steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or unicodedata.category(char) == "Zs" else quoted(char, "`")[1:-1]
        for char in text
    )


def width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(_bold_width if bold else _regular_width, text)) * size / 100


def wrapped(text: str, size: float, most: float, bold: bool = False) -> list[str]:
    """Lines of about `most` at most. A very long text gets more room, to make a block and not a tower."""
    whole = width(text, size, bold)
    if whole <= most:
        return [text]
    most = max(most, math.sqrt(whole * size * 4))
    lines, used = [""], 0.0
    for clause in _CLAUSES.split(text):
        for word in [clause] if width(clause, size, bold) <= most else _WORD.findall(clause):
            for piece in [word] if width(word, size, bold) <= _ROOM_FOR_ONE_NAME * most else word:
                if used and used + width(piece.rstrip(), size, bold) > most:
                    lines.append("")
                    used = 0.0
                lines[-1] += piece
                used += width(piece, size, bold)
    return [line.rstrip(" ") or line for line in lines]


@cache
def _regular_width(char: str) -> int:
    return _character_width(char, _REGULAR)


@cache
def _bold_width(char: str) -> int:
    return _character_width(char, _BOLD)


def _character_width(char: str, widths: dict[int, str]) -> int:
    if unicodedata.category(char) == "Mn":
        return 0
    if unicodedata.east_asian_width(char) in "WF":
        return _EMOJI if unicodedata.category(char) == "So" else _IDEOGRAPH
    unaccented = unicodedata.normalize("NFD", char)[0]
    usual = _CAPITAL if char.isupper() else _DIGIT
    return next((hundredths for hundredths, chars in widths.items() if unaccented in chars), usual)
