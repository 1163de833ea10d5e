"""The brain as a compact tree of text, in which a priority list stays flat."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from treegen.diagnostics import counted, display_width
from treegen.views.pictures.colours import channels
from treegen.views.pictures.flow import ONWARD, Mix, Node
from treegen.views.pictures.view import View, next_rung

_IN_ASCII = {"├": "|", "└": "`", "│": "|", "─": "-", "→": ">", "█": "#"}
_BAR_CELLS = 10
_MOST_PADDING = 72


class _Entry(NamedTuple):
    """One line: a case, the node that it leads to, and what goes under it."""

    case: str
    node: Node | None  # None where the case leads to a list of its own
    mix: Mix
    below: Node | None  # the first of that list


def render(view: View, colour: bool = False, encoding: str = "utf-8") -> str:
    painter = _Painter(view, colour)
    blocks: list[str] = []
    for start, *_ in view.sections:
        heading = painter.styled(start.text, "1") + (
            "" if blocks else painter.styled(f"  {view.summary}", "2")
        )
        lines = list(_outline(start.edges[0].to))
        widths = [display_width(guides + entry.case + _node_text(entry.node)) for guides, entry in lines]
        padded = min(max(widths), _MOST_PADDING)
        body = (painter.line(*line, padded - used) for line, used in zip(lines, widths, strict=True))
        blocks.append("\n".join([heading, *body]))
    lacking = {sign: plain for sign, plain in _IN_ASCII.items() if not sign.encode(encoding, "ignore")}
    return "\n\n".join(blocks).translate(str.maketrans(lacking)) + "\n"


def _outline(first: Node) -> Iterator[tuple[str, _Entry]]:
    pending: list[tuple[str, bool, _Entry]] = []

    def push(indent: str, entries: list[_Entry]) -> None:
        pending.extend((indent, position == 0, each) for position, each in enumerate(reversed(entries)))

    push("", _ladder(first))
    while pending:
        indent, is_last, entry = pending.pop()
        yield indent + ("└─ " if is_last else "├─ "), entry
        inner = indent + ("   " if is_last else "│  ")
        if entry.below:
            push(inner, _ladder(entry.below))
        elif entry.node:
            arms = [edge for edge in entry.node.edges if edge.part != ONWARD]
            push(inner, [_entry(edge.text, edge.to, edge.mix) for edge in arms])


def _ladder(node: Node) -> list[_Entry]:
    """A node, and all that is tried when it does not decide."""
    entries: list[_Entry] = []
    while True:
        lead = ("else " if entries else "") + (f"({node.mark}) " if node.mark else "")
        if node.kind == "if":
            entries.append(_entry(f"{lead}if {node.text}", node.edges[0].to, node.edges[0].mix))
        else:
            entries.append(_Entry(lead, node, node.mix, _body(node)))
        if not node.edges or (onward := node.edges[-1]).part != ONWARD:
            return entries
        if not next_rung(node):
            return [*entries, _entry("else", onward.to, onward.mix)]
        node = onward.to


def _entry(case: str, node: Node, mix: Mix) -> _Entry:
    if node.mark or (node.edges and node.edges[-1].part == ONWARD):
        return _Entry(case, None, mix, node)
    return _Entry(f"{case} → ", node, mix, _body(node))


def _body(node: Node) -> Node | None:
    return node.edges[0].to if node.kind == "tree" else None


def _node_text(node: Node | None) -> str:
    if node is None:
        return ""
    forms = {"match": "match {}", "call": "{} (below)"}
    return forms.get(node.kind, "{}").format(node.text)


class _Painter(NamedTuple):
    view: View
    colour: bool

    def line(self, guides: str, entry: _Entry, padding: int) -> str:
        text = _node_text(entry.node)
        decides = entry.node is not None and entry.node.kind in ("result", "keep")
        if entry.node and decides:
            text = self.styled(text, "1;" + _foreground(self.view.colour(entry.node)))
        line = self.styled(guides, "2") + entry.case + text
        if self.view.evidence is None:
            return line
        total = entry.mix.total()
        digits = len(f"{self.view.evidence.total.total():,}")
        line += " " * (max(padding, 0) + 2 + digits - len(f"{total:,}")) + self.styled(
            counted(total, "row"), "2"
        )
        if decides and total:
            line += " " * (total == 1) + self._bar(entry.mix) + "  " + self.view.mix_text(entry.mix)
        return line

    def styled(self, text: str, codes: str) -> str:
        return f"\x1b[{codes}m{text}\x1b[0m" if self.colour else text

    def _bar(self, mix: Mix) -> str:
        if not self.colour:
            return ""
        labels = sorted(mix)
        ends = [round(_BAR_CELLS * rows / mix.total()) for rows in accumulate(map(mix.__getitem__, labels))]
        return "  " + "".join(
            self.styled("█" * (end - start), _foreground(self.view.label(label)[1]))
            for label, start, end in zip(labels, [0, *ends], ends, strict=False)
            if end > start
        )


def _foreground(colour: str) -> str:
    """The nearest of the 256 colours that all terminals have."""
    red, green, blue = (max(round((channel - 55) / 40), 0) for channel in channels(colour))
    return f"38;5;{16 + 36 * red + 6 * green + blue}"
