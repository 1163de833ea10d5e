"""The text of one rule file, with the punctuation of input methods and word processors made plain."""

import re
from functools import cached_property

from treegen.diagnostics import Span, error
from treegen.ir.limits import MAX_LINES, MAX_RULE_FILE_BYTES

# One character for one, so that columns stay as the user sees them.
_PLAIN = str.maketrans(
    "！＂（）＊＋，－．／：；＜＝＞？｀＃％［］【】“”。、《》−–×÷"
    + "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000",
    '!"()*+,-./:;<=>?`#%[][]"".,<>--*/' + " " * 7,
)
_PIECES = re.compile(
    r"""  `(?:\\.|[^`\\\n])*` | "(?:\\.|[^"\\\n])*" | \#.*
        | (?P<quoted> [“”＂](?:\\.|[^“”＂"\\\n])*[“”＂"] | ｀(?:\\.|[^｀`\\\n])*｀ )
        | (?P<hashes> ＃+ ).*
        | (?P<code> [^\x00-\x7f“”＂｀＃]+ )
        | [`"“”＂｀].*""",
    re.VERBOSE,
)
_BRACKETS = re.compile(r"`(?:\\.|[^`\\])*`|#.*|([()])")
_SPACES_AT_A_MARGIN = re.compile(r"^\t* ([ \t]*)[^\s#]", re.MULTILINE)
_TAB_AT_A_MARGIN = re.compile(r"^ *\t[ \t]*[^\s#]", re.MULTILINE)


class Source:
    def __init__(self, text: str, file: str) -> None:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        refuse_oversize(len(text), text.count("\n"), file)
        self.file = file
        self.lines = text.split("\n")  # as typed
        self._plain_text = text if text.isascii() else _PIECES.sub(_plain_piece, text)
        self.plain = self._plain_text.split("\n")

    @cached_property
    def tab_widths(self) -> tuple[int, ...]:
        """The widths at which an editor may have shown a tab, where that could matter."""
        text = self._plain_text
        rests = (
            set(_SPACES_AT_A_MARGIN.findall(text))
            if "\t" in text and _TAB_AT_A_MARGIN.search(text)
            else set()
        )
        return (4, 8, 2) if " " in rests else (4, 8) if rests else (4,)

    def extent(self, first: Span, last: Span) -> Span:
        """From one token to another, with the brackets that pair with those between, within one line."""
        file, line, column, _, typed = first
        plain = self.plain[line - 1]
        start, end = column - 1, last.column - 1 + last.length if last.line == line else len(plain)
        depth = 0
        for bracket in _BRACKETS.findall(plain, start, end):
            if bracket == ")" and not depth:
                start = max(plain.rfind("(", 0, start), 0)
            elif bracket:
                depth += 1 if bracket == "(" else -1
        for _ in range(depth):
            end = plain.find(")", end) + 1 or end
        return tuple.__new__(Span, (file, line, start + 1, end - start, typed))  # twice as fast as Span(...)


def refuse_oversize(size: int, lines: int, file: str) -> None:
    if size > MAX_RULE_FILE_BYTES or lines > MAX_LINES:
        most = f"{MAX_RULE_FILE_BYTES // 2**20} MiB and {MAX_LINES:,} lines"
        raise error(f"rules may take {most}, includes and all: that is the limit", Span(file, 1, 1))


def _plain_piece(match: re.Match[str]) -> str:
    """Names in backticks, strings and comments are the user's text, so only their marks change."""
    piece = match[0]
    if match["quoted"]:
        return piece[0].translate(_PLAIN) + piece[1:-1] + piece[-1].translate(_PLAIN)
    if match["hashes"]:
        return "#" * len(match["hashes"]) + piece[len(match["hashes"]) :]
    return piece.translate(_PLAIN) if match["code"] else piece
