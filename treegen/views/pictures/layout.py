"""Places the cards. A drawing grows to the right, and a priority list runs down one column.

Sizes and everything horizontal are settled here. Only `stack` and `Wire.path` depend on what is folded, so
those two are all that the page repeats (templates/pictures/drawing.js).
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from treegen.views.pictures.cards import card, tag, thickness
from treegen.views.pictures.flow import Mix, Node
from treegen.views.pictures.shapes import Piece
from treegen.views.pictures.view import View, next_rung

GAP, SECTION_GAP = 9, 32

_BEND, _BEND_FOR_BANDS, _TAG_GAP, _RUNG_X = 40, 12, 10, 26
_THINNEST_BAND = 0.4


class Band(NamedTuple):
    """One label's share of an edge. Its two sides are measured from the middle of the edge."""

    near: float
    far: float
    colour: str


class Wire(NamedTuple):
    """An edge. It leaves `start`, `port` below the middle of its card and is flat from `level` on."""

    start: float
    level: float
    end: float
    port: float
    bands: list[Band]

    def points(self, y0: float, y1: float, offset: float) -> list[tuple[float, float]]:
        """A cubic curve and then a line, `offset` from the middle of the edge."""
        if self.start == self.end:
            return [(self.start + offset, y) for y in (y0, y0, y1, y1, y1)]
        y0 += self.port
        # Moving the bend sideways keeps a steep band as thick as a level one.
        slope = max(-1.0, min(1.0, (y1 - y0) / (self.level - self.start) / 2))
        bend = (self.start + self.level) / 2 - offset * slope
        y0, y1 = y0 + offset, y1 + offset
        return [(self.start, y0), (bend, y0), (bend, y1), (self.level, y1), (self.end, y1)]

    def path(self, y0: float, y1: float, band: Band | None = None) -> str:
        there = [f"{x:.1f} {y:.1f}" for x, y in self.points(y0, y1, band.near if band else 0)]
        line = "M{}C{} {} {}L{}".format(*there)
        if band is None:
            return line
        back = [f"{x:.1f} {y:.1f}" for x, y in reversed(self.points(y0, y1, band.far))]
        return line + "L{}L{}C{} {} {}z".format(*back)


@dataclass(eq=False, repr=False, slots=True)
class Box:
    node: Node
    card: Piece
    mix: Mix = field(default_factory=Counter)  # the rows of the edge that leads here
    part: int = 0  # and which of its parent's parts that edge is
    tag: Piece = field(default_factory=Piece)
    parent: Box | None = None
    beside: list[Box] = field(default_factory=list)
    under: Box | None = None
    wire: Wire | None = None
    x: float = 0
    y: float = 0  # of its middle
    top: float = 0  # of the room that it takes with all that follows it
    room: float = 0

    @property
    def height(self) -> float:
        return max(self.card.height, self.tag.height)

    @property
    def is_rung(self) -> bool:
        return self.parent is not None and self.parent.under is self

    @property
    def rung_gap(self) -> float:
        """The least room above a rung, which holds its tag."""
        return self.tag.height + 6 if self.tag.height else 16

    @property
    def tag_left(self) -> float:
        """A rung's tag stands just right of its edge."""
        return _RUNG_X + 5 + (self.wire.bands[-1].far if self.wire and self.wire.bands else 0)

    @property
    def markup(self) -> str:
        """The card and its tag, with the origin at the middle of the card's left side."""
        half = self.card.height / 2
        if self.is_rung:
            x, y = self.tag_left, -half - (self.rung_gap + self.tag.height) / 2
        else:
            x, y = -self.tag.width - _TAG_GAP, -self.tag.height / 2
        return self.tag.at(x, y) + self.card.at(0, -half)


def lay_out(view: View) -> list[Box]:
    """Every node's box, parents first."""
    boxes = []
    for nodes in view.sections:
        section = _linked_boxes(view, nodes)
        for box in section:
            if not box.is_rung:
                _place_ladder(view, box)
        boxes += section
    stack(boxes)
    return boxes


def stack(boxes: list[Box]) -> None:
    """Gives each box its `y`: midway between those beside it, and clear of all others."""
    for box in reversed(boxes):
        used = 0.0
        for child in box.beside:
            child.top, used = used, used + child.room + GAP
        ends = [child.top + child.y for child in box.beside[:1] + box.beside[-1:]]
        middle = sum(ends) / 2
        box.y = max(middle, box.height / 2)
        for child in box.beside:
            child.top += box.y - middle
        bottom = box.y + box.height / 2
        box.room = max(used - GAP + box.y - middle, bottom) if box.beside else bottom
        if under := box.under:
            under.top = max(box.room + GAP, bottom + under.rung_gap - (under.y - under.height / 2))
            box.room = under.top + under.room
    used = 0.0
    for box in boxes:
        if box.parent:
            box.top += box.parent.top
        else:
            box.top, used = used, used + box.room + SECTION_GAP
        box.y += box.top


def _linked_boxes(view: View, nodes: list[Node]) -> list[Box]:
    boxes = {node: Box(node, card(view, node)) for node in nodes}
    rungs_from: dict[Node, int] = {}
    for node in reversed(nodes):
        rungs_from[node] = 1 + (rungs_from[rung.to] if (rung := next_rung(node)) else 0)
    # With rows, forks show how they divide. Otherwise a list is narrower, and reads like the rules.
    shortest_ladder = 4 if view.evidence else 2
    for node, box in boxes.items():
        if node.kind == "start":
            rung = node.edges[0] if rungs_from[node.edges[0].to] >= shortest_ladder else None
        else:
            rung = next_rung(node) if box.is_rung or rungs_from[node] >= shortest_ladder else None
        for edge in node.edges:
            child = boxes[edge.to]
            child.parent, child.mix, child.part, child.tag = box, edge.mix, edge.part, tag(view, edge)
            if edge is rung:
                box.under = child
            else:
                box.beside.append(child)
    return list(boxes.values())


def _place_ladder(view: View, first: Box) -> None:
    """Lines up a box with those under it, and settles the `x` of all that are beside them."""
    ladder = [first]
    while under := ladder[-1].under:
        under.x, x = first.x, first.x + _RUNG_X
        under.wire = Wire(x, x, x, 0, _bands(view, under.mix))
        ladder.append(under)
    widest = math.ceil(
        max(*(box.card.width for box in ladder), *(box.tag_left + box.tag.width for box in ladder[1:]), 0)
    )
    tags = max((child.tag.width for box in ladder for child in box.beside), default=0)
    level = first.x + widest + (_BEND + (_BEND_FOR_BANDS if view.evidence else 0) if tags else _BEND / 2)
    end = level + (tags + _TAG_GAP if tags else 0)
    for box in ladder:
        if box.node.kind != "start" and box.card.width < widest:
            box.card = card(view, box.node, widest)
        port = -sum(thickness(view, child.mix) for child in box.beside) / 2
        for child in box.beside:
            child.x, thick = end, thickness(view, child.mix)
            child.wire = Wire(box.x + box.card.width, level, end, port + thick / 2, _bands(view, child.mix))
            port += thick


def _bands(view: View, mix: Mix) -> list[Band]:
    """None where the edge is too thin for its labels to show."""
    thick = thickness(view, mix)
    if thick < 1.5:
        return []
    bands, near, far = [], -thick / 2, -thick / 2
    for label in sorted(mix):
        far += thick * mix[label] / mix.total()
        if far - near >= _THINNEST_BAND:
            bands.append(Band(round(near, 2), round(far, 2), view.label(label)[1]))
            near = far
    return bands
