"""The brain as a drawing that needs no other program."""

import math

from treegen.targets.templating import render_template
from treegen.views.pictures.colours import FAINT_INK, LINE, PAPER
from treegen.views.pictures.layout import Box, lay_out
from treegen.views.pictures.shapes import Font, Piece, paragraph, rectangle
from treegen.views.pictures.text import FONTS, visible
from treegen.views.pictures.view import View

_MARGIN, _LEAST_WIDTH = 20, 320
_KEY = Font(12)


def render(view: View) -> str:
    boxes = lay_out(view)
    right = max(_LEAST_WIDTH, *(box.x + box.card.width for box in boxes))
    key = _key(view, right)
    return render_template(
        "pictures/drawing.svg.jinja",
        name=visible(view.brain.name),
        width=math.ceil(max(right, key.width)) + 2 * _MARGIN,
        height=math.ceil(key.height + max(box.top + box.room for box in boxes)) + 2 * _MARGIN,
        margin=_MARGIN,
        fonts=FONTS,
        paper=PAPER,
        key=key,
        wires=[_wire(view, box) for box in boxes if box.parent],
        boxes=boxes,
    )


def line_style(view: View, box: Box) -> str:
    """The attributes of the thin line along an edge. Bands take its place, and no rows make it dashed."""
    assert box.wire
    if box.wire.bands:
        return 'fill="none"'
    dashes = ' stroke-dasharray="4 3"' if view.evidence and not box.mix else ""
    return f'fill="none" stroke="{LINE}" stroke-width="1.5"{dashes}'


def _key(view: View, most: float) -> Piece:
    """The recorded labels and their colours."""
    if view.evidence is None:
        return Piece()
    summary = paragraph(view.summary, Font(12, FAINT_INK), most)
    parts, x, y = [summary.at(0, 0)], summary.width + 20, 0.0
    right, bottom = summary.width, summary.height
    for label, rows in sorted(view.evidence.total.items()):
        text, colour = view.label(label)
        words = paragraph(f"{text} ({rows:,})", _KEY, most - 16)
        if x + 16 + words.width > most:
            x, y = 0, bottom
        parts += [rectangle(x, y + 3, 11, 11, colour, 3), words.at(x + 16, y)]
        right, bottom = max(right, x + 16 + words.width), max(bottom, y + words.height)
        x += words.width + 34
    return Piece(right, bottom + 16, "".join(parts))


def _wire(view: View, box: Box) -> str:
    assert box.wire and box.parent
    ends = box.parent.y, box.y
    bands = (f'<path d="{box.wire.path(*ends, band)}" fill="{band.colour}"/>' for band in box.wire.bands)
    return "".join(bands) + f'<path d="{box.wire.path(*ends)}" {line_style(view, box)}/>'
