"""How one node looks, and the tag on the edge that leads to it."""

import math
import re
from typing import assert_never

from treegen import ir
from treegen.ir.notation import expression_text
from treegen.views.pictures.charts import histogram_chart, mix_bar
from treegen.views.pictures.colours import FAINT_INK, FAINT_LINE, INK, LINE, NEUTRAL, PAPER, WASH, tint
from treegen.views.pictures.flow import Edge, Mix, Node
from treegen.views.pictures.shapes import Font, Piece, outline, paragraph, rectangle, text, tooltip
from treegen.views.pictures.text import visible
from treegen.views.pictures.view import View

_PAD_X, _PAD_Y = 12, 5
_WIDEST_TEXT, _WIDEST_RESULT, _WIDEST_TAG = 290, 400, 190
_THICKEST_EDGE = 44
_LONGEST_MEANING = 160
_SMALL, _TAG, _MARK = Font(11, FAINT_INK), Font(12), Font(11, PAPER, bold=True)
_SAYS_LITTLE = re.compile(r"-?\d+|true|false")


def thickness(view: View, mix: Mix) -> float:
    """How thick the edge is that these rows take."""
    return _THICKEST_EDGE * mix.total() / view.evidence.total.total() if view.evidence else 0


def card(view: View, node: Node, least_width: float = 0) -> Piece:
    fill, stroke, font, is_round = _look(view, node)
    badge = _badge(node.mark)
    left = _PAD_X + badge.width
    pieces = _contents(view, node, font, least_width - left - _PAD_X)
    across = max(math.ceil(round(left + max(piece.width for piece in pieces) + _PAD_X, 3)), least_width)
    used = sum(piece.height for piece in pieces)
    down = max(used + 2 * _PAD_Y + (4 if view.evidence else 0), math.ceil(thickness(view, node.mix)) + 12)
    is_dashed = node.kind in ("jump", "end", "keep") or bool(view.evidence and not node.mix)
    frame = ' class="card"' + outline(stroke, is_dashed and node.kind != "start")
    y = (down - used) / 2
    parts = [
        tooltip(_about(view, node)),
        rectangle(0, 0, across, down, fill, 14 if is_round and not view.evidence else 7, frame),
        badge.at(_PAD_X - 4, y),
    ]
    for piece in pieces:
        parts.append(piece.at(left, y))
        y += piece.height
    return Piece(across, down, "".join(parts))


def tag(view: View, edge: Edge) -> Piece:
    """An edge's case, and its rows."""
    if not edge.text:
        return Piece()
    words = paragraph(edge.text, _TAG, _WIDEST_TAG)
    rows = f"{edge.mix.total():,}" if view.evidence else ""
    inner = words.width + (_SMALL.width(rows) + 6 if rows else 0)
    across, down = max(math.ceil(inner + 14), 32), words.height + 2
    left = round((across - inner) / 2, 1)
    pill = rectangle(0, 0, across, down, PAPER, 10, ' class="tag"' + outline(FAINT_LINE))
    count = _counted(text(rows, left + words.width + 6, down / 2, _SMALL)) if rows else ""
    return Piece(across, down, pill + words.at(left, 1) + count)


def _contents(view: View, node: Node, font: Font, least_width: float) -> list[Piece]:
    words, evidence = node.text, view.evidence
    if evidence and isinstance(node.statement, ir.Act) and _SAYS_LITTLE.fullmatch(words):
        words = f"{visible(evidence.target)} = {words}"
    pieces = [
        paragraph(words, font, _WIDEST_RESULT if node.kind == "result" else _WIDEST_TEXT),
        paragraph(_meaning(view, node), _SMALL, _WIDEST_TEXT),
    ]
    figures = []
    if evidence and node.kind in ("result", "keep"):
        figures.append(paragraph(view.mix_text(node.mix), _SMALL, _WIDEST_TEXT))
        if node.mix:
            figures.insert(0, mix_bar(view, node.mix, max(piece.width for piece in pieces + figures)))
    elif evidence and (histogram := evidence.histograms.get((id(node.statement), node.branch))):
        figures.append(histogram_chart(view, histogram, max(least_width, *(piece.width for piece in pieces))))
    return pieces + [figure._replace(markup=_counted(figure.markup)) for figure in figures]


def _counted(markup: str) -> str:
    """The page hides what was counted from rows once a changed param makes it stale."""
    return f'<g class="counted">{markup}</g>'


def _badge(mark: str) -> Piece:
    if not mark:
        return Piece()
    across = max(math.ceil(_MARK.width(mark)) + 10, 18)
    letter = text(mark, (across - _MARK.width(mark)) / 2, 9, _MARK)
    return Piece(across + 2, 18, rectangle(0, 0, across, 18, FAINT_INK, 9) + letter)


def _look(view: View, node: Node) -> tuple[str, str, Font, bool]:
    """Fill, stroke, font, and whether the ends are round."""
    match node.kind:
        case "start":
            return INK, INK, Font(13, PAPER, bold=True), True
        case "result" | "keep":
            return tint(view.colour(node)), view.colour(node), Font(13, bold=True), True
        case "tree" | "call":
            return WASH, NEUTRAL, Font(13, bold=True), False
        case "jump" | "end":
            return PAPER, LINE, Font(13, FAINT_INK), True
        case "if" | "match" | "fork":
            return PAPER, NEUTRAL, Font(13), False
        case _:
            assert_never(node.kind)


def _meaning(view: View, node: Node) -> str:
    """What a question that is only the name of a let asks, or where a shared tree is."""
    match node.statement:
        case ir.Call() if node.kind == "call":
            return "shared, and drawn below"
        case ir.If(branches) if isinstance(condition := branches[node.branch].condition, ir.Ref):
            let = view.brain.values[condition.name]
            if isinstance(let, ir.Let):
                meaning = expression_text(let.value, view.brain)
                return meaning if len(meaning) <= _LONGEST_MEANING else ""
    return ""


def _about(view: View, node: Node) -> str:
    statement = node.statement
    if statement is None:
        return ""
    rule, note = (f"rule {statement.number}", statement.note) if isinstance(statement, ir.Rule) else ("", "")
    span = statement.branches[node.branch].span if isinstance(statement, ir.If) else None
    heading = ", ".join(filter(None, [rule, view.place(span or statement.span)]))
    lines = [node.text, heading, *statement.doc.splitlines(), note]
    return "\n".join(map(visible, filter(None, lines)))
