"""The text of one rule file, with the punctuation of input methods and word processors made plain."""

import re
from functools import cached_property

from lark import Token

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
        self.plain = (text if text.isascii() else _PIECES.sub(_plain_piece, text)) + "\n"

    @cached_property
    def tab_widths(self) -> tuple[int, ...]:
        """The widths at which an editor may have shown a tab, where that could matter."""
        rests = set(_SPACES_AT_A_MARGIN.findall(self.plain)) if _TAB_AT_A_MARGIN.search(self.plain) else set()
        return (4, 8, 2) if " " in rests else (4, 8) if rests else (4,)

    def span(self, token: Token) -> Span:
        line = token.line or 1
        length = (token.end_pos or 0) - (token.start_pos or 0)
        return Span(self.file, line, token.column or 1, length, self.lines[line - 1])

    def extent(self, first: Token, last: Token) -> Span:
        """From one token to another, with the brackets that pair with those between, within one line."""
        line, column = first.line or 1, first.column or 1
        text = self.lines[line - 1]
        line_start = (first.start_pos or 0) - column + 1
        line_end = line_start + len(text)
        start, end = first.start_pos or 0, min(last.end_pos or 0, line_end)
        depth = 0
        for bracket in _BRACKETS.findall(self.plain, start, end):
            if bracket == ")" and not depth:
                start = max(self.plain.rfind("(", line_start, start), line_start)
            elif bracket:
                depth += 1 if bracket == "(" else -1
        for _ in range(depth):
            end = self.plain.find(")", end, line_end) + 1 or end
        return Span(self.file, line, start - line_start + 1, end - start, text)

    def spelling(self, token: Token) -> str:
        return self.plain[token.start_pos : token.end_pos]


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
