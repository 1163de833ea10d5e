"""The brain for tools that do their own layout: Graphviz's DOT, and Mermaid in Markdown."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from treegen.diagnostics import counted
from treegen.targets.templating import render_template
from treegen.views.pictures.colours import INK, NEUTRAL, PAPER, tint
from treegen.views.pictures.flow import Node
from treegen.views.pictures.text import visible, wrapped
from treegen.views.pictures.view import View

# Mermaid refuses more than 500 edges or 50,000 characters, and a diagram cannot raise either limit.
_MOST_MERMAID_LINKS, _MOST_MERMAID_CHARACTERS = 200, 30_000
# Even in quotes, Mermaid reads HTML, Markdown, icons, maths and `direction TB`. Entity codes stay text.
_MEANT_BY_MERMAID = re.compile(r"[^\w ,.()=/?'+-]|(?<!\w)_|_(?![^\W_])|(?<=direction) (?= *[A-Z]{2})")
_LONGEST_DOT_STRING = 2000  # Graphviz stops at 16,384 bytes


class _Vertex(NamedTuple):
    id: str
    label: str
    is_round: bool
    colours: tuple[str, str]  # fill and stroke


class _Link(NamedTuple):
    source: _Vertex
    target: _Vertex
    label: str
    is_call: bool = False


def dot(view: View) -> str:
    links = list(_links(view, _dot_string))
    name = _dot_string([visible(view.brain.name)])
    return render_template(
        "pictures/graph.dot.jinja", name=name, vertices=_vertices(links), links=links, ink=INK
    )


def mermaid(view: View) -> str:
    parts = [(_vertices(links), links) for links in _in_parts(list(_links(view, _mermaid_string)))]
    name = re.sub(r"[^\w ]|_", lambda found: f"&#{ord(found[0])};", visible(view.brain.name))
    return render_template("pictures/graph.md.jinja", name=name, parts=parts, ink=INK)


def _links(view: View, quote: Callable[[list[str]], str]) -> Iterator[_Link]:
    """These tools can join edges, so a jump becomes an edge to its target."""
    vertices = {
        node: _vertex(view, node, f"n{position}", quote)
        for position, node in enumerate(node for node in view.nodes if node.kind != "jump")
    }
    for node, vertex in vertices.items():
        if node.target:
            yield _Link(vertex, vertices[node.target], "", is_call=True)
        for edge in node.edges:
            lines = _lines(edge.text) + ([counted(edge.mix.total(), "row")] if view.evidence else [])
            target = edge.to.target if edge.to.kind == "jump" and edge.to.target else edge.to
            yield _Link(vertex, vertices[target], quote(lines) if lines else "")


def _vertex(view: View, node: Node, id: str, quote: Callable[[list[str]], str]) -> _Vertex:
    lines = _lines(node.text)
    if node.kind not in ("result", "keep"):
        return _Vertex(id, quote(lines), node.kind in ("start", "end"), (PAPER, NEUTRAL))
    if view.evidence:
        lines += _lines(view.mix_text(node.mix))
    return _Vertex(id, quote(lines), True, (tint(view.colour(node)), view.colour(node)))


def _lines(text: str) -> list[str]:
    return wrapped(text, 13, 320) if text else []


def _vertices(links: list[_Link]) -> list[_Vertex]:
    return list(dict.fromkeys(vertex for link in links for vertex in (link.source, link.target)))


def _in_parts(links: list[_Link]) -> list[list[_Link]]:
    """Diagrams that Mermaid accepts. A node whose edges go on in other parts says which."""
    parts: list[list[_Link]] = [[]]
    characters = 0
    for link in links:
        size = len(link.source.label) + len(link.label) + len(link.target.label) + 100
        if len(parts[-1]) >= _MOST_MERMAID_LINKS or (
            parts[-1] and characters + size > _MOST_MERMAID_CHARACTERS
        ):
            parts.append([])
            characters = 0
        parts[-1].append(link)
        characters += size
    home = {link.source: number for number, part in reversed(list(enumerate(parts, 1))) for link in part}
    last = {link.source: number for number, part in enumerate(parts, 1) for link in part}
    for number, part in enumerate(parts, 1):
        for vertex in _vertices(part):
            other = (
                number + 1
                if home.get(vertex, 0) <= number < last.get(vertex, 0)
                else home.get(vertex, number)
            )
            if other != number and not home[vertex] < number == last[vertex]:
                sign = _Vertex(f"after_{vertex.id}", f'"see part {other}"', True, (PAPER, NEUTRAL))
                part.append(_Link(vertex, sign, "", is_call=True))
    return parts


def _dot_string(lines: list[str]) -> str:
    # Graphviz reads entities even in a plain string.
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"}
    text, step = "\n".join(lines), _LONGEST_DOT_STRING
    pieces = (
        text[start : start + step].translate(str.maketrans(escapes)) for start in range(0, len(text), step)
    )
    return " + ".join(f'"{piece}"' for piece in pieces)


def _mermaid_string(lines: list[str]) -> str:
    return (
        '"'
        + "<br>".join(_MEANT_BY_MERMAID.sub(lambda sign: f"#{ord(sign[0])};", line) for line in lines)
        + '"'
    )
