"""The one model that every picture renders: the flow chart cut into trees, with its colours and its rows.

Where several edges meet, the last of them keeps the node and the others end in a lettered jump to it. So a
picture grows in step with the rules, however much of them is shared.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, product
from string import ascii_uppercase
from typing import NamedTuple

from treegen import ir
from treegen.diagnostics import Span, counted
from treegen.views.pictures.colours import NEUTRAL, Colours
from treegen.views.pictures.flow import ONWARD, Edge, Mix, Node, flow_chart
from treegen.views.pictures.text import visible

_DEEPEST = 160  # past this many turns, a drawing goes on in a section of its own
_MOST_LABELS_IN_A_MIX = 3


class Label(NamedTuple):
    text: str
    value: float | str  # the recorded label, or the mean of a range of recorded numbers


class Histogram(NamedTuple):
    """The number that a condition compares, over the rows that it is asked of."""

    low: float
    high: float
    cut: float  # how far along the bars the threshold is, from 0 to 1
    bars: list[Mix]


class Evidence(NamedTuple):
    """What recorded rows did. Keys are a statement's `id` and a part, as the interpreter's visitor has them.

    Part 0 of a call or a rule holds the rows that it decided.
    """

    target: str
    labels: list[Label]
    total: Mix
    mixes: Mapping[tuple[int, int], Mix]
    histograms: Mapping[tuple[int, int], Histogram]


@dataclass(frozen=True)
class View:
    brain: ir.Brain
    sections: list[list[Node]]  # each is one tree of nodes, parents first
    colours: Colours
    evidence: Evidence | None
    _files: dict[str, str] = field(default_factory=dict)  # a relative path is slow to work out

    @property
    def nodes(self) -> Iterator[Node]:
        return (node for section in self.sections for node in section)

    @property
    def summary(self) -> str:
        rules = counted(len(self.brain.rules), "rule")
        if self.evidence is None:
            return rules
        return f"{rules}, {counted(self.evidence.total.total(), 'row')} by {visible(self.evidence.target)}"

    def colour(self, node: Node) -> str:
        match node.statement:
            case ir.Act(action) | ir.Return(ir.Literal(action)):
                return self.colours.of(action)
        return NEUTRAL

    def place(self, span: Span | None) -> str:
        if span is None or not span.line:
            return ""
        if span.file not in self._files:
            self._files[span.file] = self.brain.source_file(span)
        return f"{self._files[span.file]}:{span.line}"

    def label(self, position: int) -> tuple[str, str]:
        """A recorded label's text and colour."""
        assert self.evidence
        text, value = self.evidence.labels[position]
        return visible(text), self.colours.of(value)

    def mix_text(self, mix: Mix) -> str:
        """`flee (40), attack (2)`, the commonest first."""
        shown = sorted(mix, key=lambda label: (-mix[label], label))[:_MOST_LABELS_IN_A_MIX]
        parts = [f"{self.label(label)[0]} ({mix[label]:,})" for label in shown]
        if rest := mix.total() - sum(mix[label] for label in shown):
            parts.append(f"others ({rest:,})")
        return ", ".join(parts) or "no rows"


def view_of(brain: ir.Brain, evidence: Evidence | None = None) -> View:
    starts, statements = flow_chart(brain)
    cutter = _Cutter()
    for start in starts:
        cutter.cut(start)
    for node in statements:
        if node not in cutter.placed:
            cutter.cut(Node("start", "never reached", edges=[Edge("", 0, node)]))
    labels = [label.value for label in evidence.labels] if evidence else []
    view = View(brain, cutter.sections, Colours(brain, labels), evidence)
    _letter_jumps(view)
    if evidence:
        _count_rows(view, evidence)
    return view


def next_rung(node: Node) -> Edge | None:
    """The edge to the next question of a priority list, which is drawn under this one and not beside it."""
    if node.edges and (edge := node.edges[-1]).part == ONWARD and edge.to.edges:
        return edge
    return None


class _Cutter:
    def __init__(self) -> None:
        self.sections: list[list[Node]] = []
        self.placed: set[Node] = set()

    def cut(self, start: Node) -> None:
        arrivals = self._arrivals(start)
        starts = [start]
        for root in starts:
            section: list[Node] = []
            self.sections.append(section)
            pending = [(Edge("", 0, root), 0)]
            while pending:
                edge, depth = pending.pop()
                node = edge.to
                arrivals[node] -= 1
                if arrivals[node] > 0 or node in self.placed:
                    edge.to = _stand_in(node)
                elif depth > _DEEPEST and node.edges and node.branch == 0:
                    starts.append(Node("start", "continued", edges=[Edge("", 0, node)]))
                    edge.to = _stand_in(node)
                else:
                    self.placed.add(node)
                    pending += [(each, depth + (each.part != ONWARD)) for each in reversed(node.edges)]
                section.append(edge.to)

    def _arrivals(self, start: Node) -> Counter[Node]:
        arrivals = Counter[Node]()
        pending = [start]
        while pending:
            for edge in pending.pop().edges:
                arrivals[edge.to] += 1
                if arrivals[edge.to] == 1 and edge.to not in self.placed:
                    pending.append(edge.to)
        return arrivals


def _stand_in(node: Node) -> Node:
    """A node that leads nowhere is easier to read twice than to look up."""
    return Node("jump", "", target=node) if node.edges else replace(node)


def _letter_jumps(view: View) -> None:
    letters = ("".join(each) for length in count(1) for each in product(ascii_uppercase, repeat=length))
    for node in view.nodes:
        if node.kind == "jump" and node.target:
            node.target.mark = node.target.mark or next(letters)
            node.text = f"go to {node.target.mark}"


def _count_rows(view: View, evidence: Evidence) -> None:
    def rows(node: Node, part: int) -> Mix:
        return evidence.mixes.get((id(node.statement), part)) or Counter()

    for node in view.nodes:
        if node.kind == "start":
            node.mix = rows(node.edges[0].to, -1)
        elif node.edges and node.statement and node.branch == 0:
            node.mix = rows(node, -1)  # more than its edge brings, where jumps lead here too
        left = node.mix - rows(node, 0) if node.kind in ("call", "keep") else node.mix
        for edge in node.edges:
            whole = edge.part == ONWARD or node.kind in ("start", "tree")
            edge.mix = left if whole else rows(node, edge.part)
            left = left - edge.mix
            edge.to.mix = edge.mix
        if node.kind == "keep":
            node.mix = rows(node, 0)
