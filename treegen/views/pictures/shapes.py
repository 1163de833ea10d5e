"""SVG elements as text. This is the one place where a label is escaped.

They use no ids and no style sheet, so any number of drawings can share a page or a notebook.
"""

from html import escape
from typing import NamedTuple

from treegen.views.pictures.colours import INK
from treegen.views.pictures.text import width, wrapped


class Font(NamedTuple):
    size: float
    colour: str = INK
    bold: bool = False

    @property
    def line_height(self) -> int:
        return round(self.size * 1.3) + 2

    def width(self, text: str) -> float:
        return width(text, self.size, self.bold)


class Piece(NamedTuple):
    """Markup whose origin is its top left corner."""

    width: float = 0
    height: float = 0
    markup: str = ""

    def at(self, x: float, y: float) -> str:
        return self.markup and f'<g transform="translate({x:g} {y:g})">{self.markup}</g>'


def paragraph(words: str, font: Font, most: float) -> Piece:
    if not words:
        return Piece()
    lines, step = wrapped(words, font.size, most, font.bold), font.line_height
    markup = "".join([text(line, 0, (n + 0.5) * step, font) for n, line in enumerate(lines)])
    return Piece(max(map(font.width, lines)), len(lines) * step, markup)


def text(words: str, x: float, middle: float, font: Font) -> str:
    """Pinned to the width that was made room for, so that it fits whichever font a viewer has."""
    weight = ' font-weight="bold"' if font.bold else ""
    return (
        f'<text x="{x:.1f}" y="{middle + font.size * 0.35:.1f}" font-size="{font.size}"'
        f' fill="{font.colour}"{weight}'
        f' textLength="{font.width(words):.1f}" lengthAdjust="spacingAndGlyphs">{escape(words, False)}</text>'
    )


def rectangle(
    x: float, y: float, across: float, down: float, fill: str, radius: float = 0, more: str = ""
) -> str:
    corners = f' rx="{radius:g}"' if radius else ""
    box = f'x="{x:.1f}" y="{y:.1f}" width="{across:.1f}" height="{down:.1f}"'
    return f'<rect {box}{corners} fill="{fill}"{more}/>'


def outline(colour: str, dashed: bool = False) -> str:
    return f' stroke="{colour}"' + (' stroke-dasharray="4 3"' if dashed else "")


def tooltip(words: str) -> str:
    return f"<title>{escape(words, False)}</title>" if words else ""
